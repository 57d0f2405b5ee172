//! DOC

pub mod ascii;
pub mod checkpoint;
pub mod query;
pub mod rounds;


