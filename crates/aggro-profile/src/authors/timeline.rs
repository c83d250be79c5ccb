//! Counts over time, in periods as short as the span allows.

use std::collections::BTreeMap;

use aggro_corpus::Time;
use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};
use serde::Serialize;

use super::Counts;

const MOST_PERIODS: i64 = 150;
/// From 1971 to 2099. Other times are placeholders or mistakes, and would flatten the rest.
const LIKELY_SECONDS: std::ops::Range<i64> = 365 * DAY..4_102_444_800;
const DAY: i64 = 86_400;

/// The dated messages, in at most 150 periods with no gap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// How long each period is.
    pub unit: Unit,
    /// The earliest first.
    pub periods: Vec<Period>,
    /// How many messages and reposts have no time, or none from 1971 to 2099.
    pub undated: u64,
}

/// One step of a [`Timeline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Period {
    /// Its first second.
    pub start: Time,
    /// What was posted in it.
    #[serde(flatten)]
    pub counts: Counts,
}

/// A period of the calendar, in UTC. Weeks start on Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Unit {
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

enum Length {
    /// With how long before 1970 the first period starts.
    Seconds(i64, i64),
    Months(i64),
}

impl Unit {
    fn length(self) -> Length {
        match self {
            Self::Minute => Length::Seconds(60, 0),
            Self::Hour => Length::Seconds(3600, 0),
            Self::Day => Length::Seconds(DAY, 0),
            Self::Week => Length::Seconds(7 * DAY, 3 * DAY),
            Self::Month => Length::Months(1),
            Self::Year => Length::Months(12),
        }
    }

    fn number_at(self, seconds: i64) -> i64 {
        match self.length() {
            Length::Seconds(length, lead) => (seconds + lead) / length,
            Length::Months(length) => {
                let date = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
                (i64::from(date.year()) * 12 + i64::from(date.month0())) / length
            }
        }
    }

    fn start_of(self, number: i64) -> Option<Time> {
        Time::from_unix_seconds(match self.length() {
            Length::Seconds(length, lead) => number * length - lead,
            Length::Months(length) => {
                let (year, month) = (number * length / 12, number * length % 12 + 1);
                let date = NaiveDate::from_ymd_opt(year as i32, month as u32, 1)?;
                date.and_time(NaiveTime::MIN).and_utc().timestamp()
            }
        })
    }
}

/// The counts in every unit that the span has not yet outgrown, the shortest first.
#[derive(Debug)]
pub(super) struct Periods {
    units: Vec<(Unit, BTreeMap<i64, Counts>)>,
    undated: u64,
}

impl Default for Periods {
    fn default() -> Self {
        use Unit::{Day, Hour, Minute, Month, Week, Year};
        let units = [Minute, Hour, Day, Week, Month, Year];
        Self {
            units: units.map(|unit| (unit, BTreeMap::new())).into(),
            undated: 0,
        }
    }
}

impl Periods {
    pub fn add(&mut self, time: Option<Time>, counts: Counts) {
        let seconds = time.map(Time::unix_seconds);
        let Some(seconds) = seconds.filter(|seconds| LIKELY_SECONDS.contains(seconds)) else {
            self.undated += 1;
            return;
        };
        self.units.retain_mut(|(unit, periods)| {
            *periods.entry(unit.number_at(seconds)).or_default() += counts;
            span(periods).is_some_and(|(first, last)| last - first < MOST_PERIODS)
        });
    }

    pub fn finish(self) -> Option<Timeline> {
        let (unit, periods) = self.units.first()?;
        let (first, last) = span(periods)?;
        let period = |number| {
            Some(Period {
                start: unit.start_of(number)?,
                counts: periods.get(&number).copied().unwrap_or_default(),
            })
        };
        Some(Timeline {
            unit: *unit,
            periods: (first..=last).filter_map(period).collect(),
            undated: self.undated,
        })
    }
}

fn span(periods: &BTreeMap<i64, Counts>) -> Option<(i64, i64)> {
    Some((*periods.first_key_value()?.0, *periods.last_key_value()?.0))
}
