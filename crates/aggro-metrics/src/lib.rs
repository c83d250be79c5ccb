//! Scores a classifier: precision, recall, F1, accuracy, AUC, calibration and intervals.
//!
//! ```
//! use aggro_metrics::{Bootstrap, Confusion, auc};
//!
//! let confusion = Confusion::new(2, &[0, 0, 1, 1], &[0, 1, 1, 1])?;
//! assert_eq!(confusion.accuracy(), 0.75);
//! assert_eq!(confusion.class(1).f1, 0.8);
//!
//! let interval = Bootstrap::default().interval(&confusion, Confusion::accuracy)?;
//! assert!(interval.low < 0.75 && 0.75 < interval.high);
//!
//! assert_eq!(auc(&[0.1, 0.7, 0.6, 0.9], &[false, false, true, true]), Some(0.75));
//! # Ok::<(), aggro_metrics::Error>(())
//! ```
//!
//! Classes are indices from 0. No figure is ever NaN: a ratio with nothing to count is 0, as with
//! scikit-learn's `zero_division=0`, and input that has no answer gives an error or `None`.

mod auc;
mod bootstrap;
mod calibration;
mod confusion;
mod curves;
mod error;
mod proportion;

pub use auc::auc;
pub use bootstrap::{Bootstrap, Interval, MAX_RESAMPLES};
pub use calibration::{MAX_BINS, calibration_error};
pub use confusion::{ClassScores, Confusion, MAX_CLASSES};
pub use curves::{OperatingPoint, ReliabilityBin, precision_recall_curve, reliability_curve};
pub use error::{Error, Result};
pub use proportion::wilson_interval;
