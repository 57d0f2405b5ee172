//! The formats that give each HSP as an interval, for genome browsers and tools such as bedtools.

mod features;
mod paf;

pub use features::{Features, GFF_OPENING, Notation, Side};
pub use paf::Paf;
