//! How a search divides its memory. No result depends on it.
//!
//! A third goes to a batch of queries, a quarter to its alignments, and a quarter to the blocks of
//! the database that threads work on. The bytes for each item are measured, and rounded up.

use crate::{Finder, Plan, Program};
use karlin_db::Database;

const BYTES_PER_ALIGNMENT: usize = 256;
const BYTES_PER_SUBJECT_LETTER: usize = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    bytes: usize,
    /// Whether the database is too large to stay in memory, so that each pass reads it anew.
    pub streams: bool,
}

/// The most that one batch holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BatchSize {
    pub letters: usize,
    pub queries: usize,
}

impl Budget {
    pub const UNLIMITED: Self = Self {
        bytes: usize::MAX,
        streams: false,
    };

    pub fn new(bytes: u64, database: &Database) -> Self {
        Self {
            bytes: bytes.try_into().unwrap_or(usize::MAX),
            streams: database.mapped_bytes() > bytes / 2,
        }
    }

    /// Batches are as large as pays. Only DNA is searched faster than a disk reads, so only there
    /// do fewer passes over a streamed database repay more.
    pub fn batch(&self, plan: &Plan, alignments_per_query: usize, has_profiles: bool) -> BatchSize {
        let affordable = self.alignments();
        let (letters, bytes_per_letter, alignments, queries) = match plan.program {
            Program::Blastn if self.streams => (24 << 20, 40, affordable, usize::MAX),
            Program::Blastn => (8 << 20, 40, 1 << 19, usize::MAX),
            _ if has_profiles || plan.options.finder == Finder::Hybrid => {
                (1 << 18, 1024, affordable, 2_000)
            }
            _ => (1 << 19, 160, affordable, 4_000),
        };
        let alignments = alignments.min(affordable);
        BatchSize {
            letters: letters.min(self.bytes / 3 / bytes_per_letter),
            queries: (alignments / alignments_per_query.max(5)).clamp(16, queries),
        }
    }

    pub fn alignments(&self) -> usize {
        self.bytes / 4 / BYTES_PER_ALIGNMENT
    }

    /// The most letters of the database that one thread takes at once, but for a longer subject.
    pub fn block_letters(&self) -> usize {
        (self.bytes / 4 / rayon::current_num_threads() / BYTES_PER_SUBJECT_LETTER).max(1 << 16)
    }
}
