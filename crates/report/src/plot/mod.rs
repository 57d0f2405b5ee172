//! The pictures of `-plot`, as SVG. `chart.rs` draws panels and axes, and each other file says what
//! goes in them.

mod chart;
mod curves;
mod hits;
mod pair;

pub use curves::{miss_curve, score_histogram};
pub use hits::DotPlot;
pub use pair::AlignedPair;
