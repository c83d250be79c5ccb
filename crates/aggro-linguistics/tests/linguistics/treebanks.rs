use aggro_linguistics::{CoarseTag, Treebank};
use proptest::prelude::*;

use crate::{assert_refused, file, resaved, seeded};

/// Written with spaces, for the eye; `conllu` makes tabs of them.
const SPANISH: &str = "#text=Vengo del mar, tú también
1 Vengo venir VERB _ Mood=Ind|Person=1|Typo=Yes 0 root _ _
2-3 del _ _ _ _ _ _ _ _
2 de de ADP _ _ 4 case _ _
3 el el DET _ Gender=Masc 4 det _ _
4 mar mar NOUN NC Gender=Masc 1 obl _ Note=1|SpaceAfter=No
5 , , PUNCT _ _ 6 punct _ _
6 tú _ PRON _ _ 1 conj _ _
6.1 vienes venir VERB _ _ _ _ 1:conj _
7 también también ADV _ _ 6 orphan _ _

1 # # SYM _ _ 0 root _ _
2 _ _ SYM _ _ 1 dep _ _
";

fn conllu(text: &str) -> String {
    text.replace(' ', "\t")
}

fn spanish() -> Treebank {
    Treebank::read(file(conllu(SPANISH))).unwrap()
}

#[test]
fn multiword_tokens_give_the_text_and_empty_nodes_are_no_words() {
    let treebank = spanish();
    let [first, second] = treebank.sentences() else {
        panic!("{treebank:?}")
    };
    assert_eq!(first.text(), "Vengo del mar, tú también");
    let forms: Vec<&str> = first
        .words()
        .iter()
        .map(|word| word.form.as_str())
        .collect();
    assert_eq!(forms, ["Vengo", "de", "el", "mar", ",", "tú", "también"]);
    assert_eq!(first.word_at(6..9).unwrap().form, "de");
    assert_eq!(first.word_at(5..6), None);
    assert_eq!(second.text(), "# _");
}

#[test]
fn the_fine_tag_is_xpos_or_else_the_features() {
    let treebank = spanish();
    let fine: Vec<_> = treebank
        .words()
        .take(4)
        .map(|word| word.fine.as_deref())
        .collect();
    assert_eq!(
        fine,
        [
            Some("VERB|Mood=Ind|Person=1"),
            None,
            Some("DET|Gender=Masc"),
            Some("NC")
        ]
    );
}

#[test]
fn an_underscore_is_a_missing_lemma_except_of_an_underscore() {
    let treebank = spanish();
    let lemma = |form| {
        treebank
            .words()
            .find(|word| word.form == form)
            .unwrap()
            .lemma
            .as_deref()
    };
    assert_eq!(
        [lemma("Vengo"), lemma("tú"), lemma("_")],
        [Some("venir"), None, Some("_")]
    );
}

#[test]
fn a_resaved_treebank_reads_the_same() {
    let text = conllu(SPANISH);
    let edits = [("\n\n", "\n"), ("\n", "\n\n"), ("NOUN", "noun")];
    let edited = edits.map(|(old, new)| text.replace(old, new).into());
    for content in resaved(&text).into_iter().chain(edited) {
        assert_eq!(Treebank::read(file(content)).unwrap(), spanish());
    }
}

#[test]
fn a_bad_treebank_is_refused_with_its_line_and_cause() {
    let word = |id: &str| format!("{id} a a DET _ _ _ _ _ _\n");
    for (content, wanted) in [
        ("#comment\n".to_owned(), "holds no entry"),
        ("1 a a DET\n".to_owned(), "line 1: expected CoNLL-U"),
        (word("1").replace("DET", "DT"), "line 1: UPOS is \"DT\""),
        (word("one"), "line 1: ID is \"one\""),
        (
            word("1") + &word("3"),
            "line 2: word 3 stands where word 2 is due",
        ),
        (word("2"), "line 1: word 2 stands where word 1 is due"),
        (word("1-2") + &word("1"), "ends before word 2"),
        (word("1") + &word("2-1"), "runs backwards"),
        (
            word("1").replacen('_', &"X".repeat(1025), 1),
            "longer than 1024 bytes",
        ),
    ] {
        assert_refused(Treebank::read(file(conllu(&content))), wanted);
    }
}

#[test]
fn every_coarse_tag_is_found_by_its_name_and_index() {
    for tag in CoarseTag::ALL {
        assert_eq!(CoarseTag::from_name(tag.name()), Some(tag));
        assert_eq!(CoarseTag::ALL[tag.index()], tag);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn written_words_read_back(
        words in prop::collection::vec(("[!-~ñ😢]{1,5}", 0..CoarseTag::COUNT, any::<bool>()), 1..12),
    ) {
        let lines = words.iter().zip(1..).map(|((form, tag, glued), id)| {
            let misc = if *glued { "SpaceAfter=No" } else { "_" };
            conllu(&format!("{id} {form} {form} {} _ _ _ _ _ {misc}\n", CoarseTag::ALL[*tag]))
        });
        let treebank = Treebank::read(file(lines.collect::<String>())).unwrap();
        let sentence = &treebank.sentences()[0];
        prop_assert_eq!(sentence.words().len(), words.len());
        for (word, (form, tag, _)) in sentence.words().iter().zip(&words) {
            prop_assert_eq!((&word.form, word.coarse.index()), (form, *tag));
            prop_assert_eq!(&sentence.text()[word.span.clone()], form);
            prop_assert_eq!(sentence.word_at(word.span.clone()), Some(word));
        }
    }

    #[test]
    fn any_numbering_gives_words_in_order_or_an_error_with_a_line(
        ids in prop::collection::vec("[1-3]|[0-3][-.][0-3]", 1..5),
    ) {
        let lines = ids.iter().map(|id| conllu(&format!("{id} a a DET _ _ _ _ _ _\n")));
        let first = conllu("1 a a DET _ _ _ _ _ _\n");
        match Treebank::read(file(first + &lines.collect::<String>())) {
            Ok(treebank) => {
                let plain = ids.iter().filter(|id| id.len() == 1).count();
                prop_assert_eq!(treebank.words().count(), plain + 1);
            }
            Err(error) => prop_assert!(error.to_string().contains(", line ")),
        }
    }
}
