//! NCBI BLAST databases: read, write, look up and filter.
//!
//! A [`Database`] joins volumes, as aliases and lists select them. Its files are mapped and never
//! locked or written to, and every offset is checked as it is used. A [`Builder`] writes one.

mod alias;
mod asn1;
mod build;
mod checksums;
mod cursor;
mod database;
pub mod date;
mod defline;
mod dna;
mod file;
mod filter;
mod index;
mod inventory;
mod layout;
pub mod lists;
mod lmdb;
mod lookup;
mod mask_info;
mod masks;
mod memory;
mod oid_set;
mod open;
mod paging;
mod search_path;
mod seqid;
mod stem;
mod taxonomy;
mod volume;

pub use alias::{Alias, split_names};
pub use asn1::text::{Asn1Text, Asn1Value};
pub use build::{BuildOptions, Builder, MaskSources, TaxidMap};
pub use database::{Database, Part, Sequence, Totals};
pub use defline::{DEFLINE_SEPARATOR, Defline};
pub use dna::PackedDna;
pub use filter::{Restriction, Sense};
pub use inventory::Verified;
pub use lists::IdList;
pub use mask_info::{Asn1, MaskInfo, MaskedSequence};
pub use masks::{LOWER_CASE, MaskAlgorithm, SequenceMasks};
pub use open::{databases_in, molecule_name};
pub use search_path::{SearchPath, blast_setting, use_settings_file};
pub use seqid::{Archive, Ranking, SeqId};
pub use stem::extension;
pub use taxonomy::{TaxonNames, Taxonomy};
