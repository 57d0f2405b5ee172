//! One pass of a batch over the database, shared among threads block by block.

use crate::batch::Batch;
use crate::block::Block;
use crate::evalue::{keep_promising, keep_significant};
use crate::extend::{seed_order, sketch_all, trim_ungapped};
use crate::method::{Alignment, Method, Pair, Seed};
use crate::pool::{Pool, lock};
use crate::stages::{Stage, Stages};
use crate::{Hit, Hsp, Span, filter};
use karlin_align::Path;
use karlin_core::{Molecule, Result};
use karlin_db::Database;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Instant;

/// A subject this long is searched by all threads together, so that only one is in memory.
const LONG_SUBJECT: usize = 1 << 24;

pub(crate) struct Pass<'a> {
    batch: &'a Batch<'a>,
    database: &'a Database,
    stages: &'a Stages,
    /// The first subject that no thread has taken.
    next: Mutex<u32>,
    /// Each query's hits so far.
    lists: Vec<Mutex<Vec<Hit>>>,
    buffers: Pool<Vec<u8>>,
}

impl<'a> Pass<'a> {
    pub fn new(batch: &'a Batch<'a>, database: &'a Database, stages: &'a Stages) -> Self {
        Self {
            batch,
            database,
            stages,
            next: Mutex::new(0),
            lists: batch.queries.iter().map(|_| Mutex::default()).collect(),
            buffers: Pool::default(),
        }
    }

    /// Each query's hits, in no order. The batch's preparation began at `start`.
    pub fn run<M: Method>(self, method: &M, start: Instant) -> Result<Vec<Vec<Hit>>> {
        self.stages.add(Stage::Prepare, start, self.lists.len(), 1);
        let threads = rayon::current_num_threads();
        let share = self.batch.totals.stored_letters as usize / (2 * threads - 1);
        let size = method
            .block_size()
            .min(share.max(method.block_size() / 8) + 1);
        let workers = Pool::default();
        let search = |oids| self.search_block(method, oids, &workers);
        while !self.batch.contexts.is_empty() {
            (0..threads).into_par_iter().try_for_each(|_| {
                while let Some(oids) = self.take_short_subjects(size)? {
                    search(oids)?;
                }
                Ok(())
            })?;
            let long = *lock(&self.next);
            if long == self.database.oid_count() {
                break;
            }
            search(long..long + 1)?;
            *lock(&self.next) += 1;
        }
        let take = |list: &Mutex<Vec<Hit>>| std::mem::take(&mut *lock(list));
        Ok(self.lists.iter().map(take).collect())
    }

    /// The next subjects of about `size` letters, up to the next long one.
    fn take_short_subjects(&self, size: usize) -> Result<Option<Range<u32>>> {
        let mut next = lock(&self.next);
        let (first, mut letters) = (*next, 0);
        while *next < self.database.oid_count() && letters < size {
            if self.database.includes(*next) {
                let length = self.database.length(*next)?;
                if length >= LONG_SUBJECT {
                    break;
                }
                letters += length + 1;
            }
            *next += 1;
        }
        Ok(Some(first..*next).filter(|oids| !oids.is_empty()))
    }

    fn search_block<M: Method>(
        &self,
        method: &M,
        oids: Range<u32>,
        workers: &Pool<M::Worker>,
    ) -> Result<()> {
        self.buffers.with(Vec::new, |buffer| {
            let start = Instant::now();
            let block = Block::read(self.batch.plan, self.database, oids, std::mem::take(buffer))?;
            let letters = block.subjects.iter().map(|subject| subject.window.length());
            self.stages
                .add(Stage::Read, start, block.subjects.len(), letters.sum());

            let mut seeds = method.seeds(&block, self.stages);
            let pairs = self.gather(&block, &mut seeds);
            let chunk = (pairs.len() / (16 * rayon::current_num_threads())).clamp(1, 256);
            pairs.par_chunks(chunk).for_each(|pairs| {
                workers.with(
                    || method.worker(),
                    |worker| self.align(method, &block, pairs, worker),
                );
            });
            *buffer = block.letters;
            Ok(())
        })
    }

    /// Sorts the seeds, and returns those of each pair.
    fn gather<'s>(&self, block: &Block, seeds: &'s mut Vec<Seed>) -> Vec<&'s [Seed]> {
        let start = Instant::now();
        let pair = |seed: &Seed| {
            let subject = block.sections[seed.section as usize].subject as u64;
            subject << 32 | self.batch.contexts[seed.context as usize].query as u64
        };
        let mut keyed: Vec<_> = seeds.drain(..).map(|seed| (pair(&seed), seed)).collect();
        keyed.par_sort_unstable_by(|(one_pair, one), (other_pair, other)| {
            let key = |seed: &Seed| (seed_order(seed), seed.word);
            one_pair
                .cmp(other_pair)
                .then_with(|| key(one).cmp(&key(other)))
        });
        seeds.extend(keyed.into_iter().map(|(_, seed)| seed));
        seeds.dedup_by_key(|seed| seed_order(seed));
        let pairs: Vec<_> = seeds
            .chunk_by(|one, other| pair(one) == pair(other))
            .collect();
        self.stages
            .add(Stage::Gather, start, seeds.len(), pairs.len());
        pairs
    }

    fn align<M: Method>(
        &self,
        method: &M,
        block: &Block,
        pairs: &[&[Seed]],
        worker: &mut M::Worker,
    ) {
        let start = Instant::now();
        let promising = |seeds: &&[Seed]| {
            let pair = self.pair(block, &seeds[0]);
            let sketches = preliminary(method, &pair, seeds, worker);
            (!sketches.is_empty()).then_some((pair, sketches))
        };
        let sketched: Vec<_> = pairs.iter().filter_map(promising).collect();
        self.stages
            .add(Stage::Gapped, start, pairs.len(), sketched.len());

        let (start, entered, mut left) = (Instant::now(), sketched.len(), 0);
        for (pair, sketches) in sketched {
            let hsps = finish(method, &pair, sketches, worker);
            if !hsps.is_empty() {
                left += 1;
                self.keep(
                    pair.query,
                    Hit {
                        oid: pair.subject.oid,
                        hsps,
                    },
                );
            }
        }
        self.stages.add(Stage::Trace, start, entered, left);
    }

    fn pair<'b>(&'b self, block: &'b Block, seed: &Seed) -> Pair<'b> {
        Pair {
            plan: self.batch.plan,
            batch: self.batch,
            block,
            query: self.batch.contexts[seed.context as usize].query,
            subject: &block.subjects[block.sections[seed.section as usize].subject],
        }
    }

    /// Adds a hit to its list, and now and then drops those that can no longer be reported.
    fn keep(&self, query: usize, hit: Hit) {
        let options = &self.batch.plan.options;
        let mut list = lock(&self.lists[query]);
        list.push(hit);
        if !filter::subjects_compete(options) && list.len() / 2 >= options.max_subjects {
            let length = self.batch.queries[query].record.residues.len();
            filter::across_subjects(options, length, &mut list);
        }
    }
}

/// The alignments of a pair that may be significant, not yet traced.
fn preliminary<M: Method>(
    method: &M,
    pair: &Pair,
    seeds: &[Seed],
    worker: &mut M::Worker,
) -> Vec<Alignment> {
    let mut alignments = if pair.plan.options.gapped {
        sketch_all(method, pair, seeds, worker)
    } else {
        let mut alignments: Vec<_> = seeds.iter().map(Alignment::from).collect();
        alignments.sort_by_key(Alignment::rank);
        alignments
    };
    keep_promising(pair, &mut alignments);
    alignments
}

/// The alignments of a pair as they are reported.
fn finish<M: Method>(
    method: &M,
    pair: &Pair,
    mut alignments: Vec<Alignment>,
    worker: &mut M::Worker,
) -> Vec<Hsp> {
    let options = &pair.plan.options;
    if options.gapped {
        alignments = method.trace(pair, alignments, worker);
    } else if pair.plan.program.subject_molecule() == Molecule::Dna {
        alignments.retain_mut(|alignment| trim_ungapped(pair, alignment));
    } else {
        for alignment in &mut alignments {
            alignment.path = Path::ungapped(alignment.query.len());
        }
    }
    alignments.sort_by_key(Alignment::rank);
    keep_significant(pair, &mut alignments, method.scale());
    let reported = |alignment| report(pair, alignment, method.scale());
    let mut hsps = alignments.into_iter().map(reported).collect();
    let length = pair.batch.queries[pair.query].record.residues.len();
    filter::within_subject(options, length, &mut hsps);
    hsps
}

/// Places an alignment on the whole sequences, and rounds its score.
fn report(pair: &Pair, alignment: Alignment, scale: i32) -> Hsp {
    let span = |(frame, shift): (_, usize), range: &Range<usize>| Span {
        frame,
        start: range.start + shift,
        end: range.end + shift,
    };
    let context = pair.context(&alignment);
    let query = pair.batch.queries[pair.query].window.place(context.frame);
    let subject = pair
        .subject
        .window
        .place(pair.block.sections[alignment.section].frame);
    let score = (f64::from(alignment.score) / f64::from(scale)).round();
    Hsp {
        query: span(query, &alignment.query),
        subject: span(subject, &alignment.subject),
        path: alignment.path,
        score: score as i32,
        bits: context.cutoffs.law.bits(score),
        evalue: alignment.evalue,
        linked: alignment.linked,
        rescoring: alignment.rescoring,
    }
}
