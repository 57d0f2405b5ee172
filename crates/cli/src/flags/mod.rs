//! Groups of flags that several commands share.

mod scoring;
mod settings;
mod values;

pub use scoring::Scoring;
pub use settings::Settings;
