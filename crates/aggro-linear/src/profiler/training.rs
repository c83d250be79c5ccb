//! Fits the n-gram profiler.

use super::{NgramGroup, NgramModel, NgramSettings, Unit};
use crate::{Block, Frequency, LinearModel, NgramBlock, NgramShape, Sequences};
use crate::{Task, Vocabulary};
use aggro_learn::{Context, Error, Examples, Fitted};
use aggro_progress::Progress;
use aggro_text::{Document, Tokens, normalize};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};

impl NgramSettings {
    /// Learns from tweets or feeds. Each class needs at least two.
    pub fn fit(
        &self,
        examples: &Examples<'_>,
        context: &Context,
    ) -> Result<Fitted<NgramModel>, Error> {
        let (documents, progress) = (examples.documents(), &context.progress);
        let task = Task::new(examples.targets(), self.folds, context.seed)?;
        let features = self.select(documents, &task, progress)?;
        let linear = self.fit_svm(documents, &task, &features, progress)?;
        Ok(task.fitted(context.wants_held_out, |view| {
            self.assemble(&features, view, linear[view].clone())
        }))
    }

    /// Fits the model of every view of `task`, which has one row for each document and
    /// whose folds replace those set here.
    ///
    /// Model `k` has learnt nothing from fold `k` but its calibration, so its scores there can
    /// train a further model. The last is the one that [`fit`](Self::fit) gives.
    pub fn fit_views(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        progress: &Progress,
    ) -> Result<Vec<NgramModel>, Error> {
        let features = self.select(documents, task, progress)?;
        let linear = self.fit_svm(documents, task, &features, progress)?;
        let models = linear.into_iter().enumerate();
        let models = models.map(|(view, linear)| self.assemble(&features, view, linear));
        Ok(models.collect())
    }

    fn select(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        progress: &Progress,
    ) -> Result<Features, Error> {
        self.check()?;
        let (done, total) = (AtomicU64::new(0), self.groups.len() as u64);
        let report = |done| progress.step("selecting n-grams", done, total, "");
        report(0)?;
        let texts = self.tokenize(documents);
        if texts.iter().all(|text| text.trim().is_empty()) {
            return Err(Error::NoText);
        }

        let mut vocabulary = Vocabulary::default();
        let words: Vec<Sequences> = (texts.iter().filter(|_| self.uses(Unit::Word)))
            .map(|text| number_words(text, &mut vocabulary))
            .collect();
        let select = |group: &NgramGroup| {
            let shape = NgramShape::new(group.order, group.keep, Frequency::Logarithmic);
            let block = NgramBlock::select(task, shape, |document, out| match group.unit {
                Unit::Word => out.clone_from(&words[document]),
                Unit::Character => (texts[document].split_terminator('\n'))
                    .for_each(|tweet| out.push_characters(tweet)),
                Unit::RawCharacter => (documents[document].tweets())
                    .for_each(|tweet| out.push_characters(&normalize(tweet))),
            });
            report(done.fetch_add(1, Ordering::Relaxed) + 1)?;
            Ok(block)
        };
        let blocks = self.groups.par_iter().with_max_len(1).map(select);
        Ok(Features {
            blocks: blocks.collect::<Result<_, Error>>()?,
            vocabulary,
        })
    }

    /// Each document as a line for each tweet, with a space between two tokens.
    fn tokenize(&self, documents: &[Document<'_>]) -> Vec<String> {
        let tokenize = |tokens: &mut Tokens, document: &Document<'_>| {
            let mut text = String::new();
            for tweet in document.tweets() {
                self.tokenizer.tokenize_into(tweet, tokens);
                text.extend([tokens.joined(), "\n"]);
            }
            text.shrink_to_fit();
            text
        };
        let documents = documents.par_iter();
        documents.map_init(Tokens::default, tokenize).collect()
    }

    fn fit_svm(
        &self,
        documents: &[Document<'_>],
        task: &Task,
        features: &Features,
        progress: &Progress,
    ) -> Result<Vec<LinearModel>, Error> {
        let svm = self.svm.for_documents(documents);
        let blocks: Vec<&dyn Block> = features.blocks.iter().map(|block| block as _).collect();
        svm.fit_views(task, &blocks, progress)
    }

    /// The model of one view, which keeps only the words that its n-grams use.
    fn assemble(&self, features: &Features, view: usize, linear: LinearModel) -> NgramModel {
        let mut vocabulary = Vocabulary::default();
        let tables = (self.groups.iter().zip(&features.blocks))
            .map(|(group, block)| match group.unit {
                Unit::Word => (block.table_of(view))
                    .renumbered(|id| vocabulary.intern(features.vocabulary.word(id))),
                Unit::Character | Unit::RawCharacter => block.table_of(view),
            })
            .collect();
        NgramModel {
            settings: self.clone(),
            vocabulary,
            tables,
            linear,
        }
    }
}

/// A block for each group, and the words behind the symbols of the word groups.
struct Features {
    blocks: Vec<NgramBlock>,
    vocabulary: Vocabulary,
}

fn number_words(text: &str, vocabulary: &mut Vocabulary) -> Sequences {
    let mut words = Sequences::default();
    for tweet in text.split_terminator('\n') {
        words.extend(tweet.split_ascii_whitespace().map(|w| vocabulary.intern(w)));
        words.end_sequence();
    }
    words
}
