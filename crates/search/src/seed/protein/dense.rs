//! Finds the ungapped HSPs between repeats, where word hits are too many to list and sort. The hits
//! that pass the window test are marked in a bitmap with a row for each diagonal, which sorts them
//! at no cost. Most then lie inside an HSP, and are passed over without another test. The work goes
//! tile by tile, so memory stays fixed. The HSPs are those of a sorted list.

use super::join::{Join, Subjects};
use super::pieces::{PIECE, runs};
use super::rule::WordHit;
use super::ungapped::{DiagonalProgress, UngappedExtension};
use crate::pair::UngappedHsp;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The cells of one tile, and the query letters that it should have.
const TILE_CELLS: usize = 1 << 25;
const TILE_QUERIES: usize = 1 << 13;

/// The most letters in the HSPs between one piece of a query and one piece of a subject. That is
/// all the cells between two proteins of 46,000 letters, and the longest known has 45,212.
const MOST_LETTERS: usize = 1 << 31;

/// One bit for each pair of a query position and a subject position.
#[derive(Default)]
struct Tile {
    queries: Range<usize>,
    subjects: Range<usize>,
    /// The words of one diagonal, whose bits count along the shorter side.
    width: usize,
    bits: Vec<u64>,
}

impl Tile {
    /// Moves a tile whose marks have all been taken.
    fn place(&mut self, queries: Range<usize>, subjects: Range<usize>) {
        self.width = queries.len().min(subjects.len()).div_ceil(64);
        self.bits
            .resize(self.width * (queries.len() + subjects.len()), 0);
        (self.queries, self.subjects) = (queries, subjects);
    }

    fn counts_queries(&self) -> bool {
        self.queries.len() <= self.subjects.len()
    }

    #[inline]
    fn mark(&mut self, hit: WordHit) {
        let query = hit.query() - self.queries.start;
        let subject = hit.subject() - self.subjects.start;
        let row = subject + self.queries.len() - query;
        let column = if self.counts_queries() {
            query
        } else {
            subject
        };
        self.bits[row * self.width + column / 64] |= 1 << (column % 64);
    }

    /// Hands over the marked hits, in order along each diagonal, and clears them. `each` returns
    /// the query position before which it wants no more hits of that diagonal.
    fn take(&mut self, mut each: impl FnMut(WordHit) -> usize) {
        let (counts_queries, length) = (self.counts_queries(), self.queries.len());
        for (row, words) in self.bits.chunks_mut(self.width).enumerate() {
            let mut wanted = 0_usize;
            for (index, word) in words.iter_mut().enumerate() {
                let mut bits = std::mem::take(word);
                loop {
                    bits &= u64::MAX.unbounded_shl(wanted.saturating_sub(64 * index) as u32);
                    if bits == 0 {
                        break;
                    }
                    let column = 64 * index + bits.trailing_zeros() as usize;
                    let query = if counts_queries {
                        column
                    } else {
                        column + length - row
                    };
                    let subject = self.subjects.start + query + row - length;
                    let hit = WordHit::new(self.queries.start + query, subject);
                    wanted = column + each(hit).saturating_sub(hit.query()).max(1);
                }
            }
        }
    }
}

/// The HSPs between a page of the batch and some subjects. A query past the limit is refused.
pub(super) fn hsps(
    extension: &UngappedExtension,
    page: &Range<usize>,
    subjects: &Range<usize>,
) -> Vec<UngappedHsp> {
    let (batch, rule, letters) = (
        extension.batch,
        extension.rule,
        &extension.block.letters[..],
    );
    let on_page = |range: &Range<usize>| range.start.max(page.start)..range.end.min(page.end);
    let contexts = batch.contexts.iter().map(|context| on_page(&context.range));
    let (mut hsps, mut tile, mut loaded) = (Vec::new(), Tile::default(), Subjects::default());
    for queries in runs(contexts, TILE_QUERIES) {
        let join = Join::new(rule, queries.clone());
        let step = (TILE_CELLS / queries.len().max(TILE_QUERIES)).max(64);
        // A diagonal's progress is carried from tile to tile, in a ring that has room for all of one.
        let ring = (queries.len() + step).next_power_of_two();
        let mut diagonals = vec![DiagonalProgress::default(); ring];
        let mut letters_in_hsps = FxHashMap::<_, usize>::default();
        for start in subjects.clone().step_by(step) {
            let stretch = start..subjects.end.min(start + step);
            loaded.load(batch.plan.level, rule, letters, stretch.clone());
            tile.place(queries.clone(), stretch);
            join.pass_windows(batch.plan.level, rule, &loaded, &mut |passed| {
                passed.iter().for_each(|&hit| tile.mark(hit));
                true
            });
            tile.take(|hit| {
                let progress = &mut diagonals[hit.diagonal() as usize & (ring - 1)];
                if progress.has_passed(hit) {
                    return progress.extended as usize;
                }
                let context = extension.contexts.index(hit.query());
                let query = &batch.queries[batch.contexts[context].query];
                if query.refusal.get().is_some() || !rule.confirms(hit, letters) {
                    return 0;
                }
                let known = hsps.len();
                extension.extend(hit, progress, &mut hsps);
                for hsp in &hsps[known..] {
                    let place = (
                        context,
                        hsp.subject_frame,
                        hsp.subject_start as usize / PIECE,
                    );
                    let total = letters_in_hsps.entry(place).or_default();
                    *total += hsp.length as usize;
                    if *total > MOST_LETTERS {
                        query.refuse_repeat(MOST_LETTERS);
                    }
                }
                progress.extended as usize
            });
            let is_refused = |position| {
                let context = &batch.contexts[extension.contexts.index(position)];
                batch.queries[context.query].refusal.get().is_some()
            };
            if queries.clone().all(is_refused) {
                break;
            }
        }
    }
    hsps
}
