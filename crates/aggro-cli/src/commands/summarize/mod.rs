//! `aggro summarize`.

mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use aggro_profile::authors::{Summarizer, Summary};
use aggro_profile::{Detector, Error, Model, Profiler};
use clap::Args;

use super::predict::model_name;
use crate::batches::{Batches, bytes_of};
use crate::context::{Context, name_of};
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::output::write_json;
use crate::sources::ChosenModel;

/// So few take too little time to show progress for.
const QUIET_MESSAGES: u64 = 1000;

#[derive(Debug, Args)]
#[command(mut_arg("model", |model| model.help("A detector's file [default: the embedded detector]")))]
#[command(mut_args(|option| match option.get_id().as_str() {
    "min_tokens" | "label_threshold" | "answer_unfamiliar" => option.hide(true),
    _ => option,
}))]
pub struct Summarize {
    /// Tables, platforms' exports or PAN folders; - reads standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    model: ChosenModel,
    /// Also give this profiler's guess for each author
    #[arg(long, value_name = "MODEL")]
    profiler: Option<PathBuf>,
    /// How many authors and targets the tables list
    #[arg(long, value_name = "N", default_value = "20", conflicts_with = "json")]
    top: usize,
    /// Print all the authors and targets as JSON
    #[arg(long)]
    json: bool,
    /// Also write an HTML page with a timeline and the worst messages, which it quotes
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Summarize {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(path) = &self.report {
            let models = self.model.model.iter().chain(&self.profiler);
            Inputs::of(&self.data).and(models).check_output(path)?;
        }
        let summary = self.summarize(context)?;
        context.reporter.clear();
        if summary.authors.iter().any(|author| author.name.is_none()) {
            context.reporter.note(
                "the messages with no author are counted as one author's; --author-column names \
                 the column that holds it",
            );
        }
        if let Some(path) = &self.report {
            context.save(path, summary.to_html().as_bytes())?;
        }
        let mut out = BufWriter::new(io::stdout().lock());
        match self.json {
            true => write_json(&mut out, &summary)?,
            false => table::write_summary(&mut out, &summary, self.top)?,
        }
        Ok(out.flush()?)
    }

    fn summarize(&self, context: &Context) -> Result<Summary, Failure> {
        let model = self.model.load(context)?;
        let detector_name = model_name(&model, self.model.model.as_deref());
        let detector = Detector::try_from(model).map_err(|cause| {
            Failure::Usage(format!(
                "cannot use --model: {cause}; give it as --profiler"
            ))
        })?;
        let mut summarizer = Summarizer::new(detector)
            .map_err(|cause| Failure::Usage(format!("cannot use --model: {cause}")))?;
        let mut profiler_name = None;
        if let Some(path) = &self.profiler {
            let mut profiler = Profiler::try_from(Model::load(path)?)
                .map_err(|cause| Failure::Usage(format!("cannot use --profiler: {cause}")))?;
            if let Some(device) = context.device {
                profiler = profiler.on(device)?;
            }
            profiler_name = Some(model_name(profiler.as_model(), Some(path)));
            summarizer = summarizer.with_profiler(profiler);
        }
        let (progress, mut done) = (context.reporter.progress(), 0);
        for path in &self.data {
            let mut messages = context.open_messages(&context.reading, path)?;
            if messages.has_authors() {
                messages = messages.require_authors()?;
            }
            for batch in Batches::read(messages, bytes_of) {
                let batch = batch?;
                summarizer.add(&batch).map_err(|cause| Failure::Data {
                    path: name_of(path).to_owned(),
                    cause,
                })?;
                done += batch.len() as u64;
                if done >= QUIET_MESSAGES {
                    let step = progress.step("judging messages", done, 0, "");
                    step.map_err(Error::from)?;
                }
            }
        }
        let mut summary = summarizer.finish();
        (summary.model, summary.profiler) = (detector_name, profiler_name);
        Ok(summary)
    }
}
