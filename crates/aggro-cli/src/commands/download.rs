//! `aggro download`.

use std::path::PathBuf;

use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::values::margin;

#[derive(Debug, Args)]
pub struct Download {
    /// Where to save the detector
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// A folder that holds the encoder's files [default: download them from Hugging Face]
    #[arg(long, value_name = "FOLDER")]
    encoder: Option<PathBuf>,
    /// Keep the encoder in 32-bit floats, and have it read every message: larger and far slower
    #[arg(long)]
    exact: bool,
    /// How far from a threshold, in log-odds, the encoder is still asked; lower is faster
    #[arg(long, value_name = "MARGIN", conflicts_with = "exact", value_parser = margin)]
    exit_margin: Option<f32>,
}

impl Download {
    #[cfg(feature = "download")]
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        use aggro_profile::Detector;
        use aggro_profile::bert::{LARGE_ENCODER, Source};

        use crate::inputs::Inputs;
        use crate::interrupt;

        let Self {
            out,
            encoder,
            exact,
            exit_margin,
        } = self;
        let large = if *exact {
            Detector::large_exact
        } else {
            Detector::large
        };
        let source = (encoder.clone()).map_or(Source::Hub(LARGE_ENCODER.into()), Source::Folder);
        Inputs::default().and_encoder(&source).check_output(out)?;
        interrupt::defer();
        let progress = context.reporter.progress();
        // The hub's cache has a temporary file of its own.
        let detector = interrupt::without_exit(|| large(encoder.as_deref(), &progress))?;
        let detector =
            (exit_margin.iter().copied()).try_fold(detector, Detector::with_exit_margin)?;
        if interrupt::was_asked() {
            return Err(Failure::Interrupted(None));
        }
        interrupt::saving(out, || detector.save(out))?;
        let out = out.display();
        context
            .reporter
            .finish(&format!("saved {out}; use it with --model {out}"));
        Ok(())
    }

    #[cfg(not(feature = "download"))]
    pub fn run(&self, _: &Context) -> Result<(), Failure> {
        Err(Failure::NotBuilt {
            what: "large detector".to_owned(),
            feature: "download",
        })
    }
}
