use std::sync::Arc;

use aggro_embeddings::Vectors;
use aggro_learn::{Evidence, Outputs, Scores};
use aggro_linear::{Family, HandcraftedModel, HandcraftedSettings, Resources};
use aggro_linguistics::{EmoticonLexicon, PolarityLexicon, Tagger};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, readable, score_each};
use crate::training::{Fit, Job, Trained};
use crate::{Config, Kind, Result};

/// Trains the linear SVM on lexical, morpho-syntactic and lexicon features, from tweets or feeds.
///
/// The model keeps the resources that it is given. A [`Family`] of features whose resource is
/// missing is left out, and a notice says so.
///
/// ```no_run
/// use aggro_profile::linguistics::{PolarityLexicon, TaggerSettings, Treebank};
/// use aggro_profile::{Feeds, HandcraftedConfig, Progress};
///
/// let treebank = Treebank::read("en_ewt-ud-dev.conllu")?;
/// let profiler = HandcraftedConfig::new()
///     .tagger(TaggerSettings::default().fit(&[treebank], &Progress::default())?)
///     .polarity(PolarityLexicon::read("SentiWordNet_3.0.0.txt")?)
///     .fit(&Feeds::read("pan19-en")?)?;
/// # Ok::<(), aggro_profile::Error>(())
/// ```
pub type HandcraftedConfig = Config<Handcrafted>;

/// The recipe of [`HandcraftedConfig`].
#[derive(Clone, Debug, Default)]
pub struct Handcrafted {
    settings: HandcraftedSettings,
    resources: Resources,
}

impl HandcraftedConfig {
    /// The paper's settings: every family that it lists, as by default, on text as it was written.
    pub fn paper() -> Self {
        Self::new().unmask(false)
    }

    /// Gives part-of-speech tags and lemmas.
    pub fn tagger(mut self, tagger: impl Into<Arc<Tagger>>) -> Self {
        self.recipe.resources.tagger = Some(tagger.into());
        self
    }

    /// Gives the polarity of words.
    pub fn polarity(mut self, lexicon: impl Into<Arc<PolarityLexicon>>) -> Self {
        self.recipe.resources.polarity = Some(lexicon.into());
        self
    }

    /// Gives the polarity of emoticons.
    pub fn emoticons(mut self, lexicon: impl Into<Arc<EmoticonLexicon>>) -> Self {
        self.recipe.resources.emoticons = Some(lexicon.into());
        self
    }

    /// Gives the vectors of [`Family::MeanVectors`]. Without any, it learns its own.
    pub fn vectors(mut self, vectors: impl Into<Arc<Vectors>>) -> Self {
        self.recipe.resources.vectors = Some(vectors.into());
        self
    }

    /// Switches a family of features off.
    pub fn without(self, family: Family) -> Self {
        self.settings(|settings| settings.families.retain(|&kept| kept != family))
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut HandcraftedSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for Handcrafted {
    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        job.refuse_start()?;
        Ok(job.finish(
            self.settings
                .fit(job.examples, &self.resources, &job.context)?,
        ))
    }
}

impl Classifier for HandcraftedModel {
    fn kind(&self) -> Kind {
        Kind::Handcrafted
    }

    fn outputs(&self) -> Outputs {
        self.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        score_each(documents, self.outputs(), |each| self.scores(each))
    }

    fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Option<Vec<Evidence>> {
        Some(self.explain(document, class, limit))
    }

    fn details(&self) -> Value {
        json!({ "features": self.feature_count(), "settings": readable(self.settings()) })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
