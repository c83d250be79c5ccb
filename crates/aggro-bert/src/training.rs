//! From labelled documents to a fine-tuned network, or to one for each chunk of a feed.

use aggro_corpus::Split;
use aggro_neural::{Lesson, Random, Targets, Training, require};
use aggro_progress::Progress;
use aggro_text::Document;
use burn::module::Module;
use burn::tensor::Tensor;
use rayon::prelude::*;

use crate::head::Head;
use crate::reading::Reading;
use crate::{BertModel, BertSettings, Encoder, Error, FEED_ENCODER, Source};

impl BertSettings {
    /// Loads the encoder, and fine-tunes it on documents whose classes are below `class_count`.
    ///
    /// Single tweets give one network. Feeds give one for each chunk.
    pub fn fit(
        &self,
        documents: &[Document<'_>],
        classes: &[usize],
        class_count: usize,
        progress: &Progress,
    ) -> Result<BertModel, Error> {
        // A mistake should be told before a download, not after it.
        self.targets(documents, classes, class_count)?;
        let source = match &self.encoder {
            Some(source) => source,
            None if are_feeds(documents) => &Source::Hub(FEED_ENCODER.into()),
            None => return Err(Error::NoEncoder),
        };
        let encoder = Encoder::load(source, self.device, progress)?;
        self.fit_from(&encoder, documents, classes, class_count, progress)
    }

    /// Like [`fit`](Self::fit), from an encoder that is already loaded, which stays as it is.
    pub fn fit_from(
        &self,
        encoder: &Encoder,
        documents: &[Document<'_>],
        classes: &[usize],
        class_count: usize,
        progress: &Progress,
    ) -> Result<BertModel, Error> {
        let targets = self.targets(documents, classes, class_count)?;
        require(
            self.frozen_layers <= encoder.layers(),
            "frozen_layers",
            "at most the encoder's layers",
        )?;
        let mut frozen = encoder.clone().on(self.device)?;
        let untrained =
            Head::new(frozen.split_off(self.frozen_layers), &frozen, class_count).settled(false);

        let most = frozen.config.most_tokens();
        let mut reading = if are_feeds(documents) {
            Reading::Chunks {
                tokens: self.chunk_tokens.min(most),
                count: self.chunks,
            }
        } else {
            Reading::Windows {
                tokens: self.window_tokens.min(most),
                usual: shares(classes, class_count),
            }
        };
        let sequences: Vec<_> = documents
            .par_iter()
            .map(|&document| reading.sequences(&frozen.tokenizer, document))
            .collect();
        adapt(&mut reading, &sequences, classes, class_count, progress);

        let mut random = Random::new(self.seed);
        let mut heads = Vec::new();
        for place in 0..reading.networks() {
            let progress = &progress.within_one_of("network", place, reading.networks());
            let train = (0..documents.len())
                .filter(|&example| place < sequences[example].len())
                .collect();
            let split = &Split {
                train,
                test: Vec::new(),
            };
            let training = Training {
                schedule: self.schedule(frozen.width()),
                targets: &targets,
                split,
                progress,
            };
            let mut lesson = ChunkLesson {
                settings: self,
                frozen: &frozen,
                sequences: &sequences,
                place,
            };
            let trained = training.run(&mut lesson, untrained.clone().train(), &mut random)?;
            heads.push(trained.network.settled(true));
        }
        Ok(BertModel {
            settings: self.clone(),
            class_count,
            reading,
            frozen,
            heads,
        })
    }

    fn targets<'a>(
        &self,
        documents: &[Document<'_>],
        classes: &'a [usize],
        class_count: usize,
    ) -> Result<Targets<'a>, aggro_neural::Error> {
        self.check()?;
        let targets = Targets::new(documents.len(), classes, class_count, self.class_balance)?;
        if documents
            .iter()
            .copied()
            .flat_map(Document::tweets)
            .all(|tweet| tweet.trim().is_empty())
        {
            return Err(aggro_neural::Error::NoText);
        }
        Ok(targets)
    }
}

fn are_feeds(documents: &[Document<'_>]) -> bool {
    documents
        .iter()
        .any(|document| matches!(document, Document::Feed(_)))
}

fn shares(classes: &[usize], class_count: usize) -> Vec<f32> {
    let mut counts = vec![0usize; class_count];
    classes.iter().for_each(|&class| counts[class] += 1);
    counts
        .into_iter()
        .map(|count| count as f32 / classes.len() as f32)
        .collect()
}

/// Drops the chunks that some class never reaches, and tells the user what training leaves out.
fn adapt(
    reading: &mut Reading,
    sequences: &[Vec<Vec<u32>>],
    classes: &[usize],
    class_count: usize,
    progress: &Progress,
) {
    match reading {
        Reading::Windows { tokens, .. } => {
            let long = sequences.iter().filter(|windows| windows.len() > 1).count();
            if long > 0 {
                progress.notice(&format!("{long} of the texts have over {tokens} tokens; training reads that many of each, and scoring reads all"));
            }
        }
        Reading::Chunks { tokens, count } => {
            let mut longest = vec![1; class_count];
            for (chunks, &class) in sequences.iter().zip(classes) {
                longest[class] = chunks.len().max(longest[class]);
            }
            let reached = longest.into_iter().min().unwrap_or(1);
            if reached < *count {
                progress.notice(&format!("a class has no feed of over {} tokens, so the model reads that many of each feed, in {reached} of the {count} chunks", reached * *tokens));
                *count = reached;
            }
        }
    }
}

/// Teaches one network the sequence at one place in each document.
struct ChunkLesson<'a> {
    settings: &'a BertSettings,
    frozen: &'a Encoder,
    sequences: &'a [Vec<Vec<u32>>],
    place: usize,
}

impl Lesson for ChunkLesson<'_> {
    type Network = Head;

    fn logits(&mut self, head: &Head, examples: &[usize], noise: Option<&mut Random>) -> Tensor<2> {
        let sequences: Vec<&[u32]> = examples
            .iter()
            .map(|&example| self.sequences[example][self.place].as_slice())
            .collect();
        let noise = noise.map(|random| (random, self.settings.dropout));
        head.logits(self.frozen, self.settings.pooling, &sequences, noise)
    }

    fn length(&self, example: usize) -> usize {
        self.sequences[example][self.place].len() + 2
    }
}
