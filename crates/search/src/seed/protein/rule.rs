//! Which protein word hits are extended. Every way of finding them must agree with this file.
//!
//! A *word hit* is a word of the subject that scores at least the threshold against a word of the
//! query, or equals it. Nearly all are chance, so a hit must pass two prefilters. In the *window
//! test*, a gap-free segment through the word must come near the cutoff within a few columns, with
//! the subject read in [`Classes`]. In the *segment test*, the best of the wider [`Segments`] must
//! reach the cutoff with the true scores.

use super::classes::{CLASSES, ClassRow, Classes};
use super::reduced::ReducedAlphabet;
use super::segment::{Segments, Stretch};
use crate::plan::options::Composition;
use crate::prepare::batch::Batch;
use crate::runtime::cache::HugePageArray;
use crate::tuning::{self, WINDOW_FLANK};
use karlin_core::alphabet::{CODES, protein::GAP};
use karlin_core::scoring::Profile;
use std::f64::consts::LN_2;

/// Longer words are found through this many of their letters, or one fewer.
pub(super) const LONGEST_INDEXED: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct ProteinWord {
    pub size: usize,
    pub threshold: i32,
}

impl ProteinWord {
    /// Whether the words at these positions make a hit.
    #[inline(always)]
    pub fn hits(&self, profile: &Profile, query: usize, subject: &[u8]) -> bool {
        let (mut score, mut equal) = (0, true);
        for (offset, &letter) in subject[..self.size].iter().enumerate() {
            score += profile.score(query + offset, letter);
            equal &= profile.letters[query + offset] == letter;
        }
        equal | (score >= self.threshold)
    }

    /// The words to index: these, or their parts of `size` letters that score
    /// their share, as the best part of a hit nearly always does. However high the threshold, a
    /// word of equal classes is a hit, so a part never needs more than `most_per_letter`.
    fn indexed(self, size: usize, most_per_letter: f64) -> Self {
        if self.size <= size {
            return self;
        }
        let share = self.threshold.saturating_mul(size as i32) / self.size as i32;
        Self {
            size,
            threshold: share.min((most_per_letter * size as f64).round() as i32),
        }
    }
}

pub(super) struct ProteinRule<'a> {
    pub profile: Profile<'a>,
    /// The word that the user asked for, and the one that the finders look for.
    pub word: ProteinWord,
    pub indexed: ProteinWord,
    /// How the user's word is matched, if it is a long one.
    pub reduced: Option<ReducedAlphabet>,
    /// For each position of the batch, the score that a hit there needs in the window; 0 where no
    /// word may start.
    pub window_cutoffs: Vec<u8>,
    /// For each position of the batch, the score that a hit there needs in the segment test.
    pub segment_cutoffs: Vec<u8>,
    /// The edge bonus of the window, and that of the segment test, where it is never more than a
    /// third of the cutoff.
    pub window_edge_bonus: u8,
    segment_edge_bonus: u8,
    pub segments: Segments<'a>,
    pub classes: Classes,
    /// For each row of the profile; at least 256, so that any letter is in bounds.
    pub class_rows: Vec<ClassRow>,
    /// Twice each letter of the batch: an address can scale that to its row in one instruction.
    pub doubled_letters: HugePageArray<u8>,
}

impl<'a> ProteinRule<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        Self::indexing(
            batch,
            LONGEST_INDEXED - usize::from(!batch.plan.indexes_long_words()),
        )
    }

    /// The rule with indexed words of at most `size` letters.
    pub fn indexing(batch: &'a Batch, size: usize) -> Self {
        let options = &batch.plan.options;
        let word = ProteinWord {
            size: options.word_size,
            threshold: options.threshold as i32,
        };
        let units_per_bit = LN_2 / batch.plan.scheme.ideal.lambda;
        let indexed = word.indexed(size, tuning::INDEXED_WORD_MOST_BITS.get() * units_per_bit);
        let (profile, classes) = (batch.whole(), Classes::new(batch.plan));
        let mut class_rows: Vec<_> = profile.rows.iter().map(|row| classes.scores(row)).collect();
        class_rows.resize(class_rows.len().max(256), ClassRow::default());
        let mut window_cutoffs = vec![0; batch.letters.len()];
        let mut segment_cutoffs = window_cutoffs.clone();
        for context in &batch.contexts {
            let cutoffs = &context.cutoffs;
            let shortfall = f64::from(cutoffs.significant - cutoffs.ungapped) / units_per_bit;
            let slack = slack_bits(batch, shortfall) * units_per_bit;
            let window_cutoff = f64::from(cutoffs.ungapped) * (1.0 - classes.loss) - slack;
            let window_cutoff = ((window_cutoff / classes.unit).round() as u8).max(1);
            segment_cutoffs[context.range.clone()].fill(cutoffs.ungapped.min(255) as u8);
            let window_cutoffs = &mut window_cutoffs[context.range.clone()];
            for range in context
                .seedable
                .iter()
                .filter(|range| range.len() >= word.size)
            {
                window_cutoffs[range.start..=range.end - indexed.size].fill(window_cutoff);
            }
        }
        let mut doubled_letters = HugePageArray::zeroed(batch.letters.len());
        for (doubled, letter) in doubled_letters.iter_mut().zip(&batch.letters) {
            *doubled = 2 * letter;
        }
        let units = |bits: f64| (bits * units_per_bit).round().min(100.0) as u8;
        let [window_bits, segment_bits] = edge_bonus_bits(batch);
        let [window_edge_bonus, segment_edge_bonus] =
            [window_bits / classes.unit, segment_bits].map(units);
        Self {
            profile,
            word,
            indexed,
            reduced: ReducedAlphabet::new(batch.plan),
            window_cutoffs,
            segment_cutoffs,
            window_edge_bonus,
            segment_edge_bonus,
            segments: Segments::new(profile, indexed.size),
            classes,
            class_rows,
            doubled_letters,
        }
    }

    /// Whether the indexed word at `query` hits at `subject`.
    #[inline]
    pub fn is_indexed_hit(&self, query: usize, letters: &[u8], subject: usize) -> bool {
        self.window_cutoffs[query] > 0
            && self.indexed.hits(&self.profile, query, &letters[subject..])
    }

    #[inline]
    fn class_score(&self, position: usize, letter: u8) -> i8 {
        let class = self.classes.of_letter[usize::from(letter) % CODES];
        self.class_rows[self.profile.key(position)][usize::from(class) % CLASSES]
    }

    /// What the subject's `letters` score, in classes, against the word at `query`.
    #[inline]
    pub fn word_score(&self, query: usize, letters: &[u8]) -> i8 {
        let scores = (query..)
            .zip(letters)
            .map(|(at, &letter)| self.class_score(at, letter));
        scores.fold(0, i8::saturating_add)
    }

    pub fn passes_prefilters(&self, query: usize, letters: &[u8], subject: usize) -> bool {
        self.passes_segment_test(query, &self.segments.stretch(query, letters, subject))
            && self.passes_window(query, letters, subject)
    }

    /// Whether a hit that a kernel has passed passes both prefilters.
    #[inline]
    pub fn confirms(&self, hit: WordHit, letters: &[u8]) -> bool {
        let stretch = self.segments.stretch(hit.query(), letters, hit.subject());
        self.passes_segment_test(hit.query(), &stretch) && self.confirms_window(hit, letters)
    }

    /// A kernel's window test needs repeating only where the window crosses a border.
    #[inline(always)]
    pub fn confirms_window(&self, hit: WordHit, letters: &[u8]) -> bool {
        let has_border = |letters: &[u8], word: usize| {
            let window = self.window(letters, word).iter();
            window.fold(false, |found, &letter| found | (letter == GAP))
        };
        let (query, subject) = (hit.query(), hit.subject());
        !(has_border(self.profile.letters, query) | has_border(letters, subject))
            || self.passes_window(query, letters, subject)
    }

    #[inline(always)]
    pub fn passes_segment_test(&self, query: usize, stretch: &Stretch) -> bool {
        let cutoff = self.segment_cutoffs[query];
        self.segments
            .best(stretch, self.segment_edge_bonus.min(cutoff / 3))
            >= cutoff.into()
    }

    /// The letters of the window round a word.
    #[inline(always)]
    pub fn window<'l>(&self, letters: &'l [u8], word: usize) -> &'l [u8] {
        &letters[word - WINDOW_FLANK..][..2 * WINDOW_FLANK + self.indexed.size]
    }

    /// The window test, which takes columns in pairs. Kernels let a segment's score leak over a
    /// border, so they pass more.
    pub fn passes_window(&self, query: usize, letters: &[u8], subject: usize) -> bool {
        let own = self.window(self.profile.letters, query);
        let (start, width, letters) = (
            query - WINDOW_FLANK,
            own.len(),
            self.window(letters, subject),
        );
        let is_border = |&column: &usize| own[column] == GAP || letters[column] == GAP;
        let score = |column: usize| self.class_score(start + column, letters[column]);
        let word = WINDOW_FLANK..WINDOW_FLANK + self.indexed.size;
        let first = (0..word.start)
            .rfind(is_border)
            .map_or(0, |border| border + 1);
        let end = (word.end..width).find(is_border).unwrap_or(width);

        let edge_bonus = |is_open: bool| u8::from(is_open) * self.window_edge_bonus;
        let pair = |column: usize| score(column) + score(column + 1);
        let left = (first.next_multiple_of(2)..word.start).step_by(2).map(pair);
        let left = left.fold(edge_bonus(first == 0), u8::saturating_add_signed);
        let right = (word.end..end - 1).step_by(2).map(pair);
        let right = right.rfold(edge_bonus(end == width), u8::saturating_add_signed);
        let total = self.word_score(query, &letters[word]);
        left.saturating_add(right) >= self.window_cutoffs[query].saturating_sub_signed(total)
    }
}

/// How far the window's cutoff lies below that of an ungapped HSP, beyond what the classes lose on
/// average. The smaller the `shortfall` from significance, the fewer HSPs may be lost.
fn slack_bits(batch: &Batch, shortfall: f64) -> f64 {
    use tuning::*;
    let plan = batch.plan;
    let for_matrix = SLACK_PER_ENTROPY.get() * (plan.scheme.ideal.h - 0.5).max(0.0);
    for_matrix
        + match plan.options.gapped {
            true => {
                (WINDOW_SLACK_BITS.get() - shortfall).max(LEAST_WINDOW_SLACK_BITS.get())
                    + margin_bits(batch)
            }
            false => (UNGAPPED_WINDOW_SLACK_BITS.get() - shortfall / 2.0)
                .max(LEAST_UNGAPPED_SLACK_BITS.get()),
        }
}

fn margin_bits(batch: &Batch) -> f64 {
    f64::from(u8::from(!batch.has_usual_scores())) * tuning::OTHER_MATRIX_BITS.get()
}

/// The edge bonuses of the window and of the segment test.
fn edge_bonus_bits(batch: &Batch) -> [f64; 2] {
    use tuning::*;
    let options = &batch.plan.options;
    let window = match options.composition {
        _ if !options.gapped => UNGAPPED_WINDOW_EDGE_BITS,
        Composition::Off | Composition::Rescale | Composition::Deduct => {
            UNADJUSTED_WINDOW_EDGE_BITS
        }
        Composition::Conditional | Composition::Adjust => WINDOW_EDGE_BITS,
    };
    [window.get() + margin_bits(batch), SEGMENT_EDGE_BITS.get()]
}

/// A score from 0 to 255 as kernels hold it, so that saturation at -128 is the floor of zero.
#[inline]
pub(crate) fn biased(score: u8) -> i8 {
    (score ^ 0x80).cast_signed()
}

/// A word hit, as one number that sorts by diagonal and then along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WordHit(u64);

impl WordHit {
    #[inline]
    pub fn new(query: usize, subject: usize) -> Self {
        let diagonal = (subject as u32).wrapping_sub(query as u32);
        Self(u64::from(diagonal) << 32 | query as u64)
    }

    #[inline]
    pub fn diagonal(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn query(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub fn subject(self) -> usize {
        self.diagonal().wrapping_add(self.0 as u32) as usize
    }
}
