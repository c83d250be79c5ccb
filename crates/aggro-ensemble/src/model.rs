//! The fitted stack.

use crate::judge::{Case, Judge, cases};
use crate::members::{MemberScores, Members, Texts};
use crate::questions::Question;
use crate::weights::{FOREST, GENERAL, OWN, SPECIALIST};
use crate::{Export, StackSettings, lengths, statistics};
use aggro_learn::{Evidence, softmax};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use std::collections::BTreeMap;

/// Classifies a feed by its n-grams and by statistics of how it is written.
///
/// [`StackSettings::fit`] makes one. A feed at least twice as long as the training feeds is read
/// in runs of their length, and the runs' probabilities are averaged.
#[derive(Debug, Clone, PartialEq)]
pub struct StackModel {
    pub(crate) settings: StackSettings,
    pub(crate) members: Members,
    pub(crate) questions: Vec<Question>,
    pub(crate) lengths: Vec<usize>,
    /// For each length, one for each question.
    pub(crate) judges: Vec<Judge>,
}

impl StackModel {
    /// How many classes the model tells apart.
    pub fn class_count(&self) -> usize {
        self.members.general.outputs().classes
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &StackSettings {
        &self.settings
    }

    /// The probability of each class, calibrated for feeds of this one's length and for the class
    /// shares of the training set. With no text, all are equal.
    pub fn probabilities(&self, document: Document<'_>) -> Vec<f32> {
        let tweets = lengths::written(document);
        let (judges, length) = self.bench(tweets.len());
        let mut sums = vec![f32::from(tweets.is_empty()); self.class_count()];
        for run in lengths::runs(&tweets, length) {
            let scored = self.members.read(run);
            let answers = cases(&self.questions).zip(judges);
            let log_odds = answers.map(|(case, judge)| judge.log_odds(case, &scored));
            let probabilities = verdict(&self.questions, log_odds);
            sums.iter_mut()
                .zip(probabilities)
                .for_each(|(sum, p)| *sum += p);
        }
        let total: f32 = sums.iter().sum();
        sums.into_iter().map(|sum| sum / total).collect()
    }

    /// The `limit` n-grams and statistics of `document` that weighed most for or against `class`,
    /// heaviest first. There are none for a class that the model does not have.
    ///
    /// With more than two classes, a weight is a first-order estimate of the change in log-odds.
    pub fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Vec<Evidence> {
        let tweets = lengths::written(document);
        let (judges, length) = self.bench(tweets.len());
        let runs = lengths::runs(&tweets, length);
        let share = (runs.len() as f32).recip();
        let mut values = [0.0; statistics::COUNT];
        let mut by_statistic = [0.0; statistics::COUNT];
        let mut by_name: BTreeMap<String, f32> = BTreeMap::new();
        for run in runs {
            let reading = self.members.read(run);
            // How much each class's score counts, for each SVM.
            let mut general = vec![0.0; self.class_count()];
            let (mut own, mut specialist) = (general.clone(), [0.0; 2]);
            for (case, judge, pull) in self.pulls(judges, &reading, class) {
                let weights = judge.blend.weights.map(|weight| weight * pull * share);
                add(
                    &mut by_statistic,
                    &judge.forest.contributions(&reading.statistics),
                    weights[FOREST],
                );
                add(
                    &mut general,
                    &case.question.slopes(&reading.scores),
                    weights[GENERAL],
                );
                if let Some(scores) = &reading.own {
                    add(&mut own, &case.question.slopes(scores), weights[OWN]);
                }
                add(&mut specialist, &[-1.0, 1.0], weights[SPECIALIST]);
            }
            add(&mut values, &reading.statistics, share);
            let texts = Texts::of(run, self.members.export);
            for (model, tweets, mixture) in [
                (Some(&self.members.general), texts.all(), &general[..]),
                (self.members.own.as_ref(), texts.own(), &own),
                (self.members.specialist.as_ref(), texts.all(), &specialist),
            ] {
                let evidence = model.map(|m| m.explain_mixture(tweets, mixture, usize::MAX));
                for Evidence { feature, weight } in evidence.into_iter().flatten() {
                    *by_name.entry(feature).or_default() += weight;
                }
            }
        }
        let names = statistics::names()
            .zip(values)
            .map(|(name, value)| format!("{name}: {value:.2}"));
        Evidence::heaviest(names.zip(by_statistic).chain(by_name), limit, |name| name)
    }

    /// The judges for a feed of this many tweets, and the length that they know.
    fn bench(&self, tweets: usize) -> (&[Judge], usize) {
        let (rung, count) = (
            lengths::nearest(&self.lengths, tweets),
            self.questions.len(),
        );
        (&self.judges[rung * count..][..count], self.lengths[rung])
    }

    /// The questions that lead to `class`, each with how fast the log-odds of the class grow with
    /// its own.
    fn pulls<'a>(
        &'a self,
        judges: &'a [Judge],
        reading: &MemberScores,
        class: usize,
    ) -> Vec<(Case<'a>, &'a Judge, f32)> {
        // The chance that some answer leads elsewhere, summed so that a tiny one is not lost.
        let mut doubt = 0.0f64;
        let mut path = Vec::new();
        for (case, judge) in cases(&self.questions).zip(judges) {
            if let Some(answer) = case.question.answer(class) {
                let sign = if answer { 1.0 } else { -1.0 };
                let wrong = f64::from(log_chance(-sign * judge.log_odds(case, reading)))
                    .exp()
                    .max(f64::MIN_POSITIVE);
                doubt += wrong * (1.0 - doubt);
                path.push((case, judge, f64::from(sign) * wrong));
            }
        }
        let pulls = path.into_iter();
        pulls
            .map(|(case, judge, wrong)| (case, judge, (wrong / doubt) as f32))
            .collect()
    }

    fn is_consistent(&self) -> bool {
        let Members {
            own, specialist, ..
        } = &self.members;
        own.iter()
            .all(|own| own.outputs() == self.members.general.outputs())
            && specialist
                .iter()
                .all(|specialist| specialist.outputs().width() == 2)
            && self.members.general.outputs().categories == 0
            && self.questions.len() + 1 == self.class_count()
            && self
                .questions
                .iter()
                .all(|question| question.is_about(self.class_count()))
            && self.lengths.first().is_some_and(|&shortest| shortest > 0)
            && self.lengths.is_sorted()
            && self.judges.len() == self.lengths.len() * self.questions.len()
    }
}

/// A class's probability is the product of those of the answers that lead to it.
pub(crate) fn verdict(questions: &[Question], log_odds: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores = vec![0.0; questions.len() + 1];
    for (question, log_odds) in questions.iter().zip(log_odds) {
        for (side, log_odds) in [(&question.no, -log_odds), (&question.yes, log_odds)] {
            side.iter()
                .for_each(|&class| scores[class] += log_chance(log_odds));
        }
    }
    softmax(&mut scores);
    scores
}

/// The logarithm of the probability that has these log-odds.
fn log_chance(log_odds: f32) -> f32 {
    log_odds.min(0.0) - (-log_odds.abs()).exp().ln_1p()
}

fn add(sums: &mut [f32], values: &[f32], factor: f32) {
    sums.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += factor * value);
}

impl Stored for StackModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.strings("statistics", statistics::names());
        out.part("general", &self.members.general);
        out.part("own", &self.members.own);
        out.part("specialist", &self.members.specialist);
        out.value("reads_bare_text", &(self.members.export == Export::BARE));
        out.value("questions", &self.questions);
        out.value("lengths", &self.lengths);
        out.part("judges", &self.judges);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        if !statistics::names().eq(from.strings("statistics")?) {
            return Err(
                from.invalid("it measures feeds in another way than this version; train it again")
            );
        }
        let model = Self {
            settings: from.value("settings")?,
            members: Members {
                general: from.part("general")?,
                own: from.part("own")?,
                specialist: from.part("specialist")?,
                export: match from.optional("reads_bare_text")? {
                    Some(true) => Export::BARE,
                    _ => Export::WHOLE,
                },
            },
            questions: from.value("questions")?,
            lengths: from.value("lengths")?,
            judges: from.part("judges")?,
        };
        if !model.is_consistent() {
            return Err(from.invalid("the questions do not match the classes and the judges"));
        }
        Ok(model)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use aggro_store::{from_bytes, to_bytes};

    #[test]
    fn a_file_whose_parts_disagree_is_refused() {
        let documents = ["a b", "a c", "d e", "d f", "g h", "g i"].map(Document::Tweet);
        let examples = aggro_learn::Examples::new(documents, [0, 0, 1, 1, 2, 2], 3).unwrap();
        let sound = StackSettings::default()
            .fit(&examples, &Default::default())
            .unwrap();
        let damages: [fn(&mut StackModel); 9] = [
            |model| model.members.own = model.members.specialist.clone(),
            |model| model.members.specialist = Some(model.members.general.clone()),
            |model| model.questions[0].yes = vec![3],
            |model| model.questions[1].no.clear(),
            |model| drop(model.questions.pop()),
            |model| model.lengths[0] = 0,
            |model| model.lengths.clear(),
            |model| drop(model.judges.pop()),
            |model| model.judges[0].blend.weights[0] = 1e30,
        ];
        for damage in damages {
            let mut model = sound.clone();
            damage(&mut model);
            assert!(from_bytes::<StackModel>(&to_bytes(&model).unwrap()).is_err());
        }
    }
}
