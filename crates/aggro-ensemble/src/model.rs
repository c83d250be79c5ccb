//! The fitted stack.

use crate::bench::Bench;
use crate::judge::{Judge, cases};
use crate::members::{Members, Texts};
use crate::questions::Question;
use crate::weights::{FOREST, GENERAL, OWN, SPECIALIST};
use crate::{Export, StackSettings, lengths, statistics, times};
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
    /// For each length, one for each question, or none there. Empty if it learned no posting times.
    pub(crate) time_judges: Vec<Vec<Judge>>,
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

    /// Whether it learned from posting times. Feeds without any are judged by their text alone.
    pub fn reads_times(&self) -> bool {
        !self.time_judges.is_empty()
    }

    /// The probability of each class, calibrated for feeds of this one's length and for the class
    /// shares of the training set. With no text, all are equal.
    pub fn probabilities(&self, document: Document<'_>) -> Vec<f32> {
        let tweets = lengths::written(document);
        let bench = self.bench(document.times(), tweets.len());
        let mut sums = vec![f32::from(tweets.is_empty()); self.class_count()];
        for run in lengths::runs(&tweets, bench.length) {
            let scored = self.members.read(run);
            let probabilities = verdict(&self.questions, bench.log_odds(&scored));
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
        let bench = self.bench(document.times(), tweets.len());
        let runs = lengths::runs(&tweets, bench.length);
        let share = (runs.len() as f32).recip();
        let mut values = [0.0; statistics::COUNT];
        let mut by_statistic = [0.0; statistics::COUNT];
        let mut by_habit = [0.0; times::NAMES.len()];
        let mut by_name: BTreeMap<String, f32> = BTreeMap::new();
        for run in runs {
            let reading = self.members.read(run);
            // How much each class's score counts, for each SVM.
            let mut general = vec![0.0; self.class_count()];
            let (mut own, mut specialist) = (general.clone(), [0.0; 2]);
            let pulls = cases(&self.questions).zip(bench.pulls(&reading, class));
            for (place, (case, pull)) in pulls.enumerate().filter(|(_, (_, pull))| *pull != 0.0) {
                let (judge, mut pull) = (&bench.of_text[place], pull * share);
                if let Some((judges, habits)) = &bench.of_times {
                    let Judge { forest, blend } = &judges[place];
                    add(
                        &mut by_habit,
                        &forest.contributions(habits),
                        pull * blend.weights[FOREST],
                    );
                    pull *= blend.weights[GENERAL];
                }
                let weights = judge.blend.weights.map(|weight| weight * pull);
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
        let habits = bench.of_times.into_iter().flat_map(|(_, habits)| habits);
        let names = (statistics::names().chain(times::NAMES.map(String::from)))
            .zip(values.into_iter().chain(habits))
            .map(|(name, value)| format!("{name}: {value:.2}"));
        let weights = by_statistic.into_iter().chain(by_habit);
        Evidence::heaviest(names.zip(weights).chain(by_name), limit, |name| name)
    }

    /// The judges for a feed with these times and this many tweets.
    fn bench(&self, times: &[i64], tweets: usize) -> Bench<'_> {
        let (rung, count) = (
            lengths::nearest(&self.lengths, tweets),
            self.questions.len(),
        );
        let of_times = self
            .time_judges
            .get(rung)
            .filter(|judges| !judges.is_empty());
        Bench {
            questions: &self.questions,
            length: self.lengths[rung],
            of_text: &self.judges[rung * count..][..count],
            of_times: of_times.and_then(|judges| Some((&judges[..], times::measure(times)?))),
        }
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
            && (self.judges.iter()).all(|judge| judge.forest.reads_only(statistics::COUNT))
            && self.time_judges.iter().all(|judges| {
                [0, self.questions.len()].contains(&judges.len())
                    && (judges.iter()).all(|judge| judge.forest.reads_only(times::NAMES.len()))
            })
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
pub(crate) fn log_chance(log_odds: f32) -> f32 {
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
        if self.reads_times() {
            out.strings("habits", times::NAMES);
            out.part("time_judges", &self.time_judges);
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let (names, time_judges) = (
            from.strings("statistics")?,
            from.optional_part("time_judges")?,
        );
        // Older files know only the first statistics.
        if !statistics::names().take(names.len()).eq(names)
            || time_judges.is_some() && from.strings("habits")? != times::NAMES
        {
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
            time_judges: time_judges.unwrap_or_default(),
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
        let damages: [fn(&mut StackModel); 10] = [
            |model| model.members.own = model.members.specialist.clone(),
            |model| model.members.specialist = Some(model.members.general.clone()),
            |model| model.questions[0].yes = vec![3],
            |model| model.questions[1].no.clear(),
            |model| drop(model.questions.pop()),
            |model| model.lengths[0] = 0,
            |model| model.lengths.clear(),
            |model| drop(model.judges.pop()),
            |model| model.time_judges = vec![model.judges[..1].to_vec()],
            |model| model.judges[0].blend.weights[0] = 1e30,
        ];
        for damage in damages {
            let mut model = sound.clone();
            damage(&mut model);
            assert!(from_bytes::<StackModel>(&to_bytes(&model).unwrap()).is_err());
        }
    }
}
