//! What counts as a site.

use crate::plan::options::Strand;
use karlin_core::Molecule;
use karlin_core::alphabet::{dna, protein};
use serde::{Deserialize, Serialize};
use std::ops::{Range, RangeInclusive};

pub const QUERY_LENGTHS: RangeInclusive<usize> = 8..=200;
pub const MOST_GAPS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub matching: Matching,
    pub mismatches: usize,
    /// The most letters that are inserted or deleted, beside the mismatches. The first and the last
    /// letter of the query always face a letter of the subject.
    pub gaps: usize,
    /// This many letters at the end of the query have no mismatch or gap.
    pub exact_end: usize,
    pub pam: Option<Pam>,
    pub strand: Strand,
}

/// Bases that must lie next to a site, on the query's strand, without a mismatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pam {
    pub codes: Vec<u8>,
    pub side: PamSide,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PamSide {
    /// After the query, as for Cas9.
    #[default]
    ThreePrime,
    /// Before it, as for Cas12a.
    FivePrime,
}

/// Which letters match. A letter of the subject matches if the query's letter allows all that it
/// may stand for: R matches A, G and R, and only N matches N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Matching {
    Bases,
    AminoAcids,
    /// Amino acids, of which I and L are one, as a mass spectrometer sees them.
    EqualIl,
}

impl Pam {
    /// Where it lies on the plus strand, for a site on either strand.
    pub fn beside(&self, site: Range<usize>, is_minus: bool) -> Range<usize> {
        match (self.side == PamSide::FivePrime) == is_minus {
            true => site.end..site.end + self.codes.len(),
            false => site.start.saturating_sub(self.codes.len())..site.start,
        }
    }
}

impl Matching {
    pub fn molecule(self) -> Molecule {
        match self {
            Self::Bases => Molecule::Dna,
            _ => Molecule::Protein,
        }
    }

    #[inline]
    pub fn matches(self, query: u8, subject: u8) -> bool {
        self.meaning(subject) & !self.meaning(query) == 0
    }

    /// The plain letters that a code stands for, with a bit for each.
    #[inline]
    fn meaning(self, code: u8) -> u32 {
        if self == Self::Bases {
            return dna::BASE_SET[usize::from(code.min(dna::UNKNOWN))].into();
        }
        let bit = |letter| Molecule::Protein.code(letter).map_or(0, |code| 1 << code);
        match Molecule::Protein.letter(code) {
            b'B' => bit(b'D') | bit(b'N'),
            b'Z' => bit(b'E') | bit(b'Q'),
            b'J' => bit(b'I') | bit(b'L'),
            b'I' | b'L' if self == Self::EqualIl => bit(b'I') | bit(b'L'),
            _ if code == protein::UNKNOWN => u32::MAX,
            letter => bit(letter),
        }
    }
}

impl Rules {
    /// Exact matches, on both strands.
    pub fn exact(matching: Matching) -> Self {
        Self {
            matching,
            mismatches: 0,
            gaps: 0,
            exact_end: 0,
            pam: None,
            strand: Strand::Both,
        }
    }

    /// For each strand that is searched, whether it is the minus strand.
    pub(super) fn strands(&self) -> &'static [bool] {
        match (self.matching, self.strand) {
            (Matching::Bases, Strand::Both) => &[false, true],
            (Matching::Bases, Strand::Minus) => &[true],
            _ => &[false],
        }
    }
}
