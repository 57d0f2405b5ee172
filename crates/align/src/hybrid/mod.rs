//! Hybrid alignment (Yu and Hwa 2001): the paths that end in a cell are summed, and the best cell
//! gives the score. If the odds at each position average 1 over random letters, chance scores have
//! λ = 1, whatever the scheme or profile.

pub mod gapless;
mod many;
mod model;
mod striped;
#[cfg(test)]
mod tests;
mod trace;

pub use crate::pair_hmm::Steps;
pub use many::{HIGHEST_ESTIMATE, ShortModel, Subjects};
pub use model::{Model, Node, Peak};
pub use striped::{Striped, Sums};
pub use trace::{Traced, trace};

/// A chance for each of the twenty amino acids, in the order of published tables.
pub type Chances = [f32; 20];

/// The log of a sum, from the logs of its terms.
pub fn log_sum(one: f64, other: f64) -> f64 {
    match one.max(other) {
        f64::NEG_INFINITY => f64::NEG_INFINITY,
        larger => larger + libm::log1p(libm::exp(-(one - other).abs())),
    }
}
