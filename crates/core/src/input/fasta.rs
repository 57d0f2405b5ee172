//! The records of FASTA and FASTQ text.

use super::LONGEST_SEQUENCE;
use super::lines::read_line;
use crate::{Molecule, Record};
use std::io::{self, BufRead, Read};

// What a byte of a sequence line means: a code, perhaps with `LOWER`, or one of the other two.
const CODE: u8 = 0x1f;
const LOWER: u8 = 0x40;
const FILLER: u8 = 0x80;
const FOREIGN: u8 = 0x81;

pub(super) fn is_comment(first_byte: u8) -> bool {
    matches!(first_byte, b';' | b'#' | b'!')
}

const fn meanings(molecule: Molecule) -> [u8; 256] {
    let mut table = [FOREIGN; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        let case = if byte.is_ascii_lowercase() { LOWER } else { 0 };
        table[byte as usize] = match (byte, molecule.code(byte)) {
            // Numbering, gaps, spaces, and the mark that ended files under DOS.
            (b'0'..=b'9' | b'-' | b'.' | b'~' | b' ' | b'\t' | 0x0b | 0x0c | 0x1a, _) => FILLER,
            (_, Some(code)) => code | case,
            (b'X' | b'x', None) => molecule.unknown() | case,
            (b'*', None) => FILLER,
            _ => FOREIGN,
        };
        byte += 1;
    }
    table
}

/// What word processors and browsers put for a space or a dash, and byte-order marks of joined files.
const WIDE_FILLERS: [&str; 7] = [
    "\u{a0}", "\u{feff}", "\u{200b}", "\u{2009}", "\u{202f}", "\u{2013}", "\u{2014}",
];

/// Errors carry the cause alone; `line` says where.
pub(super) struct Parser<R> {
    text: R,
    pub line: u64,
    letters: Letters,
    is_fastq: Option<bool>,
}

impl<R: BufRead> Parser<R> {
    /// With `forced`, a printable character that is no letter of the molecule is read as N or X.
    pub fn new(text: R, molecule: Molecule, forced: bool) -> Self {
        let mut meanings = meanings(molecule);
        for byte in (b'!'..=b'~').filter(|byte| forced && !b">;".contains(byte)) {
            if meanings[usize::from(byte)] == FOREIGN {
                let case = if byte.is_ascii_lowercase() { LOWER } else { 0 };
                meanings[usize::from(byte)] = molecule.unknown() | case;
            }
        }
        let letters = Letters {
            molecule,
            meanings,
            wide: Vec::new(),
            in_comment: false,
            forced,
            line_start: 0,
            first_word: 0,
        };
        Self {
            text,
            line: 1,
            letters,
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
            self.letters.meanings[usize::from(b'.')] = self.letters.molecule.unknown();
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

    fn skip_mark(&mut self, mark: &str) -> io::Result<()> {
        let mut found = Vec::new();
        (&mut self.text)
            .take(mark.len() as u64)
            .read_to_end(&mut found)?;
        match found == mark.as_bytes() {
            true => Ok(()),
            false => Err(self.letters.refusal(&found)),
        }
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
        self.letters.line_start = record.residues.len();
        Self::stream_line(&mut self.text, |piece| {
            width += self.letters.append(piece, record)?;
            Ok(())
        })?;
        self.letters.end_line(record)?;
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

fn width(piece: &[u8]) -> usize {
    piece.iter().filter(|&&byte| byte > b' ').count()
}

/// Turns the pieces of sequence lines into codes.
struct Letters {
    molecule: Molecule,
    meanings: [u8; 256],
    /// The bytes so far of a character outside ASCII.
    wide: Vec<u8>,
    in_comment: bool,
    forced: bool,
    /// The record's length when this line began.
    line_start: usize,
    /// The letters before the line's first blank that follows any.
    first_word: usize,
}

impl Letters {
    /// Returns the piece's [`width`].
    #[inline]
    fn append(&mut self, piece: &[u8], record: &mut Record) -> io::Result<usize> {
        let start = record.residues.len();
        if record.residues.try_reserve(piece.len()).is_err() {
            return Err(io::Error::new(
                io::ErrorKind::OutOfMemory,
                "the sequence does not fit in memory",
            ));
        }
        record
            .residues
            .extend(piece.iter().map(|&byte| self.meanings[usize::from(byte)]));
        let added = &mut record.residues[start..];
        let (any, all) = added
            .iter()
            .fold((0, u8::MAX), |(any, all), byte| (any | byte, all & byte));
        // Nearly every line is nothing but letters of one case.
        let uniform = any & FILLER == 0 && (any ^ all) & LOWER == 0;
        let width = if uniform && !self.in_comment && self.wide.is_empty() {
            if any & LOWER != 0 {
                added.iter_mut().for_each(|code| *code &= CODE);
                note_lower_case(record, start);
            }
            piece.len()
        } else {
            record.residues.truncate(start);
            piece
                .iter()
                .try_for_each(|&byte| self.append_byte(byte, record))?;
            width(piece)
        };
        if record.residues.len() > LONGEST_SEQUENCE {
            return Err(io::Error::other(format!(
                "the sequence is longer than the limit of {LONGEST_SEQUENCE} letters"
            )));
        }
        Ok(width)
    }

    #[inline]
    fn append_byte(&mut self, byte: u8, record: &mut Record) -> io::Result<()> {
        match self.meanings[usize::from(byte)] {
            _ if self.in_comment => {}
            _ if !byte.is_ascii() => {
                self.wide.push(byte);
                if WIDE_FILLERS
                    .iter()
                    .any(|filler| filler.as_bytes() == self.wide)
                {
                    self.wide.clear();
                } else if self.wide.len() == 4 {
                    return Err(self.refusal(&self.wide));
                }
            }
            _ if !self.wide.is_empty() => return Err(self.refusal(&self.wide)),
            FILLER if byte == b' ' && self.first_word == 0 => {
                self.first_word = record.residues.len() - self.line_start;
            }
            FILLER => {}
            FOREIGN if byte == b';' => self.in_comment = true,
            FOREIGN => return Err(self.refusal(&[byte])),
            meaning => {
                record.residues.push(meaning & CODE);
                if meaning & LOWER != 0 {
                    note_lower_case(record, record.residues.len() - 1);
                }
            }
        }
        Ok(())
    }

    fn end_line(&mut self, record: &Record) -> io::Result<()> {
        self.in_comment = false;
        if !self.wide.is_empty() {
            return Err(self.refusal(&self.wide));
        }
        // Any sentence is spelt with amino acids. A capitalised word that more words follow gives
        // it away, unless it is as long as the usual block of ten letters.
        let (start, word) = (self.line_start, std::mem::take(&mut self.first_word));
        let more_words = word > 1 && word != 10 && start + word < record.residues.len();
        if more_words && self.molecule == Molecule::Protein && !self.forced {
            let mut in_line = record
                .lower_case
                .iter()
                .rev()
                .take_while(|range| range.start > start);
            if in_line.any(|range| range.start == start + 1 && range.end >= start + word) {
                return Err(io::Error::other(
                    "this reads as words, not a sequence: start a comment with ';' and a header with '>'",
                ));
            }
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, bytes: &[u8]) -> io::Error {
        let molecule = self.molecule;
        io::Error::other(
            match String::from_utf8_lossy(bytes)
                .chars()
                .next()
                .unwrap_or('\0')
            {
                '>' => "'>' is inside a sequence line: a header must start its own line".into(),
                control if control.is_control() => "binary data is inside a sequence".into(),
                wide if !wide.is_ascii() => format!("{wide:?} is not a letter of {molecule}"),
                other => {
                    let unknown = char::from(molecule.letter(molecule.unknown()));
                    let hint = if other.is_ascii_alphabetic() {
                        " (is this protein?)"
                    } else {
                        ""
                    };
                    format!(
                        "{other:?} is not a letter of {molecule}{hint}; -force_molecule reads it as {unknown}"
                    )
                }
            },
        )
    }
}

/// Notes that the letters from `start` on were in lower case.
fn note_lower_case(record: &mut Record, start: usize) {
    let end = record.residues.len();
    match record.lower_case.last_mut() {
        Some(last) if last.end == start => last.end = end,
        _ => record.lower_case.push(start..end),
    }
}
