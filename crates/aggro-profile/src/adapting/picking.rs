//! Chooses the texts whose labels would teach a detector most.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use aggro_learn::{Examples, logit};
use aggro_text::{Document, Kind, Tokenizer, has_content};

use crate::model::check_lengths;
use crate::training::partial_targets;
use crate::{Detector, Result};

/// How many of the most doubtful texts are looked at for each one that is picked.
const CANDIDATES: usize = 20;

impl Detector {
    /// The places of the `count` texts most worth labelling, the best first.
    ///
    /// They are those nearest its threshold, with words that those before them lack. No two are
    /// copies, retweets or near-copies, and none is blank, foreign, or decided by a rule or a
    /// correction, so there may be fewer.
    pub fn pick(&self, texts: &[impl AsRef<str>], count: usize) -> Result<Vec<usize>> {
        self.0.require_aggressive()?;
        let documents = Vec::from_iter(texts.iter().map(|text| Document::Tweet(text.as_ref())));
        check_lengths(&documents, |place| (place + 1).to_string())?;
        let examples = Examples::of(documents, partial_targets(vec![0; texts.len()], 2)?)?;
        let groups = examples.targets().groups();
        let mut seen = HashSet::new();
        let distinct: Vec<(usize, &str)> = (texts.iter().map(AsRef::as_ref).enumerate())
            .filter(|&(place, text)| has_content(text) && seen.insert(groups[place]))
            .collect();

        let verdicts = self.detect_batch(&Vec::from_iter(distinct.iter().map(|each| each.1)));
        let mut doubts: Vec<(f32, usize)> = (verdicts.iter().zip(&distinct))
            .filter(|(verdict, _)| {
                !verdict.is_foreign() && !verdict.is_corrected() && verdict.rule().is_none()
            })
            .map(|(verdict, &(place, _))| {
                let distance = logit(verdict.probability()) - logit(self.threshold());
                (1.0 / (distance / 2.0).cosh().powi(2), place)
            })
            .collect();
        doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
        doubts.truncate(count.saturating_mul(CANDIDATES));
        let candidates = doubts
            .iter()
            .map(|&(doubt, place)| (doubt, texts[place].as_ref()));
        Ok(varied(candidates, count)
            .map(|each| doubts[each].1)
            .collect())
    }
}

/// Greedily, by each text's worth times how new its words still are. That only falls, so a text is
/// judged again only when it comes to the top.
fn varied<'a>(
    candidates: impl Iterator<Item = (f32, &'a str)>,
    count: usize,
) -> impl Iterator<Item = usize> {
    let mut numbers = HashMap::<String, usize>::new();
    let mut words_of = |text| -> Vec<usize> {
        let tokens = Tokenizer::Tweet.tokenize(text);
        let words = tokens
            .iter()
            .filter(|token| token.kind != Kind::Punctuation);
        let number = |word: &str| {
            let next = numbers.len();
            *numbers.entry(word.to_owned()).or_insert(next)
        };
        words.map(|token| token.text).map(number).collect()
    };
    let texts: Vec<_> = candidates
        .map(|(worth, text)| (worth, words_of(text)))
        .collect();
    let mut uses = vec![0.0f32; numbers.len()];
    // The bits of positive numbers sort as the numbers do.
    let mut queue = BinaryHeap::from_iter(
        (texts.iter().enumerate()).map(|(place, text)| (text.0.to_bits(), Reverse(place))),
    );
    let next = move || loop {
        let (earlier, Reverse(place)) = queue.pop()?;
        let (worth, words) = &texts[place];
        let novelty: f32 = words
            .iter()
            .map(|&word| 1.0 / (1.0 + uses[word]).sqrt())
            .sum();
        let gain = (worth * novelty / words.len().max(1) as f32).to_bits();
        if gain >= earlier {
            words.iter().for_each(|&word| uses[word] += 1.0);
            return Some(place);
        }
        queue.push((gain, Reverse(place)));
    };
    std::iter::from_fn(next).take(count)
}
