//! What applications may need of the lower crates. The rest of those is no part of this library.

/// Pretrained encoders, and the settings of [`BertConfig`](crate::BertConfig).
pub mod bert {
    pub use aggro_bert::{BertSettings, FEED_ENCODER, MAX_CHUNKS, MAX_RANK, Pooling, Source};
    #[cfg(feature = "download")]
    pub use aggro_model_large::ENCODER as LARGE_ENCODER;
}

/// Reading tweets and feeds.
pub mod corpus {
    pub use aggro_corpus::{
        Account, Annotations, Category, Corpus, Encoding, Error, Feed, Feeds, Format, Line, Lines,
        MAX_COLUMNS, MAX_EXPANSION, MAX_JSON_DEPTH, MAX_JSON_TABLE_BYTES, MAX_RECORD_BYTES,
        MAX_WORKBOOK_BYTES, Meaning, Message, Messages, ReadOptions, Record, Records, Time, Tweets,
        encode_labels, pan,
    };
    pub use aggro_learn::{MAX_CATEGORIES, MAX_FOLDS};

    // The readers must refuse what no model could learn, and nothing else.
    const _: () = assert!(aggro_corpus::MAX_CATEGORIES == MAX_CATEGORIES);
}

/// Reading, training and saving word vectors.
pub mod embeddings {
    pub use aggro_embeddings::{
        Error, Format, MAX_DIMENSIONS, Method, Neighbor, ReadOptions, Skipped, SubwordSettings,
        TrainSettings, Trainer, Vectors,
    };
}

/// The settings of [`NgramConfig`](crate::NgramConfig) and [`HandcraftedConfig`](crate::HandcraftedConfig).
pub mod linear {
    pub use aggro_linear::{
        Family, Frequency, HandcraftedSettings, MAX_ORDER, NgramGroup, NgramSettings, SvmSettings,
        Unit, UnknownFamily,
    };
}

/// The tagger and the lexicons that some models read.
pub mod linguistics {
    pub use aggro_linguistics::{
        EmoticonLexicon, Error, PolarityLexicon, Tagger, TaggerSettings, Treebank,
    };
}

/// The parts of an [`Evaluation`](crate::Evaluation) and of a [`Report`](crate::Report).
pub mod metrics {
    pub use aggro_metrics::{ClassScores, Interval, OperatingPoint, ReliabilityBin};
}

/// Following and cancelling long work.
pub mod progress {
    pub use aggro_progress::{
        CHECKPOINT_EXTENSION, Cancelled, Event, Progress, Update, remove_checkpoints,
    };
}

/// The settings of [`BiGruConfig`](crate::BiGruConfig) and [`HierarchicalConfig`](crate::HierarchicalConfig).
pub mod recurrent {
    pub use aggro_recurrent::{BiGruSettings, HierarchicalSettings, Unit};
}

/// Model files.
pub mod store {
    pub use aggro_store::{
        Error, FORMAT_VERSION, MAX_MODEL_BYTES, Problem, check_writable, is_model_file,
        write_atomically,
    };
}

/// Text as the models read it.
pub mod text {
    pub use aggro_text::{
        Case, Document, Kind, MENTION_TOKEN, Token, Tokenizer, Tokens, URL_TOKEN, Unmasker, fold,
        has_content, normalize, sentences,
    };
}
