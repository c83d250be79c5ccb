//! Model files: old ones, damaged ones, and those of the other role.

use std::fs;

use crate::models::{KINDS, fixture, probes};
use aggro_profile::store::{self, Reader, Stored, Writer};
use aggro_profile::{Detector, Model, Profiler};
use serde_json::{Value, json};

use crate::assert_refused;

#[test]
fn saved_files_of_every_kind_still_give_their_answers() {
    for kind in KINDS {
        let model = Model::load(fixture(&format!("{kind}.aggro"))).unwrap();
        let saved = fs::read(fixture(&format!("{kind}.json"))).unwrap();
        let saved: Vec<Value> = serde_json::from_slice(&saved).unwrap();
        let answers = model.predict(&probes(&model)).unwrap();
        assert_eq!(answers.len(), saved.len());
        for (answer, saved) in answers.iter().zip(saved) {
            assert_eq!(answer.label(), saved["label"].as_str(), "{kind}");
            for (label, probability) in answer.probabilities() {
                let expected = saved["probabilities"][label].as_f64().unwrap();
                assert!((f64::from(probability) - expected).abs() < 1e-3, "{kind}");
            }
        }
    }
}

#[test]
fn a_cut_or_altered_file_of_any_kind_is_named_and_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("broken.aggro");
    for kind in KINDS {
        let whole = fs::read(fixture(&format!("{kind}.aggro"))).unwrap();
        let mut altered = whole.clone();
        altered[whole.len() / 2] ^= 1;
        for bytes in [&whole[..whole.len() / 2], &altered] {
            fs::write(&path, bytes).unwrap();
            assert_refused(Model::load(&path), &["broken.aggro", "damaged"]);
        }
    }
}

#[test]
fn a_file_of_the_other_role_says_how_to_load_it() {
    assert_refused(
        Detector::load(fixture("best.aggro")),
        &["best.aggro", "`Profiler`"],
    );
    assert_refused(
        Profiler::load(fixture("ngram.aggro")),
        &["ngram.aggro", "`Detector`"],
    );
}

/// A detector's file whose checksum is good and whose kind and aggressive classes are as given.
struct Forged(&'static str, Value);

impl Stored for Forged {
    fn store(&self, out: &mut Writer) {
        out.value("use", &json!({"role": "detector"}));
        out.value("labels.names", &["a", "b"]);
        out.value("labels.counts", &[1, 1]);
        out.value("labels.aggressive", &self.1);
        out.value("classifier.kind", self.0);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, store::Error> {
        Err(from.invalid("it is only ever written"))
    }
}

#[test]
fn a_whole_file_with_wrong_contents_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("forged.aggro");
    for (forged, cause) in [
        (Forged("ngram", json!([2])), "inconsistent"),
        (Forged("ngram", json!([1])), "missing"),
        (Forged("oracle", json!([1])), "upgrade"),
    ] {
        store::save(&path, &forged).unwrap();
        assert_refused(Detector::load(&path), &["forged.aggro", cause]);
    }
}
