//! BERT, from an encoder that is loaded already.

use aggro_bert::{BertModel, BertSettings, Device, Encoder, Source};
use aggro_learn::{Context, Examples};
use aggro_profile::corpus::encode_labels;
use aggro_profile::text::Document;
use aggro_profile::{Detector, Progress};

use crate::{Outcome, Work, report, seconds};

const SCORED_TWEETS: usize = 500;
const SINGLE_TWEETS: usize = 30;
const TRAINED_TWEETS: usize = 128;
const CHUNKS: usize = 4;

fn start(work: &Work) -> Outcome<(BertSettings, Encoder)> {
    let mut settings = BertSettings::default();
    (settings.epochs, settings.chunks) = (1, 1);
    let source = Source::parse(work.encoder.as_deref().ok_or("name an --encoder")?);
    let encoder = Encoder::load(&source, &Progress::default())?;
    Ok((settings, encoder))
}

fn fit(
    (settings, encoder): &(BertSettings, Encoder),
    documents: &[Document<'_>],
    classes: &[usize],
) -> Outcome<BertModel> {
    let examples = Examples::new(documents, classes, 2)?;
    Ok(settings
        .fit(&examples, encoder, Device::default(), &Context::default())?
        .model)
}

pub fn score(work: &Work) -> Outcome {
    let (corpus, start) = (work.tweets()?, start(work)?);
    let fit = |two: &[Document<'_>]| fit(&start, two, &[0, 1]);
    let tweets = corpus.documents();
    let exact = fit(&tweets[..2])?;
    let time = seconds(2, || exact.scores(&tweets[..SCORED_TWEETS]));
    report("bert-predict-f32", SCORED_TWEETS as f64 / time, "tweets/s");
    let model = exact.quantized();
    let time = seconds(3, || model.scores(&tweets[..SCORED_TWEETS]));
    report("bert-predict", SCORED_TWEETS as f64 / time, "tweets/s");
    let singles = || {
        tweets[..SINGLE_TWEETS]
            .chunks(1)
            .map(|tweet| model.scores(tweet))
    };
    report(
        "bert-latency",
        seconds(3, || singles().collect::<Vec<_>>()) / SINGLE_TWEETS as f64 * 1e6,
        "µs",
    );

    let model =
        fit(&[0, 1].map(|tweet| Document::Feed(&corpus.texts()[tweet..][..1])))?.quantized();
    let feeds: Vec<_> = corpus
        .texts()
        .chunks(100)
        .take(CHUNKS)
        .map(Document::Feed)
        .collect();
    report(
        "bert-predict-chunks",
        CHUNKS as f64 / seconds(3, || model.scores(&feeds)),
        "chunks/s",
    );
    Ok(())
}

/// The large detector, whose encoder is in the folder that `--encoder` names.
pub fn large(work: &Work) -> Outcome {
    let (corpus, file) = (work.tweets()?, tempfile::NamedTempFile::new()?);
    let (tweets, folder) = (&corpus.texts()[..SCORED_TWEETS], work.encoder.as_deref());
    let detector = Detector::large(folder.map(AsRef::as_ref), &Progress::default())?;
    let time = seconds(3, || detector.detect_batch(tweets));
    report("large-predict", SCORED_TWEETS as f64 / time, "tweets/s");

    detector.save(&file)?;
    Detector::load(&file)?;
    let first = || Detector::load(&file).map(|loaded| loaded.detect("pinche clima de mierda"));
    report("large-first-verdict", seconds(3, first) * 1e3, "ms");
    Ok(())
}

pub fn train(work: &Work) -> Outcome {
    let (corpus, start) = (work.tweets()?, start(work)?);
    let (tweets, (_, classes)) = (corpus.documents(), encode_labels(corpus.labels()));
    let fit = || {
        fit(
            &start,
            &tweets[..TRAINED_TWEETS],
            &classes[..TRAINED_TWEETS],
        )
    };
    let mut trained = None;
    let time = seconds(3, || trained = Some(fit()));
    trained.transpose()?;
    report("bert-train", TRAINED_TWEETS as f64 / time, "tweets/s");
    Ok(())
}
