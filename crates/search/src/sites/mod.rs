//! Every place where the whole of a short query matches, with a limit on mismatches and gaps.
//!
//! Unlike a BLAST search, this one misses nothing. A filter that cannot lose a site runs over the
//! packed subjects, and each place that passes is verified on the true letters.
//!
//! | file | holds |
//! |---|---|
//! | `rules.rs`, `pattern.rs` | what counts as a site, and a query as it must appear on one strand |
//! | `chance.rs` | how many sites random letters would have |
//! | `piece.rs` | a stretch of the database, copied for the filters |
//! | `scan.rs` | the filter for a few queries, which tries each at every position, in vectors |
//! | `index.rs` | the filter for many, which looks each position up among their variants |
//! | `strategy.rs` | the choice between the two, which changes no result |
//! | `verify.rs` | the best alignment at a place, and the choice among those of one site |
//! | `pass.rs` | batches of queries, and their passes over the database |
//! | `result.rs`, `amplicons.rs` | sites as HSPs for the reports, and as the products of a PCR |

mod amplicons;
mod chance;
mod index;
mod pass;
mod pattern;
mod piece;
mod result;
mod rules;
mod scan;
mod strategy;
#[cfg(test)]
mod tests;
mod verify;

pub use amplicons::{Amplicon, Binding, Reaction};
pub use chance::Chance;
pub use pass::SiteSearch;
pub use rules::{MOST_GAPS, Matching, Pam, PamSide, QUERY_LENGTHS, Rules};
pub use verify::Site;
