//! Refuses a query for a long tandem repeat that a subject holds too. Such a repeat aligns at every
//! shift of its unit, so its alignments grow with the square of its length.

use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::packed::Point;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// HSPs of this length count towards the limit.
const LONG_HSP: u32 = 256;
/// How much longer than a query strand its long HSPs in one piece of a subject may be together.
const MOST_LETTERS: usize = 500_000_000;

#[derive(Default)]
pub(super) struct RepeatGuard {
    letters_by_context: FxHashMap<u32, usize>,
    /// Where the strands that were found to be refused lie in the batch.
    refused: Vec<Range<usize>>,
}

impl RepeatGuard {
    #[inline]
    pub fn count(&mut self, hsp: &UngappedHsp, batch: &Batch) {
        if hsp.length >= LONG_HSP {
            let context = &batch.contexts[hsp.context as usize];
            let query = &batch.queries[context.query];
            let letters = self.letters_by_context.entry(hsp.context).or_default();
            *letters += hsp.length as usize;
            if *letters > MOST_LETTERS + context.range.len() {
                query.refuse_repeat(MOST_LETTERS);
            }
            if query.refusal.get().is_some() {
                self.refused.push(context.range.clone());
            }
        }
    }

    #[inline(always)]
    pub fn allows(&self, hit: Point) -> bool {
        !self.refused.iter().any(|range| range.contains(&hit.query))
    }

    pub fn end_piece(&mut self) {
        self.letters_by_context.clear();
    }
}
