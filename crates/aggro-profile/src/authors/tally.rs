//! What is kept of one author's messages. Every part is bounded.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use aggro_corpus::{Feed, Message, Time};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::accounts::Alias;
use super::{Counts, Example};
use crate::Verdict;
use crate::html::excerpt;

const WORST_EXAMPLES: usize = 3;
/// The length of the feeds that profilers usually learn from.
const SAMPLED_MESSAGES: usize = 100;
const MOST_TARGETS: usize = 10_000;

#[derive(Debug, Default)]
pub(super) struct Tally {
    pub counts: Counts,
    /// How many messages have each of the detector's categories, up to the last that occurs.
    pub flagged: Vec<u64>,
    pub worst: Vec<Example>,
    /// The attacks on each target. A mention comes with whom its message answered, since the two
    /// may turn out to be one person.
    pub attacks: HashMap<(Alias, Option<Alias>), u64>,
    pub unlisted_attacks: u64,
    /// The messages that drew the lowest random keys, with their places in the stream.
    sample: BinaryHeap<(u64, u64, String)>,
    /// The latest posting times. Those of the sample would have gaps that the author never left.
    times: BinaryHeap<Reverse<Time>>,
}

impl Tally {
    pub fn add_verdict(&mut self, message: &Message, verdict: &Verdict) {
        for name in verdict.flagged_categories() {
            if let Some(category) = verdict.labels.category_of(name) {
                self.add_flagged(category, 1);
            }
        }
        let is_worse = |kept: &Example| kept.probability < verdict.probability();
        if verdict.is_aggressive() && self.worst.get(WORST_EXAMPLES - 1).is_none_or(is_worse) {
            self.add_example(Example {
                id: message.id.clone(),
                time: message.time,
                text: excerpt(&message.text),
                probability: verdict.probability(),
                categories: verdict.flagged_categories().map(str::to_owned).collect(),
            });
        }
    }

    /// Every message is as likely to stay in the sample, wherever it stands.
    pub fn sample(&mut self, place: u64, text: &str) {
        let key = xxh3_64_with_seed(text.as_bytes(), place);
        let is_full = self.sample.len() >= SAMPLED_MESSAGES;
        if !is_full || self.sample.peek().is_some_and(|highest| key < highest.0) {
            self.add_sampled((key, place, excerpt(text)));
        }
    }

    pub fn add_time(&mut self, time: Time) {
        self.times.push(Reverse(time));
        if self.times.len() > SAMPLED_MESSAGES {
            self.times.pop();
        }
    }

    pub fn is_full(&self) -> bool {
        self.attacks.len() >= MOST_TARGETS
    }

    pub fn add_attack(&mut self, target: Option<Alias>, answered: Option<Alias>) {
        match target.map(|target| (target, answered)) {
            Some(key) if !self.is_full() || self.attacks.contains_key(&key) => {
                *self.attacks.entry(key).or_default() += 1;
            }
            _ => self.unlisted_attacks += 1,
        }
    }

    /// Takes in the counts of another author.
    pub fn add_counts(&mut self, other: &Self) {
        self.counts += other.counts;
        for (category, &count) in other.flagged.iter().enumerate() {
            self.add_flagged(category, count);
        }
    }

    /// Takes in what the same person did under another name.
    pub fn merge(&mut self, other: Self) {
        self.add_counts(&other);
        self.unlisted_attacks += other.unlisted_attacks;
        for (key, count) in other.attacks {
            *self.attacks.entry(key).or_default() += count;
        }
        (other.worst.into_iter()).for_each(|example| self.add_example(example));
        (other.sample.into_iter()).for_each(|sampled| self.add_sampled(sampled));
        (other.times.into_iter()).for_each(|time| self.add_time(time.0));
    }

    /// The sample, in the order of the stream.
    pub fn take_feed(&mut self) -> Feed {
        let mut sample = std::mem::take(&mut self.sample).into_vec();
        sample.sort_unstable_by_key(|&(_, place, _)| place);
        let times = std::mem::take(&mut self.times).into_sorted_vec();
        Feed::new("", sample.into_iter().map(|(.., text)| text))
            .with_times(times.iter().rev().map(|time| time.0.unix_seconds()))
    }

    fn add_flagged(&mut self, category: usize, count: u64) {
        self.flagged.resize(self.flagged.len().max(category + 1), 0);
        self.flagged[category] += count;
    }

    fn add_example(&mut self, example: Example) {
        if self.worst.iter().all(|kept| kept.text != example.text) {
            let place =
                (self.worst).partition_point(|kept| kept.probability >= example.probability);
            self.worst.insert(place, example);
            self.worst.truncate(WORST_EXAMPLES);
        }
    }

    fn add_sampled(&mut self, sampled: (u64, u64, String)) {
        self.sample.push(sampled);
        if self.sample.len() > SAMPLED_MESSAGES {
            self.sample.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_is_bounded_and_fair_to_repeats_and_to_every_stretch() {
        let (mut tally, mut other_name) = (Tally::default(), Tally::default());
        (0..5000).for_each(|place| tally.sample(place, "first"));
        (5000..9000).for_each(|place| tally.sample(place, &format!("middle {place}")));
        (9000..10_000).for_each(|place| other_name.sample(place, "last"));
        tally.merge(other_name);
        let feed = tally.take_feed().tweets;
        let count = |text: &str| feed.iter().filter(|tweet| *tweet == text).count();
        assert_eq!((feed.len(), &feed[0][..]), (SAMPLED_MESSAGES, "first"));
        // Within three standard deviations of 50 and of 10.
        assert!((35..=65).contains(&count("first")) && (1..=19).contains(&count("last")));
    }
}
