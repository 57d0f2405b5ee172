//! Groups of flags that several commands share.

mod memory;
mod profiles;
mod reporting;
mod scheme;
mod scoring;
mod settings;
mod subjects;
pub mod values;

pub use karlin::matrix_file;
pub use karlin::output::PlotFile;
pub use memory::Memory;
pub use profiles::Profiles;
pub use reporting::Reporting;
pub(crate) use scheme::{SchemeFlags, choice, request, simulate};
pub use scoring::Scoring;
pub use settings::Settings;
pub use subjects::{Subjects, load};
