//! The last step for either detector.

use std::path::PathBuf;

use aggro_profile::{Detector, Kind, Threshold};

use crate::{Result, table};

/// Calibrates a detector on a table, and writes the file that ships: the model, or its adapter.
#[derive(clap::Args)]
pub struct Finish {
    table: PathBuf,
    #[arg(long)]
    model: PathBuf,
    #[arg(long)]
    out: PathBuf,
}

impl Finish {
    pub fn run(self) -> Result<()> {
        let tweets = table::tweets(&table::read(&self.table)?);
        let detector = Detector::load(&self.model)?.recalibrated(&tweets, Threshold::BestF1)?;
        let detector = detector.with_language_check(true);
        match detector.as_model().kind() {
            Kind::Bert => Ok(detector.as_model().save_adapter(&self.out)?),
            _ => Ok(detector.save(&self.out)?),
        }
    }
}
