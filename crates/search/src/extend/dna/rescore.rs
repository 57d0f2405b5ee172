//! Traced alignments that share an end are cut apart, and scored again along their paths.

use crate::pair::Alignment;
use karlin_align::greedy::Scores;
use karlin_align::{Column, Path, Run};
use karlin_core::scoring::Matrix;
use std::cmp::Reverse;

/// Of alignments that start at one pair of letters, the best stays whole. Any other keeps only
/// what lies past its end. The same then goes for those that end at one pair. Returns the
/// remnants, whose scores are stale.
pub(super) fn cut_common_ends(alignments: &mut Vec<Alignment>) -> Vec<Alignment> {
    let mut remnants = Vec::new();
    alignments.sort_by_key(|one| (one.context, one.start(), Reverse((one.score, one.end()))));
    alignments.dedup_by(|other, best| {
        let common = (other.context, other.start()) == (best.context, best.start());
        if common && other.query.end > best.query.end {
            remnants.push(part(
                other,
                columns_to(other, best.end()).unwrap_or(0)..usize::MAX,
            ));
        }
        common
    });
    alignments.sort_by_key(|one| (one.context, one.end(), Reverse((one.score, one.start()))));
    alignments.dedup_by(|other, best| {
        let common = (other.context, other.end()) == (best.context, best.end());
        if common && other.query.start < best.query.start {
            remnants.push(part(
                other,
                0..columns_to(other, best.start()).unwrap_or(usize::MAX),
            ));
        }
        common
    });
    remnants
}

fn after(at: (usize, usize), column: Column, length: usize) -> (usize, usize) {
    match column {
        Column::Pair => (at.0 + length, at.1 + length),
        Column::QueryOnly => (at.0 + length, at.1),
        Column::SubjectOnly => (at.0, at.1 + length),
    }
}

/// The columns that it takes to pass `point` on both sequences; a gap is taken whole.
fn columns_to(alignment: &Alignment, point: (usize, usize)) -> Option<usize> {
    let (mut at, mut columns) = (alignment.start(), 0);
    for &Run { column, length } in alignment.path.runs() {
        let missing = (point.0.saturating_sub(at.0)).max(point.1.saturating_sub(at.1));
        at = after(at, column, length as usize);
        if at.0 >= point.0 && at.1 >= point.1 {
            let taken = if column == Column::Pair {
                missing.max(1)
            } else {
                length as usize
            };
            return Some(columns + taken);
        }
        columns += length as usize;
    }
    None
}

/// The alignment of a range of columns, with the score of the whole.
fn part(alignment: &Alignment, columns: std::ops::Range<usize>) -> Alignment {
    let (mut start, mut end) = (alignment.start(), alignment.start());
    let (mut path, mut first) = (Path::default(), 0);
    for &Run { column, length } in alignment.path.runs() {
        let before = |limit: usize| limit.saturating_sub(first).min(length as usize);
        start = after(start, column, before(columns.start));
        end = after(end, column, before(columns.end));
        path.push(column, before(columns.end) - before(columns.start));
        first += length as usize;
    }
    Alignment {
        query: start.0..end.0,
        subject: start.1..end.1,
        path,
        frameshifts: Vec::new(),
        is_rejected: false,
        ..*alignment
    }
}

/// Cuts an alignment down to the best stretch of its path, with ambiguity codes scored by the
/// matrix. `query` and `subject` are the letters that it spans.
pub(super) fn keep_best_stretch(
    alignment: &mut Alignment,
    (query, subject): (&[u8], &[u8]),
    matrix: &Matrix,
    scores: Scores,
) {
    // Doubled, as a linear gap may cost a whole number and a half.
    let gap_letter = match scores.is_linear() {
        true => scores.reward - 2 * scores.penalty,
        false => 2 * scores.gaps.extend,
    };
    let (mut sum, mut start, mut best, mut stretch) = (0, 0, 0, 0..0);
    let mut add = |score: i64, columns: usize| {
        sum += score;
        if sum < 0 {
            (sum, start) = (0, columns);
        } else if sum > best {
            (best, stretch) = (sum, start..columns);
        }
    };
    let (mut at, mut columns) = ((0, 0), 0);
    for &Run { column, length } in alignment.path.runs() {
        let length = length as usize;
        if column == Column::Pair {
            let (query, subject) = (&query[at.0..][..length], &subject[at.1..][..length]);
            let mut done = 0;
            while done < length {
                let matches = plain_matches(&query[done..], &subject[done..]);
                done += matches;
                add(
                    2 * i64::from(scores.reward) * matches as i64,
                    columns + done,
                );
                if done < length {
                    let row = &matrix.rows[usize::from(query[done])];
                    add(
                        2 * i64::from(row[usize::from(subject[done])]),
                        columns + done + 1,
                    );
                    done += 1;
                }
            }
        } else {
            let cost = i64::from(2 * scores.gaps.open) + i64::from(gap_letter) * length as i64;
            add(-cost, columns + length);
        }
        at = after(at, column, length);
        columns += length;
    }
    if stretch != (0..columns) {
        *alignment = part(alignment, stretch);
    }
    alignment.score = (best / 2) as i32;
}

/// The length of the common prefix of unambiguous bases.
pub(super) fn plain_matches(query: &[u8], subject: &[u8]) -> usize {
    const AMBIGUOUS: u64 = u64::from_ne_bytes([!3; 8]);
    let mut done = 0;
    for (one, other) in query.as_chunks().0.iter().zip(subject.as_chunks().0) {
        let (one, other) = (u64::from_le_bytes(*one), u64::from_le_bytes(*other));
        let unequal = (one ^ other) | (one & AMBIGUOUS);
        if unequal != 0 {
            return done + unequal.trailing_zeros() as usize / 8;
        }
        done += 8;
    }
    let pairs = query[done..].iter().zip(&subject[done..]);
    done + pairs
        .take_while(|(one, other)| one == other && **one < 4)
        .count()
}
