//! The score that a subject needs to be significant, which depends on its length. A table by class
//! of lengths spares working it out for each.

/// The least score that a subject needs, by its length.
pub(super) struct LengthCutoffs([i32; 64]);

impl LengthCutoffs {
    /// `cutoff` must not fall with the length: each class of lengths takes that of its shortest.
    pub fn new(cutoff: impl Fn(u64) -> i32) -> Self {
        Self(std::array::from_fn(|class| {
            cutoff((2 + class as u64 % 2) << (class / 2) >> 1)
        }))
    }

    pub fn at(&self, length: usize) -> i32 {
        let doubled = 2 * length.clamp(1, u32::MAX as usize);
        let power = doubled.ilog2() as usize - 1;
        self.0[2 * power + (doubled >> power & 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_takes_the_cutoff_of_a_slightly_shorter_one() {
        let cutoffs = LengthCutoffs::new(|length| length.min(1 << 30) as i32);
        for length in 1..5000 {
            let class = cutoffs.at(length) as usize;
            assert!(
                class <= length && 2 * length < 3 * class + 2,
                "{length} in {class}"
            );
        }
    }
}
