//! The diagonals that greedy extension keeps to, which make a pair's score quick to bound.
//! A band holds the diagonals of a pair's ungapped HSPs and a margin. It is widened wherever the
//! two sequences share a short word just beyond its wall, so that it does not cut an alignment that
//! drifts. A pair too long to be bounded has no band.

use crate::pair::Pair;
use crate::tuning::{self, BAND_WIDENING_WORD as WORD, WIDEST_BAND};
use fearless_simd::dispatch;
use karlin_align::greedy::{Limits, Scores};
use std::hint::black_box;
use std::ops::{Range, RangeInclusive};

/// The words of a subject that are looked up together.
const CHUNK: usize = 128;
/// The low bits of a table's entry hold a position; a query with a band is short enough.
const POSITION_BITS: u32 = 14;

/// In query minus subject positions; none where extension is free.
pub(super) type Diagonals = Option<RangeInclusive<isize>>;

/// Works out bands, and remembers the last query strand and the last pair that it saw.
pub(super) struct Bands {
    scores: Scores,
    /// Whether this search's scores can be bounded at all.
    is_bounded: bool,
    margin_gaps: f64,
    margin_share: f64,
    widening_margins: f64,
    /// A hash table of the words of one context. Of two that collide, the later stays.
    words: (Option<usize>, Vec<u32>),
    last: Option<((usize, u32), Diagonals)>,
}

impl Bands {
    pub fn new(scores: Scores, is_bounded: bool) -> Self {
        Self {
            scores,
            is_bounded,
            margin_gaps: tuning::BAND_MARGIN_GAPS.get(),
            margin_share: tuning::BAND_MARGIN_SHARE.get(),
            widening_margins: tuning::BAND_WIDENING_MARGINS.get(),
            words: (None, Vec::new()),
            last: None,
        }
    }

    pub fn limits(&mut self, pair: &Pair, context: usize, xdrop: i32) -> Limits {
        let free = isize::MIN / 2..=isize::MAX / 2;
        let diagonals = self.diagonals(pair, context).unwrap_or(free);
        Limits { xdrop, diagonals }
    }

    pub fn diagonals(&mut self, pair: &Pair, context: usize) -> Diagonals {
        let key = (context, pair.subject.oid);
        if self.last.as_ref().is_none_or(|last| last.0 != key) {
            self.last = Some((key, self.work_out(pair, context)));
        }
        self.last.as_ref()?.1.clone()
    }

    fn work_out(&mut self, pair: &Pair, context: usize) -> Diagonals {
        let (query, scores) = (&pair.batch.contexts[context], self.scores);
        let longest_gap = f64::from(2 * query.cutoffs.xdrop_final)
            / f64::from(scores.reward - 2 * scores.penalty);
        let longer = query.range.len().max(pair.subject.window.length()) as f64;
        let margin = (self.margin_gaps * longest_gap)
            .max(self.margin_share * longer)
            .max(1.0) as isize;
        let fits = |walls: &RangeInclusive<isize>| walls.end() - walls.start() < WIDEST_BAND;
        let (mut low, mut high) = (pair.diagonals.0 - margin, pair.diagonals.1 + margin);
        if !self.is_bounded || !fits(&(low..=high)) {
            return None;
        }
        let reach = (self.widening_margins * margin as f64) as isize;
        // Most pairs have no word within reach, and only part of a long subject can hold one.
        let near = -(high + reach)..query.range.len() as isize - (low - reach);
        let mut beyond = self.words_outside(pair, context, low..=high, near.clone());
        if !beyond.is_empty()
            && (near.start > 0 || near.end < pair.subject.window.length() as isize)
        {
            beyond = self.words_outside(pair, context, low..=high, 0..isize::MAX);
        }
        beyond.sort_unstable_by_key(|diagonal| diagonal.abs_diff(low));
        for diagonal in beyond {
            if (low - reach..low).contains(&diagonal) {
                low = diagonal - margin;
            } else if (high + 1..=high + reach).contains(&diagonal) {
                high = diagonal + margin;
            }
        }
        Some(low..=high).filter(fits)
    }

    /// The diagonals of the words that a pair shares outside `walls`, among those that start at `starts` of the subject.
    fn words_outside(
        &mut self,
        pair: &Pair,
        context: usize,
        walls: RangeInclusive<isize>,
        starts: Range<isize>,
    ) -> Vec<isize> {
        let query = pair.batch.profile(context).letters;
        let bits = (4 * query.len()).next_power_of_two().ilog2();
        let slot = |word: u32| word.wrapping_mul(0x9e37_79b1) >> (32 - bits);
        let (known, table) = &mut self.words;
        if known.replace(context) != Some(context) {
            table.clear();
            table.resize(1 << bits, u32::MAX);
            let mut word = 0;
            for (end, &code) in query.iter().enumerate() {
                word = (word << 2 | u32::from(code & 3)) & ((1 << (2 * WORD)) - 1);
                if let Some(start) = (end + 1).checked_sub(WORD) {
                    table[slot(word) as usize] = word << POSITION_BITS | start as u32;
                }
            }
        }
        let (mut diagonals, span) = (Vec::new(), walls.end().abs_diff(*walls.start()) as u32);
        let bytes = &pair.subject.bases[..pair.subject.window.length() / 4];
        let [first, last] = [starts.start, starts.end].map(|at| at.max(0) as usize / 4);
        let end = (bytes.len() + 1).saturating_sub(WORD / 4).min(last + 1);
        // Each step is a loop of its own, so that all but the loads become vector operations.
        dispatch!(pair.plan.level, _ => for index in (first..end).step_by(CHUNK) {
            let (count, mut padded) = (CHUNK.min(end - index), [0; CHUNK + 2]);
            padded[..count + 2].copy_from_slice(&bytes[index..][..count + 2]);
            let (mut words, mut entries) = ([0; CHUNK], [0; CHUNK]);
            for at in 0..CHUNK {
                let byte = |offset: usize| u32::from(padded[at + offset]);
                words[at] = byte(0) << 16 | byte(1) << 8 | byte(2);
                entries[at] = slot(words[at]);
            }
            for entry in &mut black_box(&mut entries)[..count] {
                *entry = table[*entry as usize];
            }
            // For the same word this leaves its position, and for any other a larger number.
            let start = |at: usize| entries[at] ^ words[at] << POSITION_BITS;
            let wall = (walls.start() + 4 * index as isize) as u32;
            let is_outside = |at: usize| {
                let is_shared = (start(at) < query.len() as u32) & (at < count);
                is_shared & (start(at).wrapping_sub(wall).wrapping_sub(4 * at as u32) > span)
            };
            if (0..CHUNK).fold(false, |any, at| any | is_outside(at)) {
                let diagonal = |at: usize| start(at) as isize - 4 * (index + at) as isize;
                diagonals.extend((0..count).filter(|&at| is_outside(at)).map(diagonal));
            }
        });
        diagonals
    }
}
