//! Searches of a database of profiles: `rpsblast` and `rpstblastn` (Marchler-Bauer et al. 2002).
//!
//! The stages are the pipeline's, but the scores belong to the subjects. [`sweep`] finds the few
//! diagonals that can hold an ungapped HSP, [`two_hits`] finds the HSPs there, and [`mirror`] hands
//! a pair to the traceback of PSI-BLAST with its sides swapped. Until that traceback, all scores
//! and cutoffs are on the database's scale.

pub mod evalue;
mod mirror;
mod sweep;
mod two_hits;

use crate::extend::gapped::GappedExtension;
use crate::extend::protein::{anchor_offset, realign};
use crate::pair::{Alignment, Pair, UngappedHsp};
use crate::prepare::batch::{Batch, PADDING};
use crate::prepare::block::Block;
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use karlin_core::alphabet::protein::GAP;
use karlin_core::scoring::{FORBIDDEN, GapCosts, Profile, Row};
use karlin_core::{Error, Result};
use karlin_db::{Profiles, StoredRows};
use karlin_stats::composition::SCALE;
use karlin_stats::pssm::Rescaler;
use mirror::{Mirror, swapped};
use rayon::prelude::*;
use std::sync::OnceLock;
use std::time::Instant;
use sweep::Sweep;
use two_hits::TwoHits;

pub(crate) struct DomainSearch<'a> {
    batch: &'a Batch<'a>,
    profiles: Profiles<'a>,
    sweep: Sweep<'a>,
    mirror: Mirror<'a>,
    scratch: Pool<sweep::Scratch>,
    /// The first damage that was met. Profiles are read by stages that cannot fail.
    fault: OnceLock<Error>,
}

/// A thread's memory. The pairs of a profile come one after another, so it keeps the last one.
pub(crate) struct Worker {
    protein: realign::Worker,
    rows: Option<(u32, Vec<Row>)>,
    rescaler: Option<(u32, Rescaler)>,
}

/// A stored score as the kernels take it. Whatever a file says, nothing aligns with a border.
#[inline]
fn score(rows: &StoredRows, position: usize, letter: u8) -> i16 {
    let stored = rows.get(position, letter).filter(|_| letter != GAP);
    stored.map_or(FORBIDDEN, |score| {
        score.clamp(i16::MIN.into(), i16::MAX.into()) as i16
    })
}

fn scaled(gaps: GapCosts, scale: i32) -> GapCosts {
    GapCosts {
        open: gaps.open * scale,
        extend: gaps.extend * scale,
    }
}

impl<'a> DomainSearch<'a> {
    pub fn new(batch: &'a Batch, profiles: Profiles<'a>) -> Result<Self> {
        let queries = PADDING..batch.letters.len() - PADDING;
        let mut cutoffs = vec![i32::MAX; queries.len()];
        for context in &batch.contexts {
            cutoffs[context.range.start - PADDING..][..context.range.len()]
                .fill(context.cutoffs.ungapped);
        }
        let (letters, sizes) = (
            &batch.letters[queries],
            (profiles.longest(), batch.totals.scale),
        );
        Ok(Self {
            batch,
            profiles,
            sweep: Sweep::new(batch.plan.level, letters, cutoffs, sizes),
            mirror: Mirror::new(batch)?,
            scratch: Pool::default(),
            fault: OnceLock::new(),
        })
    }

    /// Fails if the pass met a damaged profile.
    pub fn finish(self) -> Result<()> {
        self.fault.into_inner().map_or(Ok(()), Err)
    }

    fn unless_damaged<T: Default>(&self, outcome: Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            self.fault.get_or_init(|| error);
            T::default()
        })
    }

    /// The HSPs of the batch on the subject at this index of a block.
    fn hsps_of(&self, block: &Block, index: usize, stages: &Stages) -> Result<Vec<UngappedHsp>> {
        let (start, oid) = (Instant::now(), block.subjects[index].oid);
        let rows = self.profiles.scores(oid)?;
        let stretches =
            (self.scratch).with(Default::default, |scratch| self.sweep.find(rows, scratch));
        stages.add(Stage::Seed, start, rows.length(), stretches.len());

        let (start, contexts, mut hsps) = (Instant::now(), &self.batch.contexts, Vec::new());
        let window = self.batch.plan.options.blast_window();
        let mut two_hits =
            TwoHits::new(rows, window, |at, word| self.profiles.lists(oid, at, word));
        for stretch in &stretches {
            let first = stretch.queries.start + PADDING;
            let context = contexts.partition_point(|context| context.range.end <= first);
            let letters = &self.batch.letters[first..][..stretch.queries.len()];
            let cutoffs = &contexts[context].cutoffs;
            let offset = first - contexts[context].range.start;
            two_hits.play(letters, stretch.position, cutoffs.xdrop_ungapped, |found| {
                if found.score >= cutoffs.ungapped {
                    hsps.push(UngappedHsp {
                        subject_frame: index as u32,
                        context: context as u32,
                        query_start: (offset + found.columns.start) as u32,
                        subject_start: (stretch.position + found.columns.start) as u32,
                        length: found.columns.len() as u32,
                        score: found.score,
                        word: (offset + found.word) as u32,
                        one_hit: false,
                    });
                }
            })?;
        }
        stages.add(Stage::Ungapped, start, stretches.len(), hsps.len());
        Ok(hsps)
    }

    /// The stored scores of a profile, which `kept` may hold already.
    fn rows<'w>(&self, oid: u32, kept: &'w mut Option<(u32, Vec<Row>)>) -> Result<&'w [Row]> {
        let rows = match kept.take() {
            Some((last, rows)) if last == oid => rows,
            _ => {
                let stored = self.profiles.scores(oid)?;
                let row = |at| std::array::from_fn(|letter| score(&stored, at, letter as u8));
                (0..stored.length()).map(row).collect()
            }
        };
        Ok(&kept.insert((oid, rows)).1)
    }

    fn extend(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) -> Result<()> {
        let profile = Profile {
            letters: pair.block.letters_of(hsp.subject_frame),
            rows: self.rows(pair.subject.oid, &mut worker.rows)?,
            by_position: true,
        };
        let context = pair.context(hsp);
        let query = &self.batch.letters[context.range.clone()];
        let mut mirrored = swapped(hsp.clone());
        let offset = anchor_offset(&profile, query, &mirrored);
        mirrored.anchor = (
            mirrored.query.start + offset,
            mirrored.subject.start + offset,
        );
        let (gaps, xdrop) = (
            scaled(pair.plan.gaps, self.batch.totals.scale),
            context.cutoffs.xdrop_gapped,
        );
        let extension =
            (worker.protein.extender).score(profile, query, mirrored.anchor, gaps, xdrop);
        mirrored.place(extension, (0, 0));
        *hsp = swapped(mirrored);
        Ok(())
    }

    fn realign(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Result<Vec<Alignment>> {
        let (oid, protein) = (pair.subject.oid, &mut worker.protein);
        let rows = self.rows(oid, &mut worker.rows)?;
        if !self.mirror.fits_compositions() {
            return Ok(self.mirror.trace_stored(pair, preliminaries, rows, protein));
        }
        let rescaler = match worker.rescaler.take() {
            Some((last, rescaler)) if last == oid => rescaler,
            _ => {
                let letters = pair.block.letters_of(preliminaries[0].subject_frame);
                self.mirror
                    .rescaler(letters, self.profiles.frequencies(oid)?)
            }
        };
        let (traced, rescaler) =
            self.mirror
                .trace_fitted(pair, preliminaries, (rows, rescaler), protein);
        worker.rescaler = Some((oid, rescaler));
        Ok(traced)
    }
}

impl Seeder for DomainSearch<'_> {
    fn block_size(&self) -> usize {
        1 << 16
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let of_subject = |index| self.unless_damaged(self.hsps_of(block, index, stages));
        (0..block.subjects.len())
            .into_par_iter()
            .flat_map_iter(of_subject)
            .collect()
    }
}

impl GappedExtension for DomainSearch<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker {
            protein: realign::Worker::new(self.batch.plan.level),
            rows: None,
            rescaler: None,
        }
    }

    fn scale(&self) -> i32 {
        match self.mirror.fits_compositions() {
            true => SCALE,
            false => self.batch.totals.scale,
        }
    }

    fn is_mirrored(&self) -> bool {
        true
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        self.unless_damaged(self.extend(pair, hsp, worker));
    }

    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        self.unless_damaged(self.realign(pair, preliminaries, worker))
    }
}
