//! `aggro train` and `aggro cv`.

use std::io;
use std::path::{Path, PathBuf};

use aggro_profile::corpus::MAX_FOLDS;
use aggro_profile::progress::remove_checkpoints;
use aggro_profile::{Config, Corpus, Error, Folds, Recipe};
use clap::Args;

use super::{Context, LabelledData, check_output};
use crate::arguments::within;
use crate::failure::Failure;
use crate::interrupt;
use crate::output::write_json;
use crate::recipes::{Job, Kind, RecipeOptions};
use crate::report::{write_evaluation, write_folds};

#[derive(Debug, Args)]
pub struct Train {
    kind: Kind,
    #[command(flatten)]
    data: LabelledData,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Keep the networks' checkpoints there [default: beside the model, until it is saved]
    #[arg(long, value_name = "FOLDER")]
    checkpoints: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeOptions,
}

#[derive(Debug, Args)]
pub struct Cv {
    kind: Kind,
    #[command(flatten)]
    data: LabelledData,
    /// Deal the examples at random into this many folds, each label evenly [default: 5]
    #[arg(long, value_name = "K", value_parser = within(2..=MAX_FOLDS), conflicts_with = "fold_by_line")]
    folds: Option<usize>,
    /// Put example i, from 0, in fold i modulo K
    #[arg(long, value_name = "K", value_parser = within(2..=MAX_FOLDS))]
    fold_by_line: Option<usize>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Keep the networks' checkpoints there, so that an interrupted run can resume
    #[arg(long, value_name = "FOLDER")]
    checkpoints: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeOptions,
}

/// A command whose data is read.
struct Ready<'a, C> {
    command: &'a C,
    corpus: Corpus,
    context: &'a Context,
}

/// Runs `work` so that Ctrl-C leaves checkpoints in `folder`.
fn resumable<R: Recipe, T>(
    config: Config<R>,
    data: &LabelledData,
    folder: Option<&Path>,
    work: impl FnOnce(Config<R>) -> Result<T, Error>,
) -> Result<T, Failure> {
    interrupt::listen();
    work(folder.into_iter().fold(config, Config::checkpoints)).map_err(|cause| match cause {
        Error::Cancelled(_) => {
            Failure::Interrupted(folder.filter(|folder| folder.is_dir()).map(Path::to_owned))
        }
        cause => data.blame(cause),
    })
}

impl Train {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        self.recipe.check(self.kind)?;
        let inputs = self
            .recipe
            .files()
            .chain([&self.data.data])
            .chain(&self.data.labels);
        check_output(&self.out, inputs)?;
        let job = Ready {
            command: self,
            corpus: self.data.read(context)?,
            context,
        };
        self.recipe.run(self.kind, context, job)
    }
}

impl Job for Ready<'_, Train> {
    fn run<R: Recipe>(self, config: Config<R>) -> Result<(), Failure> {
        let Train {
            data,
            out,
            checkpoints,
            ..
        } = self.command;
        let beside = out.with_added_extension("checkpoints");
        let model = resumable(
            config,
            data,
            Some(checkpoints.as_ref().unwrap_or(&beside)),
            |config| config.fit(&self.corpus),
        )?;
        model.save(out)?;
        if checkpoints.is_none()
            && let Err(cause) = remove_checkpoints(&beside)
        {
            self.context
                .reporter
                .note(&format!("{}: cannot remove it: {cause}", beside.display()));
        }
        let examples = match self.corpus {
            Corpus::Tweets(_) => "tweets",
            Corpus::Feeds(_) => "authors",
        };
        self.context.reporter.finish(&format!(
            "saved {}: {}, {} labels, trained on {} {examples}",
            out.display(),
            model.kind(),
            model.labels().len(),
            self.corpus.len(),
        ));
        Ok(())
    }
}

impl Cv {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        self.recipe.check(self.kind)?;
        let job = Ready {
            command: self,
            corpus: self.data.read(context)?,
            context,
        };
        self.recipe.run(self.kind, context, job)
    }
}

impl Job for Ready<'_, Cv> {
    fn run<R: Recipe>(self, config: Config<R>) -> Result<(), Failure> {
        let Cv {
            data,
            folds,
            fold_by_line,
            json,
            checkpoints,
            ..
        } = self.command;
        let folds = fold_by_line
            .map(Folds::ByLine)
            .or(folds.map(Folds::Stratified));
        let outcome = resumable(config, data, checkpoints.as_deref(), |config| {
            config.cross_validate(&self.corpus, folds.unwrap_or_default())
        })?;
        self.context.reporter.clear();
        let out = &mut io::stdout().lock();
        if *json {
            return Ok(write_json(out, &outcome)?);
        }
        write_evaluation(out, &outcome.pooled)?;
        Ok(write_folds(out, &outcome.folds)?)
    }
}
