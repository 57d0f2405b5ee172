//! A named sequence, and the strands and reading frames that it is searched in.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// One sequence of an input file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The header line without its `>`; empty where the input had none.
    pub title: String,
    /// Codes of the sequence's alphabet.
    pub residues: Vec<u8>,
    /// The stretches that were typed in lower case, in order.
    pub lower_case: Vec<Range<usize>>,
}

impl Record {
    pub fn new(title: impl Into<String>, residues: Vec<u8>) -> Self {
        Self {
            title: title.into(),
            residues,
            lower_case: Vec::new(),
        }
    }

    /// The title's first word.
    pub fn id(&self) -> &str {
        self.title.split_whitespace().next().unwrap_or("")
    }
}

/// How a sequence is read for an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Frame {
    Protein,
    Plus,
    /// The reverse complement.
    Minus,
    /// A translation: 1, 2 or 3 of the plus strand, or -1, -2 or -3 of the minus strand.
    Translated(i8),
}

impl Frame {
    /// The frame as BLAST+ numbers it: 0 for protein, and ±1 for a strand.
    pub fn number(self) -> i8 {
        match self {
            Self::Protein => 0,
            Self::Plus => 1,
            Self::Minus => -1,
            Self::Translated(number) => number,
        }
    }

    pub fn is_reverse(self) -> bool {
        self.number() < 0
    }

    /// How many stored letters make one letter of this frame, and how many come before the first.
    fn step_and_shift(self) -> (usize, usize) {
        match self {
            Self::Translated(number) => (3, usize::from(number.unsigned_abs()) - 1),
            _ => (1, 0),
        }
    }

    /// The number of letters in this frame of a sequence of `length` stored letters.
    pub fn length(self, length: usize) -> usize {
        let (step, shift) = self.step_and_shift();
        length.saturating_sub(shift) / step
    }

    /// Where `range` of this frame lies on the stored sequence of `length` letters.
    ///
    /// ```
    /// use karlin_core::Frame;
    /// assert_eq!(Frame::Translated(-2).on_sequence(0..2, 10), 3..9);
    /// ```
    pub fn on_sequence(self, range: Range<usize>, length: usize) -> Range<usize> {
        let (step, shift) = self.step_and_shift();
        let (start, end) = (range.start * step + shift, range.end * step + shift);
        if self.is_reverse() {
            length - end..length - start
        } else {
            start..end
        }
    }
}
