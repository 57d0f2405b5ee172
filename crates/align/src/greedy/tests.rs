use super::*;
use crate::Column;
use karlin_core::Molecule::Dna;
use karlin_core::simd;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

pub const SCHEMES: [(i32, i32, i32, i32); 5] = [
    (1, -2, 0, 0),
    (2, -3, 0, 0),
    (4, -5, 0, 0),
    (2, -3, 5, 2),
    (1, -3, 2, 2),
];

pub fn scheme((reward, penalty, open, extend): (i32, i32, i32, i32)) -> Scores {
    let gaps = GapCosts { open, extend };
    Scores {
        reward,
        penalty,
        gaps,
    }
}

fn free(xdrop: i32) -> Limits {
    let diagonals = -1 << 40..=1 << 40;
    Limits { xdrop, diagonals }
}

/// A sequence, a copy with about one edit in `spacing` letters, and a point that they share.
pub fn relatives(seed: u64, length: usize, spacing: u64) -> (Vec<u8>, Vec<u8>, (usize, usize)) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = move |limit: u64| random.next_u64() % limit;
    let (mut query, mut subject, mut origin) = (Vec::new(), Vec::new(), (0, 0));
    for position in 0..length {
        if position == length / 3 {
            origin = (query.len(), subject.len());
        }
        let letter = below(4) as u8;
        let (one, other) = match below(4 * spacing) {
            0 => (vec![letter; 1 + below(3) as usize], vec![]),
            1 => (vec![], vec![letter; 1 + below(3) as usize]),
            2 => (vec![letter], vec![letter ^ 1]),
            3 => (vec![14], vec![14]),
            _ => (vec![letter], vec![letter]),
        };
        query.extend(one);
        subject.extend(other);
    }
    (query, subject, origin)
}

/// Twice the score of a pair, and twice the costs of opening a gap and of each letter in it.
pub fn doubled(scores: Scores) -> (impl Fn(u8, u8) -> i32, i32, i32) {
    let pair = move |one: u8, other: u8| match one == other && one < 4 {
        true => 2 * scores.reward,
        false => 2 * scores.penalty,
    };
    let extend = match scores.is_linear() {
        true => scores.reward - 2 * scores.penalty,
        false => 2 * scores.gaps.extend,
    };
    (pair, 2 * scores.gaps.open, extend)
}

/// Twice the best score of any alignment of prefixes, from the whole table.
fn best_of_prefixes(query: &[u8], subject: &[u8], scores: Scores) -> i32 {
    let (pair, open, extend) = doubled(scores);
    let none = i32::MIN / 2;
    let mut above = vec![(none, none); subject.len() + 1];
    let mut best = 0;
    for i in 0..=query.len() {
        let mut row = above.clone();
        let mut across = none;
        for j in 0..=subject.len() {
            let down = (above[j].0 - open).max(above[j].1) - extend;
            let mut score = if i + j == 0 { 0 } else { down.max(across) };
            if i > 0 && j > 0 {
                score = score.max(above[j - 1].0 + pair(query[i - 1], subject[j - 1]));
            }
            across = (score - open).max(across) - extend;
            row[j] = (score, down);
            best = best.max(score);
        }
        above = row;
    }
    best
}

/// Twice the score of a path that spans both sequences.
fn rescore(path: &Path, query: &[u8], subject: &[u8], scores: Scores) -> i32 {
    let (pair, open, extend) = doubled(scores);
    let (mut query, mut subject, mut total) = (query.iter(), subject.iter(), 0);
    for column in path.columns() {
        let one = (column != Column::SubjectOnly).then(|| *query.next().unwrap());
        let other = (column != Column::QueryOnly).then(|| *subject.next().unwrap());
        total += one.zip(other).map_or(-extend, |(a, b)| pair(a, b));
    }
    assert_eq!((query.next(), subject.next()), (None, None));
    let gaps = path.runs().iter().filter(|run| run.column != Column::Pair);
    total - open * gaps.count() as i32
}

#[test]
fn without_pruning_the_score_is_that_of_the_whole_table() {
    let mut greedy = Greedy::new(Level::new());
    for seed in 0..100 {
        let scores = scheme(SCHEMES[seed % SCHEMES.len()]);
        let (mut query, mut subject, _) = relatives(seed as u64, 120, 10);
        // Unrelated tails keep the fronts off the ends, where they narrow.
        query.extend([0; 60]);
        subject.extend([1; 60]);
        let (found, _) = greedy.score((&&query[..], &&subject[..]), (0, 0), scores, &free(1000));
        assert_eq!(found.score, best_of_prefixes(&query, &subject, scores) / 2);
    }
}

#[test]
fn a_path_spans_its_extension_and_has_its_score() {
    let mut greedy = Greedy::new(Level::new());
    for seed in 0..400 {
        let scores = scheme(SCHEMES[seed % SCHEMES.len()]);
        let length = if seed < 10 { 30_000 } else { seed };
        let (query, subject, origin) = relatives(seed as u64, length, 4 + seed as u64 % 37);
        let sequences: (&dyn Letters, &dyn Letters) = (&&query[..], &&subject[..]);
        let xdrop = [13, 54, 110][seed % 3];
        let (found, middle) = greedy.score(sequences, origin, scores, &free(xdrop));
        assert!(found.query.start <= middle.0 && middle.0 <= found.query.end);
        let (traced, path) = greedy.trace(sequences, origin, scores, &free(xdrop));
        assert_eq!(traced, found);
        let (query, subject) = (&query[found.query], &subject[found.subject]);
        // Gaps on both sides of the origin merge into one, which saves an opening.
        let saved = rescore(&path, query, subject, scores) / 2 - found.score;
        assert!(saved == 0 || saved == scores.gaps.open, "seed {seed}");
        let tidy = tidy_gaps(&path, query, subject);
        rescore(&tidy, query, subject, scores);
        assert!(tidy.length() <= path.length());
    }
}

#[test]
fn a_valley_deeper_than_the_drop_ends_the_extension() {
    let flank = "ACGTTGCAAGCTTAGGCTAACGTCCATGGATCCGTAGCTAGGCT";
    let [query, subject] = ["A", "C"].map(|x| Dna.encode([flank, flank].join(&x.repeat(12))));
    let reach = |xdrop| {
        let sequences: (&dyn Letters, &dyn Letters) = (&&query[..], &&subject[..]);
        let (found, _) =
            Greedy::new(Level::new()).score(sequences, (5, 5), scheme(SCHEMES[0]), &free(xdrop));
        found.query
    };
    assert_eq!(reach(13), 0..flank.len());
    assert_eq!(reach(54), 0..query.len());
}

#[test]
fn opposite_gaps_around_one_pair_become_two_pairs() {
    use Column::*;
    let mut path = Path::default();
    for (column, length) in [
        (Pair, 3),
        (QueryOnly, 1),
        (Pair, 1),
        (SubjectOnly, 1),
        (Pair, 3),
    ] {
        path.push(column, length);
    }
    let tidy = tidy_gaps(&path, &Dna.encode("AAACGAAA"), &Dna.encode("AAAGTAAA"));
    assert_eq!(tidy, Path::ungapped(8));
}

#[test]
fn every_level_equals_the_plain_fronts_and_keeps_to_the_band() {
    let mut plain = Greedy {
        level: None,
        ..Greedy::new(Level::new())
    };
    for (name, level) in simd::available() {
        let mut wide = Greedy::new(level);
        for seed in 0..300 {
            let scores = scheme(SCHEMES[seed % 3]);
            let (query, subject, origin) = relatives(seed as u64, 5 * seed, 3 + seed as u64 % 29);
            let sequences: (&dyn Letters, &dyn Letters) = (&&query[..], &&subject[..]);
            let diagonal = origin.0 as isize - origin.1 as isize;
            let limits = Limits {
                xdrop: [13, 54][seed % 2],
                diagonals: diagonal - seed as isize % 41..=diagonal + 1 + seed as isize % 37,
            };
            let expected = plain.score(sequences, origin, scores, &limits);
            assert_eq!(
                wide.score(sequences, origin, scores, &limits),
                expected,
                "{name}"
            );
            let (found, path) = wide.trace(sequences, origin, scores, &limits);
            assert_eq!(found, expected.0);
            assert_eq!(
                path,
                plain.trace(sequences, origin, scores, &limits).1,
                "{name}"
            );
            for (on_query, on_subject, _) in path.pieces() {
                let at = (
                    found.query.start + on_query,
                    found.subject.start + on_subject,
                );
                assert!(limits.diagonals.contains(&(at.0 as isize - at.1 as isize)));
            }
        }
    }
}

#[test]
fn extensions_that_share_work_give_what_they_give_alone() {
    let (mut alone, mut sharing) = (Greedy::new(Level::new()), Greedy::new(Level::new()));
    for seed in 0..24 {
        let (scores, limits) = (scheme(SCHEMES[seed % 3]), free([13, 30][seed % 2]));
        let (query, subject, origin) = relatives(seed as u64, 3000, 6 + seed as u64);
        let sequences: (&dyn Letters, &dyn Letters) = (&&query[..], &&subject[..]);
        let (whole, path) = alone.trace(sequences, origin, scores, &free(200));
        assert!(whole.query.len() > 1000);
        for (on_query, on_subject, length) in path.pieces().step_by(3) {
            let origin = (
                whole.query.start + on_query + length / 2,
                whole.subject.start + on_subject + length / 2,
            );
            sharing.share_work(Some((seed as u32 % 2, seed as u32 / 2)));
            assert_eq!(
                sharing.score(sequences, origin, scores, &limits),
                alone.score(sequences, origin, scores, &limits),
                "{seed} {origin:?}"
            );
        }
    }
}
