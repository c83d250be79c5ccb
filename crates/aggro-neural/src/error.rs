//! Why a network could not be trained.

/// Why a network could not be trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("the setting `{name}` must be {expected}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// What it may be.
        expected: &'static str,
    },
    /// The device is not compiled in.
    #[error("this build cannot use that device; build it again with the `{feature}` feature")]
    DeviceNotBuilt {
        /// The cargo feature that adds it.
        feature: &'static str,
    },
    /// No graphics adapter can run the networks.
    #[error(
        "no usable GPU was found ({cause}); install a Vulkan, Metal or DirectX 12 driver for it, \
         or choose another device"
    )]
    NoGpu {
        /// What wgpu reported, or what the adapter lacks.
        cause: String,
    },
    /// A name that no device has.
    #[error("there is no device called {name:?}; choose cpu, ndarray or gpu")]
    UnknownDevice {
        /// The name given.
        name: String,
    },
    /// The examples and their classes differ in number.
    #[error("there are {examples} examples but {classes} labels; give one label for each example")]
    LabelCount {
        /// How many examples.
        examples: usize,
        /// How many labels.
        classes: usize,
    },
    /// There are fewer than two classes, or one has no example, or one is out of range.
    #[error("a network needs from 2 to 10,000 classes, numbered from 0, and an example of each")]
    Classes,
    /// No example holds a token.
    #[error("the training texts hold no words; check that the right column was read")]
    NoText,
    /// The loss stopped being a number.
    #[error("training diverged in epoch {epoch}; lower the learning rate")]
    Diverged {
        /// From 1.
        epoch: usize,
    },
    /// The examples could not be split for early stopping.
    #[error(transparent)]
    Split(#[from] aggro_corpus::Error),
    /// The model could not learn its own word vectors.
    #[error(transparent)]
    Vectors(#[from] aggro_embeddings::Error),
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

/// Checks one setting.
pub fn require(holds: bool, name: &'static str, expected: &'static str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::Setting { name, expected })
    }
}
