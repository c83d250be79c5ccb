//! The library's messages give a cure in its own words. These add the options that apply it.

use aggro_profile::{Error, ErrorKind, corpus};

/// What to print after an error's message.
pub fn for_error(error: &Error) -> &'static str {
    match (error, error.kind()) {
        (Error::UnclearLabels(_), _) => " (--aggressive, --no-aggression)",
        (_, ErrorKind::AggressiveLabels) => " (--aggressive)",
        (Error::TooFewGroups { .. }, _) => " (--folds, --group-column)",
        (Error::OneSidedCategory { .. }, _) => " (--category-column names those to keep)",
        (Error::TooManyLabels(_), _) => " (--label-column)",
        (Error::Corpus(corpus::Error::Column { .. }), _) => {
            " (--text-column, --label-column, --category-column and others name them)"
        }
        (Error::Precision { .. }, _) => " (--precision)",
        (Error::NotBuilt { .. }, _) => "",
        (_, ErrorKind::Unavailable) => " (--device)",
        (_, ErrorKind::Download) => " (--encoder)",
        _ => "",
    }
}

/// What to print after a notice.
pub fn for_notice(notice: &str) -> &'static str {
    if notice.ends_with("name the aggressive labels") {
        " (--aggressive)"
    } else {
        ""
    }
}
