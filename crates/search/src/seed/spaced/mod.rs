//! The seeder of the rapid tasks. The [spaced words](words) of a large batch are
//! [indexed](index), and the database streams past them, so it needs no index of its own.
//!
//! Reading a large batch at random costs far more than any arithmetic here. So the words of many
//! subjects are looked up in the order of the index, and their [hits] are extended in the order
//! of the queries.

pub mod chance;
mod hits;
mod index;
mod queries;
#[cfg(test)]
mod tests;
mod ungapped;
mod words;

use super::protein::pieces::Locator;
use super::seeder::Seeder;
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::runtime::cache::HugePageArray;
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use fearless_simd::{Level, dispatch};
use hits::{CACHED_BUCKETS, Hits};
use index::WordIndex;
use rayon::prelude::*;
use std::time::Instant;
use ungapped::{Segment, UngappedExtension, UngappedRule};
use words::{SHAPES, WordRule, Words, hash};

const BLOCK_LETTERS: usize = 1 << 21;
/// The letters of the first job, before it is known how many hits a letter gives.
const FIRST_JOB: usize = 1 << 17;
/// A job should have about as many hits as its block has letters, but no fewer than this.
const FEWEST_HITS: usize = 1 << 16;

pub(crate) struct SpacedSeeder {
    level: Level,
    rule: WordRule,
    ungapped: UngappedRule,
    /// The batch's letters, recoded.
    codes: HugePageArray<u8>,
    indexes: [WordIndex; SHAPES],
    is_binned: bool,
    /// The most hits that a job should have.
    job_hits: usize,
    contexts: Locator,
    /// The start and the cutoff of each context. The contexts themselves are far larger.
    starts_and_cutoffs: Vec<(u32, i32)>,
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    codes: HugePageArray<u8>,
    words: Words,
    hits: Hits,
    /// The subject letters that the next job should take.
    job_letters: Option<usize>,
}

impl SpacedSeeder {
    pub fn new(batch: &Batch) -> Self {
        const CHUNK: usize = 1 << 16;
        let (level, rule) = (batch.plan.level, WordRule::new(batch.plan.program));
        let mut codes = HugePageArray::zeroed(batch.letters.len());
        (batch
            .letters
            .par_chunks(CHUNK)
            .zip(codes.par_chunks_mut(CHUNK)))
        .for_each(|(letters, codes)| rule.recode(level, letters, codes));
        let indexes = std::array::from_fn(|shape| queries::index(batch, &rule, shape, &codes));
        let contexts = || batch.contexts.iter();
        Self {
            level,
            is_binned: indexes[0].filter.len() > CACHED_BUCKETS,
            job_hits: BLOCK_LETTERS,
            indexes,
            ungapped: UngappedRule::new(batch, &rule),
            contexts: Locator::new(contexts().map(|context| context.range.clone())),
            starts_and_cutoffs: contexts()
                .map(|context| (context.range.start as u32, context.cutoffs.ungapped))
                .collect(),
            rule,
            codes,
            scratch: Pool::default(),
        }
    }

    /// Lists the hits of the words at the first `count` positions; none if there is no room.
    #[inline(always)]
    fn find_hits(&self, words: &Words, count: usize, hits: &mut Hits) -> Option<()> {
        for (number, index) in self.indexes.iter().enumerate() {
            let shape = &self.rule.shapes[number];
            let packed = words.packed[..count + 7].array_windows();
            let word = |(position, (packed, &weight)): (usize, _)| {
                [
                    hash(shape.key(packed, weight)),
                    (position * SHAPES + number) as u32,
                ]
            };
            let words = packed.zip(&words.weights[number][..count]).enumerate();
            hits.add(index, words.map(word), self.is_binned)?;
        }
        Some(())
    }

    /// Searches a block in jobs of whole subjects, whose size follows the hits of the last. It gives
    /// up once there are over `most` segments.
    fn search(
        &self,
        block: &Block,
        most: usize,
        scratch: &mut Scratch,
        stages: &Stages,
    ) -> Option<Vec<UngappedHsp>> {
        let (words, hits) = (&mut scratch.words, &mut scratch.hits);
        let job_letters = scratch.job_letters.get_or_insert(FIRST_JOB);
        let codes = scratch.codes.reuse(block.letters.len());
        self.rule.recode(self.level, &block.letters, codes);
        let mut extension = UngappedExtension::new(&self.ungapped, &self.codes, codes, block);
        let wanted = self.job_hits.min(codes.len().max(FEWEST_HITS));
        let (mut rest, mut room) = (&block.frames[..], 3 * wanted);
        while let Some(frame) = rest.first() {
            let (start, first) = (Instant::now(), frame.range.start);
            let fitting = rest.partition_point(|frame| frame.range.end - first <= *job_letters);
            let (job, later) = rest.split_at(fitting.max(1));
            let count = job[job.len() - 1].range.end - first;
            words.load(self.level, &self.rule, &codes[first..], count);
            hits.clear(room);
            if dispatch!(self.level, _simd => self.find_hits(words, count, hits)).is_none() {
                match job.len() {
                    1 => room *= 4,
                    _ => *job_letters = count / 4,
                }
                continue;
            }
            let hits = hits.in_order(self.indexes[0].position_bits);
            stages.add(Stage::Seed, start, count, hits.len());

            let start = Instant::now();
            dispatch!(self.level, simd => extension.extend_all(simd, &self.rule, (words, first), hits));
            stages.add(Stage::Ungapped, start, hits.len(), 0);
            *job_letters = (count + 1).saturating_mul(wanted) / (hits.len() + 1);
            rest = later;
            if extension.segments.len() > most {
                return None;
            }
        }
        let (start, segments) = (Instant::now(), extension.segments.iter());
        let hsps = segments.filter_map(|segment| self.place(block, &extension.frames, segment));
        let hsps: Vec<_> = hsps.collect();
        stages.add(Stage::Ungapped, start, 0, hsps.len());
        Some(hsps)
    }

    /// A segment as an HSP, if it reaches its context's cutoff.
    fn place(&self, block: &Block, frames: &Locator, segment: &Segment) -> Option<UngappedHsp> {
        let context = self.contexts.index(segment.query as usize);
        let (start, cutoff) = self.starts_and_cutoffs[context];
        let frame = frames.index(segment.subject as usize);
        (segment.score >= cutoff).then(|| UngappedHsp {
            subject_frame: frame as u32,
            context: context as u32,
            query_start: segment.query - start,
            subject_start: segment.subject - block.frames[frame].range.start as u32,
            length: segment.length,
            score: segment.score,
            word: segment.query - start,
            one_hit: false,
        })
    }
}

impl Seeder for SpacedSeeder {
    fn block_size(&self) -> usize {
        BLOCK_LETTERS
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        self.at_most(usize::MAX, block, stages).unwrap_or_default()
    }

    fn at_most(&self, most: usize, block: &Block, stages: &Stages) -> Option<Vec<UngappedHsp>> {
        let search = |scratch: &mut _| self.search(block, most, scratch, stages);
        self.scratch.with(Scratch::default, search)
    }
}
