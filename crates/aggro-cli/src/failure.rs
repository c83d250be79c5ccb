//! Why the command stopped, and its exit code.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use aggro_profile::Error;

use crate::{hints, interrupt};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Arguments(clap::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{}{}", .0, hints::for_error(.0))]
    Library(Error),
    /// The library was given the data in memory, so it could not name the file.
    #[error("{}: {cause}{}", path.display(), hints::for_error(cause))]
    Data { path: PathBuf, cause: Error },
    #[error("this build has no {what}; build aggro again with the `{feature}` feature")]
    NotBuilt { what: String, feature: &'static str },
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

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled(_) => Self::Interrupted(None),
            error => Self::Library(error),
        }
    }
}

macro_rules! from_library {
    ($($module:ident),*) => {$(
        impl From<aggro_profile::$module::Error> for Failure {
            fn from(error: aggro_profile::$module::Error) -> Self {
                Error::from(error).into()
            }
        }
    )*};
}

from_library!(corpus, embeddings, linguistics);

impl Failure {
    pub fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Unwritable {
            path: path.to_owned(),
            cause,
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::Arguments(_) | Self::Usage(_) => ExitCode::from(2),
            Self::Interrupted(_) => ExitCode::from(interrupt::EXIT_CODE),
            _ => ExitCode::FAILURE,
        }
    }

    /// Whoever read the results has all that they want, as with `| head`.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}
