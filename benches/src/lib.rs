//! Benchmarks of aggro-profile.
