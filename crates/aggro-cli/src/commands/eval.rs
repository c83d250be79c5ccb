//! `aggro eval`.

use std::io;
use std::path::PathBuf;

use aggro_profile::corpus::encode_labels;
use aggro_profile::store::write_atomically;
use clap::Args;

use crate::context::Context;
use crate::failure::Failure;
use crate::interrupt;
use crate::output::write_json;
use crate::report::write_evaluation;
use crate::sources::{ChosenModel, LabelledData};

#[derive(Debug, Args)]
pub struct Eval {
    #[command(flatten)]
    data: LabelledData,
    #[command(flatten)]
    model: ChosenModel,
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
                let page = report.to_html();
                interrupt::saving(path, || {
                    write_atomically(path, |file| file.write_all(page.as_bytes()))
                })
                .map_err(Failure::unwritable(path))?;
                context
                    .reporter
                    .finish(&format!("saved {}", path.display()));
                report.evaluation
            }
        };
        let write = if self.json {
            write_json
        } else {
            write_evaluation
        };
        Ok(write(&mut io::stdout().lock(), &figures)?)
    }
}
