//! Refuses a long tandem repeat that both sequences hold. It aligns at every shift of its unit, so
//! its alignments grow with the square of its length.

use crate::batch::Batch;
use crate::method::Seed;
use karlin_core::{Error, Result};
use rustc_hash::FxHashMap;

/// Seeds of this length count towards the limit.
const LONG_SEED: u32 = 256;
/// How much longer than a query strand its long seeds in one piece of a subject may be together.
const MOST_LETTERS: usize = 500_000_000;

#[derive(Default)]
pub(super) struct RepeatGuard {
    letters_by_context: FxHashMap<u32, usize>,
    /// A context that has passed the limit.
    culprit: Option<usize>,
}

impl RepeatGuard {
    #[inline]
    pub fn count(&mut self, seed: &Seed, batch: &Batch) {
        if seed.length >= LONG_SEED {
            let letters = self.letters_by_context.entry(seed.context).or_default();
            *letters += seed.length as usize;
            if *letters > MOST_LETTERS + batch.contexts[seed.context as usize].range.len() {
                self.culprit = Some(seed.context as usize);
            }
        }
    }

    pub fn is_tripped(&self) -> bool {
        self.culprit.is_some()
    }

    pub fn end_piece(&mut self, batch: &Batch) -> Result<()> {
        self.letters_by_context.clear();
        let Some(context) = self.culprit else {
            return Ok(());
        };
        let query = batch.queries[batch.contexts[context].query].record.id();
        Err(Error::input(format!(
            "query '{query}' shares a long repeat with a subject, which aligns over more than {} \
             million bases; mask it with -dust yes, or in lower case with -lcase_masking",
            MOST_LETTERS / 1_000_000
        )))
    }
}
