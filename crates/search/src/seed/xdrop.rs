//! X-drop extension without gaps in one direction: columns are added until the sum has fallen too
//! far below its best (Altschul et al. 1990).

use std::hint::select_unpredictable;

/// Adds up columns from `start` until the sum drops by `xdrop` or to `floor`. Returns the columns
/// up to the best sum, that sum, and the column at which it stopped, if it did.
#[inline(always)]
pub(crate) fn xdrop_ungapped(
    scores: impl Iterator<Item = i32>,
    start: i32,
    xdrop: i32,
    floor: i32,
) -> (usize, i32, Option<usize>) {
    let (mut sum, mut best, mut length) = (start, start, 0);
    for (index, score) in scores.enumerate() {
        sum += score;
        length = select_unpredictable(sum > best, index + 1, length);
        best = best.max(sum);
        if sum <= floor.max(best - xdrop) {
            return (length, best, Some(index));
        }
    }
    (length, best, None)
}
