//! Saving, loading, and every way in which a file can be wrong.

use std::collections::HashMap;
use std::{fs, io};

use aggro_store::{
    Error, Problem, Reader, Stored, Writer, check_writable, from_bytes, load, save, to_bytes,
    write_atomically,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug, Default, PartialEq)]
struct Sample {
    settings: HashMap<String, f32>,
    weights: Vec<f32>,
    keys: Vec<u64>,
    words: Vec<String>,
    parts: Vec<Option<Sample>>,
}

impl Stored for Sample {
    fn store(&self, out: &mut Writer) {
        out.value("settings", &self.settings);
        out.array("weights", &self.weights);
        out.array("keys", &self.keys);
        out.strings("words", &self.words);
        out.part("parts", &self.parts);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        Ok(Self {
            settings: from.value("settings")?,
            weights: from.array("weights")?,
            keys: from.array("keys")?,
            words: from.strings("words")?,
            parts: from.part("parts")?,
        })
    }
}

/// Stores whatever its function writes.
struct Raw(fn(&mut Writer));

impl Stored for Raw {
    fn store(&self, out: &mut Writer) {
        self.0(out);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, Error> {
        from.strings("words").map(|_| Self(|_| ()))
    }
}

fn sample() -> Sample {
    Sample {
        settings: (0..8).map(|n| (n.to_string(), n as f32 / 10.0)).collect(),
        weights: vec![0.1, -2.5, f32::MAX],
        keys: vec![u64::MAX, 0],
        words: ["año", "", "a\nb"].map(String::from).into(),
        parts: vec![None, Some(Sample::default())],
    }
}

#[test]
fn a_saved_model_loads_equal_and_saves_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.aggro");
    save(&path, &sample()).unwrap();
    let loaded: Sample = load(&path).unwrap();
    assert_eq!(loaded, sample());
    assert_eq!(to_bytes(&loaded).unwrap(), fs::read(&path).unwrap());
}

#[test]
fn any_safetensors_reader_opens_the_file() {
    let bytes = to_bytes(&sample()).unwrap();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    let weights = file.tensor("weights").unwrap();
    assert_eq!(weights.shape(), [3]);
    assert_eq!(weights.data()[..4], 0.1_f32.to_le_bytes());
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let bytes = to_bytes(&sample()).unwrap();
    for place in 0..bytes.len() {
        assert!(from_bytes::<Sample>(&bytes[..place]).is_err(), "{place}");
        let mut altered = bytes.clone();
        altered[place] ^= 1;
        assert!(from_bytes::<Sample>(&altered).is_err(), "{place}");
    }
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.aggro");
    let message = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let message = load::<Sample>(&path).unwrap_err().to_string();
        assert!(message.contains("model.aggro"), "{message}");
        message
    };
    let mut bytes = to_bytes(&sample()).unwrap();
    assert!(message(&bytes[..bytes.len() - 1]).contains("damaged"));
    assert!(message(b"text,label\nhola,0\n").contains("not an aggro-profile model"));
    assert!(message(&to_bytes(&Raw(|_| ())).unwrap()).contains("`settings` is missing"));

    let field = br#"format_version\":"#;
    let start = bytes.windows(field.len()).position(|at| at == field);
    bytes[start.unwrap() + field.len()] = b'9';
    assert!(message(&bytes).contains("format version 9"));
}

#[test]
fn parts_nested_too_deep_are_refused() {
    let nested = |levels| {
        let model = (0..levels).fold(Sample::default(), |inner, _| Sample {
            parts: vec![Some(inner)],
            ..Sample::default()
        });
        from_bytes::<Sample>(&to_bytes(&model).unwrap())
    };
    // A level is three parts: the list, its item and the option's content.
    assert!(nested(10).is_ok());
    let error = nested(11).unwrap_err();
    assert!(matches!(error.problem(), Problem::Invalid(why) if why.contains("32 deep")));
}

#[test]
fn inconsistent_contents_behind_a_good_checksum_are_refused() {
    let splits_a_letter = Raw(|out| {
        out.array("words.text", "ñ".as_bytes());
        out.array("words.lengths", &[1_u32, 1]);
    });
    assert!(from_bytes::<Raw>(&to_bytes(&splits_a_letter).unwrap()).is_err());
    let false_count = Raw(|out| out.value("count", &usize::MAX));
    assert!(from_bytes::<Vec<Sample>>(&to_bytes(&false_count).unwrap()).is_err());
}

#[test]
fn a_name_stored_twice_is_refused() {
    let twice = Raw(|out| (0..2).for_each(|n| out.value("n", &n)));
    let error = to_bytes(&twice).unwrap_err();
    assert!(matches!(error.problem(), Problem::Unstorable(_)));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.aggro");
    fs::write(&path, "old").unwrap();
    check_writable(&path).unwrap();
    let outcome = write_atomically(&path, |file| {
        file.write_all(&[0; 100_000])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(outcome.is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn folders_and_missing_folders_are_not_writable() {
    let folder = tempfile::tempdir().unwrap();
    assert!(check_writable(folder.path()).is_err());
    assert!(check_writable(folder.path().join("missing/")).is_err());
    assert!(check_writable(folder.path().join("missing/model.aggro")).is_err());
}

#[cfg(unix)]
#[test]
fn permissions_are_ordinary_and_survive_a_save_through_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [plain, model, link] = ["plain", "model", "link"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    save(&model, &Sample::default()).unwrap();
    assert_eq!(mode(&model), mode(&plain));

    fs::set_permissions(&model, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&model, &link).unwrap();
    save(&link, &sample()).unwrap();
    assert_eq!(mode(&model), 0o640);
    assert_eq!(load::<Sample>(&model).unwrap(), sample());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_contents_come_back(
        words in prop::collection::vec(".*", 0..8),
        keys in prop::collection::vec(any::<u64>(), 0..8),
        setting in prop::num::f32::NORMAL,
    ) {
        let settings = HashMap::from([("setting".to_owned(), setting)]);
        let model = Sample { words, keys, settings, ..Sample::default() };
        prop_assert_eq!(from_bytes::<Sample>(&to_bytes(&model).unwrap()).unwrap(), model);
    }
}

#[test]
fn shared_arrays_point_into_the_loaded_file_and_start_on_cache_lines() {
    use aggro_store::Shared;

    #[derive(Debug, PartialEq)]
    struct Tables([Shared<i8>; 2], Shared<f32>);

    impl Stored for Tables {
        fn store(&self, out: &mut Writer) {
            out.array("a", &[1u8, 2, 3]);
            out.shared("b", &self.0[0]);
            out.shared("c", &self.0[1]);
            out.shared("d", &self.1);
        }

        fn restore(from: &Reader<'_>) -> Result<Self, Error> {
            assert!(
                from.has_array("a") && !from.has_array("e") && from.shared::<f32>("b").is_err()
            );
            Ok(Self(
                [from.shared("b")?, from.shared("c")?],
                from.shared("d")?,
            ))
        }
    }

    let tables = Tables(
        [vec![-3; 128].into(), vec![5; 64].into()],
        vec![0.5; 3].into(),
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tables.aggro");
    aggro_store::save(&path, &tables).unwrap();
    let loaded: Tables = aggro_store::load(&path).unwrap();
    let copied: Tables = aggro_store::from_bytes(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!((&loaded, &copied), (&tables, &tables));
    assert_eq!(loaded.0[0].as_ptr_range().end, loaded.0[1].as_ptr());
    for table in loaded.0.iter().chain(&copied.0) {
        assert_eq!(table.as_ptr().addr() % 64, 0);
    }
}
