//! The extension one cell at a time, as the reference.

use super::side::Side;
use super::table::Cell;
use super::{Band, MOST_SCORE, MOST_XDROP, STAGE};

const DEAD: i32 = i32::MIN / 2;

/// The best cell of a side that has at most `columns` bases.
pub(super) fn best_cell(side: Side, columns: usize) -> Cell {
    let problem = side.problem;
    let (first, further) = (problem.gaps.open + problem.gaps.extend, problem.gaps.extend);
    let reach = match problem.band {
        Band::Narrow => 16,
        Band::Wide => 64,
    };
    // Gaps run on past the last base.
    let columns = columns + 6 * reach as usize;
    let diagonal = |row: usize, bases: usize| (bases / 3) as isize - row as isize;
    let at = |cells: &[i32], bases: usize, back: usize| {
        *cells.get(bases.wrapping_sub(back)).unwrap_or(&DEAD)
    };
    let (mut scores, mut down) = (vec![DEAD; columns], vec![DEAD; columns]);
    let (mut best, mut centre, mut next_centre, mut stage_start) = (Cell::default(), 0, 0, 0);
    for row in 0..=side.height() {
        let is_in_band = |centre, bases| (-reach..reach).contains(&(diagonal(row, bases) - centre));
        let above = std::mem::replace(&mut scores, vec![DEAD; columns]);
        let down_above = std::mem::replace(&mut down, vec![DEAD; columns]);
        let mut along = [DEAD; 3];
        for bases in (0..columns).filter(|&bases| is_in_band(centre, bases)) {
            let paired = if row == 0 {
                if bases == 0 { 0 } else { DEAD }
            } else {
                let pair = side.scores(row)[usize::from(side.codon(bases as isize - 3))];
                let shifted = at(&above, bases, 2).max(at(&above, bases, 4)) - problem.frameshift;
                at(&above, bases, 3).max(shifted) + i32::from(pair).min(MOST_SCORE)
            };
            down[bases] = (above[bases] - first).max(down_above[bases] - further);
            let score = paired.max(down[bases]).max(along[bases % 3]);
            along[bases % 3] = (score - first).max(along[bases % 3] - further);
            scores[bases] = score;
            if score > best.score {
                (best, next_centre) = (Cell { score, row, bases }, diagonal(row, bases));
            } else if score == best.score && score > stage_start {
                next_centre = next_centre.min(diagonal(row, bases));
            }
        }
        if row > 0 && row % STAGE == 0 {
            (centre, stage_start) = (next_centre, best.score);
            let least = best.score - problem.xdrop.min(MOST_XDROP);
            for cells in [&mut scores, &mut down] {
                for (bases, cell) in cells.iter_mut().enumerate() {
                    if *cell < least || !is_in_band(centre, bases) {
                        *cell = DEAD;
                    }
                }
            }
        }
    }
    best
}
