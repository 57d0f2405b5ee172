//! Aligns a protein with DNA that has lost or gained bases (Zhang, Pearson and Miller 1997). Before
//! any codon, the alignment may pay to skip a base or to read one again, and so change its frame.
//!
//! The table has a row for each letter of the protein and a column for each base. It is filled away
//! from an anchor, within a band. After each *stage* of a few rows, the cells that are more than
//! `xdrop` below the best one are dropped, and the band is centred on the best one's diagonal.

mod lanes;
#[cfg(test)]
mod plain;
mod side;
mod table;
#[cfg(test)]
mod tests;

use crate::{Column, Path};
use fearless_simd::dispatch;
use karlin_core::scoring::{GapCosts, Profile};
use karlin_core::simd::Level;
use serde::{Deserialize, Serialize};
use side::Side;
use std::ops::Range;
use table::{Step, Table};

/// The rows of a stage.
const STAGE: usize = 8;

/// Cells have 16 bits, and count from the best score at the start of their stage. A cell that has
/// hit the floor is sure to be dropped if neither the X-drop nor a stage's gain is above this.
const MOST_XDROP: i32 = 10_000;

/// A pair that scores more than this counts as this much.
pub const MOST_SCORE: i32 = MOST_XDROP / STAGE as i32;

/// A change of frame within an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frameshift {
    /// How many of the alignment's codons come before it.
    pub codons: u32,
    /// 1 where a base is skipped, and -1 where one is read again.
    pub bases: i8,
}

/// How far an alignment may stray from the diagonal of its best cell so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    /// 16 codons either way.
    Narrow,
    /// 64 codons either way.
    Wide,
}

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// Its rows score the amino acids that codons stand for.
    pub protein: Profile<'a>,
    /// The translations of one strand from its first three bases.
    pub frames: [&'a [u8]; 3],
    /// A letter of the protein, and the first base of the codon that it is paired with.
    pub anchor: (usize, usize),
    pub gaps: GapCosts,
    pub frameshift: i32,
    pub xdrop: i32,
    pub band: Band,
}

/// Scratch memory for extensions.
pub struct Extender {
    level: Level,
    /// Before the anchor, and after it.
    tables: [Table; 2],
}

/// The best alignment through an anchor.
pub struct Extension<'a> {
    pub score: i32,
    pub protein: Range<usize>,
    pub bases: Range<usize>,
    problem: Problem<'a>,
    tables: &'a [Table; 2],
}

impl Extender {
    pub fn new(level: Level) -> Self {
        let tables = Default::default();
        Self { level, tables }
    }

    pub fn extend<'a>(&'a mut self, problem: Problem<'a>) -> Extension<'a> {
        for (table, side) in self.tables.iter_mut().zip(Side::both(&problem)) {
            match problem.band {
                Band::Narrow => {
                    dispatch!(self.level, simd => lanes::fill::<_, 1>(simd, side, table))
                }
                Band::Wide => dispatch!(self.level, simd => lanes::fill::<_, 4>(simd, side, table)),
            }
        }
        let (letter, base) = problem.anchor;
        let anchor = (problem.protein).score(letter, problem.frames[base % 3][base / 3]);
        let [before, after] = self.tables.each_ref().map(|table| table.best);
        Extension {
            score: before.score + anchor + after.score,
            protein: letter - before.row..letter + 1 + after.row,
            bases: base - before.bases..base + 3 + after.bases,
            problem,
            tables: &self.tables,
        }
    }
}

impl Extension<'_> {
    /// The columns, with the protein as the query and a codon as one letter, and the frameshifts.
    pub fn trace(&self) -> (Path, Vec<Frameshift>) {
        let [before, after] = Side::both(&self.problem);
        let mut steps = self.tables[0].walk_back(before);
        steps.push(Step::Columns(Column::Pair, 1));
        steps.extend(self.tables[1].walk_back(after).into_iter().rev());

        let (mut path, mut frameshifts, mut codons) = (Path::default(), Vec::new(), 0);
        for step in steps {
            match step {
                Step::Frameshift(bases) => frameshifts.push(Frameshift { codons, bases }),
                Step::Columns(column, length) => {
                    path.push(column, length);
                    codons += length as u32 * u32::from(column != Column::QueryOnly);
                }
            }
        }
        (path, frameshifts)
    }
}
