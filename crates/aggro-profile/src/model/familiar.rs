//! What a profiler's training feeds were like, so that it can tell one that is not.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use aggro_text::{Case, Document, Kind, Tokenizer, Tokens};
use serde::{Deserialize, Serialize, Serializer};

use super::{Abstention, each};

/// So many messages, evenly spaced, stand for a feed, and so many words end the sample.
const SAMPLED_MESSAGES: usize = 25;
const SAMPLED_WORDS: usize = 2_000;
/// A word is common if one feed in this many has it, and at least two do.
const COMMON: usize = 20;
/// A foreign feed has under this much of the usual share of common words.
const FOREIGN: f32 = 0.55;
/// Articles, pronouns and prepositions seldom have more letters.
const SHORT_WORD: usize = 3;
/// So many different common words with no punctuation are no chance, in messages as long as a sentence.
const UNPUNCTUATED_WORDS: usize = 40;
const SENTENCE_WORDS: usize = 8;
/// A preparation is unfamiliar if under one training feed in this many has it.
const RARE: usize = 100;
/// The last word of a placeholder for a name or a link, as in `@user`, `<URL>` or `http://link`.
const PLACEHOLDERS: [&str; 9] = [
    "user",
    "username",
    "usuario",
    "mention",
    "anonymous",
    "url",
    "httpurl",
    "link",
    "removed",
];
const LONGEST_PLACEHOLDER: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Familiar {
    #[serde(serialize_with = "sorted")]
    words: HashSet<String>,
    /// Those that are common too.
    letters: BTreeSet<char>,
    /// The share of common words in the median feed.
    usual_share: f32,
    /// The mean words of a message, in the feed with the longest.
    longest_messages: usize,
    expects_punctuation: bool,
    expects_no_masks: bool,
}

/// So that a model's bytes are the same every time.
fn sorted<S: Serializer>(words: &HashSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(BTreeSet::from_iter(words))
}

#[derive(Default)]
struct Sample {
    text: String,
    words: Vec<Range<usize>>,
    /// Those of the words that are short and in lower case, as no acronym is.
    short_words: Vec<usize>,
    messages: usize,
    has_punctuation: bool,
    /// Among the mentions, and among the links: the placeholders less the real ones.
    masks: [isize; 2],
}

impl Sample {
    fn of(document: Document<'_>) -> Self {
        let (mut sample, tokens) = (Self::default(), &mut Tokens::default());
        let step = document.tweets().len().div_ceil(SAMPLED_MESSAGES).max(1);
        for message in document.tweets().step_by(step) {
            Tokenizer::Tweet.tokenize_into(message, tokens);
            for token in tokens.iter().take(SAMPLED_WORDS) {
                match token.kind {
                    Kind::Word => {
                        let is_short =
                            token.case == Case::Lower && token.text.chars().count() <= SHORT_WORD;
                        sample
                            .short_words
                            .extend(is_short.then_some(sample.words.len()));
                        let start = sample.text.len();
                        sample.text.push_str(token.text);
                        sample.words.push(start..sample.text.len());
                    }
                    Kind::Mention | Kind::Url => {
                        let vote = if is_placeholder(&message[token.span.start..]) {
                            1
                        } else {
                            -1
                        };
                        sample.masks[usize::from(token.kind == Kind::Url)] += vote;
                    }
                    kind => sample.has_punctuation |= kind == Kind::Punctuation,
                }
            }
            sample.messages += 1;
            if sample.words.len() >= SAMPLED_WORDS {
                break;
            }
        }
        sample
    }

    fn words(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.words.len()).map(|place| self.word(place))
    }

    fn word(&self, place: usize) -> &str {
        &self.text[self.words[place].clone()]
    }

    fn letters(&self) -> impl Iterator<Item = char> + Clone {
        self.text.chars().filter(|letter| letter.is_alphabetic())
    }

    fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        self.words().filter(|word| test(word)).count() as f32 / self.words.len().max(1) as f32
    }

    fn is_masked(&self) -> bool {
        self.masks.iter().any(|&lead| lead > 0)
    }

    fn message_length(&self) -> usize {
        self.words.len() / self.messages.max(1)
    }
}

impl Familiar {
    pub fn learn(documents: &[Document<'_>]) -> Self {
        let samples = each(documents, |&document| Sample::of(document));
        let least = (samples.len() / COMMON).max(2);
        let words = common(samples.iter().map(Sample::words), least);
        let letters = common(samples.iter().map(Sample::letters), least);
        // As a new feed would find it, with no help from itself.
        let is_common = |word: &str| words.get(word).is_some_and(|&feeds| feeds > least);
        let mut shares: Vec<_> = samples.iter().map(|each| each.share(is_common)).collect();
        shares.sort_by(f32::total_cmp);
        let mut familiar = Self {
            words: words.keys().map(|&word| word.to_owned()).collect(),
            letters: letters.into_keys().collect(),
            usual_share: shares.get(shares.len() / 2).copied().unwrap_or(0.0),
            longest_messages: samples
                .iter()
                .map(Sample::message_length)
                .fold(0, usize::max),
            expects_punctuation: false,
            expects_no_masks: RARE * samples.iter().filter(|each| each.is_masked()).count()
                < samples.len(),
        };
        let punctuated = samples.iter().filter(|each| each.has_punctuation).count();
        let stripped = samples
            .iter()
            .filter(|each| familiar.is_stripped(each))
            .count();
        familiar.expects_punctuation =
            2 * punctuated > samples.len() && RARE * stripped < samples.len();
        familiar
    }

    /// How a feed is unlike them, if it is.
    pub fn objection(&self, document: Document<'_>) -> Option<Abstention> {
        let sample = Sample::of(document);
        if self.is_foreign(&sample) {
            Some(Abstention::OtherLanguage)
        } else if sample.message_length() > (2 * self.longest_messages).max(60) {
            Some(Abstention::LongMessages)
        } else if self.expects_no_masks && sample.is_masked() {
            Some(Abstention::Masked)
        } else {
            (self.expects_punctuation && self.is_stripped(&sample))
                .then_some(Abstention::NoPunctuation)
        }
    }

    /// A bot's lists of nouns have few common words too, but only another language has short words
    /// of its own, or its own letters.
    fn is_foreign(&self, sample: &Sample) -> bool {
        let is_unknown = |word: &str| !self.words.contains(word);
        if 1.0 - sample.share(is_unknown) >= FOREIGN * self.usual_share {
            return false;
        }
        let short = sample.short_words.iter().map(|&place| sample.word(place));
        let short: Vec<_> = short.filter(|word| is_unknown(word)).collect();
        let (words, distinct) = (sample.words.len(), BTreeSet::from_iter(&short).len());
        let strange = sample.letters().filter(|each| !self.letters.contains(each));
        (10 * short.len() >= words && distinct >= (words / 8).clamp(3, 8))
            || 2 * strange.count() > sample.letters().count()
    }

    fn is_stripped(&self, sample: &Sample) -> bool {
        let common = sample.words().filter(|&word| self.words.contains(word));
        // What strips punctuation breaks links too.
        let has_real_links = sample.masks[1] < 0;
        !sample.has_punctuation
            && !has_real_links
            && sample.message_length() >= SENTENCE_WORDS
            && BTreeSet::from_iter(common).len() > UNPUNCTUATED_WORDS
    }
}

/// Whether `text` starts with one. It is read up to a space, as a made-up link may be several tokens.
fn is_placeholder(text: &str) -> bool {
    let written = text
        .chars()
        .take(LONGEST_PLACEHOLDER)
        .take_while(|each| !each.is_whitespace());
    let written: String = written.collect();
    let last = (written.rsplit(|each: char| !each.is_alphanumeric())).find(|word| !word.is_empty());
    last.is_some_and(|last| {
        PLACEHOLDERS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(last))
    })
}

/// What at least `least` feeds have, with how many do.
fn common<T: Hash + Ord>(
    feeds: impl Iterator<Item = impl Iterator<Item = T>>,
    least: usize,
) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    for item in feeds.flat_map(BTreeSet::from_iter) {
        *counts.entry(item).or_default() += 1;
    }
    counts.retain(|_, &mut feeds| feeds >= least);
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_told_from_a_real_name_or_link() {
        for text in [
            "@user: hola",
            "#USER#",
            "<URL> ya",
            "https://t.co/some_link.",
        ] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in [
            "@superuser",
            "@ana user",
            "https://t.co/aB3link",
            "http://link.com",
        ] {
            assert!(!is_placeholder(text), "{text}");
        }
    }
}
