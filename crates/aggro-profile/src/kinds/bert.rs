use aggro_bert::{BertModel, BertSettings, Source};
use aggro_learn::{Examples, Fitted, Outputs, Scores};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, each, readable};
use crate::training::{Fit, Job, Trained};
use crate::{Config, Device, Kind, Result};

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
    fn fit(&self, job: &Job<'_>) -> Result<Trained> {
        let start = job.start::<FineTuned>()?;
        let folds_text = start.map_or(self.folds_text, |start| start.folds_text);
        let fitted = fit(
            &self.settings,
            folds_text,
            start.map(|start| &start.model),
            job,
        )?;
        Ok(job.finish(fitted.map(|model| FineTuned { model, folds_text })))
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
        let model = fit(&settings, self.folds_text, Some(&self.model), job)?.model;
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
            Document::Feed(_) => Document::Feed(tweets),
        });
    read(&folded.collect::<Vec<_>>())
}
