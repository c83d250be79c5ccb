use aggro_bert::{BertModel, BertSettings, Source};
use aggro_learn::{Examples, Fitted, Outputs, Scores};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, each, readable};
use crate::training::{Fit, Job, Trained};
use crate::{Config, Device, Kind, Result};

/// How many tweets, or how many feeds, show whether 8 bits are faithful to a model.
const PROBES: [usize; 2] = [256, 16];

/// The most that 8 bits may move an output's probability on those, on average.
const MOST_DRIFT: f32 = 0.01;

/// Fine-tunes a pretrained BERT, RoBERTa or XLM-RoBERTa encoder, on tweets or on the chunks of feeds.
///
/// ```no_run
/// use aggro_profile::bert::Source;
/// use aggro_profile::{BertConfig, Tweets};
///
/// let encoder = Source::parse("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2");
/// BertConfig::new().encoder(encoder).fit(&Tweets::read("train.csv")?)?.save("tweets.aggro")?;
/// # Ok::<(), aggro_profile::Error>(())
/// ```
pub type BertConfig = Config<Bert>;

/// The recipe of [`BertConfig`].
#[derive(Clone, Debug, Default)]
pub struct Bert {
    pub(super) settings: BertSettings,
    folds_text: bool,
    is_exact: bool,
}

impl BertConfig {
    /// What to start from. Tweets need one; feeds take the paper's from Hugging Face by default.
    pub fn encoder(self, encoder: Source) -> Self {
        self.settings(|settings| settings.encoder = Some(encoder))
    }

    /// Trains a low-rank adapter of this rank on each layer, and leaves the encoder's own weights.
    pub fn adapter_rank(self, rank: usize) -> Self {
        self.settings(|settings| settings.adapter_rank = Some(rank))
    }

    /// Whether the encoder reads a tweet [in lower case, without links or names](crate::text::fold),
    /// which is quicker, and makes shouting look like the words that it knows. Off by default.
    pub fn fold_text(mut self, folds_text: bool) -> Self {
        self.recipe.folds_text = folds_text;
        self
    }

    /// Whether the model stays in 32-bit floats. By default it scores in 8 bits, several times as
    /// fast, unless that moves its probabilities on the training texts by over 0.01 on average.
    pub fn exact(mut self, is_exact: bool) -> Self {
        self.recipe.is_exact = is_exact;
        self
    }

    /// Passes over the examples.
    pub fn epochs(self, epochs: usize) -> Self {
        self.settings(|settings| settings.epochs = epochs)
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut BertSettings)) -> Self {
        change(&mut self.recipe.settings);
        self
    }
}

impl Fit for Bert {
    fn leaves_feeds_uncalibrated(&self) -> bool {
        true
    }

    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        let start = job.start::<FineTuned>()?;
        let folds_text = start.map_or(self.folds_text, |start| start.folds_text);
        let fitted = fit(
            &self.settings,
            folds_text,
            start.map(|start| &start.model),
            job,
        )?;
        let fitted = fitted.map(|model| FineTuned { model, folds_text });
        if self.is_exact {
            return Ok(job.finish(fitted));
        }
        let drift = fitted.model.drift(job.examples);
        if drift > MOST_DRIFT {
            job.context.progress.notice(&format!(
                "8 bits would move this encoder's probabilities by {drift:.3} on average, so it \
                 stays in 32-bit floats, which are slower"
            ));
            return Ok(job.finish(fitted));
        }
        Ok(job.finish(fitted.map(|tuned| tuned.quantized())))
    }
}

fn fit(
    settings: &BertSettings,
    folds_text: bool,
    start: Option<&BertModel>,
    job: &Job<'_>,
) -> Result<Fitted<BertModel>> {
    with_folded(folds_text, job.examples.documents(), |documents| {
        let examples =
            Examples::grouped_already(documents.to_vec(), job.examples.targets().clone())?;
        Ok(settings.fit(&examples, start, job.device, &job.context)?)
    })
}

pub(crate) struct FineTuned {
    pub model: BertModel,
    pub folds_text: bool,
}

impl FineTuned {
    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Ok(Self {
            model: Stored::restore(from)?,
            folds_text: from.optional("folds_text")?.unwrap_or(false),
        })
    }

    pub fn quantized(&self) -> Self {
        let model = self.model.quantized();
        Self { model, ..*self }
    }

    /// How far 8 bits move the probabilities of some of the examples: the mean, for the worst output.
    fn drift(&self, examples: &Examples<'_>) -> f32 {
        let step = (examples.len()).div_ceil(PROBES[usize::from(examples.are_feeds())]);
        let probes: Vec<_> = examples.documents().iter().copied().step_by(step).collect();
        let (mut exact, mut rounded) = (self.scores(&probes), self.quantized().scores(&probes));
        let mut drifts = vec![0.0; exact.width()];
        for (exact, rounded) in exact.rows_mut().zip(rounded.rows_mut()) {
            self.outputs().to_probabilities(exact);
            self.outputs().to_probabilities(rounded);
            for ((drift, exact), rounded) in drifts.iter_mut().zip(&*exact).zip(&*rounded) {
                *drift += (exact - rounded).abs() / probes.len() as f32;
            }
        }
        drifts.into_iter().fold(0.0, f32::max)
    }
}

impl Classifier for FineTuned {
    fn kind(&self) -> Kind {
        Kind::Bert
    }

    fn outputs(&self) -> Outputs {
        self.model.outputs()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        with_folded(self.folds_text, documents, |documents| {
            self.model.scores(documents)
        })
    }

    fn scores_and_states(&self, documents: &[Document<'_>]) -> Scores {
        with_folded(self.folds_text, documents, |documents| {
            self.model.scores_and_states(documents)
        })
    }

    fn fine_tuned(&self, job: &Job<'_>, epochs: Option<usize>) -> Result<Option<Engine>> {
        let mut settings = self.model.settings().clone();
        (settings.encoder, settings.epochs) = (None, epochs.unwrap_or(1));
        (settings.held_out_share, settings.class_balance) = (0.0, 0.0);
        let mut model = fit(&settings, self.folds_text, Some(&self.model), job)?.model;
        if self.model.is_quantized() {
            model = model.quantized();
        }
        Ok(Some(Engine::new(Self { model, ..*self })))
    }

    fn on(&self, device: Device) -> Result<Option<Engine>> {
        let model = self.model.clone().on(device)?;
        Ok(Some(Engine::new(Self { model, ..*self })))
    }

    fn details(&self) -> Value {
        json!({
            "encoder": self.model.encoder_name(),
            "networks": self.model.network_count(),
            "bits": if self.model.is_quantized() { 8 } else { 32 },
            "folds_text": self.folds_text,
            "settings": readable(self.model.settings()),
        })
    }

    fn write(&self, out: &mut Writer) {
        out.value("folds_text", &self.folds_text);
        self.model.store(out);
    }
}

/// Gives `read` the documents, with their tweets folded if they are to be.
fn with_folded<T>(
    folds: bool,
    documents: &[Document<'_>],
    read: impl FnOnce(&[Document<'_>]) -> T,
) -> T {
    if !folds {
        return read(documents);
    }
    let texts: Vec<Vec<String>> = each(documents, |document| {
        document.tweets().map(aggro_text::fold).collect()
    });
    let folded = documents
        .iter()
        .zip(&texts)
        .map(|(document, tweets)| match document {
            Document::Tweet(_) => Document::Tweet(&tweets[0]),
            _ => Document::Feed(tweets),
        });
    read(&folded.collect::<Vec<_>>())
}
