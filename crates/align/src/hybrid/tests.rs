use super::*;
use karlin_core::Molecule::Protein;
use karlin_core::scoring::{GapCosts, Matrix};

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
