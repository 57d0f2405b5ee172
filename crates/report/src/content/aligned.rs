//! An HSP with the letters of both sides. Identities and gaps are counted from its path, and the
//! two rows are spelled out only for the formats that print them.

use super::findings::ReportedHsp;
use super::positives::Positives;
use crate::print::has_byte;
use karlin_align::Column;
use karlin_core::alphabet::{CODES, dna, protein};
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule, simd};
use karlin_search::{Frameshift, Span};
use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::LazyLock;

pub const GAP: u8 = b'-';
/// Stands in a row for a hyphen that is a letter of the stored sequence. It is printed as a hyphen,
/// but unlike a gap it has a position.
pub const STORED_HYPHEN: u8 = b'~';

/// The marks of frameshifts in a translated row, as DIAMOND has them. The other row has a gap there.
const BASE_SKIPPED: u8 = b'\\';
const BASE_READ_AGAIN: u8 = b'/';

/// The bases by which a character of a row shifts the frame.
pub fn frameshift_of(letter: u8) -> isize {
    isize::from(letter == BASE_SKIPPED) - isize::from(letter == BASE_READ_AGAIN)
}

/// Stands for a gap among codes, since neither alphabet uses it.
const GAP_CODE: u8 = CODES as u8 - 1;

/// The letter of a code in a row.
pub fn letter(molecule: Molecule, code: u8) -> u8 {
    match molecule.letter(code) {
        GAP => STORED_HYPHEN,
        letter => letter,
    }
}

/// The [`letter`] of each code, or of its complement.
fn letter_table(molecule: Molecule, complemented: bool) -> &'static [u8; CODES] {
    static TABLES: LazyLock<[[u8; CODES]; 3]> = LazyLock::new(|| {
        let mut tables = [
            std::array::from_fn(|code| letter(Molecule::Protein, code as u8)),
            std::array::from_fn(|code| letter(Molecule::Dna, code as u8)),
            std::array::from_fn(|code| letter(Molecule::Dna, dna::COMPLEMENT[code % 16])),
        ];
        tables
            .iter_mut()
            .for_each(|table| table[usize::from(GAP_CODE)] = GAP);
        tables
    });
    &TABLES[usize::from(molecule == Molecule::Dna) + usize::from(complemented)]
}

/// The letters of a row as they are printed.
pub fn printed(letters: &[u8]) -> Cow<'_, str> {
    let text = str::from_utf8(letters).expect("sequence letters are ASCII");
    match has_byte(letters, |letter| letter == STORED_HYPHEN) {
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
    /// Upper-case letters, gaps and the marks of frameshifts.
    pub letters: Vec<u8>,
    pub span: Span,
    /// Of the whole stored sequence.
    pub sequence_length: usize,
}

/// The ends of a span on its stored sequence, counted from 1, in the direction of reading.
fn ends(span: Span, frameshifts: &[Frameshift], sequence_length: usize) -> (usize, usize) {
    let stored = span.on_sequence(frameshifts, sequence_length);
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
        match self.molecule {
            Molecule::Dna => self.identities(),
            Molecule::Protein => self.count(|query, subject| positives.of_codes(query, subject)),
        }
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
        let frameshifts = &self.alignment.hsp.frameshifts;
        [
            ends(query, frameshifts, self.query_length),
            ends(subject, frameshifts, self.subject_length),
        ]
    }

    /// The query's row and the subject's.
    pub fn rows(&self) -> (Row, Row) {
        let (query, subject) = self.spans();
        let mut query = Row {
            letters: self.letters(&self.query_codes, Column::SubjectOnly),
            span: query,
            sequence_length: self.query_length,
        };
        let mut subject = Row {
            letters: self.letters(&self.alignment.subject_codes, Column::QueryOnly),
            span: subject,
            sequence_length: self.subject_length,
        };
        match (&self.alignment.hsp.frameshifts[..], query.span.frame) {
            ([], _) => {}
            (frameshifts, Frame::Protein) => subject.mark(frameshifts, &mut query),
            (frameshifts, _) => query.mark(frameshifts, &mut subject),
        }
        (query, subject)
    }

    fn letters(&self, mut codes: &[u8], absent: Column) -> Vec<u8> {
        let mut letters = Vec::with_capacity(self.length());
        for run in self.alignment.hsp.path.runs() {
            let length = run.length as usize;
            if run.column == absent {
                letters.resize(letters.len() + length, GAP_CODE);
            } else {
                letters.extend(&codes[..length]);
                codes = &codes[length..];
            }
        }
        simd::look_up(letter_table(self.molecule, self.is_flipped()), &mut letters);
        if self.is_flipped() {
            letters.reverse();
        }
        letters
    }
}

impl Row {
    /// Adds a column for each frameshift to this translated row, and to the protein's.
    fn mark(&mut self, frameshifts: &[Frameshift], protein: &mut Self) {
        let (mut frameshifts, mut codons) = (frameshifts.iter().peekable(), 0);
        let rows = [&mut self.letters, &mut protein.letters].map(std::mem::take);
        for (&own, &across) in rows[0].iter().zip(&rows[1]) {
            if let Some(shift) = frameshifts.next_if(|shift| own != GAP && shift.codons == codons) {
                self.letters.push(if shift.bases > 0 {
                    BASE_SKIPPED
                } else {
                    BASE_READ_AGAIN
                });
                protein.letters.push(GAP);
            }
            self.letters.push(own);
            protein.letters.push(across);
            codons += u32::from(own != GAP);
        }
    }

    /// The stretches between the row's frameshifts, each in its own frame.
    pub fn stretches(&self) -> Vec<Span> {
        let Frame::Translated(number) = self.span.frame else {
            return vec![self.span];
        };
        let mut base = 3 * self.span.start + usize::from(number.unsigned_abs()) - 1;
        let stretch = |letters: &[u8]| {
            let is_codon = |&&letter: &&u8| letter != GAP && frameshift_of(letter) == 0;
            let (start, codons) = (base / 3, letters.iter().filter(is_codon).count());
            let frame = Frame::Translated(number.signum() * (base % 3 + 1) as i8);
            base =
                (base + 3 * codons).wrapping_add_signed(frameshift_of(letters[letters.len() - 1]));
            Span {
                frame,
                start,
                end: start + codons,
            }
        };
        let stretches = self
            .letters
            .split_inclusive(|&letter| frameshift_of(letter) != 0);
        stretches.map(stretch).collect()
    }

    pub fn ends(&self) -> (usize, usize) {
        let stretches = self.stretches();
        let ends_of = |span: &Span| ends(*span, &[], self.sequence_length);
        (
            ends_of(&self.span).0,
            ends_of(stretches.last().unwrap_or(&self.span)).1,
        )
    }

    /// The line between this row and the subject's: bars for DNA, else letters and `+`.
    pub fn midline(&self, subject: &Row, positives: &Positives) -> Vec<u8> {
        let columns = self.letters.iter().zip(&subject.letters);
        if self.span.frame == Frame::Plus {
            return Vec::from_iter(columns.map(|(a, b)| if a == b { b'|' } else { b' ' }));
        }
        let mark = |(&a, &b): (&u8, &u8)| {
            let is_positive = (a != GAP) & (b != GAP) & positives.of_letters(a, b);
            select_unpredictable(a == b, a, select_unpredictable(is_positive, b'+', b' '))
        };
        columns.map(mark).collect()
    }

    /// Changes the letters in `masks`, which are in the row's frame and sorted by their starts.
    pub fn mask(&mut self, masks: impl Iterator<Item = Range<usize>>, change: fn(u8) -> u8) {
        let is_letter = |letter: &&mut u8| **letter != GAP && frameshift_of(**letter) == 0;
        let letters = self.letters.iter_mut().filter(is_letter);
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
