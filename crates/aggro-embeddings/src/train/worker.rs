//! One thread's work: turns blocks of the corpus into examples, and learns them.

use aggro_kernels::word2vec::{Examples, Learner};
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::schedule::Turn;
use super::spool::END_OF_TEXT;
use super::vocabulary::Vocabulary;
use super::{Method, TrainSettings};

/// A batch is learnt once it holds this many row numbers, so that it stays in the nearest cache.
const BATCH_ROWS: usize = 2048;

pub(super) struct Worker<'a> {
    settings: &'a TrainSettings,
    vocabulary: &'a Vocabulary,
    learner: Learner<'a>,
    examples: Examples,
    /// Whether any word has had a context.
    pub has_learnt: bool,
}

impl<'a> Worker<'a> {
    pub fn new(
        settings: &'a TrainSettings,
        vocabulary: &'a Vocabulary,
        learner: Learner<'a>,
    ) -> Self {
        Self {
            settings,
            vocabulary,
            learner,
            examples: Examples::new(settings.negatives),
            has_learnt: false,
        }
    }

    pub fn learn_block(&mut self, tokens: &mut [u32], turn: Turn) {
        let Turn { remaining, mut rng } = turn;
        let rate = self.settings.learning_rate * remaining;
        for text in tokens.split_mut(|&token| token == END_OF_TEXT) {
            let (words, known) = self.subsample(text, &mut rng);
            self.has_learnt |= known > 1;
            if words.len() < 2 {
                continue;
            }
            for position in 0..words.len() {
                self.push_example(words, position, &mut rng);
                if self.examples.row_count() >= BATCH_ROWS {
                    self.flush(rate, &mut rng);
                }
            }
        }
        self.flush(rate, &mut rng);
    }

    /// Overwrites the tokens of a text with the words that are kept. Also counts those that are in
    /// the vocabulary, kept or not.
    fn subsample<'t>(&self, text: &'t mut [u32], rng: &mut Pcg64Mcg) -> (&'t [u32], usize) {
        let (mut kept, mut known) = (0, 0);
        for position in 0..text.len() {
            let fate = self.vocabulary.fates[text[position] as usize];
            text[kept] = fate.word;
            kept += usize::from(rng.next_u32() < fate.keep_below);
            known += usize::from(fate.keep_below > 0);
        }
        (&text[..kept], known)
    }

    fn push_example(&mut self, words: &[u32], position: usize, rng: &mut Pcg64Mcg) {
        let Self {
            vocabulary,
            examples,
            settings,
            ..
        } = self;
        // A random reach makes near words count for more than far ones.
        let reach = 1 + ((u64::from(rng.next_u32()) * settings.window as u64) >> 32) as usize;
        let before = &words[position.saturating_sub(reach)..position];
        let after = &words[position + 1..words.len().min(position + 1 + reach)];
        let context = before.iter().chain(after);

        match settings.method {
            Method::Cbow => {
                context.for_each(|&word| examples.push_inputs(vocabulary.input_rows(word)));
                examples.push_prediction(words[position]);
            }
            Method::SkipGram => {
                examples.push_inputs(vocabulary.input_rows(words[position]));
                context.for_each(|&word| examples.push_prediction(word));
            }
        }
        examples.end_example();
    }

    fn flush(&mut self, rate: f32, rng: &mut Pcg64Mcg) {
        let noise = &self.vocabulary.noise;
        self.examples.draw_negatives(|| noise.draw(rng.next_u64()));
        self.learner.learn(&self.examples, rate);
        self.examples.clear();
    }
}
