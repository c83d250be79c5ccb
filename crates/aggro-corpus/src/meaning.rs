//! What a label's name says about aggression, in English or Spanish.

/// What a label or a category says, as far as its name shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Aggression, or a kind of it.
    Aggressive,
    /// `1`, `true` and the like: aggressive only as one of two answers.
    Yes,
    /// No aggression.
    Harmless,
    /// Swearing, which alone is not aggression.
    Profanity,
    /// The name does not tell.
    Unknown,
}

#[rustfmt::skip]
const AGGRESSIVE: &[&str] = &[
    "abuse", "abusive", "ag", "aggression", "aggressive", "aggressiveness", "aggro", "agressive",
    "bullying", "harassment", "hate", "hateful", "hatespeech", "hostile", "insult", "insulting",
    "off", "offence", "offense", "offensive", "racism", "racist", "rude", "sexism", "sexist",
    "threat", "toxic", "violent", "dox", "doxing", "doxxing", "insults", "threats", "toxicity",
    "homophobia", "misogyny", "xenophobia", "violence",
    "abusiva", "abusivo", "acoso", "agresion", "agresión", "agresiva", "agresividad", "agresivo",
    "amenaza", "hostil", "insulto", "odio", "ofensa", "ofensiva", "ofensivo", "toxica", "toxico",
    "tóxica", "tóxico", "violenta", "violento", "amenazas", "doxeo", "insultos", "homofobia",
    "misoginia", "racismo", "sexismo", "xenofobia", "violencia",
];
#[rustfmt::skip]
const AGGRESSIVE_PHRASES: &[&[&str]] = &[
    &["sexual", "harassment"], &["urging", "self", "harm"], &["identity", "hate"],
    &["identity", "attack"], &["severe", "toxic"], &["severe", "toxicity"], &["acoso", "sexual"],
];
#[rustfmt::skip]
const PROFANITY: &[&str] = &[
    "obscene", "obscenity", "profane", "profanity", "swearing", "vulgar",
    "groseria", "grosería", "groserias", "groserías", "obsceno", "vulgaridad",
];
/// Words that add nothing to the one beside them, as in `hate_speech` or `discurso de odio`.
const FILLERS: &[&str] = &["de", "discurso", "is", "language", "lenguaje", "speech"];
const NEGATIONS: &[&str] = &["no", "non", "not", "sin"];
const YES: &[&str] = &[
    "1",
    "1.0",
    "+1",
    "si",
    "sí",
    "true",
    "verdadero",
    "y",
    "yes",
];
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "0", "0.0", "-1", "false", "falso", "n", "civil", "clean", "harmless", "inoffensive",
    "inofensivo", "nag", "neither", "neutral", "neutro", "ninguno", "none", "normal", "ok", "safe",
];

impl Meaning {
    /// What a name says, whatever its case.
    pub fn of(label: &str) -> Self {
        let label = aggro_text::normalize(label.trim()).to_lowercase();
        if YES.contains(&label.as_str()) {
            return Self::Yes;
        }
        if HARMLESS.contains(&label.as_str()) {
            return Self::Harmless;
        }
        let words: Vec<&str> = label
            .split([' ', '-', '_'])
            .filter(|word| !word.is_empty() && !FILLERS.contains(word))
            .collect();
        match words[..] {
            [word] if AGGRESSIVE.contains(&word) => Self::Aggressive,
            [word] if NEGATIONS.contains(&word) => Self::Harmless,
            [not, word] if NEGATIONS.contains(&not) && AGGRESSIVE.contains(&word) => Self::Harmless,
            [word] if PROFANITY.contains(&word) => Self::Profanity,
            _ if AGGRESSIVE_PHRASES.contains(&&words[..]) => Self::Aggressive,
            _ => Self::Unknown,
        }
    }
}

/// The labels whose names leave no doubt that they mean aggression. They are never all of them.
pub fn aggressive_classes(names: &[String]) -> Vec<usize> {
    let meanings: Vec<Meaning> = names.iter().map(|name| Meaning::of(name)).collect();
    match meanings[..] {
        [Meaning::Harmless, Meaning::Yes] => vec![1],
        [Meaning::Yes, Meaning::Harmless] => vec![0],
        _ if meanings
            .iter()
            .all(|&meaning| meaning == Meaning::Aggressive) =>
        {
            Vec::new()
        }
        _ => (0..names.len())
            .filter(|&class| meanings[class] == Meaning::Aggressive)
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aggressive(names: &[&'static str]) -> Vec<&'static str> {
        let owned: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        let classes = aggressive_classes(&owned);
        classes.into_iter().map(|class| names[class]).collect()
    }

    #[test]
    fn clear_names_are_recognised_in_any_case_and_order() {
        for [harmless, hostile] in [
            ["0", "1"],
            ["-1", "1"],
            ["FALSE", "True"],
            ["no", "Sí"],
            ["not-aggressive", "aggressive"],
            ["No agresivo", "AGRESIVO"],
            ["non_toxic", "toxic"],
            ["NOT", "OFF"],
            ["amable", "discurso de odio"],
        ] {
            assert_eq!(aggressive(&[harmless, hostile]), [hostile]);
            assert_eq!(aggressive(&[hostile, harmless]), [hostile]);
        }
        assert_eq!(
            aggressive(&["hate_speech", "neither", "offensive_language"]),
            ["hate_speech", "offensive_language"]
        );
    }

    #[test]
    fn doubtful_names_are_not_guessed() {
        for names in [
            &["1", "2"][..],
            &["0", "1", "2"],
            &["negative", "positive"],
            &["female", "male"],
            &["hate", "offensive"],
            &["anti-racist", "off-topic"],
        ] {
            assert_eq!(aggressive(names), [""; 0], "{names:?}");
        }
    }
}
