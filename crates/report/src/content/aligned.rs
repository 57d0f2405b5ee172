//! An HSP with the letters of both sides. Identities and gaps are counted from its path, and the
//! two rows are spelled out only for the formats that print them.

use super::findings::ReportedHsp;
use super::positives::Positives;
use karlin_align::Column;
use karlin_core::alphabet::{dna, protein};
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule};
use karlin_search::Span;
use std::borrow::Cow;
use std::ops::Range;

pub const GAP: u8 = b'-';
/// Stands in a row for a hyphen that is a letter of the stored sequence. It is printed as a hyphen,
/// but unlike a gap it has a position.
pub const STORED_HYPHEN: u8 = b'~';

/// The letter of a code in a row.
pub fn letter(molecule: Molecule, code: u8) -> u8 {
    match molecule.letter(code) {
        GAP => STORED_HYPHEN,
        letter => letter,
    }
}

/// The letters of a row as they are printed.
pub fn printed(letters: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(letters).expect("sequence letters are ASCII");
    match letters.contains(&STORED_HYPHEN) {
        true => text.replace(char::from(STORED_HYPHEN), "-").into(),
        false => text.into(),
    }
}

pub struct AlignedHsp<'a> {
    pub alignment: &'a ReportedHsp,
    /// The query's codes in the alignment, read in their frame.
    pub query_codes: Cow<'a, [u8]>,
    pub query_length: usize,
    pub subject_length: usize,
    pub molecule: Molecule,
}

/// One side of an alignment as it is shown. A DNA query always runs forwards there.
pub struct Row {
    /// Upper-case letters and gaps.
    pub letters: Vec<u8>,
    pub span: Span,
    /// Of the whole stored sequence.
    pub sequence_length: usize,
}

/// The ends of a span on its stored sequence, counted from 1, in the direction of reading.
pub fn ends(span: Span, sequence_length: usize) -> (usize, usize) {
    let stored = span.frame.on_sequence(span.range(), sequence_length);
    match span.frame.is_reverse() {
        true => (stored.end, stored.start + 1),
        false => (stored.start + 1, stored.end),
    }
}

impl AlignedHsp<'_> {
    pub fn length(&self) -> usize {
        self.alignment.hsp.path.length()
    }

    /// The number of gaps, and of the columns in them.
    pub fn gaps(&self) -> (usize, usize) {
        let runs = self.alignment.hsp.path.runs().iter();
        let gaps = runs.filter(|run| run.column != Column::Pair);
        gaps.fold((0, 0), |sum, run| (sum.0 + 1, sum.1 + run.length as usize))
    }

    pub fn identities(&self) -> usize {
        self.count(|query, subject| query == subject)
    }

    /// The identities as a share of all columns.
    pub fn identity(&self) -> f64 {
        self.identities() as f64 / self.length().max(1) as f64
    }

    pub fn positives(&self, positives: &Positives) -> usize {
        self.count(|query, subject| positives.of_codes(query, subject))
    }

    pub fn count(&self, counts: impl Fn(u8, u8) -> bool) -> usize {
        let piece = |(query, subject, length): (usize, usize, usize)| {
            let query = &self.query_codes[query..query + length];
            let subject = &self.alignment.subject_codes[subject..subject + length];
            let columns = query.iter().zip(subject);
            columns.map(|(&a, &b)| u32::from(counts(a, b))).sum::<u32>() as usize
        };
        self.alignment.hsp.path.pieces().map(piece).sum()
    }

    /// A match on a DNA query's minus strand is shown as one on the subject's.
    pub fn is_flipped(&self) -> bool {
        self.alignment.hsp.query.frame == Frame::Minus
    }

    /// The spans of query and subject as they are shown.
    pub fn spans(&self) -> (Span, Span) {
        let hsp = &self.alignment.hsp;
        if !self.is_flipped() {
            return (hsp.query, hsp.subject);
        }
        let flip = |span: Span, frame, length: usize| Span {
            frame,
            start: length - span.end,
            end: length - span.start,
        };
        (
            flip(hsp.query, Frame::Plus, self.query_length),
            flip(hsp.subject, Frame::Minus, self.subject_length),
        )
    }

    /// The first and last positions on the query and on the subject, as they are shown.
    pub fn ends(&self) -> [(usize, usize); 2] {
        let (query, subject) = self.spans();
        [
            ends(query, self.query_length),
            ends(subject, self.subject_length),
        ]
    }

    /// The query's row and the subject's.
    pub fn rows(&self) -> (Row, Row) {
        let (query, subject) = self.spans();
        let query = Row {
            letters: self.letters(&self.query_codes, Column::SubjectOnly),
            span: query,
            sequence_length: self.query_length,
        };
        let subject = Row {
            letters: self.letters(&self.alignment.subject_codes, Column::QueryOnly),
            span: subject,
            sequence_length: self.subject_length,
        };
        (query, subject)
    }

    fn letters(&self, mut codes: &[u8], absent: Column) -> Vec<u8> {
        let mut letters = Vec::with_capacity(self.length());
        let flipped = self.is_flipped();
        let letter = |&code: &u8| match flipped {
            true => letter(Molecule::Dna, dna::COMPLEMENT[usize::from(code & 15)]),
            false => letter(self.molecule, code),
        };
        for run in self.alignment.hsp.path.runs() {
            let length = run.length as usize;
            if run.column == absent {
                letters.resize(letters.len() + length, GAP);
            } else {
                letters.extend(codes[..length].iter().map(letter));
                codes = &codes[length..];
            }
        }
        if flipped {
            letters.reverse();
        }
        letters
    }
}

impl Row {
    pub fn ends(&self) -> (usize, usize) {
        ends(self.span, self.sequence_length)
    }

    /// The line between this row and the subject's: bars for DNA, else letters and `+`.
    pub fn midline(&self, subject: &Row, positives: &Positives) -> Vec<u8> {
        let is_dna = self.span.frame == Frame::Plus;
        let mark = |(&a, &b): (&u8, &u8)| match a == b {
            true if is_dna => b'|',
            true => a,
            false if a != GAP && b != GAP && positives.of_letters(a, b) => b'+',
            false => b' ',
        };
        let columns = self.letters.iter().zip(&subject.letters);
        columns.map(mark).collect()
    }

    /// Changes the letters in `masks`, which are in the row's frame and sorted by their starts.
    pub fn mask(&mut self, masks: impl Iterator<Item = Range<usize>>, change: fn(u8) -> u8) {
        let letters = self.letters.iter_mut().filter(|letter| **letter != GAP);
        let mut masks = masks.peekable();
        for (position, letter) in (self.span.start..).zip(letters) {
            while masks.next_if(|mask| mask.end <= position).is_some() {}
            match masks.peek() {
                Some(mask) if mask.start <= position => *letter = change(*letter),
                Some(_) => {}
                None => break,
            }
        }
    }

    /// Shows masks that are given on the stored sequence in lower case.
    pub fn mask_stored(&mut self, masks: &[Range<usize>]) {
        let (frame, length) = (self.span.frame, self.sequence_length);
        let place =
            |mask: &Range<usize>| frame.on_sequence(mask.start..mask.end.min(length), length);
        let mut masks: Vec<_> = masks.iter().map(place).collect();
        masks.sort_by_key(|mask| mask.start);
        self.mask(masks.into_iter(), lower_case);
    }
}

pub fn lower_case(letter: u8) -> u8 {
    letter.to_ascii_lowercase()
}

/// The stored codes of an aligned stretch as its frame reads them; None where that is as stored.
pub fn read_in_frame(stored: &[u8], frame: Frame, code: &GeneticCode) -> Option<Vec<u8>> {
    match frame {
        Frame::Protein | Frame::Plus => None,
        Frame::Minus => Some(dna::reverse_complement(stored)),
        Frame::Translated(1..) => Some(translate(stored, code)),
        Frame::Translated(_) => Some(translate(&dna::reverse_complement(stored), code)),
    }
}

/// A search reads every doubtful codon as X, but reports show B, Z or J where one fits.
fn translate(bases: &[u8], code: &GeneticCode) -> Vec<u8> {
    let mut translation = code.translate(bases, Frame::Translated(1));
    let codons = translation.iter_mut().zip(bases.as_chunks::<3>().0);
    for (amino_acid, codon) in codons.filter(|(known, _)| **known == protein::UNKNOWN) {
        let sets = codon.map(|base| dna::BASE_SET[usize::from(base & 15)]);
        let plain = (0..64_u8).map(|number| [number >> 4, number >> 2 & 3, number & 3]);
        let readings =
            plain.filter(|bases: &[u8; 3]| (0..3).all(|at| sets[at] >> bases[at] & 1 == 1));
        let letters: Vec<_> = readings
            .map(|[a, b, c]| Molecule::Protein.letter(code.codon(a, b, c)))
            .collect();
        let fits = |class: &&[u8; 3]| {
            !letters.is_empty() && letters.iter().all(|letter| class[1..].contains(letter))
        };
        if let Some(class) = [b"BDN", b"ZEQ", b"JIL"].into_iter().find(fits) {
            *amino_acid = Molecule::Protein.encode(class)[0];
        }
    }
    translation
}
