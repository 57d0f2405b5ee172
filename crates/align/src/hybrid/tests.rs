use super::*;
use crate::pair_hmm::PairHmm;
use crate::samples::Dice;
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::protein::STANDARD;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::simd;

/// BLOSUM62's λ without gaps, on the background of Robinson and Robinson.
const LAMBDA: f64 = 0.317605957635731;

fn blosum62() -> PairHmm {
    let gaps = GapCosts {
        open: 11,
        extend: 1,
    };
    PairHmm::of_scheme(&Matrix::builtin("BLOSUM62").unwrap(), LAMBDA, Some(gaps)).unwrap()
}

#[test]
fn worked_examples_have_their_scores() {
    let tryptophans = "W".repeat(300);
    for (query, subject, score) in [
        ("HEAGAWGHEE", "PAWHEAE", 5.815522),
        ("MKWVTFISLLLLFSSAYS", "GGWVTFLLLFSSAYPP", 15.345559),
        (&tryptophans, &tryptophans, 1034.789841),
    ] {
        let model = Model::of_sequence(&blosum62(), &Protein.encode(query));
        let peak = model.peak(&Protein.encode(subject));
        assert!((peak.score - score).abs() < 1e-6, "{peak:?}");
    }
}

#[test]
fn estimates_are_close_and_the_same_on_every_level() {
    let mut dice = Dice::new(8);
    let mut protein = |length| {
        (0..length)
            .map(|_| dice.pick(&STANDARD))
            .collect::<Vec<u8>>()
    };
    let query = protein(120);
    let related = (0..120).step_by(5).map(|length| query[..length].to_vec());
    let sequences: Vec<_> = related
        .chain((0..60).map(|length| protein(3 * length)))
        .collect();
    let model = Model::of_sequence(&blosum62(), &query);
    let estimates = |(_, level)| {
        Subjects::new(level, sequences.iter().map(Vec::as_slice).collect()).estimates(&model)
    };
    let by_level: Vec<_> = simd::available().into_iter().map(estimates).collect();
    assert!(by_level.iter().all(|estimates| *estimates == by_level[0]));
    for (estimate, subject) in by_level[0].iter().zip(&sequences) {
        let exact = (model.peak(subject).score as f32).min(HIGHEST_ESTIMATE);
        assert!((estimate - exact).abs() < 0.1, "{estimate} for {exact}");
    }
}
