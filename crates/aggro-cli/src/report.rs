//! An evaluation as tables for a person.

use std::io::{self, Write};

use aggro_profile::metrics::{ClassScores, Interval};
use aggro_profile::{Evaluation, FoldScores};

use crate::context::Context;
use crate::output::{cells, write_table};

pub fn note_corrected(model: &str, figures: &Evaluation, context: &Context) {
    if figures.corrected > 0 {
        context.reporter.note(&format!(
            "the {model} remembers the labels of {} of these rows, so its figures are too high; \
             score it on rows that it did not learn from",
            figures.corrected
        ));
    }
}

pub fn write_evaluation(out: &mut impl Write, figures: &Evaluation) -> io::Result<()> {
    write_table(out, &headline(figures))?;
    writeln!(out)?;
    write_table(out, &by_label(figures))?;
    writeln!(out)?;
    write_table(out, &confusion(figures))?;
    if !figures.categories.is_empty() {
        writeln!(out)?;
        write_table(out, &by_category(figures))?;
    }
    Ok(())
}

pub fn write_folds(out: &mut impl Write, folds: &[FoldScores]) -> io::Result<()> {
    let mut rows = vec![cells(["fold", "accuracy", "macro F1"])];
    for (number, fold) in (1..).zip(folds) {
        rows.push(vec![
            format!("{number}"),
            share(fold.accuracy),
            share(fold.macro_f1),
        ]);
    }
    writeln!(out)?;
    write_table(out, &rows)
}

fn headline(figures: &Evaluation) -> Vec<Vec<String>> {
    let mut rows = vec![cells(["examples", &figures.examples.to_string()])];
    if figures.abstained > 0 {
        let count = figures.abstained.to_string();
        rows.push(cells([
            "abstained",
            &count,
            "counted as wrong; predict says why",
        ]));
    }
    for (name, figure, interval) in figures.headlines() {
        let remark = interval.map(|Interval { low, high }| format!("95%: {low:.4} to {high:.4}"));
        rows.push(cells([name, &share(figure), &remark.unwrap_or_default()]));
    }
    rows
}

fn by_label(figures: &Evaluation) -> Vec<Vec<String>> {
    let mut rows = vec![cells(["label", "precision", "recall", "F1", "support"])];
    rows.extend(
        figures
            .classes
            .iter()
            .map(|(label, scores)| scores_row(label, scores)),
    );
    rows
}

fn by_category(figures: &Evaluation) -> Vec<Vec<String>> {
    let mut rows = vec![cells([
        "category",
        "precision",
        "recall",
        "F1",
        "support",
        "known",
        "AUC",
    ])];
    for (name, category) in &figures.categories {
        let mut row = scores_row(name, &category.scores);
        row.push(category.known.to_string());
        row.extend(category.auc.map(share));
        rows.push(row);
    }
    rows
}

fn scores_row(name: &str, scores: &ClassScores) -> Vec<String> {
    let [precision, recall, f1] = [scores.precision, scores.recall, scores.f1].map(share);
    cells([name, &precision, &recall, &f1, &scores.support.to_string()])
}

fn confusion(figures: &Evaluation) -> Vec<Vec<String>> {
    let has_abstentions = figures.abstained > 0;
    let mut header = cells(["truth \\ answer"]);
    header.extend(figures.classes.keys().cloned());
    header.extend(has_abstentions.then(|| "(abstained)".to_owned()));
    let mut rows = vec![header];
    for ((label, scores), counts) in figures.classes.iter().zip(&figures.confusion) {
        let abstained = has_abstentions.then(|| scores.support - counts.iter().sum::<usize>());
        let mut row = vec![label.clone()];
        row.extend(counts.iter().chain(&abstained).map(usize::to_string));
        rows.push(row);
    }
    rows
}

fn share(figure: f64) -> String {
    format!("{figure:.4}")
}
