//! A quick test, without branches, that drops most hits of a template before any extension. It
//! passes every hit that the two-hit rule would keep, so the HSPs do not change.

use super::word::DnaWord;
use crate::prepare::packed::{Grid, LOW_BITS, Point, SPAN, nonzero};
use crate::runtime::cache::LOOKAHEAD;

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
