use super::*;
use crate::seeds::{PairDistribution, SeedRule, cheapest};
use karlin_core::Molecule::{Dna, Protein};

/// The rule of the papers, under which equal words must reach the threshold too.
fn triplets(threshold: i32, window: Option<usize>) -> SeedRule {
    SeedRule {
        word_size: 3,
        threshold: Some(threshold),
        equal_words: false,
        window,
    }
}

fn exact_words(word_size: usize) -> SeedRule {
    SeedRule {
        word_size,
        threshold: None,
        equal_words: true,
        window: None,
    }
}

fn blosum62() -> PairDistribution {
    let background = Frequencies::standard(Protein);
    PairDistribution::implied(Protein, &builtin("BLOSUM62"), background).unwrap()
}

fn dna(identity: f64) -> PairDistribution {
    let implied = PairDistribution::implied(Dna, &Matrix::dna(2, -3), Frequencies::standard(Dna));
    implied.unwrap().at_identity(identity)
}

#[test]
fn blosum62_triplets_hit_and_miss_as_known() {
    let unrelated = PairDistribution::unrelated(
        Protein,
        &builtin("BLOSUM62"),
        Frequencies::standard(Protein),
    );
    let cases = [
        (
            triplets(11, None),
            "0.002101",
            ["0.11257", "0.02449", "0.00054"],
            [0.017, 0.002],
        ),
        (
            triplets(13, None),
            "0.000626",
            ["0.28849", "0.12059", "0.01362"],
            [0.157, 0.060],
        ),
        (
            triplets(11, Some(40)),
            "0.002101",
            ["0.39565", "0.13683", "0.01298"],
            [0.192, 0.058],
        ),
    ];
    for (rule, hits, by_length, by_score) in cases {
        assert_digits(unrelated.work(&rule).hits, hits);
        for (length, expected) in [30, 50, 100].into_iter().zip(by_length) {
            assert_digits(blosum62().miss_at_length(&rule, length, 1).value, expected);
        }
        assert_within(
            blosum62().miss_at_score(&rule, 50, 1).unwrap().value,
            by_score[0],
            0.01,
        );
        assert_within(
            blosum62().miss_at_score(&rule, 70, 1).unwrap().value,
            by_score[1],
            0.005,
        );
    }
}

#[test]
fn dna_words_miss_as_known() {
    for (length, size, identity, expected) in [
        (64, 11, 0.7, "0.699804"),
        (100, 11, 0.9, "0.001369"),
        (100, 28, 0.9, "0.608564"),
    ] {
        assert_digits(
            dna(identity)
                .miss_at_length(&exact_words(size), length, 1)
                .value,
            expected,
        );
    }
    assert_eq!(dna(1.0).miss_at_length(&exact_words(11), 10, 1).value, 1.0);
    assert_eq!(
        dna(1.0)
            .miss_at_score(&exact_words(11), 22, 1)
            .unwrap()
            .value,
        0.0
    );
    assert!(dna(0.5).miss_at_score(&exact_words(11), 22, 1).is_err());
}

#[test]
fn simulation_and_its_trend_agree_with_the_exact_chance() {
    // A window this wide has too many states, and is no different from one of the whole length.
    for length in [60, 200] {
        let exact = blosum62().miss_at_length(&triplets(11, Some(length + 1)), length, 1);
        let simulated = blosum62().miss_at_length(&triplets(11, Some(1_000_000)), length, 1);
        assert!(exact.error == 0.0 && simulated.error > 0.0);
        assert_within(simulated.value, exact.value, 4.0 * simulated.error);
    }
}

#[test]
fn neighbourhoods_have_their_known_sizes() {
    let size = |rule: SeedRule, word: &str| {
        rule.neighbours(Protein, &builtin("BLOSUM62"), &Protein.encode(word), 100)
            .map(|words| words.len())
    };
    assert_eq!(
        [11, 13, 1].map(|least| size(triplets(least, None), "PQG")),
        [Some(21), Some(9), None]
    );
    assert_eq!(size(triplets(13, None), "AAA"), Some(0));
    assert_eq!(
        size(
            SeedRule {
                equal_words: true,
                ..triplets(13, None)
            },
            "AAA"
        ),
        Some(1)
    );
}

#[test]
fn the_cheapest_rule_meets_the_limit_and_the_next_does_not() {
    let choice = cheapest(Protein, &builtin("BLOSUM62"), None, 50, 0.03, 1).unwrap();
    assert_eq!(
        (choice.rule.word_size, choice.rule.threshold),
        (3, Some(11))
    );
    let choice = cheapest(Dna, &Matrix::dna(2, -3), None, 50, 0.05, 1).unwrap();
    let miss = |size| {
        dna(0.888)
            .miss_at_score(&exact_words(size), 50, 2)
            .unwrap()
            .value
    };
    assert!(miss(choice.rule.word_size) < 0.05 && miss(choice.rule.word_size + 1) > 0.05);
    assert!(cheapest(Dna, &Matrix::dna(2, -3), None, 6, 0.05, 1).is_err());
}
