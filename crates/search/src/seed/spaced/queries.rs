//! Lists the words of a batch for its index.

use super::index::{WordIndex, WordList};
use super::words::{WordRule, Words, hash, span};
use crate::prepare::batch::{Batch, Context};
use crate::tuning;
use fearless_simd::dispatch;
use karlin_core::alphabet::protein::STOP;
use rayon::prelude::*;
use std::ops::Range;

/// The words of about this many letters are listed at once.
const STRETCH: usize = 1 << 16;

/// `codes` are the batch's letters, recoded.
pub(super) fn index(batch: &Batch, rule: &WordRule, shape: usize, codes: &[u8]) -> WordIndex {
    let groups = (batch.contexts).par_chunks(1 + STRETCH * batch.contexts.len() / codes.len());
    let list = |(words, listed): &mut _, contexts| {
        list_words(batch, rule, shape, (contexts, codes), words, listed)
    };
    let lists: Vec<_> = groups.map_init(Default::default, list).collect();
    WordIndex::new(&lists, codes.len())
}

/// The words of one shape in some neighbouring contexts. `words` and `listed` are memory to reuse.
fn list_words(
    batch: &Batch,
    rule: &WordRule,
    shape: usize,
    (contexts, codes): (&[Context], &[u8]),
    words: &mut Words,
    listed: &mut Vec<(u32, u32)>,
) -> WordList {
    let (first, end) = (
        contexts[0].range.start,
        contexts[contexts.len() - 1].range.end,
    );
    words.load(batch.plan.level, rule, &codes[first..], end - first);
    listed.resize(end - first + 1, (0, 0));
    let mut count = 0;
    dispatch!(batch.plan.level, _simd => {
            for stretch in contexts.iter().flat_map(|context| seedable(batch, context)) {
                // The standard letters from each position on, up to the first that is not.
                let mut room = 0;
                for position in stretch.rev() {
                    room = (room + 1) * usize::from(rule.is_standard(codes[position]));
                    let key = words.key(rule, shape, position - first);
    let columns = words.columns(rule, shape, position - first);
                    listed[count] = (hash(key), position as u32);
                    count += usize::from((span(columns) <= room) & rule.is_complex(key));
                }
            }
        });
    WordList::new(&listed[..count])
}

/// The stretches of the batch in which a context has words. In a translated frame, these lie
/// between stops that are far enough apart.
fn seedable<'a>(batch: &'a Batch, context: &'a Context) -> impl Iterator<Item = Range<usize>> {
    let is_translated = batch.plan.program.translates_query();
    let shortest = match is_translated {
        true => context
            .range
            .len()
            .min(tuning::RAPID_TRANSLATED_ORF_CODONS.get() as usize),
        false => 0,
    };
    let mut next = 0;
    let open = batch.letters[context.range.clone()].split(|&letter| letter == STOP);
    let open = open.map(move |letters| {
        next += letters.len() + 1;
        next - letters.len() - 1..next - 1
    });
    open.filter(move |open| open.len() >= shortest)
        .flat_map(|open| {
            let first = (context.seedable).partition_point(|part| part.end <= open.start);
            let parts = context.seedable[first..].iter();
            let start = context.range.start;
            (parts.take_while(move |part| part.start < open.end))
                .map(move |part| start + part.start.max(open.start)..start + part.end.min(open.end))
        })
}
