use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::LazyLock;

use aggro_linguistics::{Annotations, Error, Tagger, TaggerSettings, Treebank};
use aggro_progress::Progress;
use aggro_store::{Reader, Stored, Writer, from_bytes, to_bytes};
use aggro_text::Tokenizer;
use proptest::prelude::*;

use crate::{assert_refused, file, seeded};

const ENGLISH: &str = include_str!("../fixtures/english.conllu");

static TAGGER: LazyLock<Tagger> = LazyLock::new(|| train(&[ENGLISH]));

fn train(texts: &[&str]) -> Tagger {
    let treebanks: Vec<_> = texts
        .iter()
        .map(|text| Treebank::read(file(text)).unwrap())
        .collect();
    TaggerSettings::default()
        .fit(&treebanks, &Progress::default())
        .unwrap()
}

/// Each token as `lemma/COARSE/fine`.
fn tagged(tagger: &Tagger, text: &str) -> String {
    let annotations = tagger.tag(&Tokenizer::Tweet.tokenize(text));
    let described = annotations.iter().map(|token| {
        format!(
            "{}/{}/{}",
            token.lemma,
            token.coarse,
            tagger.fine_names()[token.fine.index()]
        )
    });
    described.collect::<Vec<_>>().join(" ")
}

/// The fixture with these columns emptied.
fn without_columns(emptied: &[usize]) -> String {
    let line = |line: &str| {
        let columns = line.split('\t').enumerate();
        let kept = columns.map(|(index, text)| if emptied.contains(&index) { "_" } else { text });
        kept.collect::<Vec<_>>().join("\t") + "\n"
    };
    ENGLISH.lines().map(line).collect()
}

#[test]
fn unseen_words_get_tags_and_lemmas_from_their_endings_and_neighbours() {
    assert_eq!(
        tagged(&TAGGER, "The pilots hurried the goats."),
        "the/DET/DT pilot/NOUN/NNS hurry/VERB/VBD the/DET/DT goat/NOUN/NNS ./PUNCT/."
    );
}

#[test]
fn a_word_with_no_upos_is_read_but_never_learned_from() {
    let untagged = without_columns(&[3]);
    let treebank = Treebank::read(file(&untagged)).unwrap();
    assert!(treebank.words().all(|word| !word.is_tagged));
    assert_refused(
        TaggerSettings::default().fit(&[treebank], &Progress::default()),
        "UPOS",
    );
    let mixed = train(&[&format!("{ENGLISH}\n{untagged}")]);
    assert_eq!(to_bytes(&mixed).unwrap(), to_bytes(&*TAGGER).unwrap());
}

#[test]
fn context_tells_a_noun_from_a_verb() {
    assert!(tagged(&TAGGER, "They walk to Oslo.").contains("walk/VERB"));
    assert!(tagged(&TAGGER, "The walk is nice.").contains("walk/NOUN"));
}

#[test]
fn a_contraction_is_tagged_whole_however_its_apostrophe_is_written() {
    for text in ["We don't like the soup", "We DON’T like the soup"] {
        assert!(
            tagged(&TAGGER, text).starts_with("we/PRON/PRP do/AUX/VBP like/VERB"),
            "{text}"
        );
    }
}

#[test]
fn the_tokens_of_tweets_are_tagged_by_rule_and_leave_the_sentence_alone() {
    assert_eq!(
        tagged(
            &TAGGER,
            "RT @ana: @luis 😢 painted the #windows slowly :) #diy https://t.co/x"
        ),
        "rt/X/RT <user>/X/RT :/PUNCT/RT: <user>/PROPN/MENTION 😢/SYM/EMOJI paint/VERB/VBD \
         the/DET/DT window/NOUN/NNS slowly/ADV/RB :)/SYM/EMOTICON diy/X/HASHTAG <url>/X/URL"
    );
}

#[test]
fn words_cut_by_hand_stay_whole_and_names_keep_their_capitals() {
    let words = ["Marta", "visited", "McAllen", "", "e-mail"];
    let annotations = TAGGER.tag_words(&words);
    let lemmas: Vec<&str> = annotations.iter().map(|token| token.lemma).collect();
    assert_eq!(lemmas, ["Marta", "visit", "McAllen", "", "e-mail"]);
}

#[test]
fn a_treebank_without_fine_tags_or_lemmas_teaches_coarse_tags_alone() {
    let bare = without_columns(&[2, 4]);
    assert_eq!(
        tagged(&train(&[&bare]), "the dogs"),
        "the/DET/DET dogs/NOUN/NOUN"
    );
    assert_eq!(
        tagged(&train(&[&bare, ENGLISH]), "the dogs"),
        "the/DET/DT dog/NOUN/NNS"
    );
}

#[test]
fn the_same_seed_gives_the_same_file_and_the_file_the_same_tagger() {
    let bytes = to_bytes(&*TAGGER).unwrap();
    assert_eq!(bytes, to_bytes(&train(&[ENGLISH])).unwrap());
    assert_eq!(from_bytes::<Tagger>(&bytes).unwrap(), *TAGGER);
}

/// Writes a tagger by hand, with one word of this fine tag.
struct Forged {
    tag: u16,
    coarse_classes: usize,
}

/// Writes one part of it.
struct Part<F>(F);

impl<F: Fn(&mut Writer)> Stored for Part<F> {
    fn store(&self, out: &mut Writer) {
        self.0(out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Err(from.invalid("it is only ever written"))
    }
}

impl Forged {
    fn load(&self) -> Result<Tagger, aggro_store::Error> {
        let perceptron = |classes: usize| {
            Part(move |out: &mut Writer| {
                out.value("classes", &classes);
                out.array::<u64>("features", &[]);
                out.array::<i16>("weights", &[]);
            })
        };
        let dictionary = |out: &mut Writer| {
            out.strings("words", ["a"]);
            out.array("sizes", &[1u32]);
            out.array("tags", &[self.tag]);
            out.array("counts", &[1u32]);
            out.strings("lemmas", ["a"]);
        };
        let tagger = |out: &mut Writer| {
            out.part(
                "tags",
                &Part(|out: &mut Writer| out.value("fine", &[["any"]; 17])),
            );
            out.part("dictionary", &Part(dictionary));
            out.part("coarse", &perceptron(self.coarse_classes));
            out.part("fine", &Vec::from([1; 17].map(perceptron)));
        };
        from_bytes(&to_bytes(&Part(tagger))?)
    }
}

#[test]
fn a_file_whose_parts_disagree_is_refused() {
    let load = |tag, coarse_classes| {
        Forged {
            tag,
            coarse_classes,
        }
        .load()
    };
    assert_eq!(load(0, 17).unwrap().vocabulary_size(), 1);
    for (tag, classes) in [(u16::MAX, 17), (0, 18), (0, 0), (0, usize::MAX)] {
        assert!(load(tag, classes).is_err(), "tag {tag}, {classes} classes");
    }
}

#[test]
fn training_refuses_no_sentences_and_absurd_epochs_and_can_be_cancelled() {
    let treebanks = [Treebank::read(file(ENGLISH)).unwrap()];
    let mut settings = TaggerSettings::default();
    assert_refused(settings.fit(&[], &Progress::default()), "no sentence");
    let stop = Progress::new(|_| ControlFlow::Break(()));
    assert!(matches!(
        settings.fit(&treebanks, &stop),
        Err(Error::Cancelled(_))
    ));
    settings.epochs = 0;
    assert_refused(
        settings.fit(&treebanks, &Progress::default()),
        "epochs is 0",
    );
}

#[test]
#[ignore = "needs AGGRO_DATA"]
fn ewt_dev_teaches_ewt_test() {
    let folder = PathBuf::from(std::env::var_os("AGGRO_DATA").unwrap()).join("treebanks");
    let read = |name| Treebank::read(folder.join(name)).unwrap();
    let (train, test) = (read("en_ewt-ud-dev.conllu"), read("en_ewt-ud-test.conllu"));
    let tagger = TaggerSettings::default()
        .fit(&[train], &Progress::default())
        .unwrap();
    let (mut tags, mut lemmas) = (0, 0);
    for sentence in test.sentences() {
        let forms: Vec<&str> = sentence
            .words()
            .iter()
            .map(|word| word.form.as_str())
            .collect();
        for (word, guess) in sentence.words().iter().zip(tagger.tag_words(&forms).iter()) {
            tags += usize::from(word.coarse == guess.coarse);
            lemmas += usize::from(word.lemma.as_deref() == Some(guess.lemma));
        }
    }
    let words = test.words().count();
    assert!(100 * tags >= 89 * words, "{tags} of {words} coarse tags");
    assert!(100 * lemmas >= 93 * words, "{lemmas} of {words} lemmas");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_token_gets_an_annotation_whatever_the_buffer_held(
        texts in prop::collection::vec("\\PC{0,40}|(RT |@a |#ñed |the |:|\\. |😢|[a-zñ]{1,6}(ied|s) ){0,9}", 2),
    ) {
        let mut reused = Annotations::default();
        for text in &texts {
            let tokens = Tokenizer::Tweet.tokenize(text);
            TAGGER.tag_into(&tokens, &mut reused);
            prop_assert_eq!(reused.len(), tokens.len());
            prop_assert!(reused.iter().all(|token| !token.lemma.is_empty()));
            prop_assert_eq!(&reused, &TAGGER.tag(&tokens));
            let words: Vec<&str> = text.split(' ').collect();
            prop_assert_eq!(TAGGER.tag_words(&words).len(), words.len());
        }
    }
}
