//! Numbers that describe when an author posts, in whatever time zone.

use std::f64::consts::TAU;

/// Fewer times show no habit.
const FEWEST: usize = 5;
/// Only the latest so many are read: over years, everyone has posted at every hour.
const MOST: usize = 200;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub(crate) const NAMES: [&str; 11] = [
    "minutes between posts, median",
    "spread of the gaps between posts",
    "burstiness of posting",
    "share of posts within ten minutes of the last",
    "change from one gap between posts to the next",
    "share of gaps as long as the last",
    "share of posts at the commonest minute of the hour",
    "hours of rest",
    "share of posts in the quietest eight hours",
    "concentration of posts around one time of day",
    "spread of posts over the hours",
];

pub(crate) type Habits = [f32; NAMES.len()];

/// The habits that some Unix times show, in any order. None if they are too few, or only dates.
pub(crate) fn measure(times: &[i64]) -> Option<Habits> {
    let mut times = times.to_vec();
    times.sort_unstable();
    let times = &times[times.len().saturating_sub(MOST)..];
    let mut clock: Vec<i64> = times.iter().map(|time| time.rem_euclid(DAY)).collect();
    clock.sort_unstable();
    // Dates are all at a zone's midnight, which summer time moves by an hour.
    let (first, last) = (*clock.first()?, *clock.last()?);
    let is_midnight = |time: &i64| (time - first) % HOUR == 0 && [first, last].contains(time);
    let are_dates =
        [0, HOUR, DAY - HOUR].contains(&(last - first)) && clock.iter().all(is_midnight);
    if times.len() < FEWEST || are_dates {
        return None;
    }

    // In minutes, and at least one, since many exports drop the seconds.
    let minutes = |pair: &[i64]| (pair[1].abs_diff(pair[0]) as f64 / MINUTE as f64).max(1.0);
    let gaps: Vec<f64> = times.windows(2).map(minutes).collect();
    let logs: Vec<f64> = gaps.iter().map(|gap| gap.ln()).collect();
    let changes: Vec<f64> = logs.windows(2).map(|two| (two[1] - two[0]).abs()).collect();
    let mut sorted = gaps.clone();
    sorted.sort_by(f64::total_cmp);

    let (mut by_hour, mut by_minute) = ([0.0; 24], [0.0; 60]);
    for time in &clock {
        by_hour[(time / HOUR) as usize] += 1.0 / clock.len() as f64;
        by_minute[(time % HOUR / MINUTE) as usize] += 1.0 / clock.len() as f64;
    }
    let rests = clock.windows(2).map(|pair| pair[1] - pair[0]);
    let from = |hour| by_hour.iter().cycle().skip(hour).take(8).sum::<f64>();
    let angles = (clock.iter()).map(|&time| TAU * time as f64 / DAY as f64);
    let entropy = (by_hour.iter().filter(|&&share| share > 0.0)).map(|share| -share * share.ln());
    let (usual, spread) = (mean(gaps.iter().copied()), deviation(&gaps));
    let habits = [
        sorted[sorted.len() / 2],
        deviation(&logs),
        (spread - usual) / (spread + usual),
        mean(gaps.iter().map(|&gap| f64::from(gap < 10.0))),
        mean(changes.iter().copied()),
        mean(changes.iter().map(|&change| f64::from(change < 0.1))),
        by_minute.into_iter().fold(0.0, f64::max),
        rests.fold(first + DAY - last, i64::max) as f64 / HOUR as f64,
        (0..24).map(from).fold(1.0, f64::min),
        mean(angles.clone().map(f64::sin)).hypot(mean(angles.map(f64::cos))),
        entropy.sum::<f64>() / (clock.len().min(24) as f64).ln(),
    ];
    Some(habits.map(|habit| habit as f32))
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn deviation(values: &[f64]) -> f64 {
    let center = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - center).powi(2))).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: Option<Habits>, expected: Habits) {
        for ((name, found), expected) in NAMES.iter().zip(found.unwrap()).zip(expected) {
            assert!((found - expected).abs() < 1e-3, "{name}: {found}");
        }
    }

    #[test]
    fn a_clock_is_regular_and_never_rests() {
        let hourly: Vec<i64> = (0..48).rev().map(|hour| hour * HOUR).collect();
        let expected = [60.0, 0.0, -1.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.3333, 0.0, 1.0];
        assert_close(measure(&hourly), expected);
    }

    #[test]
    fn two_sittings_are_bursts_with_a_rest_between() {
        // The gaps are 1, 719, 1 and 1 minutes, and ln 719 is 6.578.
        let times = [0, 1, 720, 721, 722].map(|minute| minute * MINUTE);
        let expected = [
            1.0, 2.848, 0.2654, 0.75, 4.385, 0.3333, 0.4, 11.983, 0.0, 0.2, 0.418,
        ];
        assert_close(measure(&times), expected);
    }

    #[test]
    fn dates_and_a_few_times_show_nothing_and_wild_times_stay_finite() {
        assert_eq!(measure(&[]), None);
        assert_eq!(measure(&[5, 900, 70_000, 80_000]), None);
        for (winter, summer) in [(0, 0), (6, 5), (0, 23)] {
            let midnight = |day| day * DAY + HOUR * if day < 5 { winter } else { summer };
            assert_eq!(measure(&Vec::from_iter((0..9).map(midnight))), None);
        }
        let wild = measure(&[i64::MIN, -1, 0, 0, i64::MAX]).unwrap();
        assert!(wild.iter().all(|habit| habit.is_finite()));
    }
}
