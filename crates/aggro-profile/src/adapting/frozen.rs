//! The examples as a frozen classifier reads them: once, however many folds are fitted.

use std::sync::Arc;

use aggro_learn::{Head, Scores, argmax};
use aggro_linear::{Features, Hyperplane};
use aggro_progress::Progress;
use aggro_text::Document;

use crate::Result;
use crate::kinds::{Base, Planes};
use crate::model::{draw_parts, each, parts, pool};

/// Examples read between two reports of progress.
const BATCH: usize = 512;

/// Ordinary talk and attacks of each category, whose scores are to stay as they are.
/// `scripts/anchors.py` samples them.
pub(super) fn anchor_texts() -> Vec<Document<'static>> {
    include_str!("anchors.txt")
        .lines()
        .map(Document::Tweet)
        .collect()
}

/// One example.
pub(super) struct Row {
    /// Unmasked.
    pub text: String,
    /// Of the whole, then of each part.
    pub features: Vec<Features>,
}

impl Row {
    pub fn read(
        base: &Base,
        documents: &[Document<'_>],
        progress: &Progress,
    ) -> Result<Vec<Arc<Self>>> {
        let mut rows = Vec::new();
        for batch in documents.chunks(BATCH) {
            progress.step(
                "reading with the starting model",
                rows.len() as u64,
                documents.len() as u64,
                "",
            )?;
            let cut = |&document| [vec![document], parts(document)].concat();
            let cuts: Vec<_> = batch.iter().map(cut).collect();
            let mut features = base.read(&cuts.concat(), |features| features).into_iter();
            rows.extend(cuts.iter().map(|cut| {
                Arc::new(Self {
                    text: cut[0].tweets().collect(),
                    features: features.by_ref().take(cut.len()).collect(),
                })
            }));
        }
        Ok(rows)
    }

    /// The places of the features to learn from: the whole, and the part that `plane` finds highest
    /// if that is higher. Scoring judges both, so a label must speak of both.
    pub fn telling(&self, plane: &Hyperplane) -> Vec<usize> {
        match argmax(self.scores(1, |text| [plane.score(text)]).as_ref()) {
            0 => vec![0],
            part => vec![0, part],
        }
    }

    /// What `score` gives for the whole and for each part, as scoring weighs them.
    pub fn scores<R: AsRef<[f32]>>(&self, width: usize, score: impl Fn(&Features) -> R) -> Scores {
        let rows = Scores::from_rows(width, self.features.iter().map(score));
        draw_parts(rows, Document::Tweet(&self.text))
    }
}

#[derive(Clone)]
pub(crate) struct Frozen {
    pub(super) base: Base,
    pub(super) rows: Vec<Arc<Row>>,
    pub(super) anchors: Arc<[Arc<Row>]>,
}

impl Frozen {
    /// Of documents and anchors that are unmasked already.
    pub(super) fn read(
        base: Base,
        [documents, anchors]: [&[Document<'_>]; 2],
        progress: &Progress,
    ) -> Result<Self> {
        let mut rows = Row::read(&base, &[documents, anchors].concat(), progress)?;
        let anchors = rows.split_off(documents.len()).into();
        Ok(Self {
            base,
            rows,
            anchors,
        })
    }

    /// The class that a model would give each example.
    pub(super) fn classes(
        &self,
        planes: &Planes,
        head: &Head,
    ) -> impl Iterator<Item = usize> + use<> {
        let width = planes.outputs.width();
        let class = |row: &Arc<Row>| {
            let (_, scores) = pool(&row.scores(width, |text| planes.scores(text)), head);
            head.choose(&head.probabilities(&Scores::new(width, scores))[0])
        };
        each(&self.rows, class).into_iter()
    }

    /// Whether a model would flag each example.
    pub(super) fn flags(&self, planes: &Planes, threshold: f32) -> Vec<bool> {
        let head = Head {
            threshold,
            ..Head::new(planes.outputs, planes.aggressive.clone())
        };
        let classes = self.classes(planes, &head);
        classes.map(|class| head.is_aggressive(class)).collect()
    }

    pub fn subset(&self, indices: &[usize]) -> Self {
        Self {
            rows: indices
                .iter()
                .map(|&row| Arc::clone(&self.rows[row]))
                .collect(),
            ..self.clone()
        }
    }
}
