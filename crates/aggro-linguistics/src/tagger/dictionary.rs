//! The words of the treebanks, with the tags and lemmas that each had.

use std::cmp::Reverse;

use aggro_store::{Reader, Stored, Writer};
use rustc_hash::FxHashMap;

use super::tag_set::TagSet;
use crate::{CoarseTag, FineTag};

/// A word seen this often needs no help from its prefixes and suffixes.
const FAMILIAR_COUNT: u64 = 8;

/// A word seen this often, always with one fine tag, gets that tag without being scored.
const SETTLED_COUNT: u64 = 20;

/// A coarse tag that a word has less than once in this many times is not among its usual ones.
const RARE_ONE_IN: u64 = 20;

/// One way in which a word was annotated.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Reading {
    pub tag: FineTag,
    /// As the treebank spells it; empty where it gives none.
    pub lemma: String,
    pub count: u32,
}

/// What a word's readings say of its tag.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Usage {
    /// A bit for each usual coarse tag; zero for a word never seen.
    pub usual: u32,
    /// One more than the index of the commonest coarse tag; zero for a word never seen.
    pub commonest: u8,
    pub familiar: bool,
    pub settled: Option<FineTag>,
}

impl Usage {
    pub fn of(counts: impl Iterator<Item = (FineTag, u32)> + Clone, tags: &TagSet) -> Self {
        let mut by_coarse = [0; CoarseTag::COUNT];
        for (tag, count) in counts.clone() {
            by_coarse[tags.coarse(tag).index()] += u64::from(count);
        }
        let total: u64 = by_coarse.iter().sum();
        let mut seen = counts.filter(|&(_, count)| count > 0).map(|(tag, _)| tag);
        let Some(first) = seen.next() else {
            return Self::default();
        };
        let indices = 0..CoarseTag::COUNT;
        let usual = indices
            .clone()
            .filter(|&index| by_coarse[index] * RARE_ONE_IN >= total);
        Self {
            usual: usual.map(|index| 1 << index).sum(),
            commonest: indices
                .max_by_key(|&index| by_coarse[index])
                .map_or(0, |i| i as u8 + 1),
            familiar: total >= FAMILIAR_COUNT,
            settled: (total >= SETTLED_COUNT && seen.all(|tag| tag == first)).then_some(first),
        }
    }

    /// The usage of a token that has this tag by rule.
    pub fn fixed(coarse: CoarseTag, fine: FineTag) -> Self {
        let index = coarse.index() as u8;
        Self {
            usual: 1 << index,
            commonest: index + 1,
            familiar: true,
            settled: Some(fine),
        }
    }
}

/// A word and its readings, commonest first.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub word: String,
    pub readings: Vec<Reading>,
}

/// The entries in alphabetical order. An entry's place is the word's id in the features.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Dictionary {
    entries: Vec<Entry>,
    ids: FxHashMap<Box<str>, u32>,
}

impl Dictionary {
    /// Counts occurrences of a word with a tag and a lemma.
    pub fn count<'a>(occurrences: impl Iterator<Item = (&'a str, FineTag, &'a str)>) -> Self {
        let mut occurrences: Vec<_> = occurrences.collect();
        occurrences.sort_unstable();
        let entries = occurrences.chunk_by(|a, b| a.0 == b.0).map(|of_word| {
            let mut readings: Vec<Reading> = (of_word.chunk_by(|a, b| a == b))
                .map(|same| Reading {
                    tag: same[0].1,
                    lemma: same[0].2.to_owned(),
                    count: same.len() as u32,
                })
                .collect();
            readings.sort_by_key(|reading| Reverse(reading.count));
            Entry {
                word: of_word[0].0.to_owned(),
                readings,
            }
        });
        Self::new(entries.collect())
    }

    fn new(entries: Vec<Entry>) -> Self {
        let ids = entries
            .iter()
            .map(|entry| entry.word.as_str().into())
            .zip(0..)
            .collect();
        Self { entries, ids }
    }

    pub fn id(&self, word: &str) -> Option<u32> {
        self.ids.get(word).copied()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Each word's usage, by id.
    pub fn usages(&self, tags: &TagSet) -> Vec<Usage> {
        let usage =
            |entry: &Entry| Usage::of(entry.readings.iter().map(|r| (r.tag, r.count)), tags);
        self.entries.iter().map(usage).collect()
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.entries.iter().flat_map(|entry| &entry.readings)
    }
}

impl Stored for Dictionary {
    fn store(&self, out: &mut Writer) {
        let sizes: Vec<u32> = self
            .entries
            .iter()
            .map(|e| e.readings.len() as u32)
            .collect();
        out.strings("words", self.entries.iter().map(|entry| &entry.word));
        out.array("sizes", &sizes);
        out.array(
            "tags",
            &self
                .readings()
                .map(|reading| reading.tag.0)
                .collect::<Vec<_>>(),
        );
        out.array(
            "counts",
            &self
                .readings()
                .map(|reading| reading.count)
                .collect::<Vec<_>>(),
        );
        out.strings("lemmas", self.readings().map(|reading| &reading.lemma));
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let words = from.strings("words")?;
        let sizes = from.array::<u32>("sizes")?;
        let tags = from.array::<u16>("tags")?;
        let counts = from.array::<u32>("counts")?;
        let lemmas = from.strings("lemmas")?;
        let total: u64 = sizes.iter().copied().map(u64::from).sum();
        if words.len() != sizes.len()
            || [tags.len(), counts.len(), lemmas.len()]
                .iter()
                .any(|&len| len as u64 != total)
        {
            return Err(from.invalid("the tagger's words do not match their tags and lemmas"));
        }
        let mut readings =
            (tags.into_iter().zip(counts).zip(lemmas)).map(|((tag, count), lemma)| Reading {
                tag: FineTag(tag),
                lemma,
                count,
            });
        let entries = words.into_iter().zip(sizes).map(|(word, size)| Entry {
            word,
            readings: readings.by_ref().take(size as usize).collect(),
        });
        Ok(Self::new(entries.collect()))
    }
}
