//! Tells from its first bytes what a file or a stream is, and decompresses it.

mod expansion;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

pub use expansion::MAX_EXPANSION;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
pub(crate) use expansion::{expansion_limit, expansion_problem};

use crate::{Encoding, Error, Result};

pub(crate) type Bytes = Box<dyn BufRead + Send>;

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Gzip,
    Zstd,
    Parquet,
    Zip,
    /// What it is, and the cure.
    Unread(&'static str),
}

#[rustfmt::skip]
const SIGNATURES: [(&[u8], Kind); 13] = [
    (b"\x1F\x8B", Kind::Gzip),
    (b"\x28\xB5\x2F\xFD", Kind::Zstd),
    (b"\x50\x2A\x4D\x18", Kind::Zstd),
    (b"PAR1\x15", Kind::Parquet),
    (b"PK\x03\x04", Kind::Zip),
    (b"BZh91AY&SY", Kind::Unread("compressed with bzip2; decompress it")),
    (b"\xFD7zXZ\0", Kind::Unread("compressed with xz; decompress it")),
    (b"7z\xBC\xAF", Kind::Unread("a 7z archive; extract it")),
    (b"Rar!\x1A\x07", Kind::Unread("a RAR archive; extract it")),
    (b"\xD0\xCF\x11\xE0", Kind::Unread("an old or encrypted Office file; save it as xlsx or CSV")),
    (b"ARROW1\0", Kind::Unread("an Arrow file; save it as Parquet or JSON Lines")),
    (b"SQLite format 3\0", Kind::Unread("a database; export a table as CSV")),
    (b"%PDF-1.", Kind::Unread("a PDF document; export the data as CSV")),
];
const TAR: Kind = Kind::Unread("a tar archive; extract it");
const TAR_SIGNATURE_AT: usize = 257;

pub(crate) const ZIP_ARCHIVE: &str = "this is a zip archive; extract it, and name a file from it";

/// A source whose compression has been undone.
pub(crate) struct Input {
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
    bytes: Bytes,
    /// The source, if it can be read in any order as it stands.
    pub(crate) file: Option<File>,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        let is_file = file.metadata().is_ok_and(|about| about.is_file());
        let copy = file.try_clone().ok().filter(|_| is_file);
        Self::sniffed(file, path, copy)?.decompressed()
    }

    pub(crate) fn new(reader: impl Read + Send + 'static, name: &Path) -> Result<Self> {
        Self::sniffed(reader, name, None)?.decompressed()
    }

    fn sniffed(
        reader: impl Read + Send + 'static,
        path: &Path,
        file: Option<File>,
    ) -> Result<Self> {
        let mut bytes: Bytes = Box::new(BufReader::with_capacity(BUFFER_BYTES, reader));
        // Waiting for a fixed length would hold back a short first line on a pipe.
        let is_decided = |head: &[u8]| !SIGNATURES.iter().any(|each| each.0.starts_with(head));
        let head = peek(&mut bytes, is_decided).map_err(Error::io(path))?;
        let kind = match SIGNATURES.iter().find(|each| head.starts_with(each.0)) {
            Some(&(_, kind)) => kind,
            None if head
                .get(TAR_SIGNATURE_AT - 1..)
                .is_some_and(|at| at.starts_with(b"\0ustar")) =>
            {
                TAR
            }
            None => Kind::Text,
        };
        let path = path.to_owned();
        Ok(Self {
            path,
            kind,
            bytes,
            file,
        })
    }

    fn decompressed(self) -> Result<Self> {
        let path = &self.path;
        let reader = match self.kind {
            Kind::Gzip => expansion::limited(self.bytes, |bytes| Ok(MultiGzDecoder::new(bytes))),
            #[cfg(feature = "zstd")]
            Kind::Zstd => expansion::limited(self.bytes, |bytes| {
                let mut decoder = zstd::Decoder::with_buffer(bytes)?;
                // Reddit's dumps have a window of 2 GiB.
                decoder.window_log_max(usize::BITS.min(32) - 1)?;
                Ok(decoder)
            }),
            _ => return Ok(self),
        };
        let mut inner = Self::sniffed(reader.map_err(Error::io(path))?, path, None)?;
        if matches!(inner.kind, Kind::Gzip | Kind::Zstd) {
            inner.kind = Kind::Unread("compressed twice; decompress it once");
        }
        Ok(inner)
    }

    /// The text as UTF-8, decoded as its byte-order mark or else `encoding` says.
    pub(crate) fn text(mut self, encoding: Option<Encoding>) -> Result<Bytes> {
        let refuse = |problem: &str| Err(Error::file(&self.path, problem));
        match self.kind {
            Kind::Text => {}
            Kind::Zip => return refuse(ZIP_ARCHIVE),
            Kind::Parquet => return refuse("this is Parquet, where a text file is needed"),
            Kind::Unread(what) => return refuse(&format!("this is {what}")),
            Kind::Gzip | Kind::Zstd => return Err(Error::not_built(&self.path, "zstd")),
        }
        // Decoding UTF-8 as UTF-8 would replace bad bytes, which must be refused.
        let encoding =
            (encoding.map(|encoding| encoding.0)).filter(|&named| named != encoding_rs::UTF_8);
        // The decoder waits for three bytes, which would hold back a short first line on a pipe.
        let first = self
            .bytes
            .fill_buf()
            .map_err(Error::io(&self.path))?
            .first();
        if encoding.is_none() && first.is_none_or(u8::is_ascii) {
            return Ok(self.bytes);
        }
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(encoding.is_none())
            .strip_bom(true)
            .bom_override(true)
            .build(self.bytes);
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder)))
    }

    /// The bytes in a file, since Parquet and xlsx are read from the end, and their number.
    #[cfg(any(feature = "parquet", feature = "xlsx"))]
    pub(crate) fn into_file(mut self) -> Result<(File, u64)> {
        let spool = |bytes: &mut Bytes| {
            let mut file = tempfile::tempfile()?;
            std::io::copy(bytes, &mut file).map(|_| file)
        };
        (self.file.map_or_else(|| spool(&mut self.bytes), Ok))
            .and_then(|file| file.metadata().map(|about| (file, about.len())))
            .map_err(Error::io(&self.path))
    }
}

/// The bytes that have arrived, which are left unread. It waits only until they are `enough`.
pub(crate) fn peek(bytes: &mut Bytes, enough: impl Fn(&[u8]) -> bool) -> std::io::Result<Vec<u8>> {
    let mut head = Vec::new();
    loop {
        let arrived = bytes.fill_buf()?;
        let count = arrived.len();
        head.extend(arrived);
        bytes.consume(count);
        if count == 0 {
            // A terminal would wait for a second end of file.
            *bytes = Box::new(Cursor::new(head.clone()));
            return Ok(head);
        }
        if enough(&head) || head.len() >= BUFFER_BYTES {
            let rest = std::mem::replace(bytes, Box::new(std::io::empty()));
            *bytes = Box::new(Cursor::new(head.clone()).chain(rest));
            return Ok(head);
        }
    }
}

/// Opens a file, which may be compressed, as UTF-8, decoded as its byte-order mark or else
/// `encoding` says.
///
/// With neither, the bytes pass unchanged, so the caller sees any that are not UTF-8.
pub fn open_text(
    path: impl AsRef<Path>,
    encoding: Option<Encoding>,
) -> Result<Box<dyn BufRead + Send>> {
    Input::open(path.as_ref())?.text(encoding)
}
