//! Delimited text: commas, semicolons, tabs, bars or spaces, in UTF-8 or Windows-1252.

use std::io::{self, BufRead, Cursor, Read};

use csv::{ByteRecord, StringRecord};
use encoding_rs::WINDOWS_1252;

use crate::data::formula::unguarded;
use crate::error::Result;
use crate::read::file::json::Opening;
use crate::read::file::{Exceeded, Input, Limits};
use crate::read::table::rows::{PREVIEW, Row, Rows};

/// In order of preference: a comma between semicolons is a decimal comma.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// Sniffing stops after this many bytes, once it has seen a few lines.
const SNIFF_BYTES: usize = 1 << 16;

/// About what a column costs in memory, before it has any scores.
const COLUMN_BYTES: u64 = 512;

/// A last row, added to every file. If it ends up inside a cell, a quote was left open.
const END: &[u8] = b"\n\x1a";

pub(in crate::read) struct Delimited {
    input: Input,
    reader: csv::Reader<Box<dyn Read + Send + Sync>>,
    /// The buffer of the row before last, so that reading does not allocate.
    spare: Option<ByteRecord>,
    line: u64,
    crlf: bool,
}

pub(in crate::read) fn open(input: &Input, limits: &Limits) -> Result<Delimited> {
    let mut text = input.lines(limits)?;
    let mut head = first_lines(&mut text).map_err(|cause| input.unreadable(cause))?;
    if head.iter().take(1024).any(|&byte| byte == 0) {
        return Err(input
            .error("not a format that mirtle reads")
            .help("give CSV, TSV, Parquet, JSON, JSON Lines, a workbook, or a harness log"));
    }
    if is_fenced_json(&head) {
        return Err(input
            .error("the JSON is inside a Markdown code block")
            .help("remove the lines of backticks above and below it"));
    }
    let separator = match declared(&head) {
        Some((separator, length)) => {
            // The line's end stays, so that rows keep their numbers.
            head.drain(..length);
            separator
        }
        None => sniff(&head),
    };
    let widest = separators_per_line(&head, separator).into_iter().max().unwrap_or(0) as u64;
    if widest > (limits.bytes / COLUMN_BYTES).max(SNIFF_BYTES as u64) {
        return Err(input.exceeds(Exceeded::Bytes(limits.bytes)));
    }
    let crlf = memchr::memchr(b'\n', &head).is_some_and(|at| head[..at].ends_with(b"\r"));
    let end = b"\r"[..usize::from(crlf)].chain(END);
    let all: Box<dyn Read + Send + Sync> = Box::new(Cursor::new(head).chain(text).chain(end));
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    Ok(Delimited {
        input: input.clone(),
        reader: builder.from_reader(all),
        spare: None,
        line: 0,
        crlf,
    })
}

fn first_lines(text: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let (mut head, mut lines) = (Vec::new(), 0);
    while lines < 3 || head.len() < SNIFF_BYTES {
        let more = text.fill_buf()?;
        if more.is_empty() {
            return Ok(head);
        }
        let ends = |byte| memchr::memchr_iter(byte, more).count();
        lines += ends(b'\n').max(ends(b'\r'));
        head.extend_from_slice(more);
        let length = more.len();
        text.consume(length);
    }
    Ok(head)
}

fn is_fenced_json(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    head.starts_with(b"```")
        && memchr::memchr2(b'\n', b'\r', head).and_then(|end| Opening::of(&head[end..])).is_some()
}

/// The separator on a spreadsheet's `sep=;` line, and the length of that line.
fn declared(head: &[u8]) -> Option<(u8, usize)> {
    let quotes = usize::from(head.starts_with(b"\""));
    let (word, rest) = head[quotes..].split_at_checked(4)?;
    let length = 5 + 2 * quotes;
    (word.eq_ignore_ascii_case(b"sep=") && head.len() > length).then(|| (rest[0], length))
}

/// The separator that splits the most lines into the same number of cells.
fn sniff(head: &[u8]) -> u8 {
    let agreement = |separator: u8| {
        let counts = separators_per_line(head, separator);
        let alike = |n: usize| counts.iter().filter(|&&other| other == n).count();
        counts.iter().filter(|&&n| n > 0).map(|&n| alike(n)).max().unwrap_or(0)
    };
    let scored = SEPARATORS.into_iter().rev().map(|separator| (agreement(separator), separator));
    match scored.max_by_key(|&(lines, _)| lines) {
        // R's write.table separates quoted names by spaces.
        Some((0, _)) | None if head.starts_with(b"\"") || agreement(b' ') > 2 => b' ',
        Some((0, _)) | None => b',',
        Some((_, separator)) => separator,
    }
}

fn separators_per_line(head: &[u8], separator: u8) -> Vec<usize> {
    if memchr::memchr(separator, head).is_none() {
        return Vec::new();
    }
    let (mut counts, mut count, mut quoted, mut previous) = (Vec::new(), 0, false, b'\n');
    for &byte in head {
        match byte {
            // A quote inside a word, as in 5", opens nothing.
            b'"' => quoted = !quoted && !previous.is_ascii_alphanumeric(),
            b'\n' | b'\r' if !quoted && count > 0 => {
                counts.push(std::mem::take(&mut count));
                if counts.len() == 2 * PREVIEW {
                    break;
                }
            }
            _ => count += usize::from(byte == separator && !quoted),
        }
        previous = byte;
    }
    counts.push(count);
    counts
}

impl Rows for Delimited {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        let mut bytes = self.spare.take().unwrap_or_default();
        match self.reader.read_byte_record(&mut bytes).map_err(csv::Error::into_kind) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(csv::ErrorKind::Io(cause)) => return Err(self.input.unreadable(cause)),
            Err(cause) => return Err(self.input.damaged(format!("{cause:?}"))),
        }
        // The reader has counted the row's own line feed, unless a carriage return came first.
        let (start, end) = (bytes.position().map_or(1, |at| at.line()), self.reader.position());
        if bytes.len() == 1 && bytes[0] == END[1..] {
            bytes.clear();
        } else if bytes.as_slice().ends_with(END) {
            let problem = format!("a quote in row {} is never closed", start.max(self.line + 1));
            return Err(self
                .input
                .error(problem)
                .help("close it, or check that the file is complete"));
        }
        self.line = (self.line + 1).max(start).max(end.line() - u64::from(!self.crlf));
        row.line = self.line as u32;
        let cells = StringRecord::from_byte_record(bytes)
            .unwrap_or_else(|failure| from_windows(&failure.into_byte_record()));
        self.spare = Some(std::mem::replace(&mut row.cells, cells).into_byte_record());
        if memchr::memchr(b'\'', row.cells.as_slice().as_bytes()).is_some() {
            row.cells = row.cells.iter().map(unguarded).collect();
        }
        Ok(true)
    }
}

fn from_windows(bytes: &ByteRecord) -> StringRecord {
    let decode = |cell| match std::str::from_utf8(cell) {
        Ok(text) => text.into(),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(cell).0,
    };
    bytes.iter().map(decode).collect()
}
