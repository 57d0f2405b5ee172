//! Gumbel parameters with gaps for any scheme, by simulation, since no formula gives them.
//!
//! A search takes λ from importance sampling and the rest from islands. Each result depends on the
//! seed alone, not on the number of threads.

mod direct;
mod estimate;
mod fit;
mod frameshifts;
mod importance;
mod islands;
mod simulator;
mod steps;

pub use direct::{Shuffled, gumbel_lambda};
pub use estimate::{Estimate, Regression};
pub use fit::{Fit, Lengths};
pub use simulator::Simulator;
pub use steps::StepCounter;
