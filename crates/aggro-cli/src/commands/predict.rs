//! `aggro predict`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use aggro_profile::corpus::{Records, pan};
use aggro_profile::{Detector, Evidence, MAX_TWEET_BYTES, Model, Prediction, Record, Role, Span};
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use crate::batches::Batches;
use crate::context::{Context, name_of};
use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::output::{effect_of, highlighted, printable, write_json};
use crate::sources::ChosenModel;

/// How many features `--explain` lists.
const EVIDENCE_LIMIT: usize = 10;
/// How much of a tweet a terminal shows.
const SHOWN_CHARACTERS: usize = 60;

#[derive(Debug, Args)]
pub struct Predict {
    /// A text file, CSV, TSV, JSON Lines or a PAN folder; - reads standard input
    data: PathBuf,
    #[command(flatten)]
    model: ChosenModel,
    /// List the features that weighed most, and the spans of a tweet that raised its score
    #[arg(long)]
    explain: bool,
    /// Print JSON lines even at a terminal
    #[arg(long)]
    json: bool,
    /// Also write PAN's answers there, one XML file for each author
    #[arg(long, value_name = "FOLDER", requires = "model")]
    pan_answers: Option<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    #[serde(flatten)]
    prediction: &'a Prediction,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Vec<Evidence>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<Vec<Span>>,
}

impl Predict {
    pub fn run(&self, context: &Context) -> Result<(), Failure> {
        if let Some(folder) = &self.pan_answers {
            Inputs::of([&self.data])
                .and(&self.model.model)
                .check_folder(folder, "xml")?;
        }
        let model = self.model.load(context)?;
        let records = self.open(&model, context)?;
        let mut out = io::stdout().lock();
        let as_json = self.json || !out.is_terminal();
        let detector = Detector::try_from(model.clone())
            .ok()
            .filter(|_| self.explain);
        // A record that may be refused for its length goes alone, after all those before it.
        let is_short = |record: &Record| record.document().bytes() <= MAX_TWEET_BYTES;
        let (mut texts, mut foreign) = (0, 0);
        let mut answer = |batch: &[Record]| -> Result<(), Failure> {
            let predictions = model.predict(batch).map_err(|cause| Failure::Data {
                path: name_of(&self.data).to_owned(),
                cause,
            })?;
            texts += batch.len();
            foreign += predictions.iter().filter(|each| each.is_foreign()).count();
            if let Some(folder) = &self.pan_answers {
                write_answers(folder, batch, &predictions, context)?;
            }
            let printed = (batch.par_iter().zip(&predictions))
                .try_fold(Vec::new, |mut text, (record, prediction)| {
                    let evidence = self.explain.then(|| model.explain(record, EVIDENCE_LIMIT));
                    let line = Line {
                        id: record.id(),
                        prediction,
                        evidence: evidence.transpose()?,
                        spans: (detector.as_ref().zip(record.document().tweets().next()))
                            .map(|(detector, text)| detector.spans(text)),
                    };
                    if as_json {
                        write_json(&mut text, &line)?;
                    } else {
                        line.write_row(&mut text, record)?;
                    }
                    Ok(text)
                })
                .collect::<Result<Vec<Vec<u8>>, Failure>>()?;
            match printed
                .iter()
                .try_for_each(|text| out.write_all(text))
                .and_then(|()| out.flush())
            {
                // The answer files are wanted even when the lines no longer are.
                Err(cause)
                    if cause.kind() == io::ErrorKind::BrokenPipe && self.pan_answers.is_some() => {}
                written => written?,
            }
            Ok(())
        };
        for batch in Batches::read(records) {
            batch?
                .chunk_by(|a, b| is_short(a) && is_short(b))
                .try_for_each(&mut answer)?;
        }
        if foreign > 0 {
            context.reporter.note(&format!(
                "{foreign} of {texts} marked as foreign: the model cannot judge text in that \
                 script or language"
            ));
        }
        Ok(())
    }

    fn open(&self, model: &Model, context: &Context) -> Result<Records, Failure> {
        let records = context.open_records(&context.reading, &self.data)?;
        if self.pan_answers.is_some() {
            let has_pan_labels = model
                .labels()
                .iter()
                .all(|label| pan::author_type(label).is_some());
            if !records.yields_feeds() || !has_pan_labels {
                return Err(Failure::Usage(
                    "--pan-answers needs authors' feeds, and a model whose labels are among bot, \
                     human, female and male"
                        .to_owned(),
                ));
            }
        }
        if model.role() != Role::Detector && !records.yields_feeds() {
            context.reporter.note(
                "this model profiles authors, and takes each tweet as a feed of one; \
                 --author-column groups a table's rows into feeds",
            );
        }
        Ok(records)
    }
}

impl Line<'_> {
    fn write_row(&self, out: &mut impl Write, record: &Record) -> io::Result<()> {
        let label = self.prediction.label();
        let answer = match label.zip(label.and_then(|label| self.prediction.probability_of(label)))
        {
            Some((label, probability)) => format!("{:<15} {probability:.3}", printable(label)),
            None => format!("{:<21}", "(too little text)"),
        };
        let shown = match record {
            Record::Tweet { text, .. } => match &self.spans {
                Some(spans) if self.prediction.is_aggressive() => highlighted(text, spans),
                _ => {
                    printable(&text.chars().take(SHOWN_CHARACTERS).collect::<String>()).into_owned()
                }
            },
            Record::Feed(feed) => format!("{} tweets", feed.tweets.len()),
        };
        let flagged = match self.prediction.flagged_categories().collect::<Vec<_>>()[..] {
            [] => String::new(),
            ref names => format!("[{}] ", printable(&names.join(", "))),
        };
        let rule = self.prediction.rule().map_or(String::new(), |rule| {
            format!("({}: {}) ", effect_of(rule), printable(rule.phrase()))
        });
        let foreign = if self.prediction.is_foreign() {
            "(foreign) "
        } else {
            ""
        };
        let id = printable(self.id);
        writeln!(out, "{id:>4}  {answer}  {rule}{foreign}{flagged}{shown}")?;
        for span in self
            .spans
            .iter()
            .flatten()
            .filter(|_| self.prediction.is_aggressive())
        {
            if let Some(category) = &span.category {
                let (text, category) = (printable(&span.text), printable(category));
                writeln!(
                    out,
                    "      raises     {:.3}  {text} [{category}]",
                    span.weight
                )?;
            }
        }
        for Evidence { feature, weight } in self.evidence.iter().flatten() {
            let side = if *weight > 0.0 {
                "for it    "
            } else {
                "against it"
            };
            writeln!(
                out,
                "      {side} {:.3}  {}",
                weight.abs(),
                printable(feature)
            )?;
        }
        Ok(())
    }
}

fn write_answers(
    folder: &Path,
    records: &[Record],
    predictions: &[Prediction],
    context: &Context,
) -> Result<(), Failure> {
    for (record, prediction) in records.iter().zip(predictions) {
        if let (Record::Feed(feed), Some(label)) = (record, prediction.label()) {
            let answer = pan::Answer::from_label(&feed.id, feed.language.as_deref(), label)?;
            pan::write_answer(folder, &answer)?;
        } else {
            let id = record.id();
            context.reporter.note(&format!(
                "the author {id:?} has too little text, and gets no answer"
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use aggro_profile::{NgramConfig, Tweets};

    use super::*;

    const KINDS: [(&str, &str); 3] = [
        ("idiota", "insult"),
        ("morirás idiota", "insult,threat"),
        ("gracias", ""),
    ];

    fn detector() -> Detector {
        let rows = ('a'..='z').flat_map(|letter| {
            let noise = move |(text, cell): (&str, &'static str)| {
                (
                    format!(
                        "{text} {letter}{}{letter} {letter}o{letter}{}",
                        text.len(),
                        cell.len()
                    ),
                    cell,
                )
            };
            KINDS.map(noise)
        });
        NgramConfig::new().fit(&Tweets::new(rows)).unwrap()
    }

    /// What a terminal shows after the probability.
    fn row(detector: &Detector, text: &str, explains: bool) -> String {
        let line = Line {
            id: "1",
            prediction: &detector.detect(text),
            evidence: None,
            spans: explains.then(|| detector.spans(text)),
        };
        let (mut row, id, text) = (Vec::new(), "1".into(), text.into());
        line.write_row(&mut row, &Record::Tweet { id, text })
            .unwrap();
        String::from_utf8(row).unwrap().split_off(29)
    }

    #[test]
    fn a_row_says_when_a_rule_decided_and_when_a_text_is_foreign() {
        let detector = detector().with_language_check(true);
        let detector = detector
            .allowing(["Idiota"])
            .unwrap()
            .denying(["gracias"])
            .unwrap();
        assert_eq!(
            row(&detector, "idiota", false),
            "(allowed: Idiota) idiota\n"
        );
        assert_eq!(
            row(&detector, "gracias", false),
            "(denied: gracias) gracias\n"
        );
        assert!(row(&detector, "привет", false).starts_with("(foreign) "));
    }

    #[test]
    fn an_explained_row_gives_the_category_of_each_span() {
        let shown = row(&detector(), "idiota", true);
        assert!(shown.ends_with("  idiota [insult]\n"), "{shown:?}");
    }

    #[test]
    fn a_row_lists_the_flagged_categories() {
        let detector = detector();
        let shown = KINDS.map(|(text, _)| row(&detector, text, false));
        assert_eq!(
            shown,
            [
                "[insult] idiota\n",
                "[insult, threat] morirás idiota\n",
                "gracias\n"
            ]
        );
    }
}
