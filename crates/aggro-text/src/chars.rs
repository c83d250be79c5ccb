//! What normalisation and scanning need to know of a character, in one table look-up.

use std::iter::once;
use std::sync::OnceLock;

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};
use unicode_properties::{
    GeneralCategory, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory,
};

use crate::styled;

pub(crate) const JOINER: char = '\u{200D}';
pub(crate) const KEYCAP: char = '\u{20E3}';
const BLANK_BRAILLE: char = '\u{2800}';

/// A character's part in a token. Each is one bit, so that a scan can gather them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Class {
    /// A letter that lower-casing leaves alone.
    Lower = 1,
    Upper = 2,
    Digit = 4,
    Mark = 8,
    Space = 16,
    Emoji = 32,
    Symbol = 64,
}

impl Class {
    pub(crate) const LETTERS: u8 = Self::Lower as u8 | Self::Upper as u8;
    pub(crate) const ALPHANUMERIC: u8 = Self::LETTERS | Self::Digit as u8;
    pub(crate) const WORD: u8 = Self::ALPHANUMERIC | Self::Mark as u8;

    #[inline]
    pub(crate) fn is_in(self, classes: u8) -> bool {
        self as u8 & classes != 0
    }
}

/// What normalisation does to a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Nothing, unless an `Attached` character follows.
    Stable,
    /// It changes, whatever precedes it.
    Replaced,
    /// A letter in a frame, which is an emoji or a plain letter according to its neighbours.
    Enclosed,
    /// It may compose or be reordered with what precedes it.
    Attached,
    /// It is removed.
    Invisible,
}

/// The class of every ASCII byte. The other bytes are `Symbol`, which ends any fast loop.
pub(crate) static BYTE_CLASSES: [Class; 256] = {
    let mut classes = [Class::Symbol; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => Class::Lower,
            b'A'..=b'Z' => Class::Upper,
            b'0'..=b'9' => Class::Digit,
            b' ' | b'\t'..=b'\r' => Class::Space,
            _ => Class::Symbol,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub(crate) fn class(c: char) -> Class {
    if c.is_ascii() {
        BYTE_CLASSES[c as usize]
    } else {
        properties(c).0
    }
}

#[inline]
pub(crate) fn form(c: char) -> Form {
    properties(c).1
}

/// The character that starts at byte `at`, or a space at the end of the text.
#[inline]
pub(crate) fn char_at(text: &str, at: usize) -> char {
    text[at..].chars().next().unwrap_or(' ')
}

/// Whether a letter or a digit starts at byte `at`.
#[inline]
pub(crate) fn is_alphanumeric_at(text: &str, at: usize) -> bool {
    class(char_at(text, at)).is_in(Class::ALPHANUMERIC)
}

/// Whether `text` starts with the ASCII `prefix`, in either case.
#[inline]
pub(crate) fn starts_with_folded(text: &str, prefix: &str) -> bool {
    text.as_bytes()
        .get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub(crate) fn is_skin_tone(c: char) -> bool {
    matches!(c, '\u{1F3FB}'..='\u{1F3FF}')
}

/// Shows `c` without its accents. `ñ` is a letter of its own.
#[inline]
pub(crate) fn without_accents(c: char, mut visit: impl FnMut(char)) {
    match c {
        'á' => visit('a'),
        'é' => visit('e'),
        'í' => visit('i'),
        'ó' => visit('o'),
        'ú' => visit('u'),
        '\0'..='\x7F' | 'ñ' | 'Ñ' => visit(c),
        _ => decompose_canonical(c, |part| {
            if !matches!(part, '\u{300}'..='\u{36F}') {
                visit(part);
            }
        }),
    }
}

const PAGE: usize = 128;
/// The first two planes hold every living script and every emoji.
const CACHED_PAGES: usize = 0x2_0000 / PAGE;

/// The Unicode crates answer by binary search, so their answers are kept, a page at a time.
#[inline]
fn properties(c: char) -> (Class, Form) {
    type Page = Box<[(Class, Form); PAGE]>;
    static PAGES: [OnceLock<Page>; CACHED_PAGES] = [const { OnceLock::new() }; CACHED_PAGES];

    let (page, offset) = (c as usize / PAGE, c as usize % PAGE);
    let Some(cell) = PAGES.get(page) else {
        return look_up(c);
    };
    cell.get_or_init(|| {
        Box::new(std::array::from_fn(|offset| {
            look_up(char::from_u32((page * PAGE + offset) as u32).unwrap_or_default())
        }))
    })[offset]
}

#[cold]
fn look_up(c: char) -> (Class, Form) {
    (look_up_class(c), look_up_form(c))
}

fn look_up_class(c: char) -> Class {
    // Unassigned pictographs count, so that a newer Unicode table does not change their tokens.
    let is_pictograph = matches!(c, '\u{1F300}'..='\u{1FAFF}');
    match c.general_category_group() {
        _ if c.is_whitespace() || c == BLANK_BRAILLE => Class::Space,
        GeneralCategoryGroup::Letter if c.to_lowercase().eq([c]) => Class::Lower,
        GeneralCategoryGroup::Letter => Class::Upper,
        GeneralCategoryGroup::Number => Class::Digit,
        GeneralCategoryGroup::Mark => Class::Mark,
        _ if is_pictograph || (!c.is_ascii() && c.is_emoji_char()) => Class::Emoji,
        _ => Class::Symbol,
    }
}

fn look_up_form(c: char) -> Form {
    let first = once(c).nfkd().next().unwrap_or(c);
    if is_invisible(c) {
        Form::Invisible
    } else if styled::is_enclosed(c) {
        Form::Enclosed
    } else if styled::plain_letter(c) != c {
        Form::Replaced
    } else if canonical_combining_class(first) != 0
        || is_nfc_quick(once(first)) == IsNormalized::Maybe
    {
        Form::Attached
    } else if is_nfkc_quick(once(c)) == IsNormalized::Yes {
        Form::Stable
    } else {
        Form::Replaced
    }
}

fn is_invisible(c: char) -> bool {
    match c.general_category() {
        GeneralCategory::Format => true,
        GeneralCategory::Control => !c.is_whitespace(),
        // Unicode's other default-ignorable characters: fillers and variation selectors.
        _ => matches!(c,
            '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}'
            | '\u{2065}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FFA0}'
            | '\u{FFF0}'..='\u{FFF8}' | '\u{E0000}'..='\u{E0FFF}'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ascii_table_agrees_with_unicode() {
        for c in '\0'..='\x7F' {
            assert_eq!(class(c), look_up_class(c), "{c:?}");
        }
    }
}
