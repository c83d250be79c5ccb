//! The adapter behind `aggro_profile::Detector::large`, and the encoder that it belongs on. Its
//! metadata gives its sources and terms.

/// All of the detector but the encoder.
pub static ADAPTER: &[u8] = include_bytes!("../adapter.aggro");

/// The encoder's name and revision on Hugging Face.
pub const ENCODER: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2@e8f8c211226b894fcb81acc59f3b34ba3efd5f42";

/// The SHA-256 of each of the encoder's files.
pub const HASHES: &[(&str, &str)] = &[
    (
        "config.json",
        "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
    ),
    (
        "tokenizer.json",
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    ),
    (
        "tokenizer_config.json",
        "5036ea374ffedd706e3bef33e2e0d6953cb868ef8a490e76e32ba0faa37a6b9b",
    ),
    (
        "model.safetensors",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
];
