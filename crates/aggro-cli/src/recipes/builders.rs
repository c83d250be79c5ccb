//! The builder of each kind, from the options and the files that they name.

use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_profile::{BestConfig, HandcraftedConfig, Progress, Vectors};
#[cfg(feature = "neural")]
use aggro_profile::{BiGruConfig, Device, HierarchicalConfig, Model};

use super::RecipeOptions;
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

    #[cfg(feature = "neural")]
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
            if self.tune_vectors || self.freeze_vectors {
                settings.tune_vectors = self.tune_vectors;
            }
        });
        for path in &self.profiler {
            config = config.profiler(Model::load(path)?);
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        Ok(config)
    }

    #[cfg(feature = "neural")]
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

    #[cfg(feature = "bert-offline")]
    pub(super) fn bert(&self) -> aggro_profile::BertConfig {
        aggro_profile::BertConfig::new().settings(|settings| {
            settings.encoder = self
                .encoder
                .as_deref()
                .map(aggro_profile::bert::Source::parse);
            settings.epochs = self.epochs.unwrap_or(settings.epochs);
            settings.frozen_layers = self.frozen_layers.unwrap_or(settings.frozen_layers);
        })
    }

    #[cfg(feature = "neural")]
    pub(super) fn best(&self, device: Device, progress: &Progress) -> Result<BestConfig, Failure> {
        let mut config = self
            .epochs
            .into_iter()
            .fold(BestConfig::new().device(device), BestConfig::epochs);
        #[cfg(feature = "bert-offline")]
        if let Some(encoder) = &self.encoder {
            config = config.encoder(aggro_profile::bert::Source::parse(encoder));
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        Ok(config)
    }

    #[cfg(not(feature = "neural"))]
    pub(super) fn best(&self) -> Result<BestConfig, Failure> {
        match (&self.vectors, self.epochs) {
            (None, None) => Ok(BestConfig::new()),
            _ => Err(super::NO_NETWORKS),
        }
    }
}
