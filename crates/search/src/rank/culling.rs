//! Finds the HSPs that survive when they compete for the same stretch of a query, for culling and
//! the best-hit filters.

use crate::hsp::{Candidate, Span};
use crate::plan::options::{BestHit, Options};
use karlin_core::Frame;
use std::cmp::Reverse;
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
    /// It can beat only a range whose `defence` is below its `attack`. Among many near equals,
    /// this spares comparing each with all.
    attack: f64,
    defence: f64,
}

impl QueryRange {
    pub fn new((lane, range): (i8, Range<usize>), slack: usize) -> Self {
        let reach = range.start.saturating_sub(slack)..range.end + slack;
        Self {
            lane,
            range,
            reach,
            attack: 1.0,
            defence: 0.0,
        }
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
    // Each cell also keeps the best attack of the ranges that reach it, and the worst defence of those at home there.
    let mut reaching: HashMap<_, (Vec<usize>, f64)> = HashMap::new();
    let mut at_home: HashMap<_, (Vec<usize>, f64)> = HashMap::new();
    for (entrant, range) in ranges.iter().enumerate() {
        if let Some((rivals, attack)) = reaching.get_mut(&range.home())
            && *attack > range.defence
        {
            let standing = rivals.iter().filter(|&&rival| left[rival] > 0);
            let victors = standing
                .filter(|&&rival| beats(rival, entrant))
                .take(lives)
                .count();
            if victors < lives {
                rivals.retain(|&rival| left[rival] > 0);
            }
            left[entrant] -= victors;
        }
        if left[entrant] == 0 {
            continue;
        }
        for cell in range.cells() {
            if let Some((rivals, defence)) = at_home.get_mut(&cell)
                && *defence < range.attack
            {
                rivals.retain(|&rival| {
                    left[rival] -= usize::from(beats(entrant, rival));
                    left[rival] > 0
                });
                *defence = rivals
                    .iter()
                    .map(|&rival| ranges[rival].defence)
                    .fold(f64::MAX, f64::min);
            }
            let (rivals, attack) = reaching.entry(cell).or_default();
            rivals.push(entrant);
            *attack = attack.max(range.attack);
        }
        let (rivals, defence) = at_home
            .entry(range.home())
            .or_insert((Vec::new(), f64::MAX));
        rivals.push(entrant);
        *defence = defence.min(range.defence);
    }
    left.into_iter().map(|lives| lives > 0).collect()
}

/// The two strands of a DNA query share a lane; translated frames have their own.
pub fn place_on_query(options: &Options, span: &Span, query_length: usize) -> (i8, Range<usize>) {
    match span.frame {
        Frame::Translated(_) => (options.lane(span.frame), span.range()),
        frame => (0, frame.on_sequence(span.range(), query_length)),
    }
}

/// Which HSPs survive `-culling_limit` or the best-hit filter. As in BLAST+, the filter is milder
/// on preliminary HSPs, whose scores and ends may still change.
pub fn compete(
    options: &Options,
    query_length: usize,
    hsps: &[Candidate],
    is_preliminary: bool,
) -> Vec<bool> {
    match (options.best_hit, options.culling_limit.unwrap_or(1)) {
        (Some(rule), _) if is_preliminary => best_hits(
            options,
            BestHit {
                overhang: 0.0,
                ..rule
            },
            query_length,
            hsps,
        ),
        (Some(rule), _) => best_hits(options, rule, query_length, hsps),
        (None, limit @ 2..) if is_preliminary => {
            cull(options, limit.saturating_add(3), query_length, hsps)
        }
        (None, limit) => cull(options, limit, query_length, hsps),
    }
}

/// An HSP goes once `limit` others each cover half of it and outweigh it.
fn cull(options: &Options, limit: usize, query_length: usize, hsps: &[Candidate]) -> Vec<bool> {
    let range_of =
        |hsp: &Candidate| QueryRange::new(place_on_query(options, &hsp.query, query_length), 0);
    let ranges: Vec<_> = hsps.iter().map(range_of).collect();
    survivors(&ranges, limit, |a, b| {
        if !ranges[a].covers_half_of(&ranges[b]) {
            return false;
        }
        // Each score counts its own length twice and the rival's once.
        let rank = |own: usize, rival: usize| {
            let hsp = &hsps[own];
            let lengths = 2 * ranges[own].length() + ranges[rival].length();
            let weight = i64::from(hsp.score) * lengths as i64;
            (weight, hsp.score, Reverse((hsp.oid, hsp.subject.start)))
        };
        rank(a, b) >= rank(b, a)
    })
}

/// An HSP goes if one that envelops it, give or take the overhang, is as significant and
/// scores clearly more per letter.
fn best_hits(
    options: &Options,
    rule: BestHit,
    query_length: usize,
    hsps: &[Candidate],
) -> Vec<bool> {
    let range_of = |hsp: &Candidate| {
        // Here the three frames of a strand compete.
        let (lane, range) = place_on_query(options, &hsp.query, query_length);
        let overhang = (range.len() as f64 * rule.overhang) as usize;
        let density = f64::from(hsp.score) / hsp.query.length() as f64;
        QueryRange {
            attack: density * (1.0 - rule.score_edge),
            defence: density,
            ..QueryRange::new((lane.signum(), range), overhang)
        }
    };
    let ranges: Vec<_> = hsps.iter().map(range_of).collect();
    survivors(&ranges, 1, |a, b| {
        let (better, worse) = (&hsps[a], &hsps[b]);
        ranges[a].envelops(&ranges[b])
            && better.evalue <= worse.evalue
            && ranges[a].attack > ranges[b].defence
    })
}
