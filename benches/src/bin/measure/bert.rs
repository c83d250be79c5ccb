//! BERT, from an encoder that is loaded already.

use aggro_profile::Progress;
use aggro_profile::bert::{BertSettings, Encoder, Source};
use aggro_profile::corpus::encode_labels;
use aggro_profile::text::Document;

use crate::{Outcome, Work, report, seconds};

const SCORED_TWEETS: usize = 500;
const SINGLE_TWEETS: usize = 30;
const TRAINED_TWEETS: usize = 128;
const CHUNKS: usize = 4;

fn start(work: &Work) -> Outcome<(BertSettings, Encoder)> {
    let mut settings = BertSettings::default();
    (settings.epochs, settings.chunks) = (1, 1);
    let source = Source::parse(work.encoder.as_deref().ok_or("name an --encoder")?);
    let encoder = Encoder::load(&source, settings.device, &Progress::default())?;
    Ok((settings, encoder))
}

pub fn score(work: &Work) -> Outcome {
    let (corpus, (settings, encoder)) = (work.tweets()?, start(work)?);
    let fit =
        |two: &[Document<'_>]| settings.fit_from(&encoder, two, &[0, 1], 2, &Progress::default());
    let tweets = corpus.documents();
    let model = fit(&tweets[..2])?;
    let time = seconds(3, || model.probabilities(&tweets[..SCORED_TWEETS]));
    report("bert-predict", SCORED_TWEETS as f64 / time, "tweets/s");
    let singles = || {
        tweets[..SINGLE_TWEETS]
            .chunks(1)
            .map(|tweet| model.probabilities(tweet))
    };
    report(
        "bert-latency",
        seconds(3, || singles().collect::<Vec<_>>()) / SINGLE_TWEETS as f64 * 1e6,
        "µs",
    );

    let model = fit(&[0, 1].map(|tweet| Document::Feed(&corpus.texts()[tweet..][..1])))?;
    let feeds: Vec<_> = corpus
        .texts()
        .chunks(100)
        .take(CHUNKS)
        .map(Document::Feed)
        .collect();
    report(
        "bert-predict-chunks",
        CHUNKS as f64 / seconds(3, || model.probabilities(&feeds)),
        "chunks/s",
    );
    Ok(())
}

pub fn train(work: &Work) -> Outcome {
    let (corpus, (settings, encoder)) = (work.tweets()?, start(work)?);
    let (tweets, (_, classes)) = (corpus.documents(), encode_labels(corpus.labels()));
    let fit = || {
        settings.fit_from(
            &encoder,
            &tweets[..TRAINED_TWEETS],
            &classes[..TRAINED_TWEETS],
            2,
            &Progress::default(),
        )
    };
    let mut trained = None;
    let time = seconds(3, || trained = Some(fit()));
    trained.transpose()?;
    report("bert-train", TRAINED_TWEETS as f64 / time, "tweets/s");
    Ok(())
}
