//! Translates DNA by NCBI's genetic codes. Each code is a table of all codons, ambiguous ones
//! included, so that a codon costs one lookup.

use crate::alphabet::{dna, protein};
use crate::{Error, Frame, Molecule, Result};
use std::sync::OnceLock;

const CODE_TABLE: &str = include_str!("../data/genetic_codes.tsv");

/// The amino acid of every codon, ambiguous ones included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneticCode {
    id: u8,
    amino_acids: Box<[u8; 4096]>,
}

impl GeneticCode {
    /// The code that NCBI numbers `id`.
    pub fn new(id: u8) -> Result<Self> {
        // Every search asks for several, and to work one out takes as long as a small search.
        static KNOWN: [OnceLock<Result<GeneticCode>>; 256] = [const { OnceLock::new() }; 256];
        KNOWN[usize::from(id)]
            .get_or_init(|| Self::read(id))
            .clone()
    }

    fn read(id: u8) -> Result<Self> {
        let prefix = format!("{id}\t");
        let Some(letters) = CODE_TABLE
            .lines()
            .find_map(|line| line.strip_prefix(&prefix))
        else {
            let message = format!("there is no genetic code {id}: use 1-6, 9-16 or 21-33");
            return Err(Error::input(message));
        };
        // Published tables order the bases T, C, A, G.
        const RANK: [usize; 4] = [2, 1, 3, 0];
        let plain = Molecule::Protein.encode(&letters[..64]);
        let ranks = |code: usize| {
            let set = dna::BASE_SET[code & 15];
            (0..4)
                .filter(move |base| set >> base & 1 == 1)
                .map(|base| RANK[base])
        };
        let amino_acid = |codon: usize| {
            let mut readings = ranks(codon >> 8)
                .flat_map(|a| ranks(codon >> 4).map(move |b| a * 4 + b))
                .flat_map(|ab| ranks(codon).map(move |c| ab * 4 + c))
                .map(|index| plain[index]);
            let first = readings.next();
            let agreed = first.filter(|&first| readings.all(|other| other == first));
            agreed.unwrap_or(protein::UNKNOWN)
        };
        let amino_acids = Box::new(std::array::from_fn(amino_acid));
        Ok(Self { id, amino_acids })
    }

    pub fn id(&self) -> u8 {
        self.id
    }

    /// The amino acid that all readings of a codon agree on, or else X.
    #[inline]
    pub fn codon(&self, first: u8, second: u8, third: u8) -> u8 {
        let [a, b, c] = [first, second, third].map(|code| usize::from(code & 15));
        self.amino_acids[a << 8 | b << 4 | c]
    }

    /// The whole codons of one frame. A plain strand is read from its first base.
    ///
    /// ```
    /// use karlin_core::{Frame, Molecule, translate::GeneticCode};
    /// let dna = Molecule::Dna.encode("ATGGCNTAAC");
    /// let protein = GeneticCode::new(1)?.translate(&dna, Frame::Translated(1));
    /// assert_eq!(Molecule::Protein.decode(&protein), "MA*");
    /// # Ok::<(), karlin_core::Error>(())
    /// ```
    pub fn translate(&self, dna: &[u8], frame: Frame) -> Vec<u8> {
        let shift = usize::from(frame.number().unsigned_abs().saturating_sub(1)).min(dna.len());
        if frame.is_reverse() {
            let pair = |code: u8| dna::COMPLEMENT[usize::from(code & 15)];
            let codons = dna[..dna.len() - shift].as_rchunks().1.iter().rev();
            codons
                .map(|&[a, b, c]| self.codon(pair(c), pair(b), pair(a)))
                .collect()
        } else {
            let codons = dna[shift..].as_chunks().0.iter();
            codons.map(|&[a, b, c]| self.codon(a, b, c)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(id: u8, text: &str, frame: i8) -> String {
        let code = GeneticCode::new(id).unwrap();
        let dna = Molecule::Dna.encode(text);
        Molecule::Protein.decode(&code.translate(&dna, Frame::Translated(frame)))
    }

    #[test]
    fn six_frames() {
        let frames = [1, 2, 3, -1, -2, -3].map(|frame| translated(1, "ATGGCCATTGTA", frame));
        assert_eq!(frames, ["MAIV", "WPL", "GHC", "YNGH", "TMA", "QWP"]);
        assert_eq!(translated(1, "A", -3), "");
    }

    #[test]
    fn an_ambiguous_codon_is_x_unless_its_readings_agree() {
        assert_eq!(translated(1, "GGNTARTRAYTRRAYNNNA-G", 1), "G**LXXX");
    }

    #[test]
    fn codes_differ_where_ncbi_says() {
        let readings = [1, 2, 4, 6, 33].map(|id| translated(id, "TGAAGAATATAA", 1));
        assert_eq!(readings, ["*RI*", "W*M*", "WRI*", "*RIQ", "WSIY"]);
        let known = (0..=255).filter(|&id| GeneticCode::new(id).is_ok());
        assert!(known.eq((1..=6).chain(9..=16).chain(21..=33)));
    }
}
