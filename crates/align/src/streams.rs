//! Many subjects side by side: each lane of a vector runs through one after another.

use crate::lanes::shuffle_index;
use karlin_core::alphabet::CODES;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The columns that a kernel takes at once. A subject starts at a multiple of this.
pub(crate) const STEP: usize = 4;

/// The last step of a subject.
pub(crate) struct Ending {
    step: usize,
    pub lane: usize,
    pub subject: usize,
}

pub(crate) struct Streams {
    lanes: usize,
    /// Shuffle indices, column after column.
    letters: Vec<u8>,
    /// In the order of their steps.
    endings: Vec<Ending>,
}

impl Streams {
    /// Gives each of the `chosen` sequences to the lane that is free first. Lanes come out
    /// most even if the longest are first.
    pub fn new(lanes: usize, sequences: &[&[u8]], chosen: impl Iterator<Item = usize>) -> Self {
        let indices = std::array::from_fn(|code| shuffle_index(code as u8));
        Self::recoded(lanes, sequences, chosen, &indices)
    }

    /// The same with these `indices` for the codes. The last is the padding.
    pub fn recoded(
        lanes: usize,
        sequences: &[&[u8]],
        chosen: impl Iterator<Item = usize>,
        indices: &[u8; CODES],
    ) -> Self {
        let mut free = BinaryHeap::from_iter((0..lanes).map(|lane| Reverse((0, lane))));
        let (mut letters, mut endings) = (Vec::new(), Vec::new());
        for subject in chosen {
            let Reverse((steps_taken, lane)) = &mut *free.peek_mut().expect("there are lanes");
            let (start, lane) = (*steps_taken * STEP * lanes, *lane);
            *steps_taken += sequences[subject].len().div_ceil(STEP).max(1);
            let length = letters.len().max(*steps_taken * STEP * lanes);
            letters.resize(length, indices[CODES - 1]);
            let columns = letters[start..].chunks_exact_mut(lanes);
            for (column, &code) in columns.zip(sequences[subject]) {
                column[lane] = indices[usize::from(code) % CODES];
            }
            let step = *steps_taken - 1;
            endings.push(Ending {
                step,
                lane,
                subject,
            });
        }
        endings.sort_by_key(|ending| ending.step);
        Self {
            lanes,
            letters,
            endings,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.endings.is_empty()
    }

    /// The letters of each step, and the subjects that end with it.
    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = (&[u8], &[Ending])> {
        let mut later = &self.endings[..];
        let blocks = self.letters.chunks_exact(STEP * self.lanes).enumerate();
        blocks.map(move |(step, block)| {
            let ending;
            (ending, later) = later.split_at(
                later
                    .iter()
                    .take_while(|ending| ending.step == step)
                    .count(),
            );
            (block, ending)
        })
    }
}
