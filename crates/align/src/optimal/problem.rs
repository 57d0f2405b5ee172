//! What is to be aligned, and the result. A problem knows how large its scores can get, which
//! decides between 16-bit and 32-bit lanes.

use crate::Path;
use karlin_core::scoring::{GapCosts, Profile};
use karlin_core::{Error, Result};
use std::ops::Range;

/// Below every score, with room to subtract from.
pub(super) const UNREACHABLE: i32 = i32::MIN / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// All of both sequences.
    Global,
    /// The best part of each.
    Local,
    /// Global, but a gap at either end is free, and left out of the alignment.
    Semiglobal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    pub score: i32,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub path: Path,
}

/// Two sequences and how to align them.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub profile: Profile<'a>,
    pub subject: &'a [u8],
    pub mode: Mode,
    pub gaps: GapCosts,
}

impl Problem<'_> {
    /// The highest score of any pair, or 0.
    pub(super) fn peak(&self) -> i32 {
        let scores = self.profile.rows.as_flattened().iter();
        scores.fold(0, |peak, &score| peak.max(score)).into()
    }

    /// How far from 0 a score in the table can be.
    pub(super) fn extent(&self) -> Result<i64> {
        let GapCosts { open, extend } = self.gaps;
        if open < 0 || extend <= 0 {
            return Err(Error::input(format!(
                "gap costs {open}/{extend} cannot be used: the first must be 0 or more, the second 1 or more"
            )));
        }
        let (height, width) = (self.profile.length() as i64, self.subject.len() as i64);
        let highest = i64::from(self.peak()) * height.min(width);
        // The margin covers the columns that pad a row to whole vectors.
        let lowest = 3 * i64::from(open) + (height + width + 64) * i64::from(extend);
        if highest.max(lowest) >= i64::from(-UNREACHABLE / 2) {
            return Err(Error::input(format!(
                "sequences of {height} and {width} letters could score beyond 32 bits: use smaller scores and gap costs"
            )));
        }
        Ok(match self.mode {
            Mode::Local => highest,
            _ => highest.max(lowest),
        })
    }

    pub(super) fn fits_words(&self) -> Result<bool> {
        Ok(self.extent()? < i64::from(i16::MAX))
    }

    /// The score in row 0 or column 0, so many letters from the corner.
    pub(super) fn border(&self, letters: usize) -> i32 {
        match self.mode {
            Mode::Global if letters > 0 => -self.gaps.open - letters as i32 * self.gaps.extend,
            _ => 0,
        }
    }
}
