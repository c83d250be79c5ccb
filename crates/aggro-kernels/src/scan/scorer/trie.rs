//! The distinct steps of some sequences in one direction.

use std::ops::Range;

/// A step: the token that it reads, and the step before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Node {
    pub token: u32,
    pub parent: u32,
}

impl Node {
    /// The parent of a first step.
    pub const START: u32 = u32::MAX;
}

/// Nodes are numbered level by level, and those of one level do not depend on each other.
pub(super) struct Trie {
    pub nodes: Vec<Node>,
    /// Where each level starts, then the total.
    bounds: Vec<usize>,
    /// Each sequence's node at each step, and where each sequence's start.
    paths: Vec<u32>,
    starts: Vec<usize>,
}

impl Trie {
    pub fn new(sequences: &[&[u32]], is_reversed: bool) -> Self {
        let (mut starts, mut tokens) = (Vec::with_capacity(sequences.len()), 0);
        for sequence in sequences {
            starts.push(tokens);
            tokens += sequence.len();
        }
        // In this order, sequences that have read the same so far are neighbours.
        let mut running: Vec<_> = (sequences.iter().zip(&starts))
            .filter(|(sequence, _)| !sequence.is_empty())
            .map(|(&sequence, &start)| (sequence, start, Node::START))
            .collect();
        match is_reversed {
            true => running.sort_unstable_by(|a, b| a.0.iter().rev().cmp(b.0.iter().rev())),
            false => running.sort_unstable_by_key(|each| each.0),
        }

        let (mut nodes, mut paths) = (Vec::with_capacity(tokens), vec![0; tokens]);
        let mut bounds = vec![0];
        while !running.is_empty() {
            let step = bounds.len() - 1;
            running.retain_mut(|(sequence, start, parent)| {
                let left = sequence.len() - 1 - step;
                let node = Node {
                    token: sequence[if is_reversed { left } else { step }],
                    parent: *parent,
                };
                if nodes.last() != Some(&node) {
                    nodes.push(node);
                }
                *parent = nodes.len() as u32 - 1;
                paths[*start + step] = *parent;
                left > 0
            });
            bounds.push(nodes.len());
        }
        Self {
            nodes,
            bounds,
            paths,
            starts,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn levels(&self) -> impl Iterator<Item = Range<usize>> {
        self.bounds.windows(2).map(|pair| pair[0]..pair[1])
    }

    #[inline(always)]
    pub fn node(&self, sequence: usize, step: usize) -> usize {
        self.paths[self.starts[sequence] + step] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_shares_the_steps_of_the_end_that_it_lies_at() {
        let sequences: [&[u32]; 4] = [&[1, 2, 3, 4, 5], &[4, 5], &[], &[1, 2, 3]];
        let [ahead, back] = [false, true].map(|reversed| Trie::new(&sequences, reversed));
        assert_eq!((ahead.len(), back.len()), (5 + 2, 5 + 3));
        assert_eq!(ahead.node(3, 2), ahead.node(0, 2));
        assert_eq!(back.node(1, 1), back.node(0, 1));
    }
}
