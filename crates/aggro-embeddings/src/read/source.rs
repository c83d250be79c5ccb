//! The bytes of a vector file, unzipped, with errors that name it.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use aggro_progress::Progress;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::Error;
use crate::vectors::all_finite;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Where each sort of archive has its signature.
const ARCHIVES: [(usize, &[u8], &str); 5] = [
    (0, b"PK\x03\x04", "zip"),
    (0, b"\x28\xB5\x2F\xFD", "zstd"),
    (0, b"BZh91AY&SY", "bzip2"),
    (0, b"\xFD7zXZ\0", "xz"),
    (256, b"\0ustar", "tar"),
];
const BUFFER_BYTES: usize = 1 << 17;
const BYTES_BETWEEN_REPORTS: u64 = 1 << 22;
const STAGE: &str = "reading vectors";

/// Counts the bytes taken from the disk, which is what progress through a gzipped file is measured in.
struct Counted(File, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.set(self.1.get() + count as u64);
        Ok(count)
    }
}

/// Makes the first read return a whole buffer, though a pipe or a decoder gives less at a time.
fn with_full_start(mut reader: impl Read) -> io::Result<io::Chain<Cursor<Vec<u8>>, impl Read>> {
    let mut start = Vec::new();
    reader
        .by_ref()
        .take(BUFFER_BYTES as u64)
        .read_to_end(&mut start)?;
    Ok(Cursor::new(start).chain(reader))
}

pub(super) struct Source<'a> {
    path: &'a Path,
    reader: BufReader<Box<dyn Read>>,
    /// The most bytes that the stream can give; unknown for a gzipped file or a pipe.
    capacity: Option<u64>,
    progress: &'a Progress,
    disk_size: u64,
    disk_position: Rc<Cell<u64>>,
    next_report: u64,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, progress: &'a Progress) -> Result<Self, Error> {
        let open = || -> io::Result<Self> {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            let disk_position = Rc::default();
            let bytes = with_full_start(Counted(file, Rc::clone(&disk_position)))?;
            let is_gzip = bytes.get_ref().0.get_ref().starts_with(&GZIP_MAGIC);
            let bytes: Box<dyn Read> = if is_gzip {
                Box::new(MultiGzDecoder::new(bytes))
            } else {
                Box::new(bytes)
            };
            // Bytes without a byte-order mark pass through untouched, binary formats included.
            let decoded = DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(bytes);
            Ok(Self {
                path,
                reader: BufReader::with_capacity(BUFFER_BYTES, Box::new(with_full_start(decoded)?)),
                capacity: (metadata.is_file() && !is_gzip).then_some(metadata.len()),
                progress,
                disk_size: metadata.len(),
                disk_position,
                next_report: 0,
            })
        };
        let mut source = open().map_err(|cause| io_error(path, cause))?;
        let start = source.peek()?;
        let is_at = |at, signature| {
            start
                .get(at..)
                .is_some_and(|rest| rest.starts_with(signature))
        };
        match ARCHIVES
            .iter()
            .find(|&&(at, signature, _)| is_at(at, signature))
        {
            Some((.., name)) => Err(source.malformed(format!(
                "this is a {name} archive; extract the vector file from it"
            ))),
            None => Ok(source),
        }
    }

    /// The bytes that come next, without taking them; empty at the end.
    pub fn peek(&mut self) -> Result<&[u8], Error> {
        self.reader
            .fill_buf()
            .map_err(|cause| io_error(self.path, cause))
    }

    /// Replaces `field` with the bytes up to and including `end`, or with the first `most + 1` of them.
    pub fn read_until(&mut self, end: u8, most: usize, field: &mut Vec<u8>) -> Result<(), Error> {
        self.report()?;
        field.clear();
        let read = self
            .reader
            .by_ref()
            .take(most as u64 + 1)
            .read_until(end, field);
        read.map(drop).map_err(|cause| io_error(self.path, cause))
    }

    /// Appends `most` bytes, or all that are left.
    pub fn read_up_to(&mut self, most: usize, bytes: &mut Vec<u8>) -> Result<(), Error> {
        self.report()?;
        let read = self.reader.by_ref().take(most as u64).read_to_end(bytes);
        read.map(drop).map_err(|cause| io_error(self.path, cause))
    }

    pub fn read_array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.reader
            .read_exact(&mut bytes)
            .map_err(|cause| io_error(self.path, cause))?;
        Ok(bytes)
    }

    /// Fills `row` with little-endian floats.
    pub fn read_floats(&mut self, row: &mut [f32]) -> Result<(), Error> {
        self.report()?;
        let read = self.reader.read_exact(bytemuck::cast_slice_mut(row));
        read.map_err(|cause| io_error(self.path, cause))?;
        for value in row {
            *value = f32::from_le_bytes(value.to_ne_bytes());
        }
        Ok(())
    }

    pub fn check_finite(&self, row: &[f32], number: u64) -> Result<(), Error> {
        if all_finite(row) {
            return Ok(());
        }
        Err(self.malformed(format!(
            "vector {number} holds a value that is infinite or not a number; the file is damaged, or \
             its training diverged"
        )))
    }

    /// Whether the stream may hold this many bytes.
    pub fn could_hold(&self, bytes: u64) -> bool {
        self.capacity.is_none_or(|capacity| bytes <= capacity)
    }

    /// Reports the last step.
    pub fn finish(&self) -> Result<(), Error> {
        let total = self.disk_size.max(self.disk_position.get());
        Ok(self.progress.step(STAGE, total, total, "")?)
    }

    fn report(&mut self) -> Result<(), Error> {
        let position = self.disk_position.get();
        if position >= self.next_report {
            self.next_report = position + BYTES_BETWEEN_REPORTS;
            self.progress
                .step(STAGE, position, self.disk_size.max(position + 1), "")?;
        }
        Ok(())
    }

    pub fn malformed(&self, problem: impl Into<String>) -> Error {
        Error::Malformed {
            path: self.path.to_owned(),
            problem: problem.into(),
        }
    }

    pub fn at_line(&self, line: u64, problem: impl Into<String>) -> Error {
        Error::Line {
            path: self.path.to_owned(),
            line,
            problem: problem.into(),
        }
    }

    pub fn cut_short(&self) -> Error {
        io_error(self.path, io::ErrorKind::UnexpectedEof.into())
    }
}

fn io_error(path: &Path, cause: io::Error) -> Error {
    let path = path.to_owned();
    if cause.kind() == io::ErrorKind::UnexpectedEof {
        let problem = "the file ends too soon; copy or download it again".to_owned();
        return Error::Malformed { path, problem };
    }
    Error::Io { path, cause }
}
