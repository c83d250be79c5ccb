//! From the user's labels and categories to numbered targets, and which of them mean aggression.

use aggro_corpus::{Meaning, aggressive_classes, encode_labels};
use aggro_learn::{Examples, Scores, Targets};

use super::Rows;
use crate::model::{Labels, find_all};
use crate::{Error, MAX_LABELS, Model, Result};

/// Examples, with the names of their outputs.
pub(crate) struct Dataset<'a> {
    pub examples: Examples<'a>,
    pub labels: Labels,
    /// The outputs that mean aggression.
    pub aggressive: Vec<usize>,
    /// The detector to adapt to them.
    pub start: Option<Model>,
}

impl<'a> Dataset<'a> {
    /// `named` holds the labels and categories that mean aggression. Without it, their names tell.
    /// The examples need not have all the labels of a `start`.
    pub fn of(rows: Rows<'a>, named: Option<&[String]>, start: Option<Model>) -> Result<Self> {
        let annotations = rows.annotations;
        let categories: Vec<String> = rows.category_names();
        let (names, classes, certainties, aggressive);
        if rows.labels.is_empty() && !rows.documents.is_empty() {
            let kinds = rows.aggressive_categories(named)?;
            let shares = rows.aggression(&kinds)?;
            names = Labels::OF_AGGRESSION.map(String::from).to_vec();
            classes = shares
                .iter()
                .map(|&share| usize::from(share < 0.5))
                .collect();
            certainties = shares.iter().map(|&share| share.max(1.0 - share)).collect();
            aggressive = std::iter::once(0)
                .chain(kinds.iter().map(|kind| 2 + kind))
                .collect();
        } else if let Some((start, known)) = start
            .as_ref()
            .and_then(|start| Some((start, classes_in(start, rows.labels, named)?)))
        {
            (names, classes) = (start.labels().to_vec(), known);
            certainties = annotations.certainties.clone();
            let own = start
                .head
                .aggressive_classes()
                .iter()
                .map(|&class| names[class].clone());
            let named: Vec<_> = own
                .chain(named.unwrap_or_default().iter().cloned())
                .collect();
            aggressive = aggressive_outputs(&names, &categories, Some(&named))?;
        } else {
            (names, classes) = encode_labels(rows.labels);
            certainties = annotations.certainties.clone();
            aggressive = aggressive_outputs(&names, &categories, named)?;
        }
        let start = start.filter(|_| !aggressive.is_empty());
        match classes.first() {
            None => return Err(Error::NoExamples),
            Some(&first)
                if names.len() == 1
                    || start.is_none() && classes.iter().all(|&class| class == first) =>
            {
                return Err(Error::OneLabel(names[first].clone()));
            }
            _ if names.len() > MAX_LABELS => return Err(Error::TooManyLabels(names.len())),
            _ if (0..names.len()).all(|class| aggressive.contains(&class)) => {
                return Err(Error::AllAggressive);
            }
            _ => {}
        }

        let mut targets = partial_targets(classes, names.len())?;
        for category in &annotations.categories {
            targets = targets.with_category(category.shares.clone())?;
        }
        if certainties.iter().any(|&certainty| certainty != 1.0) {
            let soft = soft_labels(&targets, &certainties);
            targets = targets.with_soft_labels(soft)?;
        }
        if !annotations.weights.is_empty() {
            targets = targets.with_weights(annotations.weights.clone())?;
        }
        if !annotations.groups.is_empty() {
            targets = targets.with_groups(&annotations.groups)?;
        }
        Ok(Self {
            labels: Labels {
                names,
                counts: targets.class_sizes(),
                categories,
            },
            examples: Examples::of(rows.documents, targets)?,
            aggressive,
            start,
        })
    }

    pub fn subset(&self, indices: &[usize]) -> Self {
        let examples = self.examples.subset(indices);
        Self {
            labels: Labels {
                counts: examples.targets().class_sizes(),
                ..self.labels.clone()
            },
            examples,
            aggressive: self.aggressive.clone(),
            start: self.start.clone(),
        }
    }

    /// Refuses the rarest label if it has fewer examples than `purpose` needs.
    pub fn require_each(&self, needed: usize, purpose: &str) -> Result<()> {
        match self.labels.counts.iter().zip(&self.labels.names).min() {
            Some((&count, label)) if count < needed => Err(Error::RareLabel {
                label: label.clone(),
                count,
                needed,
                purpose: purpose.to_owned(),
            }),
            _ => Ok(()),
        }
    }

    /// Refuses a category that no example has, or that none is known to lack, unless the detector
    /// to adapt has it.
    pub fn require_both_sides(&self) -> Result<()> {
        for (category, name) in self.labels.categories.iter().enumerate() {
            let [without, with] = self.examples.targets().category_sizes(category);
            let is_known = |start: &Model| start.labels.category_of(name).is_some();
            if (without == 0 || with == 0) && !self.start.as_ref().is_some_and(is_known) {
                return Err(Error::OneSidedCategory {
                    category: name.clone(),
                    with,
                    without,
                });
            }
        }
        Ok(())
    }
}

impl Rows<'_> {
    pub(crate) fn category_names(&self) -> Vec<String> {
        let categories = self.annotations.categories.iter();
        categories.map(|category| category.name.clone()).collect()
    }

    /// For rows with no labels. None is guessed, since one left out would pass as harmless.
    pub(crate) fn aggressive_categories(&self, named: Option<&[String]>) -> Result<Vec<usize>> {
        let mut names = self.category_names();
        if let Some(named @ [_, ..]) = named {
            return find_all(named, &names);
        }
        let (found, is_unclear) = (by_name(&names), |name: &String| {
            Meaning::of(name) == Meaning::Unknown
        });
        if names.iter().any(is_unclear) {
            names.retain(is_unclear);
        } else if !found.is_empty() && named.is_none() {
            return Ok(found);
        }
        Err(Error::UnclearCategories(names))
    }

    /// Each row's highest known share of any of `categories`. A row where none is known is refused,
    /// since it would pass as harmless.
    pub(crate) fn aggression(&self, categories: &[usize]) -> Result<Vec<f32>> {
        let highest = |row: usize| {
            let shares = categories
                .iter()
                .filter_map(|&each| self.annotations.categories[each].shares[row]);
            shares.reduce(f32::max).ok_or_else(|| Error::Unlabelled {
                id: self.ids[row].to_owned(),
            })
        };
        (0..self.documents.len()).map(highest).collect()
    }
}

/// Targets in which a class may have no example, as in a subset.
pub(crate) fn partial_targets(classes: Vec<usize>, class_count: usize) -> Result<Targets> {
    let given = Vec::from_iter(0..classes.len());
    let padded = Vec::from_iter(classes.into_iter().chain(0..class_count));
    Ok(Targets::new(padded, class_count)?.subset(&given))
}

/// The class of each label in `start`, if it has them all and agrees on the `named` aggressive ones.
/// A lone label, such as `0`, may have another name there.
fn classes_in(start: &Model, labels: &[String], named: Option<&[String]>) -> Option<Vec<usize>> {
    let (names, classes) = encode_labels(labels);
    let named = named.unwrap_or_default();
    let names_any = names.iter().any(|name| named.contains(name));
    let class_of = |name: &String| {
        let alike = match (Meaning::of(name), start.head.aggressive_classes()) {
            _ if names.len() > 1 => None,
            (Meaning::Harmless, _) => Some(start.labels.calmest_class(&start.head)),
            (Meaning::Aggressive | Meaning::Yes, &[only]) => Some(only),
            _ => None,
        };
        let agrees =
            |&class: &usize| !names_any || named.contains(name) == start.head.is_aggressive(class);
        start.labels.class_of(name).or(alike).filter(agrees)
    };
    let known: Vec<usize> = names.iter().map(class_of).collect::<Option<_>>()?;
    Some(classes.into_iter().map(|class| known[class]).collect())
}

fn by_name(categories: &[String]) -> Vec<usize> {
    let is_aggressive =
        |&category: &usize| Meaning::of(&categories[category]) == Meaning::Aggressive;
    (0..categories.len()).filter(is_aggressive).collect()
}

/// The named labels and categories. Where none of either sort is named, its names tell.
pub(crate) fn aggressive_outputs(
    labels: &[String],
    categories: &[String],
    named: Option<&[String]>,
) -> Result<Vec<usize>> {
    if named == Some(&[]) {
        return Ok(Vec::new());
    }
    let found = find_all(named.unwrap_or_default(), &[labels, categories].concat())?;
    let (mut classes, mut kinds): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|&output| output < labels.len());
    if classes.is_empty() {
        classes = aggressive_classes(labels);
    }
    if kinds.is_empty() {
        kinds = by_name(categories)
            .into_iter()
            .map(|kind| labels.len() + kind)
            .collect();
    }
    Ok(if classes.is_empty() {
        classes
    } else {
        [classes, kinds].concat()
    })
}

/// What a label is not sure of is shared among the other labels.
fn soft_labels(targets: &Targets, certainties: &[f32]) -> Scores {
    let count = targets.outputs().classes;
    let rows = targets
        .classes()
        .iter()
        .zip(certainties)
        .map(|(&class, &certainty)| {
            let mut row = vec![(1.0 - certainty) / (count - 1) as f32; count];
            row[class] = certainty;
            row
        });
    Scores::from_rows(count, rows)
}

#[cfg(test)]
mod tests {
    use crate::{Error, NgramConfig, Tweets};

    #[test]
    fn a_row_of_which_nothing_is_known_is_refused() {
        let tweets = Tweets::unlabelled(["idiota", "hola", "ya verás"])
            .with_category("insult", [Some(1.0), Some(0.0), None])
            .with_category("threat", [None, Some(0.0), None]);
        let error = NgramConfig::new().fit(&tweets).unwrap_err();
        assert!(matches!(error, Error::Unlabelled { id } if id == "3"));
    }
}
