//! ASN.1, the notation in which NCBI defines deflines, masks, PSSMs, alignments and archives.

pub mod ber;
pub mod bioseq;
pub mod convert;
pub mod schema;
pub mod text;
pub mod write;
