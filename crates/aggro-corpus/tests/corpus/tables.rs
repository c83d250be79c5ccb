//! Labelled CSV, TSV and JSON Lines.

use aggro_corpus::{Corpus, Feed, Feeds, MAX_COLUMNS, ReadOptions, Result, Tweets};
use proptest::prelude::*;

use crate::{Folder, assert_error, pairs, seeded};

fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Tweets> {
    Tweets::read(Folder::new().write(name, contents))
}

#[test]
fn a_table_as_people_save_it_reads_as_the_clean_one() {
    let clean = Tweets::new([("sí, \"tú\"\nya", "1"), ("año", "0")]);
    let cell = "\"sí, \"\"tú\"\"\nya\"";
    let csv = format!("text,label\n{cell},1\naño,0\n");
    let utf16 = format!("\u{FEFF}{csv}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let json =
        "{\"Text\":\"sí, \\\"tú\\\"\\nya\",\"label\":1}\n\n{\"label\":\"0\",\"Text\":\"año\"}";
    let variants: [(&str, Vec<u8>); 12] = [
        ("a.csv", csv.clone().into()),
        ("a.CSV", format!("\u{FEFF}{csv}").into()),
        ("a.csv", csv.replace('\n', "\r\n").into()),
        ("a.csv", csv.replace('\n', "\r").into()),
        ("a.txt", utf16),
        ("a.csv", format!("Texto;Etiqueta\n{cell};1\naño;0").into()),
        (
            "a.tsv",
            format!(" LABEL \tTweet Text\n 1 \t{cell}\n0\taño\n").into(),
        ),
        (
            "a.csv",
            format!("\n\ntext,label,,\n\n{cell},1,,\n,,,\n  \naño,0\n\n").into(),
        ),
        (
            "a.csv",
            format!(",text,label\n0,{cell},1\n1,año,0\n").into(),
        ),
        ("a", format!("text|label\n{cell}|1\naño|0\n").into()),
        ("a.jsonl", json.into()),
        ("a.txt", json.into()),
    ];
    for (index, (name, bytes)) in variants.iter().enumerate() {
        assert_eq!(read(name, bytes).unwrap(), clean, "variant {index}");
    }
}

#[test]
fn a_title_is_skipped_with_a_notice() {
    for title in [
        "Tweets",
        "Tweets,,",
        "Tweets, January",
        "Source,export\n",
        "sep=,",
    ] {
        let tweets = read("a.csv", format!("{title}\ntext,label\nhola,0\n")).unwrap();
        assert_eq!(pairs(&tweets), [("hola", "0")], "{title}");
        assert!(tweets.notices()[0].contains(title.trim()));
    }
}

#[test]
fn a_value_is_not_taken_for_the_header() {
    assert_error(
        read("a.csv", "said,kind\nhola,comment\nya,post\n"),
        &["\"said\", \"kind\""],
    );
}

#[test]
fn an_unclear_column_is_an_error_that_lists_the_columns() {
    let columns = "the columns are \"text\", \"coder_1\", \"coder_2\"";
    let folder = Folder::new();
    let path = folder.write("a.csv", "text,coder_1,coder_2\nhola,0,1\n");
    assert_error(
        Tweets::read(&path),
        &["a.csv", "name the label column", columns],
    );
    let named = |name: &str| ReadOptions::new().label_column(name).read_tweets(&path);
    assert_error(named("coder_3"), &["no column \"coder_3\"", columns]);
    assert_eq!(pairs(&named("Coder 2").unwrap()), [("hola", "1")]);

    assert_error(
        read("a.csv", "text,tweet,label\na,b,0\n"),
        &["any of \"text\", \"tweet\""],
    );
    assert_error(
        read("a.csv", "user,text\nana,hola\n"),
        &["name the label column"],
    );
    assert_error(
        read("a.txt", "hola, ana\nadiós\n"),
        &["name its label file"],
    );
}

#[test]
fn the_only_column_left_holds_the_labels() {
    let tweets = read("a.csv", "id,text,aggressive\nx7,hola,no\n").unwrap();
    assert_eq!(
        (tweets.ids(), pairs(&tweets)),
        (vec!["x7"], vec![("hola", "no")])
    );
    assert!(tweets.notices()[0].contains("\"aggressive\""));
}

#[test]
fn a_bad_row_is_an_error_that_names_its_line() {
    for (row, cause) in [
        ("hola, ana,1", "3 cells but the header has 2"),
        ("hola", "ends before the column \"label\""),
        ("hola, ", "label is empty"),
        ("hola,Si", "spelt \"si\" on line 2"),
        ("hola,si.", "spelt \"si\" on line 2"),
        ("text,label", "repeats the header"),
        ("\"hola,1", "quotation mark"),
        ("\"hola,1\ny \"tú\",0", "quotation mark"),
        (&",".repeat(MAX_COLUMNS), "limit"),
    ] {
        let csv = format!("text,label\r\n\"a\r\nb\",si\r\n\r\n{row}\r\nfin,no\r\n");
        assert_error(read("a.csv", csv), &["a.csv, line 5", cause]);
    }
    for (row, cause) in [
        ("{\"text\":", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ("{\"label\":1}", "\"text\" is missing"),
        ("{\"text\":\"a\",\"label\":null}", "label is empty"),
        ("{\"text\":\"a\",\"label\":[1]}", "holds a list"),
        ("{\"text\":\"a\",\"label\":1.0}", "spelt \"1\""),
    ] {
        let json = format!("{{\"text\":\"a\",\"label\":1}}\n{row}\n");
        assert_error(read("a.jsonl", json), &["a.jsonl, line 2", cause]);
    }
    assert_error(read("a.csv", "text,label\n"), &["no tweets"]);
    assert_error(read("a.csv", ""), &["no tweets"]);
    assert_error(Tweets::read("absent.csv"), &["absent.csv"]);
}

#[test]
fn quotation_marks_in_unquoted_tsv_hide_no_rows() {
    let texts = ["\"abre", "medio", "cierra\"", "\"cita\" y más", "\"último"];
    let text_first: String = texts.map(|text| format!("{text}\t1\n")).concat();
    let text_last: String = texts.map(|text| format!("1\t{text}\n")).concat();
    assert_eq!(
        read("a.tsv", format!("text\tlabel\n{text_first}"))
            .unwrap()
            .texts(),
        texts
    );
    assert_eq!(
        read("a.tsv", format!("label\ttext\n{text_last}"))
            .unwrap()
            .texts(),
        texts
    );
}

#[test]
fn messages_escape_terminal_controls() {
    let message = read("a.csv", "a\u{1B}[2J,b\n1,2\n")
        .unwrap_err()
        .to_string();
    assert!(message.contains("a\\u{1b}[2J"), "{message}");
}

#[test]
fn rows_become_feeds_only_on_request() {
    let folder = Folder::new();
    let path = folder.write(
        "a.csv",
        "user,text,label\nana,uno,f\nbo,dos,m\nana,tres,f\ncy,,m\n",
    );
    assert!(matches!(Corpus::read(&path), Ok(Corpus::Tweets(tweets)) if tweets.len() == 4));

    let feeds = Feeds::read(&path).unwrap();
    assert_eq!(
        feeds.feeds(),
        [Feed::new("ana", ["uno", "tres"]), Feed::new("bo", ["dos"])]
    );
    assert_eq!(feeds.labels(), ["f", "m"]);
    assert!(feeds.notices()[0].contains("no text: \"cy\""));
    assert_eq!(
        feeds.subset(&[1]),
        Feeds::new([(Feed::new("bo", ["dos"]), "m")])
    );
    assert_eq!(
        ReadOptions::new()
            .author_column("user")
            .read(&path)
            .unwrap(),
        feeds.into()
    );
}

#[test]
fn names_that_look_the_same_are_the_same_and_near_ones_are_reported() {
    let folder = Folder::new();
    let csv = "author,text,label\nzoë,a,sí\nzoe\u{308},b,si\u{301}\nZoë,c,no\n";
    let feeds = Feeds::read(folder.write("a.csv", csv)).unwrap();
    assert_eq!(feeds.ids(), ["zoë", "Zoë"]);
    assert_eq!(feeds.labels(), ["sí", "no"]);
    assert!(feeds.notices()[0].ends_with("\"zoë\", \"Zoë\""));
}

#[test]
fn an_author_has_one_label() {
    let folder = Folder::new();
    let path = folder.write("a.csv", "author,text,label\nana,uno,f\nana,dos,m\n");
    assert_error(
        Feeds::read(path),
        &["line 3", "\"ana\"", "\"m\" here but \"f\" on line 2"],
    );
    let path = folder.write("a.csv", "author,text,label\n,uno,f\n");
    assert_error(Feeds::read(path), &["line 2", "author is empty"]);
}

#[test]
fn a_column_called_label_may_hold_author_ids() {
    let rows: String = (0..120)
        .map(|row| format!("a{},{},hola\n", row / 2, row / 60))
        .collect();
    let folder = Folder::new();
    let path = folder.write("a.csv", format!("label,gender,tweet\n{rows}"));
    assert_error(
        Corpus::read(&path),
        &["60 different values", "author column"],
    );
    let feeds = ReadOptions::new()
        .author_column("label")
        .label_column("gender")
        .read(&path);
    assert_eq!(feeds.unwrap().len(), 60);
    assert_eq!(
        ReadOptions::new()
            .label_column("label")
            .read(&path)
            .unwrap()
            .len(),
        120
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_quoted_text_survives(
        texts in prop::collection::vec("[añ ,;|\"\n]{0,8}", 1..5),
        separator in "[,;|\t]",
    ) {
        let row = |text: &String| format!("0{separator}\"{}\"\n", text.replace('"', "\"\""));
        let rows: String = texts.iter().map(row).collect();
        let tweets = read("a.csv", format!("label{separator}text\n{rows}")).unwrap();
        prop_assert_eq!(tweets.texts(), texts);
    }

    #[test]
    fn any_file_gives_labelled_tweets_or_an_error_that_names_it(
        contents in "(text[,\t]label\n)?(text|label|[ñ1 ,;\t\"\r\n\u{FEFF}{}]){0,24}",
    ) {
        match read("any.csv", contents) {
            Ok(tweets) => prop_assert!(tweets.labels().iter().all(|label| !label.is_empty())),
            Err(error) => prop_assert!(error.to_string().contains("any.csv")),
        }
    }
}
