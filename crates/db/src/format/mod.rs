//! NCBI's file formats, one to a module, each with its reader and its writer.
//!
//! A volume ([`volume`]) is an index of offsets ([`index`]) into a file of sequences ([`dna`] packs
//! nucleotides) and a file of deflines ([`defline`]). Nothing here knows about aliases' filters or
//! about searching. Every read goes through [`file`], which checks offsets and checksums, so a
//! damaged file gives an error and never a panic.

pub mod alias;
pub mod asn1;
pub mod bytes;
pub mod checksums;
pub mod counts;
pub mod cursor;
pub mod defline;
pub mod dna;
pub mod file;
pub mod index;
pub mod layout;
pub mod lmdb;
pub mod marker;
pub mod mask_info;
pub mod masks;
pub mod profiles;
pub mod seqid;
pub mod stem;
pub mod volume;
pub mod volumes;
