//! What spreadsheets and data frames do to ids.

use crate::error::quote;

/// pandas writes the ids of a column that has gaps as `123.0`.
pub(super) fn whole_number(mut id: String) -> String {
    if let Some(digits) = id.strip_suffix(".0")
        && digits.len() <= 15
        && digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        id.truncate(digits.len());
    }
    id
}

/// Whether an id has been through a floating-point number, as `9.06E+17` has.
pub(super) fn is_rounded(id: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let Some((digits, power)) = id.split_once(['e', 'E']) else {
        return id
            .strip_suffix(".0")
            .is_some_and(|digits| digits.len() > 15 && is_digits(digits));
    };
    // A hexadecimal id such as `12e34` has neither a point nor a sign.
    match digits.split_once(['.', ',']) {
        Some((whole, part)) => {
            is_digits(whole) && is_digits(part) && is_digits(power.trim_start_matches('+'))
        }
        None => is_digits(digits) && power.strip_prefix('+').is_some_and(is_digits),
    }
}

pub(super) fn rounded_problem(role: &str, id: &str) -> String {
    format!(
        "the {role} {} is an id that a spreadsheet has rounded, so different ones would merge; \
         export the ids as text, or name another {role} column",
        quote(id)
    )
}
