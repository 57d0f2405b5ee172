//! The order of extension. A pair's HSPs are taken best first, and one that lies inside a better
//! alignment is dropped unextended. In repeats the result depends on that order, so it is BLAST+'s.

use super::cover::Cover;
use super::gapped::GappedExtension;
use crate::pair::{Alignment, Pair, UngappedHsp};
use crate::runtime::pool::Pool;
use rayon::prelude::*;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;

/// The preliminary alignments of a pair, best first.
pub(crate) fn extend_score_only<M: GappedExtension>(
    method: &M,
    pair: &Pair,
    worker: &mut M::Worker,
) -> Vec<Alignment> {
    let (mut preliminaries, mut hsps) = (Vec::new(), Cow::from(pair.hsps));
    let is_mirrored = method.is_mirrored();
    let group = |hsp: &UngappedHsp| (hsp.subject_frame, is_mirrored.then_some(hsp.context));
    if is_mirrored {
        (hsps.to_mut()).sort_by_key(|hsp| (group(hsp), Reverse(hsp.score), hsp.query_start));
    }
    for hsps in hsps.chunk_by(|one, other| group(one) == group(other)) {
        let preliminary = |hsp: &mut Alignment, worker: &mut M::Worker| {
            method.score_only(pair, hsp, worker);
            hsp.score >= pair.context(hsp).cutoffs.gapped
        };
        let hsp = |index: usize| {
            hsps.get(index + 2).inspect(|later| {
                pair.block
                    .prefetch(later.subject_frame, later.subject_start)
            });
            Alignment::from(&hsps[index])
        };
        let mut found = extend_each(method, pair, (hsps.len(), hsp), worker, preliminary);
        // The best alignment never gives way.
        if let Some(best) = found.iter_mut().min_by_key(|one| Reverse(one.score)) {
            best.one_hit = false;
        }
        drop_common_ends(&mut found);
        match preliminaries.is_empty() {
            true => preliminaries = found,
            false => preliminaries.append(&mut found),
        }
    }
    preliminaries.sort_by_key(Alignment::rank);
    preliminaries
}

/// Goes through alignments, best first, and hands `keep` each that none of those kept
/// so far covers, with its index and that cover.
fn keep_uncovered(
    pair: &Pair,
    alignments: impl ExactSizeIterator<Item = Alignment>,
    separation: Option<usize>,
    mut keep: impl FnMut(usize, &mut Alignment, &Cover) -> bool,
) -> Vec<Alignment> {
    let (mut cover, count) = (Cover::new(separation), alignments.len());
    let mut kept = Vec::with_capacity(count.min(4));
    for (index, mut alignment) in alignments.enumerate() {
        if !cover.covers(pair, &alignment) && keep(index, &mut alignment, &cover) {
            if index + 1 < count && !alignment.is_rejected {
                cover.add(pair, &alignment);
            }
            kept.push(alignment);
        }
    }
    kept
}

/// Traces each preliminary HSP that no better alignment covers; `trace` says whether to keep it.
pub(crate) fn trace_each(
    pair: &Pair,
    preliminaries: Vec<Alignment>,
    separation: Option<usize>,
    mut trace: impl FnMut(&mut Alignment) -> bool,
) -> Vec<Alignment> {
    keep_uncovered(
        pair,
        preliminaries.into_iter(),
        separation,
        |_, preliminary, _| trace(preliminary),
    )
}

/// As [`trace_each`] over `item(0)` to `item(count - 1)`, for an `extend` that depends on its
/// alignment alone. Where there are many, all threads extend those next in line, on the guess
/// that they stay uncovered. A wrong guess wastes work but does not change the result.
pub(crate) fn extend_each<M: GappedExtension>(
    method: &M,
    pair: &Pair,
    (count, item): (usize, impl Fn(usize) -> Alignment + Sync),
    worker: &mut M::Worker,
    extend: impl Fn(&mut Alignment, &mut M::Worker) -> bool + Sync,
) -> Vec<Alignment> {
    const FEWEST_SHARED: usize = 512;
    const LONGEST_GUESS: usize = 4096;
    let shared = count >= FEWEST_SHARED && rayon::current_num_threads() > 1;
    let helpers = Pool::default();
    let mut ready: VecDeque<(usize, bool, Alignment)> = VecDeque::new();
    let (mut guessed, mut used) = (1, 0);
    let keep = |index: usize, alignment: &mut Alignment, cover: &Cover| {
        while ready.pop_front_if(|(guess, ..)| *guess < index).is_some() {}
        if shared && ready.is_empty() {
            let guessed_well = 4 * used >= 3 * guessed;
            guessed = if guessed_well {
                2 * guessed
            } else {
                guessed / 2
            }
            .clamp(1, LONGEST_GUESS);
            used = 0;
            let open = |&index: &usize| !cover.covers(pair, &item(index));
            let next: Vec<_> = (index..count).filter(open).take(guessed).collect();
            let chunk = next.len().div_ceil(4 * rayon::current_num_threads());
            let extend_chunk = |indices: &[usize]| {
                let extend_all = |worker: &mut M::Worker| {
                    let one = |&index: &usize| {
                        let mut alignment = item(index);
                        (index, extend(&mut alignment, worker), alignment)
                    };
                    indices.iter().map(one).collect::<Vec<_>>()
                };
                helpers.with(|| method.worker(), extend_all)
            };
            ready.par_extend(next.par_chunks(chunk).flat_map_iter(extend_chunk));
        }
        let Some((_, kept, extended)) = ready.pop_front_if(|(guess, ..)| *guess == index) else {
            return extend(alignment, worker);
        };
        (*alignment, used) = (extended, used + 1);
        kept
    };
    keep_uncovered(pair, (0..count).map(&item), method.separation(), keep)
}

/// Keeps the best of the alignments of a context that start at one pair of letters, and then of
/// those that end at one.
pub(crate) fn drop_common_ends(alignments: &mut Vec<Alignment>) {
    alignments.sort_by_key(|one| {
        (
            one.context,
            one.start(),
            one.one_hit,
            Reverse((one.score, one.end())),
        )
    });
    alignments.dedup_by_key(|one| (one.context, one.start()));
    alignments.sort_by_key(|one| {
        (
            one.context,
            one.end(),
            one.one_hit,
            Reverse((one.score, one.start())),
        )
    });
    alignments.dedup_by_key(|one| (one.context, one.end()));
}

/// Sorts best first, and drops each alignment that a better one covers.
pub(crate) fn drop_covered(
    pair: &Pair,
    mut alignments: Vec<Alignment>,
    separation: Option<usize>,
) -> Vec<Alignment> {
    alignments.sort_by_key(Alignment::rank);
    trace_each(pair, alignments, separation, |_| true)
}
