//! NCBI BLAST databases: read, write, look up and filter.

mod ber;
mod checksums;
mod cursor;
mod database;
mod defline;
mod dna;
mod file;
mod index;
mod mask_info;
mod memory;
mod seqid;
mod stem;
mod volume;

pub use database::{Database, LOWER_CASE};
pub use defline::{DEFLINE_SEPARATOR, Defline};
pub use dna::PackedDna;
pub use mask_info::{Asn1, MaskInfo, MaskedSequence};
pub use seqid::{Archive, Ranking, SeqId};
