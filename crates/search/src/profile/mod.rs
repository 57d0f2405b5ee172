//! PSI-BLAST (Altschul et al. 1997): searches with position-specific scores, in rounds, and the
//! files that hold such scores.

pub mod ascii;
pub mod checkpoint;
mod delta;
pub mod query;
pub mod rounds;
pub mod scoremat;
mod stacking;
