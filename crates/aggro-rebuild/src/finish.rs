//! The last step for either detector.

use std::path::PathBuf;

use aggro_profile::{Detector, Kind, Threshold};

use crate::{Result, table};

/// Calibrates a detector on each table in turn, and writes the file that ships: the model, or its adapter.
#[derive(clap::Args)]
pub struct Finish {
    tables: Vec<PathBuf>,
    #[arg(long)]
    model: PathBuf,
    #[arg(long)]
    out: PathBuf,
}

impl Finish {
    pub fn run(self) -> Result<()> {
        let mut detector = Detector::load(&self.model)?.with_language_check(true);
        for path in &self.tables {
            let tweets = table::tweets(&table::read(path)?);
            detector = detector.recalibrated(&tweets, Threshold::BestF1)?;
        }
        match detector.as_model().kind() {
            Kind::Bert => Ok(detector.as_model().save_adapter(&self.out)?),
            _ => Ok(detector.save(&self.out)?),
        }
    }
}
