//! `aggro eval`.

use std::io;

use clap::Args;

use super::{ChosenModel, Context, LabelledData};
use crate::failure::Failure;
use crate::output::write_json;
use crate::report::write_evaluation;

#[derive(Debug, Args)]
pub struct Eval {
    #[command(flatten)]
    data: LabelledData,
    #[command(flatten)]
    model: ChosenModel,
    /// Score aggression alone, taking this label of the data as aggressive; repeat for several
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    aggressive: Vec<String>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        let model = self.model.load(context)?;
        let corpus = self.data.read(context)?;
        let figures = match &self.aggressive[..] {
            [] => model.evaluate(&corpus),
            aggressive => model.evaluate_aggression(&corpus, aggressive),
        };
        let figures = figures.map_err(|cause| self.data.blame(cause))?;
        let write = if self.json {
            write_json
        } else {
            write_evaluation
        };
        Ok(write(&mut io::stdout().lock(), &figures)?)
    }
}
