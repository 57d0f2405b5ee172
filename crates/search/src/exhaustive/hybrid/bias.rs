//! The part of an alignment's score that any subject with the same biased stretches would get.
//!
//! The letters that a subject suggests follow a bias only after some of it has gone by, so two
//! membrane helices or coiled coils still gain from each other. There, the positions near a
//! position score its letter as well as it does itself. A rival model may switch to their mean
//! odds for a stretch, and what it gains that way is taken off the score.

use crate::tuning;
use karlin_align::hybrid::{Chances, Node, Traced};
use karlin_core::alphabet::protein::STANDARD;

/// The distances of the positions whose odds a rival takes: all near ones, or those that have the
/// same place in the heptads of a coiled coil.
const RIVALS: [&[usize]; 2] = [&[1, 2, 3, 4, 5, 6, 7, 8], &[7, 14, 21]];

/// The nats to take off. `nodes` are the whole query's, and the alignment counts in `subject`.
pub(super) fn explained(
    nodes: &[Node],
    subject: &[u8],
    expected: &[Chances],
    found: &Traced,
) -> f64 {
    let (enter, leave) = (
        tuning::BIAS_ENTRY_CHANCE.get(),
        1.0 / tuning::BIAS_MEAN_LENGTH.get(),
    );
    let narrow = |node: &Node| STANDARD.map(|code| node.odds[usize::from(code)] as f32);
    let farthest = RIVALS[1][RIVALS[1].len() - 1];
    let first = found.query.start.saturating_sub(farthest);
    let odds = Vec::from_iter(
        nodes[first..nodes.len().min(found.query.end + farthest)]
            .iter()
            .map(narrow),
    );
    // The shares of the paths that are outside any stretch, and within one of each kind.
    let (mut outside, mut within, mut nats) = (1.0, [0.0; RIVALS.len()], 0.0);
    for (row, column, length) in found.path.pieces() {
        let rows = found.query.start + row - first..;
        for (row, column) in rows.zip(found.subject.start + column..).take(length) {
            let Some(letter) = STANDARD.iter().position(|&code| code == subject[column]) else {
                continue;
            };
            let left = leave * within.iter().sum::<f64>();
            for (share, distances) in within.iter_mut().zip(RIVALS) {
                let mut sums = [1e-9; 20];
                let places = distances
                    .iter()
                    .flat_map(|&by| [row.wrapping_sub(by), row + by]);
                for near in places.filter_map(|place| odds.get(place)) {
                    sums.iter_mut()
                        .zip(near)
                        .for_each(|(sum, odds)| *sum += odds);
                }
                let mean: f32 = sums
                    .iter()
                    .zip(&expected[column])
                    .map(|(sum, chance)| sum * chance)
                    .sum();
                *share =
                    (*share * (1.0 - leave) + outside * enter) * f64::from(sums[letter] / mean);
            }
            outside = outside * (1.0 - enter * RIVALS.len() as f64) + left;
            let total = outside + within.iter().sum::<f64>();
            (outside, within) = (outside / total, within.map(|share| share / total));
            nats += libm::log(total);
        }
    }
    nats.max(0.0)
}
