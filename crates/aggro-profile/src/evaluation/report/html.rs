//! A report as one page.

use aggro_metrics::ClassScores;

use super::plot::Plot;
use super::{Mistake, Report};
use crate::Role;
use crate::html::{page, pair, section, text, tiles};

/// The confusion matrix grows with the square of the labels.
const MOST_LABELS_IN_MATRIX: usize = 50;

impl Report {
    /// One self-contained page, with no script. It quotes the tweets that were misjudged.
    pub fn to_html(&self) -> String {
        let parts = [
            self.heading(),
            pair(self.by_label(), self.confusion()),
            self.by_category(),
            pair(self.precision_and_recall(), self.calibration()),
            self.worst_mistakes(),
        ];
        page("Evaluation report", &parts)
    }

    fn heading(&self) -> String {
        let figures = &self.evaluation;
        let examples = if self.model.role == Role::Detector {
            "tweets"
        } else {
            "authors"
        };
        let mut about = format!(
            "A model of the kind {} on {} {examples}.",
            self.model.kind, figures.examples
        );
        if let Some(threshold) = self.model.threshold {
            about += &format!(" It flags a tweet from a probability of {threshold:.3}.");
        }
        if figures.abstained > 0 {
            about += &format!(
                " It abstained on {}, which count as wrong.",
                figures.abstained
            );
        }
        let headlines = figures
            .headlines()
            .into_iter()
            .map(|(name, figure, interval)| {
                let range =
                    interval.map(|range| format!("95%: {:.3} to {:.3}", range.low, range.high));
                (name, format!("{figure:.3}"), range.unwrap_or_default())
            });
        format!("<p>{about}</p>{}", tiles(headlines))
    }

    fn by_label(&self) -> String {
        let rows = self
            .evaluation
            .classes
            .iter()
            .map(|(label, scores)| scores_row(label, scores));
        let head = "<tr><th>label<th>precision<th>recall<th>F1<th>examples";
        section(
            "By label",
            &format!("<table>{head}{}</table>", rows.collect::<String>()),
        )
    }

    fn by_category(&self) -> String {
        if self.evaluation.categories.is_empty() {
            return String::new();
        }
        let rows = self.evaluation.categories.iter().map(|(name, category)| {
            let auc = category
                .auc
                .map(|auc| format!("{auc:.3}"))
                .unwrap_or_default();
            let threshold = self.model.categories.get(name).copied().unwrap_or_default();
            format!(
                "{}<td>{}<td>{auc}<td>{threshold:.3}",
                scores_row(name, &category.scores),
                category.known
            )
        });
        let head = "<tr><th>category<th>precision<th>recall<th>F1<th>examples<th>known for<th>AUC<th>threshold";
        section(
            "By category",
            &format!("<table>{head}{}</table>", rows.collect::<String>()),
        )
    }

    fn confusion(&self) -> String {
        let labels = self.evaluation.classes.keys();
        if labels.len() > MOST_LABELS_IN_MATRIX {
            return section(
                "Confusion matrix",
                "<p>There are too many labels to show it.</p>",
            );
        }
        let head: String = labels
            .clone()
            .map(|label| format!("<th>{}", text(label)))
            .collect();
        let rows = labels
            .zip(&self.evaluation.confusion)
            .map(|(label, counts)| {
                let total = counts.iter().sum::<usize>().max(1) as f64;
                let cells = counts.iter().map(|&count| {
                    format!(
                        r#"<td style="background:rgb(47 126 216/{:.2})">{count}"#,
                        0.5 * count as f64 / total
                    )
                });
                format!("<tr><th>{}{}", text(label), cells.collect::<String>())
            });
        section(
            "Confusion matrix",
            &format!(
                "<table><tr><th>truth ↓ answer →{head}{}</table>",
                rows.collect::<String>()
            ),
        )
    }

    fn precision_and_recall(&self) -> String {
        let (mut plot, mut legend) = (Plot::new("recall", "precision"), String::new());
        for (number, (name, points)) in self.curves.iter().enumerate() {
            plot.line(
                &format!("c{number}"),
                points.iter().map(|point| (point.recall, point.precision)),
            );
            legend += &format!(r#"<b class="c{number}">━</b> {} "#, text(name));
        }
        if let Some(aggression) = self.evaluation.aggressive {
            plot.dot(
                "c1",
                (aggression.scores.recall, aggression.scores.precision),
                5.0,
            );
            legend += r#"<b class="c1">●</b> the model's threshold"#;
        }
        section(
            "Precision and recall",
            &format!("{}<p>{legend}</p>", plot.finish()),
        )
    }

    fn calibration(&self) -> String {
        let mut plot = match self.evaluation.aggressive {
            Some(_) => Plot::new("probability of aggression", "share that is aggressive"),
            None => Plot::new("probability of the answer", "share that is right"),
        };
        plot.line("ideal", [(0.0, 0.0), (1.0, 1.0)]);
        plot.line(
            "c0",
            self.reliability
                .iter()
                .map(|bin| (bin.probability, bin.frequency)),
        );
        for bin in &self.reliability {
            let share = bin.count as f64 / self.evaluation.examples as f64;
            plot.dot(
                "c0",
                (bin.probability, bin.frequency),
                2.0 + 9.0 * share.sqrt(),
            );
        }
        let legend = "A calibrated model follows the diagonal. Larger dots hold more examples.";
        section("Calibration", &format!("{}<p>{legend}</p>", plot.finish()))
    }

    fn worst_mistakes(&self) -> String {
        if self.mistakes.is_empty() {
            return section("Worst mistakes", "<p>There are none.</p>");
        }
        let rows = self.mistakes.iter().map(|mistake| {
            let [id, truth, answer] =
                [&mistake.id, &mistake.truth, &mistake.answer].map(|cell| text(cell));
            let probability = mistake.probability_of_truth;
            format!(
                "<tr><td>{id}<td>{truth}<td>{answer}<td>{probability:.3}<td>{}</tr>\n",
                marked(mistake)
            )
        });
        let about = "<p>The true label's probability was lowest here. Marks show what raised a flagged tweet's score.</p>";
        let head = "<tr><th>id<th>truth<th>answer<th>P(truth)<th>text";
        section(
            "Worst mistakes",
            &format!(
                r#"{about}<table class="mistakes">{head}{}</table>"#,
                rows.collect::<String>()
            ),
        )
    }
}

fn scores_row(name: &str, scores: &ClassScores) -> String {
    let shares =
        [scores.precision, scores.recall, scores.f1].map(|share| format!("<td>{share:.3}"));
    format!(
        "<tr><th>{}{}<td>{}",
        text(name),
        shares.concat(),
        scores.support
    )
}

fn marked(mistake: &Mistake) -> String {
    let parts =
        crate::Span::split(&mistake.text, &mistake.spans).map(
            |(part, is_marked)| match is_marked {
                true => format!("<mark>{}</mark>", text(part)),
                false => text(part),
            },
        );
    parts.collect()
}
