//! The alignments found so far, indexed to tell whether a new one lies inside any of them.

use crate::pair::{Alignment, Pair};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// What an alignment leaves in the index.
struct Footprint {
    /// Only alignments on the same strands of both sequences cover each other.
    strands: (bool, bool),
    start: (usize, usize),
    end: (usize, usize),
    score: i32,
    replaced: bool,
}

impl Footprint {
    fn new(pair: &Pair, alignment: &Alignment) -> Self {
        let subject_frame = pair.block.frames[alignment.subject_frame].frame;
        Self {
            strands: (
                pair.context(alignment).frame.is_reverse(),
                subject_frame.is_reverse(),
            ),
            start: alignment.start(),
            end: alignment.end(),
            score: alignment.score,
            replaced: false,
        }
    }

    fn extent(&self) -> (usize, usize) {
        (self.end.0 - self.start.0, self.end.1 - self.start.1)
    }

    fn covers(&self, inner: &Self, separation: Option<usize>) -> bool {
        let near = |a: (usize, usize), b: (usize, usize)| {
            separation.is_none_or(|limit| (a.0 + b.1).abs_diff(b.0 + a.1) < limit)
        };
        let before = |a: (usize, usize), b: (usize, usize)| a.0 <= b.0 && a.1 <= b.1;
        inner.score <= self.score
            && before(self.start, inner.start)
            && before(inner.end, self.end)
            && (near(self.start, inner.start) || near(self.end, inner.end))
    }

    /// Of two with a common end, the better stays, or else the shorter.
    fn beats(&self, other: &Self) -> bool {
        (self.score, Reverse(self.extent())) > (other.score, Reverse(other.extent()))
    }
}

/// With up to this many footprints, looking at each is quicker than a grid.
const FEW: usize = 24;

/// A footprint is listed in the cells that it touches of the finest grid whose cells are as
/// large as it is, so a look-up costs one probe for each grid in use.
pub(crate) struct Cover {
    separation: Option<usize>,
    footprints: Vec<Footprint>,
    /// The latest of each cell's entries.
    cells: FxHashMap<(u32, u32, u32), u32>,
    /// A footprint, and the entry before it in its cell.
    entries: Vec<(u32, Option<u32>)>,
    /// The logarithm of the cell size of each grid in use.
    grids: Vec<u32>,
}

impl Cover {
    pub fn new(separation: Option<usize>) -> Self {
        Self {
            separation,
            footprints: Vec::new(),
            cells: FxHashMap::default(),
            entries: Vec::new(),
            grids: Vec::new(),
        }
    }

    /// Whether an alignment that scores no less encloses this one.
    pub fn covers(&self, pair: &Pair, alignment: &Alignment) -> bool {
        if self.footprints.is_empty() {
            return false;
        }
        let inner = Footprint::new(pair, alignment);
        let mut near = self.near(inner.start, inner.strands);
        near.any(|index| self.footprints[index].covers(&inner, self.separation))
    }

    pub fn add(&mut self, pair: &Pair, alignment: &Alignment) {
        let new = Footprint::new(pair, alignment);
        for side in 0..2 {
            let end = |one: &Footprint| [one.start, one.end][side];
            let shares_end = |&index: &usize| end(&self.footprints[index]) == end(&new);
            let rival = self.near(end(&new), new.strands).find(shares_end);
            match rival.map(|index| &mut self.footprints[index]) {
                Some(rival) if new.beats(rival) => rival.replaced = true,
                Some(_) => return,
                None => {}
            }
        }
        self.footprints.push(new);
        match self.footprints.len() {
            0..FEW => {}
            FEW => (0..FEW).for_each(|index| self.list(index)),
            count => self.list(count - 1),
        }
    }

    fn list(&mut self, index: usize) {
        let footprint = &self.footprints[index];
        let (start, end, extent) = (footprint.start, footprint.end, footprint.extent());
        let grid = (extent.0.max(extent.1).max(64).ilog2() + 1).next_multiple_of(4);
        if !self.grids.contains(&grid) {
            self.grids.push(grid);
        }
        for row in start.0 >> grid..=end.0 >> grid {
            for column in start.1 >> grid..=end.1 >> grid {
                let latest = self.entries.len() as u32;
                let before = self.cells.insert((grid, row as u32, column as u32), latest);
                self.entries.push((index as u32, before));
            }
        }
    }

    /// Every live footprint on these strands whose box may hold the point.
    fn near(&self, point: (usize, usize), strands: (bool, bool)) -> impl Iterator<Item = usize> {
        let unlisted = if self.grids.is_empty() {
            self.footprints.len()
        } else {
            0
        };
        let cell = move |&grid: &u32| {
            let latest =
                self.cells
                    .get(&(grid, (point.0 >> grid) as u32, (point.1 >> grid) as u32));
            std::iter::successors(latest.copied(), |&entry| self.entries[entry as usize].1)
        };
        let listed = self
            .grids
            .iter()
            .flat_map(cell)
            .map(|entry| self.entries[entry as usize].0 as usize);
        (0..unlisted).chain(listed).filter(move |&index| {
            let footprint = &self.footprints[index];
            !footprint.replaced && footprint.strands == strands
        })
    }
}
