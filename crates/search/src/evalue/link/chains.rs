//! The best chain of pieces, kept up to date as pieces are taken out.
//!
//! A chain is worth the sum of its scores, less a toll for each. Taking out a piece can only
//! lower what others are worth, so their old values stay as upper bounds, and one is worked out
//! anew only when it comes to the top.

use super::kd_tree::{Point, Tree};

/// An alignment's corners, as `[query, subject]`.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: Point,
    pub end: Point,
    pub score: i32,
    pub nats: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Stale,
    Current,
    Gone,
}

/// The best chain that starts with a piece.
#[derive(Clone, Default)]
struct Head {
    state: State,
    next: Option<u32>,
    worth: i64,
    count: u32,
    nats: f64,
    /// The pieces that have had this one as their next.
    before: Vec<u32>,
}

pub struct Chains<'a> {
    pieces: &'a [Piece],
    toll: i32,
    reach: i64,
    heads: Vec<Head>,
    /// The starts of the pieces that exceed the toll.
    tree: Tree,
    /// The others, which stay alone; the best is last.
    loners: Vec<usize>,
    pending: Vec<usize>,
}

impl<'a> Chains<'a> {
    /// A piece may be followed only by one that is listed before it. Of equals, the one listed
    /// last wins.
    pub fn new(pieces: &'a [Piece], toll: i32, reach: i64) -> Self {
        let (joiners, mut loners): (Vec<_>, Vec<_>) =
            (0..pieces.len()).partition(|&index| pieces[index].score > toll);
        loners.sort_by_key(|&index| pieces[index].score);
        let starts = joiners
            .iter()
            .map(|&index| (pieces[index].start, index as u32));
        let alone = |piece: &Piece| Head {
            count: 1,
            nats: piece.nats,
            ..Head::default()
        };
        let mut chains = Self {
            pieces,
            toll,
            reach,
            heads: pieces.iter().map(alone).collect(),
            tree: Tree::new(starts.collect(), pieces.len()),
            loners,
            pending: Vec::new(),
        };
        joiners.into_iter().for_each(|index| chains.refresh(index));
        chains
    }

    /// The first piece of the chain that is worth most.
    pub fn best(&mut self) -> Option<usize> {
        while let Some(top) = self.tree.best() {
            if self.heads[top].state == State::Current {
                return Some(top);
            }
            self.refresh(top);
        }
        while self.heads[*self.loners.last()?].state == State::Gone {
            self.loners.pop();
        }
        self.loners.last().copied()
    }

    pub fn count_and_nats(&self, head: usize) -> (u32, f64) {
        (self.heads[head].count, self.heads[head].nats)
    }

    pub fn from(&self, head: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(head), |&index| Some(self.heads[index].next? as usize))
    }

    pub fn remove(&mut self, index: usize) {
        self.heads[index].state = State::Gone;
        if self.pieces[index].score > self.toll {
            self.tree.set(index, None);
        }
        self.pending.push(index);
        while let Some(broken) = self.pending.pop() {
            for earlier in std::mem::take(&mut self.heads[broken].before) {
                let head = &mut self.heads[earlier as usize];
                if head.state == State::Current && head.next == Some(broken as u32) {
                    head.state = State::Stale;
                    self.pending.push(earlier as usize);
                }
            }
        }
    }

    /// Chains may be longer than the call stack is deep.
    fn refresh(&mut self, index: usize) {
        self.pending.push(index);
        while let Some(&index) = self.pending.last() {
            let Piece {
                end, score, nats, ..
            } = self.pieces[index];
            let (low, high) = (end.map(|end| end + 1), end.map(|end| end + self.reach));
            let next = self.tree.best_within(low, high, index);
            let mut rest = (0, 0, 0.0);
            if let Some(next) = next {
                let head = &mut self.heads[next];
                if head.state == State::Stale {
                    self.pending.push(next);
                    continue;
                }
                head.before.push(index as u32);
                rest = (head.worth, head.count, head.nats);
            }
            let head = &mut self.heads[index];
            (head.state, head.next) = (State::Current, next.map(|next| next as u32));
            head.worth = rest.0 + i64::from(score) - i64::from(self.toll);
            (head.count, head.nats) = (rest.1 + 1, rest.2 + nats);
            self.tree.set(index, Some(head.worth));
            self.pending.pop();
        }
    }
}
