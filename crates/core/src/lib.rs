//! Alphabets, sequence input, scoring schemes and masking.

pub mod alphabet;
mod error;
pub mod mask;
mod record;
pub mod scoring;
pub mod simd;

pub use alphabet::Molecule;
pub use error::{Error, ErrorKind, Result};
pub use record::{Frame, Record};
