//! Parsers of options' values.

use aggro_profile::Device;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

/// Every build understands every device, whichever backends it has.
pub fn device() -> impl TypedValueParser<Value = Device> {
    PossibleValuesParser::new(["cpu", "ndarray", "gpu"]).try_map(|name| name.parse::<Device>())
}

pub fn separator(text: &str) -> Result<char, std::char::ParseCharError> {
    if matches!(text, "\\t" | "tab") {
        Ok('\t')
    } else {
        text.parse()
    }
}

/// Reads a whole number within `range`.
pub fn within(range: std::ops::RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    (*range.start() as u64..=*range.end() as u64).into()
}

/// Reads a probability or a precision.
pub fn share<T: std::str::FromStr + Copy + Into<f64>>(text: &str) -> Result<T, &'static str> {
    let is_share = |&share: &T| share.into() > 0.0 && share.into() <= 1.0;
    text.parse()
        .ok()
        .filter(is_share)
        .ok_or("give a number above 0 and at most 1, such as 0.9")
}

/// Reads the margin of an early exit.
pub fn margin(text: &str) -> Result<f32, &'static str> {
    let margin = text
        .parse()
        .ok()
        .filter(|margin| (0.0..=100.0).contains(margin));
    margin.ok_or("give a number from 0 to 100, such as 2")
}

/// Reads `NAME=PROBABILITY`.
pub fn named_share(text: &str) -> Result<(String, f32), &'static str> {
    let (name, value) =
        (text.rsplit_once('=')).ok_or("give a category and a probability, such as threat=0.3")?;
    Ok((name.to_owned(), share(value)?))
}
