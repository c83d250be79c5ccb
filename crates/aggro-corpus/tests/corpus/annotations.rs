//! Categories, groups and weights.

use aggro_corpus::{MAX_CATEGORIES, ReadOptions, Result, Tweets};

use crate::{Folder, assert_error};

fn read_with(options: ReadOptions, name: &str, contents: &str) -> Result<Tweets> {
    options.read_tweets(Folder::new().write(name, contents))
}

fn read(name: &str, contents: &str) -> Result<Tweets> {
    read_with(ReadOptions::new(), name, contents)
}

/// Each category as `name:shares`, with `?` for an unknown share.
fn shown(tweets: &Tweets) -> Vec<String> {
    let share = |share: &Option<f32>| share.map_or("?".to_owned(), |share| share.to_string());
    let categories = tweets.annotations().categories.iter();
    categories
        .map(|category| {
            let shares: Vec<String> = category.shares.iter().map(share).collect();
            format!("{}:{}", category.name, shares.join(" "))
        })
        .collect()
}

#[test]
fn a_share_may_be_spelt_in_many_ways() {
    let cells = "1|0|TRUE|false|yes|No|Sí|1.0|0.25|0,5| |?|NA|-1|-1.0";
    let rows: String = cells
        .split('|')
        .map(|cell| format!("a;0;{cell}\n"))
        .collect();
    let options = || {
        ReadOptions::new()
            .category_column("ads")
            .category_column("Spam")
    };
    let tweets = read_with(options(), "a.csv", &format!("text;ads;spam\n{rows}")).unwrap();
    assert_eq!(shown(&tweets)[1], "spam:1 0 1 0 1 0 1 1 0.25 0.5 ? ? ? ? ?");
    assert!(tweets.labels().is_empty() && tweets.notices().is_empty());

    for cell in ["2", "-0.5", "maybe", "inf"] {
        let csv = format!("text,ads,spam\na,0,1\nb,0,{cell}\n");
        assert_error(
            read_with(options(), "a.csv", &csv),
            &["a.csv, line 3", "\"spam\"", cell],
        );
    }
    assert_error(
        read_with(options(), "a.csv", "text,ads\na,1\n"),
        &["no column \"Spam\""],
    );
    assert_error(
        read_with(options(), "a.csv", "text,ads,spam\na,0,1\nb,,?\n"),
        &["line 3", "none of its categories is known"],
    );
}

#[test]
fn a_null_or_a_missing_key_is_unknown_even_in_the_first_object() {
    let json = r#"{"text":"a","insult":true}
{"text":"b","insult":null,"threat":0.75}
{"text":"c","threat":false}"#;
    let named = ReadOptions::new()
        .category_column("insult")
        .category_column("threat");
    for options in [ReadOptions::new(), named] {
        let tweets = read_with(options, "a.jsonl", json).unwrap();
        assert_eq!(shown(&tweets), ["insult:1 ? ?", "threat:? 0.75 0"]);
    }
}

#[test]
fn columns_are_categories_by_their_names() {
    for (header, labels, categories) in [
        (
            "toxic,identity_hate",
            0,
            &["toxic:1 0", "identity_hate:0 1"][..],
        ),
        ("label,Obscene", 2, &["Obscene:0 1"]),
        ("aggressive,amenaza", 2, &["amenaza:0 1"]),
        ("insult,offensive", 2, &["insult:1 0"]),
        ("id,toxic", 2, &[]),
        ("id,aggressive", 2, &[]),
        ("label,likes", 2, &[]),
    ] {
        let tweets = read("a.csv", &format!("text,{header}\na,1,0\nb,0,1\n")).unwrap();
        assert_eq!(tweets.labels().len(), labels, "{header}");
        assert_eq!(shown(&tweets), categories);
        let is_told = tweets.notices().concat().contains("categories come from");
        assert_eq!(is_told, !categories.is_empty());
    }
    let named = ReadOptions::new().label_column("toxic");
    let tweets = read_with(named, "a.csv", "text,toxic,threat\na,1,0\nb,0,1\n").unwrap();
    assert!(shown(&tweets).is_empty());
    assert_error(
        read("a.csv", "text,insult,threat\na,1,0\nb,0,x\n"),
        &["line 3", "\"x\""],
    );
}

#[test]
fn probabilities_of_aggression_become_labels_and_certainties() {
    let tweets = read("a.csv", "text,aggressive,threat\na,0.75,0.5\nb,0,0\n").unwrap();
    assert_eq!(tweets.labels(), ["1", "0"]);
    assert_eq!(tweets.annotations().certainties, [0.75, 1.0]);
}

#[test]
fn a_guess_never_fails_a_file_that_has_labels() {
    let topics: String = (0..99)
        .map(|row| format!("a,{},topic{row}\n", 1 - row % 2))
        .collect();
    for (name, contents, notice) in [
        ("a.csv", "text,label,insult\na,1,idiota\nb,0\n", "line 2"),
        (
            "a.csv",
            "text,label,insult,threat\na,1,0,\nb,0,0,\n",
            "same for every tweet",
        ),
        (
            "a.csv",
            &format!("text,label,categories\n{topics}"),
            "more than 64",
        ),
        (
            "a.jsonl",
            r#"{"text":"a","label":1,"hate":{"a":1},"categories":[{}]}"#,
            "left out",
        ),
    ] {
        let tweets = read(name, contents).unwrap();
        assert_eq!(tweets.labels()[0], "1");
        assert!(shown(&tweets).is_empty());
        assert!(
            tweets.notices()[0].contains(notice),
            "{:?}",
            tweets.notices()
        );
    }
    let tweets = read("a.csv", "text,categories\na,sport\nb,politics\n").unwrap();
    assert_eq!(tweets.labels(), ["sport", "politics"]);
}

#[test]
fn lists_read_alike_from_every_source() {
    let cells = [
        "threat,insult",
        "Insult ; sexual harassment",
        "not-aggressive",
        "insult|threat?",
        "sexual-harassment, ?",
        "['sexual-harassment']",
        "none",
        "",
    ];
    let expected = [
        "insult:1 1 0 1 ? 0 0 0",
        "sexual-harassment:0 1 0 0 1 1 0 0",
        "threat:1 0 0 ? ? 0 0 0",
    ];
    let tsv = cells.map(|cell| format!("a\t{cell}\n")).concat();
    let json = cells
        .map(|cell| format!("{{\"text\":\"a\",\"label\":{cell:?}}}\n"))
        .concat();
    let folder = Folder::new();
    let label_file = ReadOptions::new().labels(folder.write("l.txt", cells.join("\n") + "\n\n"));
    let named = ReadOptions::new().categories_column("tags");
    for tweets in [
        Ok(Tweets::new(cells.map(|cell| ("a", cell)))),
        read("a.tsv", &format!("text\tcategories\n{tsv}")),
        read("a.tsv", &format!("texto\tCategorías\n{tsv}")),
        read("a.tsv", &format!("text\tlabel\n{tsv}")),
        read("a.jsonl", &json),
        read_with(named, "a.tsv", &format!("text\ttags\n{tsv}")),
        read_with(label_file, "a.txt", &"a\n".repeat(cells.len())),
    ] {
        let tweets = tweets.unwrap();
        assert_eq!(shown(&tweets), expected);
        assert!(tweets.labels().is_empty());
    }
    for key in ["labels", "categories"] {
        let json =
            format!("{{\"text\":\"a\",\"{key}\":[]}}\n{{\"text\":\"b\",\"{key}\":[\"spam\"]}}");
        assert_eq!(shown(&read("a.jsonl", &json).unwrap()), ["spam:0 1"]);
    }
}

#[test]
fn a_comma_alone_does_not_make_a_list() {
    let tweets = |labels: &[&str]| Tweets::new(labels.iter().map(|&label| ("a", label)));
    for labels in [
        &["Guadalajara, Jalisco", "Jalisco", "León, Guanajuato"][..],
        &["1", "5", "1,5"],
        &["insult", "threat", "none"],
        &["[deleted]", "no, gracias"],
    ] {
        assert_eq!(tweets(labels).labels(), labels);
    }
    assert_eq!(
        shown(&tweets(&["spam", "ads", "spam,ads"])),
        ["ads:0 1 1", "spam:1 0 1"]
    );
}

#[test]
fn a_row_of_unknowns_needs_a_label() {
    let tweets = read("a.csv", "text,label,categories\na,1,hate\nb,1,?\nc,0\n").unwrap();
    assert_eq!(shown(&tweets), ["hate:1 ? 0"]);
    assert_error(
        read("a.csv", "text,categories\na,hate\nb,?\n"),
        &["line 3", "no label"],
    );
    assert_error(
        read("a.csv", "text,categories\na,hate\nb\n"),
        &["line 3", "ends before"],
    );
    assert_error(read("a.csv", "text,categories\na,\n"), &["no row"]);
}

#[test]
fn categories_are_limited() {
    let table = |count| {
        let rows: String = (0..count).map(|row| format!("a,c{row}|c0\n")).collect();
        read("a.csv", &format!("text,categories\n{rows}"))
    };
    assert_eq!(shown(&table(MAX_CATEGORIES).unwrap()).len(), 64);
    assert_error(table(MAX_CATEGORIES + 1), &["a.csv", "more than 64"]);
}

#[test]
fn groups_and_weights_are_read_for_tweets_and_feeds() {
    let folder = Folder::new();
    let csv = "id;user;text;bot;town;w\n7;ana;a;0;;2\n8;ana;b;0; León;2.0\n9;bo;c;1;;0,5\n";
    let path = folder.write("a.csv", csv);
    let by = |group| {
        ReadOptions::new()
            .label_column("bot")
            .group_column(group)
            .weight_column("w")
    };
    let some = |group: &str| Some(group.to_owned());

    let tweets = by("town").read_tweets(&path).unwrap();
    assert_eq!(tweets.annotations().groups, [None, some("León"), None]);
    assert_eq!(tweets.annotations().weights, [2.0, 2.0, 0.5]);
    assert_eq!(by("id").read_tweets(&path).unwrap().ids(), ["7", "8", "9"]);

    let feeds = by("town").read_feeds(&path).unwrap();
    assert_eq!(feeds.annotations().groups, [some("León"), None]);
    assert_eq!(feeds.annotations().weights, [2.0, 0.5]);
    let feeds = by("user").read_feeds(&path).unwrap();
    assert_eq!(feeds.annotations().groups, [some("ana"), some("bo")]);
    assert_error(
        by("id").read_feeds(&path),
        &["line 3", "group \"8\" here but \"7\" on line 2"],
    );
    assert_error(
        by("user").category_column("bot").read_feeds(&path),
        &["single tweets"],
    );

    for weight in ["", "-1", "nan", "1,200"] {
        let path = folder.write("b.csv", csv.replace("0,5", weight));
        assert_error(by("town").read_tweets(path), &["line 4", "weight"]);
    }
}

#[test]
fn appended_tweets_keep_what_each_side_knows() {
    let mut tweets =
        Tweets::new([("a", "Offensive"), ("b", "ok")]).with_category("threat", [1.0, 0.0]);
    let more = Tweets::new([("c", "0"), ("d", "1")]).with_category("hate", [0.0, 1.0]);
    tweets.append(more.with_weights([2.0, 3.0])).unwrap();
    tweets
        .append(Tweets::new([("e", "offensive")]).with_category("Threat", [1.0]))
        .unwrap();
    assert_eq!(
        tweets.labels(),
        ["Offensive", "ok", "ok", "Offensive", "Offensive"]
    );
    assert_eq!(shown(&tweets), ["threat:1 0 ? ? 1", "hate:? ? 0 1 ?"]);
    assert_eq!(tweets.annotations().weights, [1.0, 1.0, 2.0, 3.0, 1.0]);

    let unlabelled = Tweets::unlabelled(["f"]).with_category("hate", [1.0]);
    assert_error(tweets.append(unlabelled), &["only categories"]);
    let mut kinds = Tweets::new([("a", "insult"), ("b", "none")]);
    kinds.append(Tweets::new([("c", "threat")])).unwrap();
    assert_eq!(kinds.labels(), ["insult", "none", "threat"]);
    let mut bits = Tweets::new([("a", "1"), ("b", "0")]);
    assert_error(bits.append(Tweets::new([("c", "spam")])), &["same labels"]);
    assert_eq!((tweets.len(), bits.len(), bits.labels().len()), (5, 2, 2));
}

#[test]
fn appended_categories_match_however_they_are_spelt() {
    let with = |name| Tweets::new([("a", "1")]).with_category(name, [1.0]);
    let mut tweets = with("sexual-harassment");
    tweets.append(with("Sexual_harassment")).unwrap();
    assert_eq!(shown(&tweets), ["sexual-harassment:1 1"]);
}

#[test]
fn an_author_in_two_files_is_one_group() {
    use aggro_corpus::{Corpus, Feed, Feeds};

    let feeds = |ids: [&str; 2]| Feeds::new(ids.map(|id| (Feed::new(id, ["hola"]), "bot")));
    let groups = |first: Feeds| {
        let mut corpus = Corpus::from(first);
        corpus.append(feeds(["eva", "ana"]).into()).unwrap();
        let groups = corpus.annotations().groups.iter();
        Vec::from_iter(groups.map(|group| group.as_deref().unwrap_or("-"))).join(" ")
    };
    assert_eq!(groups(feeds(["ana", "bo"])), "ana - - ana");
    assert_eq!(
        groups(feeds(["ana", "bo"]).with_groups(["x", "y"])),
        "x y - x"
    );
    assert_eq!(groups(feeds(["al", "bo"])), "");
}

#[test]
fn a_missing_answer_among_yes_and_no_gets_a_notice() {
    let notices = |labels: [&str; 3]| {
        let table = format!(
            "text,label\n{}",
            labels.map(|label| format!("a,{label}\n")).concat()
        );
        Tweets::read(Folder::new().write("a.csv", table))
            .unwrap()
            .notices()
            .concat()
    };
    assert!(notices(["1", "0", "?"]).contains("line 4: the label \"?\" is read as a class"));
    assert!(notices(["NA", "agresivo", "no agresivo"]).contains("line 2"));
    assert_eq!(notices(["NA", "EU", "SA"]), "");
}
