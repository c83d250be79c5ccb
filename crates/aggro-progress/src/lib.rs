//! Progress reports and cancellation for long training runs.
