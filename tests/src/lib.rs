//! The tests are in `tests/`. This library only makes doctests of the manual.

/// Compiles and runs the Rust in the README and the guides.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/training.md")]
#[doc = include_str!("../../docs/detecting.md")]
struct Guides;
