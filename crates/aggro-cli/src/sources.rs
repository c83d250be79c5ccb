//! The arguments that several commands take to name what they read.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use aggro_profile::{
    Corpus, Detector, Error, ErrorKind, Model, Profiler, Progress, Role, Vectors, embeddings,
};
use clap::Args;

use crate::context::{Context, is_stdin};
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::values::{named_share, share};

#[derive(Debug, Args)]
pub struct LabelledData {
    /// A table, JSON or Parquet; a text file with --labels; or a PAN folder. Several are joined
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// A label for each line of a text file, or a PAN folder's truth file; repeat it for each of the first inputs [default: truth.txt]
    #[arg(long, value_name = "FILE")]
    labels: Vec<PathBuf>,
}

impl LabelledData {
    pub fn inputs(&self) -> Inputs {
        // A truth file is also looked for in its PAN folder.
        let pairs = self.data.iter().zip(&self.labels);
        let in_folders: Vec<_> = pairs.map(|(data, labels)| data.join(labels)).collect();
        Inputs::of(&self.data).and(&self.labels).and(&in_folders)
    }

    pub fn read(&self, context: &Context) -> Result<Corpus, Failure> {
        if self.data.iter().any(|path| is_stdin(path)) {
            return Err(Failure::Usage(
                "labelled data must be in a file; only unlabelled text is read from standard input"
                    .to_owned(),
            ));
        }
        if self.labels.len() > self.data.len() {
            return Err(Failure::Usage(
                "there are more --labels than inputs; give one for each at most".to_owned(),
            ));
        }
        let read = |place: usize| -> Result<Corpus, Failure> {
            let mut options = context.reading.clone();
            options.labels = self.labels.get(place).cloned();
            let corpus = options.read(&self.data[place])?;
            context.reporter.notes(corpus.notices());
            Ok(corpus)
        };
        let mut corpus = read(0)?;
        for (place, path) in self.data.iter().enumerate().skip(1) {
            corpus.append(read(place)?).map_err(|cause| Failure::Data {
                path: path.clone(),
                cause: cause.into(),
            })?;
        }
        Ok(corpus)
    }

    /// Names the file in an error about its labels.
    pub fn blame(&self, cause: Error) -> Failure {
        let [data] = &self.data[..] else {
            return cause.into();
        };
        let path = match (&cause, cause.kind()) {
            (Error::TooManyLabels(_), _)
            | (_, ErrorKind::TooFewExamples | ErrorKind::AggressiveLabels) => {
                self.labels.first().unwrap_or(data).clone()
            }
            (_, ErrorKind::TooLong) => data.clone(),
            _ => return cause.into(),
        };
        Failure::Data { path, cause }
    }
}

#[derive(Debug, Args)]
pub struct UnlabelledData {
    /// Files of messages, in any layout that `predict` reads; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
}

impl UnlabelledData {
    pub fn inputs(&self) -> Inputs {
        Inputs::of(&self.data)
    }

    /// The ids and the texts.
    pub fn read(&self, context: &Context) -> Result<(Vec<String>, Vec<String>), Failure> {
        let (mut ids, mut texts) = (Vec::new(), Vec::new());
        for path in &self.data {
            for message in context.open_messages(&context.reading, path)? {
                let message = message?;
                ids.push(message.id);
                texts.push(message.text);
            }
        }
        Ok((ids, texts))
    }
}

#[derive(Debug, Args)]
pub struct ChosenModel {
    /// A model file [default: the embedded detector]
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// A profiler abstains on feeds with fewer tokens than this [default: see `aggro inspect`]
    #[arg(long, value_name = "N", requires = "model")]
    min_tokens: Option<usize>,
    /// A profiler answers even for feeds unlike those that it learned from
    #[arg(long, requires = "model")]
    answer_unfamiliar: bool,
    /// A detector flags tweets, and a profiler gives a label, from this probability upwards [default: see `aggro inspect`]
    #[arg(long, value_name = "PROBABILITY", value_parser = share::<f32>)]
    threshold: Option<f32>,
    /// The same for one category, such as threat=0.3; repeat for several
    #[arg(long, value_name = "NAME=PROBABILITY", value_parser = named_share)]
    category_threshold: Vec<(String, f32)>,
    /// The same for one label of a profiler, such as bot=0.9; repeat for several
    #[arg(long, value_name = "LABEL=PROBABILITY", value_parser = named_share, requires = "model")]
    label_threshold: Vec<(String, f32)>,
}

impl ChosenModel {
    pub fn load(&self, context: &Context) -> Result<Model, Failure> {
        let mut model = load_model(self.model.as_deref())?;
        if let Some(device) = context.device {
            model = model.on(device)?;
        }
        if let Some(threshold) = self.threshold {
            model = match model.role() {
                Role::Detector => changed(model, "--threshold", |detector: Detector| {
                    detector.with_threshold(threshold)
                }),
                Role::Profiler { .. } => changed(model, "--threshold", |profiler: Profiler| {
                    profiler.with_threshold(threshold)
                }),
            }?;
        }
        for (name, threshold) in &self.category_threshold {
            model = changed(model, "--category-threshold", |detector: Detector| {
                detector.with_category_threshold(name, *threshold)
            })?;
        }
        for (label, threshold) in &self.label_threshold {
            model = changed(model, "--label-threshold", |profiler: Profiler| {
                profiler.with_label_threshold(label, *threshold)
            })?;
        }
        if let Some(min_tokens) = self.min_tokens {
            model = changed(model, "--min-tokens", |profiler: Profiler| {
                Ok(profiler.with_min_tokens(min_tokens))
            })?;
        }
        if self.answer_unfamiliar {
            model = changed(model, "--answer-unfamiliar", |profiler: Profiler| {
                Ok(profiler.answering_unfamiliar())
            })?;
        }
        Ok(model)
    }
}

/// The detector or the profiler after the `change` that `option` asks for.
fn changed<M: TryFrom<Model, Error = Error> + Into<Model>>(
    model: Model,
    option: &str,
    change: impl FnOnce(M) -> Result<M, Error>,
) -> Result<Model, Failure> {
    (M::try_from(model).and_then(change).map(M::into))
        .map_err(|cause| Failure::Usage(format!("cannot use {option}: {cause}")))
}

pub fn load_model(path: Option<&Path>) -> Result<Model, Failure> {
    match path {
        Some(path) => Ok(Model::load(path)?),
        #[cfg(feature = "starter")]
        None => Ok(Detector::spanish().into()),
        #[cfg(not(feature = "starter"))]
        None => Err(Failure::NotBuilt {
            what: "embedded model".to_owned(),
            feature: "starter",
        }),
    }
}

/// How much to read of the file that the argument `vectors` names.
#[derive(Debug, Args)]
pub struct VectorLimits {
    /// Read only this many words from the top of the vector file
    #[arg(long, value_name = "N", default_value = "200000", requires = "vectors")]
    max_words: NonZeroUsize,
    /// Leave out a fastText .bin's subword table, which can take gigabytes
    #[arg(long, requires = "vectors")]
    no_subwords: bool,
}

impl VectorLimits {
    pub fn read(&self, path: &Path, progress: &Progress) -> Result<Vectors, Failure> {
        let mut options = embeddings::ReadOptions::default();
        options.limit = Some(self.max_words.get());
        options.subwords = !self.no_subwords;
        let vectors = options.read(path, progress)?;
        if Some(vectors.len()) == options.limit {
            let (path, words) = (path.display(), vectors.len());
            progress.notice(&format!(
                "{path}: read the first {words} words; --max-words sets how many"
            ));
        }
        Ok(vectors)
    }
}
