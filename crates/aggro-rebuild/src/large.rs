//! The large detector: an adapter on a multilingual encoder.

use std::path::PathBuf;

use aggro_profile::bert::Source;
use aggro_profile::{BertConfig, Model};

use crate::{Result, describe, progress, table};

/// Makes one pass over a table.
#[derive(clap::Args)]
pub struct Teach {
    table: PathBuf,
    #[arg(long)]
    out: PathBuf,
    /// A folder, or a name on Hugging Face.
    #[arg(
        long,
        default_value = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )]
    encoder: String,
    /// The model of the pass before.
    #[arg(long)]
    from: Option<PathBuf>,
    #[arg(long, default_value_t = 1e-3)]
    rate: f64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Teach {
    pub fn run(self) -> Result<()> {
        let mut config = BertConfig::new()
            .encoder(Source::parse(&self.encoder))
            .adapter_rank(48)
            .fold_text(true)
            .exact(true)
            .epochs(1)
            .settings(|settings| {
                settings.learning_rate = Some(self.rate);
                (settings.warm_up, settings.dropout) = (0.05, 0.05);
                (settings.class_balance, settings.held_out_share) = (0.3, 0.04);
            })
            .metadata(|metadata| describe(metadata, "large"))
            .seed(self.seed)
            .checkpoints(self.out.with_extension("checkpoints"))
            .progress(progress());
        if let Some(path) = &self.from {
            config = config.start_from(Model::load(path)?);
        }
        let detector = config.fit(&table::tweets(&table::read(&self.table)?))?;
        Ok(detector.save(&self.out)?)
    }
}
