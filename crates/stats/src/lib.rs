//! The statistics of local alignment scores.
//!
//! The best score between unrelated sequences follows a Gumbel distribution, whose parameters λ and
//! K turn a raw score into bits and an E-value (Karlin and Altschul 1990). [`Scheme`] finds them
//! for a matrix and its gap costs: by formula without gaps, and with gaps from NCBI's tables or by
//! [simulation](simulate).

pub mod composition;
pub mod context;
mod data;
mod edge;
pub mod forward;
mod frequencies;
mod gumbel;
pub mod hybrid;
mod log_odds;
pub mod melting;
mod network;
mod patterns;
pub mod pssm;
mod published;
pub mod random;
pub mod reference;
mod scheme;
pub mod seeds;
pub mod simulate;
mod sums;
mod tables;
#[cfg(test)]
mod tests;
pub mod training;
mod ungapped;

pub use edge::{Line, MeanLength, SearchSpace, Spouge};
pub use frequencies::{Frequencies, count_codes, standard_codes, standard_pairs};
pub use gumbel::{Gumbel, chance_of_at_least, chance_of_exactly, pvalue};
pub use karlin_align::pair_hmm::PairTable;
pub use log_odds::{PairFrequencies, count_clustered_pairs};
pub use patterns::PatternStatistics;
pub use published::{frequency_ratios, is_builtin, joint_probabilities};
pub use scheme::Scheme;
pub use sums::{Spacing, SumSpace, sum_probability};
pub use tables::{Gapped, default_gaps, published_lambda, reward_and_penalty};
pub use ungapped::{ScoreDistribution, Series};
