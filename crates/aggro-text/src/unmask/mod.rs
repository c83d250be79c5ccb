//! Gives disguised words their usual spelling back.

mod letters;
mod pieces;

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashMap;

use self::letters::{
    MASK, SKETCHES, has_triple_letter, is_mixed, is_stretched, sketch, stretches, unstretched,
    write_plain,
};
use self::pieces::for_each_piece;
use crate::normalize;
use crate::rewrite::Rewrite;

/// The most words that [`Unmasker::learn`] keeps.
const MOST_WORDS: usize = 50_000;
/// The longest known word, in bytes, which bounds the search among spaced letters.
const LONGEST_WORD: usize = 32;
/// The fewest single letters in a row that count as a spaced word.
const SHORTEST_SPACED: usize = 3;
/// The most words that a masked one is compared with.
const MOST_CANDIDATES: usize = 500;

#[derive(Default)]
struct Scratch {
    out: Rewrite,
    plain: String,
    /// The single letters that have come in a row.
    letters: Vec<Range<usize>>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Rewrites each word of a text as the known word that it stands for.
///
/// It sees through stretched letters, digits and signs for letters, look-alike letters, spaced
/// letters, masked letters and missing accents:
///
/// ```
/// use aggro_text::Unmasker;
///
/// let unmasker = Unmasker::new(["eres", "un", "estúpido"].map(String::from).into());
/// for disguised in ["estuuupido", "3stup1d0", "еstúpidо", "e s t u p i d o", "est*pido"] {
///     assert_eq!(unmasker.unmask(&format!("eres un {disguised}")), "eres un estúpido");
/// }
/// ```
///
/// Words that differ only in their accents become one word. An unknown word is changed only if no
/// language spells it so.
#[derive(Clone, Debug)]
pub struct Unmasker {
    words: Vec<String>,
    /// The plain letters of each word.
    plain: Vec<Box<str>>,
    by_plain: HashMap<Box<str>, u32>,
    by_unstretched: HashMap<Box<str>, u32>,
    /// By first letter and number of letters.
    by_shape: HashMap<(char, usize), Vec<u32>>,
    /// By sketch, whether ASCII letters may stand for a word that is spelt otherwise. It spares
    /// most words a look-up.
    respelt: Box<[bool]>,
}

impl Unmasker {
    /// Knows these lower-case words. Where several fit, the earliest wins.
    pub fn new(words: Vec<String>) -> Self {
        let mut unmasker = Self {
            words: Vec::new(),
            plain: Vec::new(),
            by_plain: HashMap::with_capacity(words.len()),
            by_unstretched: HashMap::with_capacity(words.len()),
            by_shape: HashMap::new(),
            respelt: vec![false; SKETCHES].into(),
        };
        let mut plain = String::new();
        for word in words {
            write_plain(&word, 'i', &mut plain);
            if unmasker.by_plain.contains_key(&*plain) {
                continue;
            }
            let number = unmasker.words.len() as u32;
            unmasker.by_plain.insert(plain.as_str().into(), number);
            unmasker
                .by_unstretched
                .entry(unstretched(&plain, 2).into())
                .or_insert(number);
            unmasker
                .by_shape
                .entry(shape(&plain))
                .or_default()
                .push(number);
            unmasker.respelt[sketch(&plain)] |= word != plain;
            unmasker.plain.push(plain.as_str().into());
            unmasker.words.push(word);
        }
        unmasker
    }

    /// Knows the words of these texts. A word ranks by the weights of the texts that hold it.
    pub fn learn<'a>(texts: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let mut written = HashMap::<&str, usize>::new();
        for (text, weight) in texts {
            for_each_piece(text, |piece, _| {
                *written.entry(&text[piece]).or_default() += weight
            });
        }
        let mut counts = HashMap::<String, usize>::new();
        for (word, count) in written {
            *counts.entry(normalize(word).to_lowercase()).or_default() += count;
        }
        let is_usual = |word: &str| {
            word.len() <= LONGEST_WORD
                && word.starts_with(char::is_alphabetic)
                && word.chars().all(char::is_alphanumeric)
                && !is_stretched(word)
                && !is_mixed(word)
        };
        let mut words: Vec<_> = counts
            .into_iter()
            .filter(|(word, _)| is_usual(word))
            .map(|(word, count)| (Reverse(count), word))
            .collect();
        words.sort_unstable();
        Self::new(
            words
                .into_iter()
                .take(MOST_WORDS)
                .map(|(_, word)| word)
                .collect(),
        )
    }

    /// The known words, which [`new`](Self::new) takes to make the same unmasker.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The text with each word in its usual spelling.
    pub fn unmask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        SCRATCH.with_borrow_mut(|scratch| {
            self.rewrite(text, scratch);
            scratch
                .out
                .finish(text)
                .map_or(text.into(), |changed| changed.to_owned().into())
        })
    }

    /// Turns ascending, non-empty byte ranges of [`unmask`](Self::unmask)'s result into those of
    /// `text` that they came from.
    pub fn trace<'a>(&self, text: &str, spans: impl Iterator<Item = &'a mut Range<usize>>) {
        let mut scratch = Scratch::default();
        self.rewrite(text, &mut scratch);
        scratch
            .out
            .restore(spans.filter(|span| span.start < span.end));
    }

    fn rewrite(
        &self,
        text: &str,
        Scratch {
            out,
            plain,
            letters,
        }: &mut Scratch,
    ) {
        out.clear();
        letters.clear();
        let may_be_stretched = has_triple_letter(text);
        for_each_piece(text, |piece, is_ascii_word| {
            let written = &text[piece.clone()];
            let is_letter =
                written.len() == 1 || (!is_ascii_word && written.chars().nth(1).is_none());
            if !(is_letter && continues(text, letters, &piece)) {
                self.join(text, letters, plain, out);
                letters.clear();
            }
            if is_letter {
                letters.push(piece);
            } else if (!is_ascii_word
                || self.respelt[sketch(written)]
                || (may_be_stretched && has_triple_letter(written)))
                && let Some(word) = self.usual(written, plain)
            {
                out.replace(text, piece, &in_case_of(written, word));
            }
        });
        self.join(text, letters, plain, out);
    }

    /// The usual spelling of a word, unless it is written so already or is beyond help.
    fn usual(&self, written: &str, plain: &mut String) -> Option<Cow<'_, str>> {
        if !written.contains(char::is_alphabetic) {
            return None;
        }
        let mut known = None;
        for one in ['l', 'i']
            .into_iter()
            .skip(usize::from(!written.contains('1')))
        {
            write_plain(written, one, plain);
            known = self.rank(plain).or(known);
        }
        match known.map(|rank| self.words[rank].as_str()) {
            Some(word) => (!word.eq_ignore_ascii_case(written)).then_some(word.into()),
            None if is_mixed(written) => Some(unstretched(plain, 3).into()),
            None => (is_stretched(written) && written.chars().all(char::is_alphabetic))
                .then(|| unstretched(written, 3).into()),
        }
    }

    /// The place of the known word that these plain letters stand for.
    fn rank(&self, plain: &str) -> Option<usize> {
        let number = match self.by_plain.get(plain) {
            Some(number) => number,
            None if plain.contains(MASK) => self.behind_mask(plain)?,
            None if is_stretched(plain) => self.behind_stretch(plain)?,
            None => return None,
        };
        Some(*number as usize)
    }

    fn behind_stretch(&self, stretched: &str) -> Option<&u32> {
        let fits = |number: &&u32| stretches(stretched, &self.plain[**number as usize]);
        let likeliest = self
            .by_unstretched
            .get(&*unstretched(stretched, 2))
            .filter(fits);
        likeliest.or_else(|| self.by_plain.get(&*unstretched(stretched, 3)))
    }

    fn behind_mask(&self, masked: &str) -> Option<&u32> {
        let shown = masked.replace(MASK, "");
        // One letter, as in a hidden password, would fit any word.
        shown.chars().nth(1)?;
        let parts: Vec<_> = masked
            .split(MASK)
            .map(|part| unstretched(part, 3))
            .collect();
        let masked = parts.join("*");
        let fits = |number: &&u32| {
            let mut pairs = masked.chars().zip(self.plain[**number as usize].chars());
            pairs.all(|(shown, letter)| shown == MASK || shown == letter)
        };
        let candidates = self.by_shape.get(&shape(&masked)).into_iter().flatten();
        // Stars may also hide nothing: one after a word marks a correction, and some space its letters.
        let is_whole = parts.len() > 3 && parts.iter().all(|part| !part.is_empty())
            || masked.strip_suffix(MASK) == Some(&shown);
        let whole = self.by_plain.get(&*shown).filter(|_| is_whole);
        candidates
            .take(MOST_CANDIDATES)
            .find(fits)
            .into_iter()
            .chain(whole)
            .min()
    }

    /// Writes a run of single letters as words.
    #[inline]
    fn join(&self, text: &str, letters: &[Range<usize>], plain: &mut String, out: &mut Rewrite) {
        let is_letter =
            |letter: &&Range<usize>| text[(*letter).clone()].contains(char::is_alphabetic);
        if letters.len() < SHORTEST_SPACED || letters.iter().filter(is_letter).count() < 2 {
            return;
        }
        let written = |run: &Range<usize>| -> String {
            letters[run.clone()]
                .iter()
                .map(|letter| &text[letter.clone()])
                .collect()
        };
        let (mut joined, mut starts) = (String::new(), vec![0]);
        for letter in letters {
            write_plain(&text[letter.clone()], 'i', plain);
            joined.push_str(plain);
            starts.push(joined.len());
        }
        let rank = |run: Range<usize>| {
            Some(
                *self
                    .by_plain
                    .get(&joined[starts[run.start]..starts[run.end]])? as usize,
            )
        };
        for run in cut_into_words(letters.len(), rank) {
            let written = written(&run);
            let word = self
                .usual(&written, plain)
                .map(|word| in_case_of(&written, word));
            let span = letters[run.start].start..letters[run.end - 1].end;
            out.replace(text, span, word.as_deref().unwrap_or(&written));
        }
    }
}

/// Whether `next` follows the `letters` as closely as they follow each other.
fn continues(text: &str, letters: &[Range<usize>], next: &Range<usize>) -> bool {
    let gap = |left: &Range<usize>, right: &Range<usize>| &text[left.end..right.start];
    let [.., last] = letters else { return false };
    let between = gap(last, next);
    let is_separator =
        between.len() <= 3 && !between.contains(|c: char| c.is_alphanumeric() || c == '\n');
    is_separator
        && letters
            .get(1)
            .is_none_or(|second| gap(&letters[0], second) == gap(last, next))
}

/// Cuts `count` letters into the likeliest words. `rank` tells which runs are known, and how common.
fn cut_into_words(
    count: usize,
    mut rank: impl FnMut(Range<usize>) -> Option<usize>,
) -> Vec<Range<usize>> {
    // Costs are in bits: by Zipf's law for a known word, and by its letters for an unknown one.
    let mut best = vec![(0, 0)];
    for end in 1..=count {
        let cuts = (end.saturating_sub(LONGEST_WORD)..end).map(|start| {
            let bits = rank(start..end).map_or(8 + 3 * (end - start), |rank| {
                3 + (rank + 1).ilog2() as usize
            });
            (best[start].0 + bits, start)
        });
        best.extend(cuts.min());
    }
    let ends = std::iter::successors(Some(count), |&end| Some(best[end].1));
    let mut runs: Vec<_> = ends
        .take_while(|&end| end > 0)
        .map(|end| best[end].1..end)
        .collect();
    runs.reverse();
    runs
}

fn shape(plain: &str) -> (char, usize) {
    (plain.chars().next().unwrap_or(MASK), plain.chars().count())
}

/// `word` in capitals or capitalised, if `written` is.
fn in_case_of<'a>(written: &str, word: Cow<'a, str>) -> Cow<'a, str> {
    if !written.starts_with(char::is_uppercase) {
        return word;
    }
    let capitals = match written.contains(char::is_lowercase) {
        true => word.ceil_char_boundary(1),
        false => word.len(),
    };
    (word[..capitals].to_uppercase() + &word[capitals..]).into()
}
