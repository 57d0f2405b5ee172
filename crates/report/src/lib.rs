//! Every output format of a search.
//!
//! A query's result is first made into [`Findings`], which hold all that any format shows of the
//! database. The formats read only those, so an archive needs no database to be reformatted.

mod alignment;
mod archive;
mod findings;
mod format;
mod layout;
mod merge;
mod name;
mod number;
mod origin;
mod page;
pub mod plot;
mod reference;
mod report;
mod sam;
mod screen;
mod table;
mod text;
mod tree;
mod view;

pub use archive::Archive;
pub use findings::{Alignment, Findings, Subject};
pub use format::Format;
pub use layout::{AlignmentOrder, Layout, SubjectOrder};
pub use merge::Shards;
pub use number::with_commas;
pub use origin::{Origin, Target};
pub use report::{LiveReport, Report};
pub use screen::Screen;
pub use table::{Hit, HitReader, Table, field_names};

/// The release of BLAST+ that karlin stands in for.
pub const BLAST_VERSION: &str = "2.16.0+";
