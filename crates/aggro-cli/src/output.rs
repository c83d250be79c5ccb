//! Printing that keeps users' text from steering a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use aggro_profile::{Rule, Span};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Control characters, line separators, and the marks that reorder a line.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with what a terminal would obey written as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, is_unprintable)
}

pub fn escaped(text: &str, is_unprintable: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// The text's first characters, and an ellipsis if it has more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The printable text with its spans in reverse video, which shows with or without colour.
pub fn highlighted(text: &str, spans: &[Span]) -> String {
    let parts = Span::split(text, spans).map(|(part, is_span)| match is_span {
        true => format!("\x1b[7m{}\x1b[27m", printable(part)).into(),
        false => printable(part),
    });
    parts.collect()
}

/// What a rule does, as JSON names it.
pub fn effect_of(rule: &Rule) -> &'static str {
    match rule {
        Rule::Allowed(_) => "allowed",
        _ => "denied",
    }
}

/// Writes one line of JSON.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, PrintableJson))?;
    out.write_all(b"\n")
}

/// JSON itself only escapes the characters below a space.
struct PrintableJson;

impl Formatter for PrintableJson {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        // Keys and most values are plain ASCII, which need not be decoded.
        if fragment.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(fragment.as_bytes());
        }
        let mut rest = fragment;
        while let Some((at, character)) =
            rest.char_indices().find(|&(_, each)| is_unprintable(each))
        {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(character))?;
            rest = &rest[at + character.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}

pub fn cells<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

/// Writes rows in columns as wide as their widest cell.
pub fn write_table(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = printable(cell).chars().count().max(*width);
        }
    }
    for row in rows {
        let mut line = String::new();
        for (cell, &width) in row.iter().zip(&widths) {
            let cell = printable(cell);
            line.push_str(&cell);
            line.push_str(&" ".repeat(width + 2 - cell.chars().count()));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "año\u{1b}[2J\u{9b}\u{7f}\u{202e}\n";

    #[test]
    fn text_shows_its_controls_as_escapes() {
        assert_eq!(printable(HOSTILE), r"año\u{1b}[2J\u{9b}\u{7f}\u{202e}\n");
    }

    #[test]
    fn only_our_own_escapes_reach_a_highlighted_line() {
        let span = serde_json::from_str(r#"{"start": 0, "end": 4, "text": "año", "weight": 1}"#);
        let line = highlighted("año\u{1b}[2J", &[span.unwrap()]);
        assert_eq!(line, "\x1b[7maño\x1b[27m\\u{1b}[2J");
    }

    #[test]
    fn json_holds_no_control_and_reads_back_equal() {
        let mut line = Vec::new();
        write_json(&mut line, &HOSTILE).unwrap();
        let line = String::from_utf8(line).unwrap();
        assert!(!line.trim_end().contains(is_unprintable));
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), HOSTILE);
    }
}
