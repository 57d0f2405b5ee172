//! Low-complexity masking.

use serde::{Deserialize, Serialize};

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
