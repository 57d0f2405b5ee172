//! A query's hits so far, and the pairs that wait to learn whether they can still join the best.
//! The list is cut back as it grows, so its memory follows `-max_target_seqs` and not the database.

use super::candidates::{keep_candidates, keep_leading};
use super::filter::{self, RankKey};
use super::loci;
use crate::hsp::{Candidate, Hit};
use crate::pair::UngappedHsp;
use crate::plan::options::Options;
use crate::runtime::cache::prefetch_all;
use karlin_stats::Gumbel;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Under range culling, a list is not worth pruning until it has twice this many hits.
const FEWEST_PRUNED: usize = 256;

/// The expected length of a list under `-top_percent`, which sets no limit to it.
const USUAL_TOP: usize = 32;

/// A subject's best score and its ordinal. Where E-values follow scores, the greater ranks first.
pub(crate) type Rank = (i32, u32);

/// A pair that has not been aligned.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Waiting {
    /// The best that it can come to.
    pub bound: Rank,
    /// Where its ungapped HSPs start and end among those of all waiting pairs.
    pub hsps: (usize, usize),
}

#[derive(Default)]
pub(crate) struct Shortlist {
    pub hits: Vec<Hit>,
    pub candidates: Vec<Candidate>,
    /// The ranks of the best candidates, or under `-top_percent` of the best hits, with the weakest on top.
    leaders: BinaryHeap<Reverse<Rank>>,
    /// Under `-top_percent`, a lower score than this is too far below the best so far.
    floor: i32,
    /// Once a list of a fixed length is full, the place of its last subject.
    last: Option<RankKey>,
    /// In such a list, the place and the index of each hit, with the last on top.
    places: BinaryHeap<(RankKey, usize)>,
    waiting: Vec<Waiting>,
    hsps: Vec<UngappedHsp>,
    /// The hits, or under range culling perhaps the candidates, that were left at the last pruning.
    pruned_to: usize,
    /// What a candidate then had to beat along the query.
    floor_by_range: loci::Floor,
}

impl Shortlist {
    /// Adds a hit, and drops those that can no longer be reported. `gumbel` gave its bit scores.
    pub fn add(&mut self, hit: Hit, gumbel: Gumbel, options: &Options, query_length: usize) {
        let key @ (_, Reverse(score), _) = filter::rank_key(&hit);
        if options.culls_by_range(query_length) {
            self.hits.push(hit);
            if self.hits.len() / 2 >= self.pruned_to.max(FEWEST_PRUNED) && options.prunes_by_range()
            {
                loci::prune(options, query_length, &mut self.hits);
                self.pruned_to = self.hits.len();
            }
            return;
        }
        if options.needs_all_subjects() {
            return self.hits.push(hit);
        }
        let Some(percent) = options.top_percent else {
            return self.add_in_order(hit, key, options);
        };
        self.rank((score, hit.oid), options);
        let least = gumbel.score_of_bits(filter::least_bits(percent, hit.bits()));
        self.floor = self.floor.max(least as i32);
        self.hits.push(hit);
        if self.hits.len() / 2 >= Self::expected(options).max(self.pruned_to) {
            filter::across_subjects(options, query_length, &mut self.hits);
            self.pruned_to = self.hits.len();
        }
    }

    /// In a full list, a hit takes the place of the last if it is better.
    fn add_in_order(&mut self, hit: Hit, key: RankKey, options: &Options) {
        if self.hits.len() < options.max_subjects {
            self.places.push((key, self.hits.len()));
            self.hits.push(hit);
        } else if let Some(mut last) = self.places.peek_mut().filter(|last| key < last.0) {
            (self.hits[last.1], last.0) = (hit, key);
        }
        let last = self.places.peek().map(|last| last.0);
        self.last = last.filter(|_| self.hits.len() == options.max_subjects);
    }

    /// Starts to load what adding a hit will touch.
    pub fn prefetch(&self) {
        prefetch_all(self.places.as_slice());
        prefetch_all(&self.hits);
    }

    /// Whether a subject with this place may be among the best so far.
    pub fn may_list(&self, key @ (_, Reverse(score), _): RankKey) -> bool {
        score >= self.floor && self.last.is_none_or(|last| key < last)
    }

    /// Adds a subject's best preliminary HSP, unless enough better ones are known. Says whether it did.
    pub fn consider(
        &mut self,
        candidate: Candidate,
        options: &Options,
        query_length: usize,
    ) -> bool {
        let rank = (candidate.score, candidate.oid);
        if !self.admits(rank, options) {
            return false;
        }
        self.rank(rank, options);
        if self.candidates.len() / 2 >= Self::places(options) {
            keep_candidates(options, query_length, &mut self.candidates, &mut self.hits);
        }
        self.candidates.push(candidate);
        true
    }

    /// As [`Self::consider`] under range culling, with all of a subject's preliminary HSPs, where
    /// there is room for `count` subjects at each letter.
    pub fn consider_by_range(
        &mut self,
        own: Vec<Candidate>,
        count: usize,
        query_length: usize,
    ) -> bool {
        let mut entrants = own.iter().map(|one| loci::entrant(one, query_length));
        if !entrants.any(|entrant| self.floor_by_range.admits(entrant)) {
            return false;
        }
        if self.candidates.len() / 2 >= self.pruned_to.max(count) {
            self.floor_by_range =
                keep_leading(count, query_length, &mut self.candidates, &mut self.hits);
            self.pruned_to = self.candidates.len();
        }
        self.candidates.extend(own);
        true
    }

    fn rank(&mut self, rank: Rank, options: &Options) {
        self.leaders.push(Reverse(rank));
        if self.leaders.len() > Self::places(options) {
            self.leaders.pop();
        }
    }

    /// How many subjects are likely to stay.
    pub fn expected(options: &Options) -> usize {
        match options.top_percent {
            Some(_) => options.max_subjects.min(USUAL_TOP),
            None => Self::places(options),
        }
    }

    /// How many subjects there is room for, ties aside.
    fn places(options: &Options) -> usize {
        options.candidate_count().unwrap_or(options.max_subjects)
    }

    pub fn set_aside(&mut self, bound: Rank, hsps: impl Iterator<Item = UngappedHsp>) {
        let first = self.hsps.len();
        self.hsps.extend(hsps);
        let hsps = (first, self.hsps.len());
        self.waiting.push(Waiting { bound, hsps });
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    pub fn take_waiting(&mut self) -> (Vec<Waiting>, Vec<UngappedHsp>) {
        (
            std::mem::take(&mut self.waiting),
            std::mem::take(&mut self.hsps),
        )
    }

    /// The rank of the last subject, once the list is full.
    fn weakest(&self, options: &Options) -> Option<Rank> {
        if let Some((_, Reverse(score), Reverse(oid))) = self.last {
            return Some((score, oid));
        }
        let weakest = self.leaders.peek().map(|&Reverse(rank)| rank);
        weakest.filter(|_| self.leaders.len() >= Self::places(options))
    }

    /// A subject with a lower score than this cannot be among the best.
    pub fn least_score(&self, options: &Options) -> i32 {
        let weakest = self.weakest(options).map_or(0, |(score, _)| score);
        weakest.max(self.floor)
    }

    /// Whether a subject of this rank would be among the best so far.
    pub fn admits(&self, rank: Rank, options: &Options) -> bool {
        if options.top_percent.is_some() {
            return rank.0 >= self.least_score(options).max(1);
        }
        rank.0 > 0 && self.weakest(options).is_none_or(|weakest| rank > weakest)
    }
}
