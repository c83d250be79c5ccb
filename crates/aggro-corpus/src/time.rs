//! Instants, as platforms and spreadsheets write them.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};
use serde::{Serialize, Serializer};

use crate::error::quote;
use crate::{Error, Result};

/// The first second of the year 10,000, which RFC 3339 cannot write.
const END: i64 = 253_402_300_800;
/// Smaller numbers, before March 1973, are likelier years, compact dates or a spreadsheet's days.
const LEAST_UNIX_TIME: f64 = 1e8;

/// The ways to write a date that have one meaning.
const DATES: [&str; 6] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
];

/// An instant, to the second. It prints as RFC 3339 in UTC.
///
/// It is parsed from RFC 3339 and its looser ISO 8601 forms, RFC 2822, X's form, dates with an English month, and Unix time in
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
        let zoned = match text.starts_with(char::is_alphabetic) {
            true => DateTime::parse_from_str(text, "%a %b %d %T %z %Y")
                .or_else(|_| DateTime::parse_from_rfc2822(text)),
            false => text.parse(),
        };
        if let Ok(time) = zoned {
            return Self::from_unix_seconds(time.timestamp());
        }
        let (date, rest) = DATES.iter().find_map(|form| {
            NaiveDate::parse_and_remainder(text, form)
                .ok()
                .filter(|(date, _)| date.year() >= 1970)
        })?;
        let clock = match rest
            .trim_start_matches(['T', ',', ' '])
            .trim_end_matches('Z')
        {
            "" => NaiveTime::MIN,
            clock => clock.parse().ok()?,
        };
        Self::from_unix_seconds(date.and_time(clock).and_utc().timestamp())
    }

    /// Parses as a strftime `form` says, with or without a zone or a time of day.
    pub(crate) fn parse_as(text: &str, form: &str) -> Option<Self> {
        let text = text.trim();
        let time = (DateTime::parse_from_str(text, form).map(|time| time.naive_utc()))
            .or_else(|_| NaiveDateTime::parse_from_str(text, form))
            .or_else(|_| NaiveDate::parse_from_str(text, form).map(NaiveDateTime::from));
        Self::from_unix_seconds(time.ok()?.and_utc().timestamp())
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text).ok_or_else(|| {
            Error::Argument(format!(
                "{} is not a time with one meaning; write it as 2024-01-31 18:30:00, or give the time format",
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
