use super::runs::{Run, WordIndex};
use crate::tuning::{FASTA_BEST_RUNS, FASTA_STRETCH};
use karlin_core::Molecule;
use karlin_core::alphabet::protein;
use karlin_core::scoring::Matrix;
use karlin_stats::random::Random;
use std::collections::BTreeMap;

fn order(run: &Run) -> (i32, u32, u32) {
    (run.score, run.start, run.query)
}

/// The best runs of each stretch of a query, from a walk along every diagonal.
fn plain(query: &[u8], subject: &[u8], size: usize, matrix: &Matrix) -> Vec<Vec<Run>> {
    let reward = |letters: &[u8]| -> i32 {
        let score = |&code: &u8| i32::from(matrix.rows[usize::from(code)][usize::from(code)]);
        letters.iter().map(score).sum()
    };
    let mut stretches = BTreeMap::<_, BTreeMap<_, Run>>::new();
    let mut diagonals = BTreeMap::<_, Run>::new();
    for (start, word) in subject.windows(size).enumerate() {
        let is_standard = !word.contains(&protein::UNKNOWN);
        let places = query.windows(size).enumerate();
        for (offset, _) in places.filter(|(_, other)| is_standard && word == *other) {
            let run = diagonals.entry(start.wrapping_sub(offset)).or_default();
            let step = start - run.last_word as usize;
            run.score -= step.saturating_sub(size) as i32;
            run.last_word = start as u32;
            if run.score <= 0 {
                (run.score, run.start, run.query) = (reward(word), start as u32, offset as u32);
                continue;
            }
            run.score += reward(&word[size.saturating_sub(step)..]);
            let runs = stretches.entry(offset / FASTA_STRETCH).or_default();
            let peak = runs.entry((run.start, run.query)).or_insert(*run);
            *peak = std::cmp::max_by_key(*peak, *run, order);
        }
    }
    let best = |runs: BTreeMap<_, Run>| {
        let mut runs: Vec<_> = runs.into_values().collect();
        runs.sort_by_key(order);
        runs.split_off(runs.len().saturating_sub(FASTA_BEST_RUNS))
    };
    stretches.into_values().map(best).collect()
}

#[test]
fn the_best_runs_are_those_of_a_walk_along_every_diagonal() {
    let mut random = Random::new(1, 0);
    let mut runs_seen = 0;
    for case in 0..24 {
        let (size, kinds) = (2 + case % 2, [3, 8, 20][case % 3]);
        let mut matrix = Matrix::builtin("BLOSUM62").unwrap();
        let alanine = usize::from(protein::STANDARD[0]);
        matrix.rows[alanine][alanine] = [4, -7, 4, 30_000][case / 6];
        let mut sequence = |longest: usize, least: usize| -> Vec<u8> {
            let length = least + random.below(longest);
            let letter = |_| match random.below(60) {
                0 => protein::UNKNOWN,
                _ => protein::STANDARD[random.below(kinds)],
            };
            (0..length).map(letter).collect()
        };
        let long = if kinds == 20 { FASTA_STRETCH + 20 } else { 0 };
        let queries = [sequence(9, 0), sequence(150, long), sequence(150, 0)];
        let letters = queries.concat();
        // The last subject matches across the ends of the stretches and of the queries.
        let shared = letters[letters.len().saturating_sub(330)..].to_vec();
        let subjects = [sequence(200, 0), sequence(30, 0), shared];

        let wholes = queries.each_ref().map(|query| 0..query.len());
        let contexts = wholes.iter().scan(0, |end, whole| {
            *end += whole.len();
            Some((*end - whole.len()..*end, std::slice::from_ref(whole)))
        });
        let index = WordIndex::new(Molecule::Protein, size, &matrix, &letters, contexts);
        let mut scratch = index.scratch();
        for subject in &subjects {
            let mut found = vec![Vec::new(); queries.len()];
            let whole = std::iter::once(0..subject.len());
            index.best_runs(subject, 0, whole, &mut scratch, |context, runs| {
                let mut runs = runs.to_vec();
                runs.sort_by_key(order);
                found[context].push(runs);
            });
            for (query, found) in queries.iter().zip(found) {
                let expected = plain(query, subject, size, &matrix);
                assert_eq!(found.len(), expected.len(), "case {case}");
                assert!(
                    expected.iter().all(|runs| found.contains(runs)),
                    "case {case}"
                );
                runs_seen += expected.concat().len();
            }
        }
    }
    assert!(runs_seen > 500);
}
