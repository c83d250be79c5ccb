//! The interval of a share.

use crate::Interval;

/// The normal quantile that leaves 2.5% above it.
const Z: f64 = 1.959_963_984_540_054;

/// Wilson's 95% score interval for `count` of `total`, which holds for small counts too.
/// With a total of 0 it is all of 0 to 1.
pub fn wilson_interval(count: u64, total: u64) -> Interval {
    let (total, count) = (total as f64, count.min(total) as f64);
    let low = |count: f64| match count {
        0.0 => 0.0,
        _ => {
            let spread = Z * (count * (total - count) / total + Z * Z / 4.0).sqrt();
            (count + Z * Z / 2.0 - spread) / (total + Z * Z)
        }
    };
    Interval {
        low: low(count),
        high: 1.0 - low(total - count),
    }
}
