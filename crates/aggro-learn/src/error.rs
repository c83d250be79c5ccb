//! Why training could not start, or stopped.

/// What can go wrong in the training of any model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two lists that go row by row differ in length.
    #[error("there are {examples} examples but {given} {what}; give one for each")]
    Unpaired {
        /// How many examples there are.
        examples: usize,
        /// How many of the other thing were given.
        given: usize,
        /// That thing, in the plural.
        what: &'static str,
    },
    /// The classes are too few or too many, or one has no example.
    #[error(
        "training needs from 2 to {} classes, numbered from 0, with an example of each",
        crate::MAX_CLASSES
    )]
    Classes,
    /// No document has a single feature.
    #[error("the training examples hold no text to learn from; check which column holds the text")]
    NoText,
    /// A setting or a value is out of its range.
    #[error("`{name}` must be {expected}")]
    Setting {
        /// What is at fault.
        name: &'static str,
        /// The values that it may take.
        expected: &'static str,
    },
    /// No threshold gives the precision that was asked for.
    #[error(
        "on the held-out tweets no threshold gives a precision of {wanted}, and the most is \
         {:.3}; ask for less, or train on more tweets",
        (reached * 1000.0).floor() / 1000.0
    )]
    Precision {
        /// What was asked for.
        wanted: f64,
        /// The most that a threshold gives.
        reached: f64,
    },
    /// A precision was asked for, with nothing to measure it on.
    #[error("no tweet could be held out to measure a precision on; give 10 or more of each label")]
    NothingHeldOut,
    /// The progress listener asked to stop.
    #[error(transparent)]
    Cancelled(#[from] aggro_progress::Cancelled),
}

/// Refuses the setting `name` unless it is `valid`.
pub fn require(valid: bool, name: &'static str, expected: &'static str) -> Result<(), Error> {
    valid.then_some(()).ok_or(Error::Setting { name, expected })
}

pub(crate) fn paired(examples: usize, given: usize, what: &'static str) -> Result<(), Error> {
    (examples == given).then_some(()).ok_or(Error::Unpaired {
        examples,
        given,
        what,
    })
}
