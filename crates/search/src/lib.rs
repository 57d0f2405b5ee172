//! The search pipeline: seed, extend, adjust, rank.

pub mod filter;
mod hits;
mod options;
mod task;

pub use hits::{Hit, Hsp, QueryResult, QueryStatistics, Rescoring, Span};
pub use options::{BestHit, Composition, Options, Strand, Template, TemplateKind};
pub use task::{Program, Task};
