//! The part-of-speech tagger and lemmatiser.

mod annotations;
mod dictionary;
mod features;
mod forms;
mod lemmatizer;
mod perceptron;
mod tag_set;
mod training;

use std::fmt;

use aggro_store::{Reader, Stored, Writer};
use aggro_text::Tokens;

pub use annotations::{Annotation, Annotations};
use dictionary::{Dictionary, Usage};
use features::{Knowledge, walk};
use forms::Form;
use lemmatizer::Lemmatizer;
use perceptron::Perceptron;
pub use tag_set::MAX_FINE_TAGS;
use tag_set::TagSet;
pub use training::{MAX_TAGGER_EPOCHS, TaggerSettings};

use crate::{CoarseTag, FineTag};

/// Gives each token a coarse tag, a fine tag and a lemma. [`TaggerSettings::fit`] trains one.
///
/// From left to right, an averaged perceptron picks the coarse tag and a second one the fine tag
/// within it. URLs, mentions, emoji, emoticons, closing hashtags and `RT` are tagged by rule.
#[derive(Clone, PartialEq)]
pub struct Tagger {
    tags: TagSet,
    dictionary: Dictionary,
    usages: Vec<Usage>,
    coarse: Perceptron,
    /// One for each coarse tag.
    fine: Vec<Perceptron>,
    lemmatizer: Lemmatizer,
}

impl Tagger {
    fn new(
        tags: TagSet,
        dictionary: Dictionary,
        coarse: Perceptron,
        fine: Vec<Perceptron>,
    ) -> Self {
        let usages = dictionary.usages(&tags);
        let lemmatizer = Lemmatizer::new(&dictionary, &tags);
        Self {
            tags,
            dictionary,
            usages,
            coarse,
            fine,
            lemmatizer,
        }
    }

    /// Annotates the tokens of a tweet. Lemmas are in lower case, as tokens are.
    pub fn tag(&self, tokens: &Tokens) -> Annotations {
        let mut annotations = Annotations::default();
        self.tag_into(tokens, &mut annotations);
        annotations
    }

    /// As [`tag`](Self::tag), replacing the contents of `out`.
    pub fn tag_into(&self, tokens: &Tokens, out: &mut Annotations) {
        self.annotate(&tokens.iter().map(Form::from).collect::<Vec<_>>(), out);
    }

    /// Annotates words that are already cut, as a treebank's are. Lemmas get the capitals that the
    /// treebanks would give them.
    pub fn tag_words(&self, words: &[impl AsRef<str>]) -> Annotations {
        let mut tokens = Tokens::default();
        let forms: Vec<_> = words
            .iter()
            .map(|w| Form::of_word(w.as_ref(), &mut tokens))
            .collect();
        let mut lower = Annotations::default();
        self.annotate(
            &forms.iter().map(Form::borrowed).collect::<Vec<_>>(),
            &mut lower,
        );
        let (mut lemmas, mut lemma_ends) = (String::new(), Vec::new());
        for ((token, word), &id) in lower.iter().zip(words).zip(&lower.words) {
            let tags = (token.coarse, token.fine);
            lemmas += &self.lemmatizer.spell(token.lemma, word.as_ref(), id, tags);
            lemma_ends.push(lemmas.len());
        }
        Annotations {
            lemmas,
            lemma_ends,
            ..lower
        }
    }

    /// The name of each fine tag, at the tag's [`index`](FineTag::index). Two coarse tags may each
    /// have a fine tag of one name, as `AUX` and `VERB` both have `VBZ`.
    pub fn fine_names(&self) -> &[String] {
        self.tags.names()
    }

    /// The number of different words in the treebanks that trained it.
    pub fn vocabulary_size(&self) -> usize {
        self.dictionary.entries().len()
    }

    fn annotate(&self, forms: &[Form<&str>], out: &mut Annotations) {
        let Annotations {
            tags,
            words,
            lemmas,
            lemma_ends,
            clues,
        } = out;
        tags.resize(forms.len(), (CoarseTag::Other, FineTag(0)));
        words.clear();
        words.resize(forms.len(), None);
        clues.clear();
        let knowledge = Knowledge {
            dictionary: &self.dictionary,
            usages: &self.usages,
        };
        knowledge.gather(forms, clues, |position, tag| {
            tags[position] = (tag.coarse(), tag.fine())
        });
        walk(clues, |clues, question| {
            let fine = question.unwrap_or_else(|features| {
                let coarse = CoarseTag::ALL[self.coarse.best(features.all())];
                self.tags.tag(
                    coarse,
                    self.fine[coarse.index()].best(features.for_fine_tag()),
                )
            });
            words[clues.position] = clues.word;
            tags[clues.position] = (self.tags.coarse(fine), fine);
            tags[clues.position]
        });
        lemmas.clear();
        lemma_ends.clear();
        for ((form, &id), &tags) in forms.iter().zip(&*words).zip(&*tags) {
            self.lemmatizer.write(form.word(), id, tags, lemmas);
            lemma_ends.push(lemmas.len());
        }
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger")
            .field("vocabulary_size", &self.vocabulary_size())
            .field("fine_tags", &self.fine_names().len())
            .finish_non_exhaustive()
    }
}

impl Stored for Tagger {
    fn store(&self, out: &mut Writer) {
        out.part("tags", &self.tags);
        out.part("dictionary", &self.dictionary);
        out.part("coarse", &self.coarse);
        out.part("fine", &self.fine);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let tags: TagSet = from.part("tags")?;
        let dictionary: Dictionary = from.part("dictionary")?;
        let coarse: Perceptron = from.part("coarse")?;
        let fine: Vec<Perceptron> = from.part("fine")?;
        let group_sizes = CoarseTag::ALL.map(|tag| tags.group(tag).len());
        if coarse.classes() != CoarseTag::COUNT
            || !fine.iter().map(Perceptron::classes).eq(group_sizes)
            || dictionary
                .readings()
                .any(|reading| reading.tag.index() >= tags.names().len())
        {
            return Err(from.invalid("the tagger's parts disagree about its tags"));
        }
        Ok(Self::new(tags, dictionary, coarse, fine))
    }
}
