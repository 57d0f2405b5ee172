//! Traces a pair's alignments under a matrix that is fitted to the two compositions.
//!
//! A translated sequence is taken in windows round its alignments, as the rest of a frame is
//! mostly not protein. A subject's low-complexity regions are masked first, unless it is nearly
//! the query itself.

use crate::plan::options::{Composition as Adjustment};
use crate::pair::{Alignment, Pair};
use crate::prepare::batch::{Batch};
use super::windows::{Region, is_apart, windows};
use crate::hsp::{Rescoring};
use super::near_identity::{is_nearly_identical};
use super::smith_waterman::{least_in_box, local_alignments, placed};
use karlin_align::xdrop::Extender;
use karlin_core::Result;
use karlin_core::simd::Level;
use karlin_align::optimal::Aligner;
use karlin_core::alphabet::{CODES, protein};
use karlin_core::mask::Seg;
use karlin_core::scoring::{GapCosts, Profile, Row};
use karlin_stats::composition::{Adjuster, Composition, Mode, Rule, SCALE};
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
    /// Of each context, where queries are protein.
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
    /// In place of the matrix, for a query with position-specific scores.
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
        let mode = match plan.options.composition {
            _ if !plan.options.gapped => return Ok(None),
            Adjustment::Off => return Ok(None),
            Adjustment::Rescale => Mode::Rescale,
            Adjustment::Conditional => Mode::Conditional,
            Adjustment::Adjust => Mode::Adjust,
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
        sketches: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let (mut done, mut near) = (Vec::new(), Vec::<Alignment>::new());
        for window in windows(pair, sketches) {
            let context = window.sketches[0].context;
            done.extend(near.extract_if(.., |kept| {
                let passed =
                    kept.query.end < window.query.start || kept.subject.end < window.subject.start;
                passed || kept.context != context
            }));
            if is_apart(pair, &window.sketches[0]) {
                let overlap = |one: &Range<usize>, other: &Range<usize>| {
                    one.start < other.end && other.start < one.end
                };
                near.extend(done.extract_if(.., |kept| {
                    kept.context == context
                        && overlap(&kept.query, &window.query)
                        && overlap(&kept.subject, &window.subject)
                }));
            }
            self.realign_window(pair, &window, &mut near, worker);
            drop_enclosed(&mut near);
        }
        done.append(&mut near);
        done
    }

    fn realign_window(
        &self,
        pair: &Pair,
        window: &Region,
        kept: &mut Vec<Alignment>,
        worker: &mut Worker,
    ) {
        let (extender, scratch) = (&mut worker.extender, &mut worker.realign);
        let (program, best) = (pair.plan.program, &window.sketches[0]);
        let (profile, subject) = pair.sides(best);
        let query = &profile.letters[window.query.clone()];
        let cutoffs = &pair.context(best).cutoffs;
        let least = if pair.plan.links() {
            cutoffs.gapped * SCALE
        } else {
            1
        };

        // Whether SEG may find anything, and whether the last sketch looked like the query itself.
        let (mut may_mask, mut was_alike) = (true, None);
        let (mut fits, mut rescoring) = (0, None);
        for sketch in &window.sketches {
            let alike = if may_mask {
                Some(scores_like_itself(pair, sketch))
            } else {
                was_alike
            };
            let changed = alike != std::mem::replace(&mut was_alike, alike);
            if changed {
                scratch.subject.clear();
                scratch.subject.extend(&subject[window.subject.clone()]);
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
            if kept.iter().any(|better| outdoes(pair, better, sketch)) {
                continue;
            }
            if changed || fits == 0 || program.translates_subject() {
                fits += 1;
                rescoring = self.fit(pair, window, sketch, query, scratch);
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
                    least_in_box(pair, window, SCALE),
                )
            {
                let like = Alignment {
                    rescoring,
                    ..sketch.clone()
                };
                let origin = (window.query.start, window.subject.start);
                kept.extend(found.into_iter().map(|found| placed(&like, found, origin)));
                return;
            }
            let mut alignment = trace(pair, window, sketch, query, extender, scratch);
            alignment.rescoring = rescoring;
            if alignment.score >= least {
                keep_distinct(kept, alignment, fits == 1);
            }
        }
    }

    /// Writes the matrix for a sketch; none if a side has no amino acids.
    fn fit(
        &self,
        pair: &Pair,
        window: &Region,
        sketch: &Alignment,
        query: &[u8],
        scratch: &mut Scratch,
    ) -> Option<Rescoring> {
        let around = |letters: &[u8], window: &Range<usize>, part: &Range<usize>| {
            Composition::around(letters, part.start - window.start..part.end - window.start)
        };
        let of_query = self.compositions.get(sketch.context).copied();
        let of_query = of_query.unwrap_or_else(|| around(query, &window.query, &sketch.query));
        let of_subject = if pair.plan.program.translates_subject() {
            around(&scratch.subject, &window.subject, &sketch.subject)
        } else {
            Composition::of(&scratch.subject)
        };
        if let Some(rescaler) = pair.batch.rescalers.get(sketch.context) {
            let positions = pair.batch.queries[pair.query].window.range.clone();
            let fitted = rescaler.fit(&of_subject, positions, &mut scratch.position_rows);
            return fitted.then_some(Rescoring::Rescaled);
        }
        let rule = self
            .adjuster
            .adjust(self.mode, &of_query, &of_subject, &mut scratch.rows)?;
        scratch.rows[SELENOCYSTEINE] = scratch.rows[CYSTEINE];
        Some(match rule {
            Rule::Rescaled => Rescoring::Rescaled,
            Rule::Adjusted => Rescoring::Adjusted,
        })
    }
}

/// Whether a sketch is long, and scores so much per column that it may be the query's own copy.
fn scores_like_itself(pair: &Pair, sketch: &Alignment) -> bool {
    const BITS_PER_COLUMN: f64 = 1.74;
    const LONG: usize = 50;
    let context = pair.context(sketch);
    let columns = sketch.query.len().min(sketch.subject.len()) as f64;
    sketch.subject.len() + 1 >= context.range.len().min(LONG)
        && f64::from(sketch.score) * context.cutoffs.law.lambda / LN_2 >= BITS_PER_COLUMN * columns
}

/// Whether a traced alignment encloses a sketch, and beats it by two bits.
fn outdoes(pair: &Pair, better: &Alignment, sketch: &Alignment) -> bool {
    let is_reverse = |one: &Alignment| pair.block.sections[one.section].frame.is_reverse();
    let lead = f64::from(better.score) / f64::from(SCALE) - f64::from(sketch.score);
    better.encloses(sketch)
        && is_reverse(better) == is_reverse(sketch)
        && lead * pair.context(sketch).cutoffs.law.lambda >= 2.0 * LN_2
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
    window: &Region,
    sketch: &Alignment,
    query: &[u8],
    extender: &mut Extender,
    scratch: &Scratch,
) -> Alignment {
    let (plan, cutoffs) = (pair.plan, &pair.context(sketch).cutoffs);
    let (profile, gaps) = fitted_scheme(pair, query, scratch);
    let xdrop = plan.options.xdrop_final * LN_2 / (cutoffs.law.lambda / f64::from(SCALE));
    let xdrop = cutoffs.xdrop_final.max(xdrop as i32);
    let (query_start, subject_start) = (window.query.start, window.subject.start);
    let anchor = (
        sketch.anchor.0 - query_start,
        sketch.anchor.1 - subject_start,
    );
    let (ends, path) = extender.trace(profile, &scratch.subject, anchor, gaps, xdrop);
    let mut alignment = Alignment {
        path,
        ..sketch.clone()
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
        old.section == new.section && (old.lone, -old.score) <= (new.lone, -new.score)
    });
    if !rivals.any(|old| {
        if same_matrix {
            shares_end(old)
        } else {
            shares_diagonal(old)
        }
    }) {
        kept.retain(|old| old.section != new.section || !shares_end(old));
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
                .any(|better| better.section == one.section && better.encloses(&one))
            {
                alignments.push(one);
            }
        }
    }
}
