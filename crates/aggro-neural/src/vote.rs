//! One answer from several networks.

use crate::most_likely;

/// The mean of the networks' probabilities or, under a `vote`, each class's share of the votes with
/// that mean as one more vote, which is enough to break a tie and no more.
pub fn combine(opinions: &[&[f32]], vote: bool) -> Vec<f32> {
    let count = opinions.len() as f32;
    let combined = |class: usize| {
        let mean = opinions.iter().map(|opinion| opinion[class]).sum::<f32>() / count;
        let votes = opinions
            .iter()
            .filter(|opinion| most_likely(opinion) == class)
            .count();
        if vote {
            (votes as f32 + mean) / (count + 1.0)
        } else {
            mean
        }
    };
    (0..opinions[0].len()).map(combined).collect()
}

/// [`combine`] for each example, given each network's answers for all of them.
pub fn combine_each(opinions: &[Vec<Vec<f32>>], vote: bool) -> Vec<Vec<f32>> {
    let of_example = |example: usize| {
        let opinions: Vec<&[f32]> = opinions.iter().map(|all| &all[example][..]).collect();
        combine(&opinions, vote)
    };
    (0..opinions[0].len()).map(of_example).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_majority_beats_a_confident_minority() {
        let opinions: [&[f32]; 3] = [&[0.51, 0.49], &[0.51, 0.49], &[0.0, 1.0]];
        assert_eq!(most_likely(&combine(&opinions, true)), 0);
        assert_eq!(most_likely(&combine(&opinions, false)), 1);
    }

    #[test]
    fn the_mean_probability_breaks_a_tie() {
        let (weak, strong): (&[f32], &[f32]) = (&[0.4, 0.3, 0.3], &[0.1, 0.8, 0.1]);
        let combined = combine(&[weak, weak, strong, strong, &[0.3, 0.3, 0.4]], true);
        assert_eq!(most_likely(&combined), 1);
        assert!((combined.iter().sum::<f32>() - 1.0).abs() < 1e-6);
    }
}
