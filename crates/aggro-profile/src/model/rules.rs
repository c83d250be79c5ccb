//! Phrases that a user allows or denies, whatever the model thinks of them.

use aggro_text::{Document, Phrases, Unmasker};
use serde::{Deserialize, Serialize};

use super::{Model, Prediction};
use crate::{Error, Result};

/// The rule that decided a verdict, with its phrase as the user gave it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Rule {
    /// The text would be aggressive, but is not without this phrase.
    Allowed(String),
    /// The text holds this phrase.
    Denied(String),
}

impl Rule {
    /// The phrase.
    pub fn phrase(&self) -> &str {
        let (Self::Allowed(phrase) | Self::Denied(phrase)) = self;
        phrase
    }
}

/// A detector's rules, ready to match.
pub(crate) struct Rules {
    pub rules: Vec<Rule>,
    /// Their phrases, unmasked as the texts will be.
    phrases: Phrases,
}

impl Rules {
    /// Of two rules for one phrase, the later stands.
    pub fn new(mut rules: Vec<Rule>, unmasker: Option<&Unmasker>) -> Result<Self> {
        let mut seen = std::collections::HashSet::new();
        rules.reverse();
        rules.retain(|rule| seen.insert(rule.phrase().to_owned()));
        let plain = rules.iter().map(|rule| match unmasker {
            Some(unmasker) => unmasker.unmask(rule.phrase()),
            None => rule.phrase().into(),
        });
        // The first of equal phrases matches, so the latest go first.
        let phrases = Phrases::new(plain).map_err(|empty| Error::EmptyPhrase(empty.phrase))?;
        rules.reverse();
        Ok(Self { rules, phrases })
    }

    /// Overrules a `prediction` of `model` for a text that is unmasked already.
    pub fn apply(&self, model: &Model, text: &str, prediction: &mut Prediction) {
        let found = self.phrases.find(text);
        let mut rules = found
            .iter()
            .map(|(_, place)| &self.rules[self.rules.len() - 1 - place]);
        if let Some(denied) = rules.clone().find(|rule| matches!(rule, Rule::Denied(_))) {
            prediction.raise_aggression(1.0);
            prediction.rule = Some(denied.clone());
        } else if let Some(allowed) = rules.next().filter(|_| prediction.is_aggressive()) {
            let (mut rest, mut end) = (String::new(), 0);
            for (bytes, _) in &found {
                rest.extend([&text[end.min(bytes.start)..bytes.start], " "]);
                end = bytes.end;
            }
            rest.push_str(&text[end..]);
            let rest = [Document::Tweet(&rest)];
            let without = model.predict_plain(&rest, &model.scores(&rest)).remove(0);
            if !without.is_aggressive() {
                *prediction = Prediction {
                    rule: Some(allowed.clone()),
                    ..without
                };
            }
        }
    }
}
