use aggro_linear::NgramSettings;

use super::sealed::{Fit, Lesson};
use super::{Config, are_feeds};
use crate::Result;
use crate::engine::Engine;

/// Trains the strongest recipe that needs nothing but the labelled data.
///
/// On tweets that is the n-gram SVM, and a notice says so.
pub type BestConfig = Config<Best>;

/// The recipe of [`BestConfig`].
#[derive(Clone, Debug, Default)]
pub struct Best {
    seed: u64,
}

impl Fit for Best {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Engine> {
        if !are_feeds(lesson.documents) {
            lesson
                .progress
                .notice("on single tweets, `best` trains the n-gram SVM");
        }
        let mut settings = NgramSettings::default();
        settings.seed = self.seed;
        Fit::fit(&settings, lesson)
    }
}
