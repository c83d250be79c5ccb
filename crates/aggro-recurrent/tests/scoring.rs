//! Scoring, which needs no backend. Nothing here may start rayon's pool.

use aggro_learn::{Context, Examples, Scores};
use aggro_recurrent::{BiGruInputs, BiGruModel, BiGruSettings, Device, HierarchicalModel};
use aggro_store::{Reader, Stored, Writer, from_bytes, load, to_bytes};
use aggro_text::Document;

/// The network in a whole model's file.
struct Classifier<M>(M);

impl<M: Stored> Stored for Classifier<M> {
    fn store(&self, out: &mut Writer) {
        out.part("classifier", &self.0);
    }

    fn restore(from: &Reader<'_>) -> Result<Self, aggro_store::Error> {
        from.part("classifier").map(Self)
    }
}

fn fixture<M: Stored>(name: &str) -> M {
    let path = format!(
        "{}/../../tests/fixtures/{name}.aggro",
        env!("CARGO_MANIFEST_DIR")
    );
    let Classifier(model) = load(path).unwrap();
    model
}

#[test]
fn the_parts_of_a_tweet_score_after_it_as_they_do_alone() {
    let whole = "¡feliz año!\nqué bonita 🌹 … ERES un idiota, idiotota &amp; ya.Cállate y lárgate";
    let edges = whole.char_indices().map(|(at, _)| at).chain([whole.len()]);
    let edges: Vec<_> = edges.collect();
    for name in ["bigru", "characters", "subwords-categories"] {
        let model: BiGruModel = fixture(name);
        for (place, &start) in edges.iter().enumerate() {
            for &end in &edges[place..] {
                let documents = ["hola", whole, &whole[start..end]].map(Document::Tweet);
                assert_eq!(
                    model.scores(&documents)[2],
                    model.scores(&documents[2..])[0],
                    "{documents:?}"
                );
            }
        }
    }
}

fn check<M: Stored>(name: &str, scores: fn(&M, &[Document<'_>]) -> Scores) {
    let model = fixture(name);
    let again = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    let [first, second] = ["cállate, inútil", "qué bonito día"].map(|text| [Document::Tweet(text)]);
    assert_eq!(scores(&model, &first), scores(&again, &first));
    assert_ne!(scores(&model, &first), scores(&model, &second));
    assert_eq!(scores(&model, &[Document::Tweet("")]).len(), 1);
    assert!(scores(&model, &[]).is_empty());
}

#[test]
fn released_files_score_a_tweet_without_the_thread_pool() {
    check("bigru", BiGruModel::scores);
    check("characters", BiGruModel::scores);
    check("hierarchical", HierarchicalModel::scores);
    let is_first = rayon::ThreadPoolBuilder::new().build_global().is_ok();
    assert!(is_first, "the pool was running");

    if !cfg!(feature = "cpu") && !Device::Cpu.is_built() {
        let examples = Examples::new(["a", "b"].map(Document::Tweet), [0, 1], 2).unwrap();
        let (inputs, context) = (BiGruInputs::default(), Context::default());
        let outcome = BiGruSettings::default().fit(&examples, inputs, Device::Cpu, &context);
        assert!(outcome.unwrap_err().to_string().contains("`cpu`"));
    }
}
