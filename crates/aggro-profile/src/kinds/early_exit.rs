//! When the first member of a blend of two is sure enough to answer alone.

use aggro_learn::{Calibration, Head, Outputs, Scores};
use serde::{Deserialize, Serialize};

use crate::model::log_odds;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct EarlyExit {
    /// The first member's own.
    calibration: Calibration,
    /// The outputs that mean aggression.
    aggressive: Vec<usize>,
    /// The log-odds of the thresholds: that of aggression, then each category's.
    thresholds: Vec<f32>,
    pub margin: f32,
}

impl EarlyExit {
    /// From the first member's calibration, and the blend's head.
    pub fn new(calibration: Calibration, head: &Head, margin: f32) -> Self {
        let thresholds = [&head.threshold]
            .into_iter()
            .chain(&head.category_thresholds);
        let thresholds = thresholds.map(|threshold| threshold.clamp(1e-6, 1.0 - 1e-6));
        Self {
            calibration,
            aggressive: head.aggressive.clone(),
            thresholds: thresholds
                .map(|share| (share / (1.0 - share)).ln())
                .collect(),
            margin,
        }
    }

    /// Check one from a file.
    pub fn fits(&self, outputs: Outputs) -> bool {
        self.calibration.fits(1, outputs) && self.thresholds.len() == 1 + outputs.categories
    }

    /// The first member's scores as the blend's.
    pub fn alone(&self, first: &Scores) -> Scores {
        self.calibration.apply(first)
    }

    /// Which of a message's `rows`, the whole's and its parts', the second member reads next.
    ///
    /// The highest row decides an output. So for each that is in doubt, that row comes first, and then
    /// any that is above the rows that have been `asked` about.
    pub fn next_rows(&self, rows: &Scores, asked: &[bool]) -> Vec<usize> {
        let mut next = Vec::new();
        for output in 0..self.thresholds.len() {
            let leads: Vec<f32> = rows.rows().map(|row| self.lead(row, output)).collect();
            let highest = leads.iter().copied().fold(f32::MIN, f32::max);
            if self.is_in_doubt(output, highest) {
                let known = leads.iter().zip(asked).filter(|(_, asked)| **asked);
                let least = known.map(|(lead, _)| *lead).reduce(f32::max);
                let least = least.unwrap_or(highest);
                next.extend((0..rows.len()).filter(|&row| !asked[row] && leads[row] >= least));
            }
        }
        next.sort_unstable();
        next.dedup();
        next
    }

    /// How far a row lies above one of the thresholds.
    fn lead(&self, row: &[f32], output: usize) -> f32 {
        let (classes, categories) = row.split_at(self.calibration.outputs().classes);
        let score = match output.checked_sub(1) {
            Some(category) => categories[category],
            None => log_odds(classes, &self.aggressive),
        };
        score - self.thresholds[output]
    }

    /// The margin is widest below the threshold of aggression, where veiled abuse lies.
    fn is_in_doubt(&self, output: usize, lead: f32) -> bool {
        let half = self.margin / 2.0;
        (if output == 0 { -self.margin } else { -half }..half).contains(&lead)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_parts_that_may_decide_a_doubtful_message_are_read() {
        let outputs = Outputs {
            classes: 2,
            categories: 0,
        };
        let head = Head::new(outputs, vec![1]);
        let exit = EarlyExit::new(head.calibration.clone(), &head, 2.0);
        let next = |leads: [f32; 4], asked: [bool; 4]| {
            exit.next_rows(&Scores::from_rows(2, leads.map(|lead| [0.0, lead])), &asked)
        };
        assert_eq!(next([-1.5, 0.5, -0.5, 0.0], [false; 4]), [1]);
        // The second member has lowered that part below two others.
        let asked = [false, true, false, false];
        assert_eq!(next([-1.5, -1.0, -0.5, 0.0], asked), [2, 3]);
        assert!(next([-1.5, 0.2, -0.5, 0.0], asked).is_empty());
        // One part settles the message, however doubtful the others are.
        assert!(next([-1.5, 3.0, -0.5, 0.0], [false; 4]).is_empty());
    }
}
