//! The strongest feed profiler: n-gram SVMs and forests on feed statistics, stacked.
//!
//! The classes are arranged into a tree of two-way questions, with the most alike told apart last:
//! "bot or human?", then "female or male?". For each question and each length of feed, a logistic
//! regression learns from held-out scores how far to trust each member. Each feed is also learned
//! as some other [`Export`] would give it. Where feeds have posting times, a further forest
//! reads those.
//!
//! ```
//! use aggro_ensemble::StackSettings;
//! use aggro_learn::{Context, Examples};
//! use aggro_text::Document;
//!
//! let feeds = [
//!     ["New job: driver http://t.co/a", "New job: cook http://t.co/b"],
//!     ["New job: nurse http://t.co/c", "New job: clerk http://t.co/d"],
//!     ["@ana haha me too", "so tired today"],
//!     ["@leo haha no way", "i miss the sea so much"],
//! ]
//! .map(|feed| feed.map(String::from));
//! let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
//! let examples = Examples::new(documents, [0, 0, 1, 1], 2)?;
//! let model = StackSettings::default().fit(&examples, &Context::default())?;
//!
//! let feed = ["New job: baker http://t.co/e".to_owned()];
//! assert!(model.probabilities(Document::Feed(&feed))[0] > 0.5);
//! assert!(model.explain(Document::Feed(&feed), 0, 3)[0].weight > 0.0);
//! # Ok::<(), aggro_ensemble::Error>(())
//! ```
//!
//! Training runs on rayon's current pool, and a seed gives the same model on any number of threads.

mod bench;
mod error;
mod exports;
mod forest;
mod judge;
mod lengths;
mod members;
mod model;
mod questions;
mod retweets;
mod settings;
mod statistics;
mod times;
mod training;
mod weights;

pub use error::Error;
pub use exports::{Export, Selection, Treatment};
pub use model::StackModel;
pub use settings::StackSettings;
