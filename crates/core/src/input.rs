//! Reads the files that users bring.
//!
//! Every file goes through one decoder (`text.rs`), so sequences, lists, matrices and profiles may
//! all be compressed and encoded in the same ways.

mod alignments;
mod fasta;
mod feed;
mod flat;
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

pub use alignments::{AlignedRow, Alignment, AlignmentReader, aligned_molecule, read_alignments};
pub use gauge::Gauge;
pub use hmm::{Gathering, Hmm, HmmReader, Transitions};
pub use letters::LONGEST_SEQUENCE;
pub use lines::{LONGEST_LINE, Line, Lines};
pub use reader::{Reader, Source};
pub(crate) use text::{decode_text, open_file};
pub use text::{display_name, open_text};
