//! The ignored tests take seconds in a release build: `cargo test --release -- --ignored`.

use super::*;
use crate::Scheme;
use karlin_core::Molecule::Protein;

fn blosum62(open: i32, extend: i32) -> Simulator {
    model(builtin("BLOSUM62"), costs(open, extend))
}

#[track_caller]
fn assert_percent(found: f64, expected: f64, percent: f64) {
    assert_within(found, expected, expected.abs() * percent / 100.0);
}

#[test]
fn the_solvable_case_has_its_closed_form() {
    let lambda = |reward, penalty: i32| {
        model(Matrix::dna(reward, penalty), costs(0, -penalty / 2)).solvable_lambda()
    };
    assert_digits(2.0 * lambda(2, -6).unwrap().unwrap(), "1.087070");
    assert_digits(lambda(1, -4).unwrap().unwrap(), "1.265949");
    assert_digits(lambda(1, -6).unwrap().unwrap(), "1.360953");
    assert_digits(lambda(1, -1000).unwrap().unwrap(), "1.386294");
    assert!(
        lambda(1, -2)
            .unwrap()
            .unwrap_err()
            .message
            .contains("linear phase")
    );
    assert!(lambda(1, -5).is_none());
}

#[test]
fn threads_do_not_change_a_simulation() {
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| blosum62(11, 1).by_random_pairs(7, 200, [40, 50]).unwrap())
    };
    assert_eq!(on(1), on(3));
}

#[test]
#[ignore = "slow"]
fn cheap_gaps_are_in_the_linear_phase() {
    for (open, slope) in [(11, -0.23), (9, -0.12), (8, -0.06), (7, 0.02)] {
        assert_within(
            blosum62(open, 1).global_slope(1).unwrap().value,
            slope,
            0.02,
        );
        assert_eq!(blosum62(open, 1).check_phase(1).is_ok(), slope < 0.0);
    }
    let dna = model(Matrix::dna(1, -1), costs(0, 1));
    assert_within(dna.global_slope(1).unwrap().value, 0.11, 0.02);
    assert!(
        dna.check_phase(1)
            .unwrap_err()
            .message
            .contains("linear phase")
    );
}

#[test]
#[ignore = "slow"]
fn random_pairs_give_the_parameters_for_their_lengths() {
    let fit = blosum62(11, 1)
        .by_random_pairs(1, 40_000, [400, 400])
        .unwrap();
    assert_within(fit.lambda.value, 0.279, 0.004);
    assert_percent(fit.k.value, 0.055, 15.0);
}

#[test]
#[ignore = "slow"]
fn importance_sampling_is_within_one_percent() {
    let cases = [
        (builtin("BLOSUM45"), costs(14, 2), 0.1961),
        (builtin("BLOSUM62"), costs(11, 1), 0.2670),
        (builtin("BLOSUM80"), costs(10, 1), 0.2993),
        (builtin("PAM70"), costs(10, 1), 0.2921),
        (builtin("PAM30"), costs(9, 1), 0.2963),
        (Matrix::dna(2, -3), costs(5, 2), 0.619),
        (Matrix::dna(1, -4), costs(0, 2), 1.2665),
    ];
    for (matrix, gaps, lambda) in cases {
        let model = model(matrix, gaps);
        for seed in [1, 2] {
            assert_percent(
                model.by_importance(seed, None).unwrap().lambda.value,
                lambda,
                1.0,
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn islands_give_every_constant() {
    let fit = blosum62(11, 1).by_islands(1, 3e9).unwrap();
    assert_within(fit.lambda.value, 0.2666, 3.0 * fit.lambda.error);
    assert_within(fit.lambda.error, 0.0013, 0.0003);
    assert_percent(fit.k.value, 0.042, 10.0);
    assert_percent(fit.lengths.mean.slope.value, 1.83, 10.0);
    assert_percent(fit.lengths.mean.intercept.value, -28.0, 20.0);
    assert_percent(fit.lengths.variance.slope.value, 41.0, 20.0);
    assert_percent(fit.lengths.covariance.slope.value, 41.0, 20.0);
}

#[test]
#[ignore = "slow"]
fn islands_of_dna_step_by_the_match_score() {
    let fit = model(Matrix::dna(2, -3), costs(5, 2))
        .by_islands(1, 5e8)
        .unwrap();
    assert_within(fit.lambda.value, 0.623, 0.01);
    let solvable = model(Matrix::dna(1, -4), costs(0, 2))
        .by_islands(1, 5e8)
        .unwrap();
    assert_within(solvable.lambda.value, 1.262, 0.022);
    assert_percent(solvable.k.value, 0.46, 10.0);
}

#[test]
#[ignore = "slow"]
fn with_gaps_priced_out_islands_give_the_formulas_values() {
    let fit = blosum62(i32::MAX, i32::MAX).by_islands(1, 2e9).unwrap();
    assert_within(fit.lambda.value, 0.317606, 3.0 * fit.lambda.error);
    assert_within(fit.k.value, 0.133740, 3.0 * fit.k.error);
    assert_percent(fit.lengths.mean.slope.value, 0.7916, 5.0);
}

#[test]
#[ignore = "slow"]
fn an_estimated_scheme_gives_the_evalues_of_the_table() {
    let tabulated = Scheme::new(Protein, &builtin("BLOSUM62"), Some(costs(11, 1))).unwrap();
    let renamed = Matrix {
        name: "mine".into(),
        ..builtin("BLOSUM62")
    };
    let estimated = Scheme::new(Protein, &renamed, Some(costs(11, 1))).unwrap();
    assert_ne!(estimated.gapped, tabulated.gapped);
    for (score, length) in [(40.0, 50), (60.0, 300), (100.0, 1000)] {
        let evalue = |scheme: &Scheme| {
            scheme
                .spouge()
                .unwrap()
                .evalue(score, length, 300, 1_000_000)
        };
        assert_percent(evalue(&estimated), evalue(&tabulated), 25.0);
    }
    let greedy = model(Matrix::dna(1, -2), costs(0, 0))
        .by_importance(1, None)
        .unwrap();
    assert_percent(greedy.lambda.value, 1.28, 1.5);
}
