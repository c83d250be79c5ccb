//! Why a network could not be trained.

/// Why a network could not be trained.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or the examples are at fault, or the caller stopped the run.
    #[error(transparent)]
    Learn(#[from] aggro_learn::Error),
    /// The device is not compiled in.
    #[error("this build lacks the backend for that; build it again with the `{feature}` feature")]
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
    /// The loss stopped being a number.
    #[error("training diverged in epoch {epoch}; lower the learning rate")]
    Diverged {
        /// From 1.
        epoch: usize,
    },
    /// The model could not learn its own word vectors.
    #[error(transparent)]
    Vectors(#[from] aggro_embeddings::Error),
}

impl From<aggro_progress::Cancelled> for Error {
    fn from(cancelled: aggro_progress::Cancelled) -> Self {
        Self::Learn(cancelled.into())
    }
}
