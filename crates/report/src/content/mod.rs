//! What a report shows, whatever its format: the search, each query's hits, and their names,
//! letters and order.

mod aligned;
mod findings;
mod gather;
mod layout;
mod list;
mod name;
mod occurrences;
mod order;
mod origin;
mod positives;
mod view;

pub use aligned::{
    AlignedHsp, GAP, Row, frameshift_of, letter, lower_case, printed, read_in_frame,
};
pub use findings::{
    DOUBTFUL_EVALUE, Findings, ReportedHsp, SUBJECTS_PER_TASK, Subject, union_length,
};
pub use gather::{Gatherer, subject_ids};
pub use layout::{AlignmentOrder, Layout, SubjectOrder};
pub use list::{is_clear_locus, refilter, shorten};
pub use name::{Name, query_defline};
pub use occurrences::by_occurrence;
pub use order::{Query, sort};
pub use origin::{DomainOrigin, Origin, Part, Slopes, Target};
pub use view::{Context, Needs, QueryView};
