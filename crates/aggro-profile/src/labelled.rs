//! The shapes of labelled data, and the model that each gives.

use aggro_corpus::{Corpus, Feeds, Tweets};
use aggro_text::Document;

use crate::limits::check_lengths;
use crate::{Detector, Model, Profiler, Result};

/// Data to train or score on: [`Tweets`], [`Feeds`], or a [`Corpus`] that is either.
pub trait Labelled: sealed::Examples {
    /// What training on it gives: a [`Detector`], a [`Profiler`], or a [`Model`] that is either.
    type Fitted;

    #[doc(hidden)]
    fn fitted(model: Model, _: sealed::Private) -> Self::Fitted;
}

pub(crate) mod sealed {
    use aggro_text::Document;

    /// Keeps other crates from wrapping a model in the wrong role.
    pub struct Private;

    pub trait Examples {
        /// The documents and their labels, unless one is too long.
        fn examples(&self) -> crate::Result<(Vec<Document<'_>>, &[String])>;

        fn example_ids(&self) -> Vec<&str>;
    }
}

macro_rules! labelled {
    ($data:ty => $fitted:ty, $wrap:expr) => {
        impl sealed::Examples for $data {
            fn examples(&self) -> Result<(Vec<Document<'_>>, &[String])> {
                let documents = self.documents();
                check_lengths(&documents, |place| self.ids()[place].to_owned())?;
                Ok((documents, self.labels()))
            }

            fn example_ids(&self) -> Vec<&str> {
                self.ids()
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
