//! Times scoring and training, on the work that `scripts/peers/bert.py` gives the peers.
//!
//!     speed <folder that holds mex-a3t-2020> <encoder> [score | train]
//!
//! Each figure is one JSON line. `RAYON_NUM_THREADS` sets the threads, and `AGGRO_DEVICE` the device.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use aggro_bert::{BertSettings, Encoder, Source};
use aggro_corpus::{ReadOptions, encode_labels};
use aggro_progress::Progress;
use aggro_text::Document;

const SCORED_TWEETS: usize = 1000;
const SINGLE_TWEETS: usize = 50;
const TRAINED_TWEETS: usize = 320;
const CHUNKS: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [data, encoder, jobs @ ..] = arguments.as_slice() else {
        return Err("usage: speed <data folder> <encoder> [score | train]".into());
    };
    let wanted = |job: &str| jobs.is_empty() || jobs.iter().any(|named| named == job);
    let folder = Path::new(data).join("mex-a3t-2020");
    let options = ReadOptions::default().labels(folder.join("mex20_train_labels.txt"));
    let corpus = options.read_tweets(folder.join("mex20_train.txt"))?;
    let (tweets, (_, classes)) = (corpus.documents(), encode_labels(corpus.labels()));

    let (mut settings, silent) = (BertSettings::default(), &Progress::default());
    settings.epochs = 1;
    if let Ok(device) = std::env::var("AGGRO_DEVICE") {
        settings.device = device.parse()?;
    }
    let encoder = Encoder::load(&Source::parse(encoder), settings.device, silent)?;

    if wanted("score") {
        let model = settings.fit_from(&encoder, &tweets[..2], &[0, 1], 2, silent)?;
        let time = seconds(|| model.probabilities(&tweets[..SCORED_TWEETS]));
        report("bert-predict", SCORED_TWEETS as f64 / time, "tweets/s");
        let singles = || {
            tweets[..SINGLE_TWEETS]
                .chunks(1)
                .map(|tweet| model.probabilities(tweet))
        };
        report(
            "bert-latency",
            seconds(|| singles().collect::<Vec<_>>()) / SINGLE_TWEETS as f64 * 1e6,
            "us",
        );

        let feeds: Vec<_> = corpus
            .texts()
            .chunks(100)
            .take(CHUNKS)
            .map(Document::Feed)
            .collect();
        let mut settings = settings.clone();
        settings.chunks = 1;
        let short = [0, 1].map(|tweet| Document::Feed(&corpus.texts()[tweet..][..1]));
        let model = settings.fit_from(&encoder, &short, &[0, 1], 2, silent)?;
        report(
            "bert-predict-chunks",
            CHUNKS as f64 / seconds(|| model.probabilities(&feeds)),
            "chunks/s",
        );
    }
    if wanted("train") {
        let (tweets, classes) = (&tweets[..TRAINED_TWEETS], &classes[..TRAINED_TWEETS]);
        let time = seconds(|| {
            settings
                .fit_from(&encoder, tweets, classes, 2, silent)
                .expect("it trains")
        });
        report("bert-train", TRAINED_TWEETS as f64 / time, "tweets/s");
    }
    Ok(())
}

/// The median of three runs.
fn seconds<T>(work: impl Fn() -> T) -> f64 {
    let mut times = [(); 3].map(|()| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[1]
}

fn report(job: &str, value: f64, unit: &str) {
    let threads = rayon::current_num_threads();
    println!(
        r#"{{"job": "{job}", "peer": "aggro-profile", "threads": {threads}, "value": {value:.3}, "unit": "{unit}"}}"#
    );
}
