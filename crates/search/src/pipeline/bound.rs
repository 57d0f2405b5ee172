//! Where an engine can prove a bound on a pair's score, only the pairs that may make the list are
//! aligned, from the highest bound down. This pays where nearly every subject matches.

use super::pass::Pass;
use crate::extend::gapped::{FEWEST_BOUNDED, GappedExtension, Precision};
use crate::pair::{Pair, UngappedHsp};
use crate::prepare::block::Block;
use crate::rank::shortlist::{Shortlist, Waiting};
use crate::runtime::pool::{Pool, lock};
use crate::runtime::stages::Stage;
use karlin_core::Result;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

/// About this many pairs of a batch may wait to be aligned.
const MOST_WAITING: usize = 1 << 20;

impl Pass<'_> {
    /// Whether some subjects may go unreported for want of a high enough best score.
    pub(super) fn ranks_by_score(&self) -> bool {
        let plan = self.batch.plan;
        let has_least = plan.options.min_identity > 0.0 && plan.options.min_query_coverage > 0.0;
        (has_least || self.batch.totals.sequences > Shortlist::expected(&plan.options) as u64)
            && !plan.options.subjects_compete()
            && !plan.links()
            && plan.spouge().is_none()
    }

    /// Drops the pairs whose score is proven too low for their query's list, and sets aside the
    /// others that have such a bound. Returns those that have none.
    pub(super) fn defer<'s, M: GappedExtension>(
        &self,
        method: &M,
        block: &Block,
        mut pairs: Vec<&'s [UngappedHsp]>,
        workers: &Pool<M::Worker>,
    ) -> Result<Vec<&'s [UngappedHsp]>> {
        let query = |hsps: &&[UngappedHsp]| self.queries[hsps[0].context as usize] as usize;
        pairs.sort_by_key(query);
        let options = &self.batch.plan.options;
        let of_query = |pairs: &[&'s [UngappedHsp]]| {
            let query = query(&pairs[0]);
            // A pair with a low score may still be the best for its part of the query.
            if options.culls_by_range(self.batch.queries[query].record.residues.len()) {
                return Ok(pairs.to_vec());
            }
            let mut unbounded = self.defer_of_query(method, block, query, pairs, workers)?;
            // Some bounds need a score to fall short of, so the likeliest pairs fill the list first.
            let likeliest = Shortlist::expected(options).saturating_mul(2);
            if unbounded.len() / 2 > likeliest && lock(&self.lists[query]).least_score(options) == 0
            {
                let total =
                    |hsps: &[UngappedHsp]| hsps.iter().map(|hsp| i64::from(hsp.score)).sum::<i64>();
                unbounded.sort_by_cached_key(|hsps| Reverse(total(hsps)));
                let (first, rest) = unbounded.split_at(likeliest);
                (first.par_chunks(1))
                    .try_for_each(|pair| self.align(method, block, pair, workers))?;
                return self.defer_of_query(method, block, query, rest, workers);
            }
            Ok(unbounded)
        };
        let groups = pairs.par_chunk_by(|one, other| query(one) == query(other));
        Ok(groups.map(of_query).collect::<Result<Vec<_>>>()?.concat())
    }

    fn defer_of_query<'s, M: GappedExtension>(
        &self,
        method: &M,
        block: &Block,
        query: usize,
        hsps: &[&'s [UngappedHsp]],
        workers: &Pool<M::Worker>,
    ) -> Result<Vec<&'s [UngappedHsp]>> {
        if hsps.len() < FEWEST_BOUNDED {
            return Ok(hsps.to_vec());
        }
        let (start, options) = (Instant::now(), &self.batch.plan.options);
        let pairs: Vec<_> = hsps
            .iter()
            .map(|hsps| Pair::new(self.batch, block, hsps))
            .collect();
        let wanted = lock(&self.lists[query]).least_score(options);
        let bounds = workers.with(
            || method.worker(),
            |worker| method.bounds(&pairs, Precision::Loose, wanted, worker),
        );
        let mut list = lock(&self.lists[query]);
        let (mut unbounded, waited) = (Vec::new(), list.waiting_count());
        for ((pair, &hsps), bound) in pairs.iter().zip(hsps).zip(bounds) {
            match bound.map(|score| (score, pair.subject.oid)) {
                None => unbounded.push(hsps),
                Some(bound) if list.admits(bound, options) => {
                    // It will be the only subject of its block.
                    let first = block.frames.partition_point(|subject_frame| {
                        block.subjects[subject_frame.subject].oid < bound.1
                    }) as u32;
                    let moved = |hsp: &UngappedHsp| UngappedHsp {
                        subject_frame: hsp.subject_frame - first,
                        ..*hsp
                    };
                    list.set_aside(bound, hsps.iter().map(moved));
                }
                Some(_) => {}
            }
        }
        let waiting = list.waiting_count();
        drop(list);
        self.scope.stages.add(
            Stage::Bound,
            start,
            pairs.len(),
            unbounded.len() + waiting - waited,
        );
        let room = MOST_WAITING.min(self.scope.budget.alignments()) / self.lists.len();
        if waiting > room.max(32) {
            self.settle(method, query, workers)?;
        }
        Ok(unbounded)
    }

    /// Aligns a query's waiting pairs, the highest bound first, until none can join its list.
    pub(super) fn settle<M: GappedExtension>(
        &self,
        method: &M,
        query: usize,
        workers: &Pool<M::Worker>,
    ) -> Result<()> {
        let (plan, list) = (self.batch.plan, &self.lists[query]);
        let (waiting, hsps) = lock(list).take_waiting();
        let hsps_of = |candidate: &Waiting| &hsps[candidate.hsps.0..candidate.hsps.1];
        let mut waiting = BinaryHeap::from(waiting);
        let admitted = |candidate: &Waiting| lock(list).admits(candidate.bound, &plan.options);
        let read = |candidate: &Waiting| {
            let oid = candidate.bound.1;
            Block::read(plan, self.scope.database, oid..oid + 1, Default::default())
        };
        let release =
            |&Waiting {
                 bound: (_, oid), ..
             }: &Waiting| self.scope.budget.release(self.scope.database, oid..oid + 1);
        let tighten = |candidates: &mut [Waiting]| {
            let start = Instant::now();
            let blocks = candidates.iter().map(read).collect::<Result<Vec<_>>>()?;
            let pair = |(block, one): (_, _)| Pair::new(self.batch, block, one);
            let hsps = candidates.iter().map(hsps_of);
            let pairs: Vec<_> = blocks.iter().zip(hsps).map(pair).collect();
            let close = |worker: &mut M::Worker| method.bounds(&pairs, Precision::Close, 0, worker);
            let bounds = workers.with(|| method.worker(), close);
            for (candidate, close) in candidates.iter_mut().zip(bounds) {
                candidate.bound.0 = candidate.bound.0.min(close.unwrap_or(i32::MAX));
            }
            candidates.iter().for_each(release);
            self.scope.stages.add(Stage::Bound, start, 0, 0);
            Ok(())
        };
        // The first round must hold nearly all of the best, or weaker ones are aligned in vain.
        let size = Shortlist::expected(&plan.options).saturating_mul(2).max(64);
        let mut is_first = true;
        while waiting.peek().is_some_and(admitted) {
            let best = std::iter::from_fn(|| waiting.pop()).take(size);
            let mut round: Vec<_> = best.take_while(admitted).collect();
            // Where filters keep the list short, closer bounds seldom exclude a pair.
            if std::mem::take(&mut is_first) || lock(list).least_score(&plan.options) > 0 {
                round.par_chunks_mut(256).try_for_each(tighten)?;
            }
            round.sort_unstable_by_key(|candidate| Reverse(candidate.bound));
            let in_turn = round.iter().take_while(|candidate| admitted(candidate));
            in_turn.par_bridge().try_for_each(|candidate| {
                let aligned = self.align(method, &read(candidate)?, &[hsps_of(candidate)], workers);
                release(candidate);
                aligned
            })?;
        }
        Ok(())
    }
}
