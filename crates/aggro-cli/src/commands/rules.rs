//! `aggro rules`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use aggro_profile::corpus::Lines;
use aggro_profile::{Detector, Error, Rule};
use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::interrupt;
use crate::sources::load_model;

#[derive(Debug, Args)]
pub struct Rules {
    /// A detector's file [default: the embedded detector]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Where to save the detector with its rules
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Debug, Args)]
#[group(required = true, multiple = true)]
#[command(next_help_heading = "The rules; repeat any for several")]
struct Changes {
    /// A phrase that alone makes no text aggressive; abuse around it still counts
    #[arg(long, value_name = "PHRASE")]
    allow: Vec<String>,
    /// A phrase that makes any text aggressive
    #[arg(long, value_name = "PHRASE")]
    deny: Vec<String>,
    /// Phrases to allow, one a line
    #[arg(long, value_name = "FILE")]
    allow_file: Vec<PathBuf>,
    /// Phrases to deny, one a line
    #[arg(long, value_name = "FILE")]
    deny_file: Vec<PathBuf>,
    /// Take out the rule for a phrase, spelt as `aggro inspect` shows it
    #[arg(long, value_name = "PHRASE")]
    remove: Vec<String>,
}

/// A phrase, and the file that it came from.
type Phrase<'a> = (String, Option<&'a Path>);

impl Rules {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        let Self {
            model,
            out,
            changes,
        } = self;
        let files = changes.allow_file.iter().chain(&changes.deny_file);
        Inputs::of(files).and(model).check_output(out)?;
        let allowed = read_phrases(&changes.allow, &changes.allow_file, context)?;
        let denied = read_phrases(&changes.deny, &changes.deny_file, context)?;
        let known: HashSet<_> = allowed.iter().map(|(phrase, _)| phrase).collect();
        if let Some((phrase, _)) = denied.iter().find(|(phrase, _)| known.contains(phrase)) {
            return Err(Failure::Usage(format!(
                "{phrase:?} is both allowed and denied; keep one of the two"
            )));
        }

        let detector = Detector::try_from(load_model(model.as_deref())?)?;
        let mut rules = changes.kept(detector.rules())?;
        rules.extend(
            allowed
                .iter()
                .map(|(phrase, _)| Rule::Allowed(phrase.clone())),
        );
        rules.extend(
            denied
                .iter()
                .map(|(phrase, _)| Rule::Denied(phrase.clone())),
        );
        let detector = detector.with_rules(rules).map_err(|cause| {
            let is_at_fault = |(phrase, _): &&Phrase<'_>| {
                matches!(&cause, Error::EmptyPhrase(empty) if empty == phrase)
            };
            match allowed.iter().chain(&denied).find(is_at_fault) {
                Some(&(_, Some(path))) => Failure::Data { path: path.to_owned(), cause },
                _ => cause.into(),
            }
        })?;
        interrupt::saving(out, || detector.save(out))?;

        let rules = detector.rules();
        let denials = rules
            .iter()
            .filter(|rule| matches!(rule, Rule::Denied(_)))
            .count();
        context.reporter.finish(&format!(
            "saved {}: {} allowed, {denials} denied",
            out.display(),
            rules.len() - denials
        ));
        Ok(())
    }
}

impl Changes {
    /// Those of `rules` that are not to be removed.
    fn kept(&self, rules: &[Rule]) -> Result<Vec<Rule>, Failure> {
        let mut kept = rules.to_vec();
        for phrase in &self.remove {
            let is_named = |rule: &Rule| rule.phrase().trim() == phrase.trim();
            if !rules.iter().any(is_named) {
                return Err(Failure::Usage(format!(
                    "the model has no rule for {phrase:?}; `aggro inspect` lists its rules"
                )));
            }
            kept.retain(|rule| !is_named(rule));
        }
        Ok(kept)
    }
}

fn read_phrases<'a>(
    given: &[String],
    files: &'a [PathBuf],
    context: &Context,
) -> Result<Vec<Phrase<'a>>, Failure> {
    let mut phrases: Vec<_> = given
        .iter()
        .map(|phrase| (phrase.trim().to_owned(), None))
        .collect();
    for path in files {
        for line in Lines::open(path, context.reading.encoding)? {
            match line?.text.trim() {
                "" => {}
                phrase => phrases.push((phrase.to_owned(), Some(path.as_path()))),
            }
        }
    }
    Ok(phrases)
}
