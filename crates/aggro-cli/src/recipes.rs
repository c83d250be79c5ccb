//! The options of `train` and `cv`, and the builder that they describe.

use std::path::PathBuf;

use aggro_profile::linear::Family;
use aggro_profile::linguistics::{EmoticonLexicon, PolarityLexicon, TaggerSettings, Treebank};
use aggro_profile::{
    BestConfig, Config, HandcraftedConfig, NgramConfig, Progress, Recipe, Vectors,
};
use clap::{Args, ValueEnum};

use crate::commands::{Context, VectorLimits};
use crate::failure::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// A linear SVM on word and character n-grams
    Ngram,
    /// A bidirectional GRU, for single tweets
    Bigru,
    /// A linear SVM on lexical, morpho-syntactic and lexicon features
    Handcrafted,
    /// GRUs over a feed's chunks, then an LSTM
    Hierarchical,
    /// The strongest recipe for the data
    Best,
}

/// What to do with a builder of any kind.
pub trait Job {
    fn run<R: Recipe>(self, config: Config<R>) -> Result<(), Failure>;
}

#[derive(Debug, Args)]
#[command(next_help_heading = "The model")]
pub struct RecipeOptions {
    /// Seeds all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A label that means aggression; repeat for several [default: found from the labels' names]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    aggressive: Vec<String>,
    /// Use the paper's own settings in place of those that measured best
    #[arg(long)]
    paper: bool,
    /// The most passes over the data (bigru, hierarchical)
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Word vectors: fastText, word2vec or GloVe (bigru, hierarchical, handcrafted) [default: learn them]
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    #[command(flatten)]
    vector_limits: VectorLimits,
    /// The size of the vectors that a model learns when it is given none
    #[arg(long, value_name = "N", conflicts_with = "vectors")]
    dim: Option<usize>,
    /// Keep the word vectors as they are (bigru)
    #[arg(long, conflicts_with = "tune_vectors")]
    freeze_vectors: bool,
    /// Let training change the word vectors (bigru)
    #[arg(long)]
    tune_vectors: bool,
    /// An n-gram model whose guess about the author becomes an input; repeat for each trait (bigru)
    #[arg(long, value_name = "MODEL")]
    profiler: Vec<PathBuf>,
    /// How many of the profilers' labels χ² keeps as inputs (bigru) [default: 3]
    #[arg(long, value_name = "N", requires = "profiler")]
    profile_features: Option<usize>,
    /// How many networks to train, each on its own fold (hierarchical) [default: 5]
    #[arg(long, value_name = "N")]
    networks: Option<usize>,
    /// SentiWordNet 3.0 (hierarchical, handcrafted)
    #[arg(long, value_name = "FILE")]
    polarity: Option<PathBuf>,
    /// A lexicon of emoticons and their scores (handcrafted)
    #[arg(long, value_name = "FILE")]
    emoticons: Option<PathBuf>,
    /// CoNLL-U files to train the tagger on (handcrafted)
    #[arg(long, value_name = "FILE", num_args = 1..)]
    treebank: Vec<PathBuf>,
    /// Families of features to switch off, with commas between (handcrafted)
    #[arg(long, value_name = "FAMILY", value_delimiter = ',')]
    without: Vec<Family>,
}

impl RecipeOptions {
    /// Refuses an option that would have no effect.
    pub fn check(&self, kind: Kind) -> Result<(), Failure> {
        use Kind::{Bigru, Handcrafted, Hierarchical, Ngram};
        let with_vectors = &[Bigru, Hierarchical, Handcrafted];
        let uses: [(&str, bool, &[Kind]); 12] = [
            (
                "--paper",
                self.paper,
                &[Ngram, Bigru, Hierarchical, Handcrafted],
            ),
            ("--epochs", self.epochs.is_some(), &[Bigru, Hierarchical]),
            ("--vectors", self.vectors.is_some(), with_vectors),
            ("--dim", self.dim.is_some(), with_vectors),
            ("--freeze-vectors", self.freeze_vectors, &[Bigru]),
            ("--tune-vectors", self.tune_vectors, &[Bigru]),
            ("--profiler", !self.profiler.is_empty(), &[Bigru]),
            ("--networks", self.networks.is_some(), &[Hierarchical]),
            (
                "--polarity",
                self.polarity.is_some(),
                &[Hierarchical, Handcrafted],
            ),
            ("--emoticons", self.emoticons.is_some(), &[Handcrafted]),
            ("--treebank", !self.treebank.is_empty(), &[Handcrafted]),
            ("--without", !self.without.is_empty(), &[Handcrafted]),
        ];
        let Some((option, _, kinds)) = uses
            .iter()
            .find(|(_, given, kinds)| *given && !kinds.contains(&kind))
        else {
            return Ok(());
        };
        let name = |kind: &Kind| format!("{kind:?}").to_lowercase();
        let kinds: Vec<String> = kinds.iter().map(name).collect();
        Err(Failure::Usage(format!(
            "{} cannot use {option}; it is for {}",
            name(&kind),
            kinds.join(", ")
        )))
    }

    /// The files that these options name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let single = [&self.vectors, &self.polarity, &self.emoticons];
        single
            .into_iter()
            .flatten()
            .chain(&self.profiler)
            .chain(&self.treebank)
    }

    /// Reads the resources, and runs `job` on the builder.
    pub fn run(&self, kind: Kind, context: &Context, job: impl Job) -> Result<(), Failure> {
        let progress = &context.reporter.progress();
        #[cfg(feature = "neural")]
        let device = context.device.map(Into::into).unwrap_or_default();
        match kind {
            Kind::Ngram => job.run(self.shared(self.start(NgramConfig::paper), progress)),
            Kind::Best => job.run(self.shared(BestConfig::new(), progress)),
            Kind::Handcrafted => job.run(self.shared(self.handcrafted(progress)?, progress)),
            #[cfg(feature = "neural")]
            Kind::Bigru => job.run(self.shared(self.bigru(progress)?.device(device), progress)),
            #[cfg(feature = "neural")]
            Kind::Hierarchical => {
                job.run(self.shared(self.hierarchical(progress)?.device(device), progress))
            }
            #[cfg(not(feature = "neural"))]
            Kind::Bigru | Kind::Hierarchical => Err(Failure::NotBuilt {
                what: "networks",
                feature: "cpu",
            }),
        }
    }

    fn start<C: Default>(&self, paper: fn() -> C) -> C {
        if self.paper { paper() } else { C::default() }
    }

    fn shared<R: Recipe>(&self, config: Config<R>, progress: &Progress) -> Config<R> {
        let config = config.seed(self.seed).progress(progress.clone());
        self.aggressive.iter().fold(config, Config::aggressive)
    }

    fn read_vectors(&self, progress: &Progress) -> Result<Option<Vectors>, Failure> {
        let path = self.vectors.as_ref();
        path.map(|path| self.vector_limits.read(path, progress))
            .transpose()
    }

    fn handcrafted(&self, progress: &Progress) -> Result<HandcraftedConfig, Failure> {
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
    fn bigru(&self, progress: &Progress) -> Result<aggro_profile::BiGruConfig, Failure> {
        let mut config = self
            .start(aggro_profile::BiGruConfig::paper)
            .settings(|settings| {
                settings.epochs = self.epochs.unwrap_or(settings.epochs);
                settings.vector_dimensions = self.dim.unwrap_or(settings.vector_dimensions);
                settings.profile_features =
                    self.profile_features.unwrap_or(settings.profile_features);
                if self.tune_vectors || self.freeze_vectors {
                    settings.tune_vectors = self.tune_vectors;
                }
            });
        for path in &self.profiler {
            config = config.profiler(aggro_profile::Model::load(path)?);
        }
        if let Some(vectors) = self.read_vectors(progress)? {
            config = config.vectors(vectors);
        }
        Ok(config)
    }

    #[cfg(feature = "neural")]
    fn hierarchical(
        &self,
        progress: &Progress,
    ) -> Result<aggro_profile::HierarchicalConfig, Failure> {
        let mut config = self
            .start(aggro_profile::HierarchicalConfig::paper)
            .settings(|settings| {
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
}
