//! Why a model answered as it did.

mod omission;

use aggro_corpus::Record;
use aggro_learn::Evidence;
use aggro_text::{Document, has_content};

pub use omission::Span;

use crate::model::{Parts, has_text, log_odds};
use crate::{Model, Result};

/// A span counts if it raised the log-odds by this much, and by this share of the heaviest one.
const LEAST_WEIGHT: f32 = 0.05;
const LEAST_SHARE: f32 = 0.2;

impl Model {
    /// The `limit` features of a record that weighed most for or against its label, heaviest first.
    ///
    /// A network has no weight for each feature, so it scores the record again without each token
    /// of a tweet, or each tweet of a feed. That costs up to 100 predictions.
    pub fn explain(&self, record: &Record, limit: usize) -> Result<Vec<Evidence>> {
        self.documents_of(std::slice::from_ref(record))?;
        Ok(self.explain_document(record.document(), limit))
    }

    pub(crate) fn explain_document(&self, document: Document<'_>, limit: usize) -> Vec<Evidence> {
        if !has_text(document) {
            return Vec::new();
        }
        let class = self.predict_document(document).class;
        self.with_unmasked(&[document], |documents| {
            let deciding = Parts::of([documents[0]], &self.head).deciding(&self.engine, &self.head);
            match self.engine.explain(deciding, class, limit) {
                Some(mut evidence) => {
                    evidence
                        .iter_mut()
                        .for_each(|each| each.weight *= self.head.calibration.slopes[0]);
                    evidence
                }
                None => omission::explain(deciding, limit, &|rests| self.log_odds(rests, &[class])),
            }
        })
    }

    /// See [`Detector::spans`](crate::Detector::spans).
    pub(crate) fn spans(&self, text: &str) -> Vec<Span> {
        if !has_content(text) {
            return Vec::new();
        }
        let classes = match self.head.aggressive_classes() {
            [] => vec![self.predict_document(Document::Tweet(text)).class],
            aggressive => aggressive.to_vec(),
        };
        let plain = self
            .unmasker
            .as_ref()
            .map_or(text.into(), |unmasker| unmasker.unmask(text));
        let mut weighed = omission::weigh_tokens(&plain, &|rests| self.log_odds(rests, &classes));
        let heaviest = weighed.iter().map(|part| part.1).fold(0.0, f32::max);
        weighed.retain(|part| part.1 >= LEAST_WEIGHT.max(heaviest * LEAST_SHARE));
        if let Some(unmasker) = &self.unmasker {
            unmasker.trace(text, weighed.iter_mut().map(|part| &mut part.0));
        }
        weighed.dedup_by(|next, last| {
            let overlaps = next.0.start < last.0.end;
            if overlaps {
                *last = (last.0.start..next.0.end, last.1 + next.1);
            }
            overlaps
        });
        let span = |(bytes, weight): (std::ops::Range<usize>, f32)| Span {
            text: text[bytes.clone()].to_owned(),
            bytes,
            weight,
        };
        weighed.into_iter().map(span).collect()
    }

    /// Of `classes` together against the rest, for documents that are unmasked already.
    fn log_odds(&self, documents: &[Document<'_>], classes: &[usize]) -> Vec<f32> {
        let scores = self.head.calibration.apply(&self.scores(documents));
        scores
            .rows()
            .map(|row| log_odds(&row[..self.labels.len()], classes))
            .collect()
    }
}
