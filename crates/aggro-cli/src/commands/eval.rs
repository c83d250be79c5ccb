//! `aggro eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use aggro_profile::corpus::encode_labels;
use aggro_profile::{Comparison, Model};
use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::output::{cells, shortened, write_json, write_table};
use crate::report::{note_corrected, write_evaluation};
use crate::sources::{ChosenModel, LabelledData, load_model};

/// How many of the rows where two models part are printed for a person, and how much of each.
const SHOWN_ROWS: usize = 20;
const SHOWN_CHARACTERS: usize = 80;

#[derive(Debug, Args)]
pub struct Eval {
    #[command(flatten)]
    data: LabelledData,
    #[command(flatten)]
    model: ChosenModel,
    /// Compare it with this model, or with the embedded detector if none is named
    #[arg(long, value_name = "MODEL", conflicts_with = "report")]
    against: Option<Option<PathBuf>>,
    /// Score aggression alone, taking this label or category of the data as aggressive; repeat for several
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    aggressive: Vec<String>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Also write an HTML page with plots and the worst mistakes, which it quotes
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Eval {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(path) = &self.report {
            self.data
                .inputs()
                .and(&self.model.model)
                .check_output(path)?;
        }
        let model = self.model.load(context)?;
        let baseline = self.against.as_ref().map(|path| -> Result<Model, Failure> {
            Ok(load_model(path.as_deref())?.on(context.device.unwrap_or_default())?)
        });
        let baseline = baseline.transpose()?;
        let corpus = self.data.read(context)?;
        if !self.aggressive.is_empty() {
            let (mut others, _) = encode_labels(corpus.labels());
            others.retain(|label| !self.aggressive.contains(label));
            if others.len() > 1 {
                context.reporter.note(&format!(
                    "taking {} labels as not aggressive: {:?}",
                    others.len(),
                    &others[..others.len().min(20)]
                ));
            }
        }
        let blame = |cause| self.data.blame(cause);
        if let Some(baseline) = baseline {
            let aggressive: Vec<&str> = self.aggressive.iter().map(String::as_str).collect();
            let comparison = model
                .compare(&baseline, &corpus, &aggressive)
                .map_err(blame)?;
            note_corrected("model", &comparison.evaluation, context);
            note_corrected("baseline", &comparison.baseline, context);
            let write = if self.json {
                write_json
            } else {
                write_comparison
            };
            return Ok(write(&mut io::stdout().lock(), &comparison)?);
        }
        let figures = match (&self.report, &self.aggressive[..]) {
            (None, []) => model.evaluate(&corpus).map_err(blame)?,
            (None, aggressive) => model
                .evaluate_aggression(&corpus, aggressive)
                .map_err(blame)?,
            (Some(path), aggressive) => {
                let report = match aggressive {
                    [] => model.report(&corpus),
                    _ => model.report_aggression(&corpus, aggressive),
                };
                let report = report.map_err(blame)?;
                context.save(path, report.to_html().as_bytes())?;
                report.evaluation
            }
        };
        note_corrected("model", &figures, context);
        let write = if self.json {
            write_json
        } else {
            write_evaluation
        };
        Ok(write(&mut io::stdout().lock(), &figures)?)
    }
}

fn write_comparison(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let mut rows = vec![cells(["", "model", "baseline"])];
    let pairs = comparison
        .evaluation
        .headlines()
        .into_iter()
        .zip(comparison.baseline.headlines());
    rows.extend(pairs.map(|(ours, theirs)| {
        cells([
            ours.0,
            &format!("{:.4}", ours.1),
            &format!("{:.4}", theirs.1),
        ])
    }));
    write_table(out, &rows)?;
    let (difference, parted) = (comparison.difference, &comparison.disagreements);
    writeln!(out, "\n{difference}")?;
    let right = parted
        .iter()
        .filter(|row| row.answer.as_ref() == Some(&row.label))
        .count();
    writeln!(
        out,
        "they part on {} of {} examples, and the model is right on {right} of those",
        parted.len(),
        difference.examples
    )?;
    if parted.is_empty() {
        return Ok(());
    }
    let mut rows = vec![cells(["id", "truth", "model", "baseline", "text"])];
    rows.extend(parted.iter().take(SHOWN_ROWS).map(|row| {
        let [ours, theirs] = [&row.answer, &row.baseline_answer]
            .map(|answer| answer.as_deref().unwrap_or("(abstained)"));
        let text = shortened(&row.text, SHOWN_CHARACTERS);
        cells([&row.id, &row.label, ours, theirs, &text])
    }));
    writeln!(out)?;
    write_table(out, &rows)?;
    match parted.len().saturating_sub(SHOWN_ROWS) {
        0 => Ok(()),
        rest => writeln!(out, "and {rest} more, which --json lists"),
    }
}
