//! The builder of each kind, from the options and the files that they name.

use aggro_profile::corpus::{Meaning, encode_labels};
use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_profile::recurrent::{BiGruSettings, Unit};
use aggro_profile::{
    BertConfig, BestConfig, BiGruConfig, Corpus, HandcraftedConfig, HierarchicalConfig, Model,
    Progress, Vectors,
};
use serde_json::Value;

use super::RecipeOptions;
use crate::context::Context;
use crate::failure::Failure;

impl RecipeOptions {
    pub(super) fn start<C: Default>(&self, paper: fn() -> C) -> C {
        if self.paper { paper() } else { C::default() }
    }

    fn read_vectors(&self, progress: &Progress) -> Result<Option<Vectors>, Failure> {
        let path = self.vectors.as_ref();
        path.map(|path| self.vector_limits.read(path, progress))
            .transpose()
    }

    pub(super) fn handcrafted(&self, progress: &Progress) -> Result<HandcraftedConfig, Failure> {
        let mut config = self.start(HandcraftedConfig::paper).settings(|settings| {
            settings.vector_dimensions = self.dim.unwrap_or(settings.vector_dimensions);
        });
        for &family in &self.without {
            config = config.without(family);
        }
        if let Some(path) = &self.polarity {
            config = config.polarity(PolarityLexicon::read(path)?);
        }
        if let Some(path) = &self.emoticons {
            config = config.emoticons(EmoticonLexicon::read(path)?);
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        if !self.treebank.is_empty() {
            let treebanks: Result<Vec<_>, _> = self.treebank.iter().map(Treebank::read).collect();
            let mut tagging = TaggerSettings::default();
            tagging.seed = self.seed;
            config = config.tagger(tagging.fit(&treebanks?, progress)?);
        }
        Ok(config)
    }

    pub(super) fn bigru(&self, progress: &Progress) -> Result<BiGruConfig, Failure> {
        let start = if self.characters {
            BiGruConfig::characters()
        } else {
            self.start(BiGruConfig::paper)
        };
        let mut config = start.settings(|settings| {
            settings.networks = self.networks.unwrap_or(settings.networks);
            settings.epochs = self.epochs.unwrap_or(settings.epochs);
            settings.vector_dimensions = self.dim.unwrap_or(settings.vector_dimensions);
            settings.profile_features = self.profile_features.unwrap_or(settings.profile_features);
            if self.subwords {
                settings.unit = Unit::Subword;
            }
            if self.tune_vectors || self.freeze_vectors {
                settings.tune_vectors = self.tune_vectors;
            }
        });
        if let Some(path) = &self.from {
            let model = Model::load(path)?;
            // It keeps its shape. A model of another kind is refused in training.
            if let Some(earlier) = bigru_settings(&model.summary().details) {
                config = config.settings(|settings| {
                    (settings.tokenizer, settings.unit) = (earlier.tokenizer, earlier.unit);
                    settings.hidden = earlier.hidden;
                });
            }
            config = config.start_from(model);
        }
        for path in &self.profiler {
            config = config.profiler(Model::load(path)?);
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        Ok(config)
    }

    pub(super) fn hierarchical(&self, progress: &Progress) -> Result<HierarchicalConfig, Failure> {
        let mut config = self.start(HierarchicalConfig::paper).settings(|settings| {
            settings.epochs = self.epochs.unwrap_or(settings.epochs);
            settings.vector_dimensions = self.dim.unwrap_or(settings.vector_dimensions);
            settings.folds = self.networks.unwrap_or(settings.folds);
        });
        if let Some(path) = &self.polarity {
            config = config.polarity(PolarityLexicon::read(path)?);
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        Ok(config)
    }

    pub(super) fn bert(&self) -> Result<BertConfig, Failure> {
        let config = BertConfig::new().exact(self.exact).settings(|settings| {
            settings.encoder = self.encoder();
            settings.epochs = self.epochs.unwrap_or(settings.epochs);
            settings.frozen_layers = self.frozen_layers.unwrap_or(settings.frozen_layers);
            settings.adapter_rank = self.adapter_rank;
            settings.chunk_tokens = self.chunk_tokens.unwrap_or(settings.chunk_tokens);
            settings.batch_size = self.batch_size.unwrap_or(settings.batch_size);
        });
        Ok(match &self.from {
            Some(path) => config.start_from(Model::load(path)?),
            None => config.fold_text(self.fold_text),
        })
    }

    pub(super) fn best(&self, corpus: &Corpus, context: &Context) -> Result<BestConfig, Failure> {
        let mut config = self
            .epochs
            .into_iter()
            .fold(BestConfig::new(), BestConfig::epochs);
        config = self.encoder().into_iter().fold(config, BestConfig::encoder);
        if let Some(vectors) = self.read_vectors(&context.reporter.progress())? {
            config = config.vectors(vectors);
        }
        if let Some(path) = &self.from {
            config = config.start_from(Model::load(path)?);
        }
        config = config.fine_tune(self.fine_tune);
        Ok(match corpus {
            Corpus::Feeds(_) => config,
            _ if self.networks == Some(0) => config.networks(false),
            _ if self.adapts(corpus) => config,
            _ if context.device.unwrap_or_default().is_built() => config.networks(true),
            _ => {
                context.reporter.note(
                    "without the `cpu` feature there are no networks, so `best` is an n-gram SVM alone",
                );
                config.from_scratch()
            }
        })
    }

    /// Whether `best` has a detector to start from, labels that suit one, and no new networks to train.
    fn adapts(&self, corpus: &Corpus) -> bool {
        let (labels, _) = encode_labels(corpus.labels());
        let is_aggression = |label: &String| match Meaning::of(label) {
            Meaning::Yes => labels.len() == 2,
            meaning => meaning == Meaning::Aggressive,
        };
        let suits =
            labels.len() < 2 || !self.aggressive.is_empty() || labels.iter().any(is_aggression);
        let is_new = self.from_scratch
            || self.no_aggression
            || self.vectors.is_some()
            || self.encoder.is_some()
            || self.epochs.is_some();
        self.from.is_some() || self.fine_tune || cfg!(feature = "starter") && suits && !is_new
    }
}

/// Of the BiGRU that a model's details describe, or of the first that it blends.
fn bigru_settings(details: &Value) -> Option<BiGruSettings> {
    match details["members"].as_array() {
        Some(members) => members
            .iter()
            .find_map(|member| bigru_settings(&member["details"])),
        None => details["settings"]
            .get("hidden")
            .and(serde_json::from_value(details["settings"].clone()).ok()),
    }
}
