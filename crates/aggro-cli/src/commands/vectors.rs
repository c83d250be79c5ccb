//! `aggro vectors train` and `aggro vectors near`.

use std::io;
use std::path::PathBuf;

use aggro_profile::embeddings::{self, Format, SubwordSettings, TrainSettings};
use aggro_profile::text::Document;
use clap::{Args, Subcommand, ValueEnum};

use crate::context::Context;
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::interrupt;
use crate::output::write_table;
use crate::sources::VectorLimits;

/// How many tweets are read between two reports of progress.
const TWEETS_A_STEP: u64 = 10_000;

#[derive(Debug, Subcommand)]
pub enum VectorsCommand {
    /// Train word vectors on unlabelled tweets
    Train(Train),
    /// List the words nearest to one, by cosine
    Near(Near),
}

#[derive(Debug, Args)]
pub struct Train {
    /// Text files, tables, JSON Lines or PAN folders; - reads standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to save them: .vec is text, and .bin is binary; either may end in .gz
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What predicts what
    #[arg(long, default_value = "skipgram")]
    method: Method,
    /// Values in each vector
    #[arg(long, value_name = "N", default_value_t = TrainSettings::default().dimensions)]
    dim: usize,
    /// Also learn fastText subwords, which serve unseen words; needs a .bin file
    #[arg(long)]
    subwords: bool,
    /// Passes over the data [default: from 5 to 20, by its size]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// How far a context reaches on each side
    #[arg(long, value_name = "N", default_value_t = TrainSettings::default().window)]
    window: usize,
    /// Rarer words get no row [default: from 1 to 5, by the data's size]
    #[arg(long, value_name = "N")]
    min_count: Option<usize>,
    /// Seeds all randomness; only with --threads 1 does it fix the vectors
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Cbow,
    Skipgram,
}

#[derive(Debug, Args)]
pub struct Near {
    /// fastText, word2vec or GloVe vectors
    #[arg(value_name = "FILE")]
    vectors: PathBuf,
    word: String,
    /// How many words to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    count: usize,
    #[command(flatten)]
    limits: VectorLimits,
}

impl VectorsCommand {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        match self {
            Self::Train(train) => train.run(context),
            Self::Near(near) => near.run(context),
        }
    }
}

impl Train {
    fn run(&self, context: &Context) -> Result<(), Failure> {
        Format::for_saving(&self.out, self.subwords)?;
        Inputs::of(&self.data).check_output(&self.out)?;
        let progress = context.reporter.progress();
        let mut trainer = self.settings().trainer()?;
        let (mut tweets, mut reading) = (0, context.reading.clone());
        // Authors do not matter here, so a file may lack them.
        reading.author_column = None;
        for path in &self.data {
            for message in context.open_messages(&reading, path)? {
                trainer.add(Document::Tweet(&message?.text))?;
                tweets += 1;
                if tweets % TWEETS_A_STEP == 0 {
                    let step = progress.step("reading tweets", tweets, 0, "");
                    step.map_err(embeddings::Error::from)?;
                }
            }
        }
        interrupt::defer();
        let vectors = trainer.fit(&progress)?;
        interrupt::saving(&self.out, || vectors.save_with(&self.out, &progress))?;
        context.reporter.finish(&format!(
            "saved {}: {} words of {} dimensions, trained on {tweets} tweets",
            self.out.display(),
            vectors.len(),
            vectors.dimensions(),
        ));
        Ok(())
    }

    fn settings(&self) -> TrainSettings {
        let mut settings = TrainSettings::default();
        settings.method = match self.method {
            Method::Cbow => embeddings::Method::Cbow,
            Method::Skipgram => embeddings::Method::SkipGram,
        };
        settings.dimensions = self.dim;
        settings.subwords = self.subwords.then(SubwordSettings::default);
        settings.epochs = self.epochs;
        settings.window = self.window;
        settings.min_count = self.min_count;
        settings.seed = self.seed;
        settings
    }
}

impl Near {
    fn run(&self, context: &Context) -> Result<(), Failure> {
        let vectors = self
            .limits
            .read(&self.vectors, &context.reporter.progress())?;
        let rows: Vec<_> = (vectors.nearest(&self.word, self.count)?.iter())
            .map(|near| vec![near.word.to_owned(), format!("{:.4}", near.similarity)])
            .collect();
        context.reporter.clear();
        Ok(write_table(&mut io::stdout().lock(), &rows)?)
    }
}
