//! From hits of spaced words to gap-free segments. Both sequences are recoded, so that one
//! comparison of vectors checks the word and counts the like letters round it.

use super::hits::PackedHit;
use super::words::{CLASS_SIZE, WordRule, Words, span};
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::runtime::cache::{LOOKAHEAD, prefetch};
use crate::seed::protein::diagonal::is_unmasked;
use crate::seed::protein::pieces::Locator;
use crate::seed::xdrop::xdrop_ungapped;
use crate::tuning::{self, RAPID_WINDOW_BEFORE as BEFORE};
use fearless_simd::{Simd, prelude::*, u8x64};
use karlin_core::alphabet::protein;
use karlin_core::scoring::FORBIDDEN;
use rustc_hash::FxHashMap;

const WINDOW: usize = 64;
/// Recoded letters are below this.
const RECODED: usize = 64;

/// Two positions whose words may be equal.
#[derive(Clone, Copy)]
struct WordHit {
    query: u32,
    subject: u32,
}

/// A gap-free alignment, in positions of the batch and the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Segment {
    pub query: u32,
    pub subject: u32,
    pub length: u32,
    pub score: i32,
}

/// The scores and cutoffs of the extension, which all contexts share.
pub(super) struct UngappedRule {
    scores: Box<[[i16; RECODED]; RECODED]>,
    xdrop: i32,
    /// The lowest of the contexts' cutoffs.
    cutoff: i32,
    least_likeness: u32,
}

impl UngappedRule {
    pub fn new(batch: &Batch, words: &WordRule) -> Self {
        let mut scores = Box::new([[FORBIDDEN; RECODED]; RECODED]);
        let letters = || 0..protein::LETTERS.len();
        for (a, b) in letters().flat_map(|a| letters().map(move |b| (a, b))) {
            let [row, column] = [a, b].map(|letter| usize::from(words.code(letter as u8)));
            scores[row][column] = batch.plan.matrix.rows[a][b];
        }
        let cutoffs = || batch.contexts.iter().map(|context| &context.cutoffs);
        Self {
            scores,
            xdrop: cutoffs().next().map_or(0, |one| one.xdrop_ungapped),
            cutoff: cutoffs().map(|one| one.ungapped).min().unwrap_or(0),
            least_likeness: tuning::RAPID_WINDOW_LIKENESS.get() as u32,
        }
    }
}

/// Extends the hits of one block. A hit inside the last segment of its diagonal is passed over.
pub(super) struct UngappedExtension<'a> {
    rule: &'a UngappedRule,
    queries: &'a [u8],
    subjects: &'a [u8],
    block: &'a Block<'a>,
    pub frames: Locator,
    has_masks: bool,
    /// For each diagonal, the query position at which its last segment ends.
    ends: FxHashMap<u32, u32>,
    /// The furthest of those ends. Once the hits have passed it, all can be forgotten.
    furthest: u32,
    pub segments: Vec<Segment>,
}

impl<'a> UngappedExtension<'a> {
    pub fn new(
        rule: &'a UngappedRule,
        queries: &'a [u8],
        subjects: &'a [u8],
        block: &'a Block<'a>,
    ) -> Self {
        Self {
            rule,
            queries,
            subjects,
            block,
            frames: Locator::new(block.frames.iter().map(|frame| frame.range.clone())),
            has_masks: block.frames.iter().any(|frame| !frame.masks.is_empty()),
            ends: FxHashMap::default(),
            furthest: 0,
            segments: Vec::new(),
        }
    }

    /// Extends hits that are in the order of their query positions. The subject's `words` start
    /// at `first` in the block.
    #[inline(always)]
    pub fn extend_all<S: Simd>(
        &mut self,
        simd: S,
        rule: &WordRule,
        (words, first): (&Words, usize),
        hits: &[PackedHit],
    ) {
        self.furthest = 0;
        for (index, packed) in hits.iter().enumerate() {
            if let Some(later) = hits.get(index + LOOKAHEAD) {
                let (query, (position, shape)) = (later.query() as usize, later.word());
                prefetch(self.queries, query + WINDOW - BEFORE);
                prefetch(self.queries, query - BEFORE);
                prefetch(self.subjects, first + position + WINDOW - BEFORE);
                prefetch(self.subjects, first + position - BEFORE);
                prefetch(&words.weights[shape], position);
            }
            let (query, (position, shape)) = (packed.query(), packed.word());
            let subject = (first + position) as u32;
            let is_passed = query < self.furthest
                && (self.ends.get(&query.wrapping_sub(subject))).is_some_and(|&end| query < end);
            if !is_passed {
                let (hit, columns) = (
                    WordHit { query, subject },
                    words.columns(rule, shape, position),
                );
                if self.is_alike(simd, hit, columns) && !self.is_masked(hit, columns) {
                    self.extend(hit);
                }
            }
        }
    }

    /// Whether the words are equal, and the window round them is more alike than chance makes it.
    /// A pair of one class counts 1 and an equal pair 2, where a random pair counts about a fifth.
    #[inline(always)]
    fn is_alike<S: Simd>(&self, simd: S, hit: WordHit, columns: u16) -> bool {
        let query = u8x64::from_slice(simd, &self.queries[hit.query as usize - BEFORE..][..WINDOW]);
        let subject = &self.subjects[hit.subject as usize - BEFORE..][..WINDOW];
        let subject = u8x64::from_slice(simd, subject);
        let borders = query.min(subject).simd_eq(0).to_bitmask();
        let (before, after) = (borders % (1 << BEFORE), borders >> BEFORE << BEFORE);
        let first = u64::BITS - before.leading_zeros();
        let inside = after.wrapping_sub(1) & !after & u64::MAX << first;
        let difference = query ^ subject;
        let alike = (difference & !(CLASS_SIZE - 1)).simd_eq(0).to_bitmask() & inside;
        let equal = difference.simd_eq(0).to_bitmask() & inside;
        let likeness = alike.count_ones() + equal.count_ones();
        (u64::from(columns) << BEFORE & !alike == 0)
            & (5 * likeness >= 5 * self.rule.least_likeness + inside.count_ones())
    }

    #[inline(always)]
    fn is_masked(&self, hit: WordHit, columns: u16) -> bool {
        let word = hit.subject as usize..hit.subject as usize + span(columns);
        self.has_masks && !is_unmasked(&self.block.frames[self.frames.index(word.start)], word)
    }

    #[inline(never)]
    fn extend(&mut self, hit: WordHit) {
        let (scores, xdrop) = (&*self.rule.scores, self.rule.xdrop);
        let score = |(&query, &subject): (&u8, &u8)| {
            scores[usize::from(query) % RECODED][usize::from(subject) % RECODED].into()
        };
        let query = self.queries.split_at(hit.query as usize);
        let subject = self.subjects.split_at(hit.subject as usize);
        // A border stops the extension however large the X-drop is.
        let xdrop = xdrop.min(-i32::from(FORBIDDEN));
        let leftwards = query.0.iter().rev().zip(subject.0.iter().rev());
        let (left, score_left, _) = xdrop_ungapped(leftwards.map(score), 0, xdrop, i32::MIN);
        let rightwards = query.1.iter().zip(subject.1).map(score);
        let (right, score, _) = xdrop_ungapped(rightwards, score_left, xdrop, i32::MIN);

        if hit.query >= self.furthest {
            self.ends.clear();
        }
        let end = hit.query + right as u32;
        self.ends.insert(hit.query.wrapping_sub(hit.subject), end);
        self.furthest = self.furthest.max(end);
        if score >= self.rule.cutoff {
            self.segments.push(Segment {
                query: hit.query - left as u32,
                subject: hit.subject - left as u32,
                length: (left + right) as u32,
                score,
            });
        }
    }
}
