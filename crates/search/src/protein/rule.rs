//! What counts as a protein seed. Every way of finding seeds must agree with this file.
//!
//! A *hit* is a word of the subject that scores at least the threshold against a word of the
//! query, or equals it. A hit is *promising* if, in a window of columns round it, a gap-free
//! segment that runs through it comes within a bit or two of the seed cutoff, with the
//! subject read in [`Classes`]. A segment that runs on past the window may need less.

use super::classes::{CLASSES, ClassRow, Classes};
use crate::batch::Batch;
use crate::{Composition, Plan, Task};
use karlin_core::alphabet::{CODES, protein::GAP};
use karlin_core::scoring::Profile;
use karlin_stats::Gumbel;
use std::f64::consts::LN_2;
use std::ops::Range;

/// The columns of the window on either side of the indexed word.
pub(super) const FLANK: usize = 22;

/// A finder gives up once it has more hits than this, as it may between repeats.
pub(super) const MOST_HITS: usize = if cfg!(test) { 1 << 20 } else { 1 << 25 };

/// Longer words are found through three of their letters.
pub(super) const LONGEST_INDEXED: usize = 3;

/// The part of a seed's score that may lie outside the window.
const SLACK_BITS: f64 = 1.4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub size: usize,
    pub threshold: i32,
}

impl Word {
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

    /// The words to index: these, or triplets that score `rise` more than their share, as the best
    /// triplet of a longer hit nearly always does.
    fn indexed(self, rise: i32) -> Self {
        if self.size <= LONGEST_INDEXED {
            return self;
        }
        let share = self.threshold.saturating_mul(LONGEST_INDEXED as i32) / self.size as i32;
        Self {
            size: LONGEST_INDEXED,
            threshold: share + rise,
        }
    }
}

pub(super) struct Rule<'a> {
    pub profile: Profile<'a>,
    /// The word that the user asked for, and the one that the finders look for.
    pub word: Word,
    pub indexed: Word,
    /// For each position of the batch, the score that makes a hit there promising; 0 where no
    /// word may start.
    pub bars: Vec<u8>,
    /// What a segment that is still open in the last column is credited with.
    pub credit: u8,
    pub classes: Classes,
    /// For each row of the profile; at least 256, so that any letter is in bounds.
    pub class_rows: Vec<ClassRow>,
}

impl<'a> Rule<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let options = &batch.plan.options;
        let word = Word {
            size: options.word_size,
            threshold: options.threshold as i32,
        };
        // As with short words, more is asked where frames multiply the chance hits.
        let indexed = word.indexed(1 + i32::from(options.task == Task::BlastxFast));
        let (profile, classes) = (batch.whole(), Classes::new(batch.plan));
        let mut class_rows: Vec<_> = profile.rows.iter().map(|row| classes.scores(row)).collect();
        class_rows.resize(class_rows.len().max(256), ClassRow::default());
        let units_per_bit = LN_2 / batch.plan.scheme.ideal.lambda;
        let mut bars = vec![0; batch.letters.len()];
        for context in &batch.contexts {
            // Without gaps, the weakest seeds are reported themselves, and move the E-values of all
            // that they link to. The nearer they are to significance, the fewer may be lost.
            let cutoffs = &context.cutoffs;
            let shortfall = f64::from(cutoffs.gapped - cutoffs.ungapped) / units_per_bit;
            let care = if options.gapped {
                0.0
            } else {
                (7.0 - shortfall / 2.0).clamp(0.5, 3.5)
            };
            let slack = (SLACK_BITS + care) * units_per_bit;
            let bar = f64::from(cutoffs.ungapped) * (1.0 - classes.loss) - slack;
            let bar = (bar.round() as u8).max(1);
            let bars = &mut bars[context.range.clone()];
            for range in context
                .seedable
                .iter()
                .filter(|range| range.len() >= word.size)
            {
                bars[range.start..=range.end - indexed.size].fill(bar);
            }
        }
        Self {
            profile,
            word,
            indexed,
            bars,
            credit: credit(batch.plan),
            classes,
            class_rows,
        }
    }

    /// Whether the indexed word at `query` hits at `subject`.
    #[inline]
    pub fn is_indexed_hit(&self, query: usize, letters: &[u8], subject: usize) -> bool {
        self.bars[query] > 0 && self.indexed.hits(&self.profile, query, &letters[subject..])
    }

    /// The credit of a hit at this position: never more than half of its bar.
    #[inline]
    pub fn credit_at(&self, query: usize) -> u8 {
        self.credit.min(self.bars[query] / 2)
    }

    /// The chance that a gap-free segment in a random cell comes near enough to the lowest bar.
    pub fn chance(&self, law: &Gumbel) -> f64 {
        let lowest = self.bars.iter().filter(|&&bar| bar > 0).min();
        lowest.map_or(0.0, |&bar| {
            law.evalue(f64::from(bar - self.credit.min(bar / 2)), 1.0)
        })
    }

    #[inline]
    pub fn class_score(&self, position: usize, letter: u8) -> i8 {
        let class = self.classes.of_letter[usize::from(letter) % CODES];
        self.class_rows[self.profile.key(position)][usize::from(class) % CLASSES]
    }

    /// The columns of the window from the start of the word on.
    #[inline]
    pub fn reach(&self) -> usize {
        self.indexed.size + FLANK
    }

    /// Whether the whole window of a word lies within its sequence.
    #[inline]
    pub fn has_window(&self, sequence: &Range<usize>, word: usize) -> bool {
        sequence.start + FLANK <= word && word + self.reach() <= sequence.end
    }

    /// The window test. The word counts as one column, and a segment may end there or at every
    /// second column after it. Kernels let a segment's score leak over a border, so they pass more.
    pub fn is_promising(&self, query: usize, letters: &[u8], subject: usize) -> bool {
        let (start, width) = (query - FLANK, FLANK + self.reach());
        let (own, letters) = (
            &self.profile.letters[start..][..width],
            &letters[subject - FLANK..][..width],
        );
        let is_border = |&column: &usize| own[column] == GAP || letters[column] == GAP;
        let score = |column: usize| self.class_score(start + column, letters[column]);
        let word = FLANK..FLANK + self.indexed.size;
        let first = (0..word.start)
            .rfind(is_border)
            .map_or(0, |border| border + 1);
        let end = (word.end..width).find(is_border).unwrap_or(width);

        let mut sum = (first..word.start)
            .map(score)
            .fold(0, u8::saturating_add_signed);
        let total: i32 = word.clone().map(score).map(i32::from).sum();
        sum = sum.saturating_add_signed(total.clamp(-128, 127) as i8);
        let mut best = sum;
        for column in (word.end..end - usize::from(end > word.end)).step_by(2) {
            sum = sum
                .saturating_add_signed(score(column))
                .saturating_add_signed(score(column + 1));
            best = best.max(sum);
        }
        let credit = if end == width {
            self.credit_at(query)
        } else {
            0
        };
        best.max(sum.saturating_add(credit)) >= self.bars[query]
    }
}

/// Seeds that outgrow the window are common under a matrix with little information per column,
/// and between biased sequences, which count unless the matrix is adjusted for them.
fn credit(plan: &Plan) -> u8 {
    const AMPLE_ENTROPY: f64 = 0.4;
    let for_bias = match plan.options.composition {
        _ if !plan.options.gapped => 3.5,
        Composition::Off => 6.5,
        Composition::Rescale => 4.0,
        Composition::Conditional | Composition::Adjust => 0.0,
    };
    let law = plan.scheme.ideal;
    let for_matrix = 8.0 * (AMPLE_ENTROPY / law.h - 1.0).max(0.0);
    ((for_bias + for_matrix).min(7.0) * LN_2 / law.lambda)
        .round()
        .min(100.0) as u8
}

/// A score from 0 to 255 as kernels hold it, so that saturation at -128 is the floor of zero.
#[inline]
pub(super) fn biased(score: u8) -> i8 {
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
