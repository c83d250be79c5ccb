//! Why a model answered as it did.

mod omission;

use aggro_corpus::Record;
use aggro_learn::{Evidence, Scores, sigmoid};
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
        self.with_unmasked(&[document], |documents| {
            let (deciding, class) = self.deciding(document, documents[0]);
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
        let plain = self
            .unmasker
            .as_ref()
            .map_or(text.into(), |unmasker| unmasker.unmask(text));
        let (deciding, class) = self.deciding(Document::Tweet(text), Document::Tweet(&plain));
        let classes = match self.head.aggressive_classes() {
            [] => vec![class],
            aggressive => aggressive.to_vec(),
        };
        let deciding = deciding.tweets().next().unwrap_or_default();
        let offset = deciding.as_ptr().addr() - plain.as_ptr().addr();
        let mut weighed = omission::weigh_tokens(deciding, &|rests| self.log_odds(rests, &classes));
        weighed
            .iter_mut()
            .for_each(|(part, _)| *part = part.start + offset..part.end + offset);
        let heaviest = weighed.iter().map(|part| part.1[0]).fold(0.0, f32::max);
        weighed.retain(|part| part.1[0] >= LEAST_WEIGHT.max(heaviest * LEAST_SHARE));
        if let Some(unmasker) = &self.unmasker {
            unmasker.trace(text, weighed.iter_mut().map(|part| &mut part.0));
        }
        weighed.dedup_by(|next, last| {
            let overlaps = next.0.start < last.0.end;
            if overlaps {
                last.0.end = next.0.end;
                last.1
                    .iter_mut()
                    .zip(&next.1)
                    .for_each(|(sum, fall)| *sum += fall);
            }
            overlaps
        });
        let span = |(bytes, falls): (std::ops::Range<usize>, Vec<f32>)| Span {
            text: text[bytes.clone()].to_owned(),
            bytes,
            weight: falls[0],
            category: self.raised_category(&falls[1..]),
        };
        weighed.into_iter().map(span).collect()
    }

    /// The part of the unmasked document that decides its verdict, and that verdict's class.
    fn deciding<'a>(&self, written: Document<'_>, unmasked: Document<'a>) -> (Document<'a>, usize) {
        let (deciding, scores) =
            Parts::of([unmasked], &self.head).deciding(&self.engine, &self.head);
        (
            deciding,
            self.predict_scored(&[written], &[unmasked], &scores)[0].class,
        )
    }

    /// The aggressive category whose probability `falls` most, if any does.
    fn raised_category(&self, falls: &[f32]) -> Option<String> {
        let categories = self.labels.categories.iter().zip(falls).enumerate();
        let raised = categories.filter(|&(place, (_, &fall))| {
            fall > 0.0 && self.head.is_aggressive(self.labels.len() + place)
        });
        let (_, (name, _)) = raised.max_by(|a, b| a.1.1.total_cmp(b.1.1))?;
        Some(name.clone())
    }

    /// Of `classes` together against the rest, then each category's probability, for documents that
    /// are unmasked already. Each is read whole: the deciding part has been found.
    fn log_odds(&self, documents: &[Document<'_>], classes: &[usize]) -> Scores {
        let scores = self.head.calibration.apply(&self.engine.scores(documents));
        let row = |row: &[f32]| -> Vec<f32> {
            let (of_classes, of_categories) = row.split_at(self.labels.len());
            let categories = of_categories.iter().copied().map(sigmoid);
            std::iter::once(log_odds(of_classes, classes))
                .chain(categories)
                .collect()
        };
        Scores::from_rows(1 + self.labels.categories.len(), scores.rows().map(row))
    }
}
