//! The one way in for files that users bring: text of any common kind, and sequences in it.

mod alignments;
mod fasta;
mod feed;
mod foreign;
mod gauge;
mod hmm;
mod letters;
mod lines;
mod preamble;
mod reader;
#[cfg(test)]
mod tests;
mod text;

pub use alignments::{AlignedRow, aligned_molecule, read_alignments};
pub use gauge::Gauge;
pub use hmm::{Hmm, HmmReader, Transitions};
pub use lines::{Line, Lines};
pub use reader::{Reader, Source};
pub use text::{display_name, open_text};

/// The most letters in one sequence: what NCBI's databases and coordinates can hold.
pub const LONGEST_SEQUENCE: usize = i32::MAX as usize;

/// The most bytes in a title, or in a line of a list or table. Merged titles of `nr` reach
/// a few million.
pub const LONGEST_LINE: usize = 64 << 20;
