//! The fitted handcrafted model.

use super::columns::{Columns, Encoding};
use super::extraction::Extractor;
use super::{Family, HandcraftedSettings, Resources};
use crate::{LinearModel, SparseRow, Vocabulary};
use aggro_learn::{Evidence, Outputs};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use std::cell::RefCell;

/// Classifies a tweet or a feed by handcrafted features, and holds the resources that they need.
///
/// [`HandcraftedSettings::fit`] makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct HandcraftedModel {
    pub(super) settings: HandcraftedSettings,
    pub(super) resources: Resources,
    pub(super) vocabulary: Vocabulary,
    pub(super) columns: Vec<Columns>,
    pub(super) linear: LinearModel,
}

thread_local! {
    static SCRATCH: RefCell<(Extractor, SparseRow)> = RefCell::default();
}

impl HandcraftedModel {
    /// What the model gives.
    pub fn outputs(&self) -> Outputs {
        self.linear.outputs()
    }

    /// How many features it has.
    pub fn feature_count(&self) -> usize {
        self.linear.width()
    }

    /// The families that it holds.
    pub fn families(&self) -> &[Family] {
        &self.settings.families
    }

    /// The settings that it was fitted with, less the families that were left out.
    pub fn settings(&self) -> &HandcraftedSettings {
        &self.settings
    }

    /// The resources that it holds.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// The probability of each output.
    pub fn probabilities(&self, document: Document<'_>) -> Vec<f32> {
        self.with_row(document, |_, row| self.linear.probabilities(row))
    }

    /// The score of each of its [`outputs`](Self::outputs).
    pub fn scores(&self, document: Document<'_>) -> Vec<f32> {
        self.with_row(document, |_, row| self.linear.scores(row))
    }

    /// The `limit` features of `document` that weighed most for or against `class`, heaviest
    /// first. There are none for a class that the model does not have.
    pub fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Vec<Evidence> {
        let mixture = self.linear.contrast(class).unwrap_or_default();
        self.with_row(document, |extractor, row| {
            let name = |(columns, column): (&Columns, usize)| {
                let finding = extractor.finding(columns.family);
                columns.name(column, finding, &self.vocabulary, &self.resources)
            };
            let mut weighed: Vec<_> = (self.linear.contributions(row, &mixture))
                .map(|(column, weight)| (self.locate(column), weight))
                .collect();
            weighed.dedup_by(|(next, weight), (first, sum)| {
                let is_vector =
                    |(columns, _): &(&Columns, _)| columns.family == Family::MeanVectors;
                let same = is_vector(next) && is_vector(first) && name(*next) == name(*first);
                *sum += if same { *weight } else { 0.0 };
                same
            });
            Evidence::heaviest(weighed, limit, name)
        })
    }

    fn with_row<T>(
        &self,
        document: Document<'_>,
        read: impl FnOnce(&Extractor, &SparseRow) -> T,
    ) -> T {
        SCRATCH.with_borrow_mut(|(extractor, row)| {
            let number_of = |text: &str| self.vocabulary.id(text);
            extractor.read(document, self.families(), &self.resources, number_of);
            row.clear();
            let mut offset = 0;
            for columns in &self.columns {
                columns.encode(extractor.finding(columns.family), offset, row);
                offset += columns.width();
            }
            read(extractor, row)
        })
    }

    /// The block that holds a column, and the column's place in it.
    fn locate(&self, mut column: usize) -> (&Columns, usize) {
        for columns in &self.columns {
            match column.checked_sub(columns.width()) {
                Some(beyond) => column = beyond,
                None => return (columns, column),
            }
        }
        unreachable!("the blocks are as wide as the classifier")
    }

    fn is_consistent(&self) -> bool {
        let mut extractor = Extractor::default();
        extractor.read(Document::Tweet(""), self.families(), &self.resources, |_| 0);
        let fits = |columns: &Columns| {
            let numbers = extractor.finding(columns.family).numbers.len();
            self.families().contains(&columns.family)
                && (matches!(columns.encoding, Encoding::Ngrams(_))
                    || (numbers > 0 && numbers == columns.width()))
        };
        self.resources.allowed(self.families(), |_| {}) == self.families()
            && self.columns.iter().all(fits)
            && self.columns.iter().map(Columns::width).sum::<usize>() == self.linear.width()
    }
}

impl Stored for HandcraftedModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.part("resources", &self.resources);
        out.part("vocabulary", &self.vocabulary);
        out.part("columns", &self.columns);
        out.part("linear", &self.linear);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let model = Self {
            settings: from.value("settings")?,
            resources: from.part("resources")?,
            vocabulary: from.part("vocabulary")?,
            columns: from.part("columns")?,
            linear: from.part("linear")?,
        };
        if !model.is_consistent() {
            return Err(from.invalid("the features do not match the resources and the weights"));
        }
        Ok(model)
    }
}
