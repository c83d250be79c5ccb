//! Judges a long text by its most aggressive part, so that harmless words cannot bury an insult.

use std::borrow::Cow;
use std::ops::Range;

use aggro_learn::{Head, Scores};
use aggro_text::{Document, sentences};

use super::Engine;

/// A part is judged alone if this many characters lie outside it. Fewer do not bury it, and are
/// often the denial or the quoting that it needs.
const BURYING: usize = 30;

/// In a text of this many characters, a part's own scores count in full. In a shorter one they are
/// drawn towards the whole's, which models read well at that length.
const LONG: usize = 140;

/// Some documents, each followed by its parts. It is `pub` only because a classifier reads it.
pub struct Parts<'a> {
    documents: Vec<Document<'a>>,
    /// Where each document and its parts are among those.
    ranges: Vec<Range<usize>>,
}

impl<'a> Parts<'a> {
    /// Nothing is cut for a model that knows no aggression.
    pub fn of(documents: impl IntoIterator<Item = Document<'a>>, head: &Head) -> Self {
        let (mut all, mut ranges) = (Vec::new(), Vec::new());
        for document in documents {
            let start = all.len();
            all.push(document);
            if !head.aggressive.is_empty() {
                all.extend(parts(document));
            }
            ranges.push(start..all.len());
        }
        Self {
            documents: all,
            ranges,
        }
    }

    /// Each document stands alone.
    pub fn uncut(documents: &[Document<'a>]) -> Self {
        Self {
            documents: documents.to_vec(),
            ranges: (0..documents.len()).map(|at| at..at + 1).collect(),
        }
    }

    pub fn documents(&self) -> &[Document<'a>] {
        &self.documents
    }

    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    /// For each document, a row for the whole and then one for each part.
    pub fn scores(&self, engine: &Engine) -> Vec<Scores> {
        let scores = engine.scores_of_parts(self);
        let rows = |range| self.rows_in(&scores, range);
        self.ranges.iter().map(rows).collect()
    }

    /// The rows of one document and its parts, as they count.
    pub fn rows_in(&self, scores: &Scores, range: &Range<usize>) -> Scores {
        let width = scores.width();
        let values = &scores.as_ref()[range.start * width..range.end * width];
        draw_parts(
            Scores::new(width, values.to_vec()),
            self.documents[range.start],
        )
    }

    /// A row for each document.
    pub fn pooled_scores(&self, engine: &Engine, head: &Head) -> Scores {
        let scores = engine.scores_of_parts(self);
        let rows = self.ranges.iter().map(|range| match range.len() {
            1 => Cow::Borrowed(&scores[range.start]),
            _ => Cow::Owned(pool(&self.rows_in(&scores, range), head).1),
        });
        Scores::from_rows(head.outputs().width(), rows)
    }

    /// What decides the verdict on the first document, itself or one of its parts; and its scores.
    pub fn deciding(&self, engine: &Engine, head: &Head) -> (Document<'a>, Scores) {
        let (place, scores) = pool(&self.scores(engine)[0], head);
        (self.documents[place], Scores::new(scores.len(), scores))
    }
}

/// The parts of a document that are judged alone.
pub(crate) fn parts(document: Document<'_>) -> Vec<Document<'_>> {
    let text = match document {
        Document::Tweet(text) if text.len() > BURYING => text.trim(),
        _ => return Vec::new(),
    };
    let counts = |part: &&str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        let mut outside = text[..start]
            .chars()
            .chain(text[start + part.len()..].chars());
        text.len() - part.len() >= BURYING && outside.nth(BURYING - 1).is_some()
    };
    sentences(text)
        .filter(counts)
        .map(Document::Tweet)
        .collect()
}

/// Draws the rows of a short document's parts towards the first, which is the whole's.
pub(crate) fn draw_parts(mut rows: Scores, document: Document<'_>) -> Scores {
    let length: usize = document.tweets().map(|text| text.chars().count()).sum();
    let shortfall = 1.0 - length.min(LONG) as f32 / LONG as f32;
    let mut each = rows.rows_mut();
    if let Some(whole) = each.next() {
        for (score, whole) in each.flatten().zip(whole.iter().cycle()) {
            *score += shortfall * (whole - *score);
        }
    }
    rows
}

/// The place of the most aggressive of a document's `rows`, and the document's scores: that row's
/// classes, and each category's highest.
pub(crate) fn pool(rows: &Scores, head: &Head) -> (usize, Vec<f32>) {
    let classes = head.outputs().classes;
    let (mut deciding, mut pooled) = (0, rows[0].to_vec());
    let aggression = |row: &[f32]| log_odds(&row[..classes], head.aggressive_classes());
    let mut most = aggression(&pooled);
    for (place, part) in rows.rows().enumerate().skip(1) {
        let of_part = aggression(part);
        if of_part > most {
            (deciding, most) = (place, of_part);
            pooled[..classes].copy_from_slice(&part[..classes]);
        }
        for (highest, score) in pooled.iter_mut().zip(part).skip(classes) {
            *highest = highest.max(*score);
        }
    }
    (deciding, pooled)
}

/// Of `classes` together against the rest, from the scores of all classes.
pub(crate) fn log_odds(scores: &[f32], classes: &[usize]) -> f32 {
    let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut sides = [f32::MIN_POSITIVE; 2];
    for (class, score) in scores.iter().enumerate() {
        sides[usize::from(classes.contains(&class))] += (score - highest).exp();
    }
    sides[1].ln() - sides[0].ln()
}
