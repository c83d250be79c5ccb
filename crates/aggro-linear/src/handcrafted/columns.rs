//! How a fitted model turns a family's findings into columns, and what it calls them.

use super::extraction::{AVERAGED, EDGE, Finding};
use super::layout::Alphabet;
use super::sentiment::POLARITY_NAMES;
use super::{Family, Resources};
use crate::{NgramTable, SparseRow, Vocabulary};
use aggro_linguistics::CoarseTag;
use aggro_store::{Reader, Stored, Writer};

/// No number counts for more than this many standard deviations, so that one odd document cannot
/// outweigh all the other evidence.
const MOST_DEVIATIONS: f32 = 4.0;

/// One block of a family's columns.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Columns {
    pub family: Family,
    /// What every value is multiplied by.
    pub weight: f32,
    pub encoding: Encoding,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Encoding {
    Ngrams(NgramTable),
    Numbers(Standardizer),
}

/// Centres and scales numbers, so that the training rows have a mean squared length near 1.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Standardizer {
    means: Vec<f32>,
    /// Zero for a column that never varied.
    inverse_deviations: Vec<f32>,
}

impl Standardizer {
    pub fn fit(findings: &[Finding]) -> Self {
        let width = findings.first().map_or(0, |finding| finding.numbers.len());
        let mean_of = |term: &dyn Fn(usize, f32) -> f64| {
            let mut sums = vec![0.0; width];
            for finding in findings {
                for (column, &value) in finding.numbers.iter().enumerate() {
                    sums[column] += term(column, value);
                }
            }
            sums.into_iter()
                .map(|sum| sum / findings.len() as f64)
                .collect::<Vec<f64>>()
        };
        let means = mean_of(&|_, value| value.into());
        let variances = mean_of(&|column, value| (f64::from(value) - means[column]).powi(2));
        let inverse = |variance: f64| {
            if variance > 1e-12 {
                variance.powf(-0.5) as f32
            } else {
                0.0
            }
        };
        Self {
            means: means.into_iter().map(|mean| mean as f32).collect(),
            inverse_deviations: variances.into_iter().map(inverse).collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.means.len()
    }

    pub fn apply(&self, numbers: &[f32]) -> impl Iterator<Item = f32> {
        let scale = (self.width() as f32).sqrt().recip();
        let columns = numbers
            .iter()
            .zip(&self.means)
            .zip(&self.inverse_deviations);
        columns.map(
            move |((value, mean), inverse)| match (value - mean) * inverse {
                deviations if deviations.is_nan() => 0.0,
                deviations => scale * deviations.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS),
            },
        )
    }
}

/// Runs `append`, and multiplies what it adds to `row` by `weight`.
pub(super) fn weighted(weight: f32, row: &mut SparseRow, append: impl FnOnce(&mut SparseRow)) {
    let start = row.entries.len();
    append(row);
    row.entries[start..]
        .iter_mut()
        .for_each(|(_, value)| *value *= weight);
}

impl Columns {
    pub fn width(&self) -> usize {
        match &self.encoding {
            Encoding::Ngrams(table) => table.len(),
            Encoding::Numbers(standardizer) => standardizer.width(),
        }
    }

    pub fn encode(&self, finding: &Finding, offset: usize, row: &mut SparseRow) {
        weighted(self.weight, row, |row| match &self.encoding {
            Encoding::Ngrams(table) => table.encode(&finding.symbols, offset, row),
            Encoding::Numbers(standardizer) => (standardizer.apply(&finding.numbers).zip(offset..))
                .for_each(|(value, column)| row.push(column, value)),
        });
    }

    /// Such as `lemmas "be so"` or `mentions a tweet: 0.82`. The dimensions of a mean vector share
    /// one name, since none means anything alone.
    pub fn name(
        &self,
        column: usize,
        finding: &Finding,
        vocabulary: &Vocabulary,
        resources: &Resources,
    ) -> String {
        let (Encoding::Ngrams(table), Some(layout)) = (&self.encoding, self.family.ngrams()) else {
            return self.name_number(column, finding.numbers.get(column).copied().unwrap_or(0.0));
        };
        let symbols = table.symbols(column).iter();
        let fine_names = resources
            .tagger
            .as_ref()
            .map_or(&[][..], |tagger| tagger.fine_names());
        let name = |&symbol: &u32| match layout.alphabet {
            _ if symbol == EDGE => Some("<edge>"),
            Alphabet::Strings | Alphabet::Characters => Some(vocabulary.word(symbol)),
            Alphabet::CoarseTags => CoarseTag::ALL.get(symbol as usize).map(|tag| tag.name()),
            Alphabet::FineTags => fine_names.get(symbol as usize).map(String::as_str),
            Alphabet::Polarities => POLARITY_NAMES.get(symbol as usize).copied(),
        };
        let text: String = match layout.alphabet {
            Alphabet::Characters => symbols.copied().filter_map(char::from_u32).collect(),
            _ => symbols.filter_map(name).collect::<Vec<_>>().join(" "),
        };
        format!("{} {text:?}", layout.label)
    }

    fn name_number(&self, column: usize, value: f32) -> String {
        let percent = 100.0 * value;
        match self.family {
            Family::TokenCount => format!("tokens a tweet: {value:.1}"),
            Family::Mentions => format!("mentions a tweet: {value:.2}"),
            Family::Hashtags => format!("hashtags a tweet: {value:.2}"),
            Family::FinalPunctuation => {
                format!(
                    "tweets that end with \"{}\": {percent:.0}%",
                    ['?', '!'][column]
                )
            }
            Family::CoarseDistribution => {
                format!("tokens tagged {}: {percent:.0}%", CoarseTag::ALL[column])
            }
            _ => {
                let width = self.width() / AVERAGED.len();
                let (_, words) = AVERAGED[column / width];
                match (column % width == width - 1, value == 0.0) {
                    (false, _) => format!("mean vector of the {words}"),
                    (true, false) => format!("no {words}"),
                    (true, true) => format!("some {words}"),
                }
            }
        }
    }
}

impl Stored for Columns {
    fn store(&self, out: &mut Writer) {
        out.value("family", &self.family);
        out.value("weight", &self.weight);
        match &self.encoding {
            Encoding::Ngrams(table) => out.part("ngrams", table),
            Encoding::Numbers(standardizer) => {
                out.array("means", &standardizer.means);
                out.array("inverse_deviations", &standardizer.inverse_deviations);
            }
        }
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let (family, weight): (Family, f32) = (from.value("family")?, from.value("weight")?);
        if !(0.0..=1e3).contains(&weight) {
            return Err(from.invalid("the weight of a family is out of range"));
        }
        let encoding = if family.ngrams().is_some() {
            Encoding::Ngrams(from.part("ngrams")?)
        } else {
            let means = from.array("means")?;
            let inverse_deviations = from.array("inverse_deviations")?;
            if means.len() != inverse_deviations.len() {
                return Err(from.invalid("the means do not match the deviations"));
            }
            Encoding::Numbers(Standardizer {
                means,
                inverse_deviations,
            })
        };
        Ok(Self {
            family,
            weight,
            encoding,
        })
    }
}
