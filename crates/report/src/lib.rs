//! Every output format of a search.
//!
//! A query's result is first made into [`Findings`], which hold all that any format shows of the
//! database. The formats read only those, so karlin's archive needs no database to be reformatted.
//!
//! `report.rs` drives the writing, `content/` is what the formats show, and `print/` has their
//! helpers. Each other folder is a family of formats. A new format implements `Writer` in its
//! folder, and is listed in `format.rs`.

mod archive;
mod asn1;
mod content;
mod format;
mod html;
mod intervals;
mod lca;
pub mod plot;
mod print;
mod products;
mod report;
mod sam;
mod sequences;
mod tabular;
mod text;
mod writer;
mod xml_json;

pub use archive::file::Archive;
pub use archive::merge::Shards;
pub use asn1::{ArchivedSearch, Export, ExportedQueries, NcbiArchive, Strategy, StrategyQueries};
pub use content::{
    AlignmentOrder, DomainOrigin, Findings, Layout, Origin, ReportedHsp, Subject, SubjectOrder,
    Target,
};
pub use format::Format;
pub use intervals::Side;
pub use lca::Lca;
pub use print::number::with_commas;
pub use products::{Product, ProductFormat, ProductReader};
pub use report::{LiveReport, Report};
pub use tabular::rows::{Kind, RowReader, Rows, Value, fields};
pub use tabular::screen::Screen;
pub use tabular::table::{Table, field_names};
pub use tabular::values::{Hit, HitReader, qaccver};

/// The release of BLAST+ that karlin stands in for.
pub const BLAST_VERSION: &str = "2.16.0+";
