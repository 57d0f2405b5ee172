//! Groups of flags that several commands share.

mod file_pair;
mod memory;
mod plot;
mod profiles;
mod reporting;
mod scheme;
mod scoring;
mod settings;
mod subjects;
pub mod values;

pub use file_pair::open_pair;
pub use karlin::matrix_file;
pub use memory::Memory;
pub use plot::PlotFile;
pub use profiles::Profiles;
pub use reporting::Reporting;
pub use scheme::{Chosen, SchemeFlags, count_background};
pub use scoring::Scoring;
pub use settings::Settings;
pub use subjects::{Subjects, load};
