//! Lines of an alignment, each with the positions of its first and last letters.

use crate::content::{GAP, Row, frameshift_of, printed};
use crate::print::{number, pad};
use karlin_core::Frame;

const MARGIN: usize = 2;

/// The widths of what stands before the letters.
pub struct Gutter {
    id: usize,
    position: usize,
}

/// Walks a row line by line.
pub struct Cursor {
    /// The border on the stored sequence that the letters written so far have reached.
    border: isize,
    /// How far a letter moves it: 3 for a codon, and backwards on a reverse strand.
    step: isize,
}

impl Gutter {
    pub fn new<'a>(rows: impl IntoIterator<Item = (&'a str, &'a Row)>) -> Self {
        let (mut id, mut highest) = (0, 1);
        for (name, row) in rows {
            id = id.max(name.len());
            // BLAST+ sizes this column by positions that count from 0.
            let (first, last) = row.ends();
            highest = highest.max(first.max(last) - 1);
        }
        Self {
            id: id + MARGIN,
            position: highest.ilog10() as usize + 1 + MARGIN,
        }
    }

    pub fn make_room(&mut self, label: &str) {
        self.id = self.id.max(label.len() + MARGIN);
    }

    /// A line without an id or positions.
    pub fn write_plain(&self, text: &[u8], out: &mut String) {
        self.write_labelled("", text, out);
    }

    /// A line without positions.
    pub fn write_labelled(&self, label: &str, text: &[u8], out: &mut String) {
        *out += label;
        pad(out, self.id + self.position - label.len());
        *out += &printed(text);
        out.push('\n');
    }

    /// `unseen` counts insertions, which advance the position but are shown under the line.
    pub fn write(
        &self,
        id: &str,
        cursor: &mut Cursor,
        letters: &[u8],
        unseen: usize,
        out: &mut String,
    ) {
        // Narrow sums without a branch compile to vector code.
        let (mut seen, mut shift) = (0_u32, 0_i32);
        for &letter in letters {
            seen += u32::from((letter != GAP) & (letter != b' ') & (frameshift_of(letter) == 0));
            shift += frameshift_of(letter) as i32;
        }
        let (start, count) = (cursor.border, seen as usize + unseen);
        cursor.skip(count);
        cursor.border += cursor.step.signum() * shift as isize;
        let positions = (count > 0).then_some(match cursor.step > 0 {
            true => (start + 1, cursor.border),
            false => (start, cursor.border + 1),
        });

        *out += id;
        pad(out, self.id - id.len());
        let letters_start = out.len() + self.position;
        if let Some((first, _)) = positions {
            number::integer(out, first as u64);
        }
        pad(out, letters_start - out.len());
        *out += &printed(letters);
        pad(out, MARGIN);
        if let Some((_, last)) = positions {
            number::integer(out, last as u64);
        }
        out.push('\n');
    }
}

impl Cursor {
    /// Passes letters that lie between two lines.
    pub fn skip(&mut self, letters: usize) {
        self.border += self.step * letters as isize;
    }

    pub fn new(row: &Row) -> Self {
        let (frame, start) = (row.span.frame, row.span.start);
        let step = if matches!(frame, Frame::Translated(_)) {
            3
        } else {
            1
        };
        Self {
            border: frame.on_sequence(start..start, row.sequence_length).start as isize,
            step: if frame.is_reverse() { -step } else { step },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::letter;
    use karlin_core::Molecule::Protein;
    use karlin_search::Span;

    #[test]
    fn a_stored_hyphen_has_a_position_and_a_gap_has_none() {
        let codes = Protein.encode("MK-V").into_iter();
        let mut letters: Vec<_> = codes.map(|code| letter(Protein, code)).collect();
        letters.insert(1, GAP);
        let span = Span {
            frame: Frame::Protein,
            start: 0,
            end: 4,
        };
        let row = Row {
            letters,
            span,
            sequence_length: 4,
        };
        let (gutter, mut out) = (Gutter::new([("Sbjct", &row)]), String::new());
        gutter.write("Sbjct", &mut Cursor::new(&row), &row.letters, 0, &mut out);
        assert_eq!(out, "Sbjct  1  M-K-V  4\n");
    }
}
