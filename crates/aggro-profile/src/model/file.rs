//! A model in its file. `docs/model-file.md` lists the keys.

use std::sync::Arc;

use aggro_learn::Head;
use aggro_store::{Error, Reader, Stored, Writer};
use aggro_text::Unmasker;

use super::{Conditions, Engine, Kind, Labels, Metadata, Model, Role, Rules};

impl Stored for Model {
    fn store(&self, out: &mut Writer) {
        self.store_around_classifier(out);
        out.part("classifier", &self.engine);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        if from.optional::<bool>("folds_text")?.is_some() {
            return Err(from.invalid("it holds an adapter, which needs its encoder to be a model"));
        }
        // First, since a file of another sort has no classifier to find fault with.
        role(from)?;
        Self::restore_around(from.part("classifier")?, from)
    }
}

impl Model {
    pub(super) fn store_around_classifier(&self, out: &mut Writer) {
        out.value("use", &self.role);
        out.value("labels.names", &self.labels.names);
        out.value("labels.counts", &self.labels.counts);
        out.value("labels.aggressive", &self.head.aggressive);
        if !self.labels.categories.is_empty() {
            out.value("categories.names", &self.labels.categories);
            out.value("categories.thresholds", &self.head.category_thresholds);
        }
        out.value("unmasks", &self.unmasker.is_some());
        if let Some(unmasker) = &self.unmasker {
            out.strings("spellings", unmasker.words());
        }
        out.value("calibration", &self.head.calibration);
        out.value("threshold", &self.head.threshold);
        if let Some(rules) = &self.rules {
            out.value("rules", &rules.rules);
        }
        if !self.corrections.0.is_empty() {
            out.part("corrections", &*self.corrections);
        }
        if self.checks_language {
            out.value("checks_language", &true);
        }
        if let Some(familiar) = &self.conditions.familiar {
            out.value("familiar", familiar);
        }
        if !self.conditions.thresholds.is_empty() {
            out.value("labels.thresholds", &self.conditions.thresholds);
        }
        if *self.metadata != Metadata::default() {
            out.value("metadata", &*self.metadata);
        }
    }

    pub(super) fn restore_around(engine: Engine, from: &Reader<'_>) -> Result<Self, Error> {
        let mut model = Self {
            role: role(from)?,
            labels: Arc::new(Labels {
                names: from.value("labels.names")?,
                counts: from.value("labels.counts")?,
                categories: from.optional("categories.names")?.unwrap_or_default(),
            }),
            head: Arc::new(Head {
                calibration: from.value("calibration")?,
                aggressive: from.value("labels.aggressive")?,
                threshold: from.value("threshold")?,
                category_thresholds: from.optional("categories.thresholds")?.unwrap_or_default(),
            }),
            engine,
            unmasker: match from.value("unmasks")? {
                true => Some(Arc::new(Unmasker::new(from.strings("spellings")?))),
                false => None,
            },
            metadata: Arc::new(from.optional("metadata")?.unwrap_or_default()),
            rules: None,
            corrections: Arc::new(from.optional_part("corrections")?.unwrap_or_default()),
            checks_language: from.optional("checks_language")?.unwrap_or(false),
            conditions: Arc::new(Conditions {
                familiar: from.optional("familiar")?,
                thresholds: from.optional("labels.thresholds")?.unwrap_or_default(),
            }),
        };
        if let Some(rules) = from.optional("rules")? {
            let rules = Rules::new(rules, model.unmasker.as_deref());
            model.rules = Some(Arc::new(rules.map_err(|error| from.invalid(error))?));
        }
        let is_label = |&class: &usize| class < model.labels.len();
        if !model.labels.is_consistent()
            || ![0, model.labels.len()].contains(&model.conditions.thresholds.len())
            || !model.corrections.0.values().all(is_label)
        {
            return Err(from.invalid("the labels are inconsistent"));
        }
        let reads_its_input = model.role == Role::Detector
            || (model.unmasker.is_none()
                && !matches!(model.kind(), Kind::BiGru | Kind::Blend | Kind::Adapted));
        let outputs = model.labels.outputs();
        if model.engine.outputs() != outputs || !model.head.fits(outputs) || !reads_its_input {
            return Err(from.invalid("the classifier does not match the labels or the role"));
        }
        Ok(model)
    }
}

fn role(from: &Reader<'_>) -> Result<Role, Error> {
    from.value("use").map_err(|_| {
        from.invalid("it holds neither a detector nor a profiler; give the file of a trained model")
    })
}
