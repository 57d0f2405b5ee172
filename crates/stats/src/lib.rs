//! The statistics of local alignment scores.

mod gumbel;

pub use gumbel::Gumbel;
