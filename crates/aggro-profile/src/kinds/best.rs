use std::sync::Arc;

use aggro_bert::Source;
use aggro_linear::NgramSettings;

use super::Blend;
use super::bert::Bert;
use super::bigru::BiGru;
use crate::adapting::Adaptation;
use crate::training::{Fit, Job, Trained};
use crate::{Config, Error, Result, Vectors};

/// Networks in the blend, each of which holds out a fold for the blend to be weighed on.
const NETWORKS: usize = 5;

/// Trains the strongest recipe that needs nothing but the labelled data.
///
/// Where labels mean aggression, it adapts the embedded detector, or the one given to
/// [`start_from`](Config::start_from): it fits heads on that one's frozen state and on n-grams, and
/// moves only as far as held-out examples justify. That needs no backend.
///
/// ```
/// # #[cfg(feature = "starter")] {
/// use aggro_profile::{BestConfig, Tweets};
///
/// let corrections = Tweets::new([("qué onda, idiota", "0"), ("vuelve a tu rancho", "1")]);
/// let detector = BestConfig::new().fit(&corrections)?;
/// assert!(!detector.detect("qué onda, idiota").is_aggressive());
/// assert!(detector.detect("te voy a matar").is_aggressive());
/// # }
/// # Ok::<(), aggro_profile::Error>(())
/// ```
///
/// On other tweets, or [`from_scratch`](Self::from_scratch), it is a wide n-gram SVM, blended with
/// five small BiGRUs if it is asked for [`networks`](Self::networks), and with a fine-tuned encoder
/// if it is given one. On feeds, it stacks a forest and n-gram SVMs.
pub type BestConfig = Config<Best>;

/// The recipe of [`BestConfig`].
#[derive(Clone, Debug, Default)]
pub struct Best {
    /// None leaves it to whether anything was given that only networks use.
    has_networks: Option<bool>,
    vectors: Option<Arc<Vectors>>,
    encoder: Option<Source>,
    epochs: Option<usize>,
    is_from_scratch: bool,
    fine_tunes: bool,
}

impl BestConfig {
    /// Starts from nothing, where it would adapt the embedded detector. So does any setting
    /// for new networks: [`networks`](Self::networks), vectors, an encoder, or epochs with no fine-tuning.
    pub fn from_scratch(mut self) -> Self {
        self.recipe.is_from_scratch = true;
        self
    }

    /// Whether adapting also trains the detector's networks on, which needs a backend such as the
    /// `cpu` feature. They stay as they were if held-out examples do not bear that out.
    pub fn fine_tune(mut self, fine_tunes: bool) -> Self {
        self.recipe.fine_tunes = fine_tunes;
        self
    }

    /// Whether to blend in the BiGRUs, on tweets. Training them needs a backend, such as the `cpu`
    /// feature. By default they are in only if vectors, an encoder or epochs are given.
    pub fn networks(mut self, has_networks: bool) -> Self {
        self.recipe.has_networks = Some(has_networks);
        self
    }

    /// Word vectors for the BiGRUs, on tweets. Without any, they learn their own.
    pub fn vectors(mut self, vectors: impl Into<Arc<Vectors>>) -> Self {
        self.recipe.vectors = Some(vectors.into());
        self
    }

    /// An encoder to fine-tune and add to the blend, on tweets.
    pub fn encoder(mut self, encoder: Source) -> Self {
        self.recipe.encoder = Some(encoder);
        self
    }

    /// The most passes that each network makes over the tweets.
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.recipe.epochs = Some(epochs);
        self
    }
}

impl Fit for Best {
    fn adaptation(&self) -> Option<Adaptation> {
        let Self {
            fine_tunes, epochs, ..
        } = *self;
        (!self.is_from_scratch && self.has_networks.is_none() && !self.is_for_networks())
            .then_some(Adaptation { fine_tunes, epochs })
    }

    fn check_unadapted(&self, has_start: bool) -> Result<()> {
        if has_start || self.fine_tunes {
            return Err(Error::Mismatch(
                "`best` adapts or fine-tunes a detector only on tweets whose labels mean aggression, and \
                 then takes no settings for new networks",
            ));
        }
        Ok(())
    }

    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        let is_for_networks = self.is_for_networks();
        if job.examples.are_feeds() {
            if is_for_networks {
                return Err(Error::Mismatch(
                    "on authors' feeds, `best` has no network to take vectors, an encoder or \
                     epochs; leave them out, or train `hierarchical` or `bert`",
                ));
            }
            return super::stack::fit(job);
        }
        // The members are weighed on held-out scores, whatever the labels mean.
        let mut job = job.clone();
        let has_networks = self.has_networks.unwrap_or(is_for_networks);
        job.context.wants_held_out |= has_networks || self.encoder.is_some();
        if has_networks {
            job.device.check()?;
        }
        // First, so that a wrong encoder is refused before any work is done.
        let encoder = self.fit_encoder(&job)?;
        let mut fast = Fit::fit(&NgramSettings::wide(), &job)?;
        if has_networks {
            fast = Blend::fit(vec![fast, self.bigru(&job).fit(&job)?], &job);
        }
        // The encoder holds out too few tweets to weigh the fast members by as well.
        Ok(match encoder {
            Some(encoder) => Blend::fit(vec![fast, encoder], &job),
            None => fast,
        })
    }
}

impl Best {
    fn is_for_networks(&self) -> bool {
        self.vectors.is_some()
            || self.encoder.is_some()
            || self.epochs.is_some() && !self.fine_tunes
    }

    fn bigru(&self, job: &Job<'_>) -> BiGru {
        let mut bigru = BiGru::default();
        bigru.vectors.clone_from(&self.vectors);
        bigru.settings.epochs = self.epochs.unwrap_or(bigru.settings.epochs);
        bigru.settings.networks = job
            .examples
            .targets()
            .class_sizes()
            .into_iter()
            .fold(NETWORKS, usize::min);
        bigru.settings.hidden = 96;
        bigru
    }

    fn fit_encoder(&self, job: &Job<'_>) -> Result<Option<Trained>> {
        let Some(encoder) = &self.encoder else {
            return Ok(None);
        };
        let mut bert = Bert::default();
        let settings = &mut bert.settings;
        settings.encoder = Some(encoder.clone());
        settings.epochs = settings.epochs.min(self.epochs.unwrap_or(usize::MAX));
        let context = job
            .context
            .with_progress(job.context.progress.within("encoder"));
        bert.fit(&Job { context, ..*job }).map(Some)
    }
}
