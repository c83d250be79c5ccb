//! The features of a token in its sentence, as integers.
//!
//! A feature is a template's number in the top byte and its values packed below, with no hashing.
//! Model files hold these integers: never renumber a template or change how it packs.

use aggro_text::{Case, Kind};

use super::dictionary::{Dictionary, Usage};
use super::forms::{Form, TweetTag, tweet_tags};
use crate::{CoarseTag, FineTag};

/// The most features that one token has.
pub(super) const MOST_FEATURES: usize = 40;

/// Bits for each value of a feature that joins two.
const HALF_BITS: u32 = 28;
const VALUE_BYTES: usize = 7;
const UNKNOWN_WORD: u32 = (1 << HALF_BITS) - 1;

const LONGEST_SUFFIX: usize = 5;
const LONGEST_PREFIX: usize = 3;
const LONGEST_ENDING: usize = 3;

/// All that the features need of one token.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Clues {
    /// The token's place among all the tokens, those that stand aside included.
    pub position: usize,
    /// Its id in the dictionary.
    pub word: Option<u32>,
    pub usage: Usage,
    shape: u32,
    ends_sentence: bool,
    /// Of one character, of two, and so on; zero where there is none.
    suffixes: [u64; LONGEST_SUFFIX],
    prefixes: [u64; LONGEST_PREFIX],
    /// An ending whose removal leaves a known word, with that word's commonest tag.
    stem: u64,
}

/// Stands in for the neighbours beyond a sentence's ends.
const EDGE: Clues = Clues {
    position: 0,
    word: Some(UNKNOWN_WORD - 1),
    usage: Usage {
        usual: 1 << CoarseTag::COUNT,
        commonest: 31,
        familiar: true,
        settled: None,
    },
    shape: 0xff,
    ends_sentence: false,
    suffixes: [0; LONGEST_SUFFIX],
    prefixes: [0; LONGEST_PREFIX],
    stem: 0,
};

/// Looks words up. In training, `usages` hides what the sentence at hand would give away.
#[derive(Clone, Copy)]
pub(super) struct Knowledge<'a> {
    pub dictionary: &'a Dictionary,
    pub usages: &'a [Usage],
}

impl Knowledge<'_> {
    /// Appends the clues of the tokens that belong to sentences, and reports the others to `aside`.
    pub fn gather(
        self,
        forms: &[Form<&str>],
        clues: &mut Vec<Clues>,
        mut aside: impl FnMut(usize, TweetTag),
    ) {
        for (position, (form, rule)) in forms.iter().zip(tweet_tags(forms)).enumerate() {
            match rule {
                Some(tag) if tag.stands_aside() => aside(position, tag),
                Some(tag) => clues.push(Clues {
                    position,
                    usage: Usage::fixed(tag.coarse(), tag.fine()),
                    shape: shape("name", Kind::Word, Case::Capitalized),
                    ..Clues::default()
                }),
                None => clues.push(self.clues(position, form)),
            }
        }
    }

    fn look_up(self, word: &str) -> Option<(u32, Usage)> {
        let id = self.dictionary.id(word)?;
        Some((id, self.usages[id as usize])).filter(|(_, usage)| usage.usual != 0)
    }

    fn clues(self, position: usize, form: &Form<&str>) -> Clues {
        let text = form.word();
        let known = self.look_up(text);
        let mut clues = Clues {
            position,
            word: known.map(|(id, _)| id),
            usage: known.map(|(_, usage)| usage).unwrap_or_default(),
            shape: shape(text, form.kind, form.case),
            ends_sentence: text.bytes().all(|byte| matches!(byte, b'.' | b'!' | b'?')),
            ..Clues::default()
        };
        if clues.usage.familiar {
            return clues;
        }
        let starts = || text.char_indices().map(|(start, _)| start);
        for (suffix, start) in clues.suffixes.iter_mut().zip(starts().rev()) {
            *suffix = pack(&text[start..]);
        }
        for (prefix, end) in clues.prefixes.iter_mut().zip(starts().skip(1)) {
            *prefix = pack(&text[..end]);
        }
        clues.stem = (starts().rev().take(LONGEST_ENDING).filter(|&end| end >= 3))
            .find_map(|end| {
                let (_, usage) = self.look_up(&text[..end])?;
                Some(pack(&text[end..]) << 8 | u64::from(usage.commonest))
            })
            .unwrap_or_default();
        clues
    }
}

/// The bytes of a short text as one value, or zero if they do not fit.
fn pack(text: &str) -> u64 {
    if text.len() > VALUE_BYTES {
        return 0;
    }
    text.bytes()
        .fold(0, |packed, byte| packed << 8 | u64::from(byte))
}

fn shape(text: &str, kind: Kind, case: Case) -> u32 {
    let class = match (kind, case) {
        (Kind::Number, _) => 3,
        (Kind::Punctuation, _) => 4,
        (_, Case::Lower) => 0,
        (_, Case::Capitalized) => 1,
        (_, Case::Upper) => 2,
    };
    text.bytes().fold(class, |shape, byte| match byte {
        b'0'..=b'9' => shape | 1 << 3,
        b'-' => shape | 1 << 4,
        b'.' | b'@' | b'/' | b'_' => shape | 1 << 5,
        _ => shape,
    })
}

/// The features of one token. The fine tag is chosen on the first few alone.
pub(super) struct Features {
    values: [u64; MOST_FEATURES],
    len: usize,
    fine_len: usize,
}

impl Features {
    pub fn all(&self) -> &[u64] {
        &self.values[..self.len]
    }

    pub fn for_fine_tag(&self) -> &[u64] {
        &self.values[..self.fine_len]
    }

    fn one(&mut self, template: u8, value: u64) {
        let bits = 8 * VALUE_BYTES;
        self.values[self.len] = u64::from(template) << bits | value & ((1 << bits) - 1);
        self.len += 1;
    }

    fn two(&mut self, template: u8, first: u32, second: u32) {
        self.one(template, u64::from(first) << HALF_BITS | u64::from(second));
    }

    fn fill(&mut self, around: [&Clues; 5], history: History, capitals: u32) {
        let [before_last, last, this, next, after_next] = around;
        let word = |clues: &Clues| clues.word.unwrap_or(UNKNOWN_WORD);
        let usual = |clues: &Clues| clues.usage.usual;
        let likely = |clues: &Clues| u32::from(clues.usage.commonest);
        let [last_tag, tag_before] = history.coarse;
        self.len = 0;

        self.one(0, 0);
        self.two(1, word(this), 0);
        self.two(
            2,
            this.shape,
            u32::from(last_tag == 0) | u32::from(this.word.is_some()) << 1,
        );
        self.two(3, history.fine, 0);
        self.two(4, last_tag, tag_before);
        self.two(5, word(last), 0);
        self.two(6, word(before_last), 0);
        self.two(7, word(next), 0);
        self.two(8, usual(next), 0);
        for (template, &suffix) in (9..)
            .zip(&this.suffixes)
            .filter(|(_, suffix)| **suffix != 0)
        {
            self.one(template, suffix);
        }
        self.fine_len = self.len;

        self.two(
            14,
            usual(this),
            likely(this) << 1 | u32::from(this.usage.familiar),
        );
        self.two(15, likely(this), this.shape << 2 | capitals);
        self.two(16, last_tag, usual(this));
        self.two(17, last_tag, likely(next));
        self.two(18, usual(this), likely(next));
        self.two(19, likely(next), likely(after_next));
        self.two(20, last.shape << 8 | this.shape, next.shape);
        if let Some(id) = this.word {
            self.two(21, id, last_tag);
            self.two(22, id, likely(next));
            self.two(23, id, this.shape);
        }
        if this.usage.familiar {
            self.two(24, word(this), word(last));
            self.two(25, word(this), word(next));
            self.two(26, word(this), likely(next) << 8 | likely(after_next));
        } else {
            self.one(27, this.stem);
            self.one(28, this.suffixes[1] << 8 | u64::from(this.shape));
            self.one(29, this.suffixes[1] << 8 | u64::from(last_tag));
            for (template, &prefix) in (30..).zip(&this.prefixes) {
                self.one(template, prefix);
            }
        }
        if !next.usage.familiar {
            self.one(33, next.suffixes[1]);
            self.one(34, next.suffixes[2]);
        }
    }
}

/// The tags just given, each one more than its index; zero before the sentence's start.
#[derive(Clone, Copy, Default)]
struct History {
    coarse: [u32; 2],
    fine: u32,
}

/// Goes through the tokens from left to right. `choose` gets a token's features, or its tag if that
/// is settled, and returns the tags that later tokens will see.
pub(super) fn walk(
    clues: &[Clues],
    mut choose: impl FnMut(&Clues, Result<FineTag, &Features>) -> (CoarseTag, FineTag),
) {
    let mut features = Features {
        values: [0; MOST_FEATURES],
        len: 0,
        fine_len: 0,
    };
    // A tweet may hold several sentences, and treebanks teach one at a time.
    for sentence in clues.split_inclusive(|clues| clues.ends_sentence) {
        // Capitals say little in a headline, and their absence little where there are none.
        let capitalized = sentence
            .iter()
            .filter(|clues| matches!(clues.shape & 7, 1 | 2))
            .count();
        let lower = sentence.iter().filter(|clues| clues.shape & 7 == 0).count();
        let capitals = u32::from(capitalized > 0) + u32::from(capitalized > lower);
        let mut history = History::default();
        for (index, this) in sentence.iter().enumerate() {
            let question = this.usage.settled.ok_or_else(|| {
                let at = |offset| {
                    sentence
                        .get(index.wrapping_add_signed(offset))
                        .unwrap_or(&EDGE)
                };
                features.fill([-2, -1, 0, 1, 2].map(at), history, capitals);
                &features
            });
            let (coarse, fine) = choose(this, question);
            history = History {
                coarse: [coarse.index() as u32 + 1, history.coarse[0]],
                fine: u32::from(fine.0) + 1,
            };
        }
    }
}
