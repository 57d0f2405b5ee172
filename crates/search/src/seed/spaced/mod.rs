//! The seeder of the rapid tasks. The [spaced words](words) of a large batch are
//! [indexed](index), and the database streams past them, so it needs no index of its own.
//!
//! Nearly every step waits for memory. Each therefore runs over a list, and asks early for what
//! later items of the list will need.

mod index;
mod ungapped;
pub mod words;

use super::protein::pieces::Locator;
use super::seeder::Seeder;
use crate::pair::UngappedHsp;
use crate::prepare::batch::{Batch, Context, PADDING};
use crate::prepare::block::Block;
use crate::runtime::cache::{HugePageArray, LOOKAHEAD, prefetch};
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use crate::tuning;
use fearless_simd::{Simd, dispatch};
use index::{Lookup, WordIndex, WordList};
use karlin_core::alphabet::protein::STOP;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;
use ungapped::{Segment, UngappedExtension, UngappedRule, WordHit};
use words::{SHAPES, WordRule, Words, hash, span};

const BLOCK_LETTERS: usize = 1 << 20;
/// The letters whose words are listed at once.
const STRETCH: usize = 1 << 16;
/// Words are looked up, and hits extended, in lists of this many.
const LIST: usize = 1 << 10;

pub(crate) struct SpacedSeeder<'a> {
    batch: &'a Batch<'a>,
    rule: WordRule,
    ungapped: UngappedRule,
    /// The batch's letters, recoded.
    codes: HugePageArray<u8>,
    indexes: [WordIndex; SHAPES],
    contexts: Locator,
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    codes: HugePageArray<u8>,
    words: Words,
    /// For each position, a bit for each shape whose word passes the filter.
    passed: Vec<u8>,
}

/// A word of a subject that passed the filter.
struct SubjectWord {
    position: u32,
    hash: u32,
    columns: u16,
    shape: u8,
}

impl<'a> SpacedSeeder<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let (rule, letters) = (WordRule::new(batch.plan.program), batch.letters.len());
        let mut codes = HugePageArray::zeroed(letters);
        (batch
            .letters
            .par_chunks(STRETCH)
            .zip(codes.par_chunks_mut(STRETCH)))
        .for_each(|(letters, codes)| rule.recode(batch.plan.level, letters, codes));
        let index = |shape| {
            let groups = (batch.contexts).par_chunks(1 + STRETCH * batch.contexts.len() / letters);
            let list = |(words, listed): &mut _, contexts| {
                list_words(batch, &rule, shape, (contexts, &codes), words, listed)
            };
            let lists: Vec<_> = groups.map_init(Default::default, list).collect();
            WordIndex::new(&lists, letters)
        };
        Self {
            batch,
            indexes: std::array::from_fn(index),
            ungapped: UngappedRule::new(batch, &rule),
            contexts: Locator::new(batch.contexts.iter().map(|context| context.range.clone())),
            rule,
            codes,
            scratch: Pool::default(),
        }
    }

    /// Marks the words that some query may have.
    #[inline(always)]
    fn filter(&self, words: &Words, passed: &mut [u8]) {
        const AHEAD: usize = 32;
        let count = passed.len();
        for (number, index) in self.indexes.iter().enumerate() {
            let (index, shape) = (index.lookup(), &self.rule.shapes[number]);
            let packed = words.packed[..count + 7].array_windows();
            let mut hashes =
                (packed.zip(&words.weights[number][..count])).map(|(packed, &weight)| {
                    let hash = hash(shape.key(packed, weight));
                    index.prefetch_filter(hash);
                    hash
                });
            let mut waiting: [_; AHEAD] = std::array::from_fn(|_| hashes.next().unwrap_or(0));
            for (position, passed) in passed.iter_mut().enumerate() {
                let later = hashes.next().unwrap_or(0);
                let hash = std::mem::replace(&mut waiting[position % AHEAD], later);
                *passed |= u8::from(index.may_hold(hash)) << number;
            }
        }
    }

    /// Extends the hits of the marked words, of which the first is at `first` in the block.
    /// Returns their number.
    #[inline(always)]
    fn look_up<S: Simd>(
        &self,
        simd: S,
        (words, passed, first): (&Words, &[u8], usize),
        extension: &mut UngappedExtension,
    ) -> usize {
        let indexes = self.indexes.each_ref().map(WordIndex::lookup);
        let (mut listed, mut count) = (Vec::with_capacity(2 * LIST), 0);
        let groups = passed.as_chunks().0;
        for (group, bytes) in groups.iter().enumerate() {
            let mut bits = u64::from_le_bytes(*bytes);
            while bits != 0 {
                let bit = bits.trailing_zeros() as usize;
                let (position, shape) = (8 * group + bit / 8, bit % 8);
                let (key, columns) = words.word(&self.rule, shape, position);
                indexes[shape].prefetch_bucket(hash(key));
                listed.push(SubjectWord {
                    position: (first + position) as u32,
                    hash: hash(key),
                    columns,
                    shape: shape as u8,
                });
                bits &= bits - 1;
            }
            if listed.len() >= LIST || group + 1 == groups.len() {
                count += extend_hits(simd, &indexes, &listed, extension);
                listed.clear();
            }
        }
        count
    }

    /// The segments that reach their context's cutoff, as HSPs.
    fn place(&self, block: &Block, extension: &UngappedExtension) -> Vec<UngappedHsp> {
        let (contexts, segments) = (&self.batch.contexts, &extension.segments);
        let locate = |segment: &Segment| self.contexts.index(segment.query as usize);
        let indices: Vec<_> = segments.iter().map(locate).collect();
        let place = |(number, segment): (usize, &Segment)| {
            if let Some(&later) = indices.get(number + LOOKAHEAD) {
                contexts[later].prefetch();
            }
            let context = &contexts[indices[number]];
            let frame = extension.frames.index(segment.subject as usize);
            let query_start = segment.query - context.range.start as u32;
            (segment.score >= context.cutoffs.ungapped).then(|| UngappedHsp {
                subject_frame: frame as u32,
                context: indices[number] as u32,
                query_start,
                subject_start: segment.subject - block.frames[frame].range.start as u32,
                length: segment.length,
                score: segment.score,
                word: query_start,
                one_hit: false,
            })
        };
        segments.iter().enumerate().filter_map(place).collect()
    }

    fn search(&self, block: &Block, scratch: &mut Scratch, stages: &Stages) -> Vec<UngappedHsp> {
        let (level, end) = (self.batch.plan.level, block.letters.len() - PADDING);
        let (words, passed) = (&mut scratch.words, &mut scratch.passed);
        let codes = scratch.codes.reuse(block.letters.len());
        self.rule.recode(level, &block.letters, codes);
        let mut extension = UngappedExtension::new(&self.ungapped, &self.codes, codes, block);
        for first in (PADDING..end).step_by(STRETCH) {
            let (start, count) = (Instant::now(), STRETCH.min(end - first));
            words.load(level, &self.rule, &codes[first..], count);
            passed.clear();
            passed.resize(count.next_multiple_of(8), 0);
            dispatch!(level, _simd => self.filter(words, &mut passed[..count]));
            stages.add(Stage::Seed, start, count, 0);

            let (start, marked) = (Instant::now(), (&*words, &passed[..], first));
            let hits = dispatch!(level, simd => self.look_up(simd, marked, &mut extension));
            stages.add(Stage::Seed, Instant::now(), 0, hits);
            stages.add(Stage::Ungapped, start, hits, 0);
        }
        let start = Instant::now();
        let hsps = self.place(block, &extension);
        stages.add(Stage::Ungapped, start, 0, hsps.len());
        hsps
    }
}

impl Seeder for SpacedSeeder<'_> {
    fn block_size(&self) -> usize {
        BLOCK_LETTERS
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let search = |scratch: &mut _| self.search(block, scratch, stages);
        self.scratch.with(Scratch::default, search)
    }
}

/// Lists the hits of some words and extends them. Returns their number.
#[inline(always)]
fn extend_hits<S: Simd>(
    simd: S,
    indexes: &[Lookup; SHAPES],
    words: &[SubjectWord],
    extension: &mut UngappedExtension,
) -> usize {
    let index_of = |word: &SubjectWord| &indexes[usize::from(word.shape)];
    let (mut hits, mut filled, mut count) = ([WordHit::default(); LIST], 0, 0);
    for (number, word) in words.iter().enumerate() {
        if let Some(later) = words.get(number + LOOKAHEAD) {
            let (index, bucket) = (index_of(later), index_of(later).bucket_entries(later.hash));
            prefetch(index.entries, bucket.start);
            prefetch(index.entries, bucket.end);
        }
        let index = index_of(word);
        for &entry in &index.entries[index.bucket_entries(word.hash)] {
            let (query, is_hit) = index.read(entry, word.hash);
            hits[filled % LIST] = WordHit {
                query,
                subject: word.position,
                columns: word.columns,
            };
            filled += usize::from(is_hit);
            if filled == LIST {
                extension.extend_all(simd, &hits);
                (filled, count) = (0, count + LIST);
            }
        }
    }
    extension.extend_all(simd, &hits[..filled]);
    count + filled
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
                let (key, columns) = words.word(rule, shape, position - first);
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
            .min(tuning::SHORTEST_SEEDED_ORF.get() as usize),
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
