//! Groups of flags that several commands share.

mod reporting;
mod scoring;
mod settings;
mod subjects;
pub mod values;

pub use reporting::Reporting;
pub use scoring::Scoring;
pub use settings::Settings;
pub use subjects::Subjects;
