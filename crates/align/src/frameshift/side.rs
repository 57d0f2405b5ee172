//! One side of an anchor, with both sequences read away from it.

use super::Problem;
use karlin_core::alphabet::protein::GAP;
use karlin_core::scoring::Row;

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub problem: &'a Problem<'a>,
    is_before: bool,
}

impl<'a> Side<'a> {
    /// The side before the anchor, and the one after it.
    pub fn both(problem: &'a Problem<'a>) -> [Self; 2] {
        [true, false].map(|is_before| Self { problem, is_before })
    }

    /// The letters of the protein on this side.
    pub fn height(&self) -> usize {
        match self.is_before {
            true => self.problem.anchor.0,
            false => self.problem.protein.length() - self.problem.anchor.0 - 1,
        }
    }

    /// The scores of a row, counted from 1.
    #[inline(always)]
    pub fn scores(&self, row: usize) -> &'a Row {
        let anchor = self.problem.anchor.0;
        let position = if self.is_before {
            anchor - row
        } else {
            anchor + row
        };
        self.problem.protein.row(position)
    }

    /// The frame of the codon that lies `bases` away from the anchor's, and its place there.
    #[inline(always)]
    fn find(&self, bases: isize) -> (&'a [u8], isize) {
        let anchor = self.problem.anchor.1 as isize;
        let first = match self.is_before {
            true => anchor - bases - 3,
            false => anchor + bases + 3,
        };
        let frame = self.problem.frames[first.rem_euclid(3) as usize];
        (frame, first.div_euclid(3))
    }

    /// The amino acid of that codon. Past the ends it is a border, which pairs with nothing.
    pub fn codon(&self, bases: isize) -> u8 {
        let (frame, place) = self.find(bases);
        frame.get(place as usize).copied().unwrap_or(GAP)
    }

    /// The same for that codon and those that follow it in its frame.
    #[inline(always)]
    pub fn read_codons(&self, bases: isize, codons: &mut [u8]) {
        let (frame, place) = self.find(bases);
        let count = codons.len() as isize;
        let first = if self.is_before {
            place + 1 - count
        } else {
            place
        };
        let within = |place: isize| place.clamp(0, frame.len() as isize) as usize;
        let present = &frame[within(first)..within(first + count)];
        codons.fill(GAP);
        codons[(-first).clamp(0, count) as usize..][..present.len()].copy_from_slice(present);
        if self.is_before {
            codons.reverse();
        }
    }
}
