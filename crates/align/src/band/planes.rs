//! The subjects of the loose bound, one in each bit of a vector, laid out from their packed bases.

use super::{Aligned, Band, transpose};
use fearless_simd::{Simd, prelude::*};
use std::ops::Range;

/// One for each base, and the last for an ambiguous letter, which may match anything.
pub(super) const PLANES: usize = 5;

/// For each letter of a query and each column, the subjects that surely differ from it there.
/// Past its ends a subject reads as any base, which can only raise the bound.
#[derive(Default)]
pub(super) struct Planes {
    /// The bytes of one plane.
    size: usize,
    planes: Aligned,
    packed: Vec<u8>,
    /// For each bit of a packed byte, a row for every eight subjects.
    rows: Vec<u8>,
    bits: Vec<u8>,
}

impl Planes {
    /// A band starts up to this many columns early, at a byte of its subject.
    pub const WIDER: usize = 3;

    pub fn by_letter(&mut self) -> [&[u8]; PLANES] {
        let planes = &*self.planes.bytes(PLANES * self.size);
        std::array::from_fn(|letter| &planes[letter * self.size..][..self.size])
    }

    /// Each band starts in column 0 of `first_row`.
    #[inline(always)]
    pub fn lay_out<S: Simd>(&mut self, simd: S, group: &[Band], first_row: usize, columns: usize) {
        let lanes = S::u8s::LEN;
        let length = columns.div_ceil(4).next_multiple_of(lanes);
        self.size = 4 * length * lanes;
        self.packed.resize(8 * length, 0);
        self.rows.resize(8 * lanes * length, 0);
        let mut ambiguous = Vec::new();
        for (row, eight) in group.chunks(8).enumerate() {
            for (bit, (band, packed)) in
                eight.iter().zip(self.packed.chunks_mut(length)).enumerate()
            {
                let runs = pack(band, first_row, packed);
                ambiguous.extend(runs.map(|columns| (row, bit, columns)));
            }
            for start in (0..length).step_by(lanes) {
                let mut square = [S::u8s::splat(simd, 0); 8];
                for (subject, bytes) in square.iter_mut().enumerate() {
                    *bytes =
                        S::u8s::from_slice(simd, &self.packed[subject * length + start..][..lanes]);
                }
                transpose_bits::<S>(&mut square);
                for (bit, subjects) in square.iter().enumerate() {
                    subjects.store_slice(
                        &mut self.rows[(bit * lanes + row) * length + start..][..lanes],
                    );
                }
            }
        }
        self.bits.resize(self.rows.len(), 0);
        let size = lanes * length;
        for (rows, bits) in self.rows.chunks(size).zip(self.bits.chunks_mut(size)) {
            transpose(simd, rows, bits);
        }
        self.compare(simd, length);
        let planes = self.planes.bytes(PLANES * self.size);
        for (row, bit, columns) in ambiguous {
            for plane in planes.chunks_mut(self.size) {
                columns
                    .clone()
                    .for_each(|column| plane[column * lanes + row] &= !(1 << bit));
            }
        }
    }

    /// Fills the planes from the two bits of each base, in `length` bytes of each subject.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, length: usize) {
        let (lanes, planes) = (S::u8s::LEN, self.planes.bytes(PLANES * self.size));
        planes[4 * self.size..].fill(0);
        for column in 0..4 * length {
            let at = |bit: usize| ((6 + bit - column % 4 * 2) * length + column / 4) * lanes;
            let low = S::u8s::from_slice(simd, &self.bits[at(0)..][..lanes]);
            let high = S::u8s::from_slice(simd, &self.bits[at(1)..][..lanes]);
            let differs = [high | low, high | !low, !high | low, !(high & low)];
            for (base, differs) in differs.iter().enumerate() {
                differs.store_slice(&mut planes[base * self.size + column * lanes..][..lanes]);
            }
        }
    }
}

/// Fills `packed` with a subject's bases by column, and returns the ambiguous columns.
fn pack(
    band: &Band,
    first_row: usize,
    packed: &mut [u8],
) -> impl Iterator<Item = Range<usize>> + use<> {
    let first = (first_row as isize - band.diagonals.end()) & !3;
    let column = move |position: usize| (position as isize - first) as usize;
    let last = (first + 4 * packed.len() as isize).max(0) as usize;
    let range = first.max(0) as usize..last.min(band.subject.length());
    let mut ambiguous = Vec::new();
    // Clearing this keeps a bound from depending on the subject before.
    packed.fill(0);
    if !range.is_empty() {
        let bytes = &mut packed[column(range.start) / 4..column(range.end).div_ceil(4)];
        band.subject.pack(range, bytes, &mut ambiguous);
    }
    ambiguous
        .into_iter()
        .map(move |run| column(run.start)..column(run.end))
}

/// In each byte, exchanges bit `j` of vector `i` and bit `i` of vector `j`.
#[inline(always)]
fn transpose_bits<S: Simd>(square: &mut [S::u8s; 8]) {
    for (step, mask) in [(1, 0x5555), (2, 0x3333), (4, 0x0f0f)] {
        for first in 0..8 {
            if first & step == 0 {
                let one: S::u16s = square[first].bitcast();
                let other: S::u16s = square[first + step].bitcast();
                let change = ((one >> step as u32) ^ other) & mask;
                square[first] = (one ^ (change << step as u32)).bitcast();
                square[first + step] = (other ^ change).bitcast();
            }
        }
    }
}
