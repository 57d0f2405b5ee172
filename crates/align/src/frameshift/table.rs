//! The scores that the extension of one side leaves behind. They alone give the path, so that
//! filling the table costs the same whether or not it is traced.

use super::side::Side;
use super::{MOST_SCORE, STAGE};
use crate::Column;

/// The diagonals of a block.
pub(super) const LANES: usize = 32;

/// Neighbouring diagonals of one row, in each of the three frames.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Block(pub [[i16; LANES]; 3]);

/// How the cells of a stage's rows are to be read.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    /// The diagonal of the first lane: its whole codons less its row.
    pub diagonal: isize,
    /// The score of a cell that holds 0.
    pub score: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell {
    pub score: i32,
    pub row: usize,
    pub bases: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Columns(Column, usize),
    Frameshift(i8),
}

#[derive(Default)]
pub(super) struct Table {
    /// The rows from 1 on, each of `width` blocks.
    pub blocks: Vec<Block>,
    pub width: usize,
    pub stages: Vec<Stage>,
    pub best: Cell,
    /// The amino acids of each frame, from the first that a band can reach.
    pub codons: [Vec<u8>; 3],
}

impl Table {
    /// The score of a cell, if the band has it.
    fn score(&self, side: Side, row: usize, bases: isize) -> Option<i32> {
        let bases = usize::try_from(bases).ok()?;
        let (codons, frame) = (bases / 3, bases % 3);
        let Some(row_index) = row.checked_sub(1) else {
            let gaps = side.problem.gaps;
            let is_reached = frame == 0 && codons < self.width * LANES / 2;
            let cost = gaps.open * i32::from(codons > 0) + codons as i32 * gaps.extend;
            return is_reached.then_some(-cost);
        };
        let stage = self.stages[row_index / STAGE];
        let lane = (codons as isize - row as isize - stage.diagonal) as usize;
        let block = self.blocks[row_index * self.width..][..self.width].get(lane / LANES)?;
        Some(stage.score + i32::from(block.0[frame][lane % LANES]))
    }

    /// The steps from the best cell back to the anchor. Of equal ways it takes a pair in the same
    /// frame, then one after a frameshift, then the shortest gap.
    pub fn walk_back(&self, side: Side) -> Vec<Step> {
        let (gaps, frameshift) = (side.problem.gaps, side.problem.frameshift);
        let (mut score, mut row) = (self.best.score, self.best.row);
        let (mut bases, mut steps) = (self.best.bases as isize, Vec::new());
        while row > 0 {
            let pair = side.scores(row)[usize::from(side.codon(bases - 3))];
            let pair = i32::from(pair).min(MOST_SCORE);
            let before_shift = |shift: i8| {
                let before = score - pair + frameshift * i32::from(shift != 0);
                let found = self.score(side, row - 1, bases - 3 - isize::from(shift));
                (found == Some(before)).then_some((shift, before))
            };
            if let Some((shift, before)) = [0, 1, -1].into_iter().find_map(before_shift) {
                steps.push(Step::Columns(Column::Pair, 1));
                steps.extend((shift != 0).then_some(Step::Frameshift(shift)));
                (score, row, bases) = (before, row - 1, bases - 3 - isize::from(shift));
                continue;
            }
            let before_gap = |length: usize| {
                let before = score + gaps.open + length as i32 * gaps.extend;
                let above = (row.checked_sub(length)).map(|row| (Column::QueryOnly, row, bases));
                let beside = (Column::SubjectOnly, row, bases - 3 * length as isize);
                let mut origins = above.into_iter().chain([beside]);
                let (column, row, bases) = origins
                    .find(|&(_, row, bases)| self.score(side, row, bases) == Some(before))?;
                Some((Step::Columns(column, length), before, row, bases))
            };
            let gap = (1..=row.max(self.width * LANES)).find_map(before_gap);
            let step;
            (step, score, row, bases) = gap.expect("a cell that no pair reaches ends a gap");
            steps.push(step);
        }
        steps.push(Step::Columns(Column::SubjectOnly, bases as usize / 3));
        steps
    }
}
