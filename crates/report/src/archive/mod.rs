//! karlin's own archive: all that a search found, to be turned into any other format later without
//! the database. The partial result of `-shard` is such an archive too.

mod check;
pub mod file;
pub mod merge;
