//! Finds, for each letter of a query, the subjects that lead there.

use super::claims::Claims;
use crate::rank::filter::least_bits;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The place of an HSP among its rivals. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// The bits of a positive float sort as it does.
    score: Reverse<u64>,
    tie: (u64, u32),
}

impl Rank {
    const LAST: Self = Self {
        score: Reverse(0),
        tie: (u64::MAX, u32::MAX),
    };

    /// Among equal scores and E-values, the lower `order` goes first.
    pub fn new(score: f64, evalue: f64, order: u32) -> Self {
        Self {
            score: Reverse(score.max(0.0).to_bits()),
            tie: (evalue.to_bits(), order),
        }
    }

    fn score(self) -> f64 {
        f64::from_bits(self.score.0)
    }
}

/// An HSP's rank, and where it lies on the stored query.
pub type Entrant = (Rank, Range<usize>);

/// How many subjects lead at a letter. These mean what they do for a whole list.
#[derive(Clone, Copy)]
pub struct Room {
    pub most: usize,
    pub top_percent: Option<f64>,
}

pub struct Leads {
    /// For each subject, the stretches along which it leads, in order.
    stretches: Vec<Vec<Range<usize>>>,
    pub floor: Floor,
}

/// The rank that a further subject must beat to lead, from each of these letters up to the next.
#[derive(Default)]
pub struct Floor(Vec<(usize, Rank)>);

impl Floor {
    pub fn admits(&self, (rank, range): Entrant) -> bool {
        let passed = self.0.partition_point(|&(letter, _)| letter <= range.start);
        let Some(first) = passed.checked_sub(1) else {
            return true;
        };
        let mut steps = self.0[first..].iter().take_while(|step| step.0 < range.end);
        steps.any(|&(_, weakest)| rank < weakest)
    }
}

/// A stretch of the query along which one HSP is the best of its subject.
struct Piece {
    rank: Rank,
    range: Range<usize>,
    subject: usize,
}

impl Leads {
    pub fn new(room: Room, subjects: impl Iterator<Item = Vec<Entrant>>) -> Self {
        // A subject's own pieces do not overlap, so it counts once at a letter however many copies it holds.
        let (mut pieces, mut stretches) = (Vec::new(), Vec::new());
        for (subject, mut entrants) in subjects.enumerate() {
            entrants.sort_by_key(|entrant| entrant.0);
            let mut claims = Claims::default();
            for (rank, range) in entrants {
                let won = claims.claim(&range, subject).into_iter();
                pieces.extend(won.map(|range| Piece {
                    rank,
                    range,
                    subject,
                }));
            }
            stretches.push(Vec::new());
        }
        pieces.sort_unstable_by_key(|piece| piece.rank);
        let floor = Floor::default();
        let mut leads = Self { stretches, floor };
        leads.sweep(room, &pieces);
        leads
    }

    /// At how many letters of `range` a subject leads.
    pub fn letters(&self, subject: usize, Range { start, end }: Range<usize>) -> usize {
        let stretches = &self.stretches[subject];
        let later = &stretches[stretches.partition_point(|lead| lead.end <= start)..];
        let near = later.iter().take_while(|lead| lead.start < end);
        near.map(|lead| lead.end.min(end) - lead.start.max(start))
            .sum()
    }

    /// Goes along the query with the pieces at the current letter in two sets: the leaders, and the
    /// worse ones behind them. A piece is known by its index, so the lower is the better.
    fn sweep(&mut self, room: Room, pieces: &[Piece]) {
        let ends = |(index, piece): (usize, &Piece)| {
            [(piece.range.start, index), (piece.range.end, index)]
        };
        let mut events: Vec<_> = pieces.iter().enumerate().flat_map(ends).collect();
        events.sort_unstable();
        // Each leader has the letter at which it took the lead.
        let (mut leaders, mut behind) = (BTreeMap::new(), BTreeSet::new());
        for events in events.chunk_by(|one, other| one.0 == other.0) {
            let here = events[0].0;
            let mut end_lead = |index: usize, since| {
                self.stretches[pieces[index].subject].extend((since < here).then_some(since..here));
            };
            for &(_, index) in events {
                if pieces[index].range.end == here {
                    behind.remove(&index);
                    leaders
                        .remove(&index)
                        .inspect(|&since| end_lead(index, since));
                } else if leaders.keys().next_back().is_some_and(|&last| index < last) {
                    leaders.insert(index, here);
                } else {
                    behind.insert(index);
                }
            }
            while let Some((&last, &since)) = leaders.last_key_value()
                && !room.holds(last, &leaders, pieces)
            {
                end_lead(last, since);
                leaders.remove(&last);
                behind.insert(last);
            }
            while let Some(&next) = behind.first()
                && room.holds(next, &leaders, pieces)
            {
                behind.remove(&next);
                leaders.insert(next, here);
            }
            let weakest = leaders
                .keys()
                .next_back()
                .filter(|_| leaders.len() >= room.most);
            let weakest = weakest.map_or(Rank::LAST, |&last| pieces[last].rank);
            if self.floor.0.last().is_none_or(|step| step.1 != weakest) {
                self.floor.0.push((here, weakest));
            }
        }
    }
}

impl Room {
    /// Whether a piece leads, given `leaders` among which are all the better ones.
    fn holds(self, index: usize, leaders: &BTreeMap<usize, usize>, pieces: &[Piece]) -> bool {
        let score = pieces[index].rank.score();
        // Ties are never cut under `-top_percent`, so only higher scores count as ahead.
        let mut level = index;
        if let (Some(percent), Some(&best)) = (self.top_percent, leaders.keys().next()) {
            if score < least_bits(percent, pieces[best].rank.score()) {
                return false;
            }
            level = pieces.partition_point(|piece| piece.rank.score() > score);
        }
        leaders.len() < self.most || leaders.len() - leaders.range(level..).count() < self.most
    }
}
