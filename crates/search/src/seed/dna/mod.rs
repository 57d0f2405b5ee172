//! Finds the ungapped HSPs of `blastn`. The subject is scanned as it is packed: its words are
//! looked up in an index of the batch, exact prefilters drop most hits, and the rule judges the
//! rest.

pub mod banded_prefilter;
mod filtering;
pub mod flank_filter;
pub mod index;
pub mod indexing;
pub mod keys;
pub mod repeats;
pub mod rule;
pub mod second_hits;
pub mod strides;
#[cfg(test)]
mod tests;
pub mod ungapped;
pub mod word;

use super::seeder::Seeder;
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::prepare::frames::unmasked;
use crate::prepare::packed::{Bases, Grid, PackedBatch, Point};
use crate::runtime::stages::{Stage, Stages};
use banded_prefilter::BandedPrefilter;
use fearless_simd::{Simd, dispatch};
use flank_filter::{FlankFilter, Flanks, ScoreLimits};
use index::{CHUNK, Index, Lists};
use keys::Keys;
use repeats::RepeatGuard;
use rule::{DnaRule, HspEnds, SubjectStretch};
use second_hits::SecondHitFilter;

use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// The letters of a batch that one index lists. Only a longer context is ever cut.
const SLICE: usize = 1 << 24;
/// A batch with more slices than this has them indexed a few at a time, anew for each block.
const RESIDENT_SLICES: usize = 3;
/// A subject is cut into at most this many pieces, of at least this many bases.
const MOST_PIECES: usize = 128;
const SHORTEST_PIECE: usize = 1 << 18;

pub(crate) struct DnaSeeder<'a> {
    batch: &'a Batch<'a>,
    packed: PackedBatch,
    rule: DnaRule<'a>,
    keys: Keys,
    flank_filter: Option<FlankFilter>,
    second_hits: Option<SecondHitFilter>,
    slices: Vec<Range<usize>>,
    /// The index of each slice, or of none.
    indexes: Vec<Index>,
}

/// The HSPs whose words start in one range of a frame are found together.
struct Piece {
    subject_frame: usize,
    starts: Range<usize>,
}

#[derive(Default)]
struct Lookup {
    keys: Vec<u32>,
    lists: Lists,
    flanks: Flanks,
    hits: Vec<Point>,
    flags: Vec<bool>,
    hit_count: usize,
}

#[derive(Default)]
struct Scratch {
    lookup: Lookup,
    ends: HspEnds,
    guard: RepeatGuard,
    hsps: Vec<UngappedHsp>,
}

impl<'a> DnaSeeder<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        let rule = DnaRule::new(batch);
        let letters = batch.letters.len().min(SLICE);
        let keys = Keys::new(&rule.word, letters, batch.totals.stored_letters);
        Self::with_keys(batch, rule, keys)
    }

    fn with_keys(batch: &'a Batch<'a>, rule: DnaRule<'a>, keys: Keys) -> Self {
        let packed = PackedBatch::new(batch);
        let slices = slices(batch);
        let resident = if slices.len() <= RESIDENT_SLICES {
            &slices[..]
        } else {
            &[]
        };

        let cutoffs = || batch.contexts.iter().map(|context| &context.cutoffs);
        let cutoff = cutoffs().map(|cutoffs| cutoffs.ungapped).min().unwrap_or(0);
        let xdrop = cutoffs()
            .map(|cutoffs| cutoffs.xdrop_ungapped)
            .max()
            .unwrap_or(0);
        let limits = ScoreLimits {
            reward: rule.scorer.reward,
            penalty: rule.scorer.penalty,
            // With hits on different diagonals, the score without gaps is no guide.
            cutoff: if rule.off_diagonals == 0 { cutoff } else { 0 },
            xdrop,
        };
        let flank_filter = || FlankFilter::new(rule.word.length, &keys, limits);
        Self {
            batch,
            flank_filter: rule.word.is_exact().then(flank_filter),
            second_hits: SecondHitFilter::new(&rule.word, rule.window),
            indexes: index_each(batch, &packed, resident, &keys),
            packed,
            rule,
            keys,
            slices,
        }
    }

    fn grid<'g>(&'g self, subject: &'g [u8]) -> Grid<'g> {
        Grid {
            query: self.packed.bases(),
            marks: self.packed.marks(),
            subject: Bases(subject),
        }
    }

    fn indexes_for_each_block(&self) -> bool {
        self.indexes.len() < self.slices.len()
    }

    /// The HSPs of the rule, before the banded prefilter.
    pub fn all_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let pieces = pieces(block);
        let letters: usize = pieces.iter().map(|piece| piece.starts.len()).sum();
        let group = (pieces.len() * SHORTEST_PIECE / letters.max(1)).max(1);
        let search_with = |indexes: &[Index]| {
            let groups = |index| pieces.par_chunks(group).map(move |pieces| (index, pieces));
            let jobs = indexes.par_iter().flat_map(groups);
            let lists = jobs.map(|(index, pieces)| self.search_group(block, pieces, index, stages));
            lists.collect::<Vec<_>>().concat()
        };
        if !self.indexes_for_each_block() {
            return search_with(&self.indexes);
        }
        let (mut hsps, at_once) = (
            Vec::new(),
            RESIDENT_SLICES.min(rayon::current_num_threads()),
        );
        for slices in self.slices.chunks(at_once) {
            hsps.extend(search_with(&index_each(
                self.batch,
                &self.packed,
                slices,
                &self.keys,
            )));
        }
        hsps
    }

    fn search_group(
        &self,
        block: &Block,
        pieces: &[Piece],
        index: &Index,
        stages: &Stages,
    ) -> Vec<UngappedHsp> {
        let (start, mut scratch) = (Instant::now(), Scratch::default());
        for piece in pieces {
            dispatch!(self.batch.plan.level, simd => self.search(simd, block, piece, index, &mut scratch));
            scratch.guard.end_piece();
        }
        let (hits, found) = (scratch.lookup.hit_count, scratch.hsps.len());
        let letters = pieces.iter().map(|piece| piece.starts.len()).sum();
        stages.add(Stage::Seed, start, letters, hits);
        // Its time is part of the seeding.
        stages.add(Stage::Ungapped, Instant::now(), hits, found);
        scratch.hsps
    }

    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        piece: &Piece,
        index: &Index,
        scratch: &mut Scratch,
    ) {
        let subject_frame = &block.frames[piece.subject_frame];
        let grid = self.grid(&block.subjects[subject_frame.subject].bases);
        let hard = self.batch.plan.options.subject_hard_mask.is_some();
        scratch.ends.clear();
        for seedable in unmasked(&subject_frame.masks, subject_frame.range.len()) {
            let starts = piece.starts.start.max(seedable.start)..piece.starts.end.min(seedable.end);
            if !starts.is_empty() {
                let subject_stretch = SubjectStretch {
                    grid,
                    subject_frame: piece.subject_frame,
                    bounds: if hard {
                        seedable.clone()
                    } else {
                        subject_frame.range.clone()
                    },
                    seedable,
                };
                let Scratch {
                    lookup,
                    ends,
                    guard,
                    hsps,
                } = scratch;
                self.scan(
                    simd,
                    &subject_stretch,
                    starts,
                    index,
                    lookup,
                    #[inline(always)]
                    |hit| {
                        if guard.allows(hit)
                            && let Some(hsp) = self.rule.judge(&subject_stretch, hit, ends)
                        {
                            guard.count(&hsp, self.batch);
                            hsps.push(hsp);
                        }
                    },
                );
            }
        }
    }

    /// Hands `take` the word hits that start in `starts` and pass the prefilters.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        subject_stretch: &SubjectStretch,
        starts: Range<usize>,
        index: &Index,
        lookup: &mut Lookup,
        mut take: impl FnMut(Point),
    ) {
        let Lookup {
            keys,
            lists,
            flanks,
            hits,
            flags,
            hit_count,
        } = lookup;
        let (step, doubling) = (self.keys.subject_step, self.keys.doubling());
        let past_last_key = (subject_stretch.seedable.end + 1).saturating_sub(self.keys.span);
        let end = past_last_key.min(starts.end + self.keys.period() - 1);
        for first in (starts.start.next_multiple_of(step)..end).step_by(CHUNK * step) {
            let positions = first..end.min(first + CHUNK * step);
            let subject = subject_stretch.grid.subject;
            let position_of = |ordinal: u32| first + (ordinal as usize >> doubling) * step;
            if let Some(bytes) = self.keys.as_byte_pairs(subject, &positions) {
                index.find_pairs(simd, bytes, lists);
            } else {
                self.keys.read(subject, positions, step, keys);
                let fetch = |ordinal: usize| subject.prefetch(first + (CHUNK + ordinal) * step);
                index.find(simd, keys, lists, fetch);
            }
            if let Some(filter) = &self.flank_filter {
                for ordinal in lists.found() {
                    filter.note(subject, ordinal, position_of(ordinal), flanks);
                }
            }
            index.list(
                lists,
                #[inline(always)]
                |positions, ordinals| {
                    *hit_count += positions.len();
                    let point = |index: usize| Point {
                        query: positions[index] as usize,
                        subject: position_of(ordinals[index]),
                    };
                    hits.clear();
                    if let Some(filter) = &self.flank_filter {
                        let keep = |index| hits.push(point(index));
                        filter.test(simd, &self.packed, (positions, ordinals), flanks, keep);
                    } else {
                        hits.extend((0..positions.len()).map(point));
                    }
                    self.filter_hits(subject_stretch, &starts, hits, flags);
                    hits.iter().copied().for_each(&mut take);
                },
            );
        }
    }
}

impl Seeder for DnaSeeder<'_> {
    fn block_size(&self) -> usize {
        if self.indexes_for_each_block() {
            return 1 << 28;
        }
        // Every query may have HSPs in every subject.
        ((1 << 30) / self.batch.queries.len().max(1)).clamp(1 << 14, 1 << 22)
    }

    fn can_screen(&self) -> bool {
        self.indexes.len() == 1
    }

    /// The bytes beyond a subject's ends can only lengthen a run or raise a prefilter's bound, so no
    /// hit is lost. A run may then start in one subject and hold a word of the next.
    fn screen(&self, packed: &[u8], most: usize) -> Option<Vec<Range<usize>>> {
        const STEP: usize = 1 << 16;
        let (grid, length) = (self.grid(packed), 4 * packed.len());
        let whole = SubjectStretch {
            grid,
            subject_frame: 0,
            seedable: 0..length,
            bounds: 0..length,
        };
        let (mut lookup, mut found) = (Lookup::default(), Vec::new());
        for start in (0..length).step_by(STEP) {
            let note = |hit: Point| {
                if found.len() > most {
                    return;
                }
                // A template's hit lies within its subject.
                let mut end = hit;
                while self.rule.word.is_exact()
                    && let matches @ 1.. = grid.run_at(end)
                {
                    end = end.ahead(matches);
                }
                found.push(hit.subject / 4..end.subject / 4 + 1);
            };
            let starts = start..length.min(start + STEP);
            dispatch!(self.batch.plan.level, simd => self.scan(simd, &whole, starts, &self.indexes[0], &mut lookup, note));
            // Going by the share so far, a screen that would not pay ends early.
            if found.len() > most.min(most * (start + 8 * STEP) / length) {
                return None;
            }
        }
        Some(found)
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let hsps = self.all_hsps(block, stages);
        if !BandedPrefilter::suits(&self.batch.plan.options) {
            return hsps;
        }
        let prefilter = BandedPrefilter {
            batch: self.batch,
            query: self.packed.bases(),
            block,
            scores: self.batch.plan.dna_scores(),
        };
        let passing = |hsps: &[UngappedHsp]| {
            let (start, kept) = (Instant::now(), prefilter.passing(hsps));
            stages.add(Stage::Gapped, start, 0, 0);
            kept
        };
        hsps.par_chunks(1 << 12).flat_map_iter(passing).collect()
    }
}

fn index_each(
    batch: &Batch,
    packed: &PackedBatch,
    slices: &[Range<usize>],
    keys: &Keys,
) -> Vec<Index> {
    let index =
        |slice: &Range<usize>| indexing::index(batch.plan.level, packed, slice.clone(), keys);
    slices.par_iter().map(index).collect()
}

/// Ranges of the batch's letters; a context is cut only at fixed distances from its start.
fn slices(batch: &Batch) -> Vec<Range<usize>> {
    let mut slices: Vec<Range<usize>> = Vec::new();
    for context in &batch.contexts {
        for start in context.range.clone().step_by(SLICE) {
            let end = context.range.end.min(start + SLICE);
            match slices.last_mut() {
                Some(last) if end - last.start <= SLICE => last.end = end,
                _ => slices.push(start..end),
            }
        }
    }
    slices
}

/// The cuts depend on the subject alone.
fn pieces(block: &Block) -> Vec<Piece> {
    let cut = |(subject_frame, length): (usize, usize)| {
        let size = SHORTEST_PIECE.max(length.div_ceil(MOST_PIECES));
        (0..length).step_by(size).map(move |start| Piece {
            subject_frame,
            starts: start..length.min(start + size),
        })
    };
    let lengths = block
        .frames
        .iter()
        .map(|subject_frame| subject_frame.range.len());
    lengths.enumerate().flat_map(cut).collect()
}
