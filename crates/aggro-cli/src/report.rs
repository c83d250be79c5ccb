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
    let mut add = |name: &str, figure: Option<f64>, interval: Option<Interval>| {
        let remark = |Interval { low, high }| format!("95%: {low:.4} to {high:.4}");
        let remark = interval.map(remark).unwrap_or_default();
        rows.extend(figure.map(|figure| cells([name, &share(figure), &remark])));
    };
    add(
        "accuracy",
        Some(figures.accuracy),
        Some(figures.accuracy_interval),
    );
    add(
        "macro F1",
        Some(figures.macro_f1),
        Some(figures.macro_f1_interval),
    );
    if let Some(aggressive) = figures.aggressive {
        add(
            "aggressive F1",
            Some(aggressive.scores.f1),
            Some(aggressive.f1_interval),
        );
    }
    if let Some(pan) = figures.pan {
        add("PAN bot or human", Some(pan.type_accuracy), None);
        add("PAN bot, female or male", pan.gender_accuracy, None);
    }
    add("AUC", figures.auc, None);
    add("calibration error", Some(figures.calibration_error), None);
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
