//! What the fuzz targets share.

use std::io::Write;

use tempfile::NamedTempFile;

/// A tweet with every kind of token, a disguised word and a stretched one.
pub const TWEET: &str = "RT @ana: the goats climbed a nice wall :) ¡¡CÁLLATE yaaaa, 1d10t4!! #lunes 😡 ½ https://t.co/a";

/// The readers take paths, so that their errors can name the file.
pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}
