//! The pictures of `-plot`, as SVG.

mod chart;
mod curves;
mod hits;
mod pair;

pub use curves::{miss_curve, score_histogram};
pub use hits::DotPlot;
pub use pair::AlignedPair;
