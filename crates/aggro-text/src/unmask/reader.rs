//! Rewrites the pieces of one text.

use std::borrow::Cow;
use std::ops::Range;

use super::codes::{are_initials, looks_like_code, looks_like_identifier, stands_as_code};
use super::cut::{self, LONGEST_JOINED, Prior, word_bits};
use super::letters::{
    has_triple_letter, is_capitalized, is_mixed, is_stretched, unstretched, write_plain,
};
use super::pieces::{Pieces, Shape, is_letter, is_one_letter, marked_words, syllables};
use super::vocabulary::RARE;
use super::{LONGEST_WORD, Unmasker};
use crate::link;
use crate::rewrite::Rewrite;

/// The fewest single letters in a row that count as a spaced word.
const SHORTEST_SPACED: usize = 3;
/// The fewest bytes that are cut as joined words, outside a hashtag, and if they may be a name.
const SHORTEST_JOINED: usize = 9;
const SHORTEST_JOINED_NAME: usize = 10;
const LONGEST_SYLLABLE: usize = 5;
/// By how many bits one word must beat the words that its syllables are.
const SYLLABLE_MARGIN: f32 = 4.0;

/// How many times commoner a word must be with its leading sign as a letter than without it.
const SIGN_RATIO: usize = 8;

/// Buffers that the next text can reuse.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) out: Rewrite,
    pub(super) plain: String,
    starts: Vec<usize>,
    /// The single letters that have come in a row.
    letters: Vec<Range<usize>>,
}

/// Words, each with the bytes of the text that it stands for.
type Words<'a> = Vec<(Range<usize>, Cow<'a, str>)>;

pub(super) struct Reader<'a> {
    unmasker: &'a Unmasker,
    text: &'a str,
    scratch: &'a mut Scratch,
    /// Whether some word surely has digits for letters, once that has been asked.
    spells_with_digits: Option<bool>,
}

impl<'a> Reader<'a> {
    /// Leaves the changes in `scratch.out`.
    pub(super) fn rewrite(unmasker: &'a Unmasker, text: &'a str, scratch: &'a mut Scratch) {
        scratch.out.clear();
        let mut reader = Self {
            unmasker,
            text,
            scratch,
            spells_with_digits: None,
        };
        let may_be_stretched = has_triple_letter(text);
        let mut letters = std::mem::take(&mut reader.scratch.letters);
        letters.clear();
        let mut pieces = Pieces::new(text);
        while let Some((piece, shape)) = pieces.next() {
            let written = &text[piece.clone()];
            let is_single = written.len() == 1 || (shape == Shape::Word && is_one_letter(written));
            if !(letters.is_empty() || (is_single && continues(text, &letters, &piece))) {
                reader.spaced(&letters);
                letters.clear();
            }
            match shape {
                Shape::Hashtag => reader.hashtag(piece),
                Shape::Signed => pieces.skip_to(reader.signed(piece).unwrap_or(0)),
                Shape::Word
                    if letters.is_empty()
                        && let Some(end) = reader.syllables(&piece) =>
                {
                    pieces.skip_to(end)
                }
                _ if is_single => letters.push(piece),
                Shape::Plain
                    if !(unmasker.vocabulary.may_respell(written)
                        || (may_be_stretched && has_triple_letter(written))) =>
                {
                    if written.len() >= SHORTEST_JOINED
                        && unmasker.vocabulary.cached_rank(written).is_none()
                    {
                        let rank = reader.rank(written);
                        if let Some(words) = reader.joined(&piece, rank, Prior::Word) {
                            reader.write(words, false);
                        }
                    }
                }
                _ if unmasker.vocabulary.cached_rank(written).is_some() => {}
                _ => reader.word(piece),
            }
        }
        reader.spaced(&letters);
        reader.scratch.letters = letters;
    }

    fn word(&mut self, piece: Range<usize>) {
        let written = &self.text[piece.clone()];
        let rank = self.rank(written);
        if self.is_code(written, &piece, rank) {
            return;
        }
        if let Some(words) = self.joined(&piece, rank, Prior::Word) {
            self.write(words, false);
        } else if let Some(word) = self.usual(written, rank) {
            self.replace(piece, &in_case_of(written, word));
        }
    }

    /// A space keeps the word out of a link, a mention or a hashtag that would take it in.
    fn replace(&mut self, span: Range<usize>, word: &str) {
        let (before, rest) = self.text.split_at(span.start);
        let is_glued = before.ends_with(|c: char| c.is_ascii_alphanumeric())
            || (before.ends_with(['@', '#', '_']) && rest.starts_with(['@', '#', '!']));
        let spaced = is_glued.then(|| format!(" {word}"));
        self.scratch
            .out
            .replace(self.text, span, spaced.as_deref().unwrap_or(word));
    }

    /// The rank of the known word behind a spelling.
    fn rank(&mut self, written: &str) -> Option<usize> {
        if let rank @ Some(_) = self.unmasker.vocabulary.cached_rank(written) {
            return rank;
        }
        let mut behind = |one| {
            write_plain(written, one, &mut self.scratch.plain);
            self.unmasker.vocabulary.rank_behind(&self.scratch.plain)
        };
        let with_l = written.as_bytes().contains(&b'1').then(|| behind('l'));
        (behind('i').or(with_l.flatten())).filter(|_| written.contains(is_letter))
    }

    /// The usual spelling of a word, unless it is written so already or is beyond help.
    fn usual(&mut self, written: &str, rank: Option<usize>) -> Option<Cow<'a, str>> {
        match rank.map(|rank| self.unmasker.words()[rank].as_str()) {
            Some(word) => (!word.eq_ignore_ascii_case(written)).then_some(word.into()),
            None if is_mixed(written) => {
                write_plain(written, 'i', &mut self.scratch.plain);
                Some(unstretched(&self.scratch.plain).into())
            }
            None => (is_stretched(written) && written.chars().all(char::is_alphabetic))
                .then(|| unstretched(written).into()),
        }
    }

    /// What looks like a code is a word all the same beside others that are spelt with digits.
    fn is_code(&mut self, written: &str, place: &Range<usize>, rank: Option<usize>) -> bool {
        if !written.bytes().any(|byte| byte.is_ascii_digit()) {
            return false;
        }
        if rank.is_none() && !is_mixed(written) {
            return true;
        }
        let is_doubtful =
            looks_like_code(written) || (rank.is_none() && looks_like_identifier(written));
        stands_as_code(self.text, place) || (is_doubtful && !self.spells_with_digits())
    }

    fn spells_with_digits(&mut self) -> bool {
        let text = self.text;
        let answer = self.spells_with_digits.unwrap_or_else(|| {
            Pieces::new(text).any(|(piece, shape)| {
                let word = &text[piece.clone()];
                shape == Shape::Word
                    && word.len() > 3
                    && word.contains(|c: char| c.is_ascii_digit())
                    && !looks_like_code(word)
                    && !stands_as_code(text, &piece)
                    && self.rank(word).is_some()
            })
        });
        *self.spells_with_digits.insert(answer)
    }

    /// The known words that a piece of this rank joins.
    fn joined(
        &mut self,
        piece: &Range<usize>,
        rank: Option<usize>,
        prior: Prior,
    ) -> Option<Words<'a>> {
        let written = &self.text[piece.clone()];
        // A rare word may be words that someone has joined before.
        let prior = if rank.is_some() || is_capitalized(written) {
            Prior::Name
        } else {
            prior
        };
        let shortest = match prior {
            Prior::Phrase => 0,
            Prior::Word => SHORTEST_JOINED,
            Prior::Name => SHORTEST_JOINED_NAME,
        };
        if written.len() < shortest
            || rank.is_some_and(|rank| rank < RARE)
            || is_stretched(written)
            || !written.chars().all(char::is_alphanumeric)
        {
            return None;
        }
        let Scratch { plain, starts, .. } = &mut *self.scratch;
        write_plain(written, 'i', plain);
        starts.clear();
        starts.extend(bounds(plain).take(LONGEST_JOINED + 1));
        if starts.len() != written.chars().count() + 1 || starts.last() != Some(&plain.len()) {
            return None;
        }
        let runs =
            self.unmasker
                .cutter()
                .joined(&self.unmasker.vocabulary, plain, starts, prior)?;
        let places: Vec<_> = bounds(written).map(|at| piece.start + at).collect();
        let word = |run: Range<usize>| {
            let span = places[run.start]..places[run.end];
            let written = &self.text[span.clone()];
            let rank = self.rank(written);
            (span, self.spelt(written, rank))
        };
        Some(runs.into_iter().map(word).collect())
    }

    /// One word in its usual spelling and its own case.
    fn spelt<'b>(&mut self, written: &'b str, rank: Option<usize>) -> Cow<'b, str>
    where
        'a: 'b,
    {
        (self.usual(written, rank)).map_or(written.into(), |word| in_case_of(written, word))
    }

    /// Writes the words with a space for whatever parts them.
    fn write(&mut self, words: Words<'_>, after_sign: bool) {
        let mut last = words
            .first()
            .filter(|_| after_sign)
            .map(|(span, _)| span.start);
        for (span, word) in words {
            let Scratch { out, plain, .. } = &mut *self.scratch;
            match last.replace(span.end) {
                None => self.replace(span, &word),
                Some(end) if end == span.start => {
                    plain.clear();
                    plain.extend([" ", &word]);
                    out.replace(self.text, span, plain);
                }
                Some(end) => {
                    out.replace(self.text, end..span.start, " ");
                    out.replace(self.text, span, &word);
                }
            }
        }
    }

    /// `#ChingaTuMadre` becomes `# chinga tu madre`, and `#puta` the bare word. One that holds no
    /// known word stays.
    fn hashtag(&mut self, piece: Range<usize>) {
        let name = piece.start + 1..piece.end;
        let whole = self.rank(&self.text[name.clone()]);
        let mut parts = marked_words(self.text, name.clone());
        // Capitals may also fall anywhere in one word.
        if whole.is_some_and(|rank| rank < RARE || parts.iter().any(|part| part.len() < 2)) {
            parts = vec![name];
        }
        let (mut words, mut has_known) = (Words::new(), false);
        for part in parts {
            let written = &self.text[part.clone()];
            let rank = self.rank(written);
            if self.is_code(written, &part, rank) {
                words.push((part, written.into()));
            } else if let Some(joined) = self.joined(&part, rank, Prior::Phrase) {
                has_known = true;
                words.extend(joined);
            } else {
                has_known |= rank.is_some() && written.len() > 2;
                words.push((part, self.spelt(written, rank)));
            }
        }
        if has_known {
            // These capitals marked words, not names or sentences.
            if self.text[piece.clone()].contains(char::is_lowercase) {
                let capitals = words
                    .iter_mut()
                    .filter(|(_, word)| word.contains(char::is_uppercase));
                capitals.for_each(|(_, word)| *word = word.to_lowercase().into());
            }
            let is_split = words.len() > 1;
            if !is_split {
                self.replace(piece.start..piece.start + 1, "");
            }
            self.write(words, is_split);
        }
    }

    /// Reads a leading `@` or `!` as a letter if that makes a commoner word, and gives the word's end.
    fn signed(&mut self, piece: Range<usize>) -> Option<usize> {
        let written = &self.text[piece.clone()];
        let rest = &written[1..];
        let is_mention = written.starts_with('@') && link::mention_length(written).is_some();
        let may_be_word = (3..=LONGEST_WORD).contains(&written.len())
            && !is_capitalized(rest)
            && !(is_mention
                && (is_stretched(rest) || rest.ends_with(|c: char| c.is_ascii_digit())))
            && rest.contains(is_letter)
            && !looks_like_code(rest);
        if may_be_word {
            let rank = self.rank(written);
            if let Some(rank) = rank.filter(|&rank| {
                self.rank(rest)
                    .is_none_or(|alone| rank * SIGN_RATIO < alone)
            }) {
                let word = in_case_of(rest, self.unmasker.words()[rank].as_str().into());
                self.replace(piece.clone(), &word);
                return Some(piece.end);
            }
        }
        // Were its word to lose an accent, the sign would make a mention of it.
        if written.starts_with('@') && !is_mention && rest.starts_with(is_letter) {
            self.replace(piece.start..piece.start + 1, "");
        }
        None
    }

    /// Joins the syllables that start with `first`, if they make words, and gives their end.
    fn syllables(&mut self, first: &Range<usize>) -> Option<usize> {
        let (text, vocabulary) = (self.text, &self.unmasker.vocabulary);
        let parts = syllables(text, first.clone())?;
        let whole = first.start..parts.last()?.end;
        let written = || parts.iter().map(|part| &text[part.clone()]);
        // Spaced letters, a double name or a new sentence, and a code.
        if written().all(is_one_letter)
            || (parts.len() == 2 && is_capitalized(&text[parts[1].clone()]))
            || written().any(|part| !part.contains(is_letter))
        {
            return None;
        }
        let joined = concat(text, &parts);
        let rank = self.rank(&joined);
        if self.is_code(&joined, &whole, rank) {
            return None;
        }
        let (plain, starts) = self.plain_parts(&parts);
        let runs = match rank {
            Some(rank) => {
                let bits = |part: &[usize]| {
                    vocabulary
                        .rank(&plain[part[0]..part[1]])
                        .map_or(f32::INFINITY, word_bits)
                };
                let apart: f32 = starts.windows(2).map(bits).sum();
                let is_likelier = parts.len() > 2 || word_bits(rank) + SYLLABLE_MARGIN < apart;
                is_likelier.then(|| std::iter::once(0..parts.len()).collect())?
            }
            None => {
                let cutter = self.unmasker.cutter();
                match cutter.joined(vocabulary, &plain, &starts, Prior::Phrase) {
                    Some(runs) => (runs.len() < parts.len()).then_some(runs)?,
                    // Short parts that are mostly no common words are one unknown word.
                    None => {
                        let parts = || starts.windows(2).map(|part| &plain[part[0]..part[1]]);
                        let is_word = |part: &&str| {
                            vocabulary
                                .rank(part)
                                .is_some_and(|rank| cut::is_part(rank, part))
                        };
                        let (count, words) = (starts.len() - 1, parts().filter(is_word).count());
                        let is_one = parts().all(|part| part.len() <= LONGEST_SYLLABLE)
                            && (words == 0 || (count > 2 && words < count));
                        is_one.then(|| std::iter::once(0..count).collect())?
                    }
                }
            }
        };
        let words = self.words_of(&parts, runs);
        self.write(words, false);
        Some(whole.end)
    }

    /// Writes a run of single letters as words.
    #[inline]
    fn spaced(&mut self, letters: &[Range<usize>]) {
        if letters.len() >= SHORTEST_SPACED {
            self.join_letters(letters);
        }
    }

    fn join_letters(&mut self, letters: &[Range<usize>]) {
        let text = self.text;
        let alphabetic = letters
            .iter()
            .filter(|&letter| text[letter.clone()].contains(is_letter));
        if alphabetic.count() < 2 || are_initials(text, letters) {
            return;
        }
        let (plain, starts) = self.plain_parts(letters);
        let runs = cut::spaced(&self.unmasker.vocabulary, &plain, &starts);
        for (span, word) in self.words_of(letters, runs) {
            self.replace(span, &word);
        }
    }

    /// The plain letters of all the parts, and where each part's start and end.
    fn plain_parts(&mut self, parts: &[Range<usize>]) -> (String, Vec<usize>) {
        let (mut plain, mut starts) = (String::new(), vec![0]);
        for part in parts {
            write_plain(&self.text[part.clone()], 'i', &mut self.scratch.plain);
            plain.push_str(&self.scratch.plain);
            starts.push(plain.len());
        }
        (plain, starts)
    }

    /// One word for each run of the parts.
    fn words_of(&mut self, parts: &[Range<usize>], runs: Vec<Range<usize>>) -> Words<'a> {
        let word = |run: Range<usize>| {
            let span = parts[run.start].start..parts[run.end - 1].end;
            let written = concat(self.text, &parts[run]);
            let rank = self.rank(&written);
            match self.is_code(&written, &span, rank) {
                true => (span, written.into()),
                false => (span, self.spelt(&written, rank).into_owned().into()),
            }
        };
        runs.into_iter().map(word).collect()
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

/// Where each character starts, and the end.
fn bounds(word: &str) -> impl Iterator<Item = usize> {
    word.char_indices().map(|(at, _)| at).chain([word.len()])
}

fn concat(text: &str, parts: &[Range<usize>]) -> String {
    parts.iter().map(|part| &text[part.clone()]).collect()
}

/// `word` in capitals or capitalised, if `written` is.
fn in_case_of<'a>(written: &str, word: Cow<'a, str>) -> Cow<'a, str> {
    if !written.starts_with(char::is_uppercase) {
        return word;
    }
    if !written.contains(char::is_lowercase) {
        return word.to_uppercase().into();
    }
    let mut letters = word.chars();
    let mut capitalized = String::with_capacity(word.len() + 2);
    capitalized.extend(letters.next().into_iter().flat_map(char::to_uppercase));
    (capitalized + letters.as_str()).into()
}
