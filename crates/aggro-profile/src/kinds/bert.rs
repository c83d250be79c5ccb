use aggro_bert::{BertModel, BertSettings, Source};
use aggro_store::{Stored, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::classifier::{Classifier, Engine, logarithms, readable};
use crate::lesson::{Fit, Fitted, Lesson};
use crate::{Config, Device, Kind, Result};

/// Fine-tunes a pretrained BERT encoder, on tweets or on the chunks of feeds.
///
/// ```no_run
/// use aggro_profile::bert::Source;
/// use aggro_profile::{BertConfig, Tweets};
///
/// let encoder = Source::parse("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2");
/// BertConfig::new().encoder(encoder).fit(&Tweets::read("train.csv")?)?.save("tweets.aggro")?;
/// # Ok::<(), aggro_profile::Error>(())
/// ```
pub type BertConfig = Config<BertSettings>;

impl BertConfig {
    /// What to start from. Tweets need one; feeds take the paper's from Hugging Face by default.
    pub fn encoder(self, encoder: Source) -> Self {
        self.settings(|settings| settings.encoder = Some(encoder))
    }

    /// Passes over the examples.
    pub fn epochs(self, epochs: usize) -> Self {
        self.settings(|settings| settings.epochs = epochs)
    }

    /// Where it trains, and where the fitted model then scores.
    pub fn device(self, device: Device) -> Self {
        self.settings(|settings| settings.device = device)
    }

    /// Changes any of the settings.
    pub fn settings(mut self, change: impl FnOnce(&mut BertSettings)) -> Self {
        change(&mut self.recipe);
        self
    }
}

impl Fit for BertSettings {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    fn fit(&self, lesson: Lesson<'_>) -> Result<Fitted> {
        lesson.holding_out(self.seed, |lesson| {
            let progress = &lesson.resuming(self);
            Ok(Engine::new(self.fit(
                lesson.documents,
                lesson.classes,
                lesson.class_count,
                progress,
            )?))
        })
    }
}

impl Classifier for BertModel {
    fn kind(&self) -> Kind {
        Kind::Bert
    }

    fn class_count(&self) -> usize {
        self.class_count()
    }

    fn scores(&self, documents: &[Document<'_>]) -> Vec<Vec<f32>> {
        self.probabilities(documents)
            .into_iter()
            .map(logarithms)
            .collect()
    }

    fn on(&self, device: Device) -> Result<Option<Engine>> {
        Ok(Some(Engine::new(self.clone().on(device)?)))
    }

    fn details(&self) -> Value {
        json!({
            "encoder": self.encoder_name(),
            "networks": self.network_count(),
            "settings": readable(self.settings()),
        })
    }

    fn write(&self, out: &mut Writer) {
        self.store(out);
    }
}
