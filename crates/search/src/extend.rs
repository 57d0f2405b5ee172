//! From a pair's seeds to its alignments: what is extended, and what is dropped as redundant.

use crate::cover::Cover;
use crate::method::{Alignment, Method, Pair, Seed};
use karlin_align::Path;
use std::cmp::Reverse;

/// The preliminary alignments of a pair, best first. `seeds` are in the order of [`seed_order`].
pub(crate) fn sketch_all<M: Method>(
    method: &M,
    pair: &Pair,
    seeds: &[Seed],
    worker: &mut M::Worker,
) -> Vec<Alignment> {
    let mut sketches = Vec::new();
    for seeds in seeds.chunk_by(|one, other| one.section == other.section) {
        let mut found = Vec::new();
        let mut cover = Cover::new(method.separation());
        for (index, seed) in seeds.iter().enumerate() {
            let mut alignment = Alignment::from(seed);
            if cover.covers(pair, &alignment) {
                continue;
            }
            method.sketch(pair, &mut alignment, worker);
            if alignment.score >= pair.context(&alignment).cutoffs.gapped {
                if index + 1 < seeds.len() {
                    cover.add(pair, &alignment);
                }
                found.push(alignment);
            }
        }
        drop_common_ends(&mut found);
        sketches.append(&mut found);
    }
    sketches.sort_by_key(Alignment::rank);
    sketches
}

/// By section, then best first.
pub(crate) fn seed_order(seed: &Seed) -> impl Ord + use<> {
    let place = (
        seed.subject_start,
        Reverse(seed.length),
        seed.context,
        seed.query_start,
    );
    (seed.section, Reverse(seed.score), place)
}

/// Traces each sketch that no better alignment covers; `trace` says whether to keep it.
pub(crate) fn trace_each(
    pair: &Pair,
    mut sketches: Vec<Alignment>,
    separation: Option<usize>,
    mut trace: impl FnMut(&mut Alignment) -> bool,
) -> Vec<Alignment> {
    let mut cover = Cover::new(separation);
    sketches.retain_mut(|alignment| {
        let kept = !cover.covers(pair, alignment) && trace(alignment);
        if kept {
            cover.add(pair, alignment);
        }
        kept
    });
    sketches
}

/// Keeps the best of the alignments of a context that start at one pair of letters, and then of
/// those that end at one.
pub(crate) fn drop_common_ends(alignments: &mut Vec<Alignment>) {
    alignments.sort_by_key(|one| (one.context, one.start(), Reverse((one.score, one.end()))));
    alignments.dedup_by_key(|one| (one.context, one.start()));
    alignments.sort_by_key(|one| (one.context, one.end(), Reverse((one.score, one.start()))));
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

/// Cuts a gap-free alignment down to its best stretch under the subject's true letters, and
/// says whether that still makes a seed.
pub(crate) fn trim_ungapped(pair: &Pair, alignment: &mut Alignment) -> bool {
    let (profile, subject) = pair.sides(alignment);
    let cutoff = pair.context(alignment).cutoffs.ungapped;
    let (query_start, subject_start) = alignment.start();
    let (mut sum, mut start, mut best, mut stretch) = (0, 0, 0, 0..0);
    for offset in 0..alignment.query.len() {
        sum += profile.score(query_start + offset, subject[subject_start + offset]);
        if sum < 0 {
            (sum, start) = (0, offset + 1);
        } else if sum > best {
            (best, stretch) = (sum, start..offset + 1);
        }
    }
    alignment.query = query_start + stretch.start..query_start + stretch.end;
    alignment.subject = subject_start + stretch.start..subject_start + stretch.end;
    alignment.path = Path::ungapped(stretch.len());
    alignment.score = best;
    best >= cutoff
}
