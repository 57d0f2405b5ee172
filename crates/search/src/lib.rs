//! The search pipeline: seed, extend, adjust, rank.

mod evalue;
mod exhaustive;
mod extend;
mod hsp;
mod pair;
mod pipeline;
mod plan;
mod prepare;
mod profile;
mod rank;
mod runtime;
mod seed;
mod tuning;



pub use hsp::{Candidate, Hit, Hsp, QueryResult, QueryStatistics, Rescoring, Round, Span};
pub use pipeline::Search;
pub use plan::Plan;
pub use plan::matrix_file::MatrixFile;
pub use plan::options::{BestHit, Composition, Finder, Options, Strand, Template, TemplateKind};
pub use plan::shard::Shard;
pub use plan::task::{Program, Task};
pub use profile::query::ProfileQuery;
pub use profile::rounds::{History, Rounds};
pub use rank::candidates::keep_candidates;
pub use rank::filter;
pub use runtime::progress::Progress;
pub use runtime::stages::Stages;
pub use seed::miss_rate::ChosenSeeds;
