use super::*;
use crate::random::Random;
use crate::*;
use karlin_core::Molecule::{self, Dna, Protein};

fn scores(molecule: Molecule, matrix: &Matrix) -> ScoreDistribution {
    let background = Frequencies::standard(molecule);
    ScoreDistribution::of_matrix(matrix, &background, &background)
}

#[test]
fn lambda_k_and_h_without_gaps() {
    let cases = [
        (
            Protein,
            builtin("BLOSUM45"),
            "0.229091 0.092395 0.251361 -0.8074 2.78",
        ),
        (
            Protein,
            builtin("BLOSUM62"),
            "0.317606 0.133740 0.401215 -0.9521 3.14",
        ),
        (
            Protein,
            builtin("PAM30"),
            "0.340025 0.282799 1.753573 -4.9632 8.01",
        ),
        (
            Dna,
            Matrix::dna(1, -1),
            "1.098612 0.333333 0.549306 -0.5000 2.00",
        ),
        (
            Dna,
            Matrix::dna(1, -3),
            "1.374063 0.710603 1.307247 -2.0000 3.75",
        ),
        (
            Dna,
            Matrix::dna(2, -3),
            "0.633731 0.407966 0.912438 -1.7500 3.20",
        ),
        (
            Dna,
            Matrix::dna(4, -6),
            "0.316866 0.407966 0.912438 -3.5000 3.20",
        ),
    ];
    for (molecule, matrix, expected) in cases {
        let scores = scores(molecule, &matrix);
        let Gumbel { lambda, k, h } = scores.gumbel(Series::Converged).unwrap();
        let found = [lambda, k, h, scores.mean(), scores.clumping_k() / k];
        for (found, expected) in found.into_iter().zip(expected.split(' ')) {
            assert_digits(found, expected);
        }
    }
    let search = Scheme::new(Protein, &builtin("BLOSUM62"), None).unwrap();
    assert_digits(search.ideal.k, "0.13396");
}

#[test]
fn steps_of_one_have_closed_forms() {
    let (up, down) = (0.2, 0.45);
    let walk = [(1, up), (0, 1.0 - up - down), (-1, down)];
    let gumbel = ScoreDistribution::from_weights(walk.into_iter())
        .gumbel(Series::Short)
        .unwrap();
    assert_within(gumbel.lambda, libm::log(down / up), 1e-12);
    assert_within(gumbel.k, (down - up) * (down - up) / down, 1e-12);
}

/// K by convolution, term by term.
fn plain_k(scores: &ScoreDistribution, gumbel: &Gumbel, smallest: f64, most_terms: usize) -> f64 {
    let mut sums = std::collections::BTreeMap::from([(0, 1.0)]);
    let mut sigma = 0.0;
    for length in 1..=most_terms {
        for (sum, chance) in std::mem::take(&mut sums) {
            for (score, weight) in scores.scores() {
                *sums.entry(sum + score).or_default() += chance * weight;
            }
        }
        let capped = |(&sum, chance): (&i32, &f64)| {
            chance * libm::exp(gumbel.lambda * f64::from(sum.min(0)))
        };
        let term = sums.iter().map(capped).sum::<f64>() / length as f64;
        sigma += term;
        if term <= smallest {
            break;
        }
    }
    let rate = gumbel.lambda * f64::from(scores.step());
    rate * libm::exp(-2.0 * sigma) / (gumbel.h * -libm::expm1(-rate))
}

#[test]
fn k_equals_the_plain_convolution() {
    let mut random = Random::new(1, 0);
    let mut compared = 0;
    while compared < 20 {
        let (low, high) = (-2 - random.below(8) as i32, 2 + random.below(5) as i32);
        let weights: Vec<_> = (low..=high)
            .map(|score| (score, random.uniform()))
            .collect();
        let scores = ScoreDistribution::from_weights(weights.into_iter());
        if let Ok(gumbel) = scores.gumbel(Series::Short) {
            assert_within(gumbel.k / plain_k(&scores, &gumbel, 1e-4, 100), 1.0, 1e-8);
            compared += 1;
        }
    }
    let never_down_by_two = ScoreDistribution::from_weights([(-1, 0.9), (3, 0.1)].into_iter());
    let gumbel = never_down_by_two.gumbel(Series::Short).unwrap();
    assert_within(
        gumbel.k,
        plain_k(&never_down_by_two, &gumbel, 1e-10, 1000),
        1e-8,
    );
}

#[test]
fn schemes_without_gumbel_parameters_are_refused() {
    let refusal = |weights: [(i32, f64); 2]| {
        let scores = ScoreDistribution::from_weights(weights.into_iter());
        scores.gumbel(Series::Converged).unwrap_err().message
    };
    assert!(refusal([(3, 0.25), (-1, 0.75)]).contains("expected score"));
    assert!(refusal([(0, 0.25), (-1, 0.75)]).contains("positive score"));
    assert!(refusal([(2, 0.599), (-3, 0.401)]).contains("almost 0"));
}

#[test]
fn bits_p_and_edge_corrections() {
    let protein = Scheme::new(Protein, &builtin("BLOSUM62"), Some(costs(11, 1))).unwrap();
    let dna = Scheme::new(Dna, &Matrix::dna(2, -3), Some(costs(5, 2))).unwrap();
    assert_digits(protein.gumbel(&protein.ideal).bits(100.0), "43.128");
    assert_digits(pvalue(1.0), "0.632121");
    assert_digits(pvalue(0.05), "0.048771");

    let adjustment = |scheme: &Scheme, query, letters, sequences| {
        scheme
            .search_space(&scheme.ideal, query, letters, sequences)
            .length_adjustment
    };
    assert_eq!(adjustment(&protein, 250, 100_000_000, 300_000), 110);
    assert_eq!(adjustment(&protein, 30, 1_000_000, 3000), 5);
    assert_eq!(adjustment(&dna, 1000, 1_000_000_000, 100_000), 32);
    assert_eq!(adjustment(&dna, 0, 0, 0), 0);

    let spouge = protein.spouge().unwrap();
    assert_digits(spouge.evalue(50.0, 250, 300, 300), "2.82859e-3");
    assert_digits(spouge.evalue(100.0, 250, 300, 100_000_000), "5.28935e-4");
    assert_digits(spouge.evalue(40.0, 30, 50, 1_000_000), "2.83821");
    assert_eq!(spouge.cutoff(2.83e-3, 250, 300, 300), 49);
}

#[test]
fn dna_tables_cover_common_factors_linear_and_dear_gaps() {
    let scheme = |reward, penalty, gaps| {
        Scheme::new(Dna, &Matrix::dna(reward, penalty), Some(gaps)).unwrap()
    };
    let lambda = |scheme: Scheme| scheme.gumbel(&scheme.ideal).lambda;
    assert_eq!(lambda(scheme(1, -2, costs(0, 0))), 1.28);
    assert_eq!(lambda(scheme(4, -6, costs(10, 4))), 0.3125);
    assert_digits(lambda(scheme(1, -3, costs(5, 2))), "1.374063");
    assert_eq!(scheme(2, -3, costs(5, 2)).score_for_evalue(41), 40);
    assert_eq!(scheme(1, -2, costs(0, 0)).score_for_evalue(41), 41);
    assert_eq!(default_gaps("pam30"), Some(costs(9, 1)));
}

#[test]
fn a_query_has_the_parameters_of_its_own_letters() {
    let scheme = Scheme::new(Protein, &builtin("BLOSUM62"), None).unwrap();
    let lambda = |gumbel: Option<Gumbel>| gumbel.map(|gumbel| gumbel.lambda);
    let (greasy, plain) = (Protein.encode("ILVILVFMX"), Protein.encode("ASTASTQK"));
    assert!(lambda(scheme.ungapped(&greasy)) > Some(scheme.ideal.lambda));
    assert_eq!(scheme.ungapped_translated(&greasy), Some(scheme.ideal));
    assert_eq!(scheme.ungapped_translated(&plain), scheme.ungapped(&plain));
    assert_eq!(scheme.ungapped(&Protein.encode("XOX")), None);
}
