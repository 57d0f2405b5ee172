//! Finds the HSPs that survive when they compete for the same stretch of a query, for culling and
//! the best-hit filters.

use crate::hsp::Span;
use karlin_core::Frame;
use std::collections::HashMap;
use std::ops::Range;

/// Rivals are looked up in cells of this many letters, so a long query costs no more for each HSP.
const CELL: usize = 512;

/// An HSP's stretch of the query. Each translated frame is a lane, and only ranges in one lane
/// compete.
pub struct QueryRange {
    lane: i8,
    range: Range<usize>,
    /// The range with its slack on either side.
    reach: Range<usize>,
}

impl QueryRange {
    pub fn new((lane, range): (i8, Range<usize>), slack: usize) -> Self {
        let reach = range.start.saturating_sub(slack)..range.end + slack;
        Self { lane, range, reach }
    }

    pub fn length(&self) -> usize {
        self.range.len()
    }

    pub fn covers_half_of(&self, other: &Self) -> bool {
        let end = self.range.end.min(other.range.end);
        2 * end.saturating_sub(self.range.start.max(other.range.start)) >= other.length()
    }

    pub fn envelops(&self, other: &Self) -> bool {
        self.reach.start <= other.range.start && other.range.end <= self.reach.end
    }

    fn home(&self) -> (i8, usize) {
        (self.lane, self.range.start.midpoint(self.range.end) / CELL)
    }

    fn cells(&self) -> impl Iterator<Item = (i8, usize)> {
        (self.reach.start / CELL..=self.reach.end / CELL).map(|cell| (self.lane, cell))
    }
}

/// Which ranges are left when they enter in order, and each may be beaten by fewer than `lives`
/// rivals that are themselves left. `beats(a, b)` may hold only where `a` reaches the middle of
/// `b`.
pub fn survivors(
    ranges: &[QueryRange],
    lives: usize,
    beats: impl Fn(usize, usize) -> bool,
) -> Vec<bool> {
    let mut left = vec![lives; ranges.len()];
    let mut reaching: HashMap<_, Vec<usize>> = HashMap::new();
    let mut at_home: HashMap<_, Vec<usize>> = HashMap::new();
    for (entrant, range_of) in ranges.iter().enumerate() {
        let rivals = reaching.entry(range_of.home()).or_default();
        rivals.retain(|&rival| left[rival] > 0);
        let victors = rivals.iter().filter(|&&rival| beats(rival, entrant));
        left[entrant] -= victors.take(lives).count();
        if left[entrant] == 0 {
            continue;
        }
        for cell in range_of.cells() {
            if let Some(rivals) = at_home.get_mut(&cell) {
                rivals.retain(|&rival| {
                    left[rival] -= usize::from(beats(entrant, rival));
                    left[rival] > 0
                });
            }
            reaching.entry(cell).or_default().push(entrant);
        }
        at_home.entry(range_of.home()).or_default().push(entrant);
    }
    left.into_iter().map(|lives| lives > 0).collect()
}

/// The two strands of a DNA query share a lane; each translated frame has its own.
pub fn place_on_query(span: &Span, query_length: usize) -> (i8, Range<usize>) {
    match span.frame {
        Frame::Translated(number) => (number, span.range()),
        frame => (0, frame.on_sequence(span.range(), query_length)),
    }
}
