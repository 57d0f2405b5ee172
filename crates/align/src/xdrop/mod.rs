//! Gapped extension that stops where the score has fallen `xdrop` below its best.
//!
//! The table is filled row by row, away from a corner. A cell is dead when it is more than
//! `xdrop` below the best of the cells before it, those of its own row included. Of equal
//! best cells the first counts. These rules, and the ties of the path, are those of BLAST+.

mod lanes;
mod plain;
mod quadrant;
mod record;
mod sweep;
#[cfg(test)]
mod tests;

use crate::lanes::with_shuffles;
use crate::{Column, Path};
use fearless_simd::Simd;
use karlin_core::scoring::{GapCosts, Profile, Row};
use karlin_core::simd::Level;
use lanes::DiagonalWindow;
pub use quadrant::{Direction, Reach};
use quadrant::{Keys, Quadrant};
use std::ops::Range;

/// An alignment's score and extent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extension {
    pub score: i32,
    pub query: Range<usize>,
    pub subject: Range<usize>,
}

impl Extension {
    fn around(origin: (usize, usize), left: Reach, right: Reach) -> Self {
        Self {
            score: left.score + right.score,
            query: origin.0 - left.query..origin.0 + right.query,
            subject: origin.1 - left.subject..origin.1 + right.subject,
        }
    }
}

/// Scratch memory for extensions; it grows with the band explored, not with the sequences.
pub struct Extender {
    level: Level,
    bytes: DiagonalWindow<u8>,
    words: DiagonalWindow<u16>,
    plain: plain::Scratch,
}

impl Extender {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            bytes: DiagonalWindow::default(),
            words: DiagonalWindow::default(),
            plain: plain::Scratch::default(),
        }
    }

    /// Extends both ways from the pair of letters at `anchor`, which belongs to the left half.
    pub fn score(
        &mut self,
        profile: Profile,
        subject: &[u8],
        anchor: (usize, usize),
        gaps: GapCosts,
        xdrop: i32,
    ) -> Extension {
        let origin = (anchor.0 + 1, anchor.1 + 1);
        let left = self.score_half(profile, subject, origin, Direction::Left, gaps, xdrop);
        let right = self.score_half(profile, subject, origin, Direction::Right, gaps, xdrop);
        Extension::around(origin, left, right)
    }

    /// Extends one way from `origin`, a point between letters: leftwards over the letters
    /// before those offsets, or rightwards over the letters from them on.
    pub fn score_half(
        &mut self,
        profile: Profile,
        subject: &[u8],
        origin: (usize, usize),
        direction: Direction,
        gaps: GapCosts,
        xdrop: i32,
    ) -> Reach {
        let quadrant = Quadrant::of_profile(profile, subject, origin, direction, gaps, xdrop);
        self.fill(&quadrant, None)
    }

    /// Extends both ways from `origin`, a point between letters, over a subject packed four
    /// bases to a byte. Here the subject's bases are the table's rows, as in blastn's
    /// preliminary stage, so a pair scores `rows[subject base][query code]`.
    pub fn score_packed(
        &mut self,
        rows: &[Row],
        query: &[u8],
        (bases, subject_length): (&[u8], usize),
        origin: (usize, usize),
        gaps: GapCosts,
        xdrop: i32,
    ) -> Extension {
        let keys = Keys::Packed(bases, subject_length);
        let [left, right] = [Direction::Left, Direction::Right].map(|direction| {
            let corner = (origin.1, origin.0);
            let quadrant = Quadrant::new(rows, keys, query, corner, direction, gaps, xdrop);
            let transposed = self.fill(&quadrant, None);
            Reach {
                score: transposed.score,
                query: transposed.subject,
                subject: transposed.query,
            }
        });
        Extension::around(origin, left, right)
    }

    /// As [`Self::score`], with the path. A gap at either end is cut off and its cost returned.
    pub fn trace(
        &mut self,
        profile: Profile,
        subject: &[u8],
        anchor: (usize, usize),
        gaps: GapCosts,
        xdrop: i32,
    ) -> (Extension, Path) {
        let origin = (anchor.0 + 1, anchor.1 + 1);
        let (left, mut path) =
            self.trace_half(profile, subject, origin, Direction::Left, gaps, xdrop);
        let (right, right_path) =
            self.trace_half(profile, subject, origin, Direction::Right, gaps, xdrop);
        path.extend(right_path.runs().iter().copied());
        without_end_gaps(Extension::around(origin, left, right), path, gaps)
    }

    /// As [`Self::score_half`], with the path from left to right.
    pub fn trace_half(
        &mut self,
        profile: Profile,
        subject: &[u8],
        origin: (usize, usize),
        direction: Direction,
        gaps: GapCosts,
        xdrop: i32,
    ) -> (Reach, Path) {
        let quadrant = Quadrant::of_profile(profile, subject, origin, direction, gaps, xdrop);
        let mut path = Path::default();
        let reach = self.fill(&quadrant, Some(&mut path));
        if direction == Direction::Right {
            path.reverse();
        }
        (reach, path)
    }

    /// Finds the best cell and, if asked, the path from it back to the corner.
    fn fill(&mut self, quadrant: &Quadrant, mut path: Option<&mut Path>) -> Reach {
        if quadrant.height == 0 || quadrant.width == 0 {
            return Reach::default();
        }
        // A window spans the longest gap, even where that is far longer than the sequences.
        let worth_a_window =
            quadrant.longest_gap() <= 256.max(4 * quadrant.width.min(quadrant.height));
        if worth_a_window
            && let Some(Some(reach)) = with_shuffles!(self.level, simd => self.fill_lanes(simd, quadrant, path.as_deref_mut()))
        {
            return reach;
        }
        self.plain.fill(quadrant, path)
    }

    #[inline(always)]
    fn fill_lanes<S: Simd>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        mut path: Option<&mut Path>,
    ) -> Option<Reach> {
        match self.bytes.fill(simd, quadrant, path.as_deref_mut()) {
            None => self.words.fill(simd, quadrant, path),
            reach => reach,
        }
    }
}

/// An empty half leaves the other one free to start with a gap.
fn without_end_gaps(mut extension: Extension, path: Path, gaps: GapCosts) -> (Extension, Path) {
    let mut runs = path.runs();
    while let [run, rest @ ..] = runs
        && run.column != Column::Pair
    {
        extension.score += gaps.open + run.length as i32 * gaps.extend;
        match run.column {
            Column::QueryOnly => extension.query.start += run.length as usize,
            _ => extension.subject.start += run.length as usize,
        }
        runs = rest;
    }
    while let [rest @ .., run] = runs
        && run.column != Column::Pair
    {
        extension.score += gaps.open + run.length as i32 * gaps.extend;
        match run.column {
            Column::QueryOnly => extension.query.end -= run.length as usize,
            _ => extension.subject.end -= run.length as usize,
        }
        runs = rest;
    }
    if runs.len() == path.runs().len() {
        return (extension, path);
    }
    let mut inner = Path::default();
    inner.extend(runs.iter().copied());
    (extension, inner)
}
