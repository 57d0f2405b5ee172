//! Fronts for linear gap costs, where a mismatch and a gap letter each cost one difference.
//!
//! A diagonal is a query offset minus a subject offset; a front holds subject offsets.

use super::rays::{RayPair, WORD};
use super::{Half, MatchRun, Pruning, Scores, UNREACHED};
use crate::{Column, Path};
use fearless_simd::{Simd, i32x8, prelude::*};

const LANES: usize = 8;
/// Spare cells before a front, for the next one to read. As many follow it, and a vector more.
const MARGIN: usize = 2;

/// The diagonals that a front is computed on, and the progress that a live point needs.
#[derive(Clone, Copy)]
struct Task {
    low: i32,
    high: i32,
    least: i32,
}

/// What a front came to.
#[derive(Clone, Copy)]
struct Outcome {
    /// The diagonals that the next front builds on.
    low: i32,
    high: i32,
    /// The greatest sum of a point's offsets; 0 if none is live.
    progress: i32,
    query_ended: bool,
    subject_ended: bool,
}

#[derive(Default)]
pub struct Fronts {
    cells: Vec<i32>,
    used: usize,
    /// For each front, where its diagonal 0 would be in `cells`.
    zeros: Vec<isize>,
    best_by_cost: Vec<i32>,
}

impl Fronts {
    /// Without `simd`, every front takes the plain way.
    #[inline(always)]
    pub fn extend<S: Simd>(
        &mut self,
        simd: Option<S>,
        pair: &mut RayPair,
        start: Half,
        scores: Scores,
        xdrop: i32,
        path: Option<&mut Path>,
    ) -> Half {
        let scale = scores.scale();
        let difference = (scores.reward - scores.penalty) * scale;
        let pruning = Pruning::new(scores.reward * scale / 2, difference, xdrop);
        self.begin(start);
        let (mut best, mut best_cost) = (start, 0);
        let mut last = Outcome {
            low: 0,
            high: 0,
            progress: start.query + start.subject,
            query_ended: false,
            subject_ended: false,
        };
        // A sequence's end stops the growth of the fronts on its side.
        let (mut low_step, mut high_step) = (1, 1);
        while last.low <= last.high {
            let cost = self.best_by_cost.len();
            let task = Task {
                low: (last.low - low_step).max(pair.band.0),
                high: (last.high + high_step).min(pair.band.1),
                least: pruning.least_progress(&self.best_by_cost),
            };
            // Near the ends, no later front may be able to equal the best.
            let most = (2 * i64::from(pair.query_length) - i64::from(task.low))
                .min(2 * i64::from(pair.subject_length) + i64::from(task.high));
            if path.is_some()
                && most * i64::from(pruning.half_match)
                    < i64::from(best.score + difference * cost as i32)
            {
                break;
            }
            let clear_of_ends = pair.load(last.progress + 2, (task.low, task.high));
            let (before, front) = self.open_front(task, path.is_some());
            let longest = &mut best.longest;
            let quickly = match simd {
                Some(simd) if clear_of_ends => advance(simd, pair, task, before, front, longest),
                _ => None,
            };
            last = quickly.unwrap_or_else(|| advance_plainly(pair, task, before, front, longest));
            low_step &= i32::from(!last.subject_ended);
            high_step &= i32::from(!last.query_ended);

            let score = pruning.score(last.progress, cost);
            if score >= best.score {
                let leader = leader(simd, front, task.low, last.progress);
                (best.score, best_cost) = (score, cost);
                best.subject = (last.progress - leader) / 2;
                best.query = best.subject + leader;
            }
            self.best_by_cost.push(best.score);
        }
        if let Some(path) = path {
            self.walk_back(best, best_cost, path);
        }
        best
    }

    fn begin(&mut self, start: Half) {
        self.used = 0;
        let first = self.allot(1);
        self.cells[first] = start.subject;
        self.zeros.clear();
        self.zeros.push(first as isize);
        self.best_by_cost.clear();
        self.best_by_cost.push(start.score);
    }

    /// Makes room for a front, and returns its first cell.
    #[inline(always)]
    fn allot(&mut self, width: usize) -> usize {
        let first = self.used + MARGIN;
        self.used = first + width + MARGIN + LANES;
        if self.used > self.cells.len() {
            self.cells.resize(self.used + (1 << 12), UNREACHED);
        }
        first
    }

    /// Adds a front. Also returns the one before, from one diagonal lower on; of that, only the
    /// cells strictly inside the new range are left live.
    #[inline(always)]
    fn open_front(&mut self, task: Task, keep: bool) -> (&[i32], &mut [i32]) {
        const KEPT_ANYWAY: usize = 1 << 12;
        let width = (task.high - task.low + 1) as usize;
        let zero = self.zeros[self.zeros.len() - 1];
        let mut from = (zero + task.low as isize - 1) as usize;
        if !keep && self.used > KEPT_ANYWAY {
            self.cells.copy_within(from..self.used, 0);
            self.zeros.clear();
            (from, self.used) = (0, self.used - from);
        }
        let first = self.allot(width);
        self.zeros.push(first as isize - task.low as isize);
        let (old, new) = self.cells.split_at_mut(first);
        let padded = width.next_multiple_of(LANES);
        let before = &mut old[from..from + padded + 2];
        before[..2].fill(UNREACHED);
        before[width..width + 2].fill(UNREACHED);
        (before, &mut new[..padded])
    }

    fn walk_back(&self, end: Half, cost: usize, path: &mut Path) {
        let (mut diagonal, mut subject) = ((end.query - end.subject) as isize, end.subject);
        for zero in self.zeros[..cost].iter().rev() {
            let [below, same, above] =
                [-1, 0, 1].map(|step| self.cells[(zero + diagonal + step) as usize]);
            if below > same.max(above) {
                path.push(Column::Pair, (subject - below) as usize);
                path.push(Column::QueryOnly, 1);
                (diagonal, subject) = (diagonal - 1, below);
            } else if same > above {
                path.push(Column::Pair, (subject - same) as usize);
                subject = same;
            } else {
                path.push(Column::Pair, (subject - above - 1) as usize);
                path.push(Column::SubjectOnly, 1);
                (diagonal, subject) = (diagonal + 1, above);
            }
        }
        path.push(Column::Pair, subject as usize);
    }
}

/// Computes a front one diagonal at a time.
#[inline(never)]
fn advance_plainly(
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
fn diagonals<S: Simd>(simd: S, low: i32) -> i32x8<S> {
    i32x8::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + low
}

/// Computes a front whose points all start more than a word from the ends, in three passes:
/// steps, matches, and the best. None if the front dies, or a long run of matches meets an end.
#[inline(always)]
fn advance<S: Simd>(
    simd: S,
    pair: &mut RayPair,
    task: Task,
    before: &[i32],
    front: &mut [i32],
    longest: &mut MatchRun,
) -> Option<Outcome> {
    let (mut first, mut past) = (usize::MAX, 0);
    let mut diagonal = diagonals(simd, task.low);
    for (index, cells) in front.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let from = &before[index * LANES..][..LANES + 2];
        let below = i32x8::from_slice(simd, &from[..LANES]);
        let same = i32x8::from_slice(simd, &from[1..=LANES]);
        let above = i32x8::from_slice(simd, &from[2..]);
        let subject = below.max(same.max(above) + 1);
        let live = subject.simd_gt(-1)
            & (subject + subject + diagonal).simd_gt(task.least - 1)
            & diagonal.simd_lt(task.high + 1);
        (live.select(subject, i32x8::splat(simd, UNREACHED))).store_slice(cells);
        let bits = live.to_bitmask();
        let (lowest, highest) = (bits.trailing_zeros(), 64 - bits.leading_zeros());
        first = first.min(if bits == 0 {
            first
        } else {
            index * LANES + lowest as usize
        });
        past = if bits == 0 {
            past
        } else {
            index * LANES + highest as usize
        };
        diagonal += LANES as i32;
    }

    let mut next = first;
    loop {
        let notable = (longest.length + 1).min(WORD as i32);
        let (cells, low) = (front.get_mut(next..past)?, task.low + next as i32);
        next += pair.follow_short_runs(cells, low, notable);
        if next == past {
            break;
        }
        let subject = front[next];
        let query = subject + task.low + next as i32;
        let length = pair.long_run(query, subject);
        if query + length == pair.query_length || subject + length == pair.subject_length {
            return None;
        }
        longest.consider(query, subject, length);
        front[next] += length;
        next += 1;
    }

    let (mut progress, mut diagonal) = (i32x8::splat(simd, 0), diagonals(simd, task.low));
    for cells in front.as_chunks::<LANES>().0 {
        let subject = i32x8::from_slice(simd, cells);
        progress = progress.max(subject + subject + diagonal);
        diagonal += LANES as i32;
    }
    Some(Outcome {
        low: task.low + first as i32,
        high: task.low + past as i32 - 1,
        progress: progress.reduce_max(),
        query_ended: false,
        subject_ended: false,
    })
}

/// The first diagonal of a front that has made this progress.
#[inline(always)]
fn leader<S: Simd>(simd: Option<S>, front: &[i32], low: i32, progress: i32) -> i32 {
    let Some(simd) = simd else {
        let leads = |&(subject, diagonal): &(&i32, i32)| 2 * subject + diagonal == progress;
        return (front.iter().zip(low..).find(leads)).map_or(low, |(_, diagonal)| diagonal);
    };
    let (mut first, mut diagonal) = (i32x8::splat(simd, i32::MAX), diagonals(simd, low));
    for cells in front.as_chunks::<LANES>().0 {
        let subject = i32x8::from_slice(simd, cells);
        let leads = (subject + subject + diagonal).simd_eq(progress);
        first = first.min(leads.select(diagonal, first));
        diagonal += LANES as i32;
    }
    first.reduce_min()
}
