//! Instants, as platforms and spreadsheets write them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveDateTime, SecondsFormat, Utc};
use serde::{Serialize, Serializer};

use crate::error::quote;
use crate::{Error, Result};

/// The first second of the year 10,000, which RFC 3339 cannot write.
const END: i64 = 253_402_300_800;
/// Smaller numbers, before March 1973, are likelier years, compact dates or a spreadsheet's days.
const LEAST_UNIX_TIME: f64 = 1e8;

/// An instant, to the second. It prints as RFC 3339 in UTC.
///
/// It is parsed from RFC 3339 and its looser ISO 8601 forms, RFC 2822, X's form, and Unix time in
/// seconds or finer. With no zone, it is in UTC. `01/02/2024` is refused, as it has two meanings.
///
/// ```
/// let time: aggro_corpus::Time = "Wed Oct 10 20:19:24 -0600 2018".parse()?;
/// assert_eq!(time.to_string(), "2018-10-11T02:19:24Z");
/// # Ok::<(), aggro_corpus::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(DateTime<Utc>);

impl Time {
    /// The instant so many seconds after 1970 began, if that is before the year 10,000.
    pub fn from_unix_seconds(seconds: i64) -> Option<Self> {
        let time = DateTime::from_timestamp(seconds, 0)?;
        (0..END).contains(&seconds).then_some(Self(time))
    }

    /// The seconds since 1970 began, in UTC.
    pub fn unix_seconds(self) -> i64 {
        self.0.timestamp()
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(number) = text.parse::<f64>() {
            // A spreadsheet's 1.7E+09 has lost the day.
            let is_whole = !text.contains(['e', 'E']) && number >= LEAST_UNIX_TIME;
            let mut scaled = [1.0, 1e3, 1e6, 1e9].map(|unit| number / unit).into_iter();
            let seconds = scaled.find(|seconds| is_whole && *seconds < 1e10)?;
            return Self::from_unix_seconds(seconds as i64).filter(|_| seconds >= LEAST_UNIX_TIME);
        }
        let seconds = if text.starts_with(char::is_alphabetic) {
            DateTime::parse_from_str(text, "%a %b %d %T %z %Y")
                .or_else(|_| DateTime::parse_from_rfc2822(text))
                .ok()?
                .timestamp()
        } else if let Ok(time) = text.parse::<DateTime<Utc>>() {
            time.timestamp()
        } else {
            // With the year first, the order is certain.
            text.get(..4)?.parse::<u16>().ok()?;
            let text = text.replace('/', "-").replacen('T', " ", 1);
            let text = text.trim_end_matches('Z');
            let (date, forms) = (NaiveDate::from_str(text), ["%F %T%.f", "%F %R"]);
            (date.ok().map(NaiveDateTime::from))
                .or_else(|| {
                    (forms.iter()).find_map(|form| NaiveDateTime::parse_from_str(text, form).ok())
                })?
                .and_utc()
                .timestamp()
        };
        Self::from_unix_seconds(seconds)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::Argument(format!(
                "{} is not a time with one meaning; write it as 2024-01-31 18:30:00",
                quote(text)
            ))
        })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
