//! `aggro train` and `aggro cv`.

use std::io;
use std::path::PathBuf;

use aggro_profile::{Config, Corpus, Folds, Recipe};
use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::{Context, LabelledData, check_output};
use crate::failure::Failure;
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
    #[command(flatten)]
    recipe: RecipeOptions,
}

#[derive(Debug, Args)]
pub struct Cv {
    kind: Kind,
    #[command(flatten)]
    data: LabelledData,
    /// Deal the examples at random into this many folds, each label evenly [default: 5]
    #[arg(long, value_name = "K", value_parser = fold_count(), conflicts_with = "fold_by_line")]
    folds: Option<usize>,
    /// Put example i, from 0, in fold i modulo K
    #[arg(long, value_name = "K", value_parser = fold_count())]
    fold_by_line: Option<usize>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    recipe: RecipeOptions,
}

fn fold_count() -> RangedU64ValueParser<usize> {
    (2..=aggro_profile::corpus::MAX_FOLDS as u64).into()
}

/// A command whose data is read.
struct Ready<'a, C> {
    command: &'a C,
    corpus: Corpus,
    context: &'a Context,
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
        let Train { data, out, .. } = self.command;
        let model = config
            .fit(&self.corpus)
            .map_err(|cause| data.blame(cause))?;
        model.save(out)?;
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
            ..
        } = self.command;
        let folds = fold_by_line
            .map(Folds::ByLine)
            .or(folds.map(Folds::Stratified));
        let outcome = config
            .cross_validate(&self.corpus, folds.unwrap_or_default())
            .map_err(|cause| data.blame(cause))?;
        self.context.reporter.clear();
        let out = &mut io::stdout().lock();
        if *json {
            return Ok(write_json(out, &outcome)?);
        }
        write_evaluation(out, &outcome.pooled)?;
        Ok(write_folds(out, &outcome.folds)?)
    }
}
