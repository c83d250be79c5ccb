//! Which handcrafted features a model uses, and how it is fitted.

use super::Family;
use crate::{Frequency, SvmSettings};
use aggro_embeddings::TrainSettings;
use serde::{Deserialize, Serialize};

/// How a [`HandcraftedModel`](super::HandcraftedModel) is fitted.
///
/// ```
/// use aggro_learn::{Context, Examples};
/// use aggro_linear::{Family, HandcraftedSettings, Resources};
/// use aggro_text::Document;
///
/// let tweets = ["who is coming?", "is it late?", "are you there?", "we won!", "at last!", "go!"];
/// let mut settings = HandcraftedSettings::default();
/// settings.families = vec![Family::FinalPunctuation, Family::LemmaNgrams];
/// let examples = Examples::new(tweets.map(Document::Tweet), [0, 0, 0, 1, 1, 1], 2)?;
/// let model = settings.fit(&examples, &Resources::default(), &Context::default())?.model;
///
/// // Lemmas need a tagger, and none was given.
/// assert_eq!(model.families(), [Family::FinalPunctuation]);
/// assert!(model.probabilities(Document::Tweet("hooray!"))[1] > 0.5);
/// # Ok::<(), aggro_linear::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HandcraftedSettings {
    /// The families to use, as far as the [`Resources`](super::Resources) allow. By default all.
    pub families: Vec<Family>,
    /// What it adds when an n-gram or a flag occurs more than once.
    pub frequency: Frequency,
    /// The size of the CBOW vectors that training learns when it is given none.
    pub vector_dimensions: usize,
    /// The classifier. As in [`NgramSettings`](crate::NgramSettings), its `cost` is for documents
    /// of one tweet.
    pub svm: SvmSettings,
    /// How many folds give the held-out scores that calibrate the probabilities.
    pub folds: usize,
}

impl Default for HandcraftedSettings {
    fn default() -> Self {
        Self {
            families: Family::ALL.to_vec(),
            frequency: Frequency::Presence,
            vector_dimensions: 32,
            svm: SvmSettings {
                cost: 0.075,
                ..SvmSettings::default()
            },
            folds: 3,
        }
    }
}

impl HandcraftedSettings {
    pub(super) fn vector_training(&self, seed: u64) -> TrainSettings {
        let mut training = TrainSettings::cbow(self.vector_dimensions);
        (training.seed, training.deterministic) = (seed, true);
        training
    }
}
