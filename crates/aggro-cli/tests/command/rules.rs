//! `rules`, and the verdicts that they decide.

use serde_json::{Value, json};

use crate::Folder;

fn rules_of(folder: &Folder, model: &str) -> Value {
    folder.run(&format!("inspect {model} --json")).json()["rules"].take()
}

#[test]
fn rules_are_saved_listed_obeyed_and_removed() {
    let folder = Folder::new();
    folder.write("denied.txt", b"\r\n caf\xe9 de olla \r\npan dulce\r\n");
    folder.write("allowed.txt", "\u{feff}pendejo\n");
    folder
        .run("rules --allow idiota --deny lunes --deny martes --deny-file denied.txt --encoding latin1 --out a.aggro")
        .says(&["1 allowed, 4 denied"]);
    folder
        .run("inspect a.aggro")
        .prints(&["allowed", "idiota", "denied", "café de olla"]);

    folder.write(
        "in.txt",
        "idiota\nun CAFE DE OLLA\nidiota, eres un pinche imbécil\n",
    );
    let answers = folder.run("predict in.txt --model a.aggro").json_lines();
    let decided = answers
        .iter()
        .map(|answer| json!([answer["label"], answer["rule"]]));
    assert_eq!(
        decided.collect::<Value>(),
        json!([
            ["not-aggressive", {"allowed": "idiota"}],
            ["aggressive", {"denied": "café de olla"}],
            ["aggressive", null],
        ])
    );

    folder.run("rules --model a.aggro --remove idiota --remove lunes --allow martes --allow-file allowed.txt --out b.aggro");
    assert_eq!(
        rules_of(&folder, "b.aggro"),
        json!([{"denied": "café de olla"}, {"denied": "pan dulce"}, {"allowed": "martes"}, {"allowed": "pendejo"}])
    );
}

#[test]
fn a_rule_that_cannot_work_is_refused_and_nothing_is_saved() {
    let folder = Folder::with_pan();
    folder.run("train ngram pan --out feeds.aggro");
    folder.write("dots.txt", "hola\n...\n");
    folder.write("latin.txt", b"hola\ncaf\xe9\n");
    for (code, options, phrases) in [
        (2, "--quiet", &["--allow", "--deny"][..]),
        (2, "--allow hola --deny hola", &["both allowed and denied"]),
        (2, "--remove hola", &["no rule for \"hola\""]),
        (1, "--deny ...", &["\"...\"", "no word"]),
        (1, "--deny-file dots.txt", &["dots.txt", "\"...\""]),
        (1, "--allow-file latin.txt", &["latin.txt", "line 2"]),
        (1, "--allow-file absent.txt", &["absent.txt"]),
        (1, "--deny hola --model feeds.aggro", &["profiler"]),
    ] {
        folder
            .exits(code, &format!("rules --out m.aggro {options}"))
            .says(phrases);
        assert!(!folder.path("m.aggro").exists());
    }
}
