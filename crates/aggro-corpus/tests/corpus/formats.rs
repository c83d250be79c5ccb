//! Telling formats apart, compression, fastText, Parquet and xlsx.

use std::io::{Cursor, Write};

use aggro_corpus::{Format, ReadOptions, Result, Tweets};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{Folder, Trickle, assert_error, brief, messages, pairs, read_messages};

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_pipe_gives_what_the_named_file_gives_or_an_error() {
    for (name, source, is_read) in [
        ("a.csv", "id,text\n7,\"hola, ana\"\n8,adiós\n", true),
        ("a.csv", "\"Texto\";\"Día\"\r\nhola;1\r\n", true),
        ("a.csv", "text\nhola\n\"adiós, ana\"\n", true),
        ("a.tsv", "id\ttweet\n7\thola\n", true),
        ("a.jsonl", "\n \n{\"id\":7,\"text\":\"hola\"}\n", true),
        (
            "a.json",
            "[\n  {\n    \"id\": 7, \"text\": \"hola\"}\n]",
            true,
        ),
        (
            "a.jsonl",
            "{\"id\":6,\"te\n{\"id\":7,\"text\":\"hola\"}\n",
            false,
        ),
        (
            "a.jsonl",
            "xt\":\"cortado\"}\n{\"id\":7,\"text\":\"hola\"}\n",
            false,
        ),
        ("a.csv", "Informe de marzo\nid,text\n7,hola\n", false),
        ("a.csv", "Informe\ntext,toxic\nhola,0\n", false),
        ("a.csv", "id,frase\n7,hola\n", false),
        ("a.csv", "text\n\"dos\nlíneas\"\n", false),
        ("a.json", "[[7,\"hola\"],[8,null]]", false),
        ("a.jsonl", "[7, \"hola\"]\n[8, \"ya\"]\n", false),
        ("a.xml", "<?xml version=\"1.0\"?>\n<author/>", false),
    ] {
        let named = messages(name, source).ok();
        assert_eq!(
            messages("input", source).ok(),
            named.clone().filter(|_| is_read),
            "{source}"
        );
        assert!(named.is_some() || !is_read, "{source}");
        let slow = ReadOptions::new().messages_from(Trickle(Cursor::new(source.into())), "input");
        let slow = slow.and_then(Iterator::collect::<Result<Vec<_>>>).ok();
        assert!(slow.is_none() || slow == named, "{source}");
    }
    for table in [
        "frase,tema\n\"dos\nlíneas\",x\n",
        "n,frase\n7,hola\n8,adiós\n",
        "7\thola\n8\tadiós\n9\tya\n",
    ] {
        assert_error(messages("input", table), &["name the format as text"]);
    }
}

#[test]
fn words_in_angle_brackets_are_not_taken_for_html() {
    let (html, typed) = (
        "<p class=\"a\">hola</p><p><b>ya</b></p> ",
        "<p><a ti te mato></p>",
    );
    let lines = format!("{html}\n{typed}\n");
    assert_eq!(
        brief(&messages("input", &lines).unwrap()),
        ["1|hola\nya".to_owned(), format!("2|{typed}")]
    );
    let (stated, _) =
        read_messages(&ReadOptions::new().format(Format::Text), "input", &lines).unwrap();
    assert_eq!(stated[0].text, html);
}

#[test]
fn youtubes_takeout_gives_the_text_of_its_segments() {
    let table = r#"Comment ID,Comment Create Timestamp,Comment Text
a,,"{""text"":""@ana"",""mention"":{}},{""text"":"" hola""}"
b,,"{""takeoutSegments"":[{""text"":""ya""}]}"
c,,7"#;
    assert_eq!(
        brief(&messages("a.csv", table).unwrap()),
        ["a|@ana hola", "b|ya", "c|7"]
    );
}

#[test]
fn only_an_apostrophe_that_guards_a_cell_is_removed() {
    let table = "id,text\n'906000000000000001,'@ana hola\n'7,'hola'\n";
    assert_eq!(
        brief(&messages("a.csv", table).unwrap()),
        ["906000000000000001|@ana hola", "'7|'hola'"]
    );
}

#[test]
fn text_that_only_resembles_something_else_is_text() {
    for first in [
        "[foto] mira",
        "[5/3/24, 18:30] Ana: \"hola\"",
        "{sin palabras}",
        "¡Mensaje!",
        "oye, mensaje",
        "<3",
        "PAR1 o impar",
        "\"hola\"",
    ] {
        let found = messages("input", format!("{first}\nsí, claro\nno, gracias\n")).unwrap();
        assert_eq!(
            brief(&found),
            [&format!("1|{first}"), "2|sí, claro", "3|no, gracias"]
        );
    }
}

#[test]
fn an_open_quotation_mark_in_tsv_swallows_no_rows() {
    let texts = ["uno", "\"hola", "dos", "tres", "mide 5\""];
    for (header, before) in [("text", ""), ("n\ttext", "1\t"), ("n\ttext\tnota", "1\t")] {
        let rows = texts.map(|text| format!("{before}{text}\n")).concat();
        let found = messages("a.tsv", format!("{header}\n{rows}")).unwrap();
        assert!(
            found.iter().map(|message| &message.text).eq(texts),
            "{header}"
        );
    }
    for (name, source) in [
        ("a.csv", "text\n\"a\nb\"\n"),
        ("a.tsv", "n\ttext\tnota\n1\t\"a\nb\"\tx\n"),
    ] {
        assert_eq!(brief(&messages(name, source).unwrap()), ["1|a\nb"]);
    }
}

#[test]
fn a_row_never_displaces_the_header() {
    for row in [
        "Comentario; nada",
        "Comentario;nada",
        "texto|id",
        "tweet\tuser",
    ] {
        for after in ["dos\n", ""]
            .into_iter()
            .take(if row.contains("nada") { 2 } else { 1 })
        {
            let found = messages("a.csv", format!("text\nuno\n{row}\n{after}")).unwrap();
            assert_eq!(brief(&found[..2]), ["1|uno", &format!("2|{row}")]);
        }
    }
}

#[test]
fn a_header_may_hold_a_line_break() {
    let path = "\"Tweet\ntext\",\"Nota\r\n(opcional)\",label\nhola,,0\n";
    assert_eq!(
        pairs(&Tweets::read(Folder::new().write("a.csv", path)).unwrap()),
        [("hola", "0")]
    );
}

#[test]
fn fasttext_lines_give_labels_or_categories() {
    let read = |source: &str| Tweets::read(Folder::new().write("train.txt", source)).unwrap();
    let source = "__label__1 eres un, idiota\n\nhola  ana\t__label__0\n";
    assert_eq!(
        pairs(&read(source)),
        [("eres un, idiota", "1"), ("hola  ana", "0")]
    );
    assert_eq!(
        brief(&messages("input", source).unwrap()),
        ["1|eres un, idiota", "2|hola  ana"]
    );
    let tweets = read("__label__spam __label__ads a\n__label__spam b\n");
    let ads = &tweets.annotations().categories[0];
    assert_eq!(
        (ads.name.as_str(), &ads.shares[..]),
        ("ads", &[Some(1.0), Some(0.0)][..])
    );
    let (stated, _) = read_messages(
        &ReadOptions::new().format(Format::FastText),
        "a",
        "a\n__label__1 b",
    )
    .unwrap();
    assert_eq!(brief(&stated), ["1|a", "2|b"]);
}

#[test]
fn compression_is_told_by_the_bytes() {
    let parts = [gzip("text\n\"a\nb\"\n"), gzip("c\n")].concat();
    assert_eq!(
        brief(&messages("a.csv.gz", &parts).unwrap()),
        ["1|a\nb", "2|c"]
    );
    let slow = ReadOptions::new().messages_from(Trickle(Cursor::new(gzip("hola"))), "input");
    assert_eq!(slow.unwrap().next().unwrap().unwrap().text, "hola");
    assert_error(
        messages("a.csv.gz", &parts[..parts.len() - 5]),
        &["a.csv.gz", "compressed data"],
    );
    assert_error(messages("input", gzip(parts)), &["compressed twice"]);
    assert_error(
        messages("a.csv", b"\xFD7zXZ\0\0\x04"),
        &["compressed with xz"],
    );
    assert_error(
        messages("a.gz", gzip([&[0; 257][..], b"ustar  "].concat())),
        &["tar archive"],
    );
}

#[test]
fn data_that_expands_past_the_limit_is_refused_early() {
    let bomb = gzip(vec![b'\n'; 1 << 20]).repeat(10_000);
    let source = ReadOptions::new()
        .skip_bad_rows(true)
        .messages_from(Cursor::new(bomb), "a.jsonl.gz");
    assert_error(source, &["300 times"]);
}

#[cfg(feature = "zstd")]
#[test]
fn zstd_reads_with_a_long_window_and_has_the_same_limit() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(b"{\"body\":\"hola\"}\n").unwrap();
    assert_eq!(
        brief(&messages("RC.zst", encoder.finish().unwrap()).unwrap()),
        ["1|hola"]
    );
    let bomb = zstd::encode_all(&vec![b' '; 8 << 20][..], 1).unwrap();
    assert_error(messages("a.zst", bomb), &["300 times"]);
}

/// Files that pandas wrote: see `scripts/reference/table_files.py`.
#[cfg(all(feature = "parquet", feature = "xlsx"))]
mod from_pandas {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::{described, seeded};

    fn fixture(name: &str) -> Vec<u8> {
        std::fs::read(format!(
            "{}/tests/fixtures/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    }

    #[test]
    fn parquet_and_xlsx_read_as_the_csv_does() {
        let options = ReadOptions::new().kept_column("score");
        let (expected, _) = read_messages(&options, "a.csv", fixture("messages.csv")).unwrap();
        assert_eq!(
            described(&expected)[1],
            "R 1000000000000000002|beto|2024-03-06T00:00:01Z|ana|7|=dos, \"2\"\nlíneas 🌮"
        );
        let folder = Folder::new();
        for name in ["snappy.parquet", "zstd.parquet", "messages.xlsx"] {
            assert_eq!(
                read_messages(&options, "input", fixture(name)).unwrap().0,
                expected,
                "{name}"
            );
            let tweets = Tweets::read(folder.write(name, fixture(name))).unwrap();
            assert_eq!(tweets.labels(), ["0", "1", "0"]);
        }
    }

    #[test]
    fn nested_parquet_has_a_platforms_layout() {
        let found = messages("input", fixture("nested.parquet")).unwrap();
        assert_eq!(
            described(&found),
            ["1|ana/11||||entero", "2|beto/22||||corto"]
        );
        assert_eq!(found[1].mentions[0].label(), "ana");
    }

    #[test]
    fn a_dictionary_expands_no_further_than_other_compression() {
        assert_error(
            messages("input", fixture("repeated.parquet")),
            &["300 times"],
        );
    }

    #[test]
    fn another_sheet_is_named_and_its_long_numbers_count_as_rounded() {
        let workbook = fixture("messages.xlsx");
        let (_, notices) = read_messages(&ReadOptions::new(), "a.xlsx", &workbook).unwrap();
        assert!(
            notices.contains("the sheets are \"Portada\", \"Marzo\", \"Abril\""),
            "{notices}"
        );
        let options = ReadOptions::new().sheet("abril").author_column("user_id");
        assert_error(
            read_messages(&options, "a.xlsx", &workbook),
            &["line 5", "\"9.06E+17\"", "rounded"],
        );
        assert_error(
            read_messages(&options.sheet("Mayo"), "a.xlsx", &workbook),
            &["no such sheet"],
        );
    }

    #[test]
    fn other_zip_archives_and_swollen_workbooks_are_refused() {
        for (part, cause) in [
            ("tweets.js", "zip archive; extract"),
            ("xl/workbook.xml", "300 times"),
        ] {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            archive
                .start_file(part, zip::write::SimpleFileOptions::default())
                .unwrap();
            archive.write_all(&vec![b' '; 4 << 20]).unwrap();
            assert_error(
                messages("input", archive.finish().unwrap().into_inner()),
                &[cause],
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_damaged_file_is_read_or_refused(is_parquet: bool, place: Index, byte: u8) {
            let mut bytes = fixture(if is_parquet { "snappy.parquet" } else { "messages.xlsx" });
            *place.get_mut(&mut bytes) = byte;
            prop_assert!(messages("any", bytes).err().is_none_or(|error| error.to_string().starts_with("any")));
        }
    }
}
