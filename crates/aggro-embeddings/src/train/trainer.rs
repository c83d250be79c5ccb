//! The one pass over the texts: tokenises them, counts their words, and spools them.

use std::fmt;

use aggro_progress::Progress;
use aggro_text::{Document, Tokens, Words};
use rayon::prelude::*;

use super::spool::{END_OF_TEXT, Spool};
use super::vocabulary::Vocabulary;
use super::{TrainSettings, learn};
use crate::{Error, MAX_WORD_BYTES, MAX_WORDS, Vectors};

/// Texts are tokenised together, on all threads, once this many bytes of them wait.
const BATCH_BYTES: usize = 1 << 19;

/// Takes a corpus a document at a time, then trains on it. Made by [`TrainSettings::trainer`].
///
/// Each text is read once, so it may come from a pipe. Memory holds the distinct tokens only; the
/// corpus goes to a temporary file, at four bytes a token.
///
/// ```
/// use aggro_embeddings::TrainSettings;
/// use aggro_progress::Progress;
/// use aggro_text::Document;
///
/// let mut trainer = TrainSettings::cbow(32).trainer()?;
/// for line in "el gato duerme\nel perro duerme".lines() {
///     trainer.add(Document::Tweet(line))?;
/// }
/// assert_eq!(trainer.fit(&Progress::default())?.len(), 4);
/// # Ok::<(), aggro_embeddings::Error>(())
/// ```
pub struct Trainer {
    settings: TrainSettings,
    waiting: Vec<String>,
    waiting_bytes: usize,
    tokens: Words,
    counts: Vec<u64>,
    overlong_tokens: u64,
    spool: Spool,
}

impl TrainSettings {
    /// Checks the settings, and starts on a corpus that need not fit in memory.
    pub fn trainer(&self) -> Result<Trainer, Error> {
        self.check()?;
        Ok(Trainer {
            settings: self.clone(),
            waiting: Vec::new(),
            waiting_bytes: 0,
            tokens: Words::default(),
            counts: Vec::new(),
            overlong_tokens: 0,
            spool: Spool::new(),
        })
    }

    /// Trains on tweets or feeds that are in memory.
    pub fn fit_documents(
        &self,
        documents: &[Document<'_>],
        progress: &Progress,
    ) -> Result<Vectors, Error> {
        const STAGE: &str = "counting words";
        let mut trainer = self.trainer()?;
        let total = documents.len() as u64;
        for (done, &document) in (0u64..).zip(documents) {
            if done.is_multiple_of(256) {
                progress.step(STAGE, done, total, "")?;
            }
            trainer.add(document)?;
        }
        progress.step(STAGE, total, total, "")?;
        trainer.fit(progress)
    }
}

impl Trainer {
    /// Adds a tweet, or each tweet of a feed.
    pub fn add(&mut self, document: Document<'_>) -> Result<(), Error> {
        for text in document.tweets() {
            self.waiting.push(text.to_owned());
            self.waiting_bytes += text.len() + size_of::<String>();
            if self.waiting_bytes >= BATCH_BYTES {
                self.spool_waiting()?;
            }
        }
        Ok(())
    }

    /// Trains on all that was added, on rayon's current pool.
    pub fn fit(mut self, progress: &Progress) -> Result<Vectors, Error> {
        self.spool_waiting()?;
        let Self {
            settings,
            tokens,
            counts,
            overlong_tokens,
            spool,
            ..
        } = self;
        if overlong_tokens > 0 {
            progress.notice(&format!(
                "left out {overlong_tokens} token(s) of more than {MAX_WORD_BYTES} bytes"
            ));
        }
        let token_count = counts.iter().sum();
        let vocabulary = Vocabulary::select(
            &tokens,
            &counts,
            settings.min_count_for(token_count),
            &settings,
        );
        drop((tokens, counts));
        learn::fit(&settings, vocabulary, spool, token_count, progress)
    }

    fn spool_waiting(&mut self) -> Result<(), Error> {
        let tokenizer = self.settings.tokenizer;
        self.waiting.par_iter_mut().with_min_len(256).for_each_init(
            Tokens::default,
            |tokens, text| {
                tokenizer.tokenize_into(text, tokens);
                text.clear();
                text.push_str(tokens.joined());
            },
        );

        let mut numbers = Vec::with_capacity(self.waiting_bytes / 4);
        for text in self.waiting.drain(..) {
            for token in text.split_ascii_whitespace() {
                if token.len() > MAX_WORD_BYTES {
                    self.overlong_tokens += 1;
                    continue;
                }
                if self.tokens.len() == MAX_WORDS {
                    return Err(Error::TooManyWords);
                }
                let (number, is_new) = self.tokens.insert(token);
                if is_new {
                    self.counts.push(0);
                }
                self.counts[number] += 1;
                numbers.push(number as u32);
            }
            numbers.push(END_OF_TEXT);
        }
        self.waiting_bytes = 0;
        self.spool.append(&numbers).map_err(Error::TemporaryFile)
    }
}

impl fmt::Debug for Trainer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Trainer")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
