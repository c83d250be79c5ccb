//! Why the command stopped, and its exit code.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use aggro_profile::{corpus, embeddings, linguistics};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Arguments(clap::Error),
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Library(#[from] aggro_profile::Error),
    /// The library was given the data in memory, so it could not name the file.
    #[error("{}: {cause}", path.display())]
    Data {
        path: PathBuf,
        cause: aggro_profile::Error,
    },
    #[error(transparent)]
    Corpus(#[from] corpus::Error),
    #[error(transparent)]
    Vectors(#[from] embeddings::Error),
    #[error(transparent)]
    Linguistics(#[from] linguistics::Error),
    #[error("this build has no {what}; build aggro again with the `{feature}` feature")]
    NotBuilt {
        what: &'static str,
        feature: &'static str,
    },
    #[error("{}: cannot write there: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("interrupted; {}", match .0 {
        Some(folder) => format!("run the same command again to resume from {}", folder.display()),
        None => "nothing was saved".to_owned(),
    })]
    Interrupted(Option<PathBuf>),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("cannot write the results: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::Arguments(_) | Self::Usage(_) => ExitCode::from(2),
            Self::Interrupted(_) => ExitCode::from(crate::interrupt::EXIT_CODE),
            _ => ExitCode::FAILURE,
        }
    }

    /// Whoever read the results has all that they want, as with `| head`.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}
