//! Shares out the search for protein seeds, and picks the quicker way to find them.

use super::join::{Join, Subjects};
use super::pieces::{Locator, runs};
use super::rule::{LONGEST_INDEXED, MOST_HITS, Rule, WordHit};
use super::sweep::Sweep;
use super::ungapped::Extension;
use crate::batch::Batch;
use crate::block::{Block, Section};
use crate::method::{Seed, Seeding};
use crate::pool::Pool;
use crate::stages::{Stage, Stages};
use karlin_core::{Error, Result};
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// The query letters of one finder, which bound its list of hits.
const PAGE_LETTERS: usize = 1 << 20;

/// The cells of one job, which bound its seeds, and its subject letters: fewer leave lanes empty,
/// and more leave the cache.
const JOB_CELLS: usize = 1 << 44;
const JOB_LETTERS: Range<usize> = 1 << 16..3 << 20;
/// The longest words have this many times more of all three, since few places share a word.
const FOR_LONGEST_WORDS: usize = 8;

enum Finder {
    Sweep(Sweep),
    Joins(Vec<Join>),
}

#[derive(Default)]
struct Scratch {
    loaded: Subjects,
    hits: Vec<WordHit>,
}

pub(crate) struct Seeder<'a> {
    batch: &'a Batch<'a>,
    rule: Rule<'a>,
    contexts: Locator,
    finder: Finder,
    job_letters: usize,
    scratch: Pool<Scratch>,
}

fn scale(rule: &Rule) -> usize {
    match rule.indexed.size {
        LONGEST_INDEXED => FOR_LONGEST_WORDS,
        _ => 1,
    }
}

fn letters_to_join(batch: &Batch, rule: &Rule) -> usize {
    let letters = scale(rule) * (JOB_CELLS / batch.letters.len()).min(JOB_LETTERS.end);
    // Threads share the jobs of a long subject.
    let share = match rayon::current_num_threads() {
        1 => usize::MAX,
        threads => (batch.totals.stored_letters as usize / (2 * threads)).max(1 << 18),
    };
    letters.min(share).max(JOB_LETTERS.start)
}

impl<'a> Seeder<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let rule = Rule::new(batch);
        let ranges = || batch.contexts.iter().map(|context| context.range.clone());
        let pages = runs(ranges(), PAGE_LETTERS * scale(&rule));
        let sweep = Sweep::new(batch.plan.level, batch, &batch.contexts);
        let sweep = sweep.filter(|sweep| sweep.has_few_peaks(batch));
        let joins = || pages.into_par_iter().map(|page| Join::new(&rule, page));
        let finder = sweep.map_or_else(|| Finder::Joins(joins().collect()), Finder::Sweep);
        Self {
            job_letters: match finder {
                Finder::Sweep(_) => 1 << 18,
                Finder::Joins(_) => letters_to_join(batch, &rule),
            },
            batch,
            rule,
            contexts: Locator::new(ranges()),
            finder,
            scratch: Pool::default(),
        }
    }

    /// Runs the jobs, and cuts up any that has too many hits to hold.
    fn share_out(
        &self,
        extension: &Extension,
        jobs: Vec<Range<usize>>,
        stages: &Stages,
    ) -> Result<Vec<Seed>> {
        let job = |subjects: Range<usize>| {
            let work = |scratch: &mut _| self.job(extension, subjects.clone(), scratch, stages);
            if let Some(seeds) = self.scratch.with(Scratch::default, work) {
                return Ok(seeds);
            }
            let within = |section: &Section| {
                section.range.start.max(subjects.start)..section.range.end.min(subjects.end)
            };
            let cut = |size: usize| runs(extension.block.sections.iter().map(within), size);
            match [subjects.len() / 8, 0]
                .into_iter()
                .map(cut)
                .find(|parts| parts.len() > 1)
            {
                Some(parts) => self.share_out(extension, parts, stages),
                None => Err(Error::input(format!(
                    "the queries share repeats with one subject, past the limit of {MOST_HITS} word hits; mask them with -seg yes or -lcase_masking"
                ))),
            }
        };
        Ok(jobs
            .into_par_iter()
            .map(job)
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    fn job(
        &self,
        extension: &Extension,
        subjects: Range<usize>,
        scratch: &mut Scratch,
        stages: &Stages,
    ) -> Option<Vec<Seed>> {
        let Scratch { loaded, hits } = scratch;
        let (rule, letters) = (&self.rule, &extension.block.letters[..]);
        let mut seeds = Vec::new();
        let mut start = Instant::now();
        let mut extend = |hits: &mut Vec<WordHit>| {
            if hits.len() > MOST_HITS {
                *hits = Vec::new();
                return None;
            }
            stages.add(Stage::Seed, start, subjects.len(), hits.len());
            let (sorting, before) = (Instant::now(), seeds.len());
            hits.sort_unstable();
            hits.dedup();
            extension.seeds(hits, &mut seeds);
            stages.add(Stage::Ungapped, sorting, hits.len(), seeds.len() - before);
            hits.clear();
            start = Instant::now();
            Some(())
        };
        match &self.finder {
            Finder::Sweep(sweep) => {
                sweep.find(rule, letters, subjects.clone(), hits);
                extend(hits)?;
            }
            Finder::Joins(pages) => {
                let level = self.batch.plan.level;
                loaded.load(level, rule, letters, subjects.clone());
                for page in pages {
                    page.find(level, rule, (letters, loaded), hits);
                    extend(hits)?;
                }
            }
        }
        Some(seeds)
    }
}

impl Seeding for Seeder<'_> {
    fn block_size(&self) -> usize {
        let is_translated = self.batch.plan.program.translates_subject();
        self.job_letters / if is_translated { 2 } else { 1 }
    }

    fn seeds(&self, block: &Block, stages: &Stages) -> Result<Vec<Seed>> {
        let ranges = || block.sections.iter().map(|section| section.range.clone());
        let extension = Extension {
            rule: &self.rule,
            batch: self.batch,
            contexts: &self.contexts,
            block,
            sections: &Locator::new(ranges()),
        };
        let jobs = match block.letters.len().div_ceil(self.job_letters * 5 / 4) {
            jobs if jobs > rayon::current_num_threads() => {
                jobs.next_multiple_of(rayon::current_num_threads())
            }
            jobs => jobs,
        };
        self.share_out(
            &extension,
            runs(ranges(), block.letters.len() / jobs),
            stages,
        )
    }
}
