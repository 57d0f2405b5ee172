//! What is particular to `blastn`: its seeds, and how they are extended.

mod anchor;
mod bases;
mod index;
mod keys;
mod rescore;
mod rule;
mod seeder;
mod sieve;
mod subject;
#[cfg(test)]
mod tests;
mod ungapped;
mod word;

use crate::batch::Batch;
use crate::block::Block;
use crate::extend::{drop_common_ends, drop_covered, trace_each};
use crate::method::{Alignment, Method, Pair, Seed};
use crate::stages::Stages;
use crate::{Plan, Task};
use karlin_align::greedy::{Greedy, Letters, Scores, tidy_gaps};
use karlin_align::xdrop::{Extender, Extension};
use karlin_align::{Column, Path};

use seeder::Seeder;
use subject::SubjectLetters;

pub(crate) struct DnaMethod<'a> {
    plan: &'a Plan,
    seeder: Seeder<'a>,
    scores: Scores,
}

pub(crate) struct Worker {
    greedy: Greedy,
    extender: Extender,
}

impl<'a> DnaMethod<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        let plan = batch.plan;
        Self {
            plan,
            seeder: Seeder::new(batch),
            scores: Scores {
                reward: plan.options.reward,
                penalty: plan.options.penalty,
                gaps: plan.gaps,
            },
        }
    }

    fn hard_masks(&self) -> bool {
        self.plan.options.subject_hard_mask.is_some()
    }

    fn sides<'p>(&self, pair: &Pair<'p>, alignment: &Alignment) -> (&'p [u8], SubjectLetters<'p>) {
        let query = pair.batch.profile(alignment.context).letters;
        let subject = SubjectLetters::new(pair.block, alignment.section, self.hard_masks());
        (query, subject)
    }

    /// Replaces a sketch by its traced alignment, and says whether to keep it. The pair has
    /// `sketches` in all.
    fn trace_one(
        &self,
        pair: &Pair,
        alignment: &mut Alignment,
        sketches: usize,
        worker: &mut Worker,
    ) -> bool {
        let (query, subject) = self.sides(pair, alignment);
        let anchor = anchor::in_long_run(alignment, query, |range| subject.read(range));
        let xdrop = pair.context(alignment).cutoffs.xdrop_final;
        if self.plan.options.greedy {
            let (extension, path) =
                (worker.greedy).trace((&query, &subject), anchor, self.scores, xdrop);
            alignment.path = path;
            place(alignment, extension, 0);
            if alignment.path.runs().len() > 1 {
                let subject = subject.read(alignment.subject.clone());
                alignment.path =
                    tidy_gaps(&alignment.path, &query[alignment.query.clone()], &subject);
            }
            return true;
        }

        // Gaps cannot cost more than all the query's letters earn.
        let earned = query.len() * self.scores.reward as usize + xdrop as usize;
        let reach = query.len() + earned / self.plan.gaps.extend.max(1) as usize + 1;
        let window = anchor.1.saturating_sub(reach)..subject.length().min(anchor.1 + reach);
        // The whole subject, once unpacked, serves every query of the batch.
        let own = window
            .len()
            .saturating_mul(sketches * pair.batch.queries.len());
        let copy;
        let letters = if window.len() < 512 || own < subject.length() {
            copy = subject.read(window.clone());
            &copy
        } else {
            &pair.sides(alignment).1[window.clone()]
        };
        let anchor = (
            anchor.0.min(query.len() - 1),
            (anchor.1 - window.start).min(letters.len() - 1),
        );
        let profile = pair.batch.profile(alignment.context);
        let (extension, path) =
            (worker.extender).trace(profile, letters, anchor, self.plan.gaps, xdrop);
        alignment.path = path;
        place(alignment, extension, window.start);
        self.is_identical_enough(pair, alignment)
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
            && self.is_identical_enough(pair, alignment)
    }

    /// An alignment below `-perc_identity` must go early, or it would hide the ones inside it.
    fn is_identical_enough(&self, pair: &Pair, alignment: &Alignment) -> bool {
        let least = self.plan.options.min_identity;
        if least <= 0.0 {
            return true;
        }
        let (query, subject) = self.sides(pair, alignment);
        let (query, subject) = (
            &query[alignment.query.clone()],
            subject.read(alignment.subject.clone()),
        );
        let identities = |(on_query, on_subject, length): (usize, usize, usize)| {
            let pairs = query[on_query..][..length]
                .iter()
                .zip(&subject[on_subject..]);
            pairs.filter(|(one, other)| one == other).count()
        };
        let identities: usize = alignment.path.pieces().map(identities).sum();
        identities as f64 * 100.0 >= alignment.path.length() as f64 * least
    }
}

/// Gives an alignment the score and ends of an extension on a window that starts at `shift`.
fn place(alignment: &mut Alignment, extension: Extension, shift: usize) {
    alignment.score = extension.score;
    alignment.query = extension.query;
    alignment.subject = extension.subject.start + shift..extension.subject.end + shift;
}

impl Method for DnaMethod<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker {
            greedy: Greedy::default(),
            extender: Extender::new(self.plan.level),
        }
    }

    fn block_size(&self) -> usize {
        if self.seeder.indexes_for_each_block() {
            1 << 28
        } else {
            1 << 20
        }
    }

    fn seeds(&self, block: &Block, stages: &Stages) -> Vec<Seed> {
        self.seeder.seeds(block, stages)
    }

    fn sketch(&self, pair: &Pair, seed: &mut Alignment, worker: &mut Worker) {
        let (query, subject) = self.sides(pair, seed);
        let xdrop = pair.context(seed).cutoffs.xdrop_gapped;
        let extension;
        if self.plan.options.greedy {
            let half = seed.query.len() / 2;
            let middle = (seed.query.start + half, seed.subject.start + half);
            let sequences: (&dyn Letters, &dyn Letters) = (&query, &subject.as_packed());
            (extension, seed.anchor) = worker.greedy.score(sequences, middle, self.scores, xdrop);
        } else {
            seed.anchor = anchor::inside_word(seed);
            let (gaps, xdrop) = (self.plan.gaps, xdrop.min(seed.score));
            extension = if self.hard_masks() {
                let (profile, letters) = pair.sides(seed);
                worker
                    .extender
                    .score(profile, letters, seed.anchor, gaps, xdrop)
            } else {
                let origin = anchor::byte_border(seed.anchor, (query.len(), subject.length()));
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
        place(seed, extension, 0);
    }

    fn trace(&self, pair: &Pair, sketches: Vec<Alignment>, worker: &mut Worker) -> Vec<Alignment> {
        let count = sketches.len();
        let trace = |alignment: &mut Alignment| self.trace_one(pair, alignment, count, worker);
        let mut traced = trace_each(pair, sketches, self.separation(), trace);
        let mut remnants = rescore::cut_common_ends(&mut traced);
        // Greedy extension took every ambiguous letter for a mismatch.
        if self.plan.options.greedy {
            remnants.append(&mut traced);
        }
        remnants.retain_mut(|alignment| self.rescore(pair, alignment));
        traced.append(&mut remnants);
        drop_common_ends(&mut traced);
        drop_covered(pair, traced, self.separation())
    }

    fn separation(&self) -> Option<usize> {
        Some(match self.plan.options.task {
            Task::Megablast | Task::DcMegablast => 6,
            _ => 50,
        })
    }
}
