//! Reads lists and tables line by line, with the numbers that error messages need.

use super::text::Text;
use crate::{Error, Result};
use std::io::{self, BufRead, Read};
use std::path::Path;

/// The most bytes in a title or a line. The merged titles of `nr` reach a few million.
pub const LONGEST_LINE: usize = 64 << 20;

/// A line without its ending; the first is number 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: u64,
    pub text: String,
}

/// The lines of a file that is opened as [`open_text`](super::open_text) opens it.
///
/// Errors name the file and the line, and the first one ends the iteration.
pub struct Lines {
    name: String,
    text: Box<dyn BufRead + Send>,
    number: u64,
}

impl Lines {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let text = Text::open(path.as_ref(), false)?;
        Ok(Self {
            name: text.name,
            text: Box::new(text.feed),
            number: 0,
        })
    }

    /// How messages name the file.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Iterator for Lines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        self.number += 1;
        let number = self.number;
        let line = read_line(&mut self.text).transpose()?;
        Some(line.map(|text| Line { number, text }).map_err(|cause| {
            self.text = Box::new(io::empty());
            Error::at_line(&self.name, number, cause)
        }))
    }
}

/// The rest of the current line, in which bytes that are not UTF-8 become U+FFFD.
pub(super) fn read_line(text: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    if text
        .take(LONGEST_LINE as u64 + 1)
        .read_until(b'\n', &mut bytes)?
        == 0
    {
        return Ok(None);
    }
    bytes.pop_if(|last| *last == b'\n');
    if bytes.len() > LONGEST_LINE {
        let limit = LONGEST_LINE >> 20;
        return Err(io::Error::other(format!(
            "the title or line is longer than the limit of {limit} MiB"
        )));
    }
    let lossy =
        |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    Ok(Some(String::from_utf8(bytes).unwrap_or_else(lossy)))
}
