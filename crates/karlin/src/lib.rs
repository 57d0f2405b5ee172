//! Sequence search that stands in for NCBI BLAST+.
//!
//! This is the typed library under the `karlin` command and the Python package. [`Database`] is the
//! short way to search, and a [`Request`] makes a search of any kind. The modules hold the other
//! jobs. Nothing is printed, unless a report is sent to standard output.
//!
//! ```
//! # std::env::set_current_dir("../..").unwrap();
//! let database = karlin::Database::open("examples/protein_subjects.fa")?;
//! let results = database.search("examples/protein_queries.fa", ["-evalue", "1e-5"])?;
//! for hit in &results.hits {
//!     println!("{} {} {:.1}% {:.0e}", hit.qaccver, hit.saccver, hit.pident, hit.evalue);
//!     println!("{}\n{}", hit.qseq, hit.sseq);
//! }
//! assert_eq!(results.hits[0].saccver, "tr|E8QGB4|E8QGB4_HELP7");
//! # Ok::<(), karlin::Error>(())
//! ```
//!
//! Records may stand in for files, and [`Options`] for flags:
//!
//! ```
//! use karlin::{Database, Input, Molecule::Dna, Options, Record, Task};
//!
//! let dna = |id, letters| Input::Records(Dna, vec![Record::new(id, Dna.encode(letters))]);
//! let database = Database::open(dna("gene", "TTGAAGAGTTTGATCATGGCTCAGATTG"))?;
//! let mut options = Options::for_task(Task::BlastnShort);
//! options.evalue = 1e-3;
//! let hits = database.search(dna("primer", "CTGAGCCATGATCAAACTCT"), options)?.hits;
//! assert_eq!((hits[0].sstart, hits[0].send, hits[0].nident), (24, 5, 20));
//! # Ok::<(), karlin::Error>(())
//! ```

mod check;
pub mod databases;
mod heading;
mod input;
pub mod mask;
mod memory;
pub mod output;
mod queries;
mod scoring;
mod search;
pub mod settings;
pub mod threads;
mod tools;
mod watch;

pub use input::{Input, Records, Unread};
pub use karlin_core::{Error, ErrorKind, Molecule, Record, Result};
pub use karlin_report::{
    AlignmentOrder, Format, Hit, Kind, Rows, Side, SubjectOrder, Table, Value, fields,
};
pub use karlin_search::{
    Composition, Options, Pattern, Program, Progress, QueryResult, Shard, Strand, Task,
    TemplateKind,
};
pub use scoring::{Scoring, matrix_file};
pub use search::sites::{self, pcr};
pub use search::{
    Choice, Database, Event, Request, Results, Search, Setup, Summary, Target, merge, reformat,
};
pub use settings::Settings;
pub use tools::*;
pub use watch::{Listener, Watch};
