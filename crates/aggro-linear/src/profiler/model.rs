//! The fitted n-gram profiler.

use super::{NgramSettings, Unit};
use crate::{LinearModel, NgramTable, Sequences, SparseRow, Vocabulary};
use aggro_learn::{Evidence, Outputs};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Document, Tokens, normalize};
use std::cell::RefCell;

/// Classifies a tweet or a feed by its word and character n-grams.
///
/// [`NgramSettings::fit`] makes one.
#[derive(Debug, Clone, PartialEq)]
pub struct NgramModel {
    pub(super) settings: NgramSettings,
    pub(super) vocabulary: Vocabulary,
    /// One for each group in the settings.
    pub(super) tables: Vec<NgramTable>,
    pub(super) linear: LinearModel,
}

#[derive(Default)]
struct Scratch {
    tokens: Tokens,
    words: Sequences,
    characters: Sequences,
    raw_characters: Sequences,
    row: SparseRow,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl NgramModel {
    /// What the model gives.
    pub fn outputs(&self) -> Outputs {
        self.linear.outputs()
    }

    /// How many n-grams it knows.
    pub fn feature_count(&self) -> usize {
        self.linear.width()
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &NgramSettings {
        &self.settings
    }

    /// The probability of each output.
    pub fn probabilities(&self, document: Document<'_>) -> Vec<f32> {
        self.with_row(document, |row| self.linear.probabilities(row))
    }

    /// The score of each of its [`outputs`](Self::outputs).
    pub fn scores(&self, document: Document<'_>) -> Vec<f32> {
        self.with_row(document, |row| self.linear.scores(row))
    }

    /// The `limit` n-grams of `document` that weighed most for or against `class`, heaviest
    /// first. There are none for a class that the model does not have.
    pub fn explain(&self, document: Document<'_>, class: usize, limit: usize) -> Vec<Evidence> {
        let mixture = self.linear.contrast(class).unwrap_or_default();
        self.explain_mixture(document, &mixture, limit)
    }

    /// Like [`explain`](Self::explain), for the sum of the classes' [`scores`](Self::scores)
    /// weighted by `mixture`, which is how a model stacked on this one reads them.
    pub fn explain_mixture(
        &self,
        document: Document<'_>,
        mixture: &[f32],
        limit: usize,
    ) -> Vec<Evidence> {
        self.with_row(document, |row| {
            let weighed = self.linear.contributions(row, mixture);
            Evidence::heaviest(weighed, limit, |column| self.name(column))
        })
    }

    fn with_row<T>(&self, document: Document<'_>, read: impl FnOnce(&SparseRow) -> T) -> T {
        SCRATCH.with_borrow_mut(|scratch| {
            self.read_symbols(document, scratch);
            scratch.row.clear();
            let mut offset = 0;
            for (group, table) in self.settings.groups.iter().zip(&self.tables) {
                let symbols = match group.unit {
                    Unit::Word => &scratch.words,
                    Unit::Character => &scratch.characters,
                    Unit::RawCharacter => &scratch.raw_characters,
                };
                table.encode(symbols, offset, &mut scratch.row);
                offset += table.len();
            }
            read(&scratch.row)
        })
    }

    fn read_symbols(&self, document: Document<'_>, scratch: &mut Scratch) {
        let Scratch {
            tokens,
            words,
            characters,
            raw_characters,
            ..
        } = scratch;
        words.clear();
        characters.clear();
        raw_characters.clear();
        let [uses_words, uses_characters, uses_raw] =
            [Unit::Word, Unit::Character, Unit::RawCharacter].map(|unit| self.settings.uses(unit));
        for tweet in document.tweets() {
            if uses_words || uses_characters {
                self.settings.tokenizer.tokenize_into(tweet, tokens);
            }
            if uses_words {
                words.extend(tokens.iter().map(|token| self.vocabulary.id(token.text)));
                words.end_sequence();
            }
            if uses_characters {
                characters.push_characters(tokens.joined());
            }
            if uses_raw {
                raw_characters.push_characters(&normalize(tweet));
            }
        }
    }

    /// Such as `word "hola"`, `words "qué asco"` or `characters "endej"`.
    fn name(&self, mut column: usize) -> String {
        for (group, table) in self.settings.groups.iter().zip(&self.tables) {
            if column >= table.len() {
                column -= table.len();
                continue;
            }
            let symbols = table.symbols(column).iter().copied();
            let words = symbols.clone().map(|id| self.vocabulary.word(id));
            let characters = symbols.filter_map(char::from_u32);
            let (kind, text) = match group.unit {
                Unit::Word if table.order() == 1 => ("word", words.collect()),
                Unit::Word => ("words", words.collect::<Vec<_>>().join(" ")),
                Unit::Character => ("characters", characters.collect()),
                Unit::RawCharacter => ("characters as written", characters.collect()),
            };
            return format!("{kind} {text:?}");
        }
        unreachable!("the tables are as wide as the classifier")
    }
}

impl Stored for NgramModel {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.part("vocabulary", &self.vocabulary);
        out.part("tables", &self.tables);
        out.part("linear", &self.linear);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let model = Self {
            settings: from.value("settings")?,
            vocabulary: from.part("vocabulary")?,
            tables: from.part("tables")?,
            linear: from.part("linear")?,
        };
        let orders = model.settings.groups.iter().map(|group| group.order);
        let width: usize = model.tables.iter().map(NgramTable::len).sum();
        if !orders.eq(model.tables.iter().map(NgramTable::order)) || width != model.linear.width() {
            return Err(from.invalid("the n-gram tables do not match the settings and weights"));
        }
        Ok(model)
    }
}
