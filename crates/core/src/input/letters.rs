//! Turns the text of sequence lines into codes.
//!
//! A line of plain letters in one case, which nearly every line is, takes one table lookup for
//! each byte. Any other line is read byte by byte. A stray character becomes N or X, so that later
//! positions stay those of the file, and it is counted for a warning.

use crate::{Molecule, Record};
use std::io;

/// The most letters in one sequence that NCBI's databases and coordinates can hold.
pub const LONGEST_SEQUENCE: usize = i32::MAX as usize;

// What a byte means: a code, perhaps with `LOWER`, or else one of the values from `FILLER` on.
const CODE: u8 = 0x1f;
const LOWER: u8 = 0x40;
const FILLER: u8 = 0x80;
const STRAY: u8 = 0x81;

/// The letters that show a sequence to be protein. DNA lacks I too, but it is written for inosine.
pub(super) const PROTEIN_ONLY: &str = "EFJLOPQZ";

/// What word processors and browsers put for a space or a dash, and byte-order marks of joined files.
const WIDE_FILLERS: &str = "\u{a0}\u{feff}\u{200b}\u{2009}\u{202f}\u{2013}\u{2014}";
/// These stand beside letters, as in `5'-ACGT-3'`, and never in place of one.
const PUNCTUATION: &str = "'\",`\u{2018}\u{2019}\u{201c}\u{201d}\u{2032}";

const fn meanings(molecule: Molecule) -> [u8; 256] {
    let mut table = [STRAY; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        let case = if byte.is_ascii_lowercase() { LOWER } else { 0 };
        table[byte as usize] = match (byte, molecule.code(byte)) {
            // Numbering, gaps, spaces, and the mark that ended files under DOS.
            (b'0'..=b'9' | b'-' | b'.' | b'~' | b' ' | b'\t' | 0x0b | 0x0c | 0x1a, _) => FILLER,
            (_, Some(code)) => code | case,
            (b'X' | b'x', None) => molecule.unknown() | case,
            (b'*', None) => FILLER,
            _ => STRAY,
        };
        byte += 1;
    }
    table
}

/// The characters of a piece of a line, blanks aside.
pub(super) fn width(piece: &[u8]) -> usize {
    piece.iter().filter(|&&byte| byte > b' ').count()
}

/// How often one kind of oddity was met, and on which line first.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub count: u64,
    pub first_line: u64,
}

impl Count {
    fn add(&mut self, count: u64, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += count;
    }
}

/// What is known of the line that is being read.
#[derive(Default)]
struct Line {
    /// The record's length when the line began.
    start: usize,
    /// The letters before the line's first blank that follows any.
    first_word: usize,
    in_comment: bool,
    /// The bytes so far of a character outside ASCII.
    wide: Vec<u8>,
    strays: u64,
    protein_only: usize,
}

pub(super) struct Letters {
    pub molecule: Molecule,
    meanings: [u8; 256],
    forced: bool,
    line: Line,
    pub strays: Count,
    pub first_stray: char,
    pub lines_of_words: Count,
    /// The letters among [`PROTEIN_ONLY`] that were read as stray, since this was last reset.
    pub protein_only: usize,
}

impl Letters {
    /// With `forced`, every printable stray character is N or X, and nothing is counted.
    pub fn new(molecule: Molecule, forced: bool) -> Self {
        let mut letters = Self {
            molecule,
            meanings: meanings(molecule),
            forced,
            line: Line::default(),
            strays: Count::default(),
            first_stray: ' ',
            lines_of_words: Count::default(),
            protein_only: 0,
        };
        for byte in (b'!'..=b'~').filter(|byte| forced && !b">;".contains(byte)) {
            if letters.meanings[usize::from(byte)] == STRAY {
                letters.read_as_unknown(byte);
            }
        }
        letters
    }

    pub fn read_as_unknown(&mut self, byte: u8) {
        let case = if byte.is_ascii_lowercase() { LOWER } else { 0 };
        self.meanings[usize::from(byte)] = self.molecule.unknown() | case;
    }

    pub fn begin_line(&mut self, record: &Record) {
        self.line = Line {
            start: record.residues.len(),
            ..Line::default()
        };
    }

    /// Returns the piece's [`width`].
    #[inline]
    pub fn append(&mut self, piece: &[u8], record: &mut Record) -> io::Result<usize> {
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
        let uniform = any & FILLER == 0 && (any ^ all) & LOWER == 0;
        let width = if uniform && !self.line.in_comment && self.line.wide.is_empty() {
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
        if self.line.in_comment {
            return Ok(());
        }
        let continues_character = matches!(byte, 0x80..0xc0) && self.line.wide.len() < 4;
        if !self.line.wide.is_empty() && !continues_character {
            self.append_wide(record);
        }
        match self.meanings[usize::from(byte)] {
            FILLER if byte == b' ' && self.line.first_word == 0 => {
                self.line.first_word = record.residues.len() - self.line.start;
            }
            FILLER => {}
            STRAY => match byte {
                0x80.. => self.line.wide.push(byte),
                b';' => self.line.in_comment = true,
                b'>' => {
                    return Err(io::Error::other(
                        "'>' is inside a sequence line: a header must start its own line",
                    ));
                }
                ..b' ' | 0x7f => return Err(io::Error::other("binary data is inside a sequence")),
                _ => self.append_stray(char::from(byte), record),
            },
            meaning => push(record, meaning & CODE, meaning & LOWER != 0),
        }
        Ok(())
    }

    /// Bytes that are not UTF-8 are taken for Latin-1.
    #[cold]
    fn append_wide(&mut self, record: &mut Record) {
        let text = String::from_utf8(std::mem::take(&mut self.line.wide))
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect());
        for character in text.chars().filter(|&one| !WIDE_FILLERS.contains(one)) {
            self.append_stray(character, record);
        }
    }

    #[cold]
    fn append_stray(&mut self, character: char, record: &mut Record) {
        if PUNCTUATION.contains(character) {
            return;
        }
        if self.strays.count + self.line.strays == 0 {
            self.first_stray = character;
        }
        self.line.strays += 1;
        self.line.protein_only +=
            usize::from(PROTEIN_ONLY.contains(character.to_ascii_uppercase()));
        push(
            record,
            self.molecule.unknown(),
            character.is_ascii_lowercase(),
        );
    }

    /// Ends the line of this number, and takes it back if it was a sentence.
    #[inline]
    pub fn end_line(&mut self, number: u64, record: &mut Record) {
        if !self.line.wide.is_empty() {
            self.append_wide(record);
        }
        let start = self.line.start;
        let is_placeholder = start == 0 && self.is_placeholder(&record.residues);
        let is_plain = self.line.first_word + self.line.strays as usize == 0;
        if is_plain && !is_placeholder || self.forced {
            return;
        }
        if is_placeholder || self.line_is_words(record) {
            record.residues.truncate(start);
            let kept = record
                .lower_case
                .partition_point(|range| range.start < start);
            record.lower_case.truncate(kept);
            self.lines_of_words.add(1, number);
        } else {
            self.strays.add(self.line.strays, number);
            self.protein_only += self.line.protein_only;
        }
    }

    /// BioMart's placeholder is known by its letters, since tools change its case and drop its blank.
    #[inline]
    fn is_placeholder(&self, codes: &[u8]) -> bool {
        const PLACEHOLDER: &[u8] = b"SEQUENCEUNAVAILABLE";
        let code = |&byte: &u8| self.molecule.code(byte).unwrap_or(self.molecule.unknown());
        codes.len() == PLACEHOLDER.len() && PLACEHOLDER.iter().map(code).eq(codes.iter().copied())
    }

    /// Any sentence is spelt with amino acids. A capitalised word that more words follow gives it
    /// away, unless it is as long as the usual block of ten letters.
    fn line_is_words(&self, record: &Record) -> bool {
        let (start, word) = (self.line.start, self.line.first_word);
        let more_words = word > 1 && word != 10 && start + word < record.residues.len();
        let could_be_words = self.molecule == Molecule::Protein || self.line.strays > 0;
        let lower_case = record.lower_case.iter().rev();
        let mut in_line = lower_case.take_while(|range| range.start > start);
        more_words
            && could_be_words
            && in_line.any(|range| range.start == start + 1 && range.end >= start + word)
    }
}

fn push(record: &mut Record, code: u8, is_lower_case: bool) {
    record.residues.push(code);
    if is_lower_case {
        note_lower_case(record, record.residues.len() - 1);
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
