//! Reading vector files.

mod binary;
mod fasttext;
mod header;
mod number;
mod rows;
mod source;
mod text;

use std::path::Path;

use aggro_progress::Progress;
use serde::{Deserialize, Serialize};

pub(crate) use self::fasttext::MAGIC as FASTTEXT_MAGIC;
use self::rows::Rows;
use self::source::Source;
use crate::{Error, Vectors};

/// How much of a vector file to keep. The file is streamed, so rows that are left out cost no memory.
///
/// ```no_run
/// use aggro_embeddings::ReadOptions;
/// use aggro_progress::Progress;
///
/// let mut options = ReadOptions::default();
/// options.limit = Some(200_000);
/// let vectors = options.read("cc.es.300.vec.gz", &Progress::default())?;
/// # Ok::<(), aggro_embeddings::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Stop once this many words are kept. Vector files list frequent words first.
    pub limit: Option<usize>,
    /// Keep the subword table of a fastText `.bin`, which serves words that have no row. The default
    /// is `true`. With 2 million buckets of 300 dimensions the table takes 2.4 GB, whatever the limit.
    /// The words that are kept get the same vectors either way.
    pub subwords: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            limit: None,
            subwords: true,
        }
    }
}

impl ReadOptions {
    /// Reads a file in any of the formats of [`Vectors::read`]. Rows that cannot be used are
    /// reported to `progress` in a notice, and counted in [`Vectors::skipped`].
    pub fn read(&self, path: impl AsRef<Path>, progress: &Progress) -> Result<Vectors, Error> {
        self.read_where(path, |_| true, progress)
    }

    /// Like [`read`](Self::read), for the words that `wanted` accepts. The values of the other
    /// rows are not parsed.
    pub fn read_where(
        &self,
        path: impl AsRef<Path>,
        mut wanted: impl FnMut(&str) -> bool,
        progress: &Progress,
    ) -> Result<Vectors, Error> {
        let path = path.as_ref();
        let mut source = Source::open(path, progress)?;
        let mut rows = Rows::new(self.limit, &mut wanted);
        if fasttext::starts(source.peek()?) {
            fasttext::read(&mut source, &mut rows, self.subwords)?;
        } else {
            text::read(&mut source, &mut rows)?;
        }
        source.finish()?;
        let vectors = rows.vectors;
        if vectors.skipped.unusable() > 0 {
            progress.notice(&format!("{}: {}", path.display(), vectors.skipped));
        }
        Ok(vectors)
    }
}

impl Vectors {
    /// Reads fastText `.vec` or `.bin`, word2vec text or binary, or GloVe, gzipped or not.
    ///
    /// The content tells the format, not the name. [`skipped`](Self::skipped) counts the rows that
    /// could not be used, and [`ReadOptions`] reads a part of a large file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        ReadOptions::default().read(path, &Progress::default())
    }
}
