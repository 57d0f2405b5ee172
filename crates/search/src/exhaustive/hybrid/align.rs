//! Finds the alignments in the stretches that have passed the filters: the best one, and then those
//! in what it leaves of the table.

use super::query::HybridQuery;
use super::{HybridSearch, bias};
use crate::evalue::hybrid::{self as evalue, Statistics, units};
use crate::extend::gapped::GappedExtension;
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair};
use crate::plan::options::Composition;
use crate::tuning::HYBRID_STRETCH;
use karlin_align::hybrid::{Chances, Striped, Sums, Traced, trace};
use karlin_core::Frame;
use karlin_core::simd::Level;
use karlin_stats::context::expected_letters;
use karlin_stats::forward;
use std::ops::Range;

/// The letters that a subject suggests. The pairs of a subject come one after another, so a thread
/// keeps the last.
#[derive(Default)]
pub(crate) struct Worker {
    place: Option<(u32, Frame, Range<usize>)>,
    expected: Vec<Chances>,
}

/// A query and a region of a subject.
#[derive(Clone, Copy)]
struct Table<'a> {
    level: Level,
    query: &'a HybridQuery,
    subject: &'a [u8],
    expected: Option<&'a [Chances]>,
}

/// A rectangle of the table: positions of the query, and letters of the region.
type Part = (Range<usize>, Range<usize>);

impl Table<'_> {
    fn columns(&self, columns: &Range<usize>) -> (&[u8], Option<&[Chances]>) {
        let expected = self.expected.map(|all| &all[columns.clone()]);
        (&self.subject[columns.clone()], expected)
    }

    fn sums(&self, (rows, columns): &Part) -> Sums {
        let (model, (letters, expected)) = (&self.query.model, self.columns(columns));
        match rows.len() == model.nodes.len() {
            true => self.query.striped.sums(letters, expected),
            false => Striped::new(self.level, model.start, &model.nodes[rows.clone()])
                .sums(letters, expected),
        }
    }

    /// The path to the peak of a part, placed in the table.
    fn trace(&self, (rows, columns): &Part, sums: &Sums) -> Traced {
        let (nodes, (letters, expected)) = (&self.query.model.nodes, self.columns(columns));
        let found = trace(&nodes[rows.clone()], letters, expected, sums.peak);
        Traced {
            query: shifted(&found.query, rows.start),
            subject: shifted(&found.subject, columns.start),
            ..found
        }
    }

    /// The alignments whose peaks have an `evalue` within the limit, each with that score.
    fn alignments(
        &self,
        evalue: impl Fn(f64) -> f64,
        [limit, loose_limit]: [f64; 2],
    ) -> Vec<Traced> {
        /// The paths beside the likeliest one add less than this many nats for each position.
        const MOST_ADDED: f64 = 0.15;
        let whole = (0..self.query.model.nodes.len(), 0..self.subject.len());
        let (mut parts, mut all) = (vec![whole], Vec::new());
        while let Some(part) = parts.pop() {
            let sums = self.sums(&part);
            if sums.peak.score <= 0.0 || evalue(sums.peak.score) > limit {
                continue;
            }
            let found = self.trace(&part, &sums);
            let ((rows, columns), own) = (part, (found.query.clone(), found.subject.clone()));
            let rest = [
                (rows.clone(), columns.start..own.1.start),
                (rows.clone(), own.1.end..columns.end),
                (rows.start..own.0.start, own.1.clone()),
                (own.0.end..rows.end, own.1.clone()),
            ];
            let has_room = |(rows, columns): &Part| rows.len().min(columns.len()) > 4;
            // Most of these hold nothing, which a pass without the expected letters tells sooner.
            let plain = Self {
                expected: None,
                ..*self
            };
            let is_promising = |part: &Part| evalue(plain.sums(part).peak.score) <= loose_limit;
            parts.extend(rest.into_iter().filter(has_room).filter(is_promising));
            // A peak far above its path also holds an alignment beyond a long gap, which is found on its own.
            let score = match sums.peak.score > found.score + 10.0 + MOST_ADDED * own.0.len() as f64
            {
                true => self.sums(&own).peak.score,
                false => sums.peak.score,
            };
            let explained =
                |expected| bias::explained(&self.query.model.nodes, self.subject, expected, &found);
            let score = score - self.expected.map_or(0.0, explained);
            all.push(Traced { score, ..found });
        }
        all
    }

    /// The domains of an HMM in a subject of this length. A letter lies in only one. A domain's score
    /// has all the paths that touch it, and what flanks that hold no other domain add.
    fn domains(&self, length: usize, corrects_bias: bool) -> Vec<Traced> {
        let nodes = &self.query.model.nodes;
        let scored = |columns: Range<usize>| {
            let part = (0..nodes.len(), columns);
            (self.sums(&part), part)
        };
        let rough = |(sums, (_, columns)): &(Sums, Part)| {
            sums.total + forward::rough_placement(nodes.len(), columns.len(), length)
        };
        let holds_one = |one: &(Sums, Part)| one.0.peak.score > 0.0 && rough(one) > 0.0;
        let whole = Some(scored(0..self.subject.len())).filter(holds_one);
        let (mut parts, mut all) = (Vec::from_iter(whole), Vec::new());
        while let Some((sums, part)) = parts.pop() {
            let found = self.trace(&part, &sums);
            let own = found.subject.clone();
            let flanks = [part.1.start..own.start, own.end..part.1.end].map(scored);
            let without = |total: f64, flanks: &mut dyn Iterator<Item = &(Sums, Part)>| {
                let share: f64 = flanks.map(|flank| libm::exp(flank.0.total - total)).sum();
                total + libm::log((1.0 - share).max(0.0))
            };
            let mut touching = without(sums.total, &mut flanks.iter());
            // What a flank adds with a domain of its own must not count here too.
            if let is_taken @ ([true, _] | [_, true]) = flanks.each_ref().map(holds_one) {
                let start = if is_taken[0] { own.start } else { part.1.start };
                let end = if is_taken[1] { own.end } else { part.1.end };
                let (taken, free): (Vec<_>, Vec<_>) = flanks.iter().partition(|one| holds_one(one));
                let added = taken.into_iter().map(rough).fold(0.0, forward::with_domain);
                let alone = without(scored(start..end).0.total, &mut free.into_iter());
                touching = alone.max(touching - added);
            }
            let mut score =
                touching.max(found.score) + forward::placement(nodes.len(), own.len(), length);
            if corrects_bias {
                score -=
                    forward::bias(&nodes[found.query.clone()], &self.subject[own], &found.path);
            }
            for flank in flanks {
                match holds_one(&flank) {
                    true => parts.push(flank),
                    false => score = forward::with_domain(score, rough(&flank)),
                }
            }
            all.push(Traced { score, ..found });
        }
        all
    }
}

fn shifted(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

fn overlap(region: &Alignment, next: &Alignment) -> bool {
    (region.subject_frame, region.context) == (next.subject_frame, next.context)
        && next.subject.start < region.subject.end
}

/// Joins the regions that overlap, up to a few stretches. Each alignment found costs a pass over
/// the rest of its region, so a whole satellite would take quadratic time.
fn join(regions: &mut Vec<Alignment>) {
    regions.sort_by_key(|region| (region.subject_frame, region.context, region.subject.start));
    regions.dedup_by(|next, region| {
        let joins = overlap(region, next)
            && region.subject.len() < 2 * HYBRID_STRETCH + 12 * region.query.len();
        if joins {
            region.subject.end = region.subject.end.max(next.subject.end);
        }
        joins
    });
}

impl GappedExtension for HybridSearch<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker::default()
    }

    /// Widens a stretch to hold any alignment that its ends cut.
    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, _: &mut Worker) {
        let (profile, subject) = pair.sides(hsp);
        let margin = 2 * profile.length();
        hsp.query = 0..profile.length();
        hsp.subject =
            hsp.subject.start.saturating_sub(margin)..subject.len().min(hsp.subject.end + margin);
    }

    fn trace(
        &self,
        pair: &Pair,
        mut regions: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let (level, options) = (pair.plan.level, &pair.plan.options);
        let is_corrected = options.composition != Composition::Off;
        let mut traced = Vec::new();
        join(&mut regions);
        let mut regions = regions.into_iter().peekable();
        while let Some(region) = regions.next() {
            let whole = pair.sides(&region).1;
            let mut table = Table {
                level,
                query: &self.queries[region.context],
                subject: &whole[region.subject.clone()],
                expected: None,
            };
            let is_hmm = matches!(
                pair.context(&region).cutoffs.hybrid,
                Some(Statistics::Forward(_))
            );
            if is_corrected && !is_hmm {
                let frame = pair.block.frames[region.subject_frame].frame;
                let place = Some((pair.subject.oid, frame, region.subject.clone()));
                if worker.place != place {
                    (worker.place, worker.expected) =
                        (place, expected_letters(level, table.subject));
                }
                table.expected = Some(&worker.expected);
            }
            let evalue = |nats| evalue::of_score(pair, &region, nats);
            let found = match is_hmm {
                true => table.domains(whole.len(), is_corrected),
                false => table.alignments(evalue, [options.evalue, self.loose_evalue]),
            };
            let place = |found: Traced| {
                let subject = shifted(&found.subject, region.subject.start);
                Alignment {
                    anchor: (found.query.start, subject.start),
                    query: found.query,
                    subject,
                    score: units(found.score),
                    path: found.path,
                    rescoring: match is_corrected {
                        true => Rescoring::Rescaled,
                        false => Rescoring::None,
                    },
                    ..region.clone()
                }
            };
            let mut found =
                Vec::from_iter(found.into_iter().map(place).filter(|one| one.score > 0));
            // Of two regions that still overlap, the first has the alignments that start before the second.
            if let Some(next) = regions.peek_mut().filter(|next| overlap(&region, next)) {
                found.retain(|one| one.subject.start < next.subject.start);
                let ends = found.iter().map(|one| one.subject.end);
                next.subject.start = ends.fold(next.subject.start, usize::max);
            }
            traced.extend(found);
        }
        traced
    }
}
