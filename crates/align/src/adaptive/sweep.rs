//! The vector kernel, which fills the band row by row. A lane is a diagonal.

use super::{BEST, Cells, Extender, GROUP, Group, Half, LANES, MIDDLE, Peak, STEP, Scores};
use crate::xdrop::{Direction, Reach};
use fearless_simd::{Simd, i8x16, i8x64, prelude::*, u8x64};
use karlin_core::alphabet::protein::GAP;

/// The borders before the first column. No band starts further to the left.
const MARGIN: usize = LANES;

/// The best that each lane gets from a gap along the row.
#[inline(always)]
fn across<S: Simd>(simd: S, cells: i8x64<S>, scores: &Scores) -> i8x64<S> {
    let (lost, extend) = (i8x64::splat(simd, i8::MIN), scores.gaps.extend as i8);
    let mut gaps = (lost.slide::<{ LANES - 1 }>(cells)).saturating_sub(scores.gap(1) as i8);
    gaps = gaps.max(lost.slide::<{ LANES - 1 }>(gaps).saturating_sub(extend));
    gaps = gaps.max(lost.slide::<{ LANES - 2 }>(gaps).saturating_sub(2 * extend));
    gaps = gaps.max(lost.slide::<{ LANES - 4 }>(gaps).saturating_sub(4 * extend));
    gaps = gaps.max(lost.slide::<{ LANES - 8 }>(gaps).saturating_sub(8 * extend));
    gaps.max(
        lost.slide::<{ LANES - 16 }>(gaps)
            .saturating_sub(16 * extend),
    )
}

impl Extender {
    /// Records the rows, and gives the first of the best cells; none if a cell overflows.
    #[inline(always)]
    pub(super) fn sweep<S: Simd>(&mut self, simd: S, scores: &Scores, half: Half) -> Option<Reach> {
        let lost = i8x64::splat(simd, i8::MIN);
        let (first_letter, further) = (scores.gap(1) as i8, scores.gaps.extend as i8);
        let mut cells = i8x64::from_fn(simd, |lane| if lane == MIDDLE { BEST } else { i8::MIN });
        // The gaps down the columns, and those along a row with none, one and two pairs after them.
        let (mut down, mut waiting) = (lost, [across(simd, cells, scores), lost, lost]);
        let mut group = Group {
            base: -i32::from(BEST),
            first_diagonal: -(MIDDLE as isize),
        };
        let mut peak = Peak::default();
        self.groups.clear();
        self.columns.clear();
        self.columns.extend([GAP; MARGIN]);
        for first_row in (0..half.query.len()).step_by(GROUP) {
            let first_column = (MARGIN + first_row).wrapping_add_signed(group.first_diagonal);
            if first_column >= MARGIN + half.subject.len() {
                break;
            }
            let rows = GROUP.min(half.query.len() - first_row);
            if self.columns.len() < first_column + GROUP + LANES {
                self.read_columns(half);
            }
            if self.cells.len() < first_row + GROUP {
                self.cells
                    .resize(2 * (first_row + GROUP), Cells([0; LANES]));
            }
            let columns = &self.columns[first_column..][..GROUP + LANES];
            let mut highest = lost;
            for (row, record) in self.cells[first_row..][..rows].iter_mut().enumerate() {
                let table = &scores.rows[half.letter(half.query, first_row + row)];
                let low = i8x64::block_splat(i8x16::from_slice(simd, &table[..16]));
                let high = i8x64::block_splat(i8x16::from_slice(simd, &table[16..]));
                let letters = u8x64::from_slice(simd, &columns[row..][..LANES]);
                let pairs = letters.cast_signed().simd_gt(15).select(
                    high.swizzle_dyn_within_blocks(letters & 15),
                    low.swizzle_dyn_within_blocks(letters & 15),
                );
                down = cells
                    .saturating_sub(first_letter)
                    .max(down.saturating_sub(further));
                down = down.slide::<1>(lost);
                cells = cells.max(waiting[2]).saturating_add(pairs).max(down);
                waiting = [
                    across(simd, cells, scores),
                    waiting[0].saturating_add(pairs),
                    waiting[1].saturating_add(pairs),
                ];
                highest = highest.max(cells);
                cells.store_slice(&mut record.0);
            }
            self.groups.push(group);

            let top = highest.reduce_max();
            if top == i8::MAX {
                return None;
            }
            if i32::from(top) < i32::from(BEST) - scores.xdrop {
                break;
            }
            let gain = top.max(BEST) - BEST;
            group.base += i32::from(gain);
            peak.score += i32::from(gain);
            peak.group = if gain > 0 {
                first_row / GROUP
            } else {
                peak.group
            };
            let lane = highest.simd_eq(top).to_bitmask().trailing_zeros() as usize;
            let mut front = [cells, down, waiting[0], waiting[1], waiting[2]];
            for vector in &mut front {
                *vector = vector.saturating_sub(gain);
            }
            if lane >= MIDDLE + STEP {
                group.first_diagonal += STEP as isize;
                for vector in &mut front {
                    *vector = vector.slide::<STEP>(lost);
                }
            } else if lane <= MIDDLE - STEP {
                group.first_diagonal -= STEP as isize;
                for vector in &mut front {
                    *vector = lost.slide::<{ LANES - STEP }>(*vector);
                }
            }
            [cells, down, waiting[0], waiting[1], waiting[2]] = front;
        }
        Some(self.find(simd, peak))
    }

    /// Appends enough columns for some more groups.
    #[inline(always)]
    fn read_columns(&mut self, half: Half) {
        const COUNT: usize = 2 * LANES;
        let (length, start) = (half.subject.len(), self.columns.len());
        let (from, to) = (
            length.min(start - MARGIN),
            length.min(start - MARGIN + COUNT),
        );
        match half.direction {
            Direction::Left => {
                let letters = &half.subject[length - to..length - from];
                self.columns.extend(letters.iter().rev());
            }
            Direction::Right => self.columns.extend(&half.subject[from..to]),
        }
        self.columns.resize(start + COUNT, GAP);
    }

    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, Peak { score, group }: Peak) -> Reach {
        if score == 0 {
            return Reach::default();
        }
        let (value, mut row) = ((score - self.groups[group].base) as i8, group * GROUP);
        loop {
            let lanes = i8x64::from_slice(simd, &self.cells[row].0).simd_eq(value);
            row += 1;
            if let lanes @ 1.. = lanes.to_bitmask() {
                let column = row + lanes.trailing_zeros() as usize;
                return Reach {
                    score,
                    query: row,
                    subject: column.wrapping_add_signed(self.groups[group].first_diagonal),
                };
            }
        }
    }
}
