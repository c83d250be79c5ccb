//! Training the tagger on treebanks.

use std::borrow::Cow;

use aggro_progress::Progress;
use aggro_text::{Kind, Tokenizer, Tokens};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::Tagger;
use super::dictionary::{Dictionary, Usage};
use super::features::{Clues, Knowledge, walk};
use super::forms::Form;
use super::perceptron::Learner;
use super::tag_set::TagSet;
use crate::{CoarseTag, Error, FineTag, Sentence, Treebank, Word};

/// The most passes over the treebanks that [`TaggerSettings`] may ask for.
pub const MAX_TAGGER_EPOCHS: usize = 1000;

/// The sentences are cut into this many runs, and each run sees a dictionary of the others alone.
/// Training then meets unknown words about as often as tagging will.
const RUNS: usize = 10;

/// How to train a [`Tagger`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TaggerSettings {
    /// Passes over the sentences.
    pub epochs: usize,
    /// Seeds the order of the sentences.
    pub seed: u64,
}

impl Default for TaggerSettings {
    fn default() -> Self {
        Self { epochs: 8, seed: 0 }
    }
}

/// A token and what the treebank says of it.
struct Example<'a> {
    form: Form<String>,
    coarse: CoarseTag,
    /// Its class among the fine tags of `coarse`.
    fine: Option<usize>,
    lemma: &'a str,
    /// False for a token that another cut of the same sentence has put in the dictionary.
    is_new: bool,
}

/// A sentence as the treebank cuts it, or as aggro-text does.
struct Lesson<'a> {
    examples: Vec<Example<'a>>,
    clues: Vec<Clues>,
    run: usize,
}

impl TaggerSettings {
    /// Trains a tagger and a lemmatiser on these treebanks, which should share a language.
    pub fn fit(&self, treebanks: &[Treebank], progress: &Progress) -> Result<Tagger, Error> {
        if !(1..=MAX_TAGGER_EPOCHS).contains(&self.epochs) {
            return Err(Error::Training(format!(
                "epochs is {}; choose from 1 to {MAX_TAGGER_EPOCHS}",
                self.epochs
            )));
        }
        let treebanks = &*fully_tagged(treebanks, progress);
        let subdivided = treebanks.iter().filter(|treebank| has_fine_tags(treebank));
        let tags = TagSet::count(
            subdivided
                .flat_map(Treebank::words)
                .map(|w| (w.coarse, fine_name(w))),
        );
        let mut lessons = lessons(treebanks, &tags);
        if lessons.is_empty() {
            return Err(Error::Training(
                "there is no sentence whose words all have UPOS; give a tagged CoNLL-U treebank"
                    .into(),
            ));
        }
        if treebanks
            .iter()
            .flat_map(Treebank::words)
            .all(|word| word.lemma.is_none())
        {
            progress.notice("the treebanks give no lemmas, so each word will be its own lemma");
        }
        let dictionary = Dictionary::count(occurrences(&lessons, &tags));
        gather_clues(&mut lessons, &dictionary, &tags);

        let mut coarse = Learner::new(CoarseTag::COUNT);
        let mut fine = CoarseTag::ALL.map(|tag| Learner::new(tags.group(tag).len()));
        let mut random = Pcg64Mcg::seed_from_u64(self.seed);
        for epoch in 0..self.epochs {
            progress.step("tagger", epoch as u64, self.epochs as u64, "")?;
            lessons.shuffle(&mut random);
            for lesson in &lessons {
                learn(lesson, &tags, &mut coarse, &mut fine);
            }
        }
        progress.step("tagger", self.epochs as u64, self.epochs as u64, "")?;
        Ok(Tagger::new(
            tags,
            dictionary,
            coarse.finish(),
            fine.map(Learner::finish).into(),
        ))
    }
}

fn fully_tagged<'a>(treebanks: &'a [Treebank], progress: &Progress) -> Cow<'a, [Treebank]> {
    let is_tagged = |sentence: &&Sentence| sentence.words().iter().all(|word| word.is_tagged);
    let sentences = treebanks.iter().flat_map(Treebank::sentences);
    let untagged = sentences.filter(|sentence| !is_tagged(sentence)).count();
    if untagged == 0 {
        return treebanks.into();
    }
    progress.notice(&format!(
        "sentences left out, as a word has no UPOS: {untagged}"
    ));
    let tagged =
        |all: &Treebank| Treebank::new(all.sentences().iter().filter(is_tagged).cloned().collect());
    treebanks.iter().map(tagged).collect()
}

fn learn(lesson: &Lesson<'_>, tags: &TagSet, coarse: &mut Learner, fine: &mut [Learner]) {
    walk(&lesson.clues, |clues, question| {
        let features = match question {
            Ok(settled) => return (tags.coarse(settled), settled),
            Err(features) => features,
        };
        let truth = &lesson.examples[clues.position];
        let guess = CoarseTag::ALL[coarse.guess(features.all(), Some(truth.coarse.index()))];
        let mut class = fine[truth.coarse.index()].guess(features.for_fine_tag(), truth.fine);
        if guess != truth.coarse {
            class = fine[guess.index()].guess(features.for_fine_tag(), None);
        }
        // Later tokens see the guess, not the truth, as they will when tagging.
        (guess, tags.tag(guess, class))
    });
}

fn has_fine_tags(treebank: &Treebank) -> bool {
    treebank.words().any(|word| word.fine.is_some())
}

/// In a treebank that has fine tags, to have no feature is one too.
fn fine_name(word: &Word) -> &str {
    word.fine.as_deref().unwrap_or(word.coarse.name())
}

fn lessons<'a>(treebanks: &'a [Treebank], tags: &TagSet) -> Vec<Lesson<'a>> {
    let mut tokens = Tokens::default();
    let mut lessons = Vec::new();
    for treebank in treebanks {
        let subdivided = has_fine_tags(treebank);
        let example = |form, word: &'a Word| Example {
            form,
            coarse: word.coarse,
            fine: (tags.group(word.coarse).iter())
                .position(|name| subdivided && name == fine_name(word)),
            lemma: word.lemma.as_deref().unwrap_or_default(),
            is_new: true,
        };
        for (index, sentence) in treebank.sentences().iter().enumerate() {
            let run = index * RUNS / treebank.sentences().len();
            let words: Vec<Example> = (sentence.words().iter())
                .map(|word| example(Form::of_word(&word.form, &mut tokens), word))
                .collect();
            let as_tweet = cut_as_tweet(sentence, &mut tokens, example);
            let differs = !words
                .iter()
                .map(|e| &e.form)
                .eq(as_tweet.iter().map(|e| &e.form));
            for examples in [Some(words), differs.then_some(as_tweet)]
                .into_iter()
                .flatten()
            {
                lessons.push(Lesson {
                    examples,
                    clues: Vec::new(),
                    run,
                });
            }
        }
    }
    lessons
}

/// The sentence in aggro-text's tokens, which keep `don't` and `del` whole.
fn cut_as_tweet<'a>(
    sentence: &'a Sentence,
    tokens: &mut Tokens,
    example: impl Fn(Form<String>, &'a Word) -> Example<'a>,
) -> Vec<Example<'a>> {
    Tokenizer::Tweet.tokenize_into(sentence.text(), tokens);
    let examples = tokens.iter().filter_map(|token| {
        let span = token.span.clone();
        let word = sentence.word_at(span.clone())?;
        let mut example = example(Form::from(token).to_owned(), word);
        if span == word.span {
            example.is_new = sentence.text()[span] != word.form;
        } else {
            // A piece of a word, or several words run together: the lemma is not this token's.
            example.lemma = "";
            if example.form.kind == Kind::Punctuation {
                (example.coarse, example.fine, example.is_new) =
                    (CoarseTag::Punctuation, None, false);
            }
        }
        Some(example)
    });
    examples.collect()
}

/// The word, tag and lemma of each token that the dictionary counts.
fn occurrences<'a>(
    lessons: impl IntoIterator<Item = &'a Lesson<'a>>,
    tags: &TagSet,
) -> impl Iterator<Item = (&'a str, FineTag, &'a str)> {
    let examples = lessons.into_iter().flat_map(|lesson| &lesson.examples);
    examples.filter(|example| example.is_new).map(|example| {
        let tag = tags.tag(example.coarse, example.fine.unwrap_or_default());
        (example.form.borrowed().word(), tag, example.lemma)
    })
}

fn gather_clues(lessons: &mut [Lesson<'_>], dictionary: &Dictionary, tags: &TagSet) {
    for run in 0..RUNS {
        let mut seen = vec![Vec::new(); dictionary.entries().len()];
        for (word, tag, _) in occurrences(lessons.iter().filter(|lesson| lesson.run != run), tags) {
            if let Some(id) = dictionary.id(word) {
                seen[id as usize].push((tag, 1));
            }
        }
        let usages: Vec<Usage> = seen
            .iter()
            .map(|counts| Usage::of(counts.iter().copied(), tags))
            .collect();
        let knowledge = Knowledge {
            dictionary,
            usages: &usages,
        };
        for lesson in lessons.iter_mut().filter(|lesson| lesson.run == run) {
            let forms: Vec<_> = lesson.examples.iter().map(|e| e.form.borrowed()).collect();
            knowledge.gather(&forms, &mut lesson.clues, |_, _| {});
        }
    }
}
