//! Teaches a fast detector to answer as a slow one does.

use std::sync::Arc;

use aggro_learn::{Examples, Scores};
use aggro_text::{Document, has_content};

use crate::model::check_lengths;
use crate::training::Sealed;
use crate::{Config, Detector, Recipe, Result, Threshold, Tweets};

/// Texts judged between two reports of progress.
const BATCH: usize = 512;

impl<R: Recipe + Clone> Config<R> {
    /// Trains on unlabelled `texts`, with a `teacher`'s probabilities for their labels and categories.
    ///
    /// The detector takes the teacher's rules and corrections, and its threshold unless one is set.
    /// Its [`gain`](Detector::gain) is in agreeing with the teacher.
    pub fn distil(&self, teacher: &Detector, texts: &[impl AsRef<str>]) -> Result<Detector> {
        teacher.0.require_aggressive()?;
        let documents = Vec::from_iter(texts.iter().map(|text| Document::Tweet(text.as_ref())));
        check_lengths(&documents, |place| (place + 1).to_string())?;
        let mut answers = Vec::new();
        for (batch, done) in texts.chunks(BATCH).zip((0..).step_by(BATCH)) {
            self.progress
                .step("asking the teacher", done, texts.len() as u64, "")?;
            answers.extend(
                batch
                    .iter()
                    .map(AsRef::as_ref)
                    .zip(teacher.detect_batch(batch)),
            );
        }
        answers.retain(|(text, verdict)| {
            has_content(text) && !verdict.is_foreign() && verdict.rule().is_none()
        });

        let verdicts = || answers.iter().map(|(_, verdict)| verdict);
        let mut tweets = Tweets::new(
            answers
                .iter()
                .map(|(text, verdict)| (*text, verdict.label())),
        );
        for name in teacher.categories() {
            tweets = tweets.with_category(name, verdicts().map(|verdict| verdict.category(name)));
        }
        let mut config = self.clone();
        if config.threshold == Threshold::BestF1 {
            config.threshold = Threshold::Fixed(teacher.threshold());
        }
        let aggressive = teacher
            .0
            .head
            .aggressive
            .iter()
            .map(|&output| teacher.0.labels.name_of(output));
        let occurs = |name: &&str| {
            teacher.category_threshold(name).is_some()
                || tweets.labels().iter().any(|label| label == name)
        };
        let config = aggressive.filter(occurs).fold(config, Config::aggressive);
        let mut dataset = config.dataset(tweets.rows()?)?;
        let names = &dataset.labels.names;
        // A lone label may have been given the starting model's name for it.
        if names.iter().all(|name| teacher.labels().contains(name)) {
            let shares = verdicts().map(|verdict| {
                let shares = names.iter().filter_map(|name| verdict.probability_of(name));
                let total = shares.clone().sum::<f32>().max(f32::MIN_POSITIVE);
                Vec::from_iter(shares.map(|share| share / total))
            });
            let targets = dataset
                .examples
                .targets()
                .clone()
                .with_soft_labels(Scores::from_rows(names.len(), shares))?;
            dataset.examples =
                Examples::grouped_already(dataset.examples.documents().to_vec(), targets)?;
        }
        let mut student = config.fit_checked(dataset)?;

        let taught = teacher.0.corrections_for(&student.labels, &student.head);
        Arc::make_mut(&mut student.corrections).0.extend(taught.0);
        let rules = [student.rules(), teacher.rules()].concat();
        Detector(student).with_rules(rules)
    }
}
