use super::*;
use crate::greedy::tests::{SCHEMES, doubled, relatives, scheme};
use karlin_core::simd;

/// The kernels' plain twin: the best local alignment on the given diagonals.
fn best_in_band(
    query: &[u8],
    subject: &[u8],
    diagonals: RangeInclusive<isize>,
    scores: Scores,
) -> i32 {
    let (matrix, gaps) = (Matrix::dna(scores.reward, scores.penalty), scores.gaps);
    let (open, extend) = match scores.is_linear() {
        true => (0, doubled(scores).2),
        false => (2 * gaps.open, 2 * gaps.extend),
    };
    let (mut above, mut best) = (vec![0; subject.len() + 1], 0);
    let mut down = above.clone();
    for (i, &letter) in query.iter().enumerate() {
        let (mut row, mut across) = (vec![0; above.len()], 0);
        for j in (0..subject.len()).filter(|&j| diagonals.contains(&(i as isize - j as isize))) {
            let pair = 2 * i32::from(matrix.rows[usize::from(letter)][usize::from(subject[j])]);
            across = i32::max(across, row[j] - open) - extend;
            down[j] = i32::max(down[j], above[j + 1] - open) - extend;
            row[j + 1] = (above[j] + pair).max(across).max(down[j]).max(0);
            best = best.max(row[j + 1]);
        }
        above = row;
    }
    best / 2
}

#[test]
fn a_bound_is_at_least_the_best_in_its_band_and_near_the_best_of_all() {
    for seed in 0..12 {
        let scores = scheme(SCHEMES[seed % SCHEMES.len()]);
        let (query, whole, _) = relatives(seed as u64, 30 + 47 * seed, 8 + 7 * seed as u64);
        let start = |lane: usize| lane * 7 % (whole.len() / 2);
        let part = |lane| &whole[start(lane)..whole.len() - lane % 9];
        let subjects: Vec<_> = (0..280).map(part).collect();
        let band = |lane: usize| {
            let middle = start(lane) as isize;
            Band {
                subject: &subjects[lane],
                diagonals: middle - lane as isize % 23..=middle + lane as isize % 31,
            }
        };
        let bands: Vec<_> = (0..subjects.len()).map(band).collect();
        let best = |subject, diagonals| best_in_band(&query, subject, diagonals, scores);
        let least: Vec<_> = (subjects.iter().zip(&bands))
            .map(|(subject, band)| best(subject, band.diagonals.clone()))
            .collect();
        let best_of_all = best(&whole, -1000..=1000);
        // The loose kernel takes ambiguous letters for matches, and has no score below its top.
        let unit = scores.reward - scores.penalty;
        let ambiguous = query.iter().filter(|&&code| code > 3).count() as i32;
        let most_loose = (best_of_all + (ambiguous + 4) * unit).max(24 * unit) + 24 * scores.reward;
        let matrix = Matrix::dna(scores.reward, scores.penalty);
        for (name, level) in simd::available() {
            let mut bound = ScoreBound::new(level, &matrix, scores).unwrap();
            let close = (
                bound.close(&query, &bands, 0),
                best_of_all + 20 * scores.reward,
            );
            let loose = (bound.loose(&query, &bands, 0), most_loose);
            // Where this score is out of reach, the kernel stops early.
            let wanted = query.len() as i32 * scores.reward;
            let cut_short = (bound.close(&query, &bands, wanted), wanted.max(close.1));
            for (found, most) in [close, loose, cut_short] {
                assert_eq!(found.len(), least.len());
                for (found, &least) in found.iter().zip(&least) {
                    assert!(
                        (least..=most).contains(found),
                        "{name}, seed {seed}: {found} is not in {least}..={most}"
                    );
                }
            }
        }
    }
}
