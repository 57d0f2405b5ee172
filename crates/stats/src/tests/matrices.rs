use super::*;
use crate::*;
use karlin_core::Molecule::{Dna, Protein};
use karlin_core::alphabet::CODES;

fn code(molecule: Molecule, letter: &str) -> usize {
    molecule.encode(letter)[0].into()
}

#[track_caller]
fn assert_rebuilds(frequencies: &PairFrequencies, units: f64, name: &str) {
    let (built, published) = (
        frequencies.matrix("built", units, None).unwrap(),
        builtin(name),
    );
    assert!(
        crate::standard_pairs(frequencies.molecule)
            .all(|(a, b)| built.rows[a][b] == published.rows[a][b])
    );
}

#[test]
fn pam_matrices_are_ncbis() {
    let (step, _) = log_odds::dayhoff();
    assert_digits(step[code(Protein, "A")][code(Protein, "A")], "0.98669");
    assert_digits(step[code(Protein, "D")][code(Protein, "E")], "0.00564");
    for (distance, units, entropy, identity) in [
        (30, 2.0, "2.567", "0.7513"),
        (70, 2.0, "1.600", "0.5379"),
        (250, 3.0, "0.354", "0.1964"),
    ] {
        let pam = PairFrequencies::pam(distance);
        assert_rebuilds(&pam, units, &format!("PAM{distance}"));
        assert_digits(pam.entropy_bits(), entropy);
        assert_digits(pam.identity(), identity);
    }
}

#[test]
fn blosum62_follows_from_its_pair_frequencies() {
    let pairs =
        PairFrequencies::from_counts(Protein, &joint_probabilities("BLOSUM62").unwrap()).unwrap();
    assert_rebuilds(&pairs, 2.0, "BLOSUM62");
    assert_digits(pairs.entropy_bits(), "0.6979");
}

#[test]
fn clusters_weigh_as_one_row_and_gapped_columns_are_left_out() {
    let row = |text: &str| {
        text.bytes()
            .map(|letter| Dna.code(letter).filter(|_| letter != b'-'))
            .collect()
    };
    let rows = ["AAACG", "AAAC-", "AACCG", "CACCT"].map(row);
    let mut counts = [[0.0; CODES]; CODES];
    count_clustered_pairs(Dna, &rows, 0.8, &mut counts);
    assert_eq!(
        [&counts[0][..3], &counts[1][..3]],
        [[8.0, 4.0, 0.0], [4.0, 8.0, 0.0]]
    );
    let pairs = PairFrequencies::from_counts(Dna, &counts).unwrap();
    assert_digits(pairs.bits(0, 0), "0.4150");
    assert_digits(pairs.bits(0, 1), "-0.5850");
    assert!(
        pairs
            .matrix("block", 2.0, None)
            .unwrap_err()
            .message
            .contains("never aligned")
    );
    assert_eq!(
        pairs.matrix("block", 2.0, Some(-5)).unwrap().rows[0][..3],
        [1, -1, -5]
    );

    // At 75% each row is close to the next, so all are one cluster.
    counts = [[0.0; CODES]; CODES];
    count_clustered_pairs(Dna, &rows, 0.75, &mut counts);
    assert!(PairFrequencies::from_counts(Dna, &counts).is_err());
}

#[test]
fn dna_scores_follow_from_identity() {
    for (identity, expected) in [
        (0.95, ["1.9260", "-3.9069", "1.6344"]),
        (0.75, ["1.5850", "-1.5850", "0.7925"]),
    ] {
        let pairs = PairFrequencies::dna(identity).unwrap();
        assert_digits(pairs.bits(2, 2), expected[0]);
        assert_digits(pairs.bits(2, 3), expected[1]);
        assert_digits(pairs.entropy_bits(), expected[2]);
    }
    assert!(
        [0.25, 1.0, f64::NAN]
            .iter()
            .all(|&identity| PairFrequencies::dna(identity).is_err())
    );
}

#[test]
fn scores_add_up_to_a_likelihood_ratio() {
    // A coin that shows heads 7 times in 10, against a fair one: eight heads in a row.
    let mut counts = [[0.0; CODES]; CODES];
    (counts[0][0], counts[0][1], counts[1][0], counts[1][1]) = (7.0, 3.0, 3.0, 7.0);
    let coin = PairFrequencies::from_counts(Dna, &counts).unwrap();
    assert_digits(libm::exp2(8.0 * coin.bits(0, 0)), "14.758");
}

#[test]
fn matrices_imply_an_identity() {
    let cases = [
        (Protein, builtin("BLOSUM45"), "0.2402"),
        (Protein, builtin("BLOSUM62"), "0.3019"),
        (Protein, builtin("PAM30"), "0.7362"),
        (Dna, Matrix::dna(1, -1), "0.7500"),
        (Dna, Matrix::dna(1, -3), "0.9878"),
        (Dna, Matrix::dna(2, -3), "0.8880"),
        (Dna, Matrix::dna(4, -6), "0.8880"),
    ];
    for (molecule, matrix, identity) in cases {
        let (pairs, _) =
            PairFrequencies::implied(molecule, &matrix, Frequencies::standard(molecule)).unwrap();
        assert_digits(pairs.identity(), identity);
    }
}
