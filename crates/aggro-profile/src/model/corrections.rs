//! Texts whose label the user gave against a model's, which keep that label.

use std::collections::BTreeMap;

use aggro_learn::Head;
use aggro_store::{Error, Reader, Stored, Writer};
use xxhash_rust::xxh3::xxh3_64;

use super::{Labels, Model, Prediction};

/// The class of each text, by its hash, so that a model file holds no text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corrections(pub BTreeMap<u64, usize>);

impl Corrections {
    /// Blind to white space and to apostrophes, which a table for a spreadsheet may add. Files keep
    /// it, so it must never change.
    fn key(text: &str) -> u64 {
        xxh3_64(
            text.replace(|each: char| each == '\'' || each.is_whitespace(), "")
                .as_bytes(),
        )
    }

    /// Remembers a text's class if a model disputes it, or if it had another.
    pub fn note(&mut self, text: &str, class: usize, is_disputed: bool) {
        let key = Self::key(text);
        if is_disputed || self.0.contains_key(&key) {
            self.0.insert(key, class);
        }
    }

    fn class_of(&self, text: &str) -> Option<usize> {
        (!self.0.is_empty()).then(|| self.0.get(&Self::key(text)).copied())?
    }

    pub fn apply(&self, text: &str, prediction: &mut Prediction) {
        let Some(class) = self.class_of(text) else {
            return;
        };
        let Prediction {
            head,
            labels,
            probabilities,
            ..
        } = prediction;
        probabilities[..labels.len()].fill(0.0);
        if !head.is_aggressive(class) {
            (head.aggressive.iter()).for_each(|&output| probabilities[output] = 0.0);
        }
        probabilities[class] = 1.0;
        (prediction.class, prediction.is_corrected) = (class, true);
    }
}

impl Model {
    /// Its corrections for a model of other labels. One that is not among those becomes the
    /// commonest on its side.
    pub(crate) fn corrections_for(&self, labels: &Labels, head: &Head) -> Corrections {
        let new_class = |(class, name): (usize, &String)| {
            let side = (0..labels.len())
                .filter(|&new| head.is_aggressive(new) == self.head.is_aggressive(class));
            side.max_by_key(|&new| (labels.names[new] == *name, labels.counts[new]))
                .unwrap_or(0)
        };
        let classes: Vec<usize> = self.labels().iter().enumerate().map(new_class).collect();
        let all = self.corrections.0.iter();
        Corrections(all.map(|(&key, &class)| (key, classes[class])).collect())
    }
}

impl Stored for Corrections {
    fn store(&self, out: &mut Writer) {
        let classes = self.0.values().map(|&class| class as u16);
        out.value("count", &self.0.len());
        out.array("hashes", &self.0.keys().copied().collect::<Vec<_>>());
        out.array("classes", &classes.collect::<Vec<_>>());
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        let (hashes, classes) = (from.array::<u64>("hashes")?, from.array::<u16>("classes")?);
        if [hashes.len(), classes.len()] != [from.value::<usize>("count")?; 2] {
            return Err(from.invalid("the texts do not match their labels"));
        }
        let classes = classes.into_iter().map(usize::from);
        Ok(Self(hashes.into_iter().zip(classes).collect()))
    }
}
