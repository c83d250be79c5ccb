use std::collections::BTreeMap;
use std::time::Instant;

use aggro_pretrained::{Config, Files, Source, Tokenizer};
use aggro_progress::Progress;

use crate::{fixture, ids, load, read_json};

fn on_hub(model: &str) -> Files {
    Files::open(&Source::Hub(model.into()), &Progress::default()).unwrap()
}

#[test]
#[ignore = "downloads three tokenisers"]
fn ids_equal_those_of_transformers() {
    let expected: BTreeMap<String, Vec<(String, Vec<u32>)>> = read_json(fixture("published.json"));
    assert_eq!(expected.len(), 3);
    for (model, cases) in expected {
        let files = on_hub(&model);
        let config = Config::read(&files).unwrap();
        assert_eq!(config.most_tokens(), 510);
        let start = Instant::now();
        let tokenizer = Tokenizer::read(&files, &config).unwrap();
        let (read, start) = (start.elapsed(), Instant::now());
        let restored = Tokenizer::parse(tokenizer.json().into(), config.vocab_size).unwrap();
        println!(
            "{model}: read in {read:.2?}, restored in {:.2?}",
            start.elapsed()
        );
        for (text, theirs) in cases {
            assert_eq!(ids(&tokenizer, &text), theirs, "{model}: {text:?}");
            assert_eq!(ids(&restored, &text), theirs, "{model}: {text:?}");
        }
    }
}

#[test]
#[ignore = "downloads 480 MB"]
fn an_encoder_loads_at_a_pinned_commit() {
    let model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    let files = on_hub(&format!("{model}@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"));
    let hash = "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b";
    let table = load(&files.pinned(&[("model.safetensors", hash)]));
    assert_eq!(table.unwrap().len(), 250_037 * 384);
}
