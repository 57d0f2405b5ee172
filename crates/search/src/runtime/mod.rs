//! What the stages use but is no part of the method: memory, and the counters of a running search.

pub mod cache;
pub mod pool;
pub mod progress;
pub mod stages;
