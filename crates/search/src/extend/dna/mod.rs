//! Gapped extension of DNA: greedy for megablast, and X-drop for the other tasks. Score-only
//! extension reads the subject as it is packed, and the traceback reads its true letters.

pub mod anchor;
pub mod band;
pub mod bound;
pub mod rescore;
pub mod subject;

use super::best_first::{drop_common_ends, drop_covered, extend_each};
use super::gapped::{GappedExtension, Precision};
use crate::pair::{Alignment, Pair};
use crate::plan::Plan;
use crate::plan::task::Task;
use crate::prepare::batch::Batch;
use crate::rank::identity::is_identical_enough;
use band::Bands;
use karlin_align::band::ScoreBound;
use karlin_align::greedy::{Greedy, Letters, Scores, tidy_gaps};
use karlin_align::xdrop::Extender;
use karlin_align::{Column, Path};
use subject::SubjectLetters;

use std::ops::Range;

pub(crate) struct DnaExtension<'a> {
    plan: &'a Plan,
    scores: Scores,
    queries: usize,
}

pub(crate) struct Worker {
    greedy: Greedy,
    extender: Extender,
    bound: Option<ScoreBound>,
    bands: Bands,
    window: Vec<u8>,
}

impl<'a> DnaExtension<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        let plan = batch.plan;
        Self {
            plan,
            queries: batch.queries.len(),
            scores: plan.dna_scores(),
        }
    }

    /// The kernel that bounds a pair's score, if this search can use it.
    fn bound(&self) -> Option<ScoreBound> {
        let options = &self.plan.options;
        // Under a hard mask, X-drop extension ranks candidates by other letters than the bound reads.
        let bounded = options.gapped && (options.greedy || options.subject_hard_mask.is_none());
        ScoreBound::new(self.plan.level, &self.plan.matrix, self.scores).filter(|_| bounded)
    }

    fn sides<'p>(&self, pair: &Pair<'p>, alignment: &Alignment) -> (&'p [u8], SubjectLetters<'p>) {
        let query = pair.batch.profile(alignment.context).letters;
        (query, SubjectLetters::of(pair))
    }

    /// Replaces a preliminary HSP by its traced alignment.
    fn trace_greedily(&self, pair: &Pair, alignment: &mut Alignment, worker: &mut Worker) {
        let (query, subject) = self.sides(pair, alignment);
        let anchor = anchor::in_long_run(alignment, query, |range| subject.read(range));
        let limits = worker.bands.limits(
            pair,
            alignment.context,
            pair.context(alignment).cutoffs.xdrop_final,
        );
        let (extension, path) =
            worker
                .greedy
                .trace((&query, &subject), anchor, self.scores, &limits);
        alignment.place(extension, (0, 0));
        alignment.path = match path.runs() {
            [] | [_] => path,
            _ => tidy_gaps(
                &path,
                &query[alignment.query.clone()],
                &subject.read(alignment.subject.clone()),
            ),
        };
    }

    fn trace_by_rows(&self, pair: &Pair, alignment: &mut Alignment, worker: &mut Worker) {
        /// A window this short is always unpacked on its own.
        const SHORT_WINDOW: usize = 512;
        let (query, subject) = self.sides(pair, alignment);
        let xdrop = pair.context(alignment).cutoffs.xdrop_final;
        // Gaps cannot cost more than all the query's letters earn.
        let earned = query.len() * self.scores.reward as usize + xdrop as usize;
        let drift = earned / self.plan.gaps.extend.max(1) as usize + 1;
        let (on_query, on_subject) = alignment.anchor;
        let end = subject
            .length()
            .min(on_subject + query.len() - on_query + drift);
        let window = on_subject.saturating_sub(on_query + drift)..end;
        // The whole subject, once unpacked, serves every query of the batch.
        let letters = if window.len() < SHORT_WINDOW
            || window.len().saturating_mul(self.queries * pair.hsps.len()) < subject.length()
        {
            worker.window.resize(window.len(), 0);
            subject.copy(window.start, &mut worker.window);
            &worker.window
        } else {
            &pair.sides(alignment).1[window.clone()]
        };
        let read =
            |range: Range<usize>| &letters[range.start - window.start..range.end - window.start];
        let (on_query, on_subject) = anchor::in_long_run(alignment, query, read);
        // The middle of a run of one may lie just past the end.
        let back = usize::from(on_query == query.len() || on_subject == window.end);
        let anchor = (on_query - back, on_subject - window.start - back);
        let profile = pair.batch.profile(alignment.context);
        let (extension, path) =
            (worker.extender).trace(profile, letters, anchor, self.plan.gaps, xdrop);
        alignment.path = path;
        alignment.place(extension, (0, window.start));
    }

    /// Scores an alignment anew, trimmed to its best stretch and widened by any matches next to
    /// that, and says whether to keep it.
    fn rescore(&self, pair: &Pair, alignment: &mut Alignment) -> bool {
        let (query, subject) = self.sides(pair, alignment);
        let spanned = subject.read(alignment.subject.clone());
        let letters = (&query[alignment.query.clone()], &spanned[..]);
        rescore::keep_best_stretch(alignment, letters, &self.plan.matrix, self.scores);
        let is_match = |&(on_query, on_subject): &(usize, usize)| {
            let mut code = [0];
            subject.copy(on_subject, &mut code);
            code[0] < 4 && code[0] == query[on_query]
        };
        let (start, end) = (alignment.start(), alignment.end());
        let before = (0..start.0)
            .rev()
            .zip((0..start.1).rev())
            .take_while(is_match)
            .count();
        let after = (end.0..query.len())
            .zip(end.1..subject.length())
            .take_while(is_match)
            .count();
        if before + after > 0 {
            let mut path = Path::ungapped(before);
            path.extend(alignment.path.runs().iter().copied());
            path.push(Column::Pair, after);
            alignment.path = path;
            alignment.query = start.0 - before..end.0 + after;
            alignment.subject = start.1 - before..end.1 + after;
            alignment.score += (before + after) as i32 * self.scores.reward;
        }
        alignment.score >= pair.context(alignment).cutoffs.gapped
            && is_identical_enough(pair, alignment)
    }
}

impl GappedExtension for DnaExtension<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker {
            greedy: Greedy::new(self.plan.level),
            bound: self.bound(),
            bands: Bands::new(self.scores, self.scores.is_linear() && self.has_bounds()),
            window: Vec::new(),
            extender: Extender::new(self.plan.level),
        }
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        let (query, subject) = self.sides(pair, hsp);
        let xdrop = pair.context(hsp).cutoffs.xdrop_gapped;
        let extension;
        if self.plan.options.greedy {
            let half = hsp.query.len() / 2;
            let middle = (hsp.query.start + half, hsp.subject.start + half);
            let sequences: (&dyn Letters, &dyn Letters) = (&query, &subject.as_packed());
            // A few HSPs seldom lie far apart on one alignment.
            let names = (hsp.context as u32, pair.subject.oid);
            worker
                .greedy
                .share_work((pair.hsps.len() >= 8).then_some(names));
            (extension, hsp.anchor) = worker.greedy.score(
                sequences,
                middle,
                self.scores,
                &worker.bands.limits(pair, hsp.context, xdrop),
            );
        } else {
            hsp.anchor = anchor::inside_word(hsp);
            let (gaps, xdrop) = (self.plan.gaps, xdrop.min(hsp.score));
            extension = if self.plan.options.subject_hard_mask.is_some() {
                let (profile, letters) = pair.sides(hsp);
                worker
                    .extender
                    .score(profile, letters, hsp.anchor, gaps, xdrop)
            } else {
                let origin = anchor::byte_border(hsp.anchor, (query.len(), subject.length()));
                let packed = (&pair.subject.bases[..], subject.length());
                (worker.extender).score_packed(
                    &self.plan.matrix.rows,
                    query,
                    packed,
                    origin,
                    gaps,
                    xdrop,
                )
            };
        }
        hsp.place(extension, (0, 0));
    }

    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let trace = |alignment: &mut Alignment, worker: &mut Worker| {
            if self.plan.options.greedy {
                self.trace_greedily(pair, alignment, worker);
                return true;
            }
            self.trace_by_rows(pair, alignment, worker);
            alignment.is_rejected = !is_identical_enough(pair, alignment);
            true
        };
        let preliminary = |index: usize| preliminaries[index].clone();
        let mut traced = extend_each(
            self,
            pair,
            (preliminaries.len(), preliminary),
            worker,
            trace,
        );
        // What is left of an alignment after a cut may pass the filter that the whole one fails.
        let mut remnants = Vec::new();
        if traced.iter().any(|alignment| alignment.is_rejected) {
            remnants = rescore::cut_common_ends(&mut traced.clone());
            traced.retain(|alignment| !alignment.is_rejected);
        }
        remnants.append(&mut rescore::cut_common_ends(&mut traced));
        // Greedy extension took every ambiguous letter for a mismatch.
        if self.plan.options.greedy {
            remnants.append(&mut traced);
        }
        remnants.retain_mut(|alignment| self.rescore(pair, alignment));
        if !remnants.is_empty() {
            traced.append(&mut remnants);
            drop_common_ends(&mut traced);
        }
        drop_covered(pair, traced, self.separation())
    }

    fn has_bounds(&self) -> bool {
        self.bound().is_some()
    }

    fn bounds(
        &self,
        pairs: &[Pair],
        precision: Precision,
        wanted: i32,
        worker: &mut Worker,
    ) -> Vec<Option<i32>> {
        match &mut worker.bound {
            Some(kernel) => bound::bounds(pairs, precision, wanted, &mut worker.bands, kernel),
            None => vec![None; pairs.len()],
        }
    }

    fn separation(&self) -> Option<usize> {
        Some(match self.plan.options.task {
            Task::Megablast | Task::DcMegablast => 6,
            _ => 50,
        })
    }
}
