//! Lemmas: from the dictionary for a known word, by analogy of endings for any other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::dictionary::Dictionary;
use super::tag_set::TagSet;
use crate::{CoarseTag, FineTag};

/// The longest ending, in characters, by which words are compared.
const LONGEST_ENDING: usize = 8;

/// How many edits an ending keeps.
const EDITS_AN_ENDING: usize = 3;

/// Turns a word into its lemma: `tried` loses 3 bytes and gains `y`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    cut: usize,
    add: Box<str>,
}

impl Edit {
    fn between(word: &str, lemma: &str) -> Self {
        let pairs = word.chars().zip(lemma.chars());
        let shared: usize = pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum();
        Self {
            cut: word.len() - shared,
            add: lemma[shared..].into(),
        }
    }

    /// The word must end with an ending that this edit was learnt for.
    fn apply(&self, word: &str, out: &mut String) {
        out.push_str(&word[..word.len() - self.cut]);
        out.push_str(&self.add);
    }
}

#[derive(Debug, Clone, PartialEq)]
struct KnownLemma {
    tag: FineTag,
    coarse: CoarseTag,
    lower: Box<str>,
    spelled: Box<str>,
}

/// All of it follows from the dictionary, so none of it is stored.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Lemmatizer {
    /// By word id, commonest first.
    known: Vec<Vec<KnownLemma>>,
    /// By fine tag, the commonest edits of the words with each ending.
    endings: Vec<FxHashMap<Box<str>, Vec<Edit>>>,
    /// For each lemma, a bit for each coarse tag that it had.
    attested: FxHashMap<Box<str>, u32>,
    /// Whether the treebanks keep the capitals of proper nouns in their lemmas.
    names_keep_capitals: bool,
}

impl Lemmatizer {
    pub fn new(dictionary: &Dictionary, tags: &TagSet) -> Self {
        let mut known = Vec::new();
        let mut votes = vec![FxHashMap::<&str, BTreeMap<Edit, u32>>::default(); tags.names().len()];
        let mut attested = FxHashMap::<Box<str>, u32>::default();
        for entry in dictionary.entries() {
            let readings = entry
                .readings
                .iter()
                .filter(|reading| !reading.lemma.is_empty());
            let lemmas: Vec<KnownLemma> = readings
                .map(|reading| KnownLemma {
                    tag: reading.tag,
                    coarse: tags.coarse(reading.tag),
                    lower: reading.lemma.to_lowercase().into(),
                    spelled: reading.lemma.as_str().into(),
                })
                .collect();
            for lemma in &lemmas {
                *attested.entry(lemma.lower.clone()).or_default() |= 1 << lemma.coarse.index();
                let edit = Edit::between(&entry.word, &lemma.lower);
                for ending in endings(&entry.word).filter(|ending| ending.len() >= edit.cut) {
                    let tally = votes[lemma.tag.index()].entry(ending).or_default();
                    *tally.entry(edit.clone()).or_default() += 1;
                }
            }
            known.push(lemmas);
        }
        let names = known
            .iter()
            .flatten()
            .filter(|lemma| lemma.coarse == CoarseTag::ProperNoun);
        let capitalized = names
            .clone()
            .filter(|lemma| lemma.lower != lemma.spelled)
            .count();
        let names_keep_capitals = 2 * capitalized > names.count();
        Self {
            known,
            endings: votes.into_iter().map(elect).collect(),
            attested,
            names_keep_capitals,
        }
    }

    fn look_up(&self, id: Option<u32>, coarse: CoarseTag, tag: FineTag) -> Option<&KnownLemma> {
        let lemmas = &self.known[id? as usize];
        let same_tag = lemmas.iter().find(|lemma| lemma.tag == tag);
        same_tag.or_else(|| lemmas.iter().find(|lemma| lemma.coarse == coarse))
    }

    /// Appends the lemma, in lower case, of a word with this dictionary id.
    pub fn write(
        &self,
        word: &str,
        id: Option<u32>,
        (coarse, tag): (CoarseTag, FineTag),
        out: &mut String,
    ) {
        if let Some(lemma) = self.look_up(id, coarse, tag) {
            return out.push_str(&lemma.lower);
        }
        let by_ending = &self.endings[tag.index()];
        if by_ending.is_empty() {
            return out.push_str(word);
        }
        // The longest ending decides, unless another edit leads to a lemma that exists: `making`
        // gives `make` even if the other words in `-king` only lose their `ing`.
        let start = out.len();
        let mut first = None;
        for edit in endings(word)
            .filter_map(|ending| by_ending.get(ending))
            .flatten()
        {
            edit.apply(word, out);
            if self
                .attested
                .get(&out[start..])
                .is_some_and(|bits| bits >> coarse.index() & 1 == 1)
            {
                return;
            }
            out.truncate(start);
            first.get_or_insert(edit);
        }
        match first {
            Some(edit) => edit.apply(word, out),
            None => out.push_str(word),
        }
    }

    /// A lemma from [`write`](Self::write) with the capitals that the treebanks would give it.
    pub fn spell(
        &self,
        lemma: &str,
        written: &str,
        id: Option<u32>,
        (coarse, tag): (CoarseTag, FineTag),
    ) -> String {
        if let Some(known) = self.look_up(id, coarse, tag) {
            return known.spelled.to_string();
        }
        if coarse != CoarseTag::ProperNoun || !self.names_keep_capitals {
            return lemma.to_owned();
        }
        let mut written = written.chars();
        let as_written = |letter| {
            written
                .next()
                .filter(|original| original.to_lowercase().eq([letter]))
                .unwrap_or(letter)
        };
        lemma.chars().map(as_written).collect()
    }
}

/// A word's endings, longest first. They leave it two characters, so an edit never takes it whole.
fn endings(word: &str) -> impl Iterator<Item = &str> {
    let skipped = word.chars().count().saturating_sub(LONGEST_ENDING).max(2);
    word.char_indices()
        .skip(skipped)
        .map(|(start, _)| &word[start..])
}

/// The commonest edits of each ending; nothing for a tag whose words are their own lemmas.
fn elect(votes: FxHashMap<&str, BTreeMap<Edit, u32>>) -> FxHashMap<Box<str>, Vec<Edit>> {
    let changes = |edit: &Edit| edit.cut > 0 || !edit.add.is_empty();
    let winners = votes.into_iter().map(|(ending, tally)| {
        let mut edits: Vec<(Edit, u32)> = tally.into_iter().collect();
        edits.sort_by_key(|&(_, count)| Reverse(count));
        (
            ending.into(),
            edits
                .into_iter()
                .take(EDITS_AN_ENDING)
                .map(|(edit, _)| edit)
                .collect(),
        )
    });
    let winners: FxHashMap<_, Vec<Edit>> = winners.collect();
    if winners.values().flatten().any(changes) {
        winners
    } else {
        FxHashMap::default()
    }
}
