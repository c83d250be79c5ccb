//! The two detectors that need no training.

#[cfg(feature = "starter")]
impl crate::Detector {
    /// The embedded detector of Spanish, Mexican first, and English. Its labels are `aggressive`
    /// and `not-aggressive`, and it has seven [categories](Self::categories). It needs no file and
    /// no network, and is unpacked once.
    ///
    /// ```
    /// let detector = aggro_profile::Detector::spanish();
    /// assert!(detector.detect("cállate, pinche idiota").is_aggressive());
    /// assert!(!detector.detect("qué rico quedó el pozole").is_aggressive());
    /// ```
    pub fn spanish() -> Self {
        static SPANISH: std::sync::LazyLock<crate::Detector> = std::sync::LazyLock::new(|| {
            crate::Detector::from_bytes(aggro_model_embedded::MODEL)
                .expect("the embedded model is a detector in this release's format")
        });
        SPANISH.clone()
    }
}

/// The encoder's share of the large detector's log-odds.
#[cfg(feature = "download")]
const ENCODER_SHARE: f32 = 0.4;

/// On the rows that calibrate the detectors, this keeps F1 within 0.003 of reading every message.
#[cfg(feature = "download")]
const EXIT_MARGIN: f32 = 2.25;

#[cfg(feature = "download")]
impl crate::Detector {
    /// The large detector, which answers as the embedded one does, more accurately and far more
    /// slowly. It averages that one and our adapter on a public encoder of 480 MB, which it keeps in
    /// 8 bits and [asks only when in doubt](Self::with_exit_margin).
    ///
    /// The encoder is downloaded from Hugging Face into the hub's usual cache, unless `folder` holds
    /// its files. Either way their hashes are checked. [`save`](Self::save) the result, and any
    /// build can load it.
    ///
    /// ```no_run
    /// use aggro_profile::{Detector, Progress};
    ///
    /// Detector::large(None, &Progress::default())?.save("large.aggro")?;
    /// # Ok::<(), aggro_profile::Error>(())
    /// ```
    pub fn large(
        folder: Option<&std::path::Path>,
        progress: &crate::Progress,
    ) -> crate::Result<Self> {
        Self::large_with(folder, progress, false)
    }

    /// The same with the encoder in 32-bit floats, reading every message. It is four times the size,
    /// many times as slow and no more accurate, but [its adapter can train on](crate::BertConfig::adapter_rank).
    pub fn large_exact(
        folder: Option<&std::path::Path>,
        progress: &crate::Progress,
    ) -> crate::Result<Self> {
        Self::large_with(folder, progress, true)
    }

    fn large_with(
        folder: Option<&std::path::Path>,
        progress: &crate::Progress,
        is_exact: bool,
    ) -> crate::Result<Self> {
        use aggro_bert::{Files, Source};
        use aggro_model_large::{ADAPTER, ENCODER, HASHES};

        let source = folder.map_or(Source::Hub(ENCODER.into()), |folder| {
            Source::Folder(folder.into())
        });
        let files = Files::open(&source, progress)?.pinned(HASHES);
        let encoder = crate::Model::from_adapter_on(ADAPTER, &files, |model, _| {
            if is_exact {
                model
            } else {
                model.without_adapter().quantized()
            }
        });
        let encoder = Self::try_from(encoder?)?;
        // The embedded one knows slang that the encoder's frozen vocabulary lacks. It comes first, since
        // it needs its own spellings.
        let mut large = if is_exact {
            Self::spanish().blended_with(&encoder, ENCODER_SHARE)?
        } else {
            Self::spanish().cascaded_with(&encoder, ENCODER_SHARE, EXIT_MARGIN)?
        };
        large.0.metadata = encoder.0.metadata;
        Ok(large)
    }
}
