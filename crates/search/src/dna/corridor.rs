//! The diagonals that greedy extension keeps to, and the bound on a pair's score that this proves.

use super::subject::SubjectLetters;
use crate::Options;
use crate::method::{Pair, Precision};
use karlin_align::corridor::{Ceiling, Corridor};
use karlin_align::greedy::Scores;
use std::ops::RangeInclusive;

/// An alignment may stray from the outermost seeds of its pair by this many of the longest gaps
/// that the X-drop allows, or by this share of the longer sequence, whichever is more.
const LONGEST_GAPS: usize = 3;
const LETTERS_PER_DIAGONAL: usize = 24;
/// Wider corridors, and fewer at once, take longer to bound than to align.
const WIDEST_BOUNDED: usize = 1024;
const FEWEST_BOUNDED: usize = 4;
/// Corridors share a vector only if they start within one such stretch of the query.
const QUERY_STRETCH: usize = 1024;

/// In query minus subject positions. Only linear gap costs have a limit.
pub(super) fn diagonals(pair: &Pair, scores: Scores) -> RangeInclusive<isize> {
    if !scores.is_linear() {
        return isize::MIN / 2..=isize::MAX / 2;
    }
    let context = &pair.batch.contexts[pair.seeds[0].context as usize];
    let two_gap_letters = (scores.reward - 2 * scores.penalty) as usize;
    let by_gaps = 2 * LONGEST_GAPS * context.cutoffs.xdrop_final as usize / two_gap_letters;
    let longer = context.range.len().max(pair.subject.window.length());
    let margin = by_gaps.max(longer / LETTERS_PER_DIAGONAL).max(1) as isize;
    pair.diagonals.0 - margin..=pair.diagonals.1 + margin
}

/// What an alignment scores at least, if it covers enough of the query and is identical enough.
fn least_reported(options: &Options, query: &[u8]) -> i32 {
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
pub(super) fn ceilings(
    pairs: &[Pair],
    precision: Precision,
    scores: Scores,
    kernel: &mut Ceiling,
) -> Vec<Option<i32>> {
    let subjects: Vec<_> = pairs.iter().map(SubjectLetters::of).collect();
    let mut ceilings = vec![Some(0); pairs.len()];
    let batch = pairs[0].batch;
    for context in batch.queries[pairs[0].query].contexts.clone() {
        let query = batch.profile(context).letters;
        let least = least_reported(&batch.plan.options, query);
        let mut jobs = Vec::new();
        let on_strand = |(_, pair): &(usize, &Pair)| {
            pair.seeds
                .iter()
                .any(|seed| seed.context as usize == context)
        };
        for (index, pair) in pairs.iter().enumerate().filter(on_strand) {
            let corridor = Corridor {
                subject: &subjects[index],
                diagonals: diagonals(pair, scores),
            };
            if corridor.width() > WIDEST_BOUNDED {
                ceilings[index] = None;
            } else {
                jobs.push((
                    corridor.rows(query.len()).start / QUERY_STRETCH,
                    index,
                    corridor,
                ));
            }
        }
        jobs.sort_unstable_by_key(|(stretch, _, corridor)| (*stretch, corridor.width()));
        let (places, corridors): (Vec<_>, Vec<_>) = (jobs.into_iter())
            .map(|(stretch, index, corridor)| ((stretch, index), corridor))
            .unzip();
        let mut rest = &corridors[..];
        for group in places.chunk_by(|one, other| one.0 == other.0) {
            let corridors = rest
                .split_off(..group.len())
                .expect("each place has a corridor");
            let bounds = (group.len() >= FEWEST_BOUNDED).then(|| match precision {
                Precision::Loose => kernel.loose(query, corridors),
                Precision::Close => kernel.close(query, corridors),
            });
            for (lane, &(_, index)) in group.iter().enumerate() {
                let both = ceilings[index].zip(bounds.as_ref());
                ceilings[index] = both.map(|(ceiling, bounds)| match bounds[lane] {
                    bound if bound < least => ceiling,
                    bound => ceiling.max(bound),
                });
            }
        }
    }
    ceilings
}
