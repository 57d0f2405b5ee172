//! Shares a query out among HSPs, best first.

use std::collections::BTreeMap;
use std::ops::Range;

/// Stretches of the query that do not overlap. This maps the start of each to its end and its owner.
#[derive(Default)]
pub struct Claims(BTreeMap<usize, (usize, usize)>);

impl Claims {
    /// The claimed parts of `range`, in order, with their owners.
    pub fn within(&self, range: &Range<usize>) -> impl Iterator<Item = (Range<usize>, usize)> {
        let before = self.0.range(..range.start).next_back();
        let near = before.into_iter().chain(self.0.range(range.clone()));
        near.map(|(&start, &(end, owner))| (start.max(range.start)..end.min(range.end), owner))
            .filter(|(part, _)| !part.is_empty())
    }

    /// Gives `owner` the parts of `range` that are free, and returns them.
    pub fn claim(&mut self, range: &Range<usize>, owner: usize) -> Vec<Range<usize>> {
        let (mut free, mut reached) = (Vec::new(), range.start);
        let taken = self.within(range).map(|(part, _)| part);
        for part in taken.chain(std::iter::once(range.end..range.end)) {
            free.extend((reached < part.start).then_some(reached..part.start));
            reached = part.end;
        }
        let claims = free.iter().map(|part| (part.start, (part.end, owner)));
        self.0.extend(claims);
        free
    }
}
