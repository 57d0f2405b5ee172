//! Masks low-complexity stretches, which would align with unrelated sequences of a like
//! composition. SEG serves proteins, and DUST serves DNA. [`window`] masks the repeats of a genome.

mod copies;
mod dust;
mod seg;
pub mod window;

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The parameters of SEG; entropies are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seg {
    pub window: usize,
    pub trigger: f64,
    pub extension: f64,
}

impl Default for Seg {
    fn default() -> Self {
        Self {
            window: 12,
            trigger: 2.2,
            extension: 2.5,
        }
    }
}

/// The parameters of symmetric DUST.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dust {
    pub level: usize,
    pub window: usize,
    pub linker: usize,
}

impl Default for Dust {
    fn default() -> Self {
        Self {
            level: 20,
            window: 64,
            linker: 1,
        }
    }
}

/// The same positions, as ranges in order that neither overlap nor touch.
///
/// ```
/// assert_eq!(karlin_core::mask::merged(vec![8..9, 0..3, 2..5, 5..6]), [0..6, 8..9]);
/// ```
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}
