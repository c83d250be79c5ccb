//! Saving vectors in formats that gensim and fastText open.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use aggro_progress::{Cancelled, Progress};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::error::excerpt;
use crate::read::FASTTEXT_MAGIC;
use crate::subwords::Subwords;
use crate::{Error, MAX_WORD_BYTES, Vectors};

const VALUES_BETWEEN_REPORTS: usize = 1 << 18;

/// A format that vectors are saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Format {
    /// word2vec's text format, which is also fastText's `.vec`.
    Text,
    /// word2vec's binary format.
    Word2VecBinary,
    /// fastText's `.bin`, the only one that holds subwords.
    FastTextBinary,
}

impl Format {
    /// The format that [`Vectors::save`] chooses. Ask before training, to learn of a wrong name early.
    ///
    /// | Name, before any `.gz` | Without subwords | With subwords |
    /// |---|---|---|
    /// | `.vec`, `.txt` | text | an error |
    /// | `.bin` | word2vec binary | fastText binary |
    /// | any other | text | fastText binary |
    pub fn for_saving(path: impl AsRef<Path>, has_subwords: bool) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = if has_extension(path, "gz") {
            path.with_extension("")
        } else {
            path.to_owned()
        };
        if !has_subwords {
            Ok(if has_extension(&name, "bin") {
                Self::Word2VecBinary
            } else {
                Self::Text
            })
        } else if has_extension(&name, "vec") || has_extension(&name, "txt") {
            Err(Error::SubwordsWouldBeLost {
                path: path.to_owned(),
            })
        } else {
            Ok(Self::FastTextBinary)
        }
    }

    fn can_write(self, word: &str) -> bool {
        let separators: &[char] = if self == Self::FastTextBinary {
            &['\0']
        } else {
            &[' ', '\n']
        };
        (1..=MAX_WORD_BYTES).contains(&word.len()) && !word.contains(separators)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

impl Vectors {
    /// Saves in the format that [`Format::for_saving`] gives for the name, gzipped if it ends in `.gz`.
    ///
    /// The file appears whole or not at all: a failure leaves an earlier file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.save_with(path, &Progress::default())
    }

    /// Like [`save`](Self::save), reporting to `progress`. Cancelling leaves the folder as it was.
    pub fn save_with(&self, path: impl AsRef<Path>, progress: &Progress) -> Result<(), Error> {
        let path = path.as_ref();
        let format = Format::for_saving(path, self.has_subwords())?;
        if let Some(word) = self.words().find(|word| !format.can_write(word)) {
            return Err(Error::UnwritableWord {
                path: path.to_owned(),
                word: excerpt(word.as_bytes()),
            });
        }
        let saved = aggro_store::write_atomically(path, |file: &mut dyn Write| {
            if !has_extension(path, "gz") {
                return self.write(format, file, progress);
            }
            let mut zipped = GzEncoder::new(file, Compression::fast());
            self.write(format, &mut zipped, progress)?;
            zipped.try_finish()
        });
        saved.map_err(|cause| match cause.downcast::<Cancelled>() {
            Ok(cancelled) => cancelled.into(),
            Err(cause) => Error::Io {
                path: path.to_owned(),
                cause,
            },
        })
    }

    fn write(&self, format: Format, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match &self.subwords {
            Some(subwords) => self.write_fasttext(subwords, &mut out, progress)?,
            None => self.write_word2vec(format, &mut out, progress)?,
        }
        out.flush()
    }

    /// A function to call after each of `total` rows. Its error holds [`Cancelled`].
    fn row_reporter(&self, total: usize, progress: &Progress) -> impl FnMut() -> io::Result<()> {
        let interval = VALUES_BETWEEN_REPORTS.div_ceil(self.dimensions);
        let mut done = 0usize;
        move || {
            done += 1;
            if !done.is_multiple_of(interval) && done < total {
                return Ok(());
            }
            progress
                .step("saving vectors", done as u64, total as u64, "")
                .map_err(io::Error::other)
        }
    }

    fn write_word2vec(
        &self,
        format: Format,
        out: &mut impl Write,
        progress: &Progress,
    ) -> io::Result<()> {
        let mut report_row = self.row_reporter(self.len(), progress);
        writeln!(out, "{} {}", self.len(), self.dimensions)?;
        for (word, row) in self.words().zip(self.values.chunks_exact(self.dimensions)) {
            out.write_all(word.as_bytes())?;
            if format == Format::Text {
                row.iter().try_for_each(|value| write!(out, " {value:?}"))?;
            } else {
                out.write_all(b" ")?;
                write_floats(out, row)?;
            }
            out.write_all(b"\n")?;
            report_row()?;
        }
        Ok(())
    }

    /// Writes version 12. What only further training needs is not kept in `Vectors`, so the other
    /// settings are fastText's defaults, a word's count is its rank from the end, and the output
    /// matrix is zeros.
    fn write_fasttext(
        &self,
        subwords: &Subwords,
        out: &mut impl Write,
        progress: &Progress,
    ) -> io::Result<()> {
        let (words, dimensions, ngrams) = (self.len(), self.dimensions, subwords.ngrams);
        let (version, window, epochs, min_count, negatives, word_ngrams) = (12, 5, 5, 1, 5, 1);
        let (negative_sampling_loss, skip_gram_model, update_rate, subsample) =
            (2, 2, 100, 1e-4f64);
        let (labels, unpruned, word_kind) = (0, -1i64, 0);

        write_sizes(
            out,
            [
                FASTTEXT_MAGIC as usize,
                version,
                dimensions,
                window,
                epochs,
                min_count,
            ],
        )?;
        write_sizes(
            out,
            [
                negatives,
                word_ngrams,
                negative_sampling_loss,
                skip_gram_model,
            ],
        )?;
        write_sizes(
            out,
            [ngrams.buckets, ngrams.shortest, ngrams.longest, update_rate],
        )?;
        out.write_all(&subsample.to_le_bytes())?;

        let counts = (1..=words as u64).rev();
        write_sizes(out, [words, words, labels])?;
        out.write_all(&counts.clone().sum::<u64>().to_le_bytes())?;
        out.write_all(&unpruned.to_le_bytes())?;
        for (word, count) in self.words().zip(counts) {
            out.write_all(word.as_bytes())?;
            out.write_all(b"\0")?;
            out.write_all(&count.to_le_bytes())?;
            out.write_all(&[word_kind])?;
        }

        let mut report_row = self.row_reporter(2 * words + ngrams.buckets, progress);
        let mut row = vec![0.0; dimensions];
        write_matrix_header(out, words + ngrams.buckets, dimensions)?;
        for (index, word) in self.words().enumerate() {
            subwords.own_row(word, self.row(index), &mut row);
            write_floats(out, &row)?;
            report_row()?;
        }
        for bucket in subwords.values.chunks_exact(dimensions) {
            write_floats(out, bucket)?;
            report_row()?;
        }

        row.fill(0.0);
        write_matrix_header(out, words, dimensions)?;
        (0..words).try_for_each(|_| write_floats(out, &row).and_then(|()| report_row()))
    }
}

fn write_sizes<const N: usize>(out: &mut impl Write, sizes: [usize; N]) -> io::Result<()> {
    sizes
        .iter()
        .try_for_each(|&size| out.write_all(&(size as u32).to_le_bytes()))
}

fn write_matrix_header(out: &mut impl Write, rows: usize, columns: usize) -> io::Result<()> {
    let is_quantized = false;
    out.write_all(&[u8::from(is_quantized)])?;
    out.write_all(&(rows as u64).to_le_bytes())?;
    out.write_all(&(columns as u64).to_le_bytes())
}

fn write_floats(out: &mut impl Write, values: &[f32]) -> io::Result<()> {
    values
        .iter()
        .try_for_each(|value| out.write_all(&value.to_le_bytes()))
}
