//! `aggro train` and `aggro cv`.

use std::io;
use std::path::{Path, PathBuf};

use aggro_profile::corpus::{MAX_FOLDS, encode_labels};
use aggro_profile::progress::{CHECKPOINT_EXTENSION, remove_checkpoints};
use aggro_profile::{Config, Corpus, Detector, Error, Folds, Recipe};
use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::interrupt;
use crate::output::write_json;
use crate::recipes::{Job, Kind, RecipeOptions};
use crate::report::{note_corrected, write_evaluation, write_folds};
use crate::sources::LabelledData;
use crate::values::within;

const SHOWN_LABELS: usize = 12;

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
    #[command(flatten)]
    about: About,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "What the file says of itself")]
struct About {
    /// What to call the model
    #[arg(long)]
    name: Option<String>,
    /// A language that it reads, such as es-MX; repeat, or put commas between
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    language: Vec<String>,
    /// The terms of its weights, such as MIT
    #[arg(long, alias = "license", value_name = "TERMS")]
    licence: Option<String>,
    /// Data or a model that it learned from; repeat for several
    #[arg(long, value_name = "CREDIT")]
    source: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Cv {
    kind: Kind,
    #[command(flatten)]
    data: LabelledData,
    /// Deal the examples at random into this many folds, each label evenly and each group whole [default: 5]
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
    corpus: &'a Corpus,
    context: &'a Context,
}

impl<C> Ready<'_, C> {
    /// Runs `work` so that Ctrl-C leaves checkpoints in `folder`, and so that labels which say
    /// nothing of aggression are no error unless the options need it.
    fn attempt<R: Recipe, T>(
        &self,
        config: Config<R>,
        (data, recipe): (&LabelledData, &RecipeOptions),
        folder: Option<&Path>,
        work: impl Fn(&Config<R>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        interrupt::defer();
        let config = folder.into_iter().fold(config, Config::checkpoints);
        let outcome = match work(&config) {
            Err(Error::UnclearLabels(_)) if recipe.is_silent_on_aggression() => {
                self.note_no_aggression();
                work(&config.no_aggression())
            }
            outcome => outcome,
        };
        outcome.map_err(|cause| match cause {
            Error::Cancelled(_) => {
                Failure::Interrupted(folder.filter(|folder| folder.is_dir()).map(Path::to_owned))
            }
            cause => data.blame(cause),
        })
    }

    fn note_no_aggression(&self) {
        let (labels, _) = encode_labels(self.corpus.labels());
        let shown = format!("{:?}", &labels[..labels.len().min(SHOWN_LABELS)]);
        self.context.reporter.note(&format!(
            "none of the labels {}{} is known to mean aggression, so no verdict will count as \
             aggressive; if some do, name them (--aggressive), and if none does, say so \
             (--no-aggression)",
            &shown[1..shown.len() - 1],
            if labels.len() > SHOWN_LABELS {
                "…"
            } else {
                ""
            },
        ));
    }
}

impl Train {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        self.recipe.check(self.kind, context)?;
        let inputs = self.recipe.add_inputs(self.kind, self.data.inputs());
        inputs.check_output(&self.out)?;
        if let Some(folder) = self.checkpoint_folder() {
            inputs.check_folder(&folder, CHECKPOINT_EXTENSION)?;
        }
        let job = Ready {
            command: self,
            corpus: &self.data.read(context)?,
            context,
        };
        self.recipe.run(self.kind, job.corpus, context, job)
    }

    /// A stream, such as `/dev/stdout`, has nothing beside it.
    fn checkpoint_folder(&self) -> Option<PathBuf> {
        let is_stream = matches!(
            self.out.parent().and_then(Path::to_str),
            Some("/dev" | "/dev/fd")
        ) || self.out.starts_with("/proc");
        let beside = (!is_stream).then(|| self.out.with_added_extension("checkpoints"));
        self.checkpoints.clone().or(beside)
    }
}

impl Job for Ready<'_, Train> {
    fn run<R: Recipe>(self, config: Config<R>) -> Result<(), Failure> {
        let Train {
            data,
            out,
            checkpoints,
            recipe,
            about,
            ..
        } = self.command;
        let config = config.metadata(|metadata| {
            metadata.name.clone_from(&about.name);
            metadata.languages.clone_from(&about.language);
            metadata.licence.clone_from(&about.licence);
            metadata.sources.clone_from(&about.source);
        });
        let folder = self.command.checkpoint_folder();
        let model = self.attempt(config, (data, recipe), folder.as_deref(), |config| {
            config.fit(self.corpus)
        })?;
        interrupt::saving(out, || model.save(out))?;
        if let (None, Some(beside)) = (checkpoints, folder)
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
        let categories = match model.categories().len() {
            0 => String::new(),
            1 => ", 1 category".to_owned(),
            count => format!(", {count} categories"),
        };
        self.context.reporter.finish(&format!(
            "saved {}: {}, {} labels{categories}, trained on {} {examples}",
            out.display(),
            model.kind(),
            model.labels().len(),
            self.corpus.len(),
        ));
        if let Some(gain) = Detector::try_from(model)
            .ok()
            .and_then(|detector| detector.gain())
        {
            self.context.reporter.finish(&format!(
                "on held-out rows, beside the model that it started from: {gain}"
            ));
        }
        Ok(())
    }
}

impl Cv {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        self.recipe.check(self.kind, context)?;
        if let Some(folder) = &self.checkpoints {
            let inputs = self.recipe.add_inputs(self.kind, self.data.inputs());
            inputs.check_folder(folder, CHECKPOINT_EXTENSION)?;
        }
        let job = Ready {
            command: self,
            corpus: &self.data.read(context)?,
            context,
        };
        self.recipe.run(self.kind, job.corpus, context, job)
    }
}

impl Job for Ready<'_, Cv> {
    fn run<R: Recipe>(self, config: Config<R>) -> Result<(), Failure> {
        let Cv {
            data,
            folds,
            fold_by_line,
            json,
            recipe,
            checkpoints,
            ..
        } = self.command;
        let folds = fold_by_line
            .map(Folds::ByLine)
            .or(folds.map(Folds::Stratified));
        let outcome = self.attempt(config, (data, recipe), checkpoints.as_deref(), |config| {
            config.cross_validate(self.corpus, folds.unwrap_or_default())
        })?;
        let are_tweets = matches!(self.corpus, Corpus::Tweets(_));
        if are_tweets && outcome.pooled.aggressive.is_none() && recipe.is_silent_on_aggression() {
            self.note_no_aggression();
        }
        note_corrected("starting model", &outcome.pooled, self.context);
        self.context.reporter.clear();
        let out = &mut io::stdout().lock();
        if *json {
            return Ok(write_json(out, &outcome)?);
        }
        write_evaluation(out, &outcome.pooled)?;
        Ok(write_folds(out, &outcome.folds)?)
    }
}
