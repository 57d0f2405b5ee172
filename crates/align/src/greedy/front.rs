//! One front of a greedy extension with linear gap costs, from the front before it.

use super::rays::{RayPair, WORD, Window};
use super::{MatchRun, UNREACHED};
use fearless_simd::{Simd, prelude::*};
use std::hint::black_box;

/// A front is padded to a multiple of this.
pub const MOST_LANES: usize = 16;

/// The diagonals that a front is computed on, the progress that a live point needs, and the
/// most that any point has before its matches.
#[derive(Clone, Copy)]
pub struct Task {
    pub low: i32,
    pub high: i32,
    pub least: i32,
    pub most: i32,
}

/// What a front came to.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// The diagonals that the next front builds on.
    pub low: i32,
    pub high: i32,
    /// The greatest sum of a point's offsets; 0 if none is live.
    pub progress: i32,
    pub query_ended: bool,
    pub subject_ended: bool,
}

/// Computes a front one diagonal at a time.
#[inline(never)]
pub fn advance_plainly(
    pair: &mut RayPair,
    task: Task,
    before: &[i32],
    front: &mut [i32],
    longest: &mut MatchRun,
) -> Outcome {
    let mut outcome = Outcome {
        low: task.low,
        high: task.high,
        progress: 0,
        query_ended: false,
        subject_ended: false,
    };
    front.fill(UNREACHED);
    for ((cell, from), diagonal) in
        (front.iter_mut().zip(before.windows(3))).zip(task.low..=task.high)
    {
        let subject = from[0].max(from[1].max(from[2]) + 1);
        let query = subject + diagonal;
        let outside = query > pair.query_length || subject > pair.subject_length;
        if subject < 0 || query + subject < task.least || outside {
            outcome.low += i32::from(diagonal == outcome.low);
            continue;
        }
        outcome.high = diagonal;
        let length = pair.run(query, subject);
        longest.consider(query, subject, length);
        let (query, subject) = (query + length, subject + length);
        *cell = subject;
        outcome.progress = outcome.progress.max(query + subject);
        if subject == pair.subject_length {
            (outcome.low, outcome.subject_ended) = (diagonal + 1, true);
        }
        if query == pair.query_length {
            (outcome.high, outcome.query_ended) = (diagonal - 1, true);
        }
    }
    outcome
}

#[inline(always)]
fn diagonals<S: Simd>(simd: S, low: i32) -> S::i32s {
    S::i32s::from_fn(simd, |lane| lane as i32) + low
}

/// The cells of a front that its diagonals need, in whole vectors.
#[inline(always)]
fn used<S: Simd>(task: Task) -> usize {
    ((task.high - task.low + 1) as usize).next_multiple_of(S::i32s::LEN)
}

/// The letters from each of some offsets of a window on, two bits each and the first the lowest.
#[inline(always)]
fn letters<S: Simd>(simd: S, window: &Window, offsets: S::i32s) -> S::i32s {
    let (low, high) = window.bytes[..2 * S::u8s::LEN].split_at(S::u8s::LEN);
    let (low, high) = (
        S::u8s::from_slice(simd, low),
        S::u8s::from_slice(simd, high),
    );
    let first: S::u8s = ((offsets - window.start) >> 2).bitcast();
    let sources = first.swizzle_dyn_within_blocks(S::u8s::from_fn(simd, |byte| byte as u8 & 12))
        + S::u8s::from_fn(simd, |byte| byte as u8 & 3);
    low.concat_swizzle_dyn(high, sources).bitcast::<S::i32s>() >> ((offsets & 3) << 1)
}

/// The matches from each point on, up to a word, looked up in the vectors that hold both windows.
#[inline(always)]
fn runs_in_windows<S: Simd>(simd: S, windows: &[Window; 2], offsets: [S::i32s; 2]) -> S::i32s {
    let difference =
        letters(simd, &windows[0], offsets[0]) ^ letters(simd, &windows[1], offsets[1]);
    let difference = difference | 1 << (2 * WORD);
    // The exponent of the lowest bit is its place.
    let lowest: S::f32s = (difference & -difference).to_float();
    ((lowest.bitcast::<S::i32s>() >> 23) - 127) >> 1
}

/// The same for the first `count` points, which may lie anywhere.
#[inline(always)]
fn runs_one_by_one<S: Simd>(
    simd: S,
    pair: &RayPair,
    offsets: [S::i32s; 2],
    count: usize,
) -> S::i32s {
    let ((query, subject), mut runs) = (pair.words(), S::i32s::splat(simd, 0));
    let points = offsets[0].as_slice().iter().zip(offsets[1].as_slice());
    for (run, (&on_query, &on_subject)) in runs.as_mut_slice().iter_mut().zip(points).take(count) {
        *run = (query.at(on_query) ^ subject.at(on_subject)).trailing_zeros() as i32;
        // Without `black_box`, the compiler would gather these loads, which is slower.
        black_box(run);
    }
    runs >> 3
}

/// Computes a front whose points all start more than a word from the ends. No branch depends on a
/// point, but for the few with a notable run of matches. None if the front dies, or such a run
/// meets an end.
#[inline(always)]
pub fn advance<S: Simd>(
    simd: S,
    pair: &mut RayPair,
    task: Task,
    before: &[i32],
    front: &mut [i32],
    longest: &mut MatchRun,
) -> Option<Outcome> {
    let (lanes, unreached) = (S::i32s::LEN, S::i32s::splat(simd, UNREACHED));
    // The lowest live diagonal is kept negated, so that all three are maxima.
    let (mut low, mut high, mut progress) = (unreached, unreached, unreached);
    let mut furthest = 0;
    for (group, cells) in front[..used::<S>(task)].chunks_mut(64).enumerate() {
        let first = task.low + 64 * group as i32;
        let (notable, mut notables) = ((longest.length + 1).min(WORD as i32), 0);
        let last = task.high.min(first + 63);
        let is_near = pair.pack(task.least..task.most, (first, last), 2 * S::u8s::LEN);
        let windows = is_near.then(|| pair.windows(task.least, (first, last)));
        for (index, cells) in cells.chunks_exact_mut(lanes).enumerate() {
            let from = &before[64 * group + lanes * index..][..lanes + 2];
            let below = S::i32s::from_slice(simd, &from[..lanes]);
            let same = S::i32s::from_slice(simd, &from[1..=lanes]);
            let above = S::i32s::from_slice(simd, &from[2..]);
            let start = first + (lanes * index) as i32;
            let (stepped, diagonal) = (below.max(same.max(above) + 1), diagonals(simd, start));
            let live = (stepped + stepped + diagonal).simd_gt(task.least - 1)
                & diagonal.simd_lt(task.high + 1);
            let offsets = [stepped + diagonal, stepped];
            let runs = match &windows {
                Some(windows) => runs_in_windows(simd, windows, offsets),
                None => runs_one_by_one(simd, pair, offsets, (last + 1 - start) as usize),
            };
            let is_short = runs.simd_lt(notable);
            let moved = live.select(is_short.select(stepped + runs, stepped), unreached);
            moved.store_slice(cells);
            notables |= (live & !is_short).to_bitmask() << (lanes * index);
            low = low.max(live.select(-diagonal, unreached));
            high = high.max(live.select(diagonal, unreached));
            progress = progress.max(moved + moved + diagonal);
        }
        while notables != 0 {
            let lane = notables.trailing_zeros() as usize;
            let (query, subject) = (cells[lane] + first + lane as i32, cells[lane]);
            let length = pair.long_run(query, subject);
            if query + length == pair.query_length || subject + length == pair.subject_length {
                return None;
            }
            longest.consider(query, subject, length);
            cells[lane] += length;
            furthest = furthest.max(query + subject + 2 * length);
            notables &= notables - 1;
        }
    }
    let outcome = Outcome {
        low: -low.reduce_max(),
        high: high.reduce_max(),
        progress: progress.reduce_max().max(furthest),
        query_ended: false,
        subject_ended: false,
    };
    (outcome.low <= outcome.high).then_some(outcome)
}

/// The first diagonal of a front that has made this progress.
#[inline(always)]
pub fn leader<S: Simd>(simd: Option<S>, front: &[i32], task: Task, progress: i32) -> i32 {
    let Some(simd) = simd else {
        let leads = |&(subject, diagonal): &(&i32, i32)| 2 * subject + diagonal == progress;
        return (front.iter().zip(task.low..).find(leads))
            .map_or(task.low, |(_, diagonal)| diagonal);
    };
    let (mut first, mut diagonal) = (S::i32s::splat(simd, i32::MAX), diagonals(simd, task.low));
    for cells in front[..used::<S>(task)].chunks_exact(S::i32s::LEN) {
        let subject = S::i32s::from_slice(simd, cells);
        let leads = (subject + subject + diagonal).simd_eq(progress);
        first = first.min(leads.select(diagonal, first));
        diagonal += S::i32s::LEN as i32;
    }
    first.reduce_min()
}
