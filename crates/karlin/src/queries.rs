//! The queries of a search, as they arrive.
//!
//! A search takes its queries in large batches, since each batch costs a pass over the database.
//! But a program that writes queries to a pipe may wait for their answers before it writes more.
//! So a batch also ends where such a pipe pauses. The output does not depend on the batches.

use crate::input::Records;
use crate::threads::variable;
use karlin_core::input::Gauge;
use karlin_core::{Record, Result};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A pipe that is silent for less than this is only slow.
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The lengths of the queries are judged by their first records, up to either of these limits.
const JUDGED_LETTERS: u64 = 10_000_000;
const JUDGED_RECORDS: usize = 100_000;

/// What the choice of a task needs to know of the queries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lengths {
    pub longest: usize,
    pub total: u64,
    /// Whether these are all the queries, and not only the first.
    pub are_all: bool,
}

impl Lengths {
    pub fn add(&mut self, length: usize) {
        self.longest = self.longest.max(length);
        self.total += length as u64;
    }

    /// Reads the first records, and measures them.
    pub fn read_ahead(
        mut records: impl Iterator<Item = Result<Record>>,
    ) -> Result<(Self, Vec<Record>)> {
        let (mut lengths, mut first) = (Self::default(), Vec::new());
        while lengths.total < JUDGED_LETTERS
            && first.len() < JUDGED_RECORDS
            && let Some(record) = records.next().transpose()?
        {
            lengths.add(record.residues.len());
            first.push(record);
        }
        lengths.are_all = lengths.total < JUDGED_LETTERS && first.len() < JUDGED_RECORDS;
        Ok((lengths, first))
    }
}

pub struct QueryStream {
    records: Records,
    ahead: VecDeque<Record>,
    intake: Arc<Intake>,
    paused_at: Option<Instant>,
    /// BLAST+'s `BATCH_SIZE`: a pipe that has sent this many letters is not waited for at all.
    batch_letters: usize,
}

/// The letters that have been read, from which another thread can tell how many there are in all.
pub struct Intake {
    gauge: Gauge,
    letters: AtomicU64,
    has_ended: AtomicBool,
}

impl Intake {
    pub fn new(gauge: Gauge) -> Arc<Self> {
        Arc::new(Self {
            gauge,
            letters: AtomicU64::new(0),
            has_ended: AtomicBool::new(false),
        })
    }

    /// Counts what a reader gave.
    pub fn count(&self, next: Option<Result<Record>>) -> Option<Result<Record>> {
        match &next {
            Some(Ok(one)) => _ = self.letters.fetch_add(one.residues.len() as u64, Relaxed),
            _ => self.has_ended.store(true, Relaxed),
        }
        next
    }

    /// What share `letters` are of all. Of a pipe, that is known only once it has ended.
    pub fn share(&self, letters: f64) -> Option<f64> {
        let read = match self.has_ended.load(Relaxed) {
            true => 1.0,
            false => self.gauge.share()?,
        };
        Some(letters * read / self.letters.load(Relaxed).max(1) as f64)
    }
}

impl QueryStream {
    pub fn new(records: Records) -> Self {
        Self {
            intake: Intake::new(records.gauge()),
            records,
            ahead: VecDeque::new(),
            paused_at: None,
            batch_letters: variable("BATCH_SIZE").unwrap_or(usize::MAX),
        }
    }

    pub fn intake(&self) -> Arc<Intake> {
        self.intake.clone()
    }

    /// Measures the first queries, which stay to be searched.
    pub fn read_ahead(&mut self) -> Result<Lengths> {
        let (lengths, first) = Lengths::read_ahead(std::iter::from_fn(|| self.read()))?;
        self.ahead.extend(first);
        Ok(lengths)
    }

    /// Reads all the queries, which stay to be searched.
    pub fn read_all(&mut self) -> Result<impl Iterator<Item = &Record>> {
        while let Some(record) = self.read() {
            self.ahead.push_back(record?);
        }
        Ok(self.ahead.iter())
    }

    /// The queries up to the next pause, or to the end.
    pub fn until_pause(&mut self) -> impl Iterator<Item = Result<Record>> {
        // The longer the last batch took, the more it pays to wait for a larger one.
        let last_batch = self.paused_at.take().map(|time| time.elapsed());
        let patience = (last_batch.unwrap_or_default() / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let (mut count, mut letters) = (0, 0);
        std::iter::from_fn(move || {
            let is_enough = letters >= self.batch_letters;
            let patience = if is_enough { Duration::ZERO } else { patience };
            if count > 0 && self.ahead.is_empty() && self.records.is_stalled(patience) {
                self.paused_at = Some(Instant::now());
                return None;
            }
            let next = self.ahead.pop_front().map(Ok).or_else(|| self.read())?;
            count += 1;
            letters += next.as_ref().map_or(0, |record| record.residues.len());
            Some(next)
        })
    }

    /// Whether [`Self::until_pause`] stopped before the end.
    pub fn is_paused(&self) -> bool {
        self.paused_at.is_some()
    }

    fn read(&mut self) -> Option<Result<Record>> {
        self.intake.count(self.records.next())
    }
}
