//! An answer as a row for a terminal.

use std::io::{self, Write};

use aggro_profile::corpus::{Account, Message};
use aggro_profile::{Evidence, Record};

use super::line::Line;
use crate::output::{effect_of, highlighted, printable, shortened};

/// How much of a tweet a terminal shows.
const SHOWN_CHARACTERS: usize = 60;

impl Line<'_> {
    pub fn write_row(&self, out: &mut impl Write) -> io::Result<()> {
        let label = self.prediction.label().unwrap_or_default();
        let probability = self.prediction.probability_of(label).unwrap_or_default();
        let answer = match self.prediction.abstention() {
            Some(reason) => format!("{:<21}", format!("({reason})")),
            None => format!("{:<15} {probability:.3}", printable(label)),
        };
        let shown = match self.record {
            Record::Tweet { text, .. } => match &self.spans {
                Some(spans) if self.prediction.is_aggressive() => highlighted(text, spans),
                _ => printable(&shortened(text, SHOWN_CHARACTERS)).into_owned(),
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
        let mark = |applies, mark| if applies { mark } else { "" };
        let foreign = mark(self.prediction.is_foreign(), "(foreign) ");
        let corrected = mark(self.prediction.is_corrected(), "(corrected) ");
        let (id, about) = (printable(self.record.id()), self.about());
        writeln!(
            out,
            "{id:>4}  {answer}  {rule}{corrected}{foreign}{flagged}{about}{shown}"
        )?;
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

    /// The kept columns, who wrote it and to whom, such as `(lang: es) ana → luis: `.
    fn about(&self) -> String {
        let Message {
            author,
            reply_to,
            is_repost,
            ..
        } = self.message;
        let kept = self
            .kept()
            .map(|(column, value)| format!("({column}: {value}) "));
        let mut about: String = kept.collect();
        about.extend(is_repost.then_some("(repost) "));
        let people = match (author.as_ref().map(Account::label), reply_to) {
            (author, Some(answered)) => {
                format!("{} → {}: ", author.unwrap_or("?"), answered.label())
            }
            (Some(author), None) => format!("{author}: "),
            (None, None) => String::new(),
        };
        printable(&(about + &people)).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use aggro_profile::{Detector, NgramConfig, Tweets};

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
    fn row_of(detector: &Detector, message: &Message, explains: bool) -> String {
        let line = Line {
            record: &message.clone().into(),
            message,
            prediction: &detector.detect(&message.text),
            evidence: None,
            spans: explains.then(|| detector.spans(&message.text)),
            kept_columns: &["lang".to_owned()],
            model: "",
        };
        let mut row = Vec::new();
        line.write_row(&mut row).unwrap();
        String::from_utf8(row).unwrap().split_off(29)
    }

    fn row(detector: &Detector, text: &str, explains: bool) -> String {
        row_of(detector, &Message::new(text), explains)
    }

    #[test]
    fn a_row_says_who_wrote_to_whom() {
        let mut message = Message::new("gracias");
        (message.author, message.reply_to) = (Account::new("7", "ana\n"), Account::new("8", ""));
        message.kept = vec!["es".to_owned()];
        let shown = row_of(&detector(), &message, false);
        assert_eq!(shown, "(lang: es) ana\\n → 8: gracias\n");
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
