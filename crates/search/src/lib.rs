//! The search pipeline, which serves every program. Its folders are the stages, in order:
//!
//! | folder | what it does |
//! |---|---|
//! | `plan` | checks the [`Options`] once, and names the engine |
//! | `prepare` | translates and masks a batch of queries, and decodes blocks of subjects |
//! | `seed` | finds word hits, and extends them to ungapped HSPs |
//! | `extend` | extends those with gaps, first for the score alone and then with traceback |
//! | `exhaustive` | aligns every subject, in place of `seed` and `extend` |
//! | `domains` | stands in for those two where the subjects are profiles |
//! | `patterns` | does so where alignments start from the matches of a pattern |
//! | `evalue` | gives E-values, alone or by sum statistics |
//! | `rank` | applies the filters, and keeps the best subjects |
//!
//! `pipeline` drives them, and `profile` repeats it in the rounds of PSI-BLAST and DELTA-BLAST.
//! `sites` is a search of its own, for every near match of a short query.

mod domains;
mod evalue;
mod exhaustive;
mod extend;
mod hsp;
mod pair;
mod patterns;
mod pipeline;
mod plan;
mod prepare;
mod profile;
mod rank;
mod runtime;
mod seed;
pub mod sites;
mod tuning;

pub use hsp::{
    Candidate, Hit, Hsp, QueryResult, QueryStatistics, Rescoring, Round, Span, net_shift,
};
pub use karlin_align::frameshift::Frameshift;
pub use patterns::Pattern;
pub use pipeline::Search;
pub use pipeline::hmms::StoredHmm;
pub use plan::Plan;
pub use plan::matrix_file::MatrixFile;
pub use plan::options::{BestHit, Composition, Finder, Options, Strand, Template, TemplateKind};
pub use plan::shard::Shard;
pub use plan::task::{Program, Task};
pub use profile::query::ProfileQuery;
pub use profile::rounds::{History, Rounds};
pub use profile::scoremat::Scoremat;
pub use rank::candidates::keep_candidates;
pub use rank::{filter, loci};
pub use runtime::progress::Progress;
pub use runtime::stages::Stages;
pub use seed::miss_rate::ChosenSeeds;
pub use seed::spaced::chance::SpacedSeeds;
