//! One answer from several networks.

use aggro_learn::{Outputs, Scores, argmax};

/// The scores of the mean of the networks' probabilities, given each one's row of scores.
///
/// Under a `vote` a class has its share of the votes, with that mean as one more vote, which is
/// enough to break a tie and no more. Categories are never voted on.
pub fn combine(rows: &[&[f32]], outputs: Outputs, vote: bool) -> Vec<f32> {
    if let ([only], false) = (rows, vote) {
        return only.to_vec();
    }
    let count = rows.len() as f32;
    let (mut combined, mut votes) = (vec![0.0; outputs.width()], vec![0.0; outputs.classes]);
    for row in rows {
        let mut row = row.to_vec();
        outputs.to_probabilities(&mut row);
        votes[argmax(&row[..outputs.classes])] += 1.0;
        for (mean, probability) in combined.iter_mut().zip(row) {
            *mean += probability / count;
        }
    }
    if vote {
        for (mean, votes) in combined.iter_mut().zip(votes) {
            *mean = (votes + *mean) / (count + 1.0);
        }
    }
    outputs.to_scores(&mut combined);
    combined
}

/// [`combine`] for each example, given each network's scores for all of them.
pub fn combine_each(networks: &[Scores], outputs: Outputs, vote: bool) -> Scores {
    let combined = |example: usize| {
        let rows: Vec<&[f32]> = networks.iter().map(|scores| &scores[example]).collect();
        combine(&rows, outputs, vote)
    };
    Scores::from_rows(outputs.width(), (0..networks[0].len()).map(combined))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From probabilities to probabilities.
    fn combined(rows: &[&[f32]], classes: usize, vote: bool) -> Vec<f32> {
        let outputs = Outputs {
            classes,
            categories: rows[0].len() - classes,
        };
        let mut scores = Scores::from_rows(outputs.width(), rows);
        scores.rows_mut().for_each(|row| outputs.to_scores(row));
        let mut row = combine(&scores.rows().collect::<Vec<_>>(), outputs, vote);
        outputs.to_probabilities(&mut row);
        row
    }

    #[test]
    fn the_majority_beats_a_confident_minority_and_categories_are_averaged() {
        let rows: [&[f32]; 3] = [&[0.51, 0.49, 0.9], &[0.51, 0.49, 0.6], &[0.0, 1.0, 0.0]];
        let [voted, mean] = [true, false].map(|vote| combined(&rows, 2, vote));
        assert_eq!((argmax(&voted[..2]), argmax(&mean[..2])), (0, 1));
        assert!((voted[2] - 0.5).abs() < 1e-6 && (mean[2] - 0.5).abs() < 1e-6);
    }

    #[test]
    fn the_mean_probability_breaks_a_tie() {
        let (weak, strong): (&[f32], &[f32]) = (&[0.4, 0.3, 0.3], &[0.1, 0.8, 0.1]);
        let row = combined(&[weak, weak, strong, strong, &[0.3, 0.3, 0.4]], 3, true);
        assert_eq!(argmax(&row), 1);
        assert!((row[1] - (2.0 + 0.5) / 6.0).abs() < 1e-6);
    }
}
