//! Paths and data frames as the library's inputs.

use std::io::{self, Write};
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// A file, a folder or a data frame.
#[pyclass(frozen, from_py_object, module = "mirtle._native")]
#[derive(Clone)]
pub struct Input(pub mirtle::Input);

pub fn inputs(inputs: Vec<Input>) -> Vec<mirtle::Input> {
    inputs.into_iter().map(|input| input.0).collect()
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn path(path: PathBuf) -> Self {
        Self(path.into())
    }

    /// A frame becomes CSV in memory, so that it is read by the same rules as a file. `texts` maps the
    /// position of a column to its cells, in order; `numbers` holds the other columns, row by row.
    #[staticmethod]
    fn frame(
        py: Python,
        name: String,
        header: Vec<String>,
        rows: usize,
        texts: Vec<(usize, Vec<PyBackedStr>)>,
        numbers: &[u8],
    ) -> PyResult<Self> {
        let bytes = py.detach(|| csv(&header, rows, &texts, numbers))?;
        Ok(Self(mirtle::Input::memory(name, bytes)))
    }
}

fn csv(
    header: &[String],
    rows: usize,
    texts: &[(usize, Vec<PyBackedStr>)],
    numbers: &[u8],
) -> io::Result<Vec<u8>> {
    let mut numbers = numbers.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
    let end = |column: usize| if column + 1 < header.len() { b',' } else { b'\n' };
    let mut out = Vec::new();
    for (column, name) in header.iter().enumerate() {
        push_text(name, &mut out);
        out.push(end(column));
    }
    for row in 0..rows {
        let mut texts = texts.iter().peekable();
        for column in 0..header.len() {
            match texts.next_if(|(at, _)| *at == column) {
                Some((_, cells)) => push_text(&cells[row], &mut out),
                None => push_number(numbers.next().ok_or(io::ErrorKind::UnexpectedEof)?, &mut out)?,
            }
            out.push(end(column));
        }
    }
    Ok(out)
}

/// Always quoted, so that no text is taken for the separator.
fn push_text(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    for byte in text.bytes() {
        out.extend((byte == b'"').then_some(b'"'));
        out.push(byte);
    }
    out.push(b'"');
}

fn push_number(number: f64, out: &mut Vec<u8>) -> io::Result<()> {
    if number == 0.0 || number == 1.0 {
        out.push(b'0' + u8::from(number == 1.0));
    } else if number.fract() != 0.0 && f64::from(number as f32) == number {
        // A single-precision 0.7 must stay 0.7, or it would fail a threshold of 0.7.
        write!(out, "{}", number as f32)?;
    } else if !number.is_nan() {
        write!(out, "{number}")?;
    }
    Ok(())
}
