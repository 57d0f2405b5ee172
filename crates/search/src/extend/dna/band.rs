//! The diagonals that greedy extension keeps to, and the bound on a pair's score that this proves.
//! A band holds the diagonals of a pair's ungapped HSPs and a margin. It is widened wherever the
//! two sequences share a short word just beyond its wall, so that it does not cut an alignment that
//! drifts. A pair too long to be bounded has no band.

use super::subject::SubjectLetters;
use crate::extend::gapped::Precision;
use crate::pair::Pair;
use crate::plan::options::Options;
use crate::tuning::{self, BAND_WIDENING_WORD as WORD, WIDEST_BAND};
use karlin_align::band::{Band, ScoreBound};
use karlin_align::greedy::{Limits, Scores};
use std::ops::{Range, RangeInclusive};

/// Fewer bands at once take longer to bound than to align.
const FEWEST_BOUNDED: usize = 4;
/// Bands share a vector only if they start within one such stretch of the query.
const QUERY_STRETCH: usize = 1024;

/// The low bits of a table's entry hold a position; a query with a band is short enough.
const POSITION_BITS: u32 = 14;

/// In query minus subject positions; none where extension is free.
type Diagonals = Option<RangeInclusive<isize>>;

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

    fn diagonals(&mut self, pair: &Pair, context: usize) -> Diagonals {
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
        if self
            .words_outside(pair, context, low..=high, near)
            .is_empty()
        {
            return Some(low..=high);
        }
        let mut beyond = self.words_outside(pair, context, low..=high, 0..isize::MAX);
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
        let slot = |word: u32| (word.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize;
        let (known, table) = &mut self.words;
        if known.replace(context) != Some(context) {
            table.clear();
            table.resize(1 << bits, u32::MAX);
            let mut word = 0;
            for (end, &code) in query.iter().enumerate() {
                word = (word << 2 | u32::from(code & 3)) & ((1 << (2 * WORD)) - 1);
                if let Some(start) = (end + 1).checked_sub(WORD) {
                    table[slot(word)] = word << POSITION_BITS | start as u32;
                }
            }
        }
        let (mut diagonals, span) = (Vec::new(), walls.end().abs_diff(*walls.start()));
        let bytes = &pair.subject.bases[..pair.subject.window.length() / 4];
        let [first, last] = [starts.start, starts.end].map(|at| at.max(0) as usize / 4);
        for (index, bytes) in bytes
            .windows(WORD / 4)
            .enumerate()
            .take(last + 1)
            .skip(first)
        {
            let word = u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]);
            // For the same word this leaves its position, and for any other a larger number.
            let start = (table[slot(word)] ^ word << POSITION_BITS) as usize;
            let diagonal = start as isize - 4 * index as isize;
            // One rare branch is far quicker than two that cannot be predicted.
            let is_outside = (diagonal - walls.start()).cast_unsigned() > span;
            if std::hint::select_unpredictable(is_outside, start, usize::MAX) < query.len() {
                diagonals.push(diagonal);
            }
        }
        diagonals
    }
}

/// What an alignment scores at least, if it covers enough of the query and is identical enough.
fn least_reported(options: &Options, query: &[u8]) -> i32 {
    // Letters under a hard mask lose points, but may count as identical.
    if options.subject_hard_mask.is_some() {
        return 0;
    }
    let reward = f64::from(options.reward);
    // A gap's letter is the dearest difference, and equal ambiguous letters are no worse.
    let loss = 1.5 * reward - f64::from(options.penalty);
    let ambiguous = query.iter().filter(|&&code| code > 3).count() as f64;
    // Coverage is rounded.
    let columns = (options.min_query_coverage - 1.0).max(0.0) / 100.0 * query.len() as f64;
    let per_column = reward - (1.0 - options.min_identity / 100.0) * loss;
    (columns * per_column - ambiguous * loss) as i32
}

/// For pairs of one query, a score that none of their reported alignments exceeds, where that is
/// cheap. It is 0 if the filters can leave none.
pub(super) fn bounds(
    pairs: &[Pair],
    precision: Precision,
    bands: &mut Bands,
    kernel: &mut ScoreBound,
) -> Vec<Option<i32>> {
    let batch = pairs[0].batch;
    // Candidates are ranked by score-only extension, which reads the subject as it is packed.
    let letters = |pair| match batch.plan.options.candidate_count() {
        Some(_) => SubjectLetters::of(pair).as_packed(),
        None => SubjectLetters::of(pair),
    };
    let subjects: Vec<_> = pairs.iter().map(letters).collect();
    let mut bounds = vec![Some(0); pairs.len()];
    for context in batch.queries[pairs[0].query].contexts.clone() {
        let query = batch.profile(context).letters;
        let least = least_reported(&batch.plan.options, query);
        let mut jobs = Vec::new();
        let on_strand = |(_, pair): &(usize, &Pair)| {
            pair.hsps.iter().any(|hsp| hsp.context as usize == context)
        };
        for (index, pair) in pairs.iter().enumerate().filter(on_strand) {
            let Some(diagonals) = bands.diagonals(pair, context) else {
                bounds[index] = None;
                continue;
            };
            let subject = &subjects[index];
            let band = Band { subject, diagonals };
            jobs.push((band.rows(query.len()).start / QUERY_STRETCH, index, band));
        }
        jobs.sort_unstable_by_key(|(stretch, _, band)| (*stretch, band.width()));
        let (places, bands): (Vec<_>, Vec<_>) = (jobs.into_iter())
            .map(|(stretch, index, band)| ((stretch, index), band))
            .unzip();
        let mut rest = &bands[..];
        for group in places.chunk_by(|one, other| one.0 == other.0) {
            let bands = rest
                .split_off(..group.len())
                .expect("each place has a band");
            let in_lanes = (group.len() >= FEWEST_BOUNDED).then(|| match precision {
                Precision::Loose => kernel.loose(query, bands),
                Precision::Close => kernel.close(query, bands),
            });
            for (lane, &(_, index)) in group.iter().enumerate() {
                let both = bounds[index].zip(in_lanes.as_ref());
                bounds[index] = both.map(|(known, in_lanes)| match in_lanes[lane] {
                    bound if bound < least => known,
                    bound => known.max(bound),
                });
            }
        }
    }
    bounds
}
