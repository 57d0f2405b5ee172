//! DOC

pub mod best_first;
pub mod cover;
pub mod dna;
pub mod gapped;
pub mod protein;


