//! Many subjects side by side: each lane of a vector runs through one after another.

use crate::lanes::{PADDING, shuffle_index};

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
        let mut steps_taken = vec![0; lanes];
        let (mut letters, mut endings) = (Vec::new(), Vec::new());
        for subject in chosen {
            let lane = (0..lanes)
                .min_by_key(|&lane| steps_taken[lane])
                .unwrap_or(0);
            let start = steps_taken[lane] * STEP * lanes + lane;
            steps_taken[lane] += sequences[subject].len().div_ceil(STEP).max(1);
            letters.resize(letters.len().max(steps_taken[lane] * STEP * lanes), PADDING);
            for (column, &code) in sequences[subject].iter().enumerate() {
                letters[start + column * lanes] = shuffle_index(code);
            }
            let step = steps_taken[lane] - 1;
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
