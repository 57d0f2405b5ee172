//! Traces a pair's HSPs under a matrix that is fitted to the two compositions (Yu and Altschul
//! 2005). A subject's low-complexity stretches are masked first, unless it is nearly the query
//! itself.

use super::near_identity::is_nearly_identical;
use super::regions::{Region, is_apart, regions};
use super::smith_waterman::{least_in_box, local_alignments, placed};
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair};
use crate::prepare::batch::Batch;
use karlin_align::optimal::Aligner;
use karlin_align::xdrop::Extender;
use karlin_core::Result;
use karlin_core::alphabet::{CODES, protein};
use karlin_core::mask::Seg;
use karlin_core::scoring::{GapCosts, Profile, Row};
use karlin_core::simd::Level;
use karlin_stats::composition::{Adjuster, Composition, Mode, SCALE};
use std::f64::consts::LN_2;
use std::ops::Range;

/// A query's U is aligned as C.
const SELENOCYSTEINE: usize = 24;
const CYSTEINE: usize = 3;

const SUBJECT_SEG: Seg = Seg {
    window: 10,
    trigger: 1.8,
    extension: 2.1,
};

pub(crate) struct Realigner {
    adjuster: Adjuster,
    mode: Mode,
    /// The composition of each context. It is empty where queries are translated.
    compositions: Vec<Composition>,
}

pub(crate) struct Worker {
    pub extender: Extender,
    pub aligner: Aligner,
    realign: Scratch,
}

impl Worker {
    pub fn new(level: Level) -> Self {
        Self {
            extender: Extender::new(level),
            aligner: Aligner::new(level),
            realign: Default::default(),
        }
    }
}

/// A thread's memory: the fitted matrix and the masked subject.
pub(super) struct Scratch {
    rows: Box<[Row; CODES]>,
    /// These rows replace the matrix for a query with position-specific scores.
    position_rows: Vec<Row>,
    subject: Vec<u8>,
    /// The last letters that SEG saw, and its masks: a subject's pairs come one after another.
    masked: (Vec<u8>, Vec<Range<usize>>),
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            rows: Box::new([[0; CODES]; CODES]),
            position_rows: Vec::new(),
            subject: Vec::new(),
            masked: Default::default(),
        }
    }
}

impl Realigner {
    pub fn new(batch: &Batch) -> Result<Option<Self>> {
        let plan = batch.plan;
        let Some(mode) = plan.composition_mode() else {
            return Ok(None);
        };
        let whole = batch
            .contexts
            .iter()
            .filter(|_| !plan.program.translates_query());
        Ok(Some(Self {
            adjuster: Adjuster::new(plan.level, &plan.matrix, plan.scheme.ideal.lambda)?,
            mode,
            compositions: whole
                .map(|one| Composition::of(&batch.letters[one.range.clone()]))
                .collect(),
        }))
    }

    /// The final alignments, with scores in units of 1/[`SCALE`].
    pub fn realign(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let (mut done, mut near) = (Vec::new(), Vec::<Alignment>::new());
        for region in regions(pair, preliminaries) {
            let context = region.preliminaries[0].context;
            done.extend(near.extract_if(.., |kept| {
                let passed =
                    kept.query.end < region.query.start || kept.subject.end < region.subject.start;
                passed || kept.context != context
            }));
            if is_apart(pair, &region.preliminaries[0]) {
                let overlap = |one: &Range<usize>, other: &Range<usize>| {
                    one.start < other.end && other.start < one.end
                };
                near.extend(done.extract_if(.., |kept| {
                    kept.context == context
                        && overlap(&kept.query, &region.query)
                        && overlap(&kept.subject, &region.subject)
                }));
            }
            self.realign_region(pair, &region, &mut near, worker);
            drop_enclosed(&mut near);
        }
        done.append(&mut near);
        done
    }

    fn realign_region(
        &self,
        pair: &Pair,
        region: &Region,
        kept: &mut Vec<Alignment>,
        worker: &mut Worker,
    ) {
        let (extender, scratch) = (&mut worker.extender, &mut worker.realign);
        let (program, best) = (pair.plan.program, &region.preliminaries[0]);
        let (profile, subject) = pair.sides(best);
        let query = &profile.letters[region.query.clone()];
        let cutoffs = &pair.context(best).cutoffs;
        let least = if pair.plan.links() {
            cutoffs.gapped * SCALE
        } else {
            1
        };

        // Whether SEG may find anything, and whether the last preliminary HSP looked like the query
        // itself.
        let (mut may_mask, mut was_alike) = (true, None);
        let (mut fits, mut rescoring) = (0, None);
        for preliminary in &region.preliminaries {
            let alike = if may_mask {
                Some(scores_like_itself(pair, preliminary))
            } else {
                was_alike
            };
            let changed = alike != std::mem::replace(&mut was_alike, alike);
            if changed {
                scratch.subject.clear();
                scratch.subject.extend(&subject[region.subject.clone()]);
                let aligned = (
                    &profile.letters[best.query.clone()],
                    &subject[best.subject.clone()],
                );
                if alike == Some(false) || !is_nearly_identical(aligned.0, aligned.1) {
                    let (letters, masks) = &mut scratch.masked;
                    if *letters != scratch.subject {
                        letters.clone_from(&scratch.subject);
                        *masks = SUBJECT_SEG.mask(letters);
                    }
                    may_mask = !masks.is_empty();
                    for mask in masks {
                        scratch.subject[mask.clone()].fill(protein::UNKNOWN);
                    }
                }
            }
            if kept.iter().any(|better| outdoes(pair, better, preliminary)) {
                continue;
            }
            if changed || fits == 0 || program.translates_subject() {
                fits += 1;
                rescoring = self.fit(pair, region, preliminary, query, scratch);
            }
            let Some(rescoring) = rescoring else {
                continue;
            };
            let (fitted, gaps) = fitted_scheme(pair, query, scratch);
            if pair.plan.options.exact_traceback
                && let Ok(found) = local_alignments(
                    &mut worker.aligner,
                    fitted,
                    &scratch.subject,
                    gaps,
                    least_in_box(pair, region, SCALE),
                )
            {
                let like = Alignment {
                    rescoring,
                    ..preliminary.clone()
                };
                let origin = (region.query.start, region.subject.start);
                kept.extend(found.into_iter().map(|found| placed(&like, found, origin)));
                return;
            }
            let mut alignment = trace(pair, region, preliminary, query, extender, scratch);
            alignment.rescoring = rescoring;
            if alignment.score >= least {
                keep_distinct(kept, alignment, fits == 1);
            }
        }
    }

    /// Writes the matrix for a preliminary HSP; none if a side has no amino acids.
    fn fit(
        &self,
        pair: &Pair,
        region: &Region,
        preliminary: &Alignment,
        query: &[u8],
        scratch: &mut Scratch,
    ) -> Option<Rescoring> {
        let around = |letters: &[u8], region: &Range<usize>, part: &Range<usize>| {
            Composition::around(letters, part.start - region.start..part.end - region.start)
        };
        let of_query = self.compositions.get(preliminary.context).copied();
        let of_query = of_query.unwrap_or_else(|| around(query, &region.query, &preliminary.query));
        let of_subject = if pair.plan.program.translates_subject() {
            around(&scratch.subject, &region.subject, &preliminary.subject)
        } else {
            Composition::of(&scratch.subject)
        };
        if let Some(rescaler) = pair.batch.rescalers.get(preliminary.context) {
            let positions = pair.batch.queries[pair.query].window.range.clone();
            let fitted = rescaler.fit(&of_subject, positions, &mut scratch.position_rows);
            return fitted.then_some(Rescoring::Rescaled);
        }
        let rule = self
            .adjuster
            .adjust(self.mode, &of_query, &of_subject, &mut scratch.rows)?;
        scratch.rows[SELENOCYSTEINE] = scratch.rows[CYSTEINE];
        Some(rule.into())
    }
}

/// Whether a preliminary HSP is long, and scores so much per column that it may be the query's own
/// copy.
fn scores_like_itself(pair: &Pair, preliminary: &Alignment) -> bool {
    const BITS_PER_COLUMN: f64 = 1.74;
    const LONG: usize = 50;
    let context = pair.context(preliminary);
    let columns = preliminary.query.len().min(preliminary.subject.len()) as f64;
    preliminary.subject.len() + 1 >= context.range.len().min(LONG)
        && f64::from(preliminary.score) * context.cutoffs.gumbel.lambda / LN_2
            >= BITS_PER_COLUMN * columns
}

/// Whether a traced alignment encloses a preliminary HSP, and beats it by two bits.
fn outdoes(pair: &Pair, better: &Alignment, preliminary: &Alignment) -> bool {
    let is_reverse = |one: &Alignment| pair.block.frames[one.subject_frame].frame.is_reverse();
    let lead = f64::from(better.score) / f64::from(SCALE) - f64::from(preliminary.score);
    better.encloses(preliminary)
        && is_reverse(better) == is_reverse(preliminary)
        && lead * pair.context(preliminary).cutoffs.gumbel.lambda >= 2.0 * LN_2
}

fn fitted_scheme<'a>(
    pair: &Pair,
    query: &'a [u8],
    scratch: &'a Scratch,
) -> (Profile<'a>, GapCosts) {
    let by_position = !pair.batch.rescalers.is_empty();
    let profile = Profile {
        letters: query,
        rows: if by_position {
            &scratch.position_rows
        } else {
            &scratch.rows[..]
        },
        by_position,
    };
    let gaps = GapCosts {
        open: pair.plan.gaps.open * SCALE,
        extend: pair.plan.gaps.extend * SCALE,
    };
    (profile, gaps)
}

fn trace(
    pair: &Pair,
    region: &Region,
    preliminary: &Alignment,
    query: &[u8],
    extender: &mut Extender,
    scratch: &Scratch,
) -> Alignment {
    let (plan, cutoffs) = (pair.plan, &pair.context(preliminary).cutoffs);
    let (profile, gaps) = fitted_scheme(pair, query, scratch);
    let xdrop = plan.options.xdrop_final * LN_2 / (cutoffs.gumbel.lambda / f64::from(SCALE));
    let xdrop = cutoffs.xdrop_final.max(xdrop as i32);
    let (query_start, subject_start) = (region.query.start, region.subject.start);
    let anchor = (
        preliminary.anchor.0 - query_start,
        preliminary.anchor.1 - subject_start,
    );
    let (ends, path) = extender.trace(profile, &scratch.subject, anchor, gaps, xdrop);
    let mut alignment = Alignment {
        path,
        ..preliminary.clone()
    };
    alignment.place(ends, (query_start, subject_start));
    alignment
}

/// Adds an alignment unless one as good shares an end with it, and drops the worse ones that do.
///
/// Under different matrices one alignment may stop at different places, so there an end counts as
/// shared if it lies on the diagonal of the other's, and inside it.
fn keep_distinct(kept: &mut Vec<Alignment>, new: Alignment, same_matrix: bool) {
    let shares_end = |old: &Alignment| old.start() == new.start() || old.end() == new.end();
    let shares_diagonal = |old: &Alignment| {
        [(old.start(), new.start()), (old.end(), new.end())]
            .into_iter()
            .any(|(theirs, ours)| {
                theirs.0 + ours.1 == ours.0 + theirs.1
                    && (old.query.start..=old.query.end).contains(&ours.0)
                    && (old.subject.start..=old.subject.end).contains(&ours.1)
            })
    };
    let mut rivals = kept.iter().filter(|old| {
        old.subject_frame == new.subject_frame
            && (old.one_hit, -old.score) <= (new.one_hit, -new.score)
    });
    if !rivals.any(|old| {
        if same_matrix {
            shares_end(old)
        } else {
            shares_diagonal(old)
        }
    }) {
        kept.retain(|old| old.subject_frame != new.subject_frame || !shares_end(old));
        kept.push(new);
    }
}

/// Drops each alignment that a better one in the same frames encloses.
fn drop_enclosed(alignments: &mut Vec<Alignment>) {
    if alignments.len() > 1 {
        alignments.sort_by_key(Alignment::rank);
        for one in std::mem::take(alignments) {
            if !alignments
                .iter()
                .any(|better| better.subject_frame == one.subject_frame && better.encloses(&one))
            {
                alignments.push(one);
            }
        }
    }
}
