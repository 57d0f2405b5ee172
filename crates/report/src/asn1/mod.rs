//! NCBI's formats in ASN.1: alignments (8, 9 and 12), the archive (11), and search strategies.
//!
//! An archive is a request, which says what was searched and how, followed by the alignments. A
//! search strategy is a request alone. The types are those of NCBI's `seqalign.asn` and `blast.asn`.

mod align;
mod annotation;
mod archive;
mod export;
mod masks;
mod parameters;
mod read_align;
mod read_archive;
mod strategy;

pub use annotation::SeqAlign;
pub use archive::NcbiArchiveWriter;
pub use export::{Export, ExportedQueries};
pub use read_archive::{ArchivedSearch, NcbiArchive};
pub use strategy::{Strategy, StrategyQueries};
