//! DOC

pub mod cache;
pub mod pool;
pub mod progress;
pub mod stages;


