//! A frozen classifier, under linear heads on its scores, its state and the text's n-grams.

use aggro_learn::{Calibration, Head, Outputs, Scores};
use aggro_linear::{Features, Hyperplane};
use aggro_store::{Reader, Writer};
use aggro_text::Document;
use serde_json::{Value, json};

use crate::model::{Classifier, Engine, columns, each, log_odds};
use crate::{Device, Difference, Kind, Result};

/// Log-odds past this say no more than that a model is sure.
const MOST_LOG_ODDS: f32 = 30.0;
/// How many documents' states are held at once.
const BATCH: usize = 2_048;

/// A classifier that adapting reads and leaves as it is.
#[derive(Clone)]
pub(crate) struct Base {
    pub engine: Engine,
    /// Its calibration and its aggressive outputs. The thresholds are not used.
    pub head: Head,
}

impl Base {
    /// A text's dense features are so many log-odds, laid out as [`Planes`] are; then their
    /// probabilities, by which a plane can single out a category; and then the state.
    pub fn score_count(&self) -> usize {
        1 + self.head.outputs().width()
    }

    /// What `read` makes of each tweet's features.
    pub fn read<T: Send>(
        &self,
        documents: &[Document<'_>],
        read: impl Fn(Features) -> T + Sync + Send,
    ) -> Vec<T> {
        let width = self.head.outputs().width();
        let of_batch = |documents: &[Document<'_>]| {
            let rows = self.engine.scores_and_states(documents);
            let scores = self.head.calibration.apply(&columns(&rows, 0..width));
            each(&Vec::from_iter(0..documents.len()), |&row| {
                let mut dense = self.log_odds(&scores[row]);
                dense.extend(dense.clone().into_iter().map(aggro_learn::sigmoid));
                dense.extend(&rows[row][width..]);
                let text = documents[row].tweets().next().unwrap_or_default();
                read(Features::new(text, dense))
            })
        };
        documents.chunks(BATCH).flat_map(of_batch).collect()
    }

    fn log_odds(&self, scores: &[f32]) -> Vec<f32> {
        let (classes, categories) = scores.split_at(self.head.outputs().classes);
        let (aggressive, kinds) =
            (self.head.aggressive).split_at(self.head.aggressive_classes().len());
        let kinds = kinds.iter().map(|&output| scores[output]);
        let mut all = vec![0.0; 1 + classes.len()];
        all[0] = kinds.fold(log_odds(classes, aggressive), f32::max);
        for side in sides(classes.len(), aggressive)
            .iter()
            .filter(|side| side.len() > 1)
        {
            let of_side: Vec<f32> = side.iter().map(|&class| classes[class]).collect();
            for (place, &class) in side.iter().enumerate() {
                all[1 + class] = log_odds(&of_side, &[place]);
            }
        }
        all.extend(categories);
        all.iter()
            .map(|each| each.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS))
            .collect()
    }
}

/// The harmless classes, and the aggressive ones.
pub(crate) fn sides(classes: usize, aggressive: &[usize]) -> [Vec<usize>; 2] {
    let is_on = |side: bool| move |class: &usize| aggressive.contains(class) == side;
    [false, true].map(|side| (0..classes).filter(is_on(side)).collect())
}

/// A yes or a no for each thing that a detector tells, so that each can be refitted alone.
#[derive(Clone)]
pub(crate) struct Planes {
    /// Aggression; each class, against the others on its side; and each category.
    pub planes: Vec<Hyperplane>,
    pub outputs: Outputs,
    /// The outputs that mean aggression.
    pub aggressive: Vec<usize>,
    /// The aggressive categories, as outputs, that the user's labels overruled. Each is held below
    /// aggression, where any other raises aggression to its own height.
    pub overruled: Vec<usize>,
}

impl Planes {
    /// Those that give a classifier's own answers.
    pub fn of(base: &Base) -> Self {
        Self {
            planes: (0..base.score_count()).map(Hyperplane::of_column).collect(),
            outputs: base.head.outputs(),
            aggressive: base.head.aggressive.clone(),
            overruled: Vec::new(),
        }
    }

    /// A row of scores.
    pub fn scores(&self, features: &Features) -> Vec<f32> {
        self.scores_at(self.planes[0].score(features), features)
    }

    /// The same, given the log-odds of aggression.
    pub fn scores_at(&self, aggression: f32, features: &Features) -> Vec<f32> {
        let mut scores: Vec<f32> = self.planes[1..]
            .iter()
            .map(|plane| plane.score(features))
            .collect();
        let sides = sides(self.outputs.classes, &self.aggressive);
        for (side, score) in sides.iter().zip([0.0, aggression]) {
            let chance = |score: f32| aggro_learn::sigmoid(score.max(-MOST_LOG_ODDS));
            let total: f32 = side.iter().map(|&class| chance(scores[class])).sum();
            for &class in side {
                scores[class] = score + (chance(scores[class]) / total).ln();
            }
        }
        for &output in &self.overruled {
            scores[output] = scores[output].min(aggression);
        }
        scores
    }

    /// The same with a calibration multiplied in. That is exact for two classes.
    pub fn calibrated(mut self, calibration: &Calibration) -> Self {
        let line = |plane: &Hyperplane, calibration: &Calibration, aggressive: &[usize]| {
            let mean = |side: &Vec<usize>| {
                side.iter()
                    .map(|&class| calibration.offsets[class])
                    .sum::<f32>()
                    / side.len() as f32
            };
            let [harmless, aggressive] = sides(calibration.offsets.len(), aggressive)
                .each_ref()
                .map(mean);
            Hyperplane::constant(aggressive - harmless).plus(calibration.slopes[0], plane)
        };
        self.planes[0] = line(&self.planes[0], calibration, &self.aggressive);
        let categories = self.planes[1 + self.outputs.classes..].iter_mut();
        for (plane, calibration) in categories.zip(&calibration.categories) {
            *plane = line(plane, calibration, &[1]);
        }
        self
    }
}

#[derive(Clone)]
pub(crate) struct Adapted {
    /// Never itself adapted: adapting again changes the planes.
    pub base: Base,
    pub planes: Planes,
    pub gain: Option<Difference>,
}

impl Adapted {
    pub fn read(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        let engine: Engine = from.part("base")?;
        let base = Base {
            head: Head {
                calibration: from.value("base_calibration")?,
                ..Head::new(engine.outputs(), from.value("base_aggressive")?)
            },
            engine,
        };
        let planes = Planes {
            planes: from.part("planes")?,
            outputs: from.value("outputs")?,
            aggressive: from.value("aggressive")?,
            overruled: from.value("overruled")?,
        };
        let Planes {
            outputs,
            aggressive,
            ..
        } = &planes;
        let is_valid = base.head.fits(base.engine.outputs())
            && outputs.is_valid()
            && planes.planes.len() == 1 + outputs.width()
            && !aggressive.is_empty()
            && planes
                .overruled
                .iter()
                .all(|output| aggressive.contains(output))
            && Head::new(*outputs, aggressive.clone()).fits(*outputs);
        if !is_valid {
            return Err(from.invalid("its heads do not match its outputs"));
        }
        let gain = from.optional("gain")?;
        Ok(Self { base, planes, gain })
    }
}

impl Classifier for Adapted {
    fn kind(&self) -> Kind {
        Kind::Adapted
    }

    fn outputs(&self) -> Outputs {
        self.planes.outputs
    }

    fn scores(&self, documents: &[Document<'_>]) -> Scores {
        let rows = self
            .base
            .read(documents, |features| self.planes.scores(&features));
        Scores::from_rows(self.outputs().width(), rows)
    }

    fn on(&self, device: Device) -> Result<Option<Engine>> {
        let mut moved = self.clone();
        moved.base.engine = self.base.engine.moved_to(device)?;
        Ok(Some(Engine::new(moved)))
    }

    fn details(&self) -> Value {
        let ngrams: usize = self.planes.planes.iter().map(Hyperplane::ngram_count).sum();
        let base =
            json!({ "kind": self.base.engine.kind(), "details": self.base.engine.details() });
        json!({ "ngram_weights": ngrams, "gain": self.gain, "base": base })
    }

    fn write(&self, out: &mut Writer) {
        out.part("base", &self.base.engine);
        out.value("base_calibration", &self.base.head.calibration);
        out.value("base_aggressive", &self.base.head.aggressive);
        out.part("planes", &self.planes.planes);
        out.value("outputs", &self.planes.outputs);
        out.value("aggressive", &self.planes.aggressive);
        out.value("overruled", &self.planes.overruled);
        if let Some(gain) = &self.gain {
            out.value("gain", gain);
        }
    }
}
