use aggro_pretrained::{Config, Error, ErrorKind, Family};
use serde_json::{Value, json};

use crate::{IMITATIONS, assert_fails, expected, fixture, open};

fn read(fields: Value) -> Result<Config, Error> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("\u{feff}{fields}");
    std::fs::write(folder.path().join("config.json"), text).unwrap();
    Config::read(&open(&folder))
}

#[test]
fn positions_start_where_transformers_starts_them() {
    for name in IMITATIONS {
        let config = Config::read(&open(fixture(name))).unwrap();
        let offset: usize = expected(name, "position_offset");
        assert_eq!(config.position_offset, offset, "{name}");
        assert_eq!(config.most_tokens(), 16 - offset, "{name}");
    }
    let config = read(json!({ "model_type": "roberta", "pad_token_id": 4 }));
    assert_eq!(config.unwrap().position_offset, 5);
}

#[test]
fn the_model_type_tells_the_family_or_else_the_architectures() {
    let families = [
        ("bert", "BertModel", Family::Bert),
        ("roberta", "RobertaForMaskedLM", Family::Roberta),
        ("xlm-roberta", "XLMRobertaModel", Family::XlmRoberta),
        ("camembert", "CamembertForMaskedLM", Family::Camembert),
    ];
    for (name, class, family) in families {
        let by_type = read(json!({ "model_type": name, "architectures": ["Other"] })).unwrap();
        assert_eq!(by_type.family, family);
        assert_eq!(read(json!({ "architectures": [class] })).unwrap(), by_type);
    }
}

#[test]
fn anything_else_is_refused_by_name() {
    let refused = [
        (json!({ "model_type": "distilbert" }), "distilbert"),
        (json!({ "model_type": "xlm-roberta-xl" }), "xlm-roberta-xl"),
        (json!({ "architectures": ["ElectraModel"] }), "ElectraModel"),
        (json!({ "architectures": ["XLMRobertaXLModel"] }), "XLModel"),
        (json!({ "architectures": 3 }), "architectures is 3"),
        (json!({}), "model_type is missing"),
        (json!([]), "config.json"),
    ];
    for (fields, words) in refused {
        assert_fails(read(fields), ErrorKind::Encoder, words);
    }
    let fields = [
        ("hidden_act", json!("relu")),
        ("position_embedding_type", json!("relative_key")),
        ("is_decoder", json!(true)),
        ("pad_token_id", json!(-1)),
        ("max_position_embeddings", json!(4)),
        ("vocab_size", json!(u64::MAX)),
        ("num_attention_heads", json!(7)),
        ("layer_norm_eps", json!(0)),
    ];
    for (field, value) in fields {
        let outcome = read(json!({ "model_type": "roberta", field: value }));
        assert_fails(outcome, ErrorKind::Encoder, field);
    }
}

#[test]
fn a_stored_configuration_with_no_family_is_bert() {
    let older: Config = serde_json::from_str(r#"{"max_position_embeddings":64}"#).unwrap();
    assert_eq!((older.family, older.most_tokens()), (Family::Bert, 62));

    let config = read(json!({ "model_type": "xlm-roberta" })).unwrap();
    assert_eq!(config, serde_json::from_value(json!(config)).unwrap());
}
