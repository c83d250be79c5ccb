//! The embedded detector: a BiGRU over subwords, taught by the large one and by the labels.

use std::path::PathBuf;

use aggro_profile::recurrent::Unit;
use aggro_profile::{BiGruConfig, Detector, Vectors};

use crate::{Result, describe, progress, table};

/// Writes a table again, with a teacher's probabilities in place of what was known.
#[derive(clap::Args)]
pub struct Annotate {
    table: PathBuf,
    #[arg(long)]
    teacher: PathBuf,
}

impl Annotate {
    pub fn run(self) -> Result<()> {
        let teacher = Detector::load(&self.teacher)?;
        for rows in table::read(&self.table)?.chunks_mut(2_000) {
            let verdicts =
                teacher.detect_batch(&rows.iter().map(|row| &row.text).collect::<Vec<_>>());
            for (row, verdict) in rows.iter_mut().zip(verdicts) {
                row.aggression = Some(verdict.probability());
                row.categories = verdict
                    .categories()
                    .map(|(name, share)| (name.to_owned(), share))
                    .collect();
                println!("{}", serde_json::to_string(row)?);
            }
        }
        Ok(())
    }
}

/// Trains the BiGRU on a table.
#[derive(clap::Args)]
pub struct Distil {
    table: PathBuf,
    #[arg(long)]
    vectors: PathBuf,
    #[arg(long)]
    out: PathBuf,
    #[arg(long, default_value_t = 3)]
    epochs: usize,
}

impl Distil {
    pub fn run(self) -> Result<()> {
        let config = BiGruConfig::new()
            .vectors(Vectors::read(&self.vectors)?)
            .settings(|settings| {
                (settings.unit, settings.quantize) = (Unit::Subword, true);
                settings.hidden = 96;
                (settings.epochs, settings.batch_size) = (self.epochs, 128);
                (settings.learning_rate, settings.tuning_rate) = (3e-3, 0.035);
                (settings.vector_dropout, settings.word_dropout) = (0.4, 0.04);
                (settings.dropout, settings.class_balance) = (0.1, 0.0);
                (settings.training_tokens, settings.validation_share) = (96, 0.03);
            })
            .metadata(|metadata| describe(metadata, "embedded"))
            .progress(progress());
        Ok(config
            .fit(&table::tweets(&table::read(&self.table)?))?
            .save(&self.out)?)
    }
}
