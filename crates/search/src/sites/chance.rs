//! How many sites a query would have among random letters.
//!
//! The bases are equally common, and amino acids have the background of a search. Without gaps the
//! figures are exact. With them, each placing of the gaps counts, so they are upper bounds.

use super::pattern::{Alphabet, Pattern, add_letter};
use super::rules::Rules;
use karlin_core::alphabet::CODES;
use karlin_db::Database;
use karlin_stats::Frequencies;

/// The model of random subjects that are as large as a database.
pub struct Chance<'a> {
    pub(super) rules: &'a Rules,
    /// The chance that each code of a query matches.
    of_codes: [f64; CODES],
    letters: u64,
    sequences: u64,
}

impl<'a> Chance<'a> {
    pub fn new(rules: &'a Rules, database: &Database) -> Self {
        let (alphabet, totals) = (Alphabet::new(rules.matching), database.totals());
        let background = Frequencies::standard(rules.matching.molecule());
        let of_code = |query: usize| {
            let matches = |&(code, _): &(usize, f64)| alphabet.matches(query as u8, code as u8);
            let matched = background.present().filter(matches);
            matched.map(|(_, chance)| chance).sum::<f64>().min(1.0)
        };
        Self {
            rules,
            of_codes: std::array::from_fn(of_code),
            letters: totals.letters,
            sequences: totals.sequences,
        }
    }

    /// The places where a site of so many letters could start, on the strands that are searched.
    pub fn places(&self, length: usize) -> f64 {
        let pam = self.rules.pam.as_ref().map_or(0, |pam| pam.codes.len());
        let overhang = (length + pam).saturating_sub(1) as u64;
        let starts = (self.letters).saturating_sub(self.sequences.saturating_mul(overhang));
        starts.max(1) as f64 * self.rules.strands().len() as f64
    }

    /// The chance of a site at one place, by its gaps and then by its mismatches.
    pub fn at_one_place(&self, query: &[u8]) -> Vec<Vec<f64>> {
        let pattern = Pattern::new(query, self.rules, false);
        let mut chances = vec![vec![0.0; self.rules.mismatches + 1]; self.rules.gaps + 1];
        chances[0][0] = 1.0;
        let add_gap = |chances: &mut [Vec<f64>], gaps: usize| {
            let (fewer, own) = chances.split_at_mut(gaps);
            let sums = own[0].iter_mut().zip(&fewer[gaps - 1]);
            sums.for_each(|(own, fewer)| *own += fewer);
        };
        for (at, &code) in pattern.codes.iter().enumerate() {
            if pattern.may_insert_before(at) {
                (1..chances.len()).for_each(|gaps| add_gap(&mut chances, gaps));
            }
            let chance = self.of_codes[usize::from(code) % CODES];
            for gaps in (0..chances.len()).rev() {
                add_letter(&mut chances[gaps], chance, pattern.may_mismatch(at));
                if gaps > 0 && pattern.may_delete(at) {
                    add_gap(&mut chances, gaps);
                }
            }
        }
        chances
    }
}
