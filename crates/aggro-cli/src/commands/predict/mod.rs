//! `aggro predict`.

pub mod csv;
mod line;
mod model_name;
mod pan;
mod table;

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::mem;
use std::path::PathBuf;

use aggro_profile::corpus::Message;
use aggro_profile::{Abstention, MAX_TWEET_BYTES, Model, Prediction, Record, Role};
use clap::Args;
use rayon::prelude::*;

use line::Line;
pub use model_name::model_name;
use model_name::named;

use crate::batches::{Batches, bytes_of};
use crate::context::{Context, name_of};
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::output::write_json;
use crate::sources::ChosenModel;

/// How many features `--explain` lists.
const EVIDENCE_LIMIT: usize = 10;

#[derive(Debug, Args)]
pub struct Predict {
    /// A text file, a table, a platform's export or a PAN folder; - reads standard input
    data: PathBuf,
    #[command(flatten)]
    model: ChosenModel,
    /// List the features that weighed most, and the spans of a tweet that raised its score
    #[arg(long)]
    explain: bool,
    /// Copy this column or JSON key into each answer; repeat, or put commas between
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    keep: Vec<String>,
    /// Print JSON lines even at a terminal
    #[arg(long)]
    json: bool,
    /// Print CSV, with the texts, that is safe to open in a spreadsheet
    #[arg(long, conflicts_with_all = ["json", "explain"])]
    csv: bool,
    /// Also write PAN's answers there, one XML file for each author
    #[arg(long, value_name = "FOLDER", requires = "model")]
    pan_answers: Option<PathBuf>,
}

/// What the model reads, and what else the source says of it.
type Item = (Record, Message);

/// A run, with its model loaded.
struct Run<'a> {
    options: &'a Predict,
    model: Model,
    model_name: String,
    is_table: bool,
}

impl Predict {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(folder) = &self.pan_answers {
            Inputs::of([&self.data])
                .and(&self.model.model)
                .check_folder(folder, "xml")?;
        }
        let (model, model_name) = named(self.model.model.as_deref(), || self.model.load(context))?;
        let batches = self.open(&model, context)?;
        let run = Run {
            options: self,
            model_name,
            model,
            is_table: !self.json && io::stdout().is_terminal(),
        };
        if self.csv {
            let mut header = Vec::new();
            csv::write_header(&mut header, &run.model, &self.keep)?;
            run.print(&[header])?;
        }
        // On one of the pool's threads, so that a batch does not change cores between its stages.
        rayon::scope(|_| run.answer_all(batches, context))
    }

    /// A profiler gets feeds if the data has authors. All else gets single messages.
    fn open(&self, model: &Model, context: &Context) -> Result<Batches<Item>, Failure> {
        let mut reading = context.reading.clone();
        reading.kept_columns.clone_from(&self.keep);
        let messages = context.open_messages(&reading, &self.data)?;
        let is_profiler = model.role() != Role::Detector;
        let has_feeds = is_profiler && messages.has_authors();
        if self.pan_answers.is_some() {
            pan::check_answerable(model, has_feeds)?;
        }
        let bytes = |(record, message): &Item| {
            record.id().len() + record.document().bytes() + bytes_of(message)
        };
        if has_feeds {
            if !self.keep.is_empty() {
                return Err(Failure::Usage(
                    "--keep copies a message's columns, but this model answers for whole authors"
                        .to_owned(),
                ));
            }
            let feeds = messages.into_feeds()?;
            let items = feeds.map(|feed| Ok((feed?, Message::default())));
            return Ok(Batches::read(items, bytes));
        }
        if is_profiler {
            context.reporter.note(
                "this model profiles authors, and takes each tweet as a feed of one; \
                 --author-column groups a table's rows into feeds",
            );
        }
        let items = messages.map(|message| {
            let mut message = message?;
            let (id, text) = (mem::take(&mut message.id), mem::take(&mut message.text));
            Ok((Record::Tweet { id, text }, message))
        });
        Ok(Batches::read(items, bytes))
    }
}

fn abstention_note(counts: &BTreeMap<Abstention, usize>, feeds: usize) -> String {
    let (mut reasons, mut cures) = (Vec::new(), Vec::new());
    for (reason, count) in counts {
        reasons.push(format!("{reason}: {count}"));
        cures.push(match reason {
            Abstention::TooLittleText => "; --min-tokens moves the limit on text",
            Abstention::BelowThreshold => "",
            _ => {
                "; the model did not learn from such feeds, so train one that does, or give \
                 --answer-unfamiliar for its guesses"
            }
        });
    }
    cures.dedup();
    let (total, reasons) = (counts.values().sum::<usize>(), reasons.join(", "));
    format!(
        "no label for {total} of {feeds} ({reasons}){}",
        cures.concat()
    )
}

impl Run<'_> {
    fn answer_all(&self, batches: Batches<Item>, context: &Context) -> Result<(), Failure> {
        let (mut texts, mut foreign, mut abstentions) = (0, 0, BTreeMap::new());
        for batch in batches {
            let (records, messages): (Vec<_>, Vec<_>) = batch?.into_iter().unzip();
            // A record that may be refused for its length goes alone, after all those before it.
            let is_short = |record: &Record| record.document().bytes() <= MAX_TWEET_BYTES;
            let mut messages = &messages[..];
            for records in records.chunk_by(|a, b| is_short(a) && is_short(b)) {
                let predictions = self.answer(records, messages, context)?;
                messages = &messages[records.len()..];
                texts += records.len();
                foreign += predictions.iter().filter(|each| each.is_foreign()).count();
                for reason in predictions.iter().filter_map(Prediction::abstention) {
                    *abstentions.entry(reason).or_default() += 1;
                }
            }
        }
        if foreign > 0 {
            context.reporter.note(&format!(
                "{foreign} of {texts} marked as foreign: the model cannot judge text in that \
                 script or language"
            ));
        }
        if !abstentions.is_empty() {
            context.reporter.note(&abstention_note(&abstentions, texts));
        }
        Ok(())
    }

    /// Scores the records, and prints a line for each.
    fn answer(
        &self,
        records: &[Record],
        messages: &[Message],
        context: &Context,
    ) -> Result<Vec<Prediction>, Failure> {
        let Self { options, model, .. } = self;
        let predictions = model.predict(records).map_err(|cause| Failure::Data {
            path: name_of(&options.data).to_owned(),
            cause,
        })?;
        if let Some(folder) = &options.pan_answers {
            pan::write_answers(folder, records, &predictions, context)?;
        }
        let printed = (records.par_iter().zip(messages).zip(&predictions))
            .try_fold(Vec::new, |mut text, ((record, message), prediction)| {
                let explanation =
                    (options.explain).then(|| model.explanation(record, EVIDENCE_LIMIT));
                let (evidence, spans) = (explanation.transpose()?)
                    .map(|explanation| (explanation.evidence, explanation.spans))
                    .unzip();
                let line = Line {
                    record,
                    message,
                    prediction,
                    evidence,
                    spans: spans.filter(|_| model.role() == Role::Detector),
                    kept_columns: &options.keep,
                    model: &self.model_name,
                };
                match (options.csv, self.is_table) {
                    (true, _) => line.write_csv(&mut text)?,
                    (_, true) => line.write_row(&mut text)?,
                    _ => write_json(&mut text, &line)?,
                }
                Ok(text)
            })
            .collect::<Result<Vec<Vec<u8>>, Failure>>()?;
        self.print(&printed)?;
        Ok(predictions)
    }

    fn print(&self, texts: &[Vec<u8>]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let written = texts.iter().try_for_each(|text| out.write_all(text));
        match written.and_then(|()| out.flush()) {
            // The answer files are wanted even when the lines no longer are.
            Err(cause)
                if cause.kind() == io::ErrorKind::BrokenPipe
                    && self.options.pan_answers.is_some() =>
            {
                Ok(())
            }
            written => written,
        }
    }
}
