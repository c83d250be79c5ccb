//! Why a model answered as it did.

mod omission;

use std::cell::LazyCell;
use std::ops::Range;

use aggro_corpus::Record;
use aggro_learn::{Evidence, Scores, sigmoid};
use aggro_text::Document;

pub use omission::Span;
use omission::Weighed;

use crate::model::{Parts, has_text, log_odds};
use crate::{Model, Result, Role};

/// A span counts if it raised the log-odds by this much, and by this share of the heaviest one.
const LEAST_WEIGHT: f32 = 0.05;
const LEAST_SHARE: f32 = 0.2;

/// Why a model answered a record as it did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// As [`Model::explain`].
    pub evidence: Vec<Evidence>,
    /// As [`Detector::spans`](crate::Detector::spans). A profiler gives none.
    pub spans: Vec<Span>,
}

impl Model {
    /// The `limit` features of a record that weighed most for or against its label, heaviest first.
    ///
    /// A network has no weight for each feature, so it scores the record again without each token
    /// of a tweet, or each tweet of a feed: up to 100 omissions.
    pub fn explain(&self, record: &Record, limit: usize) -> Result<Vec<Evidence>> {
        self.documents_of(std::slice::from_ref(record))?;
        Ok(self.explain_document(record.document(), limit))
    }

    /// That evidence and a detector's spans, for the cost of one of them.
    pub fn explanation(&self, record: &Record, limit: usize) -> Result<Explanation> {
        self.documents_of(std::slice::from_ref(record))?;
        Ok(self.explained(record.document(), limit, self.role == Role::Detector))
    }

    pub(crate) fn explain_document(&self, document: Document<'_>, limit: usize) -> Vec<Evidence> {
        self.explained(document, limit, false).evidence
    }

    /// See [`Detector::spans`](crate::Detector::spans).
    pub(crate) fn spans(&self, text: &str) -> Vec<Span> {
        self.explained(Document::Tweet(text), 0, true).spans
    }

    fn explained(&self, written: Document<'_>, limit: usize, wants_spans: bool) -> Explanation {
        if !has_text(written) {
            return Explanation::default();
        }
        self.with_unmasked(&[written], |unmasked| {
            let (deciding, class) = self.deciding(written, unmasked[0]);
            let score = |rests: &[Document<'_>]| self.log_odds(rests, class);
            let weighed = LazyCell::new(|| omission::weigh(deciding, &score));
            let evidence = match self.engine.explain(deciding, class, limit) {
                Some(mut evidence) => {
                    let slope = self.head.calibration.slopes[0];
                    evidence.iter_mut().for_each(|each| each.weight *= slope);
                    evidence
                }
                None => omission::heaviest(deciding, &weighed, limit),
            };
            let spans = match [written, unmasked[0], deciding] {
                [
                    Document::Tweet(text),
                    Document::Tweet(plain),
                    Document::Tweet(part),
                ] if wants_spans => {
                    self.spans_in(text, part.as_ptr().addr() - plain.as_ptr().addr(), &weighed)
                }
                _ => Vec::new(),
            };
            Explanation { evidence, spans }
        })
    }

    /// The heavy ones among the tokens of a part that starts at `offset` in the unmasked `text`.
    fn spans_in(&self, text: &str, offset: usize, weighed: &Weighed) -> Vec<Span> {
        let heaviest = weighed.iter().map(|part| part.1[1]).fold(0.0, f32::max);
        let mut weighed: Weighed = (weighed.iter())
            .filter(|part| part.1[1] >= LEAST_WEIGHT.max(heaviest * LEAST_SHARE))
            .map(|(part, falls)| (part.start + offset..part.end + offset, falls[1..].to_vec()))
            .collect();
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
        let span = |(bytes, falls): (Range<usize>, Vec<f32>)| Span {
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

    /// The log-odds of `class`, those of aggression if it has a class and else the same again, and
    /// each category's probability, for documents that are unmasked already. Each is read whole: the
    /// deciding part has been found.
    fn log_odds(&self, documents: &[Document<'_>], class: usize) -> Scores {
        let scores = self.head.calibration.apply(&self.engine.scores(documents));
        let aggressive = match self.head.aggressive_classes() {
            [] => &[class],
            aggressive => aggressive,
        };
        let values = scores.rows().flat_map(|row| {
            let (of_classes, of_categories) = row.split_at(self.labels.len());
            let odds = [&[class], aggressive].map(|classes| log_odds(of_classes, classes));
            odds.into_iter()
                .chain(of_categories.iter().copied().map(sigmoid))
        });
        Scores::new(2 + self.labels.categories.len(), values.collect())
    }
}
