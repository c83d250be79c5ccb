//! The shapes of labelled data, and the model that each gives.

use aggro_corpus::{Annotations, Corpus, Feeds, Tweets};
use aggro_text::Document;

use crate::model::check_lengths;
use crate::{Detector, Model, Profiler, Result};

/// Data to train or score on: [`Tweets`], [`Feeds`], or a [`Corpus`] that is either.
pub trait Labelled: sealed::Sealed {
    /// What training on it gives: a [`Detector`], a [`Profiler`], or a [`Model`] that is either.
    type Fitted;

    #[doc(hidden)]
    fn fitted(model: Model, _: sealed::Private) -> Self::Fitted;
}

/// Labelled data of any shape, none of it too long.
pub struct Rows<'a> {
    pub ids: Vec<&'a str>,
    pub documents: Vec<Document<'a>>,
    /// One for each document, or none if the categories alone tell.
    pub labels: &'a [String],
    pub annotations: &'a Annotations,
}

pub(crate) mod sealed {
    /// Keeps other crates from wrapping a model in the wrong role.
    pub struct Private;

    pub trait Sealed {
        fn rows(&self) -> crate::Result<super::Rows<'_>>;
    }
}

macro_rules! labelled {
    ($data:ty => $fitted:ty, $wrap:expr) => {
        impl sealed::Sealed for $data {
            fn rows(&self) -> Result<Rows<'_>> {
                let rows = Rows {
                    ids: self.ids(),
                    documents: self.documents(),
                    labels: self.labels(),
                    annotations: self.annotations(),
                };
                check_lengths(&rows.documents, |place| rows.ids[place].to_owned())?;
                rows.annotations.check(rows.documents.len())?;
                Ok(rows)
            }
        }

        impl Labelled for $data {
            type Fitted = $fitted;

            fn fitted(model: Model, _: sealed::Private) -> $fitted {
                $wrap(model)
            }
        }
    };
}

labelled!(Tweets => Detector, Detector);
labelled!(Feeds => Profiler, Profiler);
labelled!(Corpus => Model, std::convert::identity);
