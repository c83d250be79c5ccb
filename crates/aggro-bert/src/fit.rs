//! Where fine-tuning starts, and what it refuses.

use aggro_learn::{Context, Examples, Fitted};
use aggro_neural::Device;

use crate::{BertModel, BertSettings, Encoder, Error};

/// What fine-tuning starts from, which stays as it is.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Start<'a> {
    /// The encoder that [`BertSettings::encoder`] names. `None` converts to this.
    #[default]
    Named,
    /// An encoder that is already loaded.
    Encoder(&'a Encoder),
    /// A fitted model, with as much of its classifier as the examples' outputs leave valid.
    ///
    /// Its adapter trains on if the settings ask for one, which must then have the same rank and
    /// frozen layers. If they ask for none, it is merged in and whole layers train.
    Model(&'a BertModel),
}

impl<'a> From<&'a Encoder> for Start<'a> {
    fn from(encoder: &'a Encoder) -> Self {
        Self::Encoder(encoder)
    }
}

impl<'a> From<&'a BertModel> for Start<'a> {
    fn from(model: &'a BertModel) -> Self {
        Self::Model(model)
    }
}

impl<'a> From<Option<&'a BertModel>> for Start<'a> {
    fn from(model: Option<&'a BertModel>) -> Self {
        model.map_or(Self::Named, Self::Model)
    }
}

impl BertSettings {
    /// Fine-tunes an encoder on `device`, which needs the cargo feature of its name.
    ///
    /// Single tweets give one network. Feeds give one for each chunk.
    pub fn fit<'a>(
        &self,
        examples: &Examples<'_>,
        start: impl Into<Start<'a>>,
        device: Device,
        context: &Context,
    ) -> Result<Fitted<BertModel>, Error> {
        // A mistake should be told before a download, not after it.
        self.check()?;
        let mut tweets = examples
            .documents()
            .iter()
            .flat_map(|document| document.tweets());
        if tweets.all(|tweet| tweet.trim().is_empty()) {
            return Err(aggro_learn::Error::NoText.into());
        }
        #[cfg(feature = "burn")]
        return crate::tensors::fit(self, examples, start.into(), device.open()?, context);
        #[cfg(not(feature = "burn"))]
        {
            let _ = (start, context);
            Err(device.not_built().into())
        }
    }
}
