//! The embedded detector: a BiGRU over subwords, taught by the encoder and by the labels, and n-grams.

use std::path::PathBuf;

use aggro_profile::recurrent::Unit;
use aggro_profile::{BiGruConfig, Detector, NgramConfig, Vectors};

use crate::{Result, describe, progress, table};

/// The n-grams' share of the log-odds. More is better on real text, and worse on veiled abuse.
const NGRAM_SHARE: f32 = 0.3;

/// Trains the BiGRU on a table.
#[derive(clap::Args)]
pub struct Distil {
    table: PathBuf,
    #[arg(long)]
    vectors: PathBuf,
    #[arg(long)]
    out: PathBuf,
    #[arg(long, default_value_t = 10)]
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
                (settings.learning_rate, settings.tuning_rate) = (2.5e-3, 0.04);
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

/// Trains n-grams on a table, and blends them with the BiGRU, less its outputs for the teacher's state.
#[derive(clap::Args)]
pub struct Blend {
    table: PathBuf,
    #[arg(long)]
    model: PathBuf,
    #[arg(long)]
    out: PathBuf,
}

impl Blend {
    pub fn run(self) -> Result<()> {
        let ngrams = NgramConfig::new().fit(&table::tweets(&table::read(&self.table)?))?;
        let bigru = Detector::load(&self.model)?.keeping_categories(table::CATEGORIES.len())?;
        Ok(bigru.blended_with(&ngrams, NGRAM_SHARE)?.save(&self.out)?)
    }
}
