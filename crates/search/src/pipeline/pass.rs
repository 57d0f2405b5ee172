//! One pass of a batch over the database. Threads take blocks of subjects in order, find their
//! ungapped HSPs, gather those by pair, and align each pair.

use super::finish::{finish, preliminary_hsps};
use crate::extend::gapped::GappedExtension;
use crate::hsp::{Candidate, Hit};
use crate::pair::{Alignment, Pair, UngappedHsp, hsp_order};
use crate::plan::budget::Budget;
use crate::plan::options::Finder;
use crate::plan::shard::Shard;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::rank::filter::{self, RankKey};
use crate::rank::shortlist::Shortlist;
use crate::runtime::cache::{GrowingBuffer, prefetch, prefetch_value};
use crate::runtime::pool::{Pool, lock};
use crate::runtime::progress::Progress;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use karlin_core::{Molecule, Result};
use karlin_db::{Database, PackedRun};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

/// A subject this long is searched by all threads together, so that only one is in memory.
const LONG_SUBJECT: usize = 1 << 24;

/// So is a block of this size, which only a query too long to index at once asks for.
const WHOLE_BLOCK: usize = 1 << 26;

/// Fewer subjects than this are not worth a screen.
const FEWEST_SCREENED: usize = 16;

/// The part of a database that a search covers, its share of memory, and those who watch it.
pub(crate) struct Scope<'a> {
    pub database: &'a Database,
    pub shard: Option<Shard>,
    pub budget: Budget,
    pub stages: Stages,
    pub progress: Option<&'a Progress>,
}

pub(crate) struct Pass<'a> {
    pub(super) batch: &'a Batch<'a>,
    pub(super) scope: &'a Scope<'a>,
    /// The subjects that no thread has taken.
    left: Mutex<Range<u32>>,
    /// The subjects before this have been asked for from the disk.
    requested: AtomicU32,
    /// The query of each context, kept in one small array because sorting reads it at random.
    pub(super) queries: Vec<u32>,
    pub(super) lists: Vec<Mutex<Shortlist>>,
    buffers: Pool<GrowingBuffer>,
}

impl<'a> Pass<'a> {
    pub fn new(batch: &'a Batch<'a>, scope: &'a Scope<'a>) -> Self {
        let all = scope.database.oid_count();
        if let Some(progress) = scope.progress {
            let letters = batch
                .queries
                .iter()
                .map(|query| query.record.residues.len() as u64);
            let shards = scope.shard.map_or(1, |shard| shard.count.into());
            let (letters, stored): (u64, _) = (letters.sum(), batch.totals.stored_letters);
            let exchanged = batch.plan.exchanged;
            let letters = exchanged.map_or(letters, |sides| stored * letters / sides.positions);
            progress.begin_pass(letters, stored / shards);
        }
        Self {
            batch,
            scope,
            requested: AtomicU32::new(0),
            left: Mutex::new(scope.shard.map_or(0..all, |shard| shard.oids(all))),
            queries: batch
                .contexts
                .iter()
                .map(|context| context.query as u32)
                .collect(),
            lists: batch.queries.iter().map(|_| Mutex::default()).collect(),
            buffers: Pool::default(),
        }
    }

    /// Each query's list, in no order. The batch's preparation began at `start`.
    pub fn run<M: GappedExtension>(
        self,
        seeder: &dyn Seeder,
        method: &M,
        start: Instant,
    ) -> Result<Vec<Shortlist>> {
        self.scope
            .stages
            .add(Stage::Prepare, start, self.lists.len(), 1);
        let (threads, size) = match seeder.block_size() {
            size @ WHOLE_BLOCK.. => (1, size),
            size => (
                rayon::current_num_threads(),
                self.scope
                    .budget
                    .block_letters(size, self.batch.totals.stored_letters),
            ),
        };
        let workers = Pool::default();
        let search = |oids, screened| self.search_block(seeder, method, oids, screened, &workers);
        while !self.batch.contexts.is_empty() {
            (0..threads).into_par_iter().try_for_each(|_| {
                while let Some((oids, run)) = self.take_short_subjects(size, threads)? {
                    let screened = match run.filter(|_| oids.len() >= FEWEST_SCREENED) {
                        Some(run) if seeder.can_screen() => self.screen(seeder, &run)?,
                        _ => None,
                    };
                    search(oids, screened)?;
                }
                Ok(())
            })?;
            let Some(long) = lock(&self.left).next() else {
                break;
            };
            self.scope.database.read_ahead(long..long.saturating_add(2));
            search(long..long + 1, None)?;
        }
        let settle = |query| self.settle(method, query, &workers);
        (0..self.lists.len()).into_par_iter().try_for_each(settle)?;
        let take = |list: &Mutex<Shortlist>| std::mem::take(&mut *lock(list));
        Ok(self.lists.iter().map(take).collect())
    }

    /// The subjects of a run that may have an HSP, and all the run's letters; none if too many may.
    fn screen(&self, seeder: &dyn Seeder, run: &PackedRun) -> Result<Option<(Vec<u32>, usize)>> {
        let (start, bytes, mut oids) = (Instant::now(), run.bytes()?, Vec::new());
        let stretches = seeder.screen(bytes, run.oids.len() / 2);
        for stretch in stretches.iter().flatten() {
            oids.extend(run.oid_at(stretch.start)?..=run.oid_at(stretch.end - 1)?);
        }
        oids.sort_unstable();
        oids.dedup();
        oids.retain(|&oid| self.scope.database.includes(oid));
        self.scope.stages.add(
            Stage::Screen,
            start,
            run.oids.len(),
            stretches.as_ref().map_or(run.oids.len(), |_| oids.len()),
        );
        Ok(stretches.map(|_| (oids, self.letters_per_byte() * bytes.len())))
    }

    fn letters_per_byte(&self) -> usize {
        match self.scope.database.molecule() {
            Molecule::Dna => 4,
            Molecule::Protein => 1,
        }
    }

    /// Asks the disk for the subjects that the threads will take after `oids`, up to `last`.
    fn read_ahead(&self, oids: &Range<u32>, last: u32) {
        let ahead = oids.end as usize + 2 * rayon::current_num_threads() * oids.len();
        let ahead = ahead.min(last as usize) as u32;
        let requested = self.requested.fetch_max(ahead, Relaxed);
        self.scope
            .database
            .read_ahead(requested.max(oids.start)..ahead);
    }

    /// The next subjects of about `size` letters, up to the next long one. Where they can be taken
    /// as a run, nothing is paid for each.
    fn take_short_subjects(
        &self,
        size: usize,
        threads: usize,
    ) -> Result<Option<(Range<u32>, Option<PackedRun<'a>>)>> {
        let (database, mut left) = (self.scope.database, lock(&self.left));
        // The last blocks are smaller, so that the threads finish together.
        let mean = self.batch.totals.mean_length() as usize;
        let size = match threads {
            1 => size,
            _ => (left.len().saturating_mul(mean) / threads).clamp(size.div_ceil(4), size),
        };
        let mut included = database.oids_in(left.clone());
        let first = included.next().unwrap_or(left.end);
        left.start = first;
        let bytes = (size + size / 16) / self.letters_per_byte();
        let run = match size < LONG_SUBJECT / 2 {
            true => database.packed_run(left.clone(), bytes)?,
            false => None,
        };
        let (mut letters, mut count) = (0, 0);
        if let Some(run) = &run {
            (left.start, count) = (run.oids.end, run.oids.len());
        }
        while run.is_none() && !left.is_empty() && letters < size {
            let length = database.length(left.start)?;
            if length >= LONG_SUBJECT {
                break;
            }
            (letters, count) = (letters + length + 1, count + 1);
            left.start = included.next().unwrap_or(left.end);
        }
        let (oids, last) = (first..left.start, left.end);
        drop(left);
        // Where a filter leaves few subjects, most of what lies ahead is not needed.
        if 4 * count >= oids.len() {
            self.read_ahead(&oids, last);
        }
        Ok((!oids.is_empty()).then_some((oids, run)))
    }

    fn search_block<M: GappedExtension>(
        &self,
        seeder: &dyn Seeder,
        method: &M,
        oids: Range<u32>,
        screened: Option<(Vec<u32>, usize)>,
        workers: &Pool<M::Worker>,
    ) -> Result<()> {
        self.scope.progress.map_or(Ok(()), Progress::check)?;
        let is_done = self
            .buffers
            .with(GrowingBuffer::default, |buffer| -> Result<bool> {
                let start = Instant::now();
                let (plan, database, memory) =
                    (self.batch.plan, self.scope.database, std::mem::take(buffer));
                let mut block = match &screened {
                    Some((passed, _)) => {
                        Block::read(plan, database, passed.iter().copied(), memory)?
                    }
                    None => Block::read(plan, database, database.oids_in(oids.clone()), memory)?,
                };
                let letters = block
                    .subjects
                    .iter()
                    .map(|subject| subject.window.length())
                    .sum();
                self.scope
                    .stages
                    .add(Stage::Read, start, block.subjects.len(), letters);
                let most = match block.subjects.len() {
                    0 | 1 => usize::MAX,
                    _ => self.scope.budget.hsps_per_block(),
                };
                let Some(mut hsps) = block
                    .with_packed_codons(|block| seeder.at_most(most, block, &self.scope.stages))
                else {
                    *buffer = block.letters;
                    return Ok(false);
                };
                let letters = screened.map_or(letters, |(_, letters)| letters);
                let bytes = block.subjects.len() + letters / self.letters_per_byte();
                self.scope.stages.add_bytes(bytes);

                let mut pairs = self.gather(&block, &mut hsps);
                if self.ranks_by_score() && method.has_bounds() {
                    pairs = self.defer(method, &block, pairs, workers)?;
                }
                let chunk = (pairs.len() / (16 * rayon::current_num_threads())).clamp(1, 256);
                pairs
                    .par_chunks(chunk)
                    .try_for_each(|pairs| self.align(method, &block, pairs, workers))?;
                self.scope
                    .progress
                    .inspect(|progress| progress.advance(letters));
                self.scope.budget.release(self.scope.database, oids.clone());
                *buffer = block.letters;
                Ok(true)
            })?;
        // A block with more HSPs than memory allows is searched in parts.
        let size = oids.len().div_ceil(4);
        for start in oids.clone().step_by(size).filter(|_| !is_done) {
            let part = start..oids.end.min(start.saturating_add(size as u32));
            self.search_block(seeder, method, part, None, workers)?;
        }
        Ok(())
    }

    /// Sorts the HSPs, and returns those of each pair.
    fn gather<'s>(&self, block: &Block, hsps: &'s mut Vec<UngappedHsp>) -> Vec<&'s [UngappedHsp]> {
        let start = Instant::now();
        let subject = |hsp: &UngappedHsp| block.frames[hsp.subject_frame as usize].subject;
        let query = |hsp: &UngappedHsp| self.queries[hsp.context as usize];
        let pair = |hsp: &UngappedHsp| (subject(hsp), query(hsp));
        // The larger side is read in order. Only in the rapid tasks is that the batch.
        let is_by_query = self.batch.plan.options.extends_once();
        let order = |hsp: &UngappedHsp| match is_by_query {
            true => (query(hsp) as usize, subject(hsp)),
            false => (subject(hsp), query(hsp) as usize),
        };
        match is_by_query {
            true => hsps.par_sort_by_key(|hsp| hsp.context),
            false => hsps.par_sort_unstable_by_key(|hsp| hsp.subject_frame),
        }
        let groups = hsps.par_chunk_by_mut(|one, other| order(one).0 == order(other).0);
        groups.for_each(|hsps| {
            hsps.par_sort_unstable_by(|one, other| {
                let key = |hsp: &UngappedHsp| (hsp_order(hsp), hsp.word);
                (order(one).1.cmp(&order(other).1)).then_with(|| key(one).cmp(&key(other)))
            });
        });
        hsps.dedup_by_key(|hsp| hsp_order(hsp));
        let pairs: Vec<_> = hsps
            .chunk_by(|one, other| pair(one) == pair(other))
            .filter(|hsps| {
                self.batch.queries[query(&hsps[0]) as usize]
                    .refusal
                    .get()
                    .is_none()
            })
            .collect();
        self.scope
            .stages
            .add(Stage::Gather, start, hsps.len(), pairs.len());
        pairs
    }

    pub(super) fn align<M: GappedExtension>(
        &self,
        method: &M,
        block: &Block,
        pairs: &[&[UngappedHsp]],
        workers: &Pool<M::Worker>,
    ) -> Result<()> {
        self.scope.progress.map_or(Ok(()), Progress::check)?;
        workers.with(
            || method.worker(),
            |worker| self.align_with(method, block, pairs, worker),
        );
        Ok(())
    }

    /// Notes what the filters on preliminary HSPs need of a pair, and says whether it may pass them.
    fn is_candidate(&self, pair: &Pair, preliminaries: &[Alignment]) -> bool {
        let (options, list) = (&pair.plan.options, &self.lists[pair.query]);
        let candidate = |hsp: &Alignment| {
            let ((query, subject), oid) = (pair.spans(hsp), pair.subject.oid);
            Candidate {
                oid,
                query,
                subject,
                score: hsp.score,
                evalue: hsp.evalue,
            }
        };
        if options.subjects_compete() {
            if options.gapped && options.finder == Finder::Seeds {
                lock(list)
                    .candidates
                    .extend(preliminaries.iter().map(candidate));
            }
            return true;
        }
        if options.culls_by_range(pair.query_length()) {
            return options.candidates_per_letter().is_none_or(|count| {
                let own = preliminaries.iter().map(candidate).collect();
                lock(list).consider_by_range(own, count, pair.query_length())
            });
        }
        options.candidate_count().is_none()
            || lock(list).consider(candidate(&preliminaries[0]), options, pair.query_length())
    }

    /// Whether a pair would make its query's list if the traceback lost nothing.
    fn may_be_listed(&self, pair: &Pair, preliminaries: &[Alignment]) -> bool {
        let list = lock(&self.lists[pair.query]);
        let may_be_listed = list.may_list(best_place(pair, preliminaries));
        if may_be_listed {
            list.prefetch();
        }
        may_be_listed
    }

    /// Starts to load what the pairs after the first will need. A large batch is far from the cache.
    fn prefetch(&self, block: &Block, pairs: &[&[UngappedHsp]]) {
        if let Some([hsp, ..]) = pairs.get(8) {
            prefetch_value(&self.batch.contexts[hsp.context as usize]);
            prefetch_value(&block.frames[hsp.subject_frame as usize]);
        }
        if let Some([hsp, ..]) = pairs.get(3) {
            let context = &self.batch.contexts[hsp.context as usize];
            let start = context.range.start + hsp.query_start as usize;
            prefetch(&self.batch.letters, start);
            prefetch(&self.batch.letters, start + hsp.length as usize);
            prefetch_value(&self.lists[context.query]);
            prefetch_value(&self.batch.queries[context.query]);
            block.prefetch(hsp.subject_frame, hsp.subject_start);
        }
    }

    fn align_with<M: GappedExtension>(
        &self,
        method: &M,
        block: &Block,
        pairs: &[&[UngappedHsp]],
        worker: &mut M::Worker,
    ) {
        let start = Instant::now();
        let is_bounded = method.never_gains_in_traceback() && !self.batch.plan.links();
        let score_only = |(index, &hsps): (usize, _)| {
            self.prefetch(block, &pairs[index..]);
            let pair = Pair::new(self.batch, block, hsps);
            let preliminaries = preliminary_hsps(method, &pair, worker);
            let goes_on = !preliminaries.is_empty()
                && (!is_bounded || self.may_be_listed(&pair, &preliminaries))
                && self.is_candidate(&pair, &preliminaries);
            goes_on.then_some((pair, preliminaries))
        };
        let mut extended: Vec<_> = pairs.iter().enumerate().filter_map(score_only).collect();
        self.scope
            .stages
            .add(Stage::Gapped, start, pairs.len(), extended.len());

        let (start, entered, mut left) = (Instant::now(), extended.len(), 0);
        if is_bounded {
            // A query's best go first, so that they keep the others out of its list.
            extended.sort_by_cached_key(|(pair, found)| (pair.query, best_place(pair, found)));
        }
        for (pair, preliminaries) in extended {
            if is_bounded
                && !lock(&self.lists[pair.query]).may_list(best_place(&pair, &preliminaries))
            {
                continue;
            }
            let gumbel = pair.context(&preliminaries[0]).cutoffs.gumbel;
            let hsps = finish(method, &pair, preliminaries, worker);
            if !hsps.is_empty() {
                left += 1;
                let hit = Hit {
                    oid: pair.subject.oid,
                    hsps,
                };
                lock(&self.lists[pair.query]).add(
                    hit,
                    gumbel,
                    &pair.plan.options,
                    pair.query_length(),
                );
            }
        }
        self.scope.stages.add(Stage::Trace, start, entered, left);
    }
}

/// The place in its query's list that a pair's preliminary HSPs, best first, would give it.
fn best_place(pair: &Pair, preliminaries: &[Alignment]) -> RankKey {
    let evalues = preliminaries.iter().map(|one| one.evalue);
    let evalue = evalues.fold(f64::MAX, f64::min);
    filter::rank_of(evalue, preliminaries[0].score, pair.subject.oid)
}
