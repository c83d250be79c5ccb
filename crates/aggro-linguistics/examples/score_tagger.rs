//! Trains the tagger on one treebank, and reports its accuracy and speed on others.
//!
//! ```text
//! cargo run --release -p aggro-linguistics --example score_tagger -- train.conllu test.conllu...
//! ```
//!
//! With no test file it cross-validates on five runs of the training sentences, which is the way
//! to compare changes to the tagger.

use std::error::Error;
use std::time::{Duration, Instant};

use aggro_linguistics::{Annotations, Sentence, Tagger, TaggerSettings, Treebank};
use aggro_progress::Progress;
use aggro_text::{Tokenizer, Tokens};

const FOLDS: usize = 5;

#[derive(Default)]
struct Share {
    right: usize,
    total: usize,
}

impl Share {
    fn count(&mut self, right: bool) {
        self.right += usize::from(right);
        self.total += 1;
    }
}

#[derive(Default)]
struct Scores {
    coarse: Share,
    fine: Share,
    lemma: Share,
    lemma_in_any_case: Share,
    coarse_from_text: Share,
}

impl Scores {
    fn add(&mut self, tagger: &Tagger, sentence: &Sentence) {
        let forms: Vec<String> = sentence
            .words()
            .iter()
            .map(|w| with_links(&w.form))
            .collect();
        for (word, guess) in sentence.words().iter().zip(tagger.tag_words(&forms).iter()) {
            if word.is_tagged {
                self.coarse.count(guess.coarse == word.coarse);
            }
            if let Some(fine) = &word.fine {
                self.fine
                    .count(tagger.fine_names()[guess.fine.index()] == *fine);
            }
            if let Some(lemma) = &word.lemma {
                self.lemma.count(guess.lemma == lemma);
                self.lemma_in_any_case
                    .count(guess.lemma.to_lowercase() == lemma.to_lowercase());
            }
        }
        let tokens = Tokenizer::Tweet.tokenize(&with_links(sentence.text()));
        for (token, guess) in tokens.iter().zip(tagger.tag(&tokens).iter()) {
            let word = sentence.word_at(token.span);
            self.coarse_from_text
                .count(word.is_some_and(|word| word.coarse == guess.coarse));
        }
    }

    fn print(&self) {
        for (name, share) in [
            ("coarse tags", &self.coarse),
            ("fine tags", &self.fine),
            ("lemmas", &self.lemma),
            ("lemmas, in any letter case", &self.lemma_in_any_case),
            ("coarse tags, from raw text", &self.coarse_from_text),
        ] {
            if share.total > 0 {
                let percent = 100.0 * share.right as f64 / share.total as f64;
                println!("  {name:28}{percent:6.2}% of {}", share.total);
            }
        }
    }
}

/// Tweebank writes each link as `URL` and a number. Blanking the number leaves a placeholder that
/// the tokeniser knows, and moves no other word.
fn with_links(text: &str) -> String {
    let mut pieces = text.split("URL");
    let mut linked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        linked.extend(["URL", &" ".repeat(piece.len() - rest.len()), rest]);
    }
    linked
}

fn tokens_a_second(tagger: &Tagger, treebank: &Treebank) -> f64 {
    let sentences: Vec<Tokens> = treebank
        .sentences()
        .iter()
        .map(|s| Tokenizer::Tweet.tokenize(s.text()))
        .collect();
    let mut annotations = Annotations::default();
    let (start, mut tagged) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(500) {
        for tokens in &sentences {
            tagger.tag_into(tokens, &mut annotations);
            tagged += annotations.len();
        }
    }
    tagged as f64 / start.elapsed().as_secs_f64()
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let (train, tests) = paths
        .split_first()
        .ok_or("usage: score_tagger TRAIN [TEST]...")?;
    let train = Treebank::read(train)?;
    let fit = |treebank| TaggerSettings::default().fit(&[treebank], &Progress::default());

    if tests.is_empty() {
        let mut scores = Scores::default();
        for fold in 0..FOLDS {
            let mut sentences = train.sentences().to_vec();
            let run = fold * sentences.len() / FOLDS..(fold + 1) * sentences.len() / FOLDS;
            let held_out: Vec<Sentence> = sentences.drain(run).collect();
            let tagger = fit(Treebank::new(sentences))?;
            held_out
                .iter()
                .for_each(|sentence| scores.add(&tagger, sentence));
        }
        println!("{FOLDS}-fold cross-validation");
        scores.print();
        return Ok(());
    }

    let start = Instant::now();
    let tagger = fit(train)?;
    let bytes = aggro_store::to_bytes(&tagger)?.len();
    println!(
        "trained in {:.2?}; {bytes} bytes in a model file",
        start.elapsed()
    );
    for path in tests {
        let test = Treebank::read(path)?;
        let mut scores = Scores::default();
        test.sentences()
            .iter()
            .for_each(|sentence| scores.add(&tagger, sentence));
        println!("{path}");
        scores.print();
        println!(
            "  {:.0} tokens/s on one thread",
            tokens_a_second(&tagger, &test)
        );
    }
    Ok(())
}
