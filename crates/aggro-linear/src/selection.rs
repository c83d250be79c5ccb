//! χ² feature selection.

use aggro_learn::Targets;

/// How strongly each column of `rows` depends on the class: Pearson's χ² between the column's
/// sum in each class and the sum that the class's size would lead one to expect.
///
/// The values are counts, one-hots or other amounts that are never negative. A row shorter than
/// the longest is read as ending in zeros, and a column of zeros scores 0.
///
/// ```
/// let one_hots = [[1.0, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, 0.0]];
/// let targets = aggro_learn::Targets::new([0, 0, 1, 1], 2)?;
/// assert_eq!(aggro_linear::chi_squared(&one_hots, &targets), [0.0, 2.0]);
/// # Ok::<(), aggro_learn::Error>(())
/// ```
///
/// # Panics
/// If there are more rows than targets.
pub fn chi_squared(rows: &[impl AsRef<[f32]>], targets: &Targets) -> Vec<f32> {
    let members = members(0..rows.len(), targets.classes());
    let width = rows.iter().map(|row| row.as_ref().len()).max();
    let row = |document: usize| rows[document].as_ref().iter().copied().enumerate();
    Association::measure(&members, width.unwrap_or(0), row).chi_squared
}

/// The `documents` of each class, given the class of every document.
pub(crate) fn members(
    documents: impl Iterator<Item = usize>,
    classes: &[usize],
) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); classes.iter().max().map_or(0, |last| last + 1)];
    documents.for_each(|document| members[classes[document]].push(document));
    members
}

/// The `keep` of `columns` that score highest, in the order of their numbers.
pub(crate) fn strongest_among(mut columns: Vec<usize>, scores: &[f32], keep: usize) -> Vec<usize> {
    if keep < columns.len() {
        columns.select_nth_unstable_by(keep, |&a, &b| {
            scores[b].total_cmp(&scores[a]).then(a.cmp(&b))
        });
        columns.truncate(keep);
    }
    columns.sort_unstable();
    columns
}

/// How each column relates to the classes.
pub(crate) struct Association {
    pub chi_squared: Vec<f32>,
    /// The column's sum over all the documents.
    pub mass: Vec<f32>,
}

impl Association {
    /// Measures the documents in `members`, a list for each class.
    pub fn measure<Row: Iterator<Item = (usize, f32)>>(
        members: &[Vec<usize>],
        width: usize,
        row: impl Fn(usize) -> Row,
    ) -> Self {
        // Σ (O − E)² / E with E = mass × share is Σ (O² / share) / mass − mass. That form takes
        // the classes one at a time, so memory does not grow with their number.
        let documents: usize = members.iter().map(Vec::len).sum();
        let mut observed = vec![0.0f32; width];
        let mut sums = vec![(0.0f64, 0.0f64); width];
        for members in members.iter().filter(|members| !members.is_empty()) {
            for &document in members {
                row(document).for_each(|(column, value)| observed[column] += value);
            }
            let inverse_share = documents as f64 / members.len() as f64;
            for ((mass, squares), observed) in sums.iter_mut().zip(&mut observed) {
                let observed = f64::from(std::mem::take(observed));
                *mass += observed;
                *squares += observed * observed * inverse_share;
            }
        }
        let (chi_squared, mass) = sums
            .into_iter()
            // `max` also turns the NaN of an empty column into 0.
            .map(|(mass, squares)| ((squares / mass - mass).max(0.0) as f32, mass as f32))
            .unzip();
        Self { chi_squared, mass }
    }
}
