//! Cuts letters that run together into words.
//!
//! Each reading has a cost in bits: by Zipf's law for known words, and by its spelling for an
//! unknown one.

use std::ops::Range;

use super::LONGEST_WORD;
use super::letters::is_noise;
use super::vocabulary::Vocabulary;

/// The most letters that are cut as joined words.
pub(super) const LONGEST_JOINED: usize = 64;
/// A word of fewer letters may as well be a prefix or an ending.
const LONG: usize = 4;
/// The rank below which a word of one, two, three or more letters is looked for inside another.
/// Nearly any syllable is a word somewhere in a large vocabulary.
const RAREST_PART: [usize; LONG] = [100, 300, 2_000, 20_000];
/// Articles, pronouns and the like rank below this.
const COMMONEST: usize = 100;
/// Words that also open and close many longer ones.
const PREFIXES: &str = "after ante anti auto back con contra de des dis down entre in inter mega micro \
    mini mis multi orto out over para pedo post pre pro pseudo re sobre sub super tele trans ultra un under";
const SUFFIXES: &str = "able ando arse arte dora fully hood las less like list lista listas los mente \
    miento ship";
/// By how many bits words must beat one unknown word: in a hashtag, elsewhere, if the first of them
/// is short, and if they are only two, as most compounds are.
const PHRASE_MARGIN: f32 = 1.0;
const MARGIN: f32 = 6.0;
const SHORT_START_MARGIN: f32 = 9.0;
const PAIR_MARGIN: f32 = 15.0;
/// How many of the first words teach spelling.
const SPELLING_WORDS: usize = 16_000;
const FILTER_BYTES: usize = 1 << 17;
/// The two flags of an entry of the filter.
const STARTS_WORD: u8 = 1;
const IS_WORD: u8 = 2;
/// `a` to `z`, any other letter, and a word's edge.
const SYMBOLS: usize = 28;
const EDGE: usize = SYMBOLS - 1;

/// What letters are likely to be, before they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prior {
    /// Several words: a hashtag, or syllables.
    Phrase,
    /// A word that the vocabulary lacks.
    Word,
    /// A name, or a rare word that the vocabulary has.
    Name,
}

/// The cost of a known word.
pub(super) fn word_bits(rank: usize) -> f32 {
    3.0 + ((rank + 1) as f32).log2()
}

/// Cuts spaced letters into the likeliest words, known or not. Letter `n` starts at `starts[n]`.
pub(super) fn spaced(vocabulary: &Vocabulary, plain: &str, starts: &[usize]) -> Vec<Range<usize>> {
    let bits = |run: Range<usize>| {
        let letters = &plain[starts[run.start]..starts[run.end]];
        match (vocabulary.rank(letters), run.len()) {
            (Some(rank), length) if length == 1 || length >= LONG || is_part(rank, letters) => {
                word_bits(rank)
            }
            (_, 1) => 11.0,
            (_, length) => 8.0 + 3.0 * length.max(LONG) as f32,
        }
    };
    let count = starts.len() - 1;
    let cheapest = cheapest(count, f32::INFINITY, |start, offer| {
        (start + 1..=count.min(start + LONGEST_WORD)).for_each(|end| offer(end, bits(start..end)));
    });
    cheapest.unwrap_or_default().0
}

/// Tells joined words from one unknown word.
#[derive(Clone, Debug)]
pub(super) struct Cutter {
    /// The cost of each letter after two others.
    trigram_bits: Box<[f32]>,
    /// By hash, whether letters may be a word that is looked for inside others, or its start.
    /// It spares nearly all look-ups.
    filter: Box<[u8]>,
}

impl Cutter {
    pub(super) fn new(vocabulary: &Vocabulary) -> Self {
        let mut filter: Box<[u8]> = vec![0; FILTER_BYTES].into();
        for (rank, word) in vocabulary
            .plain_words()
            .enumerate()
            .take(RAREST_PART[LONG - 1])
        {
            if is_part(rank, word) {
                let mut hash = 0;
                for &byte in word.as_bytes() {
                    hash = extend_hash(hash, byte);
                    let (slot, shift) = filter_place(hash);
                    filter[slot] |= STARTS_WORD << shift;
                }
                let (slot, shift) = filter_place(hash);
                filter[slot] |= IS_WORD << shift;
            }
        }
        Self {
            trigram_bits: learn_spelling(vocabulary),
            filter,
        }
    }

    /// The known words that `plain` joins, if that is far likelier than one word. They are runs of
    /// its letters or syllables, of which number `n` starts at `starts[n]`.
    pub(super) fn joined(
        &self,
        vocabulary: &Vocabulary,
        plain: &str,
        starts: &[usize],
        prior: Prior,
    ) -> Option<Vec<Range<usize>>> {
        if is_noise(plain) {
            return None;
        }
        let spelling = trigrams(plain)
            .map(|trigram| self.trigram_bits[trigram])
            .sum::<f32>();
        let least = if prior == Prior::Phrase {
            PHRASE_MARGIN
        } else {
            MARGIN
        };
        let part = |run: &Range<usize>| {
            let letters = &plain[starts[run.start]..starts[run.end]];
            let rank = vocabulary.rank(letters)?;
            (is_part(rank, letters) && letters.len() < plain.len())
                .then_some(Part { letters, rank })
        };
        let words_from = |start: usize, offer: &mut dyn FnMut(usize, f32)| {
            let mut hash = 0;
            for end in start + 1..starts.len() {
                let bytes = &plain.as_bytes()[starts[end - 1]..starts[end]];
                hash = bytes.iter().copied().fold(hash, extend_hash);
                let (slot, shift) = filter_place(hash);
                let flags = self.filter[slot] >> shift;
                if flags & STARTS_WORD == 0 {
                    break;
                }
                if flags & IS_WORD != 0
                    && let Some(part) = part(&(start..end))
                {
                    offer(end, word_bits(part.rank));
                }
            }
        };
        let (runs, bits) = cheapest(starts.len() - 1, spelling - least, words_from)?;
        let parts: Vec<_> = runs.iter().filter_map(part).collect();
        (spelling - bits >= margin(&parts, prior)?).then_some(runs)
    }
}

fn extend_hash(hash: u32, byte: u8) -> u32 {
    (hash.rotate_left(15) ^ u32::from(byte)).wrapping_mul(0x9e37_79b1)
}

/// The byte of the filter that holds a hash's flags, and their shift.
fn filter_place(hash: u32) -> (usize, u32) {
    let shift = 32 - FILTER_BYTES.ilog2();
    ((hash >> shift) as usize, (hash >> (shift - 2) & 3) * 2)
}

/// Whether a word is looked for inside others.
pub(super) fn is_part(rank: usize, word: &str) -> bool {
    let is_consonant = matches!(word.as_bytes(), [letter] if !b"aeiouy".contains(letter));
    rank < RAREST_PART[word.len().clamp(1, LONG) - 1] && !is_consonant
}

struct Part<'a> {
    letters: &'a str,
    rank: usize,
}

/// By how many bits these words must beat one unknown word. None will do if they may be a stem with
/// its prefix and its ending, as `com-puta-dora` and `maricon-da` are.
fn margin(parts: &[Part<'_>], prior: Prior) -> Option<f32> {
    let [first, inner @ .., last] = parts else {
        return None;
    };
    let is_long = |part: &Part<'_>| part.letters.len() >= LONG;
    let is_among = |list: &str, part: &Part<'_>| list.split(' ').any(|word| word == part.letters);
    let is_phrase = prior == Prior::Phrase;
    let ends_well =
        is_long(last) || (last.letters.len() == LONG - 1 && (is_phrase || last.rank < COMMONEST));
    let has_short_link = !inner.iter().all(is_long);
    let starts_well =
        is_long(first) || has_short_link || (is_phrase && first.rank < COMMONEST && is_long(last));
    let has_affix =
        is_among(SUFFIXES, last) || (is_among(PREFIXES, first) && !(is_phrase && has_short_link));
    if !starts_well || !ends_well || has_affix || !parts.iter().any(is_long) {
        return None;
    }
    match prior {
        Prior::Phrase => Some(PHRASE_MARGIN),
        Prior::Word if inner.is_empty() => Some(PAIR_MARGIN),
        // Many names are two words: Matamoros, Cockburn.
        Prior::Name if inner.is_empty() => None,
        _ if first.letters.len() < LONG - 1 => Some(SHORT_START_MARGIN),
        _ => Some(MARGIN),
    }
}

/// The cheapest way to cut `count` units into runs, and its cost, if that is within the budget.
/// `runs_from` offers the end and the cost of each run that may begin at a unit.
fn cheapest(
    count: usize,
    budget: f32,
    runs_from: impl Fn(usize, &mut dyn FnMut(usize, f32)),
) -> Option<(Vec<Range<usize>>, f32)> {
    // For each end, the cost so far and the start of the last run.
    let mut best = vec![(budget, 0); count + 1];
    best[0].0 = 0.0;
    for start in 0..count {
        let spent = best[start].0;
        if spent + word_bits(0) >= budget {
            continue;
        }
        runs_from(start, &mut |end, bits| {
            if spent + bits < best[end].0 {
                best[end] = (spent + bits, start);
            }
        });
    }
    (best[count].0 < budget).then(|| {
        let ends = std::iter::successors(Some(count), |&end| Some(best[end].1));
        let mut runs: Vec<_> =
            (ends.take_while(|&end| end > 0).map(|end| best[end].1..end)).collect();
        runs.reverse();
        (runs, best[count].0)
    })
}

fn trigrams(word: &str) -> impl Iterator<Item = usize> {
    let symbol = |c: char| (c as usize).wrapping_sub('a' as usize).min(EDGE - 1);
    let symbols = word.chars().map(symbol).chain([EDGE]);
    symbols.scan([EDGE; 2], |before, symbol| {
        let trigram = (before[0] * SYMBOLS + before[1]) * SYMBOLS + symbol;
        *before = [before[1], symbol];
        Some(trigram)
    })
}

/// The cost of each letter after two others, smoothed towards that of the letter anywhere.
fn learn_spelling(vocabulary: &Vocabulary) -> Box<[f32]> {
    const SMOOTHING: f32 = 8.0;
    /// One odd letter, as in a typo or a foreign name, is no sign of several words.
    const MOST_BITS: f32 = 7.0;

    let mut counts = vec![0.0; SYMBOLS.pow(3)];
    let mut letters = [1.0; SYMBOLS];
    for word in vocabulary.plain_words().take(SPELLING_WORDS) {
        for trigram in trigrams(word) {
            counts[trigram] += 1.0;
            letters[trigram % SYMBOLS] += 1.0;
        }
    }
    let all: f32 = letters.iter().sum();
    for row in counts.chunks_mut(SYMBOLS) {
        let total = row.iter().sum::<f32>() + SMOOTHING;
        for (count, letter) in row.iter_mut().zip(letters) {
            *count = (total / (*count + SMOOTHING * letter / all))
                .log2()
                .min(MOST_BITS);
        }
    }
    counts.into()
}
