//! Answers as CSV that a spreadsheet neither runs nor rounds.

use std::io::{self, Write};

use aggro_profile::{Model, Record};

use super::line::{Line, ORIGIN_KEYS};
use crate::output::{effect_of, escaped};

/// Without it Excel reads UTF-8 as the system's encoding.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel shows, and saves, a longer whole number as `9.06E+17`.
const MOST_DIGITS: usize = 11;

/// The columns are named by their paths in the JSON.
pub fn write_header(out: &mut impl Write, model: &Model, kept: &[String]) -> io::Result<()> {
    let nested = |key: &str, names: &[String]| {
        Vec::from_iter(names.iter().map(|name| format!("{key}.{name}")))
    };
    let plain = |keys: &[&str]| Vec::from_iter(keys.iter().map(|&key| key.to_owned()));
    let names = [
        plain(&["id", "text", "label"]),
        nested("probabilities", model.labels()),
        nested("categories", model.categories()),
        plain(&["flagged", "foreign", "corrected", "rule", "reason"]),
        plain(&ORIGIN_KEYS),
        plain(&["repost"]),
        nested("kept", kept),
        plain(&["model"]),
    ];
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    write_cells(out, names.iter().flatten().map(|name| cell(name)))
}

impl Line<'_> {
    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let prediction = self.prediction;
        let text = match self.record {
            Record::Tweet { text, .. } => text,
            Record::Feed(_) => "",
        };
        let label = prediction.label().unwrap_or_default();
        let mut cells = Vec::from([self.record.id(), text, label].map(cell));
        let probabilities = prediction.probabilities().chain(prediction.categories());
        cells.extend(probabilities.map(|(_, probability)| probability.to_string()));
        let rule =
            (prediction.rule()).map(|rule| format!("{}: {}", effect_of(rule), rule.phrase()));
        cells.extend([
            cell(&Vec::from_iter(prediction.flagged_categories()).join(",")),
            prediction.is_foreign().to_string(),
            prediction.is_corrected().to_string(),
            cell(&rule.unwrap_or_default()),
            (prediction.abstention())
                .and_then(|reason| Some(serde_json::to_value(reason).ok()?.as_str()?.to_owned()))
                .unwrap_or_default(),
        ]);
        cells.extend(self.origin().map(|value| cell(&value.unwrap_or_default())));
        cells.push(self.message.is_repost.to_string());
        cells.extend(self.kept().map(|(_, value)| cell(value)));
        cells.push(cell(self.model));
        write_cells(out, cells)
    }
}

pub fn write_cells(
    out: &mut impl Write,
    cells: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    write!(out, "{}\r\n", Vec::from_iter(cells).join(","))
}

/// Users' text, with an apostrophe wherever a formula could start or digits would be lost.
pub fn cell(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    // White space and the marks of direction stay, so that a text that is read back is the same.
    let text =
        escaped(&text, |each| each.is_control() && !each.is_whitespace()).replace('\r', "\n");
    let is_number = text.trim().parse::<f64>().is_ok_and(f64::is_finite);
    let needs_apostrophe = if is_number { is_lossy } else { is_formula };
    let mut safe = String::with_capacity(text.len() + 2);
    // Where the list separator is a semicolon, Excel ignores our quotes and starts cells there.
    for part in text.split_inclusive([';', '\t', '\n']) {
        if needs_apostrophe(part.trim_matches(|each: char| each.is_whitespace() || each == '"')) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    match safe.contains([',', ';', '"', '\t', '\n']) {
        true => format!("\"{}\"", safe.replace('"', "\"\"")),
        false => safe,
    }
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

fn is_lossy(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    let whole = digits.split_once('.').map_or(digits, |(whole, _)| whole);
    let is_padded = whole.len() > 1 && whole.starts_with('0');
    is_padded || whole.len() > MOST_DIGITS || number.contains(['+', 'e', 'E'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_stays_text_and_keeps_its_digits() {
        for (text, expected) in [
            ("año", "año"),
            ("a,\"b\"\r\nc", "\"a,\"\"b\"\"\nc\""),
            ("=1+1", "'=1+1"),
            (" @ana", "' @ana"),
            ("-2+3", "'-2+3"),
            ("＝1", "'＝1"),
            ("\t=1\r", "\"\t'=1\n\""),
            ("\u{2066}a\u{2069}\u{1b}", "\u{2066}a\u{2069}\\u{1b}"),
            ("a;=1\n\"+1", "\"a;'=1\n'\"\"+1\""),
            ("-12.5", "-12.5"),
            ("0.25", "0.25"),
            ("5\n", "\"5\n\""),
            ("906000000000000001", "'906000000000000001"),
            ("007", "'007"),
            ("12e45", "'12e45"),
            ("+5255", "'+5255"),
        ] {
            assert_eq!(cell(text), expected);
        }
    }
}
