//! The exact alignment of every query with every subject, by full dynamic programming.
//!
//! There are no seeds and no cutoff, so each pair gets one result, in the order of the inputs.
//!
//! ```
//! use karlin::{Input, Watch, align::Request};
//!
//! let inputs = [">a\nHEAGAWGHEE", ">b\nPAWHEAE"].map(|text| Input::Text(text.into()));
//! let watch = Watch::default();
//! let (aligner, queries) = Request::default().open(inputs.clone(), &watch)?;
//! aligner.run(queries, |query, outcomes| {
//!     for pair in aligner.pairs(&query, &outcomes) {
//!         assert_eq!((pair.subject.id(), pair.outcome.score), ("b", 17));
//!         println!("{pair}");
//!     }
//!     Ok(())
//! })?;
//!
//! let (aligner, queries) = Request::default().open(inputs, &watch)?;
//! watch.cancel();
//! assert!(aligner.run(queries, |_, _| Ok(())).is_err());
//! # Ok::<(), karlin::Error>(())
//! ```

mod aligner;
mod as_search;
mod pair;
mod request;
mod significance;
mod text;

pub use aligner::Aligner;
pub use pair::{MOST_TIES, Outcome, Pair, Rows};
pub use request::{Mode, Request};
pub use significance::Significance;
