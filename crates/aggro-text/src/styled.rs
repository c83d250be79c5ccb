//! The styled letters that NFKC does not make plain.

use unicode_properties::emoji::is_regional_indicator;

use crate::chars::{Form, form};

/// The `A` of each enclosed alphabet: in brackets, in a black circle, in a black square, and the
/// regional indicators, of which flags are spelt.
const ENCLOSED_A: [char; 4] = ['🄐', '🅐', '🅰', '🇦'];
/// From `a` to `z`. Unicode has no small capital X.
const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
/// For each first letter of a region that has a flag, its second letters.
const FLAGS: [&str; 26] = [
    "CDEFGILMOQRSTUWXZ",
    "ABDEFGHIJLMNOQRSTVWYZ",
    "ACDFGHIKLMNOPQRUVWXYZ",
    "EGJKMOZ",
    "ACEGHRSTU",
    "IJKMOR",
    "ABDEFGHILMNPQRSTUWY",
    "KMNRTU",
    "CDELMNOQRST",
    "EMOP",
    "EGHIMNPRWYZ",
    "ABCIKRSTUVY",
    "ACDEFGHKLMNOPQRSTUVWXYZ",
    "ACEFGILOPRUZ",
    "M",
    "AEFGHKLMNRSTWY",
    "A",
    "EOSUW",
    "ABCDEGHIJKLMNORSTVXYZ",
    "ACDFGHJKLMNORTVWZ",
    "AGMNSYZ",
    "ACEGINU",
    "FS",
    "K",
    "ET",
    "AMW",
];

/// The letter that `c` shows if it is enclosed or a small capital, and otherwise `c`.
#[inline]
pub(crate) fn plain_letter(c: char) -> char {
    let letter = match c {
        '⒜'..='⒵' => ('⒜'..='⒵').zip('a'..='z').find(|pair| pair.0 == c),
        'ɢ'..='ʟ' | 'ᴀ'..='ᴢ' | 'ꜰ' | 'ꜱ' | 'ꞯ' => {
            (SMALL_CAPITALS.chars().zip('a'..='z')).find(|pair| pair.0 == c)
        }
        '🄐'..='🇿' => return enclosed_place(c).map_or(c, |place| char::from(b'A' + place)),
        _ => None,
    };
    letter.map_or(c, |pair| pair.1)
}

pub(crate) fn is_enclosed(c: char) -> bool {
    enclosed_place(c).is_some()
}

fn enclosed_place(c: char) -> Option<u8> {
    let mut places = ENCLOSED_A
        .iter()
        .map(|&a| (c as u32).wrapping_sub(a as u32));
    places.find(|&place| place < 26).map(|place| place as u8)
}

/// The length of the run of enclosed letters that starts the text, and whether it shows as emoji:
/// flags, or one of `🅰️`, `🅱️`, `🅾️` and `🅿️`, alone or repeated.
pub(crate) fn enclosed_run(text: &str) -> (usize, bool) {
    let is_regional = text.starts_with(is_regional_indicator);
    let belongs = |c| match form(c) {
        Form::Enclosed => is_regional_indicator(c) == is_regional,
        form => form == Form::Invisible,
    };
    let run = &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())];
    let is_emoji = if is_regional {
        // An invisible character between two indicators keeps them from making a flag.
        let parts = || run.split(|c| !is_regional_indicator(c));
        parts().any(|part| part.chars().nth(1).is_some()) && parts().all(is_flags)
    } else {
        let mut letters = run.chars().filter(|&c| is_enclosed(c));
        let first = letters
            .next()
            .filter(|c| matches!(c, '🅰' | '🅱' | '🅾' | '🅿'));
        first.is_some_and(|first| letters.all(|c| c == first))
    };
    (run.len(), is_emoji)
}

/// The last flag may be cut in half, as at the end of a shortened tweet.
fn is_flags(indicators: &str) -> bool {
    let mut letters = indicators.chars().map(plain_letter);
    std::iter::from_fn(|| letters.next().zip(letters.next()))
        .all(|(first, second)| FLAGS[first as usize - 'A' as usize].contains(second))
}
