//! The formats that data comes in.

use std::fs::File;
use std::io::{Cursor, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Map, Value, json};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{Folder, Outcome};

/// 1,000 texts, some with what each format must escape.
fn texts() -> Vec<String> {
    let tweets = aggro_profile::Tweets::read(aggro_examples::starter_file("mixed")).unwrap();
    let ends = ["", ", \"sí\"", " <3 & 🌮", " \\ }]"].iter().cycle();
    let texts = tweets.texts().iter().cycle().zip(ends).take(1000);
    texts
        .map(|(text, end)| format!("{}{end}", text.trim()))
        .collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn parquet(texts: &[String]) -> Vec<u8> {
    let schema = parse_message_type("message m { required binary text (STRING); }").unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let values: Vec<ByteArray> = texts.iter().map(|text| text.as_str().into()).collect();
    column
        .typed::<ByteArrayType>()
        .write_batch(&values, None, None)
        .unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

/// The workbook that pandas wrote, with these texts on its first sheet.
fn xlsx(texts: &[String]) -> Vec<u8> {
    const SHEET: &str = "xl/worksheets/sheet1.xml";
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../aggro-corpus/tests/fixtures/messages.xlsx"
    );
    let mut source = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut workbook = ZipWriter::new(Cursor::new(Vec::new()));
    let sheet = source.index_for_name(SHEET);
    for index in (0..source.len()).filter(|&index| Some(index) != sheet) {
        workbook
            .raw_copy_file(source.by_index(index).unwrap())
            .unwrap();
    }
    let row = |text: &str| {
        format!(
            "<row><c t=\"inlineStr\"><is><t>{}</t></is></c></row>",
            escaped(text)
        )
    };
    let rows: String = texts.iter().map(|text| row(text)).collect();
    workbook
        .start_file(SHEET, SimpleFileOptions::default())
        .unwrap();
    write!(
        workbook,
        "<worksheet><sheetData>{}{rows}</sheetData></worksheet>",
        row("text")
    )
    .unwrap();
    workbook.finish().unwrap().into_inner()
}

fn piped(folder: &Folder, name: &str) -> Outcome {
    let file = File::open(folder.path(name)).unwrap();
    let output = folder.command("predict -").stdin(file).output().unwrap();
    Outcome {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn the_same_messages_get_the_same_verdicts_in_every_format() {
    let texts = texts();
    let each = |record: &dyn Fn(&str) -> Value| -> Vec<Value> {
        texts.iter().map(|text| record(text)).collect()
    };
    let joined = |line: &dyn Fn(&str) -> String| -> String {
        texts.iter().map(|text| line(text) + "\n").collect()
    };
    let lines = |record: &dyn Fn(&str) -> Value| joined(&|text| record(text).to_string());
    let html = |text: &str| format!("<p>{}</p>", escaped(text));

    let csv = joined(&|text| format!("\"{}\",x", text.replace('"', "\"\"")));
    let v1 = |text: &str| json!({"id_str": "1", "text": "…", "extended_tweet": {"full_text": escaped(text)}});
    let v2 = each(&|text| json!({"id": "1", "text": "…", "note_tweet": {"text": escaped(text)}}));
    let archive = each(&|text| json!({"tweet": {"id_str": "1", "full_text": escaped(text)}}));
    let bluesky = each(&|text| json!({"post": {"uri": "at://a/b", "record": {"text": text}}}));
    let statuses = each(&|text| json!({"account": {"acct": "a"}, "content": html(text)}));
    let outbox = each(&|text| json!({"type": "Create", "object": {"content": html(text)}}));
    let reddit = lines(&|text| json!({"subreddit": "a", "body": escaped(text)}));
    let youtube =
        each(&|text| json!({"snippet": {"topLevelComment": {"snippet": {"textOriginal": text}}}}));
    let column: Map<_, _> = (0..)
        .zip(&texts)
        .map(|(row, text)| (format!("{row:04}"), json!(text)))
        .collect();
    let document = |value: Value| value.to_string().into_bytes();
    let files: [(&str, Vec<u8>); 16] = [
        ("a.csv", format!("text,topic\n{csv}").into()),
        (
            "a.tsv",
            format!("topic\ttext\n{}", joined(&|text| format!("x\t{text}"))).into(),
        ),
        ("a.jsonl", lines(&|text| json!({"text": text})).into()),
        ("pandas.json", document(json!({"text": column}))),
        (
            "fasttext.txt",
            joined(&|text| format!("__label__1 {text}")).into(),
        ),
        ("v1.jsonl.gz", gzip(lines(&v1))),
        ("v2.json", document(json!({"data": v2, "meta": {}}))),
        (
            "tweets.js",
            format!("window.YTD.tweets.part0 = {:#}", json!(archive)).into(),
        ),
        ("bluesky.json", document(json!({"feed": bluesky}))),
        ("mastodon.json", document(json!(statuses))),
        ("outbox.json", document(json!({"orderedItems": outbox}))),
        ("RC.zst", zstd::encode_all(reddit.as_bytes(), 3).unwrap()),
        ("youtube.json", document(json!({"items": youtube}))),
        ("a.parquet", parquet(&texts)),
        ("a.xlsx", xlsx(&texts)),
        ("a.txt.gz", gzip(joined(&str::to_owned))),
    ];

    let folder = Folder::new();
    let verdicts = |outcome: Outcome| -> Vec<[Value; 3]> {
        assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
        let verdict =
            |line: &Value| ["label", "probabilities", "categories"].map(|key| line[key].clone());
        outcome.json_lines().iter().map(verdict).collect()
    };
    folder.write("a.txt", joined(&str::to_owned));
    let expected = verdicts(folder.run("predict a.txt"));
    assert_eq!(expected.len(), 1000);
    assert!(expected.iter().any(|verdict| verdict[0] != expected[0][0]));
    for (name, bytes) in files {
        folder.write(name, bytes);
        let named = folder.run(&format!("predict {name}"));
        assert!(piped(&folder, name).stdout == named.stdout, "{name}");
        assert!(verdicts(named) == expected, "{name}");
    }
}

#[test]
fn bad_rows_are_skipped_only_on_request() {
    let folder = Folder::new();
    folder.write(
        "a.jsonl",
        "{\"text\":\"uno\"}\n{\"text\":\n{\"text\":\"dos\"}\n",
    );
    folder
        .exits(1, "predict a.jsonl")
        .says(&["a.jsonl, line 2", "--skip-bad-rows"]);
    let outcome = folder.run("predict a.jsonl --skip-bad-rows");
    outcome.says(&["skipped a.jsonl, line 2", "bad rows skipped: 1"]);
    assert!(
        outcome
            .json_lines()
            .iter()
            .map(|line| &line["id"])
            .eq(["1", "3"])
    );
}

#[test]
fn training_and_vectors_read_the_same_formats() {
    let folder = Folder::new();
    let tweets = aggro_profile::Tweets::read(folder.path("tweets.tsv")).unwrap();
    let records: Vec<Value> = (tweets.texts().iter().zip(tweets.labels()).take(300))
        .map(|(text, label)| json!({"record": {"said": text}, "notes": {"verdict": label}}))
        .collect();
    folder.write(
        "a.json.gz",
        gzip(json!({"out": {"hits": records}}).to_string()),
    );
    let reading = "a.json.gz --records-key out.hits --text-column record.said";
    folder.run(&format!(
        "train ngram {reading} --label-column notes.verdict --out m.aggro"
    ));
    folder
        .run(&format!("vectors train {reading} --out v.vec"))
        .says(&["300 tweets"]);
    folder
        .exits(1, "predict a.json.gz")
        .says(&["--records-key"]);
}

#[cfg(target_os = "linux")]
#[test]
fn swollen_and_deeply_nested_files_are_refused_under_a_memory_cap() {
    let folder = Folder::new();
    folder.write("line.gz", gzip(vec![b'a'; 1 << 20]).repeat(10_000));
    folder.write(
        "rows.csv.gz",
        [
            gzip("text,label\n"),
            gzip("a,1\n".repeat(1 << 18)).repeat(10_000),
        ]
        .concat(),
    );
    folder.write("deep.json", "{\"data\":[".repeat(1 << 20));
    for (line, cause) in [
        ("predict line.gz", "300 times"),
        ("train ngram rows.csv.gz --out m.aggro", "300 times"),
        ("predict deep.json", "128 levels"),
    ] {
        let output = std::process::Command::new("sh")
            .args(["-c", &format!("ulimit -d 500000 && exec \"$0\" {line}")])
            .arg(env!("CARGO_BIN_EXE_aggro"))
            .env("RAYON_NUM_THREADS", "2")
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        crate::assert_holds(&String::from_utf8_lossy(&output.stderr), &[cause]);
    }
}
