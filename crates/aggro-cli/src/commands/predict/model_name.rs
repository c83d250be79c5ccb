//! Tells the model that answered from any other.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::thread;

use aggro_profile::Model;
use xxhash_rust::xxh3::Xxh3;

/// Its name or kind, and after `@` the start of its file's hash, or the release that embeds it.
pub fn model_name(model: &Model, file: Option<&Path>) -> String {
    name(model, file.map(hash))
}

/// The model that `load` gives, and its name. Its `file` is hashed meanwhile.
pub fn named<E>(
    file: Option<&Path>,
    load: impl FnOnce() -> Result<Model, E>,
) -> Result<(Model, String), E> {
    // It is not waited for if the file is no model, however large that is.
    let hashing = file
        .map(Path::to_owned)
        .map(|path| thread::spawn(move || hash(&path)));
    let model = load()?;
    let name = name(&model, hashing.map(|thread| thread.join().ok().flatten()));
    Ok((model, name))
}

fn name(model: &Model, hash: Option<Option<u64>>) -> String {
    let name = (model.metadata().name.clone()).unwrap_or_else(|| model.kind().to_string());
    match hash {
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
