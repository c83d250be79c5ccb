//! Tells the model that answered from any other.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use aggro_profile::Model;
use xxhash_rust::xxh3::Xxh3;

/// Its name or kind, and after `@` the start of its file's hash, or the release that embeds it.
pub fn model_name(model: &Model, file: Option<&Path>) -> String {
    let name = (model.metadata().name.clone()).unwrap_or_else(|| model.kind().to_string());
    match file.map(hash) {
        None => format!("{name}@{}", env!("CARGO_PKG_VERSION")),
        Some(Some(hash)) => format!("{name}@{:08x}", hash >> 32),
        Some(None) => name,
    }
}

/// None for a pipe, which cannot be read again.
fn hash(path: &Path) -> Option<u64> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 16, file), Xxh3::new());
    while let bytes @ [_, ..] = file.fill_buf().ok()? {
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Some(hasher.digest())
}
