//! The options of `train` and `cv`, and the builder that they describe.

mod builders;

use std::path::PathBuf;

use aggro_profile::embeddings::MAX_DIMENSIONS;
use aggro_profile::linear::Family;
use aggro_profile::{Config, NgramConfig, Progress, Recipe, Threshold};
use clap::{Args, ValueEnum};

use crate::arguments::{share, within};
use crate::commands::{Context, VectorLimits};
use crate::failure::Failure;

#[cfg(not(feature = "neural"))]
const NO_NETWORKS: Failure = Failure::NotBuilt {
    what: "networks",
    feature: "cpu",
};
const NO_BERT: Failure = Failure::NotBuilt {
    what: "BERT",
    feature: "bert",
};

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
    /// A pretrained BERT encoder, fine-tuned
    Bert,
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
    /// Choose the threshold at which this share of the flagged tweets is aggressive [default: best F1]
    #[arg(long, value_name = "SHARE", conflicts_with = "threshold", value_parser = share::<f64>)]
    precision: Option<f64>,
    /// Flag tweets from this probability upwards
    #[arg(long, value_name = "PROBABILITY", value_parser = share::<f32>)]
    threshold: Option<f32>,
    /// Read tweets as written, without giving disguised words their usual spelling
    #[arg(long)]
    keep_disguises: bool,
    /// Use the paper's own settings in place of those that measured best
    #[arg(long)]
    paper: bool,
    /// The most passes over the data (bigru, hierarchical, bert, best)
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Word vectors: fastText, word2vec or GloVe (bigru, hierarchical, handcrafted, best) [default: learn them]
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    #[command(flatten)]
    vector_limits: VectorLimits,
    /// The size of the vectors that a model learns when it is given none
    #[arg(long, value_name = "N", conflicts_with = "vectors", value_parser = within(1..=MAX_DIMENSIONS))]
    dim: Option<usize>,
    /// Read characters in place of words (bigru)
    #[arg(long, conflicts_with_all = ["paper", "vectors"])]
    characters: bool,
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
    /// How many networks to train, each on its own fold [default: 5 for hierarchical, 1 for bigru]
    #[arg(long, value_name = "N", value_parser = within(1..=20))]
    networks: Option<usize>,
    /// A BERT encoder: a folder, or a Hugging Face name to download (bert, best)
    #[arg(long, value_name = "NAME")]
    encoder: Option<String>,
    /// How many of the encoder's lowest layers stay as they are (bert) [default: 0]
    #[arg(long, value_name = "N")]
    frozen_layers: Option<usize>,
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
        if (kind == Kind::Bert || self.encoder.is_some()) && !cfg!(feature = "bert-offline") {
            return Err(NO_BERT);
        }
        use Kind::{Bert, Best, Bigru, Handcrafted, Hierarchical, Ngram};
        let uses: [(&str, bool, &[Kind]); 15] = [
            (
                "--paper",
                self.paper,
                &[Ngram, Bigru, Hierarchical, Handcrafted],
            ),
            (
                "--epochs",
                self.epochs.is_some(),
                &[Bigru, Hierarchical, Bert, Best],
            ),
            (
                "--vectors",
                self.vectors.is_some(),
                &[Bigru, Hierarchical, Handcrafted, Best],
            ),
            (
                "--dim",
                self.dim.is_some(),
                &[Bigru, Hierarchical, Handcrafted],
            ),
            ("--characters", self.characters, &[Bigru]),
            ("--encoder", self.encoder.is_some(), &[Bert, Best]),
            ("--frozen-layers", self.frozen_layers.is_some(), &[Bert]),
            ("--freeze-vectors", self.freeze_vectors, &[Bigru]),
            ("--tune-vectors", self.tune_vectors, &[Bigru]),
            ("--profiler", !self.profiler.is_empty(), &[Bigru]),
            (
                "--networks",
                self.networks.is_some(),
                &[Bigru, Hierarchical],
            ),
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
            Kind::Handcrafted => job.run(self.shared(self.handcrafted(progress)?, progress)),
            #[cfg(feature = "neural")]
            Kind::Best => job.run(self.shared(self.best(device, progress)?, progress)),
            #[cfg(feature = "neural")]
            Kind::Bigru => job.run(self.shared(self.bigru(progress)?.device(device), progress)),
            #[cfg(feature = "neural")]
            Kind::Hierarchical => {
                job.run(self.shared(self.hierarchical(progress)?.device(device), progress))
            }
            #[cfg(feature = "bert-offline")]
            Kind::Bert => job.run(self.shared(self.bert().device(device), progress)),
            #[cfg(not(feature = "neural"))]
            Kind::Best => job.run(self.shared(self.best()?, progress)),
            #[cfg(not(feature = "neural"))]
            Kind::Bigru | Kind::Hierarchical => Err(NO_NETWORKS),
            #[cfg(not(feature = "bert-offline"))]
            Kind::Bert => Err(NO_BERT),
        }
    }

    fn shared<R: Recipe>(&self, config: Config<R>, progress: &Progress) -> Config<R> {
        let threshold = self
            .precision
            .map(Threshold::Precision)
            .or(self.threshold.map(Threshold::Fixed));
        let config = config
            .seed(self.seed)
            .threshold(threshold.unwrap_or_default())
            .progress(progress.clone());
        let config = if self.keep_disguises {
            config.unmask(false)
        } else {
            config
        };
        self.aggressive.iter().fold(config, Config::aggressive)
    }
}
