//! Bounds on the scores of DNA pairs, which spare the alignment of those that cannot make the list.
//!
//! With linear gap costs, alignments keep to a [band](super::band), and every pair gets its bound.
//! With affine costs they are free. But one that reaches a given score has many matches, and so
//! keeps off the short diagonals. That only tells whether a pair falls below that score.

use super::band::{Bands, Diagonals};
use super::subject::SubjectLetters;
use crate::extend::gapped::{FEWEST_BOUNDED, Precision};
use crate::pair::Pair;
use crate::plan::options::Options;
use karlin_align::band::{Band, ScoreBound};

/// The fewest bands that are worth bounding at once with affine costs.
const FEWEST_AFFINE: usize = 16;
/// Bands share a vector only if they start within one such stretch of the query.
const QUERY_STRETCH: usize = 1024;
/// About this many cells are bounded in the time that one row of X-drop extension takes.
const CELLS_PER_ROW: usize = 2048;
/// The kernel takes half a kilobyte for each letter of the query.
const LONGEST_AFFINE: usize = 1 << 14;

/// The diagonals that an alignment keeps to if it scores at least `least`; none if it is quicker to
/// align the pair.
fn long_diagonals(pair: &Pair, context: usize, least: i32) -> Diagonals {
    let (options, context) = (&pair.plan.options, &pair.batch.contexts[context]);
    let (query_length, subject_length) = (context.range.len(), pair.subject.window.length());
    let matches = (least / options.reward) as isize;
    let (mut low, mut high) = (
        matches - subject_length as isize,
        query_length as isize - matches,
    );
    // X-drop extension starts on the diagonal of an HSP, and pays for a gap to get to any other. A
    // part of its alignment scores at most the X-drop more than the whole.
    if !options.greedy {
        let (reward, extend) = (options.reward as isize, pair.plan.gaps.extend as isize);
        let needed = (least - context.cutoffs.xdrop_final) as isize;
        let furthest = |length: usize, start: isize| {
            start.max(
                (reward * length as isize + extend * start - needed).div_euclid(reward + extend),
            )
        };
        low = low.max(-furthest(subject_length, -pair.diagonals.0));
        high = high.min(furthest(query_length, pair.diagonals.1));
    }
    // The first HSP is the best, and the alignment is likely to span the others of its strand.
    let hsps = (pair.hsps.iter()).filter(|hsp| hsp.context == pair.hsps[0].context);
    let start = hsps.clone().map(|hsp| hsp.query_start).min()?;
    let rows = hsps.map(|hsp| hsp.query_start + hsp.length).max()? - start;
    let cells = query_length * (high - low).max(0) as usize;
    let pays = cells <= CELLS_PER_ROW * rows as usize && query_length <= LONGEST_AFFINE;
    (pays && matches > 0).then_some(low.min(high)..=high)
}

/// What an alignment scores at least, if it covers enough of the query and is identical enough.
fn least_reported(options: &Options, query: &[u8]) -> i32 {
    // Letters under a hard mask lose points, but may count as identical.
    if options.subject_hard_mask.is_some() {
        return 0;
    }
    let reward = f64::from(options.reward);
    // A gap's letter is the dearest difference, and equal ambiguous letters are no worse.
    let first_letter = reward + f64::from(options.gap_open + options.gap_extend);
    let loss = (1.5 * reward - f64::from(options.penalty)).max(first_letter);
    let ambiguous = query.iter().filter(|&&code| code > 3).count() as f64;
    // Coverage is rounded.
    let columns = (options.min_query_coverage - 1.0).max(0.0) / 100.0 * query.len() as f64;
    let per_column = reward - (1.0 - options.min_identity / 100.0) * loss;
    (columns * per_column - ambiguous * loss) as i32
}

/// For pairs of one query, a score that none of their reported alignments exceeds, where that is
/// cheap. It is 0 if the filters can leave none, or if none reaches `wanted`.
pub(super) fn bounds(
    pairs: &[Pair],
    precision: Precision,
    wanted: i32,
    bands: &mut Bands,
    kernel: &mut ScoreBound,
) -> Vec<Option<i32>> {
    let batch = pairs[0].batch;
    let is_linear = batch.plan.dna_scores().is_linear();
    let fewest = if is_linear {
        FEWEST_BOUNDED
    } else {
        FEWEST_AFFINE
    };
    // Candidates are ranked by score-only extension, which reads the subject as it is packed.
    let letters = |pair| match batch.plan.options.candidate_count() {
        Some(_) => SubjectLetters::of(pair).as_packed(),
        None => SubjectLetters::of(pair),
    };
    let subjects: Vec<_> = pairs.iter().map(letters).collect();
    let mut bounds = vec![Some(0); pairs.len()];
    for context in batch.queries[pairs[0].query].contexts.clone() {
        let query = batch.profile(context).letters;
        let least = least_reported(&batch.plan.options, query).max(wanted);
        let mut jobs = Vec::new();
        let on_strand = |(_, pair): &(usize, &Pair)| {
            pair.hsps.iter().any(|hsp| hsp.context as usize == context)
        };
        for (index, pair) in pairs.iter().enumerate().filter(on_strand) {
            let diagonals = match is_linear {
                true => bands.diagonals(pair, context),
                false => long_diagonals(pair, context, least),
            };
            let Some(diagonals) = diagonals.filter(|_| bounds[index].is_some()) else {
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
            let in_lanes = (group.len() >= fewest).then(|| match precision {
                Precision::Loose => kernel.loose(query, bands, least),
                Precision::Close => kernel.close(query, bands, least),
            });
            for (lane, &(_, index)) in group.iter().enumerate() {
                let both = bounds[index].zip(in_lanes.as_ref());
                bounds[index] = both.and_then(|(known, in_lanes)| match in_lanes[lane] {
                    bound if bound < least => Some(known),
                    // With affine costs it is aligned at once, which raises `wanted` for later pairs.
                    bound => is_linear.then_some(known.max(bound)),
                });
            }
        }
    }
    bounds
}
