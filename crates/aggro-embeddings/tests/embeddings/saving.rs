use std::ops::ControlFlow;
use std::sync::mpsc;

use aggro_embeddings::{Error, Format, TrainSettings, Vectors};
use aggro_progress::{Event, Progress};
use aggro_store::{Reader, Stored, Writer};
use aggro_text::Document;
use proptest::prelude::*;

use crate::support::*;

fn saved(vectors: &Vectors, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    vectors.save(folder.path().join(name)).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn a_cancelled_save_leaves_the_folder_as_it_was() {
    let words: Vec<_> = (0..600).map(|word| format!("w{word}")).collect();
    let rows: Vec<_> = words
        .iter()
        .map(|word| (word.as_str(), [0.5; 1000]))
        .collect();
    let plain = vectors(&rows);
    let mut settings = TrainSettings::subword_skip_gram(100);
    settings.subwords.as_mut().unwrap().buckets = Some(6000);
    let tweets = [Document::Tweet("el gato duerme al sol")];
    let with_subwords = settings
        .fit_documents(&tweets, &Progress::default())
        .unwrap();

    for (vectors, name) in [
        (&plain, "a.vec"),
        (&plain, "a.bin.gz"),
        (&with_subwords, "a.bin"),
    ] {
        for at_the_end in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(name);
            std::fs::write(&path, "earlier").unwrap();
            let (sender, stops) = mpsc::channel();
            let progress = Progress::new(move |event| match event {
                Event::Step(update) if (update.done == update.total) == at_the_end => {
                    sender.send(()).unwrap();
                    ControlFlow::Break(())
                }
                _ => ControlFlow::Continue(()),
            });
            let outcome = vectors.save_with(&path, &progress);
            assert!(
                matches!(outcome, Err(Error::Cancelled(_))),
                "{name}: {outcome:?}"
            );
            assert_eq!(stops.try_iter().count(), 1);
            assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
            assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}

#[test]
fn the_name_chooses_the_format() {
    for (name, has_subwords, format) in [
        ("a.vec", false, Format::Text),
        ("a", false, Format::Text),
        ("a.BIN.gz", false, Format::Word2VecBinary),
        ("a.bin", true, Format::FastTextBinary),
        ("a.model", true, Format::FastTextBinary),
    ] {
        assert_eq!(
            Format::for_saving(name, has_subwords).unwrap(),
            format,
            "{name}"
        );
    }
}

#[test]
fn word2vec_binary_is_byte_for_byte_what_the_c_tool_writes() {
    let expected = [&b"1 1\nsol "[..], &0.5f32.to_le_bytes(), b"\n"].concat();
    assert_eq!(saved(&vectors(&[("sol", [0.5])]), "a.bin"), expected);
}

#[test]
fn subwords_survive_a_save_and_a_load() {
    let original = read(fixture("fasttext.bin")).unwrap();
    for name in ["a.bin", "a.bin.gz", "a"] {
        let loaded = read(saved(&original, name)).unwrap();
        assert_same_rows(&loaded, &original);
        assert_eq!(
            loaded.vector("ñoño").unwrap(),
            original.vector("ñoño").unwrap()
        );
    }
}

#[test]
fn a_refused_save_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let with_subwords = read(fixture("fasttext.bin")).unwrap();
    for name in ["a.vec", "a.TXT", "a.vec.gz"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "earlier").unwrap();
        assert!(matches!(
            with_subwords.save(&path),
            Err(Error::SubwordsWouldBeLost { .. })
        ));
        let phrase = vectors(&[("two words", [1.0])]);
        assert!(matches!(
            phrase.save(&path),
            Err(Error::UnwritableWord { .. })
        ));
        assert_eq!(std::fs::read(&path).unwrap(), b"earlier");
    }
    let plain = with_subwords.without_subwords();
    assert_eq!(read(saved(&plain, "a.vec")).unwrap(), plain);
}

#[test]
fn a_model_file_holds_vectors_exactly() {
    for name in ["fasttext.bin", "glove.txt"] {
        let original = read(fixture(name)).unwrap();
        let bytes = aggro_store::to_bytes(&original).unwrap();
        assert_eq!(
            aggro_store::from_bytes::<Vectors>(&bytes).unwrap(),
            original
        );
    }
}

/// The stored form of one word of two dimensions, with sizes that need not agree.
struct Sizes {
    values: usize,
    buckets: usize,
    bucket_values: usize,
}

impl Stored for Sizes {
    fn store(&self, out: &mut Writer) {
        out.value("dimensions", &2);
        out.strings("words", ["sol"]);
        out.array("values", &vec![1f32; self.values]);
        out.value(
            "ngrams",
            &serde_json::json!({"shortest": 3, "longest": 5, "buckets": self.buckets}),
        );
        out.array("buckets", &vec![1f32; self.bucket_values]);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        Err(from.invalid("only ever written"))
    }
}

#[test]
fn a_model_file_with_inconsistent_sizes_is_refused() {
    let loads = |values, buckets, bucket_values| {
        let bytes = aggro_store::to_bytes(&Sizes {
            values,
            buckets,
            bucket_values,
        })
        .unwrap();
        aggro_store::from_bytes::<Vectors>(&bytes).is_ok()
    };
    assert!(loads(2, 3, 6));
    assert!(!loads(3, 3, 6) && !loads(2, 3, 5) && !loads(2, 0, 0) && !loads(2, usize::MAX, 6));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_words_and_values_come_back_exactly(
        rows in prop::collection::btree_map("[^ \n]{1,6}", (-2f32..2.0, any::<f32>(), -1e-3f32..1e-3), 0..8),
    ) {
        let rows: Vec<_> = rows.iter().map(|(word, row)| (word.as_str(), <[f32; 3]>::from(*row))).collect();
        let original = vectors(&rows);
        for name in ["a.vec", "a.bin", "a.vec.gz"] {
            prop_assert_eq!(&read(saved(&original, name)).unwrap(), &original);
        }
    }
}
