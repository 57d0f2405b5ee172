//! The filters on finished HSPs, and the order that they are reported in. A merge of shards calls
//! them too, and so gives the list of one search.

use super::culling::{QueryRange, compete, place_on_query, survivors};
use super::{loci, overlaps};
use crate::hsp::{Candidate, Hit, Hsp, Span};
use crate::plan::options::Options;
use crate::plan::task::Program;
use std::cmp::{Ordering, Reverse};
use std::ops::Range;

/// E-values below this are all reported as 0, and rank alike.
pub const LEAST_EVALUE: f64 = 1e-180;
/// How far an alignment may stick out of a better one and still yield to it.
const SUBJECT_BEST_HIT_SLACK: usize = 3;

/// Filters one subject's alignments and puts them in the order of the report.
///
/// `query_length` is that of the whole stored query. Where subjects compete, every alignment
/// takes part in that first, so the filtering is left to [`across_subjects`].
pub fn within_subject(options: &Options, query_length: usize, hsps: &mut Vec<Hsp>) {
    if !options.subjects_compete() {
        apply_hsp_filters(options, query_length, hsps);
    }
    hsps.sort_by(hsp_order);
}

/// Ranks and filters a query's whole list, of which each hit has been through
/// [`within_subject`], and keeps the best subjects.
pub fn across_subjects(options: &Options, query_length: usize, hits: &mut Vec<Hit>) {
    rank(hits);
    if options.subjects_compete() {
        let mut all = Vec::new();
        for &Hit { oid, ref hsps } in hits.iter() {
            all.extend(hsps.iter().map(
                |&Hsp {
                     query,
                     subject,
                     score,
                     evalue,
                     ..
                 }| Candidate {
                    oid,
                    query,
                    subject,
                    score,
                    evalue,
                },
            ));
        }
        let mut kept = compete(options, query_length, &all, false).into_iter();
        for hit in hits.iter_mut() {
            hit.hsps.retain(|_| kept.next() == Some(true));
            apply_hsp_filters(options, query_length, &mut hit.hsps);
            hit.hsps.sort_by(hsp_order);
        }
        rank(hits);
    }
    if let Some(percent) = options.domain_overlap {
        overlaps::resolve(percent, hits);
        rank(hits);
    }
    keep_best(options, query_length, hits);
}

/// Cuts a ranked list to its best subjects, or under range culling to the best for each part.
pub fn keep_best(options: &Options, query_length: usize, hits: &mut Vec<Hit>) {
    if options.culls_by_range(query_length) {
        loci::cull(options, query_length, hits);
        return rank(hits);
    }
    cut_list(options.top_percent, options.max_subjects, hits, Hit::bits);
}

/// Cuts a ranked list to its `most` first subjects. With `top_percent`, it keeps those whose `bits`
/// are within that percentage of the best and among the `most` highest, ties included. What this
/// drops from part of a list it would drop from the whole, so lists may be cut as they grow.
pub fn cut_list<T>(
    top_percent: Option<f64>,
    most: usize,
    subjects: &mut Vec<T>,
    bits: impl Fn(&T) -> f64,
) {
    let Some(percent) = top_percent.filter(|_| most > 0 && !subjects.is_empty()) else {
        return subjects.truncate(most);
    };
    let mut scores: Vec<_> = subjects.iter().map(&bits).collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let least = least_bits(percent, scores[0]).max(scores[most.min(scores.len()) - 1]);
    subjects.retain(|subject| bits(subject) >= least);
}

/// The lowest bit score that is within `percent` of the `best`.
pub fn least_bits(percent: f64, best: f64) -> f64 {
    best - best.abs() * percent / 100.0
}

/// The percentage of a sequence of `length` stored letters that a span covers in its frame.
pub fn span_coverage(span: Span, length: usize) -> f64 {
    coverage(span.length(), span.frame.length(length))
}

/// The order of subjects, whose alignments are in order: by E-value, then by best score, then
/// the later in the database first.
pub fn subject_order(a: &Hit, b: &Hit) -> Ordering {
    rank_key(a).cmp(&rank_key(b))
}

/// `covered` as a percentage of `length`, rounded as BLAST+ does: to the nearest once
/// truncated, but never up to 100.
pub fn coverage(covered: usize, length: usize) -> f64 {
    let percent = 100.0 * covered as f64 / length.max(1) as f64;
    if percent < 99.0 {
        percent + 0.5
    } else {
        percent
    }
}

fn rank(hits: &mut Vec<Hit>) {
    hits.retain(|hit| !hit.hsps.is_empty());
    hits.sort_by_cached_key(rank_key);
}

/// A subject's place in a list: the lesser comes first.
pub(crate) type RankKey = (u64, Reverse<i32>, Reverse<u32>);

pub(crate) fn rank_of(evalue: f64, best_score: i32, oid: u32) -> RankKey {
    (evalue_key(evalue), Reverse(best_score), Reverse(oid))
}

pub(crate) fn rank_key(hit: &Hit) -> RankKey {
    let best_score = hit.hsps.iter().map(|hsp| hsp.score).max();
    let evalue = hit.hsps.first().map_or(f64::INFINITY, |hsp| hsp.evalue);
    rank_of(evalue, best_score.unwrap_or(i32::MIN), hit.oid)
}

/// The bits of a positive float sort as it does.
fn evalue_key(evalue: f64) -> u64 {
    match evalue < LEAST_EVALUE {
        true => 0,
        false => evalue.to_bits(),
    }
}

fn score_key(hsp: &Hsp) -> impl Ord + use<> {
    let place = |span: Span| (span.start, Reverse(span.end));
    let frame = |span: Span| (span.frame.is_reverse(), span.frame.number().abs());
    let places = (place(hsp.subject), place(hsp.query));
    (
        Reverse(hsp.score),
        places,
        frame(hsp.subject),
        frame(hsp.query),
    )
}

fn hsp_order(a: &Hsp, b: &Hsp) -> Ordering {
    let by_evalue = evalue_key(a.evalue).cmp(&evalue_key(b.evalue));
    by_evalue.then_with(|| score_key(a).cmp(&score_key(b)))
}

/// Each filter sees only the rows that the one before has passed, so `-max_hsps` counts rows that
/// are printed.
fn apply_hsp_filters(options: &Options, query_length: usize, hsps: &mut Vec<Hsp>) {
    if options.min_query_coverage > 0.0 {
        let covered =
            |span: &Span| coverage(span.length(), options.searched_letters(span, query_length));
        hsps.retain(|hsp| covered(&hsp.query) >= options.min_query_coverage);
    }
    if options.max_hsps.is_some() || options.subject_best_hit {
        hsps.sort_by_key(score_key);
    }
    keep_subject_best_hits(options, query_length, hsps, |hsp| hsp.query);
    hsps.truncate(options.max_hsps.unwrap_or(usize::MAX));
}

/// `-subject_besthit`: drops each alignment that an earlier one envelops on the query, first in
/// its own frame and then on the other strand.
pub(crate) fn keep_subject_best_hits<T>(
    options: &Options,
    query_length: usize,
    alignments: &mut Vec<T>,
    on_query: impl Fn(&T) -> Span,
) {
    let mut drop_enveloped = |place: &dyn Fn(Span) -> (i8, Range<usize>)| {
        let range_of = |one: &T| QueryRange::new(place(on_query(one)), SUBJECT_BEST_HIT_SLACK);
        let ranges: Vec<_> = alignments.iter().map(range_of).collect();
        let beats = |a: usize, b: usize| a < b && ranges[a].envelops(&ranges[b]);
        let mut kept = survivors(&ranges, 1, beats).into_iter();
        alignments.retain(|_| kept.next() == Some(true));
    };
    if options.subject_best_hit {
        drop_enveloped(&|span| (options.lane(span.frame), span.range()));
        if options.program() == Program::Blastn {
            drop_enveloped(&|span| place_on_query(options, &span, query_length));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hsp::Rescoring;
    use crate::plan::options::BestHit;
    use crate::plan::task::Task;
    use karlin_align::Path;
    use karlin_core::Frame;

    fn hsp(frame: Frame, range: Range<usize>, score: i32) -> Hsp {
        let Range { start, end } = range;
        Hsp {
            query: Span { frame, start, end },
            subject: Span {
                frame: Frame::Plus,
                start,
                end,
            },
            path: Path::ungapped(end - start),
            frameshifts: Vec::new(),
            score,
            bits: f64::from(score),
            evalue: 1.0 / f64::from(score),
            linked: 1,
            rescoring: Rescoring::None,
            occurrence: 0,
        }
    }

    /// The subjects left of those with one alignment each, on a query of 10,000 bases.
    fn subjects_left(options: &Options, hsps: &[Hsp]) -> Vec<u32> {
        let hit = |(oid, hsp): (u32, &Hsp)| {
            let mut hsps = vec![hsp.clone()];
            within_subject(options, 10_000, &mut hsps);
            Hit { oid, hsps }
        };
        let mut hits: Vec<_> = (0..).zip(hsps).map(hit).collect();
        across_subjects(options, 10_000, &mut hits);
        hits.iter().map(|hit| hit.oid).collect()
    }

    #[test]
    fn the_best_subjects_are_counted_after_the_filters() {
        let hsps = [
            hsp(Frame::Plus, 0..4000, 100),
            hsp(Frame::Plus, 0..1000, 900),
            hsp(Frame::Plus, 0..4000, 100),
            hsp(Frame::Plus, 0..3940, 800),
        ];
        let mut options = Options::for_task(Task::Blastn);
        assert_eq!(subjects_left(&options, &hsps), [1, 3, 2, 0]);
        (options.max_subjects, options.min_query_coverage) = (1, 40.0);
        assert_eq!(subjects_left(&options, &hsps), [2]);
    }

    #[test]
    fn the_top_of_a_list_is_never_cut_among_equal_scores() {
        let hsps = [900, 1000, 899, 950, 1000, 950].map(|score| hsp(Frame::Plus, 0..1000, score));
        let top = |percent, max_subjects| {
            let options = Options {
                top_percent: Some(percent),
                max_subjects,
                ..Options::for_task(Task::Blastn)
            };
            subjects_left(&options, &hsps)
        };
        assert_eq!(top(0.0, usize::MAX), [4, 1]);
        assert_eq!(top(10.0, usize::MAX), [4, 1, 5, 3, 0]);
        assert_eq!(top(10.0, 1), [4, 1]);
        assert_eq!(top(100.0, 3), [4, 1, 5, 3]);
    }

    #[test]
    fn culling_counts_rivals_on_both_strands() {
        let hsps = [
            hsp(Frame::Plus, 500..3300, 2800),
            hsp(Frame::Minus, 6700..9500, 2700),
            hsp(Frame::Plus, 495..3200, 2600),
            hsp(Frame::Plus, 3280..3480, 200),
        ];
        let mut options = Options::for_task(Task::Blastn);
        options.culling_limit = Some(1);
        assert_eq!(subjects_left(&options, &hsps), [0, 3]);
        options.culling_limit = Some(2);
        assert_eq!(subjects_left(&options, &hsps), [0, 1, 3]);
    }

    #[test]
    fn a_best_hit_must_be_clearly_denser_and_reach_over() {
        let hsps = [
            hsp(Frame::Plus, 1000..2000, 1000),
            hsp(Frame::Plus, 1000..2000, 950),
            hsp(Frame::Plus, 920..2000, 800),
            hsp(Frame::Plus, 850..2000, 790),
        ];
        let mut options = Options::for_task(Task::Blastn);
        options.best_hit = Some(BestHit::default());
        assert_eq!(subjects_left(&options, &hsps), [0, 1, 3]);
    }

    #[test]
    fn a_subject_keeps_its_best_for_each_stretch() {
        let mut hsps = vec![
            hsp(Frame::Plus, 97..200, 80),
            hsp(Frame::Plus, 100..200, 100),
            hsp(Frame::Minus, 800..900, 90),
            hsp(Frame::Plus, 96..200, 70),
        ];
        let mut options = Options::for_task(Task::Blastn);
        options.subject_best_hit = true;
        within_subject(&options, 1000, &mut hsps);
        assert_eq!(
            hsps.iter().map(|hsp| hsp.score).collect::<Vec<_>>(),
            [100, 70]
        );
    }
}
