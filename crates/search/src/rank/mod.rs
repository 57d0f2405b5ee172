//! DOC

pub mod candidates;
pub mod culling;
pub mod filter;
pub mod identity;
pub mod shortlist;


