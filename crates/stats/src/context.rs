//! What a protein's letters say of each other, as two networks learned it from Swiss-Prot.
//!
//! One predicts, from the columns around a position, what a distant relative has there. That makes
//! a profile of a single sequence (Biegert and Söding 2009), and takes the place of pseudocounts in
//! an alignment. The other predicts a protein's next letter from those before it. It knows biased
//! stretches, and how helices and strands alternate buried and exposed letters, so it tells what
//! any unrelated protein would match by chance.

use crate::network::{Network, OTHER, OUTPUTS, SYMBOL_OF, SYMBOLS};
use crate::pssm::{ABSENT, Shares, StackedAlignment};
use fearless_simd::{Level, dispatch};
use karlin_align::hybrid::Chances;
use karlin_core::alphabet::CODES;
use std::sync::LazyLock;

static PROFILE: LazyLock<Network> =
    LazyLock::new(|| Network::new(include_bytes!("../data/profile.network")));
static BACKGROUND: LazyLock<Network> =
    LazyLock::new(|| Network::new(include_bytes!("../data/background.network")));

/// What a distant relative is expected to have at one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// For each of the twenty amino acids, up to a constant.
    pub log_odds: [f32; 20],
    /// The chance that a gap of either kind opens after it.
    pub gap: f64,
}

fn single(letter: &u8) -> [(usize, f32); 1] {
    [(SYMBOL_OF[usize::from(*letter) % CODES], 1.0)]
}

fn predictions(outputs: Vec<[f32; OUTPUTS]>) -> Vec<Prediction> {
    let read = |outputs: [f32; OUTPUTS]| Prediction {
        log_odds: std::array::from_fn(|index| outputs[index]),
        gap: 1.0 / (1.0 + libm::exp(-f64::from(outputs[OTHER]))),
    };
    outputs.into_iter().map(read).collect()
}

pub fn predict_from_sequence(level: Level, letters: &[u8]) -> Vec<Prediction> {
    predictions(PROFILE.run(level, letters.iter().map(single), PROFILE.window() / 2))
}

/// From the shares of [`weighted_shares`]. The network takes their roots.
pub fn predict_from_shares(level: Level, columns: &[Shares]) -> Vec<Prediction> {
    let roots = |shares: &Shares| {
        let mut sums = [0.0; SYMBOLS];
        (SYMBOL_OF.iter().zip(shares)).for_each(|(&symbol, share)| sums[symbol] += *share as f32);
        let roots = sums.into_iter().map(f32::sqrt).enumerate();
        roots.filter(|&(_, root)| root > 0.0)
    };
    predictions(PROFILE.run(level, columns.iter().map(roots), PROFILE.window() / 2))
}

/// Each code's share of each column, the gap's too. A row has one weight along its whole length
/// (Henikoff and Henikoff 1994), so that no short block of columns decides it.
pub fn weighted_shares(stack: &StackedAlignment) -> Vec<Shares> {
    fn amino_acids(row: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let cells = row.iter().enumerate().filter(|(_, cell)| **cell != ABSENT);
        let symbols = cells.map(|(at, &cell)| (at, SYMBOL_OF[usize::from(cell) % CODES]));
        symbols.filter(|&(_, symbol)| symbol < OTHER)
    }
    let mut counts = vec![[0_u32; OTHER]; stack.query.len()];
    for (at, symbol) in stack.rows.iter().flat_map(|row| amino_acids(row)) {
        counts[at][symbol] += 1;
    }
    let credit = |counts: [u32; OTHER]| {
        let distinct = counts.iter().filter(|&&count| count > 0).count() as u32;
        counts.map(|count| f64::from(distinct > 1) / f64::from((count * distinct).max(1)))
    };
    let credits = Vec::from_iter(counts.into_iter().map(credit));
    let mut columns = vec![[0.0; CODES]; stack.query.len()];
    for row in &stack.rows {
        // The constants are those of the training. They serve rows that differ nowhere, and short ones.
        let add =
            |(sum, count), (at, symbol): (usize, usize)| (sum + credits[at][symbol], count + 1.0);
        let (sum, count) = amino_acids(row).fold((1e-3, 10.0), add);
        for (shares, &cell) in columns
            .iter_mut()
            .zip(row)
            .filter(|(_, cell)| **cell != ABSENT)
        {
            shares[usize::from(cell) % CODES] += sum / count;
        }
    }
    for (shares, &letter) in columns.iter_mut().zip(&stack.query) {
        match shares.iter().sum::<f64>() {
            0.0 => shares[usize::from(letter) % CODES] = 1.0,
            sum => shares.iter_mut().for_each(|share| *share /= sum),
        }
    }
    columns
}

/// For each letter of a protein, the chances that the letters before it give each amino acid.
pub fn expected_letters(level: Level, letters: &[u8]) -> Vec<Chances> {
    let outputs = BACKGROUND.run(level, letters.iter().map(single), BACKGROUND.window());
    let mut expected = vec![Chances::default(); letters.len()];
    dispatch!(level, _simd => for (chances, outputs) in expected.iter_mut().zip(&outputs) {
        *chances = softmax(outputs);
    });
    expected
}

/// The exponential is the 256th power of a short series, which vector instructions do quickly.
#[inline(always)]
fn softmax(outputs: &[f32; OUTPUTS]) -> Chances {
    let mut weights = [0.0; OUTPUTS];
    for (weight, output) in weights.iter_mut().zip(outputs) {
        let part = output.clamp(-20.0, 20.0) / 256.0;
        *weight = (0..8).fold(1.0 + part * (1.0 + part / 2.0), |power, _| power * power);
    }
    let scale = weights[..OTHER].iter().sum::<f32>().recip();
    std::array::from_fn(|index| weights[index] * scale)
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::Molecule::Protein;

    fn symbol(letter: u8) -> usize {
        single(&Protein.code(letter).unwrap())[0].0
    }

    #[test]
    fn a_run_of_one_letter_is_expected_to_go_on() {
        let letters = Protein.encode("MKTAYIAKDRWQQQQQQQQQQQQQQQQ");
        let expected = expected_letters(Level::new(), &letters);
        assert!(expected[0][symbol(b'M')] > 0.5 && expected[8][symbol(b'Q')] < 0.1);
        assert!(expected[26][symbol(b'Q')] > 0.4);
        assert!((expected[5].iter().sum::<f32>() - 1.0).abs() < 1e-5);
    }

    #[test]
    fn a_letter_counts_for_more_in_a_motif_and_in_a_conserved_column() {
        let lead = |one: &Prediction, letter| one.log_odds[symbol(letter)] - one.log_odds[0];
        let lysine = |text| {
            lead(
                &predict_from_sequence(Level::new(), &Protein.encode(text))[12],
                b'K',
            )
        };
        // The first is the P-loop of nucleotide binding.
        assert!(lysine("EVVAIVGPSGSGKSTLLRLLAGL") > lysine("EELLAEAERLLEKLEEALERAEE") + 1.0);

        let query = Protein.encode("MTDELIRQAKEHGVDYILVN");
        let alone = predict_from_sequence(Level::new(), &query);
        let mut stack = StackedAlignment::new(query);
        let with =
            |stack: &StackedAlignment| predict_from_shares(Level::new(), &weighted_shares(stack));
        assert_eq!(with(&stack), alone);
        for row in [
            "LSEKTLDELRRHNIPFVVID",
            "VNPSMVEKIQAHQAKVIAFS",
            "AGKADFAFLMSHPEGLMCTG",
        ] {
            stack.push_aligned(Protein.encode(row));
        }
        assert!(lead(&with(&stack)[11], b'H') > lead(&alone[11], b'H') + 1.0);
    }
}
