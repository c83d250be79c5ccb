//! The fitted n-gram profiler.

use super::{NgramSettings, Unit};
use crate::ngrams::Found;
use crate::{LinearModel, NgramTable, Sequences, SparseRow, Vocabulary};
use aggro_learn::{Evidence, Outputs, Scores};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Document, Tokens, normalize};
use std::cell::RefCell;
use std::ops::Range;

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
    /// For each table.
    found: Vec<Found>,
    /// Where the spaces are among the characters, once a part has asked.
    spaces: Vec<usize>,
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

    /// The [`scores`](Self::scores) of each document, on this thread. The parts of a tweet that
    /// follow it, as slices of its text, are not searched again.
    pub fn scores_of(&self, documents: &[Document<'_>]) -> Scores {
        let width = self.outputs().width();
        let (mut scores, mut whole) = (Vec::with_capacity(documents.len() * width), None);
        let reads_tokens = !self.settings.uses(Unit::RawCharacter);
        SCRATCH.with_borrow_mut(|scratch| {
            for &document in documents {
                let tweet = match document {
                    Document::Tweet(text) if reads_tokens => Some(text),
                    _ => None,
                };
                let part = (whole.zip(tweet))
                    .and_then(|(whole, part)| scratch.tokens.of_part(whole, part))
                    .filter(|tokens| !tokens.is_empty());
                if part.is_none() {
                    self.search(document, scratch);
                    whole = tweet;
                }
                self.encode(part, scratch);
                self.linear.append_scores(&scratch.row, &mut scores);
            }
        });
        Scores::new(width, scores)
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
            self.search(document, scratch);
            self.encode(None, scratch);
            read(&scratch.row)
        })
    }

    fn search(&self, document: Document<'_>, scratch: &mut Scratch) {
        self.read_symbols(document, scratch);
        scratch.spaces.clear();
        let count = scratch.found.len().max(self.tables.len());
        scratch.found.resize_with(count, Found::default);
        let groups = self.settings.groups.iter().zip(&self.tables);
        for ((group, table), found) in groups.zip(&mut scratch.found) {
            let symbols = match group.unit {
                Unit::Word => &scratch.words,
                Unit::Character => &scratch.characters,
                Unit::RawCharacter => &scratch.raw_characters,
            };
            table.find(symbols, found);
        }
    }

    /// Writes the row of what was searched last, or of some of its `tokens`.
    fn encode(&self, tokens: Option<Range<usize>>, scratch: &mut Scratch) {
        let spaces = &mut scratch.spaces;
        if let Some(symbols) = tokens.as_ref().and(scratch.characters.iter().next())
            && spaces.is_empty()
        {
            spaces.resize(scratch.tokens.len() + 1, 0);
            let mut count = 0;
            for (place, &symbol) in symbols.iter().enumerate() {
                spaces[count] = place;
                count += usize::from(symbol == u32::from(' '));
            }
        }
        scratch.row.clear();
        let (groups, mut offset) = (self.settings.groups.iter().zip(&self.tables), 0);
        for ((group, table), found) in groups.zip(&mut scratch.found) {
            let part = tokens.clone().map(|tokens| match group.unit {
                Unit::Word => tokens,
                _ => spaces[tokens.start]..spaces[tokens.end] + 1,
            });
            table.append(found, part, offset, &mut scratch.row);
            offset += table.len();
        }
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
