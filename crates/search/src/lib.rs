//! The search pipeline: seed, extend, adjust, rank.

mod batch;
mod block;
mod budget;
mod cache;
mod codons;
mod cover;
mod cutoffs;
mod dna;
mod evalue;
mod extend;
pub mod filter;
mod frames;
mod hits;
mod link;
mod method;
mod options;
mod pair;
mod pass;
mod pipeline;
mod plan;
mod pool;
mod progress;
mod protein;
mod psi;
mod sensitivity;
mod shard;
mod shortlist;
mod stages;
mod task;
mod tuning;
mod tuples;

pub use hits::{Hit, Hsp, QueryResult, QueryStatistics, Rescoring, Span};
pub use options::{
    BestHit, Composition, Finder, MatrixFile, Options, Strand, Template, TemplateKind,
};
pub use pipeline::Search;
pub use plan::Plan;
pub use progress::Progress;
pub use psi::{History, ProfileQuery, Round, Rounds};
pub use sensitivity::ChosenSeeds;
pub use shard::Shard;
pub use stages::Stages;
pub use task::{Program, Task};
