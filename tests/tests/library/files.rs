//! Model files: old ones, damaged ones, and those of the other role.

use std::fs;

use crate::models::{KINDS, fixture, probes};
use aggro_linear::NgramModel;
use aggro_profile::{Detector, ErrorKind, Model, Profiler};
use aggro_store::Writer;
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
            let categories = answer.categories().map(|each| ("categories", each));
            for (key, (name, probability)) in answer
                .probabilities()
                .map(|each| ("probabilities", each))
                .chain(categories)
            {
                let expected = saved[key][name].as_f64().unwrap();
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

#[test]
fn a_whole_file_with_wrong_contents_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("forged.aggro");
    let ngram = fs::read(fixture("ngram.aggro")).unwrap();
    let ngram: NgramModel = aggro_store::read_with(&ngram, |from| from.part("classifier")).unwrap();
    for (key, forged, cause) in [
        ("labels.counts", json!([1]), "inconsistent"),
        ("labels.aggressive", json!([2]), "does not match"),
        ("categories.names", json!(["threat"]), "does not match"),
        ("classifier.kind", json!("bigru"), "classifier"),
        ("classifier.kind", json!("oracle"), "upgrade"),
    ] {
        let mut values = json!({
            "use": {"role": "detector"}, "unmasks": false, "threshold": 0.5, "classifier.kind": "ngram",
            "labels.names": ["a", "b"], "labels.counts": [1, 1], "labels.aggressive": [1],
            "calibration": {"slopes": [1], "offsets": [0, 0]},
        });
        values[key] = forged;
        let store = |out: &mut Writer| {
            values
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, value)| out.value(key, value));
            out.part("classifier", &ngram);
        };
        aggro_store::save_with(&path, store).unwrap();
        assert_refused(Detector::load(&path), &["forged.aggro", cause]);
        assert_eq!(
            Detector::load(&path).unwrap_err().kind(),
            ErrorKind::InvalidModel
        );
    }
}
