//! Extremely randomised trees on feed statistics, for one question.
//!
//! smartcore grows them. They are then copied into flat arrays, which can be checked when a file
//! is read, and walked to see which statistic moved the answer.

use crate::Error;
use aggro_store::{Reader, Stored, Writer};
use serde::Deserialize;
use smartcore::ensemble::extra_trees_regressor::{
    ExtraTreesRegressor, ExtraTreesRegressorParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

/// Added to the share of each answer, so that unanimous trees give finite odds.
const SMOOTHING: f32 = 0.02;

/// Half the usual root of the number of statistics. Trees that differ more lean less on any one
/// habit, which the next fleet of bots may not have.
const TRIED_AT_A_FORK: usize = 4;

/// Where the statistics say little, or the feeds are very many, a tree would have a leaf for nearly
/// every feed. This keeps the model file small and scoring quick.
const MOST_NODES: usize = 800;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Forest {
    roots: Vec<u32>,
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Node {
    /// The share of yes among the training feeds that came here.
    share: f32,
    statistic: u32,
    threshold: f32,
    /// Where a value up to the threshold leads; a higher one leads to the node after. 0 in a leaf.
    child: u32,
}

/// How one forest grows.
#[derive(Clone, Copy)]
pub(crate) struct Growth<'a> {
    /// The places of the statistics that it may test.
    pub columns: &'a [usize],
    pub trees: usize,
    pub least_leaf: usize,
    pub seed: u64,
}

/// The parts of smartcore's serialised forest that are needed. It has no other way to show them.
#[derive(Deserialize)]
struct Grown {
    forest_regressor: GrownForest,
}

#[derive(Deserialize)]
struct GrownForest {
    trees: Vec<GrownTree>,
}

#[derive(Deserialize)]
struct GrownTree {
    nodes: Vec<GrownNode>,
}

#[derive(Deserialize)]
struct GrownNode {
    output: f32,
    split_feature: u32,
    // Naming the usual deserialiser makes a missing field an error, where it would be a leaf.
    #[serde(deserialize_with = "Option::deserialize")]
    split_value: Option<f32>,
    #[serde(deserialize_with = "Option::deserialize")]
    true_child: Option<u32>,
}

type Regressor = ExtraTreesRegressor<f32, f32, DenseMatrix<f32>, Vec<f32>>;

impl Forest {
    /// Doubles the smallest leaf until a trial tree has at most [`MOST_NODES`].
    pub fn fit(rows: &[(&[f32], bool)], mut growth: Growth<'_>) -> Result<Self, Error> {
        let columns = growth.columns;
        let fit = |growth| Self::copy(&grow(rows, growth)?, columns).map_err(Error::learner);
        while fit(Growth { trees: 1, ..growth })?.nodes.len() > MOST_NODES {
            growth.least_leaf *= 2;
        }
        fit(growth)
    }

    fn copy(regressor: &Regressor, columns: &[usize]) -> serde_json::Result<Self> {
        let grown: Grown = serde_json::from_slice(&serde_json::to_vec(regressor)?)?;
        let node = |node: GrownNode| Node {
            share: node.output.clamp(0.0, 1.0),
            statistic: columns[node.split_feature as usize] as u32,
            threshold: node.split_value.unwrap_or(0.0),
            child: node.true_child.unwrap_or(0),
        };
        let trees = grown.forest_regressor.trees.into_iter().map(|tree| Self {
            roots: vec![0],
            nodes: tree.nodes.into_iter().map(node).collect(),
        });
        Ok(Self::join(trees))
    }

    /// One forest with the trees of all.
    pub fn join(forests: impl IntoIterator<Item = Self>) -> Self {
        let mut joined = Self::default();
        for Self { roots, nodes } in forests {
            let offset = joined.nodes.len() as u32;
            joined.roots.extend(roots.iter().map(|root| root + offset));
            joined.nodes.extend(nodes.into_iter().map(|node| Node {
                child: if node.child == 0 {
                    0
                } else {
                    node.child + offset
                },
                ..node
            }));
        }
        joined
    }

    /// The log-odds of yes; 0 if there are no trees.
    pub fn log_odds(&self, statistics: &[f32]) -> f32 {
        log_odds(self.share(statistics, |_, _| {}))
    }

    /// What each statistic adds to the log-odds: the changes of share at the forks that test it,
    /// scaled to sum to the change of log-odds from the roots to the leaves.
    pub fn contributions(&self, statistics: &[f32]) -> Vec<f32> {
        let mut changes = vec![0.0; statistics.len()];
        let end = self.share(statistics, |statistic, change| changes[statistic] += change);
        let trees = self.roots.len().max(1) as f32;
        let moved = changes.iter().sum::<f32>() / trees;
        let slope = if moved.abs() > 1e-4 {
            (log_odds(end) - log_odds(end - moved)) / moved
        } else {
            1.0 / (end + SMOOTHING) + 1.0 / (1.0 - end + SMOOTHING)
        };
        changes
            .iter()
            .map(|change| change * slope / trees)
            .collect()
    }

    /// The mean share of yes in the leaves reached. `fork` hears of each statistic that is tested
    /// on the way, and of the change in share.
    fn share(&self, statistics: &[f32], mut fork: impl FnMut(usize, f32)) -> f32 {
        let leaves = self.roots.iter().map(|&root| {
            let mut node = self.nodes[root as usize];
            while node.child != 0 {
                let statistic = node.statistic as usize;
                let is_higher = statistics[statistic] > node.threshold;
                let next = self.nodes[node.child as usize + usize::from(is_higher)];
                fork(statistic, next.share - node.share);
                node = next;
            }
            node.share - 0.5
        });
        (0.5 + leaves.sum::<f32>() / self.roots.len().max(1) as f32).clamp(0.0, 1.0)
    }

    /// Whether it tests none but the first `count` statistics. Check one from a file.
    pub fn reads_only(&self, count: usize) -> bool {
        (self.nodes.iter()).all(|node| (node.statistic as usize) < count)
    }

    /// Children come after their parents, so every walk ends. Trees share no node, so all the
    /// walks together take no more steps than there are nodes.
    fn is_sound(&self) -> bool {
        let count = self.nodes.len();
        let is_sound = |index: usize, end: usize| {
            let node = self.nodes[index];
            (node.child == 0 || (index + 1..end - 1).contains(&(node.child as usize)))
                && (0.0..=1.0).contains(&node.share)
        };
        let starts = self.roots.iter().map(|&root| root as usize);
        let mut trees = starts.clone().zip(starts.skip(1).chain([count]));
        trees.all(|(start, end)| {
            start < end && end <= count && (start..end).all(|index| is_sound(index, end))
        })
    }
}

fn matrix<'a>(
    rows: impl ExactSizeIterator<Item = &'a [f32]> + Clone,
    columns: &[usize],
) -> Result<DenseMatrix<f32>, Error> {
    let values = (columns.iter()).flat_map(|&column| rows.clone().map(move |row| row[column]));
    DenseMatrix::new(rows.len(), columns.len(), values.collect(), true).map_err(Error::learner)
}

fn grow(rows: &[(&[f32], bool)], growth: Growth<'_>) -> Result<Regressor, Error> {
    let inputs = matrix(rows.iter().map(|&(row, _)| row), growth.columns)?;
    let targets = rows.iter().map(|&(_, answer)| answer.into()).collect();
    let parameters = ExtraTreesRegressorParameters::default()
        .with_n_trees(growth.trees)
        .with_m(TRIED_AT_A_FORK)
        .with_min_samples_leaf(growth.least_leaf)
        .with_min_samples_split(2 * growth.least_leaf)
        .with_seed(growth.seed);
    Regressor::fit(&inputs, &targets, parameters).map_err(Error::learner)
}

fn log_odds(share: f32) -> f32 {
    ((share + SMOOTHING) / (1.0 - share + SMOOTHING)).ln()
}

impl Stored for Forest {
    fn store(&self, out: &mut Writer) {
        let nodes = self.nodes.iter();
        let links: Vec<_> = nodes.clone().flat_map(|n| [n.statistic, n.child]).collect();
        let numbers: Vec<_> = nodes.flat_map(|n| [n.share, n.threshold]).collect();
        out.array("roots", &self.roots);
        out.array("links", &links);
        out.array("numbers", &numbers);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let (links, numbers): (Vec<u32>, Vec<f32>) = (from.array("links")?, from.array("numbers")?);
        let pairs = links.as_chunks().0.iter().zip(numbers.as_chunks().0);
        let nodes = pairs.map(|(&[statistic, child], &[share, threshold])| Node {
            share,
            statistic,
            threshold,
            child,
        });
        let forest = Self {
            roots: from.array("roots")?,
            nodes: nodes.collect(),
        };
        if links.len() != numbers.len() || !forest.is_sound() {
            return Err(from.invalid("the nodes of a forest do not form trees"));
        }
        Ok(forest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::statistics::{COUNT, Statistics, of_the_author};
    use aggro_store::{from_bytes, to_bytes};

    /// Rows of noise, in which statistic 5 decides the answer.
    fn rows() -> Vec<Statistics> {
        let noise = |cell: usize| (cell * cell % 1_009) as f32 / 1_009.0;
        (0..200)
            .map(|row| std::array::from_fn(|column| noise(row * COUNT + column)))
            .collect()
    }

    fn regressor(rows: &[Statistics]) -> Regressor {
        let labelled: Vec<_> = rows.iter().map(|row| (&row[..], row[5] > 0.5)).collect();
        grow(
            &labelled,
            Growth {
                columns: &of_the_author(),
                trees: 20,
                least_leaf: 2,
                seed: 1,
            },
        )
        .unwrap()
    }

    #[test]
    fn the_copy_answers_as_smartcore_does() {
        let rows = rows();
        let regressor = regressor(&rows[..150]);
        let forest = Forest::copy(&regressor, &of_the_author()).unwrap();
        let inputs = matrix(rows.iter().map(|row| &row[..]), &of_the_author()).unwrap();
        for (row, expected) in rows.iter().zip(regressor.predict(&inputs).unwrap()) {
            assert!((forest.log_odds(row) - log_odds(expected)).abs() < 1e-4);
        }
    }

    #[test]
    fn the_deciding_statistic_contributes_most_and_the_contributions_add_up() {
        let mut rows = rows();
        let forest = Forest::copy(&regressor(&rows), &of_the_author()).unwrap();
        rows[0][5] = 1.0;
        let contributions = forest.contributions(&rows[0]);
        assert_eq!(aggro_learn::argmax(&contributions), 5);
        let moved = forest.log_odds(&rows[0]) - log_odds(forest.nodes[0].share);
        assert!((contributions.iter().sum::<f32>() - moved).abs() < 1e-3);
    }

    #[test]
    fn a_node_with_a_renamed_field_is_an_error() {
        let node =
            r#"{"output": 0.5, "split_feature": 0, "split_value": null, "true_child": null}"#;
        assert!(serde_json::from_str::<GrownNode>(node).is_ok());
        assert!(serde_json::from_str::<GrownNode>(&node.replace("true_child", "left")).is_err());
    }

    #[test]
    fn trees_on_noise_stay_small() {
        let noise = |row: usize, column: usize| ((row * COUNT + column).pow(2) % 100_003) as f32;
        let rows: Vec<Statistics> = (0..2_000)
            .map(|row| std::array::from_fn(|column| noise(row, column)))
            .collect();
        let rows: Vec<_> = rows
            .iter()
            .map(|row| &row[..])
            .zip([true, false].into_iter().cycle())
            .collect();
        let forest = Forest::fit(
            &rows,
            Growth {
                columns: &of_the_author(),
                trees: 3,
                least_leaf: 1,
                seed: 0,
            },
        )
        .unwrap();
        assert!((MOST_NODES..4 * MOST_NODES).contains(&forest.nodes.len()));
    }

    #[test]
    fn damaged_trees_are_refused() {
        let sound = Forest::copy(&regressor(&rows()), &of_the_author()).unwrap();
        assert!(sound.reads_only(COUNT) && !sound.reads_only(6));
        let damages: [fn(&mut Forest); 6] = [
            |forest| forest.nodes[1].child = 1,
            |forest| forest.nodes[0].child = forest.nodes.len() as u32 - 1,
            |forest| forest.nodes[2].share = f32::NAN,
            |forest| forest.nodes.clear(),
            |forest| forest.roots[1] = 0,
            |forest| forest.nodes[0].child = forest.roots[1],
        ];
        for damage in damages {
            let mut forest = sound.clone();
            damage(&mut forest);
            assert!(from_bytes::<Forest>(&to_bytes(&forest).unwrap()).is_err());
        }
    }
}
