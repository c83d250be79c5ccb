//! The numbers of a table of vectors.

use std::ops::Deref;

use aggro_store::Shared;

/// They stay in the model file that they came from, unless they are changed.
#[derive(Clone)]
pub(crate) enum Values {
    Owned(Vec<f32>),
    Loaded(Shared<f32>),
}

impl Values {
    pub fn to_mut(&mut self) -> &mut Vec<f32> {
        match self {
            Self::Owned(values) => values,
            Self::Loaded(values) => {
                *self = Self::Owned(values.to_vec());
                self.to_mut()
            }
        }
    }
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::Owned(values)
    }
}

impl Deref for Values {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        match self {
            Self::Owned(values) => values,
            Self::Loaded(values) => values,
        }
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
