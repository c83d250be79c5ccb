//! Answers in the form that PAN's evaluator takes.

use std::path::Path;

use aggro_profile::corpus::pan;
use aggro_profile::{Model, Prediction, Record};

use crate::context::Context;
use crate::failure::Failure;

pub fn check_answerable(model: &Model, has_feeds: bool) -> Result<(), Failure> {
    let is_pan_label = |label: &String| pan::author_type(label).is_some();
    if has_feeds && model.labels().iter().all(is_pan_label) {
        return Ok(());
    }
    Err(Failure::Usage(
        "--pan-answers needs authors' feeds, and a model whose labels are among bot, human, \
         female and male"
            .to_owned(),
    ))
}

pub fn write_answers(
    folder: &Path,
    records: &[Record],
    predictions: &[Prediction],
    context: &Context,
) -> Result<(), Failure> {
    for (record, prediction) in records.iter().zip(predictions) {
        if let (Record::Feed(feed), Some(label)) = (record, prediction.label()) {
            let answer = pan::Answer::from_label(&feed.id, feed.language.as_deref(), label)?;
            pan::write_answer(folder, &answer)?;
        } else if let Some(reason) = prediction.abstention() {
            let id = record.id();
            context
                .reporter
                .note(&format!("the author {id:?} gets no answer: {reason}"));
        }
    }
    Ok(())
}
