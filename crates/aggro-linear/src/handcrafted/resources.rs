//! The tagger, lexicons and vectors that families of features draw on.

use super::Family;
use crate::Error;
use aggro_embeddings::{TrainSettings, Vectors};
use aggro_linguistics::{EmoticonLexicon, PolarityLexicon, Tagger};
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer};
use aggro_text::{Document, Kind, Token, Tokenizer, Tokens};
use hashbrown::HashSet;
use std::sync::Arc;

/// Of the vectors that it is given, a model keeps this many from the top of their file, where
/// the commonest words are, and those of the words in its training documents.
const COMMON_WORDS: usize = 50_000;

/// What a [`HandcraftedModel`](super::HandcraftedModel) knows of the language. Each is optional:
/// training leaves out the families that need a missing one, and says so.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Resources {
    /// Gives tags and lemmas. Without it, polarities are looked up by token instead of by lemma.
    pub tagger: Option<Arc<Tagger>>,
    /// The polarity of words.
    pub polarity: Option<Arc<PolarityLexicon>>,
    /// The polarity of emoticons.
    pub emoticons: Option<Arc<EmoticonLexicon>>,
    /// Word vectors. Without them, training learns some from its documents.
    pub vectors: Option<Arc<Vectors>>,
}

impl Resources {
    /// Those of `families` that these resources allow. `notice` hears of the others.
    pub(super) fn allowed(&self, families: &[Family], notice: impl Fn(&str)) -> Vec<Family> {
        type Need = fn(Family) -> bool;
        let needs: [(bool, &str, Need); 3] = [
            (
                self.tagger.is_some(),
                "treebank to train a tagger on",
                Family::needs_tagger,
            ),
            (
                self.polarity.is_some(),
                "polarity lexicon",
                Family::needs_polarity,
            ),
            (
                self.emoticons.is_some(),
                "emoticon lexicon",
                Family::needs_emoticons,
            ),
        ];
        let mut allowed = Family::ALL.to_vec();
        allowed.retain(|family| families.contains(family));
        let wanted = allowed.clone();
        for (_, resource, needs_it) in needs.into_iter().filter(|(given, ..)| !given) {
            let lost: Vec<Family> = wanted.iter().copied().filter(|&f| needs_it(f)).collect();
            if !lost.is_empty() {
                notice(&left_out(&format!("no {resource} was given"), &lost));
            }
            allowed.retain(|family| !lost.contains(family));
        }
        allowed
    }

    /// The resources that `families` use, and no others.
    pub(super) fn used_by(&self, families: &[Family]) -> Self {
        let any = |needs: fn(Family) -> bool| families.iter().copied().any(needs);
        let (tags, polarity) = (any(Family::needs_tagger), any(Family::needs_polarity));
        Self {
            tagger: self.tagger.clone().filter(|_| tags || polarity),
            polarity: self.polarity.clone().filter(|_| polarity),
            emoticons: self
                .emoticons
                .clone()
                .filter(|_| any(Family::needs_emoticons)),
            vectors: self
                .vectors
                .clone()
                .filter(|_| families.contains(&Family::MeanVectors)),
        }
    }

    /// The vectors for the model to hold: the useful part of those given, or else new ones.
    pub(super) fn vectors_for(
        &self,
        documents: &[Document<'_>],
        training: &TrainSettings,
        progress: &Progress,
    ) -> Result<Vectors, Error> {
        let Some(given) = &self.vectors else {
            return Ok(training.fit_documents(documents, progress)?);
        };
        let given = given.lowercased();
        let mut words: HashSet<String> = given.words().take(COMMON_WORDS).map(Into::into).collect();
        let mut tokens = Tokens::default();
        for tweet in documents.iter().flat_map(|document| document.tweets()) {
            Tokenizer::Tweet.tokenize_into(tweet, &mut tokens);
            for word in tokens.iter().filter_map(|token| word_of(&token)) {
                words.get_or_insert_with(word, str::to_owned);
            }
        }
        let mut words: Vec<String> = words.into_iter().collect();
        words.sort_unstable();
        let mut values = Vec::new();
        words.retain(|word| {
            given
                .vector(word)
                .map(|vector| values.extend(vector))
                .is_some()
        });
        Ok(Vectors::from_rows(words, given.dimensions(), values)?)
    }
}

/// Tells the user that `families` are left out, and why.
pub(super) fn left_out(reason: &str, families: &[Family]) -> String {
    let names = Family::list(families);
    format!("{reason}, so these features are left out: {names}")
}

/// The word that a token is, or that a hashtag holds.
pub(super) fn word_of<'a>(token: &Token<'a>) -> Option<&'a str> {
    matches!(token.kind, Kind::Word | Kind::Hashtag).then(|| token.text.trim_start_matches('#'))
}

impl Stored for Resources {
    fn store(&self, out: &mut Writer) {
        out.part("tagger", &self.tagger);
        out.part("polarity", &self.polarity);
        out.part("emoticons", &self.emoticons);
        out.part("vectors", &self.vectors);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Ok(Self {
            tagger: from.part("tagger")?,
            polarity: from.part("polarity")?,
            emoticons: from.part("emoticons")?,
            vectors: from.part("vectors")?,
        })
    }
}
