//! An evaluation as tables for a person.

use std::io::{self, Write};

use aggro_profile::metrics::Interval;
use aggro_profile::{Evaluation, FoldScores};

use crate::output::write_table;

pub fn write_evaluation(out: &mut impl Write, figures: &Evaluation) -> io::Result<()> {
    write_table(out, &headline(figures))?;
    writeln!(out)?;
    write_table(out, &by_label(figures))?;
    writeln!(out)?;
    write_table(out, &confusion(figures))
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
            "too little text; counted as wrong",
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
    for (label, scores) in &figures.classes {
        let [precision, recall, f1] = [scores.precision, scores.recall, scores.f1].map(share);
        rows.push(vec![
            label.clone(),
            precision,
            recall,
            f1,
            scores.support.to_string(),
        ]);
    }
    rows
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

fn cells<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

fn share(figure: f64) -> String {
    format!("{figure:.4}")
}
