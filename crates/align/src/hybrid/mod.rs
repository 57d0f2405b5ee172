//! Hybrid alignment (Yu and Hwa 2001): the paths that end in a cell are summed, and the best cell
//! gives the score. If the odds at each position average 1 over random letters, chance scores have
//! λ = 1, whatever the scheme or profile.

mod many;
mod model;
#[cfg(test)]
mod tests;

pub use crate::pair_hmm::Steps;
pub use many::{HIGHEST_ESTIMATE, Subjects};
pub use model::{Model, Node, Peak};
