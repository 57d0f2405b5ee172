//! What enters and leaves each stage, and the time that it takes.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    Prepare,
    Screen,
    Read,
    Seed,
    Ungapped,
    Gather,
    Bound,
    Gapped,
    Trace,
    Rank,
    Report,
}

/// Each stage's name, and what goes in and comes out, in the order of [`Stage`].
const LABELS: [[&str; 3]; 11] = [
    ["prepare", "queries", "batches"],
    ["screen", "subjects", "subjects"],
    ["read", "subjects", "letters"],
    ["seed", "letters", "word hits"],
    ["ungapped", "word hits", "HSPs"],
    ["gather", "HSPs", "pairs"],
    ["bound", "pairs", "pairs"],
    ["gapped", "pairs", "pairs"],
    ["traceback", "pairs", "pairs"],
    ["rank", "pairs", "pairs"],
    ["report", "queries", "alignments"],
];

/// The counters of a search; displays as a table. Times are summed over threads.
#[derive(Debug, Default)]
pub struct Stages {
    counters: [[AtomicU64; 3]; LABELS.len()],
    /// The bytes of stored sequence that all passes have read.
    bytes: AtomicU64,
}

impl Stages {
    pub(crate) fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Relaxed);
    }

    /// Books the work of a search that was a part of this one.
    pub(crate) fn absorb(&self, part: &Self) {
        let pairs = (self.counters.iter().flatten()).zip(part.counters.iter().flatten());
        for (counter, amount) in pairs.chain([(&self.bytes, &part.bytes)]) {
            counter.fetch_add(amount.load(Relaxed), Relaxed);
        }
    }

    /// Books a piece of work that began at `start`.
    pub(crate) fn add(&self, stage: Stage, start: Instant, entered: usize, left: usize) {
        let amounts = [
            entered as u64,
            left as u64,
            start.elapsed().as_nanos() as u64,
        ];
        for (counter, amount) in self.counters[stage as usize].iter().zip(amounts) {
            counter.fetch_add(amount, Relaxed);
        }
    }
}

impl fmt::Display for Stages {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{:10}{:>13}{:>25}{:>20}",
            "stage", "in", "out", "seconds"
        )?;
        for ([name, input, output], counters) in LABELS.iter().zip(&self.counters) {
            let [entered, left, nanoseconds] = counters.each_ref().map(|count| count.load(Relaxed));
            let seconds = nanoseconds as f64 / 1e9;
            write!(
                out,
                "\n{name:10}{entered:13} {input:11}{left:13} {output:11}{seconds:8.3}"
            )?;
        }
        let passes = self.counters[Stage::Prepare as usize][1].load(Relaxed);
        write!(
            out,
            "\npasses {passes}, bytes read {}",
            self.bytes.load(Relaxed)
        )
    }
}
