//! A file for each command, and the arguments that several of them take.

mod eval;
mod inspect;
mod predict;
mod train;
mod vectors;

use std::path::{Path, PathBuf};
use std::{fs, io};

use aggro_profile::corpus::Records;
use aggro_profile::{Corpus, Detector, Error, Model, Profiler, ReadOptions, store};
use clap::Args;

pub use eval::Eval;
pub use inspect::Inspect;
pub use predict::Predict;
pub use train::{Cv, Train};
pub use vectors::{VectorLimits, VectorsCommand};

use crate::arguments::share;
use crate::device::Device;
use crate::failure::Failure;
use crate::reporter::Reporter;

/// What the options common to all commands set up.
pub struct Context {
    pub reading: ReadOptions,
    pub reporter: Reporter,
    pub device: Option<Device>,
}

#[derive(Debug, Args)]
struct LabelledData {
    /// CSV, TSV or JSON Lines; a text file with --labels; or a PAN folder
    data: PathBuf,
    /// A label for each line of a text file, or a PAN folder's truth file [default: truth.txt]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
}

impl LabelledData {
    fn read(&self, context: &Context) -> Result<Corpus, Failure> {
        if self.data == Path::new("-") {
            return Err(Failure::Usage("labelled data must be in a file; only `predict` and `vectors train` read standard input".to_owned()));
        }
        let mut options = context.reading.clone();
        options.labels = self.labels.clone();
        let corpus = options.read(&self.data)?;
        context.reporter.notes(corpus.notices());
        Ok(corpus)
    }

    /// Names the file in an error about its labels.
    fn blame(&self, cause: Error) -> Failure {
        match cause {
            Error::NoExamples
            | Error::OneLabel(_)
            | Error::TooManyLabels(_)
            | Error::RareLabel { .. }
            | Error::UnknownLabels { .. }
            | Error::UnknownAggressiveLabel { .. } => {
                let path = self.labels.as_ref().unwrap_or(&self.data).clone();
                Failure::Data { path, cause }
            }
            Error::TooLong { .. } => Failure::Data {
                path: self.data.clone(),
                cause,
            },
            _ => cause.into(),
        }
    }
}

#[derive(Debug, Args)]
struct ChosenModel {
    /// A model file [default: the embedded Spanish detector]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// A profiler abstains on feeds with fewer tokens than this [default: see `aggro inspect`]
    #[arg(long, value_name = "N", requires = "model")]
    min_tokens: Option<usize>,
    /// A detector flags tweets from this probability upwards [default: see `aggro inspect`]
    #[arg(long, value_name = "PROBABILITY", value_parser = share::<f32>)]
    threshold: Option<f32>,
}

impl ChosenModel {
    fn load(&self, context: &Context) -> Result<Model, Failure> {
        let mut model = load_model(self.model.as_deref())?;
        if let Some(device) = context.device {
            model = device.host(model)?;
        }
        if let Some(threshold) = self.threshold {
            let detector =
                Detector::try_from(model).and_then(|detector| detector.with_threshold(threshold));
            model = detector
                .map_err(|cause| Failure::Usage(format!("cannot use --threshold: {cause}")))?
                .into();
        }
        let Some(min_tokens) = self.min_tokens else {
            return Ok(model);
        };
        let profiler = Profiler::try_from(model)
            .map_err(|cause| Failure::Usage(format!("cannot use --min-tokens: {cause}")))?;
        Ok(profiler.with_min_tokens(min_tokens).into())
    }
}

fn load_model(path: Option<&Path>) -> Result<Model, Failure> {
    match path {
        Some(path) => Ok(Model::load(path)?),
        #[cfg(feature = "starter")]
        None => Ok(Detector::spanish().into()),
        #[cfg(not(feature = "starter"))]
        None => Err(Failure::NotBuilt {
            what: "embedded model",
            feature: "starter",
        }),
    }
}

fn name_of(path: &Path) -> &Path {
    if path == Path::new("-") {
        Path::new("standard input")
    } else {
        path
    }
}

/// The unlabelled records of a file or a folder, or of standard input for `-`.
fn open_records(
    reading: &ReadOptions,
    path: &Path,
    reporter: &Reporter,
) -> Result<Records, Failure> {
    let records = if path == Path::new("-") {
        reading.records_from(io::stdin(), &name_of(path).to_string_lossy())?
    } else {
        reading.records(path)?
    };
    reporter.notes(records.notices());
    Ok(records)
}

/// Finds out before long work that its result can be saved, and would not replace an input.
fn check_output<'a>(
    out: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    if let Ok(target) = fs::canonicalize(out)
        && inputs
            .into_iter()
            .any(|input| fs::canonicalize(input).is_ok_and(|input| input == target))
    {
        let out = out.display();
        return Err(Failure::Usage(format!(
            "writing {out} would replace an input; choose another name"
        )));
    }
    store::check_writable(out).map_err(|cause| Failure::Unwritable {
        path: out.to_owned(),
        cause,
    })
}
