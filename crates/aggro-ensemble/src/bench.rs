//! The judges who hear one feed.

use crate::judge::{Judge, Testimony, cases};
use crate::members::MemberScores;
use crate::model::log_chance;
use crate::questions::Question;
use crate::times::Habits;

pub(crate) struct Bench<'a> {
    pub questions: &'a [Question],
    /// The length of feed that they know.
    pub length: usize,
    /// One for each question.
    pub of_text: &'a [Judge],
    /// The same, if both the model and the feed know of posting times.
    pub of_times: Option<(&'a [Judge], Habits)>,
}

impl Bench<'_> {
    /// The log-odds of yes, for each question.
    pub fn log_odds(&self, reading: &MemberScores) -> impl Iterator<Item = f32> {
        cases(self.questions).enumerate().map(move |(place, case)| {
            let by_text = self.of_text[place].log_odds(case.testimony(reading));
            self.of_times.as_ref().map_or(by_text, |(judges, habits)| {
                judges[place].log_odds(Testimony::of_times(habits, by_text))
            })
        })
    }

    /// For each question, how fast the log-odds of `class` grow with its own: 0 if it does not
    /// lead there.
    pub fn pulls(&self, reading: &MemberScores, class: usize) -> Vec<f32> {
        // The chance that some answer leads elsewhere, summed so that a tiny one is not lost.
        let mut doubt = 0.0f64;
        let mut pulls = Vec::new();
        for (question, log_odds) in self.questions.iter().zip(self.log_odds(reading)) {
            pulls.push(question.answer(class).map(|answer| {
                let sign = if answer { 1.0 } else { -1.0 };
                let wrong = f64::from(log_chance(-sign * log_odds))
                    .exp()
                    .max(f64::MIN_POSITIVE);
                doubt += wrong * (1.0 - doubt);
                f64::from(sign) * wrong
            }));
        }
        let pulls = pulls.into_iter();
        pulls
            .map(|pull| pull.map_or(0.0, |pull| (pull / doubt) as f32))
            .collect()
    }
}
