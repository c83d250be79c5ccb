use aggro_ensemble::StackSettings;
use aggro_linear::NgramSettings;

#[cfg(feature = "neural")]
use super::{Blend, bigru::BiGru};
use crate::classifier::Engine;
use crate::lesson::{Fit, Fitted, Lesson};
use crate::{Config, Error, Result};

/// Networks in the blend, each of which holds out a fold for the blend to be weighed on.
#[cfg(feature = "neural")]
const NETWORKS: usize = 5;

/// Trains the strongest recipe that needs nothing but the labelled data.
///
/// On feeds, it stacks a forest and n-gram SVMs. On tweets, it blends a wide n-gram SVM with five
/// small BiGRUs, and with a fine-tuned encoder if it is given one. A build with no backend has no
/// networks, so there it is the SVM alone, and a notice says so.
pub type BestConfig = Config<Best>;

/// The recipe of [`BestConfig`].
#[derive(Clone, Debug, Default)]
pub struct Best {
    seed: u64,
    #[cfg(feature = "neural")]
    bigru: BiGru,
    #[cfg(feature = "bert-offline")]
    bert: aggro_bert::BertSettings,
    /// Whether anything was given that only tweets can use.
    is_for_tweets: bool,
}

#[cfg(feature = "neural")]
impl BestConfig {
    /// Word vectors for the BiGRUs, on tweets. Without any, they learn their own.
    pub fn vectors(mut self, vectors: impl Into<std::sync::Arc<crate::Vectors>>) -> Self {
        (self.recipe.bigru.vectors, self.recipe.is_for_tweets) = (Some(vectors.into()), true);
        self
    }

    /// An encoder to fine-tune and add to the blend, on tweets.
    #[cfg(feature = "bert-offline")]
    pub fn encoder(mut self, encoder: aggro_bert::Source) -> Self {
        (self.recipe.bert.encoder, self.recipe.is_for_tweets) = (Some(encoder), true);
        self
    }

    /// The most passes that each network makes over the tweets.
    pub fn epochs(mut self, epochs: usize) -> Self {
        (self.recipe.bigru.settings.epochs, self.recipe.is_for_tweets) = (epochs, true);
        #[cfg(feature = "bert-offline")]
        {
            self.recipe.bert.epochs = epochs.min(aggro_bert::BertSettings::default().epochs);
        }
        self
    }

    /// Where the networks train, and where they then score.
    pub fn device(mut self, device: crate::Device) -> Self {
        self.recipe.bigru.settings.device = device;
        #[cfg(feature = "bert-offline")]
        {
            self.recipe.bert.device = device;
        }
        self
    }
}

impl Fit for Best {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        if !lesson.is_on_feeds() {
            return self.fit_tweets(lesson);
        }
        if self.is_for_tweets {
            return Err(Error::Mismatch(
                "on authors' feeds, `best` has no network to take vectors, an encoder or epochs; \
                 leave them out, or train `hierarchical` or `bert`",
            ));
        }
        let mut settings = StackSettings::default();
        settings.seed = self.seed;
        let Lesson {
            documents,
            classes,
            class_count,
            progress,
        } = lesson;
        Ok(Engine::new(settings.fit(documents, classes, class_count, progress)?).into())
    }
}

impl Best {
    fn fit_linear(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        let mut settings = NgramSettings::wide();
        settings.seed = self.seed;
        Fit::fit(&settings, lesson)
    }

    #[cfg(not(feature = "neural"))]
    fn fit_tweets(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        lesson.progress.notice(
            "without the `cpu` feature there are no networks, so `best` is an n-gram SVM alone",
        );
        self.fit_linear(lesson)
    }

    #[cfg(feature = "neural")]
    fn fit_tweets(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        // First, so that a wrong encoder is refused before any work is done.
        let encoder = self.fit_encoder(lesson)?;
        let mut bigru = self.bigru.clone();
        bigru.settings.seed = self.seed;
        bigru.settings.networks = NETWORKS.min(lesson.fewest());
        bigru.settings.hidden = 96;
        let fast = Blend::fit(vec![self.fit_linear(lesson)?, bigru.fit(lesson)?], lesson);
        // The encoder holds out too few tweets to weigh the fast members by as well.
        Ok(match encoder {
            Some(encoder) => Blend::fit(vec![fast, encoder], lesson),
            None => fast,
        })
    }

    #[cfg(feature = "bert-offline")]
    fn fit_encoder(&self, lesson: Lesson<'_>) -> Result<Option<Fitted>> {
        let mut settings = self.bert.clone();
        settings.seed = self.seed;
        let progress = &lesson.progress.within("encoder");
        settings
            .encoder
            .is_some()
            .then(|| Fit::fit(&settings, Lesson { progress, ..lesson }))
            .transpose()
    }

    #[cfg(all(feature = "neural", not(feature = "bert-offline")))]
    fn fit_encoder(&self, _: Lesson<'_>) -> Result<Option<Fitted>> {
        Ok(None)
    }
}
