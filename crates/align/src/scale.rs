//! Keeps sums of products within the range of a float, a row at a time.

/// Cells hold their true value divided by `exp(offset)`.
pub(crate) struct Scale {
    pub offset: f64,
    /// What 1 is on this scale.
    pub one: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            offset: 0.0,
            one: 1.0,
        }
    }
}

impl Scale {
    /// The factor to multiply a row by, if its `largest` cell calls for another scale.
    #[inline]
    pub fn follow(&mut self, largest: f64) -> Option<f64> {
        const STEP: f64 = 100.0;
        let offset = match largest {
            1e100.. => self.offset + libm::log(largest) - STEP,
            ..1.0 if self.offset > 0.0 => (self.offset - STEP).max(0.0),
            _ => return None,
        };
        let factor = libm::exp(self.offset - offset);
        *self = Self {
            offset,
            one: flushed(libm::exp(-offset)),
        };
        Some(factor)
    }
}

/// A fading gap would end among the subnormal numbers, which are many times slower.
#[inline(always)]
pub(crate) fn flushed(weight: f64) -> f64 {
    if weight > 1e-290 { weight } else { 0.0 }
}
