//! The scalar reference for the adjuster, and the tests that hold the two equal.

use super::target::ENTROPY;
use super::*;
use crate::random::{Letters, Random};
use crate::{Frequencies, PairTable, Scheme, ScoreDistribution};
use karlin_core::Molecule::Protein;

type Shares = [f64; CODES];

fn code(letter: char) -> usize {
    usize::from(Protein.encode([letter as u8])[0])
}

fn pairs() -> impl Iterator<Item = (usize, usize)> + Clone {
    STANDARD.into_iter().flat_map(|a| STANDARD.map(|b| (a, b)))
}

fn scaled_to_fit(joint: &PairTable, power: f64, query: &Shares, subject: &Shares) -> PairTable {
    let mut table = joint.map(|row| row.map(|chance| libm::pow(chance, power)));
    for _ in 0..10_000 {
        let mut worst: f64 = 0.0;
        for a in STANDARD {
            let factor = query[a] / table[a].iter().sum::<f64>();
            table[a].iter_mut().for_each(|chance| *chance *= factor);
            worst = worst.max((factor - 1.0).abs());
        }
        for b in STANDARD {
            let factor = subject[b] / table.iter().map(|row| row[b]).sum::<f64>();
            table.iter_mut().for_each(|row| row[b] *= factor);
        }
        if worst < 1e-12 {
            break;
        }
    }
    table
}

/// The power of the matrix's frequencies, and the table, that have the wanted entropy.
fn optimum(joint: &PairTable, query: &Shares, subject: &Shares) -> Option<(f64, PairTable)> {
    let too_low = |power: f64| {
        let table = scaled_to_fit(joint, power, query, subject);
        let term =
            |(a, b): (usize, usize)| table[a][b] * libm::log(table[a][b] / query[a] / subject[b]);
        pairs().map(term).sum::<f64>() < ENTROPY
    };
    let mut high = [1.0, 2.0, 4.0, 30.0]
        .into_iter()
        .find(|&power| !too_low(power))?;
    let mut low = 0.0;
    while high - low > 1e-10 {
        let middle = f64::midpoint(low, high);
        *if too_low(middle) { &mut low } else { &mut high } = middle;
    }
    Some((low, scaled_to_fit(joint, low, query, subject)))
}

fn is_unlike(query: &Composition, subject: &Composition, background: &Shares) -> bool {
    let distance = |p: &[f64], q: &[f64]| {
        let half = |x: f64, y: f64| {
            if x > 0.0 {
                x * libm::log(2.0 * x / (x + y)) / 2.0
            } else {
                0.0
            }
        };
        let terms = STANDARD.map(|a| half(p[a], q[a]) + half(q[a], p[a]));
        terms.iter().sum::<f64>().sqrt()
    };
    let lopsided = |composition: &Composition| {
        let mut shares = composition.shares.0;
        shares.sort_by(|a, b| b.total_cmp(a));
        composition.length > 50 && shares[0] + shares[1] > 0.4
    };
    let (p, q) = (&query.shares.0, &subject.shares.0);
    let (a, b, c) = (
        distance(p, background),
        distance(q, background),
        distance(p, q),
    );
    let angle = libm::acos((a * a + b * b - c * c) / (2.0 * a * b)).to_degrees();
    let ratio = query.length as f64 / subject.length as f64;
    c > 0.16
        && ratio.max(1.0 / ratio) > 3.0
        && angle > 70.0
        && !lopsided(query)
        && !lopsided(subject)
}

/// The unrounded matrix.
fn plain(
    name: &str,
    lambda: f64,
    mode: Mode,
    query: &Composition,
    subject: &Composition,
) -> (Rule, PairTable) {
    let (joint, lambda) = (joint_probabilities(name).unwrap(), lambda / 32.0);
    let usual = frequency_ratios(name)
        .unwrap()
        .map(|row| row.map(|odds| libm::log(odds) / lambda));
    let background: Shares = joint.map(|row| row.iter().sum());
    let blend = |composition: &Composition, pseudocounts: f64| -> Shares {
        let counted = composition.counted as f64;
        let count = |a: usize| composition.shares.0.get(a).unwrap_or(&0.0) * counted;
        std::array::from_fn(|a| {
            (count(a) + pseudocounts * background[a]) / (counted + pseudocounts)
        })
    };
    let (mut p, mut q) = (blend(query, 20.0), blend(subject, 20.0));
    let adjust = mode == Mode::Adjust
        || mode == Mode::Conditional && !is_unlike(query, subject, &background);
    let (rule, mut scores) = if adjust && let Some((_, table)) = optimum(&joint, &p, &q) {
        let members = |a: usize| match Protein.letter(a as u8) {
            b'B' => vec![code('D'), code('N')],
            b'Z' => vec![code('E'), code('Q')],
            b'J' => vec![code('I'), code('L')],
            _ => vec![a],
        };
        let score = |a: usize, b: usize| {
            let both = members(a)
                .into_iter()
                .flat_map(|a| members(b).into_iter().map(move |b| (a, b)));
            let (related, chance) = both.fold((0.0, 0.0), |(r, c), (a, b)| {
                (r + table[a][b], c + p[a] * q[b])
            });
            libm::log(related / chance) / lambda
        };
        (
            Rule::Adjusted,
            std::array::from_fn(|a| std::array::from_fn(|b| score(a, b))),
        )
    } else {
        (p, q) = (blend(query, 0.0), blend(subject, 0.0));
        let rounded = ScoreDistribution::from_weights(
            pairs().map(|(a, b)| (usual[a][b].round() as i32, p[a] * q[b])),
        );
        let none = if rounded.mean() < 0.0 { 1.0 } else { 0.5 };
        let ratio = rounded
            .lambda()
            .map_or(none, |own| (own / lambda).clamp(0.5, 1.0));
        (
            Rule::Rescaled,
            usual.map(|row| row.map(|score| score * ratio)),
        )
    };
    let both_unknown: f64 = pairs().map(|(a, b)| p[a] * q[b] * scores[a][b]).sum();
    for row in scores.iter_mut() {
        row[X] = STANDARD
            .map(|b| q[b] * row[b])
            .iter()
            .sum::<f64>()
            .min(-1.0);
    }
    scores[X] = std::array::from_fn(|letter| {
        STANDARD
            .map(|a| p[a] * scores[a][letter])
            .iter()
            .sum::<f64>()
            .min(-1.0)
    });
    scores[X][X] = both_unknown.min(-1.0);
    let stand_in = |a: usize| match Protein.letter(a as u8) {
        b'U' => code('C'),
        b'O' => X,
        _ => a,
    };
    let entry = |a: usize, b: usize| match (a, b) {
        (0 | 28.., _) | (_, 0 | 28..) => f64::from(FORBIDDEN),
        (STOP, _) | (_, STOP) => usual[a][b],
        _ => scores[stand_in(a)][stand_in(b)],
    };
    (
        rule,
        std::array::from_fn(|a| std::array::from_fn(|b| entry(a, b))),
    )
}

/// The compositions range from nearly the background to nearly one letter, at all lengths.
fn random_composition(random: &mut Random) -> Composition {
    let bias = [0.0, 1.0, 2.0, 4.0, 25.0][random.below(5)];
    let skewed = Frequencies::standard(Protein)
        .0
        .map(|p| p * libm::exp(bias * random.uniform()));
    let letters = Letters::new(&Frequencies::from_weights(skewed).unwrap());
    let length = [4, 30, 120, 500, 3000][random.below(5)];
    Composition::of(&letters.sequence(random, length))
}

#[test]
fn every_level_gives_the_plain_matrix() {
    let mut random = Random::new(1, 0);
    let mut rules = Vec::new();
    for name in ["BLOSUM62", "PAM30", "BLOSUM45"] {
        let matrix = Matrix::builtin(name).unwrap();
        let lambda = Scheme::new(Protein, &matrix, None).unwrap().ideal.lambda;
        let levels = karlin_core::simd::available().into_iter();
        let adjusters: Vec<_> = levels
            .map(|(_, level)| Adjuster::new(level, &matrix, lambda).unwrap())
            .collect();
        for mode in [Mode::Rescale, Mode::Conditional, Mode::Adjust].repeat(20) {
            let (query, subject) = (
                random_composition(&mut random),
                random_composition(&mut random),
            );
            let (rule, expected) = plain(name, lambda, mode, &query, &subject);
            let fit = |adjuster: &Adjuster| {
                let mut rows = [[7; CODES]; CODES];
                (adjuster.adjust(mode, &query, &subject, &mut rows), rows)
            };
            let (applied, rows) = fit(&adjusters[0]);
            assert!(
                adjusters
                    .iter()
                    .all(|adjuster| fit(adjuster) == (applied, rows))
            );
            assert_eq!(applied, Some(rule), "{name} {mode:?} {query:?} {subject:?}");
            for (a, b) in (0..CODES).flat_map(|a| (0..CODES).map(move |b| (a, b))) {
                let (found, expected) = (f64::from(rows[a][b]), expected[a][b]);
                assert!(
                    (found - expected).abs() < 0.501,
                    "{name} {mode:?} {a} {b}: {found} {expected}"
                );
            }
            rules.push((mode, rule));
        }
    }
    assert!(rules.contains(&(Mode::Conditional, Rule::Rescaled)));
    assert!(rules.contains(&(Mode::Conditional, Rule::Adjusted)));
}

#[test]
fn the_optimum_for_the_background_has_its_known_values() {
    let robinson = Frequencies::standard(Protein).0;
    let joint = joint_probabilities("BLOSUM62").unwrap();
    let (power, table) = optimum(&joint, &robinson, &robinson).unwrap();
    assert!((power - 0.96759).abs() < 1e-5);
    assert!((table[code('A')][code('A')] - 0.022042).abs() < 1e-6);
    assert!((table[code('W')][code('W')] - 0.006348).abs() < 1e-6);
}

#[test]
fn a_users_matrix_is_rescaled_in_every_mode() {
    let mut matrix = Matrix::builtin("BLOSUM62").unwrap();
    matrix.rows[code('W')][code('W')] = 12;
    let lambda = Scheme::new(Protein, &matrix, None).unwrap().ideal.lambda;
    let adjuster = Adjuster::new(Level::new(), &matrix, lambda).unwrap();
    let mut rows = [[0; CODES]; CODES];
    let mut fit = |query: &str, subject: &str| {
        let [query, subject] = [query, subject].map(|text| Composition::of(&Protein.encode(text)));
        let rule = adjuster.adjust(Mode::Adjust, &query, &subject, &mut rows);
        rule.map(|rule| (rule, rows[code('W')][code('W')]))
    };
    assert_eq!(fit("AILV", "DEKR"), Some((Rule::Rescaled, 12 * 32)));
    assert_eq!(fit("QQQQ", "QQQQ"), Some((Rule::Rescaled, 12 * 16)));
    assert_eq!(fit("XX*", "QQQQ"), None);
}

#[test]
fn a_reading_frame_keeps_clear_of_stops() {
    let counted = |before: usize, after: usize| {
        let text = format!("WW*{}CCCCC{}*WW", "A".repeat(before), "A".repeat(after));
        Composition::around(&Protein.encode(text), 3 + before..8 + before).counted
    };
    assert_eq!(
        [counted(0, 20), counted(21, 7), counted(30, 25)],
        [5, 6, 20]
    );
    assert_eq!(
        Composition::around(&Protein.encode("MKCCUX"), 2..3).counted,
        5
    );
}
