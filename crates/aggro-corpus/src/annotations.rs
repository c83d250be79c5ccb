//! What labelled data may say of each example, beside its label.

use crate::corpus::pick;
use crate::{Error, Result};

/// Something that a tweet may have beside any others, such as `insult` or `threat`.
#[derive(Clone, Debug, PartialEq)]
pub struct Category {
    /// What it is called.
    pub name: String,
    /// For each tweet: 1 if it has the category, 0 if not, a probability if in doubt, and `None`
    /// if nobody knows.
    pub shares: Vec<Option<f32>>,
}

/// Optional columns. Each is empty, or has a value for every example.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Annotations {
    /// The categories, in order.
    pub categories: Vec<Category>,
    /// Examples of one group, such as an author or a thread, are held out together.
    pub groups: Vec<Option<String>>,
    /// How much each example counts in training.
    pub weights: Vec<f32>,
    /// The probability that each example's label is the right one.
    pub certainties: Vec<f32>,
}

impl Annotations {
    /// Refuses a column that does not have a value for each of so many `examples`, and a category
    /// that is given twice.
    pub fn check(&self, examples: usize) -> Result<()> {
        let optional = [
            ("groups", self.groups.len()),
            ("weights", self.weights.len()),
            ("certainties", self.certainties.len()),
        ];
        let categories = self
            .categories
            .iter()
            .map(|category| (category.name.as_str(), category.shares.len()));
        let mut columns = optional
            .into_iter()
            .filter(|column| column.1 > 0)
            .chain(categories);
        if let Some((name, given)) = columns.find(|column| column.1 != examples) {
            return Err(Error::Argument(format!(
                "there are {examples} examples but {given} values of {name:?}; give one for each"
            )));
        }
        let mut seen = std::collections::HashSet::new();
        match self
            .categories
            .iter()
            .find(|category| !seen.insert(&category.name))
        {
            Some(Category { name, .. }) => Err(Error::Argument(format!(
                "the category {name:?} is given twice"
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn subset(&self, indices: &[usize]) -> Self {
        let category = |category: &Category| Category {
            name: category.name.clone(),
            shares: pick(&category.shares, indices),
        };
        Self {
            categories: self.categories.iter().map(category).collect(),
            groups: pick(&self.groups, indices),
            weights: pick(&self.weights, indices),
            certainties: pick(&self.certainties, indices),
        }
    }
}
