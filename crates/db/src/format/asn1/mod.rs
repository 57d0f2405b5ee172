//! ASN.1, the notation in which NCBI defines deflines, masks and PSSMs, in its binary and text forms.

pub mod ber;
pub mod convert;
pub mod schema;
pub mod text;
