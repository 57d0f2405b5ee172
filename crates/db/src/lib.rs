//! NCBI BLAST databases: read, write, look up and filter.
//!
//! A [`Database`] joins volumes, as aliases and lists select them. Its files are mapped and never
//! locked or written to, and every offset is checked as it is used. A [`Builder`] writes one.
//!
//! Each folder uses only those above it in this table.
//!
//! | folder | holds |
//! |---|---|
//! | `format` | each of NCBI's file formats |
//! | `ids` | the indexes of ids and taxids, lists of ids, the taxonomy |
//! | `filter` | which sequences and deflines aliases and lists let through |
//! | `database` | the open database |
//! | `open` | from a name, or from FASTA records, to a database |
//! | `build` | writing a database, and putting it in place |

mod build;
mod database;
pub mod date;
mod filter;
mod format;
mod ids;
mod oid_set;
mod open;
mod search_path;

pub use build::labels::{MaskSources, TaxidMap};
pub use build::profiles::{NewProfile, ProfileExtra};
pub use build::{BuildOptions, Builder};
pub use database::masks::LOWER_CASE;
pub use database::profiles::Profiles;
pub use database::run::PackedRun;
pub use database::verify::{Sample, Verified};
pub use database::{Database, Part, Sequence};
pub use filter::selection::Restriction;
pub use format::alias::{Alias, split_names};
pub use format::asn1::bioseq::{Bioseq, escaped, unescaped};
pub use format::asn1::text::{Asn1Text, Asn1Value};
pub use format::asn1::write::{Asn1, Asn1Writer};
pub use format::counts::Counts;
pub use format::defline::{DEFLINE_SEPARATOR, Defline};
pub use format::dna::PackedDna;
pub use format::mask_info::{MaskInfo, MaskedSequence};
pub use format::masks::{MaskAlgorithm, SequenceMasks};
pub use format::profiles::{ProfileScheme, StoredRows, WORD as PROFILE_WORD};
pub use format::seqid::{Archive, Ranking, SeqId};
pub use format::stem::extension;
pub use format::volumes::Totals;
pub use ids::lists::{self, IdList, Sense};
pub use ids::taxonomy::{TaxonNames, Taxonomy};
pub use open::{databases_in, molecule_name};
pub use search_path::{SearchPath, blast_setting, use_settings_file, use_settings_of};
