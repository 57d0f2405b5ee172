//! Groups of flags that several commands share.

mod scheme;
pub mod table;

pub use karlin::output::PlotFile;
pub use karlin::settings::values;
pub(crate) use scheme::{SchemeFlags, choice, request, simulate};
