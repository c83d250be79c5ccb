//! Arranges the classes into a tree of two-way questions.
//!
//! What tells a bot from a human is not what tells one human from another, so each question
//! weighs the members afresh.

use aggro_learn::softmax;
use serde::{Deserialize, Serialize};

/// Whether a feed that is in one of these classes is in one of `yes`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub no: Vec<usize>,
    pub yes: Vec<usize>,
}

impl Question {
    /// Nothing for a class that the question is not about.
    pub fn answer(&self, class: usize) -> Option<bool> {
        let is_yes = self.yes.contains(&class);
        (is_yes || self.no.contains(&class)).then_some(is_yes)
    }

    /// The log-odds of yes, from the log-probability of each class.
    pub fn log_odds(&self, scores: &[f32]) -> f32 {
        let log_sum = |side: &[usize]| {
            let scores = side.iter().map(|&class| scores[class]);
            let top = scores.clone().fold(f32::NEG_INFINITY, f32::max);
            top + scores.map(|score| (score - top).exp()).sum::<f32>().ln()
        };
        log_sum(&self.yes) - log_sum(&self.no)
    }

    /// How fast [`log_odds`](Self::log_odds) grows with the score of each class.
    pub fn slopes(&self, scores: &[f32]) -> Vec<f32> {
        let mut slopes = vec![0.0; scores.len()];
        for (side, sign) in [(&self.no, -1.0), (&self.yes, 1.0)] {
            let mut shares: Vec<f32> = side.iter().map(|&class| scores[class]).collect();
            softmax(&mut shares);
            for (&class, share) in side.iter().zip(shares) {
                slopes[class] = sign * share;
            }
        }
        slopes
    }

    /// Whether each side has classes, and only ones that exist.
    pub fn is_about(&self, class_count: usize) -> bool {
        let is_valid = |side: &[usize]| {
            (1..class_count).contains(&side.len()) && side.iter().all(|&class| class < class_count)
        };
        is_valid(&self.no) && is_valid(&self.yes)
    }
}

/// Joins the two most confused groups of classes until one is left, with a question for each
/// join. So the first question is between two single classes, and the last is about all.
///
/// `scores` are the held-out log-probabilities of documents whose true classes are `classes`.
pub(crate) fn arrange(scores: &[Vec<f32>], classes: &[usize], class_count: usize) -> Vec<Question> {
    let mut links = confusion(scores, classes, class_count);
    let mut groups: Vec<Vec<usize>> = (0..class_count).map(|class| vec![class]).collect();
    let mut questions = Vec::new();
    while let Some((a, b)) = closest(&groups, &links) {
        let (no, yes) = (groups[a].clone(), std::mem::take(&mut groups[b]));
        groups[a].extend(&yes);
        links[a] = links[a].iter().zip(&links[b]).map(|(x, y)| x + y).collect();
        links.iter_mut().for_each(|row| row[a] += row[b]);
        questions.push(Question { no, yes });
    }
    questions
}

/// The probability that each two classes give to one another, over the product of their sizes.
fn confusion(scores: &[Vec<f32>], classes: &[usize], class_count: usize) -> Vec<Vec<f32>> {
    let mut sizes = vec![0.0; class_count];
    classes.iter().for_each(|&class| sizes[class] += 1.0);
    let mut links = vec![vec![0.0; class_count]; class_count];
    for (scores, &class) in scores.iter().zip(classes) {
        let mut probabilities = scores.clone();
        softmax(&mut probabilities);
        for (other, probability) in probabilities.into_iter().enumerate() {
            let link = probability / (sizes[class] * sizes[other]);
            links[class][other] += link;
            links[other][class] += link;
        }
    }
    links
}

/// The two groups with the strongest mean link between their classes.
fn closest(groups: &[Vec<usize>], links: &[Vec<f32>]) -> Option<(usize, usize)> {
    let live = (0..groups.len()).filter(|&group| !groups[group].is_empty());
    let pairs = (live.clone()).flat_map(|b| {
        live.clone()
            .take_while(move |&a| a < b)
            .map(move |a| (a, b))
    });
    let mean = |&(a, b): &(usize, usize)| links[a][b] / (groups[a].len() * groups[b].len()) as f32;
    pairs.max_by(|one, other| mean(one).total_cmp(&mean(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_confused_classes_are_joined_first() {
        let scores = [
            vec![0.0, -5.0, -0.5, -5.0],
            vec![-5.0, 0.0, -5.0, -2.0],
            vec![-0.5, -5.0, 0.0, -5.0],
            vec![-5.0, -2.0, -5.0, 0.0],
        ];
        let questions = arrange(&scores, &[0, 1, 2, 3], 4);
        let sides: Vec<_> = questions.iter().map(|q| [&q.no[..], &q.yes[..]]).collect();
        assert_eq!(sides, [[&[0][..], &[2]], [&[1], &[3]], [&[0, 2], &[1, 3]]]);
    }

    #[test]
    fn the_odds_of_a_side_are_those_of_its_classes_together() {
        let question = Question {
            no: vec![1],
            yes: vec![0, 2],
        };
        let scores = [0.1f32, 0.2, 0.3, 0.4].map(f32::ln);
        assert!((question.log_odds(&scores).exp() - 2.0).abs() < 1e-5);
        for (slope, expected) in question.slopes(&scores).iter().zip([0.25, -1.0, 0.75, 0.0]) {
            assert!((slope - expected).abs() < 1e-5);
        }
    }
}
