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
        (Error::Corpus(error), _) => for_data(error),
        (Error::Precision { .. }, _) => " (--precision)",
        (Error::NotBuilt { .. }, _) => "",
        (_, ErrorKind::Unavailable) => " (--device)",
        (_, ErrorKind::Download) => " (--encoder)",
        _ => "",
    }
}

fn for_data(error: &corpus::Error) -> &'static str {
    use corpus::Error::{Column, File, Line};
    let (Column { problem, .. } | File { problem, .. } | Line { problem, .. }) = error else {
        return "";
    };
    let says = |words: &[&str]| words.iter().any(|words| problem.contains(words));
    match error {
        _ if says(&["name the format"]) => " (--format)",
        _ if says(&["name the author column", "another author column"]) => " (--author-column)",
        _ if says(&["name its encoding"]) => " (--encoding)",
        _ if says(&["list of records"]) => " (--records-key, --text-column)",
        _ if says(&["time format"]) => " (--time-format)",
        _ if says(&["no such sheet"]) => " (--sheet)",
        Column { .. } => " (--text-column, --label-column, --category-column and others name them)",
        Line { .. } if says(&["valid JSON", "JSON object", "the row", "the key", "a cell"]) => {
            " (--skip-bad-rows goes on past such rows)"
        }
        _ => "",
    }
}

/// What to print after a notice.
pub fn for_notice(notice: &str) -> &'static str {
    if notice.ends_with("name the aggressive labels") {
        " (--aggressive)"
    } else if notice.contains("times left out") {
        " (--time-format)"
    } else if notice.contains("list of records") {
        " (--records-key)"
    } else if notice.contains("read only the sheet") {
        " (--sheet names another)"
    } else {
        ""
    }
}
