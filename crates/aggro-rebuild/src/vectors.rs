//! The embedded detector's vocabulary, with the vectors that the encoder gives its entries.

use std::path::PathBuf;

use aggro_profile::Vectors;
use aggro_profile::text::{Document, MENTION_TOKEN, Tokenizer, Unmasker};
use aggro_recurrent::learn_subwords;

use crate::{Result, table, teacher};

/// Learns the vocabulary of a table, and reads each entry with a teacher.
#[derive(clap::Args)]
pub struct Embed {
    table: PathBuf,
    #[arg(long)]
    teacher: PathBuf,
    #[arg(long)]
    out: PathBuf,
    #[arg(long, default_value_t = 50_000)]
    entries: usize,
    #[arg(long, default_value_t = 128)]
    dimensions: usize,
}

impl Embed {
    pub fn run(self) -> Result<()> {
        let rows = table::read(&self.table)?;
        let unmasker = Unmasker::learn(rows.iter().map(|row| (&*row.text, 1)));
        let entries = learn_subwords(
            rows.iter().map(|row| unmasker.unmask(&row.text)),
            Tokenizer::Tweet,
            self.entries,
        );
        let (teacher, _) = teacher::read(&self.teacher)?;
        let texts = entries.iter().map(|entry| match entry.as_str() {
            MENTION_TOKEN => "@",
            entry => entry.strip_prefix("##").unwrap_or(entry),
        });
        let states = teacher.embed(&texts.map(Document::Tweet).collect::<Vec<_>>());
        let reduced = teacher::whitened(&states.rows().collect::<Vec<_>>(), self.dimensions)?;
        let vectors = Vectors::from_rows(entries, self.dimensions, reduced.as_ref().to_vec())?;
        Ok(vectors.save(&self.out)?)
    }
}
