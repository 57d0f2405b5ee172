//! Translates packed bases without unpacking them. One look-up of six bases gives two amino acids,
//! on either strand.

use karlin_core::Frame;
use karlin_core::alphabet::dna::COMPLEMENT;
use karlin_core::translate::GeneticCode;
use karlin_db::PackedDna;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct PackedCode {
    pub code: GeneticCode,
    /// The two amino acids of each six bases, on the plus strand and on the minus strand.
    pairs: Box<[[[u8; 2]; 4096]; 2]>,
}

impl PackedCode {
    pub fn new(code: GeneticCode) -> Self {
        let pair = |is_reverse: bool, six: usize| {
            let base = |index: usize| match is_reverse {
                true => COMPLEMENT[six >> (2 * index) & 3],
                false => (six >> (10 - 2 * index) & 3) as u8,
            };
            [0, 3].map(|at| code.codon(base(at), base(at + 1), base(at + 2)))
        };
        let pairs = [false, true].map(|strand| std::array::from_fn(|six| pair(strand, six)));
        Self {
            pairs: Box::new(pairs),
            code,
        }
    }

    /// Fills `letters` from the codons of the bases from `first` on, on either strand.
    pub fn translate(&self, dna: &PackedDna, first: usize, is_reverse: bool, letters: &mut [u8]) {
        let (count, pairs) = (letters.len(), &self.pairs[usize::from(is_reverse)]);
        // Eight codons lie within eight bytes, wherever they start.
        let words = dna.bases[first / 4..].windows(8).step_by(6);
        let eights = words.len().min(count / 8);
        let read = |bytes: &[u8]| {
            let bases = bytes
                .first_chunk()
                .map_or(0, |&bytes| u64::from_be_bytes(bytes));
            let bases = bases << (first % 4 * 2);
            [52, 40, 28, 16].map(|shift| pairs[(bases >> shift) as usize % 4096])
        };
        if is_reverse {
            for (eight, bytes) in letters.as_rchunks_mut::<8>().1.iter_mut().rev().zip(words) {
                let [a, b, c, d] = read(bytes);
                eight.copy_from_slice([d, c, b, a].as_flattened());
            }
        } else {
            for (eight, bytes) in letters.as_chunks_mut::<8>().0.iter_mut().zip(words) {
                eight.copy_from_slice(read(bytes).as_flattened());
            }
        }

        let touched =
            |(run, _): (Range<usize>, u8)| (run.start - first) / 3..(run.end - first).div_ceil(3);
        let ambiguous = dna.ambiguities_in(first..first + 3 * count).map(touched);
        for codons in ambiguous.chain(std::iter::once(8 * eights..count)) {
            let bases = dna.unpack(first + 3 * codons.start..first + 3 * codons.end);
            let (place, frame) = match is_reverse {
                true => (count - codons.end..count - codons.start, -1),
                false => (codons, 1),
            };
            letters[place].copy_from_slice(&self.code.translate(&bases, Frame::Translated(frame)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::{Molecule, Record};
    use karlin_db::Database;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    #[test]
    fn packed_bases_translate_as_plain_ones() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let plain = GeneticCode::new(4).unwrap();
        let packed = PackedCode::new(plain.clone());
        for length in 1..200 {
            let kinds = |chance: usize| if chance == 0 { 15 } else { 4 };
            let bases: Vec<_> = (0..length).map(|_| kinds(below(20))).collect();
            let bases: Vec<_> = bases.into_iter().map(|kinds| below(kinds) as u8).collect();
            let record = [Ok(Record::new("dna", bases.clone()))].into_iter();
            let database = Database::from_records(Molecule::Dna, "dna", record, false).unwrap();
            let first = below(length.min(9));
            let count = ((length - first) / 3).saturating_sub(below(3));
            for frame in [1, -1] {
                let mut letters = vec![0; count];
                packed.translate(&database.packed(0).unwrap(), first, frame < 0, &mut letters);
                let codons = &bases[first..first + 3 * count];
                assert_eq!(letters, plain.translate(codons, Frame::Translated(frame)));
            }
        }
    }
}
