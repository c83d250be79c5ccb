//! From a ready detector to the user's own: `pick`, `train best`, `eval --against` and `distil`.

use crate::Folder;

/// Adds `jargon.tsv`, in which every third tweet has a new slur and so the label 1.
fn with_jargon() -> Folder {
    let folder = Folder::new();
    let tweets = String::from_utf8(folder.read("tweets.tsv")).unwrap();
    let harmless = tweets
        .lines()
        .filter(|line| line.contains("not-aggressive"));
    let texts = harmless.filter_map(|line| line.split('\t').max_by_key(|cell| cell.len()));
    let rows = texts.enumerate().map(|(row, text)| match row % 3 {
        0 => format!("zorblax {text}\t1\n"),
        _ => format!("{text}\t0\n"),
    });
    folder.write(
        "jargon.tsv",
        format!("text\tlabel\n{}", String::from_iter(rows)),
    );
    folder
}

#[test]
fn best_adapts_reports_its_gain_and_is_compared() {
    let folder = with_jargon();
    let trained = folder.run("train best jargon.tsv --out m.aggro");
    trained.says(&["adapted", "on held-out rows", "F1 0.", "95%: +0."]);
    let line = "eval jargon.tsv --model m.aggro --against";
    folder
        .run(line)
        .prints(&["baseline", "95%: +0.", "they part on", "zorblax", "--json"]);
    let figures = folder.run(&format!("{line} --json")).json();
    assert!(figures["difference"]["interval"]["low"].as_f64().unwrap() > 0.5);
    assert!(figures["corrected"].as_u64().unwrap() > 0);
    folder
        .run("eval jargon.tsv --model m.aggro")
        .says(&["the model remembers the labels"]);
    assert_eq!(figures["disagreements"][0]["answer"], "aggressive");
    folder
        .run(&format!("{line} m.aggro"))
        .prints(&["+0.000", "part on 0 of"]);

    folder.run("train best tweets.tsv --from m.aggro --out n.aggro");
    let summary = folder.run("inspect n.aggro --json").json();
    assert_ne!(summary["details"]["base"]["kind"], "adapted");
    folder
        .run("train best tweets.tsv --from-scratch --epochs 1 --out s.aggro")
        .says(&["blend"]);
    folder.run("train bigru tweets.tsv --from s.aggro --epochs 1 --out b.aggro");
    folder
        .exits(2, "train best tweets.tsv --from m.aggro --out m.aggro")
        .says(&["replace an input"]);
}

#[test]
fn a_later_file_corrects_an_earlier_one() {
    let folder = Folder::new();
    folder.write(
        "old.csv",
        "text,label\neres un idiota,aggressive\nhola,not-aggressive\n",
    );
    folder.write("new.jsonl", r#"{"text": "eres un idiota", "label": 0}"#);
    folder
        .run("train best old.csv new.jsonl --out m.aggro")
        .says(&["3 tweets"]);
    let answer = &folder.run("predict old.csv --model m.aggro").json_lines()[0];
    assert!(answer["label"] == "not-aggressive" && answer["corrected"] == true);
    folder
        .exits(2, "train best old.csv new.jsonl --out new.jsonl")
        .says(&["replace an input"]);
    folder.write("topics.csv", "text,label\ngol,sport\nvoto,politics\n");
    folder.write("bits.csv", "text,label\nidiota,1\nhola,0\n");
    folder
        .exits(1, "train best bits.csv topics.csv --out m.aggro")
        .says(&["topics.csv", "same labels"]);
}

#[test]
fn a_picked_table_is_read_back_once_it_is_filled_in() {
    let folder = Folder::new();
    folder
        .run("pick tweets.tsv tweets.tsv --rows 30 --out picked.csv")
        .says(&["picked 30 of 798"]);
    let table = String::from_utf8(folder.read("picked.csv")).unwrap();
    assert_eq!(table, folder.run("pick tweets.tsv --rows 30").stdout);
    folder.write(
        "picked.csv",
        table
            .replacen(",\r\n", ",1\r\n", 15)
            .replace(",\r\n", ",0\r\n"),
    );
    folder
        .run("train best picked.csv --out m.aggro")
        .says(&["30 tweets"]);
    assert_eq!(
        folder.run("eval picked.csv --model m.aggro --json").json()["accuracy"],
        1.0
    );
    folder
        .exits(2, "pick tweets.tsv --rows 3 --out tweets.tsv")
        .says(&["replace an input"]);

    let filled = folder.read("picked.csv");
    folder
        .exits(2, "pick tweets.tsv --rows 3 --out picked.csv")
        .says(&["replace labels"]);
    assert_eq!(folder.read("picked.csv"), filled);
    folder
        .exits(2, "pick tweets.tsv --rows 3 --out picked.xlsx")
        .says(&["is CSV"]);

    folder.write("formula.txt", "=1+1 idiota\n");
    folder
        .run("pick formula.txt --rows 5")
        .prints(&[",'=1+1 idiota,"]);
}

#[test]
fn a_picked_text_keeps_its_correction_whatever_it_holds() {
    let folder = Folder::new();
    folder.write(
        "in.txt",
        "@ana saluda a \u{2066}@luis\u{2069}\nbuenos\tdías; =)\n",
    );
    let line = "pick in.txt --rows 2 --out picked.csv";
    folder.run(line);
    folder.run(line);
    let table = String::from_utf8(folder.read("picked.csv")).unwrap();
    folder.write("picked.csv", table.replace(",\r\n", ",1\r\n"));
    folder.run("train best picked.csv --out m.aggro");
    let answers = folder.run("predict in.txt --model m.aggro").json_lines();
    assert!(
        answers
            .iter()
            .map(|answer| &answer["corrected"])
            .eq([true, true])
    );
}

#[test]
fn distil_passes_on_what_a_teacher_knows() {
    let folder = with_jargon();
    folder.run("train best jargon.tsv --out teacher.aggro");
    let line = "distil jargon.tsv --teacher teacher.aggro --out";
    folder
        .run(&format!("{line} m.aggro"))
        .says(&["teacher's verdicts", "95%: +0."]);
    folder.write("new.txt", "zorblax ya llegamos\nya llegamos\n");
    let answers = folder.run("predict new.txt --model m.aggro").json_lines();
    assert!(answers[0]["label"] == "1" && answers[1]["label"] == "0");
    folder
        .exits(2, &format!("{line} teacher.aggro"))
        .says(&["replace an input"]);
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let folder = Folder::new();
    for (options, phrase) in [
        ("ngram tweets.tsv --fine-tune", "it is for best"),
        (
            "best tweets.tsv --fine-tune --from-scratch",
            "cannot be used",
        ),
        ("best tweets.tsv --from m.aggro --epochs 2", "--fine-tune"),
        ("best tweets.tsv --labels a --labels b", "more --labels"),
    ] {
        folder.exits(2, &format!("cv {options}")).says(&[phrase]);
    }
}
