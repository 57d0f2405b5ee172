//! Quick tests, without branches, that drop most word hits before any extension. Each passes every
//! hit that the rule would keep, so neither changes the HSPs.

use super::strides::{STRIDE, STRIDES, Stride, Strides};
use super::word::DnaWord;
use crate::prepare::packed::Point;
use crate::prepare::packed::{Grid, LOW_BITS, SPAN, nonzero};
use crate::runtime::cache::LOOKAHEAD;

/// An upper bound on the score of an exact word's extension, from the bases on either side.
pub(super) struct FlankFilter {
    word_length: usize,
    needed: i32,
    xdrop: i32,
}

impl FlankFilter {
    /// For extensions that need `cutoff` or more, and drop by `xdrop` or less. None if the word
    /// is enough.
    pub fn new(word: &DnaWord, reward: i32, cutoff: i32, xdrop: i32) -> Option<Self> {
        let needed = cutoff - (word.length as i32).saturating_mul(reward);
        (word.is_exact() && needed > 0).then_some(Self {
            word_length: word.length,
            needed,
            xdrop,
        })
    }

    /// Whether `WORDS` words of each flank make up the score, or an extension may run on past them.
    #[inline(always)]
    pub fn passes<const AMBIGUOUS: bool, const WORDS: usize>(
        &self,
        strides: &Strides,
        grid: Grid,
        start: Point,
    ) -> bool {
        let walk = |(best, sum): (i32, i32), stride: &Stride| {
            ((sum + stride.peak).max(best), sum + stride.total)
        };
        let (mut left, mut right) = ((0, 0), (0, 0));
        for done in (0..WORDS).map(|word| word * STRIDES * STRIDE) {
            let (start, end) = (start.back(done), start.ahead(self.word_length + done));
            let marks = match AMBIGUOUS {
                true => (
                    grid.marks.word_before(start.query),
                    grid.marks.word_at(end.query),
                ),
                false => (0, 0),
            };
            left = strides
                .at::<true>(grid, start, marks.0)
                .into_iter()
                .fold(left, walk);
            right = strides
                .at::<false>(grid, end, marks.1)
                .into_iter()
                .fold(right, walk);
        }
        let least_drop = (left.0 - left.1).min(right.0 - right.1);
        (left.0 + right.0 >= self.needed) | (least_drop <= self.xdrop)
    }
}

/// Looks for an earlier hit of a template, near enough for the two-hit rule.
pub(super) struct SecondHitFilter {
    /// For each template, how far each base that must match lies from the first, in bits.
    shifts: Vec<Vec<u32>>,
    /// How far back two words start, and which of their bases may start an earlier hit. The first
    /// word is tested in the low bits of each base, and the second in the high bits.
    word_pairs: Vec<([usize; 2], u64)>,
}

impl SecondHitFilter {
    pub fn new(word: &DnaWord, window: usize) -> Option<Self> {
        if word.is_exact() || window == 0 {
            return None;
        }
        let shifts = |bits: &u64| {
            (0..64)
                .step_by(2)
                .filter(|shift| bits << shift >> 63 == 1)
                .collect()
        };
        let starts_per_word = SPAN + 1 - word.length;
        let starts = |back: usize| {
            let count = (back + 1).saturating_sub(word.length).min(starts_per_word);
            LOW_BITS & !(u64::MAX >> (2 * count))
        };
        let word_pair = |back: usize| {
            let next = back.saturating_sub(starts_per_word);
            ([back, next], starts(back) | starts(next) << 1)
        };
        let backs = (word.length..=window).rev().step_by(2 * starts_per_word);
        Some(Self {
            shifts: word.templates.iter().map(shifts).collect(),
            word_pairs: backs.map(word_pair).collect(),
        })
    }

    /// Sets the flag of each hit that may have an earlier hit on the diagonal of the point `shift`
    /// before it in query and subject. Other hits keep their flags.
    #[inline(always)]
    pub fn flag(&self, grid: Grid, hits: &[Point], shift: (usize, usize), flags: &mut [bool]) {
        const LANES: usize = 32;
        for &(backs, starts) in &self.word_pairs {
            for (chunk, flags) in flags.chunks_mut(LANES).enumerate() {
                let (hits, mut mismatches) = (&hits[chunk * LANES..], [0; LANES]);
                for (index, (word, hit)) in mismatches.iter_mut().zip(hits).enumerate() {
                    if let Some(coming) = hits.get(index + LOOKAHEAD) {
                        grid.query.prefetch(coming.query.wrapping_sub(backs[1]));
                    }
                    let point = Point {
                        query: hit.query.wrapping_sub(shift.0),
                        subject: hit.subject.wrapping_sub(shift.1),
                    };
                    let first = nonzero(grid.difference_at(point.back(backs[0])));
                    *word = first | nonzero(grid.difference_at(point.back(backs[1]))) << 1;
                }
                for shifts in &self.shifts {
                    let mut spoilt = [0; LANES];
                    for shift in shifts {
                        spoilt =
                            std::array::from_fn(|lane| spoilt[lane] | mismatches[lane] << shift);
                    }
                    for (flag, spoilt) in flags.iter_mut().zip(spoilt) {
                        *flag |= starts & !spoilt != 0;
                    }
                }
            }
        }
    }
}
