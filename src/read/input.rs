//! Where bytes come from, and how they become a bounded stream of text.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use super::Limits;
use crate::data::Source;
use crate::error::{Error, Result};
use crate::words::thousands;

const GZIP: &[u8] = b"\x1f\x8b";
const DAMAGED: &str = "the file is damaged or cut short";
const BUFFER: usize = 1 << 16;

/// A file, a folder, or the bytes of a file in any supported format. The path `-` is standard input.
#[derive(Clone)]
pub struct Input {
    path: PathBuf,
    bytes: Option<Bytes>,
}

#[derive(Clone)]
struct Bytes(Arc<Cow<'static, [u8]>>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(super) trait Seekable: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Seekable for T {}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), bytes: None }
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.path).finish()
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

impl Input {
    /// A file held in memory. `name` stands for it in messages; the format is told from the bytes.
    pub fn memory(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { path: name.into().into(), bytes: Some(Bytes(Arc::new(bytes.into()))) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The path, if this is on disk and so may have files beside it.
    pub(super) fn on_disk(&self) -> Option<&Path> {
        self.bytes.is_none().then_some(&self.path)
    }

    /// The file's name without `.gz`.
    pub(super) fn file_name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.strip_suffix(".gz").unwrap_or(&name).to_owned()
    }

    /// The file's name without its extensions.
    pub(super) fn stem(&self) -> String {
        let name = self.file_name();
        name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).to_owned()
    }

    /// The last extension before any `.gz`, in lower case.
    pub(super) fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map_or(String::new(), |(_, last)| last.to_lowercase())
    }

    /// What an error says of this input, without its name or the remedy.
    pub(super) fn reason(&self, error: &Error) -> String {
        let text = error.to_string();
        let problem = text.lines().next().unwrap_or_default();
        problem
            .strip_prefix(&self.to_string())
            .unwrap_or(problem)
            .trim_start_matches([':', ',', ' '])
            .into()
    }

    /// Whether an error came from [`Input::damaged`].
    pub(super) fn is_damage(error: &Error) -> bool {
        error.to_string().contains(DAMAGED)
    }

    /// An error about this input as a whole.
    pub(super) fn error(&self, problem: impl fmt::Display) -> Error {
        Error::input(format!("{self}: {problem}"))
    }

    /// An error for a failure to read, which may be a limit that was passed.
    pub(super) fn unreadable(&self, cause: &io::Error) -> Error {
        match cause.get_ref().and_then(|inner| inner.downcast_ref::<Exceeded>()) {
            Some(limit) => self.exceeds(*limit),
            None if cause.kind() == io::ErrorKind::NotFound => {
                self.error("no such file or folder").help("check the path")
            }
            None if cause.raw_os_error().is_some() => self.error(format!("cannot read: {cause}")),
            None => self.damaged(cause),
        }
    }

    pub(super) fn damaged(&self, cause: impl fmt::Display) -> Error {
        self.error(format!("{DAMAGED} ({cause})")).help("write or download it again")
    }

    pub(super) fn exceeds(&self, limit: Exceeded) -> Error {
        self.error(limit).help(format!("if the file is what you meant, raise {}", limit.parts().2))
    }

    /// The same input in a form that can be read twice, which a pipe cannot.
    pub(super) fn settled(&self, limits: &Limits) -> Result<Self> {
        let hold = |name: String, pipe: &mut dyn Read| {
            let bytes = slurp(pipe, limits).map_err(|cause| self.unreadable(&cause))?;
            Ok(Self::memory(name, bytes))
        };
        let Some(path) = self.on_disk() else { return Ok(self.clone()) };
        if path == Path::new("-") {
            return hold("standard input".into(), &mut io::stdin().lock());
        }
        let metadata = path.metadata().map_err(|cause| self.unreadable(&cause))?;
        if metadata.is_file() || metadata.is_dir() {
            return Ok(self.clone());
        }
        hold(self.to_string(), &mut self.raw().map_err(|cause| self.unreadable(&cause))?)
    }

    fn raw(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(bytes.clone())),
            None => Box::new(File::open(&self.path)?),
        })
    }

    fn inflated(&self, limits: &Limits) -> io::Result<Box<dyn Read + Send + Sync>> {
        let (head, all) = peek(self.raw()?, 2)?;
        if head != GZIP {
            return Ok(Box::new(all));
        }
        Ok(Box::new(Capped { inner: MultiGzDecoder::new(all), seen: 0, most: limits.bytes }))
    }

    /// The content without gzip or a byte-order mark, with UTF-16 turned into UTF-8.
    pub(super) fn stream(&self, limits: &Limits) -> Result<Box<dyn Read + Send + Sync>> {
        let open = || -> io::Result<Box<dyn Read + Send + Sync>> {
            let (head, mut all) = peek(self.inflated(limits)?, 4)?;
            let encoding = match head[..] {
                [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0] => UTF_16LE,
                [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127] => UTF_16BE,
                [0xef, 0xbb, 0xbf, ..] => {
                    all.read_exact(&mut [0; 3])?;
                    return Ok(Box::new(all));
                }
                _ => return Ok(Box::new(all)),
            };
            let mut decoder = DecodeReaderBytesBuilder::new();
            Ok(Box::new(decoder.encoding(Some(encoding)).strip_bom(true).build(all)))
        };
        open().map_err(|cause| self.unreadable(&cause))
    }

    /// [`Input::stream`] for a reader that holds a line at a time.
    pub(super) fn lines(&self, limits: &Limits) -> Result<impl BufRead + Send + Sync + use<>> {
        let lines = ShortLines { inner: self.stream(limits)?, open: 0, most: limits.line_bytes };
        Ok(BufReader::with_capacity(BUFFER, lines))
    }

    /// The start of [`Input::stream`], to tell formats apart by.
    pub(super) fn head(&self, limits: &Limits) -> Result<Vec<u8>> {
        Ok(peek(self.stream(limits)?, BUFFER).map_err(|cause| self.unreadable(&cause))?.0)
    }

    /// All of [`Input::stream`].
    pub(super) fn whole(&self, limits: &Limits) -> Result<Vec<u8>> {
        slurp(&mut self.stream(limits)?, limits).map_err(|cause| self.unreadable(&cause))
    }

    /// The content of a binary format that is read out of order.
    pub(super) fn seekable(&self, limits: &Limits) -> Result<Box<dyn Seekable>> {
        let open = || -> io::Result<Box<dyn Seekable>> {
            if peek(self.raw()?, 2)?.0 != GZIP {
                return self.raw();
            }
            Ok(Box::new(Cursor::new(slurp(&mut self.inflated(limits)?, limits)?)))
        };
        open().map_err(|cause| self.unreadable(&cause))
    }

    /// The input with its checksum.
    pub(super) fn source(&self) -> Result<Source> {
        let mut hash = Sha256::new();
        self.raw()
            .and_then(|raw| io::copy(&mut BufReader::with_capacity(BUFFER, raw), &mut hash))
            .map_err(|cause| self.unreadable(&cause))?;
        Ok(Source { path: self.path.clone(), checksum: format!("{:x}", hash.finalize()) })
    }
}

/// The first `length` bytes, and a reader that still starts at the beginning.
fn peek<R: Read>(mut reader: R, length: usize) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    reader.by_ref().take(length as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// Everything that `reader` holds, within the limit on bytes.
pub(super) fn slurp(reader: &mut dyn Read, limits: &Limits) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Capped { inner: reader, seen: 0, most: limits.bytes }.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One of the [`Limits`], and its value.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exceeded {
    Cells(u64),
    Rows(u64),
    Line(u64),
    Depth(u8),
    Bytes(u64),
}

impl Exceeded {
    fn parts(self) -> (u64, &'static str, &'static str) {
        match self {
            Self::Cells(most) => (most, "cells in a table", "--max-cells"),
            Self::Rows(most) => (most, "responses in long form", "--max-rows"),
            Self::Line(most) => (most, "bytes in a line", "--max-line-bytes"),
            Self::Depth(most) => (most.into(), "levels of nesting", "--max-depth"),
            Self::Bytes(most) => (most, "bytes once unpacked", "--max-bytes"),
        }
    }
}

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most, unit, _) = self.parts();
        write!(f, "past the limit of {} {unit}", thousands(most as usize))
    }
}

impl std::error::Error for Exceeded {}

/// Fails once more than `most` bytes have been read.
struct Capped<R> {
    inner: R,
    seen: u64,
    most: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.seen += length as u64;
        if self.seen > self.most {
            return Err(io::Error::other(Exceeded::Bytes(self.most)));
        }
        Ok(length)
    }
}

/// Fails at a line of more than `most` bytes.
struct ShortLines<R> {
    inner: R,
    /// The length so far of the line that has not ended.
    open: u64,
    most: u64,
}

impl<R: Read> Read for ShortLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // No line that is too long fits inside one read, so only the two ends need looking at.
        let room = buffer.len().min(usize::try_from(self.most).unwrap_or(usize::MAX).max(1));
        let length = self.inner.read(&mut buffer[..room])?;
        let read = &buffer[..length];
        self.open += memchr::memchr2(b'\n', b'\r', read).unwrap_or(length) as u64;
        if self.open > self.most {
            return Err(io::Error::other(Exceeded::Line(self.most)));
        }
        if let Some(last) = memchr::memrchr2(b'\n', b'\r', read) {
            self.open = (length - last - 1) as u64;
        }
        Ok(length)
    }
}
