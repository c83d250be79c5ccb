//! Tells codes and initials from words in disguise.

use std::ops::Range;

use super::letters::is_capitalized;

/// Words that announce a code.
const LABELS: &str = "asiento batch booking clave cod code codigo código contraseña coupon cupon cupón \
    factura flight folio guia guía id invoice lot lote matricula matrícula model modelo numero número \
    orden order password patente pedido placa placas plate ref referencia reserva room seat serial \
    serie sku ticket tracking vuelo";
/// How many words before a code its label may stand, as in `el folio es`.
const LABEL_REACH: usize = 2;
/// Bounds the look around a word.
const CONTEXT_BYTES: usize = 32;

/// Whether a word's digits are as likely a code's as they are letters: `A55`, `70N70`, `PU70`.
/// Disguises mostly keep more letters, in lower case or with digits here and there.
pub(super) fn looks_like_code(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    if digits == 0 {
        return false;
    }
    let letters = word.chars().count() - digits;
    let runs = word
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let is_short = letters + digits <= 3;
    letters < 2 || (is_upper(word) && (is_short || (digits > 1 && runs.count() <= 3)))
}

/// Whether a word that the vocabulary lacks has digits and reads as an identifier or an address.
pub(super) fn looks_like_identifier(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        && (word.contains(['2', '@']) || word.chars().skip(1).any(char::is_uppercase))
}

/// Whether its surroundings make a code of `text[word]`: a label before it, or a number tied to it.
pub(super) fn stands_as_code(text: &str, word: &Range<usize>) -> bool {
    let written = &text[word.clone()];
    if !written.contains(|c: char| c.is_ascii_digit())
        || !(is_upper(written) || looks_like_code(written))
    {
        return false;
    }
    let before =
        &text[text.ceil_char_boundary(word.start.saturating_sub(CONTEXT_BYTES))..word.start];
    let is_digit = |c: char| c.is_ascii_digit();
    let is_tied = before
        .strip_suffix(['-', '/'])
        .is_some_and(|rest| rest.ends_with(is_digit))
        || text[word.end..]
            .strip_prefix(['-', '/'])
            .is_some_and(|rest| rest.starts_with(is_digit));
    let words = before
        .rsplit(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    is_tied
        || (words.take(LABEL_REACH).map(str::to_lowercase))
            .any(|word| LABELS.split(' ').any(|label| label == word))
}

/// Whether single letters are capitals with stops: three, or four beside a name.
pub(super) fn are_initials(text: &str, letters: &[Range<usize>]) -> bool {
    let [first, .., last] = letters else {
        return false;
    };
    let is_before_name = is_capitalized(text[last.end..].trim_start_matches(['.', ' ']));
    text[first.end..].starts_with('.')
        && is_upper(&text[first.start..last.end])
        && letters.len() <= 3 + usize::from(is_before_name)
}

fn is_upper(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}
