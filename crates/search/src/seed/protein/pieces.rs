//! Cuts sequences that lie end to end into jobs, and finds the sequence at a position.

use std::ops::Range;

/// A sequence is only ever cut at multiples of this, so no result depends on what lies beside it.
pub(super) const PIECE: usize = 1 << 17;

/// Where the piece of `sequence` that holds `position` ends.
#[inline]
pub(super) fn piece_end(sequence: &Range<usize>, position: usize) -> usize {
    let end = (position + 1 - sequence.start).next_multiple_of(PIECE);
    sequence.end.min(sequence.start + end)
}

/// Runs of whole pieces that cover the sequences, each of `size` positions or a little more.
pub(super) fn runs(
    sequences: impl Iterator<Item = Range<usize>>,
    size: usize,
) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for sequence in sequences {
        for start in sequence.clone().step_by(PIECE) {
            let end = sequence.end.min(start + PIECE);
            match runs.last_mut() {
                Some(run) if run.len() < size && end - run.start < size + 2 * PIECE => {
                    run.end = end
                }
                _ => runs.push(start..end),
            }
        }
    }
    runs
}

/// Tells which of many sequences holds a position, in a step or two.
pub(crate) struct Locator {
    ends: Vec<u32>,
    /// The first sequence that ends after each multiple of [`Self::STRIDE`].
    firsts: Vec<u32>,
}

impl Locator {
    const STRIDE: usize = 256;

    pub fn new(sequences: impl Iterator<Item = Range<usize>>) -> Self {
        let ends: Vec<_> = sequences.map(|sequence| sequence.end as u32).collect();
        let mut firsts = Vec::new();
        for (index, &end) in ends.iter().enumerate() {
            firsts.resize((end as usize).div_ceil(Self::STRIDE), index as u32);
        }
        Self { ends, firsts }
    }

    #[inline]
    pub fn index(&self, position: usize) -> usize {
        let mut index = self.firsts[position / Self::STRIDE] as usize;
        while self.ends[index] as usize <= position {
            index += 1;
        }
        index
    }
}
