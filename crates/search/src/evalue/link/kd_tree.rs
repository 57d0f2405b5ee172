//! Points with changing keys, searched for the highest key in a rectangle: a k-d tree.

pub type Point = [i64; 2];
/// A point's value and then its index, which breaks ties.
pub type Key = (i64, u32);

const ABSENT: Key = (i64::MIN, 0);

#[derive(Clone, Copy)]
struct Node {
    low: Point,
    high: Point,
    best: Key,
}

/// Node `n` has the children `2n` and `2n + 1`, and each point has a leaf.
pub struct Tree {
    nodes: Vec<Node>,
    leaves: Vec<u32>,
}

impl Tree {
    /// Points are indexed below `limit`. They are absent until they have a value.
    pub fn new(mut points: Vec<(Point, u32)>, limit: usize) -> Self {
        let empty = Node {
            low: [0; 2],
            high: [0; 2],
            best: ABSENT,
        };
        let mut tree = Self {
            nodes: vec![empty; 2 * points.len().next_power_of_two()],
            leaves: vec![0; limit],
        };
        if !points.is_empty() {
            tree.build(1, &mut points);
        }
        tree
    }

    fn build(&mut self, node: usize, points: &mut [(Point, u32)]) {
        let widen = |(low, high): (Point, Point), &(point, _): &(Point, u32)| {
            let low = [low[0].min(point[0]), low[1].min(point[1])];
            (low, [high[0].max(point[0]), high[1].max(point[1])])
        };
        let (low, high) = points.iter().fold((points[0].0, points[0].0), widen);
        (self.nodes[node].low, self.nodes[node].high) = (low, high);
        if let [(_, index)] = *points {
            self.leaves[index as usize] = node as u32;
            return;
        }
        let (axis, middle) = (node.ilog2() as usize % 2, points.len() / 2);
        points.select_nth_unstable_by_key(middle, |(point, _)| (point[axis], point[1 - axis]));
        let (left, right) = points.split_at_mut(middle);
        self.build(2 * node, left);
        self.build(2 * node + 1, right);
    }

    pub fn set(&mut self, index: usize, value: Option<i64>) {
        let mut node = self.leaves[index] as usize;
        let mut best = value.map_or(ABSENT, |value| (value, index as u32));
        while node > 0 && self.nodes[node].best != best {
            self.nodes[node].best = best;
            best = best.max(self.nodes[node ^ 1].best);
            node /= 2;
        }
    }

    pub fn best(&self) -> Option<usize> {
        index_of(self.nodes[1].best)
    }

    /// The best point with an index below `limit` from `low` to `high`, both included.
    pub fn best_within(&self, low: Point, high: Point, limit: usize) -> Option<usize> {
        let mut best = ABSENT;
        self.search(1, (low, high, limit as u32), &mut best);
        index_of(best)
    }

    fn search(&self, node: usize, wanted: (Point, Point, u32), best: &mut Key) {
        let ((low, high, limit), here) = (wanted, &self.nodes[node]);
        let apart = |axis: usize| here.high[axis] < low[axis] || here.low[axis] > high[axis];
        if here.best <= *best || apart(0) || apart(1) {
            return;
        }
        let leaf = self.leaves[here.best.1 as usize] as usize;
        let point = self.nodes[leaf].low;
        let inside = |axis: usize| (low[axis]..=high[axis]).contains(&point[axis]);
        if inside(0) && inside(1) && here.best.1 < limit {
            *best = here.best;
        } else if leaf != node {
            let better = 2 * node + usize::from(self.nodes[2 * node + 1].best == here.best);
            self.search(better, wanted, best);
            self.search(better ^ 1, wanted, best);
        }
    }
}

fn index_of(key: Key) -> Option<usize> {
    (key != ABSENT).then_some(key.1 as usize)
}
