//! The likeliest single path that ends at the peak of a hybrid score, under the model's own chances
//! of gaps. It is sought backwards from the peak, with an X-drop.

use super::{Chances, Node, Peak};
use crate::{Column, Path};
use karlin_core::alphabet::CODES;
use std::ops::Range;

/// Nats. A path may fall this far below the best one, or by its whole score if that is less.
const LARGEST_DROP: f64 = 22.0;

/// Nats. The start of a path is cut only if that gains this much. A first methionine gains nothing.
const LEAST_CUT: f64 = 0.5;

/// What follows a pair, in the low bits of a cell's note, and whether its gaps go on.
const THEN_INSERTION: u8 = 1;
const THEN_DELETION: u8 = 2;
const INSERTION_GOES_ON: u8 = 4;
const DELETION_GOES_ON: u8 = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Traced {
    /// The log of the path's weight.
    pub score: f64,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub path: Path,
}

/// The notes of the cells that were filled. Rows and columns count back from the peak.
#[derive(Default)]
struct Table {
    notes: Vec<u8>,
    /// For each row, its first column and the place of that column's note.
    rows: Vec<(usize, usize)>,
}

impl Table {
    /// Also returns the cell where the best path starts.
    fn fill(nodes: &[Node], subject: &[u8], drop: f64) -> (Self, (usize, usize)) {
        let (mut table, kept) = (Self::default(), libm::exp(-drop));
        // The weights of the paths that start with a pair, and with a deletion, in the row before.
        let mut cells = vec![[0.0; 2]];
        let (mut live, mut start, mut best) = (0..0, (0, 0), 0.0_f64);
        for (row, Node { odds, steps }) in nodes.iter().rev().enumerate() {
            table.rows.push((live.start, table.notes.len()));
            let (mut diagonal, mut insertion, mut next) = ([0.0; 2], 0.0, 0..0);
            let mut ending = f64::from(row == 0);
            for (column, &letter) in subject.iter().rev().enumerate().skip(live.start) {
                if column == cells.len() {
                    cells.push([0.0; 2]);
                }
                let (to_pair, to_insertion, to_deletion) = (
                    steps.pair_to_pair * diagonal[0] + std::mem::take(&mut ending),
                    steps.pair_to_insertion * insertion,
                    steps.pair_to_deletion * diagonal[1],
                );
                let (onward, mut note) = larger(to_pair, to_insertion, THEN_INSERTION);
                let (onward, deletes) = larger(onward, to_deletion, THEN_DELETION);
                let pair = odds[usize::from(letter) % CODES] * onward;
                let (inserted, goes_on) = larger(
                    steps.insertion_to_pair * diagonal[0],
                    steps.insertion_to_insertion * insertion,
                    INSERTION_GOES_ON,
                );
                (insertion, diagonal, note) = (inserted, cells[column], note | deletes | goes_on);
                let (deletion, goes_on) = larger(
                    steps.deletion_to_pair * diagonal[0],
                    steps.deletion_to_deletion * diagonal[1],
                    DELETION_GOES_ON,
                );
                table.notes.push(note | goes_on);
                if pair > best {
                    (best, start) = (pair, (row, column));
                }
                if pair.max(deletion).max(insertion) > best * kept {
                    cells[column] = [pair, deletion];
                    next = if next.is_empty() { column } else { next.start }..column + 1;
                } else {
                    cells[column] = [0.0; 2];
                    if column >= live.end {
                        break;
                    }
                }
            }
            live = next;
            if live.is_empty() {
                break;
            }
            if best > 1e200 {
                best *= 1e-200;
                let weights = cells[live.clone()].as_flattened_mut();
                weights.iter_mut().for_each(|weight| *weight *= 1e-200);
            }
        }
        (table, start)
    }

    /// The kind of each column of the path from `start` on, with its cell.
    fn walk(&self, start: (usize, usize)) -> Vec<(Column, usize, usize)> {
        let ((mut row, mut column), mut kind, mut walked) = (start, Column::Pair, Vec::new());
        loop {
            walked.push((kind, row, column));
            if (kind, row) == (Column::Pair, 0) {
                return walked;
            }
            let (first, place) = self.rows[row];
            let has = |bit: u8| self.notes[place + column - first] & bit != 0;
            let next = match kind {
                Column::Pair if has(THEN_DELETION) => Column::QueryOnly,
                Column::Pair if has(THEN_INSERTION) => Column::SubjectOnly,
                Column::SubjectOnly if has(INSERTION_GOES_ON) => Column::SubjectOnly,
                Column::QueryOnly if has(DELETION_GOES_ON) => Column::QueryOnly,
                _ => Column::Pair,
            };
            row -= usize::from(next != Column::SubjectOnly);
            column -= usize::from(kind != Column::QueryOnly);
            kind = next;
        }
    }
}

/// The larger weight, and `bit` if that is the second.
#[inline(always)]
fn larger(first: f64, second: f64, bit: u8) -> (f64, u8) {
    let weight = if second > first { second } else { first };
    (weight, u8::from(second > first) * bit)
}

/// The path is then cut back to where it scores most against the `expected` letters, so that it
/// does not run on through a biased stretch. The peak must have a score above 0.
pub fn trace(nodes: &[Node], subject: &[u8], expected: Option<&[Chances]>, peak: Peak) -> Traced {
    let (nodes, subject) = (&nodes[..peak.query_end], &subject[..peak.subject_end]);
    let (table, start) = Table::fill(nodes, subject, peak.score.min(LARGEST_DROP));
    let walked = table.walk(start);
    let (mut sum, mut best, mut next) = (0.0, f64::NEG_INFINITY, None);
    let (mut score, mut first) = (best, 0);
    for (index, &(kind, row, column)) in walked.iter().enumerate().rev() {
        let (node, at) = (&nodes[nodes.len() - 1 - row], subject.len() - 1 - column);
        let step = next.map_or(1.0, |next| node.steps.between(kind, next));
        let odds = match kind {
            Column::Pair => node.odds_of(subject[at], expected.map(|expected| &expected[at])),
            _ => 1.0,
        };
        (sum, next) = (sum + libm::log(step * odds), Some(kind));
        if kind == Column::Pair && sum > best - LEAST_CUT {
            (best, score, first) = (best.max(sum), sum, index);
        }
    }
    let mut path = Path::default();
    for &(kind, ..) in &walked[first..] {
        path.push(kind, 1);
    }
    let (_, row, column) = walked[first];
    Traced {
        score,
        query: nodes.len() - 1 - row..nodes.len(),
        subject: subject.len() - 1 - column..subject.len(),
        path,
    }
}
