//! The formats that give each HSP as an interval, for genome browsers and tools such as bedtools.

mod features;
mod paf;

pub(crate) use features::file_attribute;
pub use features::{Features, GFF_OPENING, Notation, Side};
pub use paf::Paf;
