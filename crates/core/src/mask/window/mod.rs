//! WindowMasker (Morgulis et al. 2006): repeats, told by how often their short words occur in a genome.
//!
//! A word is called a unit. First the units of a [`Genome`] are counted, on both strands together.
//! A [`WindowMasker`] then scores each window of a sequence by the mean count of its units.
//!
//! ```
//! use karlin_core::Molecule::Dna;
//! use karlin_core::mask::window::{Counting, Genome, Scoring, WindowMasker};
//!
//! let sequence = Dna.encode("GCTAGTCGATTGAACACACACACACACACACACACAGGCTTCCGT");
//! let mut genome = Genome::default();
//! genome.add(&sequence);
//! let counts = genome.count(&Counting { unit: Some(4), ..Counting::default() })?;
//! let masker = WindowMasker::new(&counts, &Scoring::default())?;
//! assert_eq!(masker.mask(&sequence), [13..36]);
//! # Ok::<(), karlin_core::Error>(())
//! ```

mod count;
mod hashed;
mod masker;
mod read;
#[cfg(test)]
mod tests;
mod unit;
mod write;

pub use count::{Counting, Genome};
pub use masker::{Limit, Scoring, WindowMasker};
pub use write::CountsFormat;

/// The four thresholds of the method, or something for each of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Thresholds<T> {
    /// Units that are rarer than this all have one low score.
    pub low: T,
    /// Windows of at least this score join the masks on either side of them.
    pub extend: T,
    /// Windows of at least this score are masked.
    pub mask: T,
    /// No unit scores more than this.
    pub high: T,
}

impl<T> Thresholds<T> {
    /// What files of counts call them, in the order that all formats keep.
    const NAMES: [&str; 4] = ["t_low", "t_extend", "t_threshold", "t_high"];

    fn from_array([low, extend, mask, high]: [T; 4]) -> Self {
        Self {
            low,
            extend,
            mask,
            high,
        }
    }

    fn into_array(self) -> [T; 4] {
        [self.low, self.extend, self.mask, self.high]
    }
}

/// The frequent units of a genome: what a file of counts holds.
#[derive(Clone, Debug)]
pub struct UnitCounts {
    unit: usize,
    /// Each unit, as the lesser of its two strands, with its count. They may be in any order.
    counts: Vec<(u32, u32)>,
    thresholds: Thresholds<u32>,
    /// For each count from 0, the percentage of the genome's units that are no more frequent.
    /// Old files lack this.
    percentiles: Vec<f64>,
    /// The histogram, in words. Only the `ascii` format has it, and nothing reads it back.
    comments: Vec<String>,
    /// The user's own line of text.
    pub note: String,
}

impl UnitCounts {
    /// The bases in a unit.
    pub fn unit(&self) -> usize {
        self.unit
    }

    pub fn thresholds(&self) -> Thresholds<u32> {
        self.thresholds
    }
}
