//! Times the library as an application calls it, from raw text. Each figure is one JSON line.
//!
//! `scripts/peers/compare.py` runs this beside the peers, which get the same work.

mod bert;
mod command;
mod kernels;
mod linear;
mod recurrent;
mod vectors;

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use aggro_profile::{Feeds, ReadOptions, Tweets};
use clap::{Parser, ValueEnum};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Work {
    /// The folder of corpora that docs/accuracy.md describes
    data: PathBuf,
    job: Job,
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// mex-a3t-2020 or offendes
    #[arg(long, default_value = "mex-a3t-2020")]
    tweets: String,
    /// pan19-en or pan19-es
    #[arg(long, default_value = "pan19-en")]
    feeds: String,
    /// Units in a recurrent layer [default: the paper's]
    #[arg(long)]
    hidden: Option<usize>,
    /// Values in a word vector [default: the paper's]
    #[arg(long)]
    dim: Option<usize>,
    #[arg(long)]
    encoder: Option<String>,
    /// The built command, to time as well
    #[arg(long)]
    aggro: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Embedded,
    Ngram,
    Profiler,
    Bigru,
    Hierarchical,
    Vectors,
    BertScore,
    BertLarge,
    BertTrain,
    Kernels,
}

fn main() -> Outcome {
    let work = Work::parse();
    rayon::ThreadPoolBuilder::new()
        .num_threads(work.threads)
        .build_global()?;
    match work.job {
        Job::Embedded => recurrent::embedded(&work),
        Job::Ngram => linear::tweets(&work),
        Job::Profiler => linear::authors(&work),
        Job::Bigru => recurrent::bigru(&work),
        Job::Hierarchical => recurrent::hierarchical(&work),
        Job::Vectors => vectors::train_and_read(&work),
        Job::BertScore => bert::score(&work),
        Job::BertLarge => bert::large(&work),
        Job::BertTrain => bert::train(&work),
        Job::Kernels => kernels::against_peak(),
    }
}

impl Work {
    /// Labelled `1` if aggressive, and otherwise `0`.
    fn tweets(&self) -> Outcome<Tweets> {
        let folder = self.data.join(&self.tweets);
        if self.tweets == "offendes" {
            let comments = ReadOptions::new()
                .text_column("comment")
                .label_column("label")
                .read_tweets(folder.join("training_set.tsv"))?;
            let labels = comments
                .labels()
                .iter()
                .map(|label| if label.starts_with("OF") { "1" } else { "0" });
            return Ok(Tweets::new(comments.texts().iter().zip(labels)));
        }
        let options = ReadOptions::new().labels(folder.join("mex20_train_labels.txt"));
        Ok(options.read_tweets(folder.join("mex20_train.txt"))?)
    }

    fn feeds(&self) -> Outcome<Feeds> {
        Ok(Feeds::read(self.data.join(&self.feeds))?)
    }
}

/// The median of some runs. With several, one more comes first to warm up.
fn seconds<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    let warm_up = usize::from(runs > 1);
    let mut times = (0..warm_up + runs)
        .map(time)
        .collect::<Vec<_>>()
        .split_off(warm_up);
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn report(job: &str, value: f64, unit: &str) {
    println!(
        "{}",
        serde_json::json!({ "job": job, "value": value, "unit": unit })
    );
}
