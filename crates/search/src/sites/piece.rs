//! Cuts the subjects into pieces that fit the first-level cache.
//!
//! A piece is one string of packed classes: part of a chromosome, or many short subjects end to end.
//! The filters need not know where a subject ends, since what they pass is verified on the subject.

use super::pattern::Alphabet;
use super::rules::MOST_GAPS;
use karlin_core::Result;
use karlin_db::{Database, Sequence};
use std::ops::Range;

/// The first position of a piece. The scan looks this far back for deletions.
pub(super) const FIRST: usize = MOST_GAPS;
/// The filters may read this many bytes past the last letter.
const PADDING: usize = 16;

/// Some of a subject's positions, and the letters that a site which starts there can reach.
pub(super) struct Segment<'a> {
    pub oid: u32,
    pub sequence: Sequence<'a>,
    pub subject_length: usize,
    pub starts: Range<usize>,
    /// This lies past the end of the subject only in the segment across the origin of a circle.
    pub end: usize,
}

impl Segment<'_> {
    fn letters(&self) -> Range<usize> {
        self.starts.start..self.end
    }

    /// The true codes from a position on, as many as there are up to `count`.
    pub fn codes(&self, start: usize, count: usize) -> Vec<u8> {
        around(
            &self.sequence,
            self.subject_length,
            start..self.end.min(start + count),
        )
    }
}

/// The codes in `range` of a sequence of `length` letters, which goes on at its start.
pub(super) fn around(sequence: &Sequence, length: usize, range: Range<usize>) -> Vec<u8> {
    let mut codes = sequence.residues(range.clone());
    let mut turn = length;
    while turn < range.end && length > 0 {
        codes.extend(sequence.residues(range.start.saturating_sub(turn)..range.end - turn));
        turn += length;
    }
    codes
}

/// How subjects are cut.
#[derive(Clone, Copy)]
pub(super) struct Cutting {
    /// About so many letters make a piece. It is a multiple of 4, so that cuts fall between bytes.
    pub size: usize,
    /// The most letters of a subject that a site and its PAM cover.
    pub reach: usize,
    pub crosses_origins: bool,
}

impl Cutting {
    /// The segments of each piece of these subjects.
    pub fn pieces<'a>(
        self,
        database: &'a Database,
        oids: Range<u32>,
    ) -> Result<Vec<Vec<Segment<'a>>>> {
        let (mut pieces, mut filled): (Vec<Vec<_>>, _) = (Vec::new(), 0);
        for oid in database.oids_in(oids) {
            let sequence = database.sequence(oid)?;
            let length = match sequence {
                Sequence::Dna(dna) => dna.length,
                Sequence::Protein(codes) => codes.len(),
            };
            let segment = |starts, end| Segment {
                oid,
                sequence,
                subject_length: length,
                starts,
                end,
            };
            let inside = (0..length).step_by(self.size).map(|start| {
                let end = length.min(start + self.size);
                segment(start..end, length.min(end + self.reach))
            });
            let across = self.crosses_origins.then(|| {
                let reach = self.reach.min(length);
                segment(length - reach..length, length + reach)
            });
            for segment in inside.chain(across) {
                if pieces.is_empty() || filled + segment.starts.len() > self.size {
                    pieces.push(Vec::new());
                    filled = 0;
                }
                filled += segment.letters().len();
                pieces.last_mut().expect("a piece is open").push(segment);
            }
        }
        Ok(pieces)
    }
}

#[derive(Default)]
pub(super) struct Piece {
    /// The classes of the letters, the earliest in the highest bits of each byte.
    pub bytes: Vec<u8>,
    /// One past the last position.
    pub end: usize,
    /// The position of each segment.
    offsets: Vec<usize>,
}

impl Piece {
    pub fn fill(&mut self, segments: &[Segment], alphabet: &Alphabet) {
        let per_byte = 8 / alphabet.bits;
        self.bytes.clear();
        self.bytes.resize(FIRST / per_byte, 0);
        self.offsets.clear();
        for segment in segments {
            self.offsets.push(self.bytes.len() * per_byte);
            let letters = segment.letters();
            match segment.sequence {
                Sequence::Protein(codes) => {
                    pack(&codes[letters], &mut self.bytes, join_amino_acids)
                }
                Sequence::Dna(dna) if letters.end <= dna.length => {
                    self.bytes
                        .extend(&dna.bases[letters.start / 4..letters.end.div_ceil(4)]);
                }
                Sequence::Dna(dna) => {
                    let packed = Sequence::Dna(dna.without_ambiguities());
                    pack(
                        &around(&packed, dna.length, letters),
                        &mut self.bytes,
                        join_bases,
                    );
                }
            }
        }
        self.end = self.bytes.len() * per_byte;
        self.bytes.resize(self.bytes.len() + PADDING, 0);
    }

    /// The segment in which a site may start at this position, and the place on its subject.
    pub fn locate<'s, 'a>(
        &self,
        segments: &'s [Segment<'a>],
        position: usize,
    ) -> Option<(&'s Segment<'a>, usize)> {
        let after = self.offsets.partition_point(|&offset| offset <= position);
        let (segment, offset) = (&segments[after.checked_sub(1)?], self.offsets[after - 1]);
        let start = segment.starts.start + (position - offset);
        (start < segment.starts.end).then_some((segment, start))
    }
}

/// Appends the classes of `codes`, of which `join` makes a byte of every `N`.
fn pack<const N: usize>(codes: &[u8], bytes: &mut Vec<u8>, join: impl Fn([u8; N]) -> u8) {
    let (whole, rest) = codes.as_chunks::<N>();
    bytes.extend(whole.iter().map(|&codes| join(codes)));
    if !rest.is_empty() {
        let mut last = [0; N];
        last[..rest.len()].copy_from_slice(rest);
        bytes.push(join(last));
    }
}

fn join_bases([a, b, c, d]: [u8; 4]) -> u8 {
    a << 6 | b << 4 | c << 2 | d
}

/// As one number, so that the compiler makes vectors of the loop.
fn join_amino_acids(pair: [u8; 2]) -> u8 {
    let pair = u16::from_le_bytes(pair);
    (pair << 4 & 0xf0 | pair >> 8 & 0xf) as u8
}
