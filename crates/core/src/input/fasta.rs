//! Splits FASTA and FASTQ text into records.
//!
//! Lines are handed on in pieces, so that a chromosome on one line is never held twice.

use super::letters::{Letters, width};
use super::lines::read_line;
use crate::{Molecule, Record};
use std::io::{self, BufRead};

pub(super) fn is_comment(first_byte: u8) -> bool {
    matches!(first_byte, b';' | b'#' | b'!')
}

/// Its errors give only the cause, and `line` says where they arose.
pub(super) struct Parser<R> {
    pub text: R,
    pub line: u64,
    pub letters: Letters,
    is_fastq: Option<bool>,
}

impl<R: BufRead> Parser<R> {
    pub fn new(text: R, molecule: Molecule, forced: bool) -> Self {
        Self {
            text,
            line: 1,
            letters: Letters::new(molecule, forced),
            is_fastq: None,
        }
    }

    pub fn skip_lines(&mut self, count: u64) -> io::Result<()> {
        for _ in 0..count {
            self.text.skip_until(b'\n')?;
            self.line += 1;
        }
        Ok(())
    }

    /// Fills an empty record, unless the text has ended.
    pub fn read(&mut self, record: &mut Record) -> io::Result<bool> {
        let Some(mark) = self.next_content()? else {
            return Ok(false);
        };
        if self.is_fastq.is_none() && mark == b'@' {
            // Older sequencers write a dot for a base that they could not call.
            self.letters.read_as_unknown(b'.');
        }
        if *self.is_fastq.get_or_insert(mark == b'@') {
            if mark != b'@' {
                return Err(io::Error::other("a FASTQ record must start with @"));
            }
            record.title = self.title()?;
            self.read_fastq_body(record)?;
        } else {
            if mark == b'>' {
                record.title = self.title()?;
            }
            while self.next_content()?.is_some_and(|first| first != b'>') {
                self.sequence_line(record)?;
            }
        }
        Ok(true)
    }

    /// Passes blanks and comment lines, and returns the byte that comes next.
    fn next_content(&mut self) -> io::Result<Option<u8>> {
        loop {
            match *self.text.fill_buf()? {
                [] => return Ok(None),
                [b' ' | b'\t', ..] => self.text.consume(1),
                [b'\n', ..] => self.skip_lines(1)?,
                // The end of a sequence that was copied from a GenBank record.
                [b'/', ..] => self.skip_mark("//")?,
                [first, ..] if is_comment(first) => self.skip_lines(1)?,
                [0xef, ..] => self.skip_mark("\u{feff}")?,
                [first, ..] => return Ok(Some(first)),
            }
        }
    }

    /// Passes as much of `mark` as comes next.
    fn skip_mark(&mut self, mark: &str) -> io::Result<()> {
        for byte in mark.as_bytes() {
            if self.text.fill_buf()?.first() != Some(byte) {
                break;
            }
            self.text.consume(1);
        }
        Ok(())
    }

    fn title(&mut self) -> io::Result<String> {
        self.text.consume(1);
        let mut title = read_line(&mut self.text)?.unwrap_or_default();
        if title.contains('\0') {
            return Err(io::Error::other("the title holds binary data"));
        }
        self.line += 1;
        if !title.is_ascii() {
            // Copied from a web page, the space that ends the id may be a no-break one.
            title = title.replace('\u{a0}', " ");
        }
        title.truncate(title.trim_end().len());
        title.drain(..title.len() - title.trim_start().len());
        Ok(title)
    }

    /// Hands the rest of a line to `take` in pieces, so that no line is held whole.
    #[inline]
    fn stream_line(text: &mut R, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        loop {
            let buffer = text.fill_buf()?;
            let end = memchr::memchr(b'\n', buffer);
            let length = end.unwrap_or(buffer.len());
            take(&buffer[..length])?;
            text.consume(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    /// Appends a line's letters, and returns how many characters it had but for blanks.
    fn sequence_line(&mut self, record: &mut Record) -> io::Result<usize> {
        let mut width = 0;
        self.letters.begin_line(record);
        Self::stream_line(&mut self.text, |piece| {
            width += self.letters.append(piece, record)?;
            Ok(())
        })?;
        self.letters.end_line(self.line, record);
        self.line += 1;
        Ok(width)
    }

    /// Quality lines may start with any mark, so only their length tells where they end.
    fn read_fastq_body(&mut self, record: &mut Record) -> io::Result<()> {
        let cut_short = || io::Error::other("the FASTQ record is cut short");
        let (mut bases, mut qualities) = (0, 0);
        while self.next_content()?.ok_or_else(cut_short)? != b'+' {
            bases += self.sequence_line(record)?;
        }
        self.skip_lines(1)?;
        while qualities < bases {
            if self.text.fill_buf()?.is_empty() {
                return Err(cut_short());
            }
            Self::stream_line(&mut self.text, |piece| {
                qualities += width(piece);
                Ok(())
            })?;
            if qualities > bases {
                return Err(io::Error::other(format!(
                    "the FASTQ qualities do not match the {bases} bases above them"
                )));
            }
            self.line += 1;
        }
        Ok(())
    }
}
