//! A stacked alignment: related sequences, each laid over the positions of the query. Their
//! insertions are dropped, so every row has one cell for each letter of the query.

use karlin_core::alphabet::protein::{GAP, UNKNOWN};
use std::ops::Range;

/// A position that a row does not reach.
pub const ABSENT: u8 = u8::MAX;

/// Rows with this identity or more are redundant, so only one of them counts.
const NEARLY_IDENTICAL: f64 = 0.94;

/// Each row has a code, `GAP` or [`ABSENT`] for each letter of the query. The first is the
/// query's own.
#[derive(Clone, Debug, PartialEq)]
pub struct StackedAlignment {
    pub query: Vec<u8>,
    pub rows: Vec<Vec<u8>>,
}

/// The stretches in which `holds` is true.
pub(super) fn stretches(row: &[u8], holds: impl Fn(u8) -> bool) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for run in row.chunk_by(|&a, &b| holds(a) == holds(b)) {
        if holds(run[0]) {
            found.push(start..start + run.len());
        }
        start += run.len();
    }
    found
}

pub(super) fn reach(row: &[u8]) -> Vec<Range<usize>> {
    stretches(row, |cell| cell != ABSENT)
}

/// The share of equal cells among those where neither row has an X.
fn likeness(a: &[u8], b: &[u8]) -> f64 {
    let (mut equal, mut compared) = (0_u32, 0_u32);
    for (a, b) in a.chunks(240).zip(b.chunks(240)) {
        // Sums in bytes make this loop a few vector instructions.
        let add = |(equal, compared): (u8, u8), (&a, &b): (&u8, &u8)| {
            let known = (a != UNKNOWN) & (b != UNKNOWN);
            (
                equal.wrapping_add(u8::from(known & (a == b))),
                compared.wrapping_add(u8::from(known)),
            )
        };
        let counts = a.iter().zip(b).fold((0, 0), add);
        (equal, compared) = (equal + u32::from(counts.0), compared + u32::from(counts.1));
    }
    f64::from(equal) / f64::from(compared.max(1))
}

impl StackedAlignment {
    pub fn new(query: Vec<u8>) -> Self {
        Self {
            rows: vec![query.clone()],
            query,
        }
    }

    /// Adds a row of a multiple alignment. Its gaps at either end, and those of ten or more,
    /// are places that the sequence does not reach.
    pub fn push_aligned(&mut self, mut row: Vec<u8>) {
        for gap in stretches(&row, |cell| cell == GAP) {
            if gap.start == 0 || gap.end == row.len() || gap.len() >= 10 {
                row[gap].fill(ABSENT);
            }
        }
        self.rows.push(row);
    }

    /// Blanks the stretches that equal the query, and then those that nearly equal an earlier
    /// row, nearest rows first.
    pub(super) fn purge(&mut self) {
        let Some((own, rows)) = self.rows.split_first_mut() else {
            return;
        };
        for row in rows.iter_mut() {
            for span in reach(row) {
                if likeness(&own[span.clone()], &row[span.clone()]) == 1.0 {
                    row[span].fill(ABSENT);
                }
            }
        }
        let mut reaches: Vec<_> = rows.iter().map(|row| reach(row)).collect();
        let mut joint = Vec::new();
        for distance in 1..rows.len() {
            for (earlier, later) in (distance..rows.len()).enumerate() {
                if reaches[earlier].is_empty() || reaches[later].is_empty() {
                    continue;
                }
                joint.clear();
                joint.extend(reaches[earlier].iter().chain(&reaches[later]).cloned());
                joint.sort_unstable_by_key(|span| span.start);
                joint.dedup_by(|next, span| {
                    let touches = next.start <= span.end;
                    span.end = if touches {
                        span.end.max(next.end)
                    } else {
                        span.end
                    };
                    touches
                });
                for span in joint.drain(..) {
                    if likeness(&rows[earlier][span.clone()], &rows[later][span.clone()])
                        >= NEARLY_IDENTICAL
                    {
                        rows[later][span].fill(ABSENT);
                        reaches[later] = reach(&rows[later]);
                    }
                }
            }
        }
    }
}
