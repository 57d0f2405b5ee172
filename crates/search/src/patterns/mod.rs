//! PHI-BLAST (Zhang et al. 1998): alignments that start where a pattern matches both sequences.
//!
//! Each occurrence of the pattern in the query is paired with each match in a subject, and the pair
//! is extended both ways. No alignment hides another. E-values grow with the number of matches in
//! the whole database, which is known only after the pass: until then they are those of one match.

mod file;
mod matches;
mod pattern;
mod spacers;

pub use pattern::Pattern;

use crate::extend::gapped::GappedExtension;
use crate::hsp::{Hit, Hsp};
use crate::pair::{Alignment, Pair, UngappedHsp};
use crate::pipeline::pass::{Pass, Scope};
use crate::prepare::batch::{Batch, Query};
use crate::prepare::block::Block;
use crate::rank::filter;
use crate::rank::shortlist::Shortlist;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use crate::tuning::{
    MOST_PATTERN_ROWS, MOST_PATTERN_SEEDS, MOST_PATTERN_SEEDS_PER_LETTER, MOST_SPACER_CELLS,
};
use karlin_align::xdrop::{Direction, Extender};
use karlin_align::{Column, Path};
use karlin_core::Result;
use karlin_stats::PatternStatistics;
use matches::Matcher;
use std::borrow::Cow;
use std::f64::consts::LN_2;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

const BLOCK_LETTERS: usize = 1 << 18;

/// It serves every limit, so that the message does not depend on which one a thread meets first.
const TOO_OFTEN: &str = "the pattern of -phi_pattern matches too often; make it more specific";

/// What the statistics of a pattern make of one query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Significance {
    pub statistics: PatternStatistics,
    /// Its occurrences, without those that mostly overlap the one before.
    occurrences: u32,
}

impl Significance {
    /// The E-value of a score, if the database had one match.
    pub fn evalue(&self, score: i32) -> f64 {
        self.statistics.evalue(score, self.occurrences.into())
    }
}

pub(crate) struct PatternSearch<'a> {
    batch: &'a Batch<'a>,
    matcher: Matcher<'a>,
    /// For each context, where the pattern lies in it. A query that is refused has no occurrence.
    occurrences: Vec<Vec<Range<usize>>>,
    matches_in_database: AtomicU64,
}

impl<'a> PatternSearch<'a> {
    /// Gives the batch the statistics and the cutoffs of the pattern.
    pub fn new(batch: &'a mut Batch) -> Result<Self> {
        let (plan, totals) = (batch.plan, batch.totals);
        let options = &plan.options;
        let pattern = options.pattern.as_ref().expect("this engine has a pattern");
        let statistics = PatternStatistics::of(&options.matrix, plan.gaps)?;
        let shortest = pattern.shortest_match() as u64;
        let starts = totals.letters.saturating_sub(totals.sequences * shortest);
        let xdrop = |bits: f64| (bits * LN_2 / statistics.gumbel.lambda) as i32;
        let mut occurrences = Vec::new();
        for context in &mut batch.contexts {
            let own = occurrences_in(&batch.queries[context.query], pattern);
            let significance = Significance {
                statistics,
                occurrences: count_apart(&own, pattern),
            };
            // As in BLAST+, the least score follows from the expected number of matches, with room
            // for five times fewer. A score of 0 would report the pattern alone.
            let expected = starts as f64 * pattern.probability();
            let is_weak =
                |&score: &i32| expected * significance.evalue(score) > 5.0 * options.evalue;
            let cutoffs = &mut context.cutoffs;
            cutoffs.gapped = (1..100).rfind(is_weak).unwrap_or(1);
            cutoffs.pattern = Some(significance);
            (cutoffs.gumbel, cutoffs.ungapped_gumbel) = (statistics.gumbel, statistics.gumbel);
            (cutoffs.space.cells, cutoffs.space.length_adjustment) = (starts, shortest);
            cutoffs.xdrop_gapped = xdrop(options.xdrop_gapped);
            cutoffs.xdrop_final = xdrop(options.xdrop_final.max(options.xdrop_gapped));
            occurrences.push(own);
        }
        Ok(Self {
            batch,
            matcher: Matcher::new(pattern),
            occurrences,
            matches_in_database: AtomicU64::new(0),
        })
    }

    /// Makes the pass, and then gives its hits their E-values and drops those above the limit.
    pub fn run(&self, scope: &Scope, start: Instant) -> Result<Vec<Shortlist>> {
        if self.occurrences.iter().all(Vec::is_empty) {
            let queries = self.batch.queries.iter();
            return Ok(queries.map(|_| Shortlist::default()).collect());
        }
        let mut lists = Pass::new(self.batch, scope).run(self, self, start)?;
        let matches = self.matches_in_database.load(Relaxed) as f64;
        for list in &mut lists {
            list.hits.retain_mut(|hit| {
                hit.hsps.iter_mut().for_each(|hsp| hsp.evalue *= matches);
                (hit.hsps).retain(|hsp| hsp.evalue <= self.batch.plan.options.evalue);
                !hit.hsps.is_empty()
            });
        }
        Ok(lists)
    }

    /// Extends an alignment of two matches both ways, with its path.
    fn trace_flanks(&self, pair: &Pair, seed: &mut Alignment, extender: &mut Extender) {
        let (profile, subject) = pair.sides(seed);
        let xdrop = pair.context(seed).cutoffs.xdrop_final;
        let [(left, mut path), (right, after)] = flanks(seed).map(|(origin, way)| {
            extender.trace_half(profile, subject, origin, way, pair.plan.gaps, xdrop)
        });
        self.align_matches(pair, seed, &mut path);
        path.extend(after.runs().iter().copied());
        seed.query = seed.query.start - left.query..seed.query.end + right.query;
        seed.subject = seed.subject.start - left.subject..seed.subject.end + right.subject;
        (seed.score, seed.path) = (left.score + right.score, path);
    }

    /// Pairs the letters that fill the same position of the pattern.
    /// Between them lie the runs of x.
    fn align_matches(&self, pair: &Pair, seed: &Alignment, path: &mut Path) {
        let (profile, subject) = pair.sides(seed);
        let (profile, subject) = (
            profile.part(seed.query.clone()),
            &subject[seed.subject.clone()],
        );
        let [in_query, in_subject] = [profile.letters, subject].map(|letters| {
            let named = self.matcher.named_positions(letters).into_iter();
            named.chain([letters.len()])
        });
        let mut next = (0, 0);
        for named in in_query.zip(in_subject) {
            let (own, other) = (profile.part(next.0..named.0), &subject[next.1..named.1]);
            let spacer = spacers::align(own, other, pair.plan.gaps);
            path.extend(spacer.runs().iter().copied());
            path.push(Column::Pair, usize::from(named.1 < subject.len()));
            next = (named.0 + 1, named.1 + 1);
        }
    }
}

/// The points from which an alignment of two matches is extended.
fn flanks(seed: &Alignment) -> [((usize, usize), Direction); 2] {
    [
        (seed.start(), Direction::Left),
        (seed.end(), Direction::Right),
    ]
}

fn refuse(query: &Query, cause: &str) {
    let id = query.record.id();
    (query.refusal).get_or_init(|| format!("query '{id}' was not searched: {cause}"));
}

/// The occurrences in a query's window, counted from its start. A query without any is refused.
fn occurrences_in(query: &Query, pattern: &Pattern) -> Vec<Range<usize>> {
    let window = query.window.range.clone();
    let is_affordable = |found: &Vec<_>| {
        found.len() <= MOST_PATTERN_SEEDS
            && found.len() as f64 * pattern.matches_per_letter() <= MOST_PATTERN_SEEDS_PER_LETTER
    };
    let found = pattern.occurrences(&query.record.residues, window.clone(), &query.masks);
    let cause = match found.filter(is_affordable) {
        None => TOO_OFTEN.into(),
        Some(found) if found.is_empty() => {
            let outside = match query.masks.is_empty() {
                true => "",
                false => ", outside its masks",
            };
            format!("the pattern {pattern} was not found in the query{outside}")
        }
        Some(found) if found.contains(&window) => {
            "the pattern covers the entire query, and only its flanks are scored".into()
        }
        Some(found) => {
            let shift = |one: &Range<usize>| one.start - window.start..one.end - window.start;
            return found.iter().map(shift).collect();
        }
    };
    refuse(query, &cause);
    Vec::new()
}

/// Counts the occurrences that start over half the shortest match after the last that counted.
fn count_apart(occurrences: &[Range<usize>], pattern: &Pattern) -> u32 {
    let mut starts = Vec::from_iter(occurrences.iter().map(|one| one.start));
    starts.dedup_by(|next, last| 2 * next.saturating_sub(*last) <= pattern.shortest_match());
    starts.len() as u32
}

impl Seeder for PatternSearch<'_> {
    fn block_size(&self) -> usize {
        BLOCK_LETTERS
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        self.at_most(usize::MAX, block, stages).unwrap_or_default()
    }

    /// Each match in a subject is passed on for each query, in place of an ungapped HSP.
    fn at_most(&self, most: usize, block: &Block, stages: &Stages) -> Option<Vec<UngappedHsp>> {
        let (start, mut seeds, mut count) = (Instant::now(), Vec::new(), 0);
        for frame in 0..block.frames.len() {
            let found = self.matcher.find(block.letters_of(frame));
            if found.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let each = found.iter().flatten();
            count += each.map(|one| u64::from(one.count)).sum::<u64>();
            let queries = self.occurrences.iter().enumerate();
            for (context, own) in queries.filter(|(_, own)| !own.is_empty()) {
                match &found {
                    Some(found) if found.len() * own.len() <= MOST_PATTERN_SEEDS => {
                        let ranges = found.iter().map(|one| one.range.clone());
                        seeds.extend(
                            ranges.map(|it| UngappedHsp::of_stretch(frame, context, it, 0)),
                        );
                    }
                    _ => refuse(
                        &self.batch.queries[self.batch.contexts[context].query],
                        TOO_OFTEN,
                    ),
                }
            }
            if seeds.len() > most {
                return None;
            }
        }
        self.matches_in_database.fetch_add(count, Relaxed);
        stages.add(Stage::Seed, start, block.letters.len(), seeds.len());
        Some(seeds)
    }
}

impl GappedExtension for PatternSearch<'_> {
    type Worker = Extender;

    fn worker(&self) -> Extender {
        Extender::new(self.batch.plan.level)
    }

    /// They are traced at once, while it is still known where their matches lie.
    fn preliminaries(&self, pair: &Pair, extender: &mut Extender) -> Vec<Alignment> {
        let (mut found, query) = (Vec::new(), &self.batch.queries[pair.query]);
        let mut spacer_cells = 0;
        for (number, occurrence) in (1..).zip(&self.occurrences[pair.hsps[0].context as usize]) {
            for hsp in pair.hsps {
                let mut seed = Alignment::from(hsp);
                (seed.query, seed.occurrence) = (occurrence.clone(), number);
                let cutoff = pair.context(&seed).cutoffs.gapped;
                self.score_only(pair, &mut seed, extender);
                if seed.score >= cutoff {
                    let lengths = (seed.query.len(), seed.subject.len());
                    spacer_cells += lengths.0.min(lengths.1) * lengths.0.abs_diff(lengths.1);
                    self.trace_flanks(pair, &mut seed, extender);
                    found.extend((seed.score >= cutoff).then_some(seed));
                }
                if found.len() > MOST_PATTERN_ROWS || spacer_cells > MOST_SPACER_CELLS {
                    refuse(query, TOO_OFTEN);
                }
                if query.refusal.get().is_some() {
                    return Vec::new();
                }
            }
        }
        found.sort_by_key(Alignment::rank);
        found
    }

    /// Finds the score of the flanks, and leaves the ends at the matches.
    fn score_only(&self, pair: &Pair, seed: &mut Alignment, extender: &mut Extender) {
        let (profile, subject) = pair.sides(seed);
        let xdrop = pair.context(seed).cutoffs.xdrop_gapped;
        let [left, right] = flanks(seed).map(|(origin, way)| {
            extender.score_half(profile, subject, origin, way, pair.plan.gaps, xdrop)
        });
        seed.score = left.score + right.score;
    }

    fn trace(&self, _: &Pair, traced: Vec<Alignment>, _: &mut Extender) -> Vec<Alignment> {
        traced
    }
}

/// The hits that the next round's scores are made from. After a search by pattern, these are the
/// hits of the first occurrence, as in BLAST+, or of the first that has any.
pub(crate) fn of_first_occurrence(hits: &[Hit]) -> Cow<'_, [Hit]> {
    let hsps = hits.iter().flat_map(|hit| &hit.hsps);
    let Some(first @ 1..) = hsps.map(|hsp| hsp.occurrence).min() else {
        return hits.into();
    };
    let own = |hit: &Hit| {
        let hsps = hit.hsps.iter().filter(|hsp| hsp.occurrence == first);
        let (oid, hsps): (_, Vec<Hsp>) = (hit.oid, hsps.cloned().collect());
        (!hsps.is_empty()).then_some(Hit { oid, hsps })
    };
    let mut hits = Vec::from_iter(hits.iter().filter_map(own));
    hits.sort_by(filter::subject_order);
    hits.into()
}
