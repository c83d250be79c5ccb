//! What a message carries beside its text, and rows that cannot be read.

use std::io::Cursor;
use std::sync::mpsc;

use aggro_corpus::{Feed, Feeds, ReadOptions, Record, Time};

use crate::{Folder, assert_error, brief, described, messages, pairs, read_messages};

#[test]
fn a_tables_columns_are_found_by_their_usual_names() {
    let table = "Tweet ID,user_id,Screen Name,Date,in_reply_to_screen_name,in_reply_to_status_id,is_retweet,text,full_text
1,11,ana,2024-03-05 12:30:00-06:00,beto,9.0,False,cor…,cortado
2,22,beto,03/05/2024,NA,,TRUE,otro,
3,,,,,,,RT @ana: hola,";
    let (found, notices) = read_messages(&ReadOptions::new(), "a.csv", table).unwrap();
    let expected = [
        "1|ana/11|2024-03-05T18:30:00Z|beto|9|cortado",
        "R 2|beto/22||||otro",
        "R 3|||||RT @ana: hola",
    ];
    assert_eq!(described(&found), expected);
    assert!(
        notices.ends_with("ambiguous: 1, the first \"03/05/2024\" on line 3"),
        "{notices}"
    );
}

#[test]
fn named_columns_win_and_must_be_readable() {
    let table = "text,user,quién,cuándo,a quién,eco,tema\nhola,x,ana,1709663400,beto,sí,fútbol\n";
    let options = (ReadOptions::new()
        .author_column("quién")
        .time_column("cuándo"))
    .reply_column("a quién")
    .repost_column("eco")
    .kept_column("Tema")
    .kept_column("text");
    let (found, _) = read_messages(&options, "input", table).unwrap();
    assert_eq!(
        described(&found),
        ["R 1|ana|2024-03-05T18:30:00Z|beto||hola"]
    );
    assert_eq!(found[0].kept, ["fútbol", "hola"]);
    assert_error(
        read_messages(&options, "input", table.replace("1709663400", "1/2/24")),
        &["line 2", "\"1/2/24\""],
    );
    assert_error(
        read_messages(&options.kept_column("nada"), "input", table),
        &["no column \"nada\""],
    );
}

#[test]
fn times_are_read_in_every_form_with_one_meaning() {
    for form in [
        "2024-03-05T18:30:00Z",
        "2024-03-05T12:30:00.123-0600",
        "2024-03-05 18:30:00 UTC",
        "2024-03-05T18:30:00",
        "2024/03/05 18:30",
        "Tue Mar 05 18:30:00 +0000 2024",
        "Tue, 05 Mar 2024 18:30:00 GMT",
        "5 March 2024 18:30",
        "05-Mar-2024 18:30:00",
        "Mar 5, 2024, 18:30",
        "05.03.2024 18:30",
        "1709663400.5",
        "1709663400000",
        "1709663400000000000",
    ] {
        assert_eq!(
            form.parse::<Time>().unwrap().unix_seconds(),
            1_709_663_400,
            "{form}"
        );
    }
    for form in [
        "05/03/2024",
        "05-03-24",
        "05/03/24",
        "20240305",
        "20240305183000",
        "45356.77",
        "1.7E+09",
        "18:30",
        "NaN",
        "ñññ",
    ] {
        assert_error(form.parse::<Time>(), &[form]);
    }
}

#[test]
fn a_stated_format_settles_a_time_with_two_meanings() {
    let options = ReadOptions::new().time_format("%d/%m/%Y %H:%M");
    let (found, notices) = read_messages(
        &options,
        "a.csv",
        "fecha,text\n05/03/2024 18:30,a\n,\nTotal,\n",
    )
    .unwrap();
    assert_eq!(described(&found)[0], "1||2024-03-05T18:30:00Z|||a");
    assert!(
        notices.contains("rows with no text: 1, the first on line 4"),
        "{notices}"
    );
}

#[test]
fn no_id_is_invented_beside_real_ones() {
    let (found, notices) = read_messages(
        &ReadOptions::new(),
        "a.csv",
        "id,text\n2,a\n,b\n1,c\n9.06E+17,d\n",
    )
    .unwrap();
    assert_eq!(brief(&found), ["2|a", "|b", "1|c", "9.06E+17|d"]);
    assert!(
        found
            .iter()
            .map(|message| message.has_own_id)
            .eq([true, false, true, false])
    );
    assert!(
        notices.contains("rounded: 2, the first on line 3"),
        "{notices}"
    );

    let late = "{\"text\":\"a\"}\n{\"text\":\"b\",\"id\":1}";
    let (found, notices) = read_messages(&ReadOptions::new(), "a.jsonl", late).unwrap();
    assert_eq!(brief(&found), ["1|a", "2|b"]);
    assert!(notices.contains("replaced by places"));
}

#[test]
fn authors_whose_ids_were_rounded_never_merge() {
    for id in [
        "9.06E+17",
        "\"9,06E+17\"",
        "9.06e17",
        "1E+18",
        "906000000000000000.0",
    ] {
        let table = format!("author_id,text,label\n12e34,a,x\n{id},b,y\n");
        let open = || {
            ReadOptions::new()
                .messages_from(Cursor::new(table.clone()), "a.csv")
                .unwrap()
        };
        let cause = ["line 3", "a spreadsheet has rounded"];
        assert_error(Feeds::read(Folder::new().write("a.csv", &table)), &cause);
        assert_error(open().into_feeds(), &cause);
        assert_error(open().require_authors().unwrap().nth(1).unwrap(), &cause);
        assert_error(
            ReadOptions::new()
                .group_column("author_id")
                .read(Folder::new().write("a.csv", &table)),
            &cause,
        );
        // Verdicts do not rest on the author.
        assert_eq!(
            described(&messages("a.csv", &table).unwrap()),
            ["1|12e34||||a", "2|||||b"]
        );
    }
    let named = "user_id,username,text\n9.06E+17,ana,a\n9.06E+17,beto,b\n";
    let source = ReadOptions::new()
        .messages_from(named.as_bytes(), "a.csv")
        .unwrap();
    assert_eq!(source.into_feeds().unwrap().count(), 2);
}

#[test]
fn feeds_follow_the_id_where_there_is_one() {
    let table = "user_id,user,text\n,ana,a\n1,ana,b\n2,ana,c\n1,anita,d\n,ana,e\n,[deleted],f\n";
    let source = ReadOptions::new()
        .messages_from(table.as_bytes(), "a.csv")
        .unwrap();
    let expected = [
        Feed::new("ana", ["a", "b", "d", "e"]),
        Feed::new("2", ["c"]),
    ];
    assert!(
        source
            .into_feeds()
            .unwrap()
            .map(Result::unwrap)
            .eq(expected.map(Record::Feed))
    );
}

#[test]
fn a_source_with_no_authors_says_so() {
    for (source, cause) in [
        ("hola\n", "plain text"),
        ("id,text\n1,a\n", "name the author column"),
        ("{\"full_text\":\"a\"}", "name the author"),
    ] {
        let messages = ReadOptions::new()
            .messages_from(source.as_bytes(), "input")
            .unwrap();
        assert!(!messages.has_authors());
        assert_error(messages.require_authors(), &[cause]);
    }
}

#[test]
fn bad_rows_stop_the_stream_unless_they_are_skipped_named_and_counted() {
    let sources: [(&str, &[u8], [usize; 3]); 2] = [
        ("a.csv", b"text,n\na,b,c\nuno,1\n\"abre,1\ndos,2\n\"a\xF1o\ny\",1\ntres,3\n", [2, 4, 6]),
        ("input", b"{\"text\":\n{\"text\":\"uno\"}\n{\"text\":[\n{\"text\":\"dos\"}\n{\"text\":\"a\xF1o\"}\n{\"text\":\"tres\"}", [1, 3, 5]),
    ];
    for (name, source, lines) in sources {
        assert_error(messages(name, source), &[&format!("line {}", lines[0])]);
        let (found, notices) =
            read_messages(&ReadOptions::new().skip_bad_rows(true), name, source).unwrap();
        assert_eq!(brief(&found), ["2|uno", "4|dos", "6|tres"]);
        for (notice, line) in notices.lines().zip(lines) {
            assert!(
                notice.starts_with(&format!("skipped {name}, line {line}: ")),
                "{notices}"
            );
        }
        assert!(notices.ends_with("bad rows skipped: 3"), "{notices}");
    }
    let skipping = ReadOptions::new().skip_bad_rows(true);
    assert_error(
        read_messages(&skipping, "a.jsonl", "uno\ndos\n"),
        &["every row is bad"],
    );
}

#[test]
fn a_listener_hears_of_every_skipped_row() {
    let source = format!("{{\"text\":\"a\"}}\n{}", "x\n".repeat(1500));
    let open = || {
        ReadOptions::new()
            .skip_bad_rows(true)
            .messages_from(Cursor::new(source.clone()), "input")
            .unwrap()
    };
    let (sender, heard) = mpsc::channel();
    assert_eq!(
        open()
            .on_notice(move |notice| sender.send(notice.to_owned()).unwrap())
            .count(),
        1
    );
    assert_eq!(heard.iter().count(), 1501);
    let mut unheard = open();
    assert_eq!(unheard.by_ref().count(), 1);
    assert_eq!(unheard.notices()[1000..], ["input: bad rows skipped: 1500"]);
}

#[test]
fn a_skipped_row_takes_its_label_with_it() {
    let (folder, options) = (Folder::new(), ReadOptions::new().skip_bad_rows(true));
    let tweets = options
        .read_tweets(folder.write("a.csv", "text,label\nuno,0\nsin,\nde,más,1\ndos,1\n"))
        .unwrap();
    assert_eq!(pairs(&tweets), [("uno", "0"), ("dos", "1")]);
    assert!(tweets.notices()[2].ends_with("bad rows skipped: 2"));

    let options = options.labels(folder.write("labels.txt", "0\n0\n1\n"));
    let tweets = options
        .read_tweets(folder.write("a.txt", b"uno\na\xF1o\ndos\n"))
        .unwrap();
    assert_eq!(pairs(&tweets), [("uno", "0"), ("dos", "1")]);
}

#[test]
fn pan_files_give_messages_in_the_encoding_that_they_declare() {
    let folder = Folder::new();
    let xml = |text: &[u8]| {
        [
            b"<?xml version='1.0' encoding='ISO-8859-1'?><author><document>",
            text,
            b"</document></author>",
        ]
        .concat()
    };
    folder.write("a.xml", xml(b"a\xF1o"));
    folder.write("b.xml", "<author>");
    folder.write("c.xml", xml("RT @a: año".as_bytes()));
    let mut source = ReadOptions::new()
        .skip_bad_rows(true)
        .messages(folder.path())
        .unwrap();
    let found: Vec<_> = source.by_ref().map(Result::unwrap).collect();
    assert_eq!(described(&found), ["a:1|a||||año", "R c:1|c||||RT @a: año"]);
    assert!(source.notices()[0].contains("b.xml"));
}
