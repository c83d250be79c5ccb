//! The options of `train` and `cv`, and the builder that they describe.

mod builders;

use std::path::PathBuf;

use aggro_profile::bert::{FEED_ENCODER, MAX_RANK, Source};
use aggro_profile::embeddings::MAX_DIMENSIONS;
use aggro_profile::linear::Family;
use aggro_profile::{Config, Corpus, NgramConfig, Recipe, Threshold};
use clap::{Args, ValueEnum};

use crate::context::Context;
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::sources::VectorLimits;
use crate::values::{share, within};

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
    /// A pretrained BERT, RoBERTa or XLM-RoBERTa encoder, fine-tuned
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
    /// A label or a category that means aggression; repeat for several [default: found from the labels' names]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    aggressive: Vec<String>,
    /// Say that no label means aggression, as when tweets are sorted by topic
    #[arg(long, conflicts_with_all = ["aggressive", "precision", "threshold"])]
    no_aggression: bool,
    /// The detector to adapt (best), or a model of the same kind, labels and categories (bigru, bert) [default for best: the embedded detector]
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["encoder", "vectors", "dim", "characters", "subwords", "fold_text"])]
    from: Option<PathBuf>,
    /// Start from nothing, and not from the embedded detector (best)
    #[arg(long, conflicts_with = "from")]
    from_scratch: bool,
    /// Train the starting detector's networks on too, and not only heads on them (best)
    #[arg(long, conflicts_with_all = ["from_scratch", "encoder", "vectors", "networks", "no_aggression"])]
    fine_tune: bool,
    /// Choose the threshold at which this share of the flagged tweets is aggressive, or of the authors given a label have it [default: best F1]
    #[arg(long, value_name = "SHARE", conflicts_with = "threshold", value_parser = share::<f64>)]
    precision: Option<f64>,
    /// Flag tweets, or give authors a label, from this probability upwards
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
    /// Read the commonest words whole, and any other in pieces (bigru)
    #[arg(long, conflicts_with_all = ["paper", "vectors", "characters"])]
    subwords: bool,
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
    /// How many networks to train, each on its own fold; 0 leaves them out of best [default: 5 for hierarchical, 1 for bigru]
    #[arg(long, value_name = "N", value_parser = within(0..=20))]
    networks: Option<usize>,
    /// An encoder: a folder, or a Hugging Face name to download (bert, best)
    #[arg(long, value_name = "NAME")]
    encoder: Option<String>,
    /// How many of the encoder's lowest layers stay as they are (bert) [default: 0]
    #[arg(long, value_name = "N")]
    frozen_layers: Option<usize>,
    /// Train low-rank adapters of this rank, and leave the encoder's own weights (bert)
    #[arg(long, value_name = "N", value_parser = within(1..=MAX_RANK))]
    adapter_rank: Option<usize>,
    /// The tokens in each of a feed's five chunks (bert) [default: 500]
    #[arg(long, value_name = "N")]
    chunk_tokens: Option<usize>,
    /// Examples in one step (bert) [default: 32]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    /// Read tweets in lower case, without links or names (bert)
    #[arg(long)]
    fold_text: bool,
    /// Keep the encoder in 32-bit floats, where it would score in 8 bits (bert)
    #[arg(long)]
    exact: bool,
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
    /// Refuses, before any work, options that do not suit the kind, and a kind that needs a backend
    /// which this build lacks.
    pub fn check(&self, kind: Kind, context: &Context) -> Result<(), Failure> {
        self.check_uses(kind)?;
        let misuse = match (kind, self.networks) {
            (Kind::Best, Some(1..)) => {
                Some("best chooses how many networks; it takes only --networks 0")
            }
            (Kind::Best, Some(0)) if self.vectors.is_some() => {
                Some("with --networks 0, best cannot use --vectors")
            }
            (Kind::Best, networks)
                if self.from.is_some()
                    && (networks.is_some() || self.epochs.is_some() && !self.fine_tune) =>
            {
                Some("with --from, best takes no --networks, and --epochs only with --fine-tune")
            }
            (Kind::Bigru | Kind::Hierarchical, Some(0)) => Some("--networks 0 is only for best"),
            _ => None,
        };
        if let Some(misuse) = misuse {
            return Err(Failure::Usage(misuse.to_owned()));
        }
        let is_network =
            self.fine_tune || matches!(kind, Kind::Bigru | Kind::Hierarchical | Kind::Bert);
        if is_network && !context.device.unwrap_or_default().is_built() {
            let what = "backend to train networks".to_owned();
            return Err(Failure::NotBuilt {
                what,
                feature: "cpu",
            });
        }
        Ok(())
    }

    /// Refuses an option that would have no effect.
    fn check_uses(&self, kind: Kind) -> Result<(), Failure> {
        use Kind::{Bert, Best, Bigru, Handcrafted, Hierarchical, Ngram};
        let uses: [(&str, bool, &[Kind]); _] = [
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
            ("--from", self.from.is_some(), &[Bigru, Bert, Best]),
            ("--from-scratch", self.from_scratch, &[Best]),
            ("--fine-tune", self.fine_tune, &[Best]),
            ("--adapter-rank", self.adapter_rank.is_some(), &[Bert]),
            ("--chunk-tokens", self.chunk_tokens.is_some(), &[Bert]),
            ("--batch-size", self.batch_size.is_some(), &[Bert]),
            ("--characters", self.characters, &[Bigru]),
            ("--subwords", self.subwords, &[Bigru]),
            ("--exact", self.exact, &[Bert]),
            ("--fold-text", self.fold_text, &[Bert]),
            ("--encoder", self.encoder.is_some(), &[Bert, Best]),
            ("--frozen-layers", self.frozen_layers.is_some(), &[Bert]),
            ("--freeze-vectors", self.freeze_vectors, &[Bigru]),
            ("--tune-vectors", self.tune_vectors, &[Bigru]),
            ("--profiler", !self.profiler.is_empty(), &[Bigru]),
            (
                "--networks",
                self.networks.is_some(),
                &[Bigru, Hierarchical, Best],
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

    /// Adds the files that these options make it read.
    pub fn add_inputs(&self, kind: Kind, inputs: Inputs) -> Inputs {
        let single = [&self.vectors, &self.polarity, &self.emoticons, &self.from];
        let inputs = inputs
            .and(single.into_iter().flatten())
            .and(&self.profiler)
            .and(&self.treebank);
        let default = (kind == Kind::Bert).then(|| Source::Hub(FEED_ENCODER.to_owned()));
        self.encoder()
            .or(default)
            .iter()
            .fold(inputs, Inputs::and_encoder)
    }

    /// Whether no option says or implies that some labels mean aggression, or that none does.
    pub fn is_silent_on_aggression(&self) -> bool {
        self.aggressive.is_empty() && !self.no_aggression && self.threshold().is_none()
    }

    /// Reads the resources, and runs `job` on the builder.
    pub fn run(
        &self,
        kind: Kind,
        corpus: &Corpus,
        context: &Context,
        job: impl Job,
    ) -> Result<(), Failure> {
        let progress = &context.reporter.progress();
        match kind {
            Kind::Ngram => job.run(self.shared(self.start(NgramConfig::paper), context)?),
            Kind::Handcrafted => job.run(self.shared(self.handcrafted(progress)?, context)?),
            Kind::Best => job.run(self.shared(self.best(corpus, context)?, context)?),
            Kind::Bigru => job.run(self.shared(self.bigru(progress)?, context)?),
            Kind::Hierarchical => job.run(self.shared(self.hierarchical(progress)?, context)?),
            Kind::Bert => job.run(self.shared(self.bert()?, context)?),
        }
    }

    fn shared<R: Recipe>(
        &self,
        config: Config<R>,
        context: &Context,
    ) -> Result<Config<R>, Failure> {
        let mut config = config
            .seed(self.seed)
            .device(context.device.unwrap_or_default())
            .threshold(self.threshold().unwrap_or_default())
            .progress(context.reporter.progress());
        if self.keep_disguises {
            config = config.unmask(false);
        }
        if self.no_aggression {
            config = config.no_aggression();
        }
        Ok(self.aggressive.iter().fold(config, Config::aggressive))
    }

    fn threshold(&self) -> Option<Threshold> {
        (self.precision.map(Threshold::Precision)).or(self.threshold.map(Threshold::Fixed))
    }

    fn encoder(&self) -> Option<Source> {
        self.encoder.as_deref().map(Source::parse)
    }
}
