//! What every other crate needs: alphabets, sequence input, safe output, scoring matrices,
//! translation and low-complexity masking.

pub mod alphabet;
mod error;
pub mod input;
pub mod mask;
pub mod os;
pub mod output;
mod record;
pub mod scoring;
pub mod simd;
pub mod topology;
pub mod translate;

pub use alphabet::Molecule;
pub use error::{Error, ErrorKind, Result};
pub use record::{Frame, Record};
