//! Searches of every kind.
//!
//! A [`Request`] says what to search with, what to search, and how. `request.rs` is the one place
//! where that becomes a [`Search`]: it picks the program and the task, opens both sides and makes
//! the plan. The search then runs into results (`run.rs`), a report (`report.rs`) or rows of values
//! (`rows.rs`).
//! [`Database::search`] is the short way through all of it.

mod choice;
mod database;
mod delta;
mod domains;
mod hits;
mod layout;
mod ncbi_archive;
mod pssm_files;
mod query_kind;
mod reciprocal;
mod report;
mod request;
mod rows;
mod run;
pub mod sites;
mod stored;
mod strategy;

pub use choice::Choice;
pub use database::Database;
pub use hits::{Results, Setup};
pub use request::{Request, Target};
pub use run::{Event, Search, Summary};
pub use stored::{merge, reformat};
