//! A table of what each pattern of mismatches among eight bases does to a running score, so that an
//! extension takes eight bases with one look-up.

use crate::prepare::packed::Point;
use crate::prepare::packed::{Grid, nonzero};

/// The bases of one stride, and the strides that one word of bases holds.
pub(crate) const STRIDE: usize = 8;
pub(super) const STRIDES: usize = 3;

/// Scores count from that at the stride's start.
#[derive(Clone, Copy, Default)]
pub(super) struct Stride {
    pub total: i32,
    /// The best on the way, and the fewest bases that reach it.
    pub peak: i32,
    pub peak_steps: u32,
    /// The lowest on the way, and the greatest fall from an earlier one.
    pub trough: i32,
    pub fall: i32,
}

/// The strides by direction, rightwards first, and then by pattern.
pub(super) struct Strides([[Stride; 256]; 2]);

impl Strides {
    pub fn new(reward: i32, penalty: i32) -> Self {
        let stride = |leftwards: bool, pattern: usize| {
            let mut stride = Stride::default();
            for step in 0..STRIDE {
                let base = if leftwards { step } else { STRIDE - 1 - step };
                let is_match = pattern >> (base % 4 * 2 + base / 4) & 1 == 0;
                stride.total += if is_match { reward } else { penalty };
                if stride.total > stride.peak {
                    (stride.peak, stride.peak_steps) = (stride.total, step as u32 + 1);
                }
                stride.trough = stride.trough.min(stride.total);
                stride.fall = stride.fall.max(stride.peak - stride.total);
            }
            stride
        };
        Self(
            [false, true]
                .map(|leftwards| std::array::from_fn(|pattern| stride(leftwards, pattern))),
        )
    }

    /// The strides away from a point.
    #[inline(always)]
    pub fn at<const LEFT: bool>(&self, grid: Grid, point: Point) -> [&Stride; STRIDES] {
        let (difference, bytes) = match LEFT {
            true => (grid.difference_before(point), [0, 2, 4]),
            false => (grid.difference_at(point), [6, 4, 2]),
        };
        let mismatches = nonzero(difference);
        let patterns = (mismatches | mismatches >> 7).to_le_bytes();
        bytes.map(|byte| &self.0[usize::from(LEFT)][usize::from(patterns[byte])])
    }
}
