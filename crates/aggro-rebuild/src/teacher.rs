//! What the encoder knows, in forms that the BiGRU can learn from.

use std::path::{Path, PathBuf};

use aggro_bert::BertModel;
use aggro_learn::{Calibration, Scores, sigmoid};
use aggro_profile::text::{Document, fold};
use smartcore::decomposition::pca::{PCA, PCAParameters};
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::table::CATEGORIES;
use crate::{Result, table};

/// The principal components are those of one row in this many.
const SAMPLED: usize = 12;

/// How many components of the encoder's state the BiGRU learns to predict.
const STATE: usize = 24;

pub fn read(path: &Path) -> Result<(BertModel, Calibration)> {
    aggro_store::read_with(&std::fs::read(path)?, |from| {
        Ok((from.part("classifier")?, from.value("calibration")?))
    })
}

/// The first `count` principal components of each row, each with mean 0 and variance 1. Left at
/// their own scales, they would say little but how rude a text is.
pub fn whitened(rows: &[&[f32]], count: usize) -> Result<Scores> {
    let sample: Vec<_> = rows.iter().copied().step_by(SAMPLED).collect();
    let components = PCA::fit(
        &DenseMatrix::from_2d_array(&sample)?,
        PCAParameters::default().with_n_components(count),
    )?;
    let reduced = components.transform(&DenseMatrix::from_2d_array(rows)?)?;
    let scale = |column: usize| {
        let squares = (0..rows.len()).map(|row| reduced.get((row, column)).powi(2));
        (rows.len() as f32 / squares.sum::<f32>()).sqrt()
    };
    let scales: Vec<f32> = (0..count).map(scale).collect();
    let values = reduced.iterator(0).zip(scales.iter().cycle());
    Ok(Scores::new(
        count,
        values.map(|(value, scale)| value * scale).collect(),
    ))
}

/// Writes a table again, with the encoder's probabilities and state in place of what was known.
#[derive(clap::Args)]
pub struct Annotate {
    table: PathBuf,
    #[arg(long)]
    teacher: PathBuf,
}

impl Annotate {
    pub fn run(self) -> Result<()> {
        let ((teacher, calibration), mut rows) = (read(&self.teacher)?, table::read(&self.table)?);
        let texts: Vec<_> = rows.iter().map(|row| fold(&row.text)).collect();
        let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
        let (answers, outputs) = (teacher.scores_and_states(&documents), teacher.outputs());
        let (scores, states): (Vec<_>, Vec<_>) = answers
            .rows()
            .map(|row| row.split_at(outputs.width()))
            .unzip();
        let mut scores = calibration.apply(&Scores::from_rows(outputs.width(), scores));
        let states = whitened(&states, STATE)?;
        for ((row, scores), state) in rows.iter_mut().zip(scores.rows_mut()).zip(states.rows()) {
            outputs.to_probabilities(scores);
            let categories = CATEGORIES.map(String::from).into_iter();
            let state = (state.iter().enumerate())
                .map(|(place, value)| (format!("state-{place:02}"), sigmoid(1.5 * value)));
            row.aggression = Some(scores[0]);
            row.categories = categories
                .zip(scores[outputs.classes..].to_vec())
                .chain(state)
                .collect();
            println!("{}", serde_json::to_string(row)?);
        }
        Ok(())
    }
}
