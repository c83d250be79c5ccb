//! The embedded detector's vocabulary, with the vectors that the large one gives its entries.

use std::path::PathBuf;

use aggro_bert::BertModel;
use aggro_profile::Vectors;
use aggro_profile::text::{Document, MENTION_TOKEN, Tokenizer, Unmasker};
use aggro_recurrent::learn_subwords;
use smartcore::decomposition::pca::{PCA, PCAParameters};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::{Result, table};

/// The principal components are those of one entry in this many.
const SAMPLED: usize = 12;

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
        let teacher: BertModel = aggro_store::read_with(&std::fs::read(&self.teacher)?, |from| {
            from.part("classifier")
        })?;
        let texts = entries.iter().map(|entry| match entry.as_str() {
            MENTION_TOKEN => "@",
            entry => entry.strip_prefix("##").unwrap_or(entry),
        });
        let states = teacher.embed(&texts.map(Document::Tweet).collect::<Vec<_>>());

        let matrix = |step: usize| {
            DenseMatrix::from_2d_array(&states.rows().step_by(step).collect::<Vec<_>>())
        };
        let components = PCA::fit(
            &matrix(SAMPLED)?,
            PCAParameters::default().with_n_components(self.dimensions),
        )?;
        let reduced = components.transform(&matrix(1)?)?;
        // Whitened: the first components say little but how rude a word is.
        let spread = |column: usize| {
            (0..entries.len())
                .map(|row| reduced.get((row, column)).powi(2))
                .sum::<f32>()
        };
        let scales: Vec<f32> = (0..self.dimensions)
            .map(|column| spread(column).powf(-0.5))
            .collect();
        let values = reduced
            .iterator(0)
            .zip(scales.iter().cycle())
            .map(|(value, scale)| value * scale);
        Ok(
            Vectors::from_rows(entries.clone(), self.dimensions, values.collect())?
                .save(&self.out)?,
        )
    }
}
