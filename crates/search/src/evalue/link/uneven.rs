//! Linking across introns, which lengthen the gaps on the translated side only. Each alignment
//! that is still alone, best first, takes in whichever set lowers both their E-values most, for
//! as long as one does.

use super::linker::{GAP, Linker, Member, OVERLAP, WINDOW};
use crate::plan::task::Program;
use karlin_stats::Spacing;
use std::cmp::Reverse;
use std::ops::Range;

/// Alignments in the order of the query.
#[derive(Clone, Default)]
pub struct Set {
    members: Vec<usize>,
    nats: f64,
    evalue: f64,
}

/// The sets of one pair of strands. Each is filed under the index of one of its members.
pub struct Sets<'a> {
    linker: &'a Linker<'a>,
    members: &'a [Member],
    /// The longest gaps between neighbours.
    query_gap: i64,
    subject_gap: i64,
    spacing: Spacing,
    sets: Vec<Set>,
    set_of: Vec<usize>,
}

impl<'a> Sets<'a> {
    pub fn new(linker: &'a Linker, intron: i64, members: &'a [Member]) -> Self {
        let alone = |(index, member): (usize, &Member)| Set {
            members: vec![index],
            nats: linker.nats(member),
            evalue: member.evalue,
        };
        let in_query = linker.program() == Program::Blastx;
        Self {
            linker,
            members,
            query_gap: if in_query { intron } else { GAP },
            subject_gap: if in_query { GAP } else { intron },
            spacing: Spacing::Within((WINDOW * (intron + OVERLAP + 1)) as f64),
            sets: members.iter().enumerate().map(alone).collect(),
            set_of: (0..members.len()).collect(),
        }
    }

    fn may_follow(&self, left: usize, right: usize) -> bool {
        let follows = |left: &Range<usize>, right: &Range<usize>, longest: i64| {
            let gap = right.start as i64 - left.end as i64;
            left.start < right.start && left.end < right.end && (-OVERLAP..=longest).contains(&gap)
        };
        let (left, right) = (&self.members[left], &self.members[right]);
        follows(&left.query, &right.query, self.query_gap)
            && follows(&left.subject, &right.subject, self.subject_gap)
    }

    /// Whether two sets, which may interleave, make one.
    fn fit_together<'s>(&self, mut a: &'s [usize], mut b: &'s [usize]) -> bool {
        let start = |index: usize| self.members[index].query.start;
        loop {
            let (first, second) = if start(a[0]) < start(b[0]) {
                (a, b)
            } else {
                (b, a)
            };
            let run = first
                .partition_point(|&index| start(index) < start(second[0]))
                .max(1);
            if !self.may_follow(first[run - 1], second[0]) {
                return false;
            }
            if run == first.len() {
                return true;
            }
            (a, b) = (&first[run..], second);
        }
    }

    /// The E-value of two sets together, if they fit and it is better than either's.
    fn gain(&self, own: &Set, other: &Set) -> Option<f64> {
        if !self.fit_together(&own.members, &other.members) {
            return None;
        }
        let space = self.linker.sum_space(self.members[own.members[0]].frame, 1);
        let count = (own.members.len() + other.members.len()) as u32;
        let evalue = space.evalue(count, own.nats + other.nats, self.spacing, 1.0);
        (evalue < own.evalue.min(other.evalue)).then_some(evalue)
    }

    /// Grows a set from the members that `near` lists for its first and last one.
    fn grow<I: Iterator<Item = usize>>(
        &mut self,
        own: usize,
        near: &impl Fn(&Member, &Member) -> I,
    ) {
        loop {
            let set = &self.sets[own];
            let first = &self.members[set.members[0]];
            let last = &self.members[set.members[set.members.len() - 1]];
            let in_reach = |&index: &usize| {
                let query = &self.members[index].query;
                query.end as i64 >= first.query.start as i64 - self.query_gap
                    && (query.start as i64) < last.query.end as i64 + self.query_gap
            };
            let others = near(first, last).filter(|&index| self.set_of[index] != own);
            let offers = others.filter(in_reach).filter_map(|index| {
                let evalue = self.gain(set, &self.sets[self.set_of[index]])?;
                let Member { query, subject, .. } = &self.members[index];
                Some((evalue, (query.start, subject.start, index)))
            });
            let best = offers.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let Some((evalue, (.., index))) = best else {
                return;
            };
            let other = std::mem::take(&mut self.sets[self.set_of[index]]);
            other
                .members
                .iter()
                .for_each(|&index| self.set_of[index] = own);
            let set = &mut self.sets[own];
            set.members.extend(other.members);
            set.members
                .sort_by_key(|&index| self.members[index].query.start);
            (set.nats, set.evalue) = (set.nats + other.nats, evalue);
        }
    }

    /// Each member's E-value and the size of its set.
    pub fn link<I: Iterator<Item = usize>>(
        mut self,
        near: impl Fn(&Member, &Member) -> I,
    ) -> Vec<(f64, u32)> {
        let rank = |index: usize| {
            let Member {
                query,
                subject,
                score,
                ..
            } = &self.members[index];
            (
                Reverse(*score),
                subject.start,
                Reverse(subject.end),
                query.start,
                Reverse(query.end),
            )
        };
        let mut order: Vec<usize> = (0..self.members.len()).collect();
        let nats = |index: usize| self.sets[index].nats;
        order.sort_by(|&a, &b| {
            nats(b)
                .total_cmp(&nats(a))
                .then_with(|| rank(a).cmp(&rank(b)))
        });
        for index in order {
            if self.sets[index].members.len() == 1 {
                self.grow(index, &near);
            }
        }
        let outcome = |&set: &usize| (self.sets[set].evalue, self.sets[set].members.len() as u32);
        self.set_of.iter().map(outcome).collect()
    }
}

pub fn link(linker: &Linker, intron: i64, members: &mut [Member], mut group: Vec<usize>) {
    if group.len() == 1 {
        return;
    }
    // Alignments crowd on the protein, and spread out along the DNA.
    let in_query = linker.program() == Program::Blastx;
    let on_dna = |member: &Member| {
        if in_query {
            member.query.clone()
        } else {
            member.subject.clone()
        }
    };
    group.sort_by_key(|&index| on_dna(&members[index]).start);
    let sorted: Vec<Member> = group.iter().map(|&index| members[index].clone()).collect();
    let longest = sorted
        .iter()
        .map(|member| on_dna(member).len())
        .max()
        .unwrap_or(0);
    let starting_before =
        |place: usize| sorted.partition_point(|member| on_dna(member).start < place);
    let near = |first: &Member, last: &Member| {
        let from = on_dna(first)
            .start
            .saturating_sub(intron as usize + longest);
        starting_before(from)..starting_before(on_dna(last).end + intron as usize + 1)
    };
    let outcomes = Sets::new(linker, intron, &sorted).link(near);
    for (index, outcome) in group.into_iter().zip(outcomes) {
        (members[index].evalue, members[index].linked) = outcome;
    }
}
