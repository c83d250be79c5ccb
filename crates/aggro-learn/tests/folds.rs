//! The splitter, and the groups that it keeps whole.

use std::collections::{BTreeSet, HashMap};

use aggro_learn::{Examples, Folds, Split, Targets};
use aggro_text::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn groups_of(texts: &[&str]) -> Vec<usize> {
    let documents: Vec<_> = texts.iter().map(|text| Document::Tweet(text)).collect();
    let classes: Vec<usize> = (0..texts.len()).map(|row| row % 2).collect();
    Examples::new(documents, classes, 2)
        .unwrap()
        .targets()
        .groups()
        .to_vec()
}

#[test]
fn copies_retweets_and_near_copies_are_one_group() {
    let groups = groups_of(&[
        "mañana temprano vamos todos al mercado por fruta fresca y flores para la abuela",
        "RT @ana: Mañana temprano vamos todos al mercado por fruta fresca y flores para la abuela",
        "RT @luis: mañana temprano vamos todos al mercado por fruta…",
        "mañana tarde vamos todos al mercado por fruta fresca y flores para la abuela jaja https://t.co/x",
        "mañana vamos al cine",
        "eres un genio",
        "eres un inútil",
        "¡ERES UN INÚTIL! @beto",
    ]);
    assert_eq!(groups[1..4], [groups[0]; 3]);
    assert_eq!(groups[7], groups[6]);
    assert_eq!(BTreeSet::from_iter(&groups).len(), 4);
}

#[test]
fn respelt_decorated_and_cut_copies_are_one_group() {
    let long = "nadie sabe cuándo abrirán el puente nuevo que cruza el río junto al estadio";
    let groups = groups_of(&[
        "qué camión",
        "que c4mion 😂",
        "Qué camión jajaja",
        long,
        "RT @u: nadie sabe cuándo abrirán el pue…",
    ]);
    assert_eq!(
        (groups[1], groups[2], groups[4]),
        (groups[0], groups[0], groups[3])
    );
    assert_ne!(groups[0], groups[3]);
}

#[test]
fn a_template_that_fills_much_of_the_data_is_one_group() {
    let text = |row: usize| {
        (0..12).fold(format!("n{row}"), |text, word| {
            format!("{text} t{}w{word}", row / 50)
        })
    };
    let texts: Vec<_> = (0..200).map(text).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    assert_eq!(BTreeSet::from_iter(groups_of(&texts)).len(), 4);
}

#[test]
fn a_footer_on_every_text_joins_none() {
    let footer = "enviado desde mi teléfono con la aplicación oficial del foro de vecinos";
    let texts: Vec<_> = (0..200)
        .map(|row| format!("{footer} a{row} b{row} c{row}"))
        .collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    assert_eq!(BTreeSet::from_iter(groups_of(&texts)).len(), 200);
}

#[test]
fn feeds_that_share_rare_words_are_one_group() {
    let text = |row: usize| format!("good morning from @station{0} #town{0} w{row}", row / 4);
    let feeds: Vec<[String; 1]> = (0..120).map(|row| [text(row)]).collect();
    let documents: Vec<_> = feeds.iter().map(|feed| Document::Feed(feed)).collect();
    let classes: Vec<usize> = (0..120).map(|row| row / 60).collect();
    let examples = Examples::new(documents, classes, 2).unwrap();
    let groups = examples.targets().groups();
    assert!(groups.chunks(4).all(|family| family == [family[0]; 4]));
    assert_eq!(BTreeSet::from_iter(groups).len(), 30);
}

#[test]
fn every_fold_gets_its_share_of_each_class_and_category() {
    let classes: Vec<usize> = (0..80).map(|row| usize::from(row % 5 == 0)).collect();
    let threats = (0..80).map(|row| Some(f32::from(row % 20 == 0))).collect();
    let targets = Targets::new(classes, 2)
        .unwrap()
        .with_category(threats)
        .unwrap();
    let folds = Folds::new(&targets, 4, 1).unwrap();
    for fold in 0..4 {
        let held_out = targets.subset(&folds.split(fold).test);
        assert_eq!(held_out.class_sizes(), [16, 4]);
        assert_eq!(held_out.category_sizes(0), [19, 1]);
    }
    assert_ne!(folds, Folds::new(&targets, 4, 2).unwrap());
    let split = Split::holding_out(&targets, 0.25, 1).unwrap();
    assert_eq!(targets.subset(&split.test).class_sizes(), [16, 4]);
    assert!(
        Split::holding_out(&targets, 0.0, 1)
            .unwrap()
            .test
            .is_empty()
    );
}

#[test]
fn a_class_that_is_one_group_is_broken_up_and_named() {
    let targets = Targets::new([0, 0, 1, 1], 2).unwrap();
    let targets = targets
        .with_groups(&[None, None, Some("ana"), Some("ana")])
        .unwrap();
    let folds = Folds::new(&targets, 2, 0).unwrap();
    assert_eq!(folds.broken_class(), Some(1));
    assert_ne!(folds.fold_of()[2], folds.fold_of()[3]);
}

#[test]
fn a_split_by_line_trains_on_no_copy_of_what_it_tests() {
    let targets = Targets::new([0, 1].repeat(3), 2).unwrap();
    let targets = targets
        .with_groups(&[Some(7), Some(7), None, None, None, None])
        .unwrap();
    let Split { train, test } = Split::by_line(&targets, 0, 3);
    assert_eq!((train, test), (vec![2, 4, 5], vec![0, 3]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn groups_stay_whole_and_every_fold_leaves_each_class_to_learn_from(
        rows in prop::collection::vec((0..3usize, prop::option::of(0..8u8)), 0..60),
        count in 2..7usize,
        seed: u64,
    ) {
        let twice_each = (0..6).map(|row| (row % 3, Some(row as u8)));
        let (classes, keys): (Vec<_>, Vec<_>) = twice_each.chain(rows).unzip();
        let targets = Targets::new(classes, 3).unwrap().with_groups(&keys).unwrap();
        let folds = Folds::new(&targets, count, seed).unwrap();
        for fold in 0..count {
            prop_assert!(!targets.subset(&folds.split(fold).train).class_sizes().contains(&0));
        }
        if folds.broken_class().is_none() {
            let mut fold_of_key = HashMap::new();
            for (key, fold) in keys.iter().zip(folds.fold_of()).filter(|pair| pair.0.is_some()) {
                prop_assert_eq!(*fold_of_key.entry(key).or_insert(fold), fold);
            }
        }
    }
}
