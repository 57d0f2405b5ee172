//! Lets a score-only extension stop where it joins an earlier one.
//!
//! A noisy read has many ungapped HSPs along one alignment, and each is extended. Their fronts soon
//! become equal, and from then on so is everything that follows. So fronts are noted at fixed
//! places, with what came of them, and an extension that meets one of them takes that over.

use super::rays::{RayPair, WORD};
use super::{Half, MatchRun};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The logarithm of the progress from one checkpoint to the next.
const SPACING_BITS: u32 = 8;
const MOST_KNOWN: usize = 1 << 14;
/// Kernels measure every run that is longer than this, whatever the longest so far is.
const SHORT_RUN: MatchRun = MatchRun {
    query: 0,
    subject: 0,
    length: WORD as i32 - 1,
};

/// All that the rest of an extension depends on.
pub struct Front<'a> {
    pub cost: usize,
    pub score: i32,
    pub progress: i32,
    /// The diagonal of the first of the cells.
    pub low: i32,
    pub cells: &'a [i32],
    pub steps: (i32, i32),
    /// The best scores so far at the costs that later fronts are held against.
    pub bests: &'a [i32],
}

/// What came after a front. Its offsets count from `origin`.
#[derive(Clone, Copy)]
struct Sequel {
    origin: (i64, i64),
    /// The best end if that lies beyond the front, with its score less that of the front.
    end: Option<(i32, i32, i32)>,
    longest: MatchRun,
}

/// A checkpoint of the present extension, and the longest run since the one before.
struct Passed {
    key: Vec<i64>,
    cost: usize,
    score: i32,
    longest: MatchRun,
}

#[derive(Default)]
pub struct Checkpoints {
    /// The caller's numbers for the two sequences; none if nothing is noted.
    sequences: Option<(u32, u32)>,
    known: FxHashMap<Vec<i64>, Sequel>,
    passed: Vec<Passed>,
}

impl Checkpoints {
    pub fn set_sequences(&mut self, sequences: Option<(u32, u32)>) {
        let subject = |sequences: Option<(u32, u32)>| sequences.map(|(_, subject)| subject);
        if subject(sequences) != subject(self.sequences) || self.known.len() > MOST_KNOWN {
            self.known.clear();
        }
        self.sequences = sequences;
    }

    /// Whether a front that made this progress has crossed a checkpoint.
    #[inline(always)]
    pub fn is_due(&self, pair: &RayPair, progress: Range<i32>) -> bool {
        let place =
            |progress: i32| (pair.origin.0 + pair.origin.1 + i64::from(progress)) >> SPACING_BITS;
        self.sequences.is_some() && place(progress.start) < place(progress.end)
    }

    /// Says whether the front is a known one, and if so carries `best` on to the end.
    #[inline(never)]
    pub fn pass(
        &mut self,
        pair: &RayPair,
        front: Front,
        best: &mut Half,
        best_cost: &mut usize,
    ) -> bool {
        let (Some((query, _)), true) = (self.sequences, best.longest.length >= SHORT_RUN.length)
        else {
            return false;
        };
        let origin = pair.origin;
        let mut key = Vec::with_capacity(5 + front.cells.len() + front.bests.len());
        key.extend([
            query.into(),
            origin.0 + origin.1 + i64::from(front.progress),
            origin.0 - origin.1 + i64::from(front.low),
            front.steps.0.into(),
            front.steps.1.into(),
        ]);
        let place = |&cell: &i32| {
            if cell < 0 {
                i64::MIN
            } else {
                origin.1 + i64::from(cell)
            }
        };
        key.extend(front.cells.iter().map(place));
        key.extend(front.bests.iter().map(|best| i64::from(best - front.score)));
        let Some(sequel) = self.known.get(&key) else {
            self.passed.push(Passed {
                key,
                cost: front.cost,
                score: front.score,
                longest: std::mem::replace(&mut best.longest, SHORT_RUN),
            });
            return false;
        };
        let shift = (
            (sequel.origin.0 - origin.0) as i32,
            (sequel.origin.1 - origin.1) as i32,
        );
        if let Some((gain, query, subject)) = sequel.end {
            (best.score, best.query, best.subject) =
                (front.score + gain, query + shift.0, subject + shift.1);
            *best_cost = usize::MAX;
        }
        let run = sequel.longest;
        best.longest
            .consider(run.query + shift.0, run.subject + shift.1, run.length);
        true
    }

    /// Notes what came of each checkpoint passed, and gives `best` the longest run of them all.
    #[inline]
    pub fn finish(&mut self, pair: &RayPair, best: &mut Half, best_cost: usize) {
        while let Some(Passed {
            key,
            cost,
            score,
            longest,
        }) = self.passed.pop()
        {
            let sequel = Sequel {
                origin: pair.origin,
                end: (best_cost > cost).then_some((best.score - score, best.query, best.subject)),
                longest: std::mem::replace(&mut best.longest, longest),
            };
            let later = sequel.longest;
            best.longest
                .consider(later.query, later.subject, later.length);
            self.known.insert(key, sequel);
        }
    }
}
