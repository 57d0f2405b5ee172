//! How a search divides its memory. No result depends on it.
//!
//! A third goes to a batch of queries, a quarter to its alignments, and a quarter to the blocks of
//! the database that threads work on. The bytes for each item are generous estimates.

use super::Plan;
use super::options::{Finder, Options};
use super::task::Program;
use karlin_core::Result;
use karlin_db::Database;
use std::ops::Range;

/// The usual `-max_target_seqs`.
pub(crate) const FULL_LIST: usize = 500;
const BYTES_PER_ALIGNMENT: usize = 256;
const BYTES_PER_SUBJECT_LETTER: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    bytes: usize,
    /// Whether the database is too large to keep, so that each piece is released once it is read.
    pub is_streamed: bool,
}

/// The most that one batch holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BatchSize {
    letters: usize,
    queries: usize,
}

impl BatchSize {
    /// The next batch: at least one query, unless none is left.
    pub fn take<T>(
        self,
        queries: &mut impl Iterator<Item = Result<T>>,
        length: impl Fn(&T) -> usize,
    ) -> Result<Vec<T>> {
        let (mut batch, mut letters) = (Vec::new(), 0);
        while letters < self.letters.max(1)
            && batch.len() < self.queries
            && let Some(query) = queries.next().transpose()?
        {
            letters += length(&query);
            batch.push(query);
        }
        Ok(batch)
    }
}

impl Budget {
    pub const UNLIMITED: Self = Self {
        bytes: usize::MAX,
        is_streamed: false,
    };

    pub fn new(bytes: u64, database_bytes: u64) -> Self {
        Self {
            is_streamed: database_bytes > bytes / 2,
            bytes: bytes.try_into().unwrap_or(usize::MAX),
        }
    }

    /// Batches grow for as long as that saves time. Only DNA is searched faster than a disk reads, so only there
    /// do fewer passes over a streamed database repay more. A query is expected to have `usual`
    /// alignments, but after a run of queries without any, all may have a full list.
    pub fn batch(
        &self,
        plan: &Plan,
        subjects: usize,
        usual: usize,
        has_profiles: bool,
    ) -> BatchSize {
        let (letters, bytes_per_letter, queries) = match plan.program {
            Program::Blastn if self.is_streamed => (24 << 20, 40, usize::MAX),
            Program::Blastn => (8 << 20, 40, (1 << 19) / usual.max(5)),
            _ if has_profiles || plan.options.finder == Finder::Hybrid => (1 << 18, 1400, 2_000),
            // A pass costs as much for few queries as for many, and these keep the filter in the cache.
            _ if plan.options.task.is_rapid() => (1 << 24, 64, 1 << 17),
            // Words of four letters have many neighbours, until a batch has nearly all such words.
            _ if plan.indexes_long_words() => {
                let has_room_for_all = self.bytes >= 1 << 30;
                (1 << 21, if has_room_for_all { 240 } else { 2400 }, 16_000)
            }
            _ => (1 << 19, 160, 4_000),
        };
        let worst_case = usual.max(subjects.clamp(5, FULL_LIST));
        BatchSize {
            letters: letters.min(self.bytes / 3 / bytes_per_letter),
            queries: queries.min(self.alignments() / worst_case).max(16),
        }
    }

    /// A batch of queries for a target of profile HMMs. It is large, since each prepares all the
    /// models anew. A query is expected to meet some related families, and `-evalue` more by chance.
    pub fn batch_against_hmms(&self, options: &Options, models: usize) -> BatchSize {
        const RELATED: usize = 32;
        let expected = RELATED + options.evalue.min(models as f64) as usize;
        BatchSize {
            letters: (1 << 25).min(self.bytes / 3 / 8),
            queries: (self.alignments().min(1 << 22) / expected).max(16),
        }
    }

    pub fn release(&self, database: &Database, oids: Range<u32>) {
        if self.is_streamed {
            database.release(oids);
        }
    }

    pub fn alignments(&self) -> usize {
        self.bytes / 4 / BYTES_PER_ALIGNMENT
    }

    /// The ungapped HSPs that one thread may hold.
    pub fn hsps_per_block(&self) -> usize {
        (self.alignments() / rayon::current_num_threads()).clamp(1 << 14, 1 << 21)
    }

    /// The letters of the database that one thread takes at once, but for a longer subject: those
    /// `wanted`, unless memory is short or the database too small to give every thread some.
    pub fn block_letters(&self, wanted: usize, stored_letters: u64) -> usize {
        const SMALL_BLOCK: usize = 1 << 18;
        let threads = rayon::current_num_threads();
        let share = (stored_letters as usize / (2 * threads - 1)).max(SMALL_BLOCK.min(wanted / 8));
        let affordable = (self.bytes / 4 / threads / BYTES_PER_SUBJECT_LETTER).max(1 << 16);
        wanted.min(share + 1).min(affordable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::task::Task;

    #[test]
    fn queries_without_hits_do_not_raise_the_batch_past_the_budget() {
        let plan = Plan::new(Options::for_task(Task::Megablast)).unwrap();
        let budget = Budget::new(64 << 20, 0);
        let size = budget.batch(&plan, 500, 0, false);
        assert!(size.queries * 500 * BYTES_PER_ALIGNMENT <= budget.bytes / 4);
        let mut reads = std::iter::repeat_with(|| Ok(150));
        assert_eq!(
            size.take(&mut reads, |&length| length).unwrap().len(),
            size.queries
        );
    }
}
