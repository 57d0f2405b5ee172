//! Finds the ungapped HSPs of every program but `blastn`. The work is cut into jobs of subjects and
//! *pages* of queries. A [`Sweep`] finds the word hits of a few short queries and a [`Join`] those
//! of many; both follow one rule, so the choice changes only the speed.

#[cfg(test)]
mod automaton;
pub mod classes;
pub mod dense;
pub mod diagonal;
pub mod join;
pub mod pieces;
pub mod positions;
pub mod reduced;
pub mod rule;
pub mod segment;
pub mod sweep;
#[cfg(test)]
pub mod tests;
pub mod ungapped;
pub mod windows;
pub mod word_bucket;
pub mod words;

use super::seeder::Seeder;
use crate::pair::UngappedHsp;
use crate::prepare::batch::{Batch, PADDING};
use crate::prepare::block::{Block, SubjectFrame};
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use fearless_simd::dispatch;
use join::{Join, Subjects};
use karlin_core::alphabet::protein::LETTERS;
use pieces::{Locator, runs};
use rayon::prelude::*;
use rule::{LONGEST_INDEXED, ProteinRule, WordHit};
use std::ops::Range;
use std::time::Instant;
use sweep::Sweep;
use ungapped::UngappedExtension;

/// The query letters of one finder, which bound its list of hits.
const PAGE_LETTERS: usize = 1 << 20;

/// The most cells of one job, which bound its HSPs, and the range of its subject letters. Fewer
/// letters leave lanes empty, and more do not fit the cache.
const JOB_CELLS: usize = 1 << 44;
const JOB_LETTERS: Range<usize> = 1 << 16..3 << 20;
/// Pages and jobs are this many times larger for the longest words, since few positions share one.
const FOR_LONGEST_WORDS: usize = 8;

/// A job lists at most this many hits, and at most one for so many cells. With more, it holds
/// repeats: a large job is then cut up to single them out, and a small one goes to [`dense`].
const MOST_HITS: usize = 1 << 25;
const CELLS_PER_HIT: usize = 1 << 11;
/// Fewer hits than this are listed however small the job is.
const FEW_HITS: usize = 1 << 18;

enum HitFinder {
    Sweep(Sweep),
    Joins(Vec<Join>),
}

#[derive(Default)]
struct Scratch {
    loaded: Subjects,
    hits: Vec<WordHit>,
}

pub(crate) struct ProteinSeeder<'a> {
    batch: &'a Batch<'a>,
    rule: ProteinRule<'a>,
    contexts: Locator,
    finder: HitFinder,
    job_letters: usize,
    scratch: Pool<Scratch>,
}

fn scale(rule: &ProteinRule) -> usize {
    match rule.indexed.size {
        LONGEST_INDEXED => FOR_LONGEST_WORDS,
        _ => 1,
    }
}

fn letters_to_join(batch: &Batch, rule: &ProteinRule) -> usize {
    let letters = scale(rule) * (JOB_CELLS / batch.letters.len()).min(JOB_LETTERS.end);
    // Threads share the jobs of a long subject.
    let share = match rayon::current_num_threads() {
        1 => usize::MAX,
        threads => (batch.totals.stored_letters as usize / (2 * threads)).max(1 << 18),
    };
    letters.min(share).max(JOB_LETTERS.start)
}

impl<'a> ProteinSeeder<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let rule = ProteinRule::new(batch);
        let ranges = || batch.contexts.iter().map(|context| context.range.clone());
        let pages = runs(ranges(), PAGE_LETTERS * scale(&rule));
        let sweep = Sweep::new(batch.plan.level, batch, &batch.contexts);
        let sweep = sweep.filter(|sweep| sweep.has_few_peaks(batch));
        let joins = || pages.into_par_iter().map(|page| Join::new(&rule, page));
        let finder = sweep.map_or_else(|| HitFinder::Joins(joins().collect()), HitFinder::Sweep);
        Self {
            job_letters: match finder {
                HitFinder::Sweep(_) => 1 << 18,
                HitFinder::Joins(_) => letters_to_join(batch, &rule),
            },
            batch,
            rule,
            contexts: Locator::new(ranges()),
            finder,
            scratch: Pool::default(),
        }
    }

    /// The HSPs of every page of the batch on some subjects.
    fn job(
        &self,
        extension: &UngappedExtension,
        subjects: Range<usize>,
        stages: &Stages,
    ) -> Vec<UngappedHsp> {
        let all = match &self.finder {
            HitFinder::Sweep(_) => 0..1,
            HitFinder::Joins(pages) => 0..pages.len(),
        };
        self.search(extension, all, subjects, stages)
    }

    fn search(
        &self,
        extension: &UngappedExtension,
        pages: Range<usize>,
        subjects: Range<usize>,
        stages: &Stages,
    ) -> Vec<UngappedHsp> {
        let list =
            |scratch: &mut _| self.list_and_extend(extension, pages, &subjects, scratch, stages);
        let (mut hsps, crowded) = self.scratch.with(Scratch::default, list);
        let within = |subject_frame: &SubjectFrame| {
            subject_frame.range.start.max(subjects.start)..subject_frame.range.end.min(subjects.end)
        };
        for (page, queries) in crowded {
            let parts = runs(
                extension.block.frames.iter().map(within),
                subjects.len() / 8,
            );
            if parts.len() > 1 && hit_limit(&queries, &subjects) == MOST_HITS {
                let search = |part| self.search(extension, page..page + 1, part, stages);
                hsps.par_extend(parts.into_par_iter().flat_map_iter(search));
            } else {
                let start = Instant::now();
                let found = dense::hsps(extension, &queries, &subjects);
                stages.add(Stage::Ungapped, start, 0, found.len());
                hsps.extend(found);
            }
        }
        hsps
    }

    /// Also returns the pages that had too many hits to list, each with its letters.
    fn list_and_extend(
        &self,
        extension: &UngappedExtension,
        pages: Range<usize>,
        subjects: &Range<usize>,
        Scratch { loaded, hits }: &mut Scratch,
        stages: &Stages,
    ) -> (Vec<UngappedHsp>, Vec<(usize, Range<usize>)>) {
        let (rule, letters) = (&self.rule, &extension.block.letters[..]);
        let (mut hsps, mut crowded, level) = (Vec::new(), Vec::new(), self.batch.plan.level);
        let mut start = Instant::now();
        if matches!(self.finder, HitFinder::Joins(_)) {
            loaded.load(level, rule, letters, subjects.clone());
        }
        for page in pages {
            let queries = match &self.finder {
                HitFinder::Sweep(sweep) => &sweep.queries,
                HitFinder::Joins(joins) => &joins[page].page,
            };
            let limit = hit_limit(queries, subjects);
            match &self.finder {
                HitFinder::Sweep(sweep) => sweep.find(rule, letters, subjects.clone(), limit, hits),
                HitFinder::Joins(joins) => {
                    joins[page].find(level, rule, (letters, loaded), limit, hits)
                }
            }
            stages.add(Stage::Seed, start, subjects.len(), hits.len());
            if hits.len() > limit {
                crowded.push((page, queries.clone()));
                *hits = Vec::new();
            }
            let (sorting, before) = (Instant::now(), hsps.len());
            hits.sort_unstable();
            hits.dedup();
            extension.hsps(hits, &mut hsps);
            stages.add(Stage::Ungapped, sorting, hits.len(), hsps.len() - before);
            hits.clear();
            start = Instant::now();
        }
        (hsps, crowded)
    }
}

fn hit_limit(queries: &Range<usize>, subjects: &Range<usize>) -> usize {
    (queries.len() * subjects.len() / CELLS_PER_HIT).clamp(FEW_HITS, MOST_HITS)
}

impl Seeder for ProteinSeeder<'_> {
    fn block_size(&self) -> usize {
        let is_translated = self.batch.plan.program.translates_subject();
        self.job_letters / if is_translated { 2 } else { 1 }
    }

    fn can_screen(&self) -> bool {
        let (plan, options) = (self.batch.plan, &self.batch.plan.options);
        let reads_as_stored =
            options.subject_hard_mask.is_none() && options.subject_window.is_none();
        matches!(self.finder, HitFinder::Sweep(_))
            && reads_as_stored
            && !plan.program.translates_subject()
    }

    /// A volume has the same border between its sequences as a block, but no padding at the ends of
    /// a run. So the subjects there pass unseen.
    fn screen(&self, stored: &[u8], most: usize) -> Option<Vec<Range<usize>>> {
        let HitFinder::Sweep(sweep) = &self.finder else {
            return None;
        };
        let margin = sweep.queries.len() + 2 * PADDING;
        let inside = margin
            ..stored
                .len()
                .checked_sub(margin)
                .filter(|&end| end > margin)?;
        // A damaged database may hold any byte, and kernels index their tables by letter.
        let highest = dispatch!(self.batch.plan.level, _ => stored.iter().fold(0, |highest, &code| code.max(highest)));
        if usize::from(highest) >= LETTERS.len() {
            return None;
        }
        let mut hits = Vec::new();
        sweep.find(&self.rule, stored, inside.clone(), most, &mut hits);
        let places = hits.iter().map(|hit| hit.subject()..hit.subject() + 1);
        let ends = [0..inside.start, inside.end..stored.len()];
        (hits.len() <= most).then(|| places.chain(ends).collect())
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let ranges = || {
            block
                .frames
                .iter()
                .map(|subject_frame| subject_frame.range.clone())
        };
        let extension = UngappedExtension {
            rule: &self.rule,
            batch: self.batch,
            contexts: &self.contexts,
            block,
            frames: &Locator::new(ranges()),
            window: self.batch.plan.options.blast_window(),
        };
        let jobs = match block.letters.len().div_ceil(self.job_letters * 5 / 4) {
            jobs if jobs > rayon::current_num_threads() => {
                jobs.next_multiple_of(rayon::current_num_threads())
            }
            jobs => jobs,
        };
        let jobs = runs(ranges(), block.letters.len() / jobs).into_par_iter();
        let job = |subjects| self.job(&extension, subjects, stages);
        jobs.map(job).collect::<Vec<_>>().concat()
    }
}
