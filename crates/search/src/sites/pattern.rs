//! A query as it must appear on the subject's plus strand, and its letters as the filters see them.

use super::rules::{Matching, PamSide, Rules};
use karlin_core::Molecule;
use karlin_core::alphabet::{CODES, dna};
use std::ops::Range;

/// One strand of a query, with its PAM.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    pub codes: Vec<u8>,
    /// The letters that are the query's.
    pub query: Range<usize>,
    /// Those of them that may be mismatched.
    pub loose: Range<usize>,
    pub is_minus: bool,
}

impl Pattern {
    pub fn new(query: &[u8], rules: &Rules, is_minus: bool) -> Self {
        let (before, after): (&[u8], &[u8]) = match &rules.pam {
            Some(pam) if pam.side == PamSide::FivePrime => (&pam.codes, &[]),
            Some(pam) => (&[], &pam.codes),
            None => (&[], &[]),
        };
        let codes = [before, query, after].concat();
        let placed = |length: usize| match is_minus {
            true => codes.len() - before.len() - length..codes.len() - before.len(),
            false => before.len()..before.len() + length,
        };
        Self {
            query: placed(query.len()),
            loose: placed(query.len().saturating_sub(rules.exact_end)),
            is_minus,
            codes: match is_minus {
                true => dna::reverse_complement(&codes),
                false => codes,
            },
        }
    }

    pub fn may_mismatch(&self, at: usize) -> bool {
        self.loose.contains(&at)
    }

    /// Whether this letter may face a gap.
    pub fn may_delete(&self, at: usize) -> bool {
        self.may_mismatch(at) && self.query.start < at && at + 1 < self.query.end
    }

    /// Whether letters of the subject may face a gap just before this letter.
    pub fn may_insert_before(&self, at: usize) -> bool {
        let is_inside = self.query.start < at && at < self.query.end;
        is_inside && (self.loose.start..=self.loose.end).contains(&at)
    }
}

/// The filters keep two bits of a base and four of an amino acid: its *class*.
///
/// Some amino acids share a class. An ambiguous base is packed as one of those that it stands for,
/// which matches wherever the ambiguous one does. So a filter never counts too many mismatches.
pub(super) struct Alphabet {
    /// The bits of a class.
    pub bits: usize,
    /// For each code of a query, a bit for each code of a subject that it matches.
    accepted: [u32; CODES],
    /// For each code of a query, a bit for each class that it may match.
    classes: [u16; CODES],
}

impl Alphabet {
    pub fn new(matching: Matching) -> Self {
        let molecule = matching.molecule();
        let accepted: [u32; CODES] = std::array::from_fn(|query| {
            let codes = 0..molecule.letters().len() as u8;
            let matched = codes.filter(|&subject| matching.matches(query as u8, subject));
            matched.fold(0, |set, subject| set | 1 << subject)
        });
        let (bits, classes) = match molecule {
            Molecule::Dna => (2, accepted.map(|set| set as u16 & 15)),
            Molecule::Protein => (4, accepted.map(|set| (set | set >> 16) as u16)),
        };
        Self {
            bits,
            accepted,
            classes,
        }
    }

    #[inline]
    pub fn matches(&self, query: u8, subject: u8) -> bool {
        self.accepted[usize::from(query) % CODES] >> (subject % CODES as u8) & 1 == 1
    }

    pub fn classes(&self, query: u8) -> u16 {
        self.classes[usize::from(query) % CODES]
    }

    pub fn class_count(&self) -> usize {
        1 << self.bits
    }

    /// The share of all classes that a letter of a query may match.
    pub fn share(&self, query: u8) -> f64 {
        f64::from(self.classes(query).count_ones()) / self.class_count() as f64
    }

    /// The share of all words of classes that have at most `mismatches` with these letters.
    pub fn share_within(
        &self,
        pattern: &Pattern,
        letters: impl IntoIterator<Item = usize>,
        mismatches: usize,
    ) -> f64 {
        let mut shares = vec![0.0; mismatches + 1];
        shares[0] = 1.0;
        for at in letters {
            add_letter(
                &mut shares,
                self.share(pattern.codes[at]),
                pattern.may_mismatch(at),
            );
        }
        shares.iter().sum()
    }
}

/// Extends the chances of 0, 1, 2 and more mismatches by a letter that matches with this `chance`.
pub(super) fn add_letter(chances: &mut [f64], chance: f64, may_mismatch: bool) {
    let miss = if may_mismatch { 1.0 - chance } else { 0.0 };
    let mut fewer = 0.0;
    for own in chances {
        (*own, fewer) = (*own * chance + fewer * miss, *own);
    }
}
