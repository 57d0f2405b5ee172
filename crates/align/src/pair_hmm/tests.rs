use super::*;
use crate::samples::Dice;
use karlin_core::Molecule::Dna;

fn model() -> PairHmm {
    let odds = std::array::from_fn(|a| std::array::from_fn(|b| if a == b { 2.8 } else { 0.4 }));
    PairHmm {
        odds,
        open: 0.05,
        extend: 0.3,
    }
}

/// A local alignment's weight, and its columns with the letters used up after each.
type Listed = (f64, Vec<(Column, usize, usize)>);

fn every_alignment(hmm: &PairHmm, query: &[u8], subject: &[u8]) -> Vec<Listed> {
    let mut open: Vec<Listed> = Vec::new();
    for (i, &a) in query.iter().enumerate() {
        let start = |(j, &b)| (hmm.pair_odds(a, b), vec![(Column::Pair, i + 1, j + 1)]);
        open.extend(subject.iter().enumerate().map(start));
    }
    let mut whole = Vec::new();
    while let Some((weight, columns)) = open.pop() {
        let (last, i, j) = columns[columns.len() - 1];
        let mut add =
            |factor: f64, next| open.push((weight * factor, [&columns[..], &[next]].concat()));
        let (pair, gap) = match last {
            Column::Pair => (1.0 - 2.0 * hmm.open, hmm.open),
            _ => (1.0 - hmm.extend, hmm.extend),
        };
        if i < query.len() && j < subject.len() {
            add(
                pair * hmm.pair_odds(query[i], subject[j]),
                (Column::Pair, i + 1, j + 1),
            );
        }
        if i < query.len() && last != Column::SubjectOnly {
            add(gap, (Column::QueryOnly, i + 1, j));
        }
        if j < subject.len() && last != Column::QueryOnly {
            add(gap, (Column::SubjectOnly, i, j + 1));
        }
        if last == Column::Pair {
            whole.push((weight, columns));
        }
    }
    whole
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} for {expected}"
    );
}

#[test]
fn the_worked_example_has_its_total_and_posteriors() {
    let (query, subject) = (Dna.encode("ACGTTA"), Dna.encode("ACTTA"));
    let pair_at = |start| model().posteriors(&query, &subject, start, &Path::ungapped(1));
    assert_close(pair_at((0, 0)).log_ratio.exp(), 124.840583, 1e-6);
    assert_close(pair_at((0, 0)).columns[0], 0.249588, 1e-6);
    assert_close(pair_at((4, 3)).columns[0], 0.467982, 1e-6);
}

#[test]
fn sums_equal_a_listing_of_every_alignment() {
    let (hmm, mut dice) = (model(), Dice::new(6));
    for case in 0..20 {
        let (query, subject) = (dice.sequence(6, 2), dice.sequence(5, 2));
        let is_banded = case % 2 == 1;
        let band = if is_banded {
            vec![0..1, 0..2, 1..2, 1..2, 4..5, 4..5]
        } else {
            vec![0..5; 6]
        };
        let mut listed = every_alignment(&hmm, &query, &subject);
        listed.retain(|(_, columns)| {
            columns
                .iter()
                .all(|&(column, i, j)| column != Column::Pair || band[i - 1].contains(&(j - 1)))
        });
        let total: f64 = listed.iter().map(|alignment| alignment.0).sum();
        let mean = |count: &dyn Fn(&Listed) -> usize| {
            listed
                .iter()
                .map(|alignment| alignment.0 * count(alignment) as f64)
                .sum::<f64>()
                / total
        };

        let columns = &listed[dice.below(listed.len())].1;
        let mut path = Path::default();
        columns.iter().for_each(|column| path.push(column.0, 1));
        let found = hmm.posteriors(
            &query,
            &subject,
            (columns[0].1 - 1, columns[0].2 - 1),
            &path,
        );
        for (column, &chance) in columns.iter().zip(&found.columns).filter(|_| !is_banded) {
            assert_close(
                chance,
                mean(&|other| other.1.contains(column).into()),
                1e-12,
            );
        }

        let counts = hmm.counts(&query, &subject, &band);
        let steps = |from_pair: bool, to_pair: bool| {
            let is_pair = |column: (Column, usize, usize)| column.0 == Column::Pair;
            let fits = |two: &&[_]| (is_pair(two[0]), is_pair(two[1])) == (from_pair, to_pair);
            mean(&|alignment| alignment.1.windows(2).filter(fits).count())
        };
        let is_0_over_1 = |&&(column, i, j): &&(Column, usize, usize)| {
            column == Column::Pair && (query[i - 1], subject[j - 1]) == (0, 1)
        };
        assert_close(counts.log_ratio, total.ln(), 1e-12);
        assert_close(
            counts.pairs[0][1],
            mean(&|all| all.1.iter().filter(is_0_over_1).count()),
            1e-12,
        );
        assert_close(counts.continuations, steps(true, true), 1e-12);
        assert_close(counts.gaps, steps(true, false), 1e-12);
        assert_close(
            counts.gap_letters,
            steps(true, false) + steps(false, false),
            1e-12,
        );
    }
}

#[test]
fn sums_beyond_the_range_of_a_float_stay_right() {
    let hmm = PairHmm {
        open: 0.0,
        ..model()
    };
    let mut dice = Dice::new(7);
    let shared = dice.sequence(900, 4);
    let query = [shared.clone(), vec![4; 1200]].concat();
    let subject = [shared, vec![5; 1200]].concat();
    let found = hmm.posteriors(&query, &subject, (0, 0), &Path::ungapped(900));
    // Either end may stop short, and the last may run on: geometric series.
    let (short, on) = (1.0 / (1.0 - 1.0 / 2.8_f64), 0.4 / (1.0 - 0.4));
    assert_close(
        found.log_ratio,
        900.0 * 2.8_f64.ln() + (short * (short + on)).ln(),
        1e-8,
    );
    assert_close(found.columns[0], 1.0 / short, 1e-8);
    assert_close(found.columns[450], 1.0, 1e-8);
}
