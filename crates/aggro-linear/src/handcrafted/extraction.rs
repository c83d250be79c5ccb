//! One pass over a document, which gives each family its symbols or its numbers.

use super::repetitions::for_each_repetition;
use super::resources::word_of;
use super::sentiment::{POLARITY_NAMES, PolarityTally, symbol};
use super::{Family, Resources};
use crate::Sequences;
use aggro_embeddings::Vectors;
use aggro_linguistics::{Annotations, CoarseTag, PolarityLexicon};
use aggro_text::{Document, Kind, Tokenizer, Tokens, normalize};

/// The symbol before a tweet's first token and after its last, like the paper's `SEP`.
pub(super) const EDGE: u32 = u32::MAX - 1;

/// The words whose vectors are averaged.
pub(super) const AVERAGED: [(CoarseTag, &str); 3] = [
    (CoarseTag::Noun, "nouns"),
    (CoarseTag::Adjective, "adjectives"),
    (CoarseTag::Verb, "verbs"),
];

/// Universal Dependencies calls `not` a particle, and the paper's example of a modifier is `not`.
const MODIFIERS: [CoarseTag; 3] = [CoarseTag::Adjective, CoarseTag::Adverb, CoarseTag::Particle];

/// What one family found in one document: symbols or numbers.
#[derive(Debug, Clone, Default)]
pub(super) struct Finding {
    pub symbols: Sequences,
    pub numbers: Vec<f32>,
}

/// Reads documents, keeping its buffers from one to the next.
#[derive(Debug, Default)]
pub(super) struct Extractor {
    tokens: Tokens,
    annotations: Annotations,
    characters: Vec<u32>,
    /// By family.
    findings: [Finding; Family::ALL.len()],
}

/// Sums over the tweets of a document.
#[derive(Default)]
struct Totals {
    tweets: usize,
    tokens: usize,
    mentions: usize,
    hashtags: usize,
    questions: usize,
    exclamations: usize,
    coarse: [usize; CoarseTag::COUNT],
    polarities: PolarityTally,
    averaged: [usize; AVERAGED.len()],
}

/// The families that are wanted, and where their findings go.
struct Output<'a, F> {
    families: &'a [Family],
    findings: &'a mut [Finding],
    number_of: F,
    totals: Totals,
}

impl Extractor {
    /// What `family` found in the last document, if it was asked for.
    pub fn finding(&self, family: Family) -> &Finding {
        &self.findings[family as usize]
    }

    /// Reads a document for `families`, whose strings `number_of` turns into symbols.
    pub fn read(
        &mut self,
        document: Document<'_>,
        families: &[Family],
        resources: &Resources,
        number_of: impl FnMut(&str) -> u32,
    ) {
        let Self {
            tokens,
            annotations,
            characters,
            findings,
        } = self;
        for finding in findings.iter_mut() {
            finding.symbols.clear();
            finding.numbers.clear();
        }
        let mut out = Output {
            families,
            findings,
            number_of,
            totals: Totals::default(),
        };
        let vector_width = resources.vectors.as_ref().map_or(0, |v| v.dimensions() + 1);
        out.numbers(Family::MeanVectors)
            .resize(AVERAGED.len() * vector_width, 0.0);
        for tweet in document.tweets() {
            Tokenizer::Tweet.tokenize_into(tweet, tokens);
            if tokens.is_empty() {
                continue;
            }
            out.read_characters(tweet, tokens, characters);
            out.read_tokens(tokens);
            let annotations = resources.tagger.as_ref().map(|tagger| {
                tagger.tag_into(tokens, annotations);
                &*annotations
            });
            if let Some(annotations) = annotations {
                out.read_annotations(annotations);
            }
            if let Some(lexicon) = &resources.emoticons {
                for score in lexicon.scores(tokens).filter(|&score| score != 0.0) {
                    out.flag(
                        Family::Emoticons,
                        if score > 0.0 { "positive" } else { "negative" },
                    );
                }
            }
            if let Some(lexicon) = &resources.polarity {
                out.read_polarities(tokens, annotations, lexicon);
            }
            if let (Some(vectors), Some(annotations)) = (&resources.vectors, annotations) {
                out.add_vectors(tokens, annotations, vectors);
            }
        }
        out.finish();
    }
}

impl<F: FnMut(&str) -> u32> Output<'_, F> {
    fn wants(&self, family: Family) -> bool {
        self.families.contains(&family)
    }

    fn numbers(&mut self, family: Family) -> &mut Vec<f32> {
        &mut self.findings[family as usize].numbers
    }

    /// Notes a feature that stands alone, outside any n-gram.
    fn flag(&mut self, family: Family, name: &str) {
        if self.wants(family) {
            let symbols = &mut self.findings[family as usize].symbols;
            symbols.push((self.number_of)(name));
            symbols.end_sequence();
        }
    }

    fn tweet<T>(
        &mut self,
        family: Family,
        items: impl Iterator<Item = T>,
        mut symbol: impl FnMut(&mut F, T) -> u32,
    ) {
        if self.wants(family) {
            let symbols = &mut self.findings[family as usize].symbols;
            symbols.push(EDGE);
            symbols.extend(items.map(|item| symbol(&mut self.number_of, item)));
            symbols.push(EDGE);
            symbols.end_sequence();
        }
    }

    fn read_characters(&mut self, tweet: &str, tokens: &Tokens, characters: &mut Vec<u32>) {
        if self.wants(Family::CharacterNgrams) {
            push_characters(
                tweet,
                &mut self.findings[Family::CharacterNgrams as usize].symbols,
            );
        }
        if self.wants(Family::Repetitions) {
            characters.clear();
            // The letters of a link or a name are not the writer's choice.
            let skipped = tokens
                .iter()
                .filter(|t| matches!(t.kind, Kind::Url | Kind::Mention));
            let end = std::iter::once(tweet.len()..tweet.len());
            let mut start = 0;
            for span in skipped.map(|token| token.span).chain(end) {
                let text = normalize(tweet.get(start..span.start).unwrap_or_default());
                characters.extend(text.chars().chain([' ']).map(u32::from));
                start = span.end;
            }
            for_each_repetition(characters, |found| {
                self.flag(Family::Repetitions, &String::from_iter(found));
            });
        }
    }

    fn read_tokens(&mut self, tokens: &Tokens) {
        self.tweet(Family::WordNgrams, tokens.iter(), |number_of, token| {
            number_of(token.text)
        });
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
        // A link, a hashtag or a face after the question mark leaves the tweet a question.
        let last = (tokens.iter().rev())
            .find(|token| matches!(token.kind, Kind::Word | Kind::Number | Kind::Punctuation));
        let ends_with = |sign| usize::from(last.as_ref().is_some_and(|t| t.text.ends_with(sign)));
        let totals = &mut self.totals;
        totals.tweets += 1;
        totals.tokens += tokens.len();
        totals.mentions += count(Kind::Mention);
        totals.hashtags += count(Kind::Hashtag);
        totals.questions += ends_with('?');
        totals.exclamations += ends_with('!');
    }

    fn read_annotations(&mut self, annotations: &Annotations) {
        self.tweet(Family::LemmaNgrams, annotations.iter(), |number_of, a| {
            number_of(a.lemma)
        });
        self.tweet(Family::CoarseNgrams, annotations.iter(), |_, a| {
            a.coarse.index() as u32
        });
        self.tweet(Family::FineNgrams, annotations.iter(), |_, a| {
            a.fine.index() as u32
        });
        for annotation in annotations.iter() {
            self.totals.coarse[annotation.coarse.index()] += 1;
        }
    }

    fn read_polarities(
        &mut self,
        tokens: &Tokens,
        annotations: Option<&Annotations>,
        lexicon: &PolarityLexicon,
    ) {
        let mut annotations = annotations.into_iter().flat_map(Annotations::iter);
        let mut symbols = Vec::with_capacity(tokens.len());
        let mut modifiers: [Option<&str>; 2] = [None; 2];
        let mut name = String::new();
        for token in tokens.iter() {
            let annotation = annotations.next();
            let word = word_of(&token).map(|word| annotation.map_or(word, |a| a.lemma));
            let sentiment = word
                .and_then(|word| lexicon.get(word))
                .map(|p| p.sentiment());
            symbols.push(symbol(sentiment) as u32);
            if word.is_some() {
                self.totals.polarities.add(sentiment);
            }
            for modifier in modifiers
                .into_iter()
                .flatten()
                .filter(|_| sentiment.is_some())
            {
                name.clear();
                name.extend([modifier, "_", POLARITY_NAMES[symbol(sentiment)]]);
                self.flag(Family::PolarityModifiers, &name);
            }
            let modifier = annotation.filter(|a| MODIFIERS.contains(&a.coarse));
            modifiers = [modifiers[1], modifier.map(|a| a.lemma)];
        }
        self.tweet(Family::PolarityNgrams, symbols.into_iter(), |_, symbol| {
            symbol
        });
    }

    fn add_vectors(&mut self, tokens: &Tokens, annotations: &Annotations, vectors: &Vectors) {
        for (token, annotation) in tokens.iter().zip(annotations.iter()) {
            if let Some(group) = AVERAGED
                .iter()
                .position(|&(tag, _)| tag == annotation.coarse)
                && let Some(index) = word_of(&token).and_then(|word| vectors.index(word))
            {
                self.totals.averaged[group] += 1;
                let sums =
                    &mut self.numbers(Family::MeanVectors)[group * (vectors.dimensions() + 1)..];
                sums.iter_mut()
                    .zip(vectors.row(index))
                    .for_each(|(sum, value)| *sum += value);
            }
        }
    }

    fn finish(mut self) {
        let totals = std::mem::take(&mut self.totals);
        let share = |count: usize, of: usize| count as f32 / of.max(1) as f32;
        for (family, counts) in [
            (Family::TokenCount, &[totals.tokens][..]),
            (Family::Mentions, &[totals.mentions]),
            (Family::Hashtags, &[totals.hashtags]),
            (
                Family::FinalPunctuation,
                &[totals.questions, totals.exclamations],
            ),
        ] {
            self.numbers(family)
                .extend(counts.iter().map(|&count| share(count, totals.tweets)));
        }
        let coarse_shares = totals.coarse.map(|count| share(count, totals.tokens));
        self.numbers(Family::CoarseDistribution)
            .extend(coarse_shares);
        for name in totals.polarities.distribution() {
            self.flag(Family::PolarityDistribution, &name);
        }
        if let Some(name) = totals.polarities.most_frequent() {
            self.flag(Family::MostFrequentPolarity, name);
        }
        let sums = self.numbers(Family::MeanVectors);
        let width = (sums.len() / AVERAGED.len()).max(1);
        for (sums, count) in sums.chunks_mut(width).zip(totals.averaged) {
            sums.iter_mut().for_each(|sum| *sum /= count.max(1) as f32);
            sums[width - 1] = f32::from(count == 0);
        }
    }
}

/// Adds the characters of one tweet, with their case, spacing, links and names.
pub(super) fn push_characters(tweet: &str, symbols: &mut Sequences) {
    let text = normalize(tweet);
    if !text.trim().is_empty() {
        symbols.push_characters(&text);
    }
}
