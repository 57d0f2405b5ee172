//! `-task fasta`: ungapped HSPs by the k-tuple method of FASTA (Lipman and Pearson 1985). Equal
//! words are filed by diagonal and joined into runs. A pair's ten best runs are rescored with the
//! matrix and chained, and go on to the usual extension if a run or a chain scores enough.

mod runs;
#[cfg(test)]
mod tests;

use super::seeder::Seeder;
use super::xdrop::xdrop_ungapped;
use crate::pair::UngappedHsp;
use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::Block;
use crate::prepare::frames::unmasked;
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use crate::tuning::{self, FASTA_BEST_RUNS as BEST_RUNS, FASTA_STRETCH as STRETCH};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;
use rayon::prelude::*;
use runs::{Run, Scratch, WordIndex};
use std::f64::consts::LN_2;
use std::ops::Range;
use std::time::Instant;

pub(crate) struct TupleSeeder<'a> {
    batch: &'a Batch<'a>,
    index: WordIndex,
    /// The scores of each position of the batch.
    rows: Vec<&'a Row>,
    scratch: Pool<Scratch>,
}

impl<'a> TupleSeeder<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let plan = batch.plan;
        let (molecule, size) = (plan.program.aligned_molecule(), plan.options.word_size);
        let contexts = (batch.contexts.iter()).map(|one| (one.range.clone(), &one.seedable[..]));
        let profile = batch.whole();
        Self {
            batch,
            rows: (0..profile.length())
                .map(|position| profile.row(position))
                .collect(),
            index: WordIndex::new(molecule, size, &plan.matrix, &batch.letters, contexts),
            scratch: Pool::default(),
        }
    }

    /// The HSPs of the words that start in one stretch of a frame.
    fn scan(
        &self,
        block: &Block,
        subject_frame: usize,
        stretch: Range<usize>,
        scratch: &mut Scratch,
    ) -> Vec<UngappedHsp> {
        let (letters, size) = (
            block.letters_of(subject_frame),
            self.batch.plan.options.word_size,
        );
        let allowed = unmasked(&block.frames[subject_frame].masks, letters.len())
            .map(|range| range.start.max(stretch.start)..range.end.min(stretch.end + size - 1))
            .filter(|range| !range.is_empty());
        let (mut regions, mut hsps) = (Vec::new(), Vec::new());
        let visit = |context, runs: &[Run]| {
            let rescore = |&run| self.rescore(run, context, subject_frame, letters);
            regions.clear();
            regions.extend(runs.iter().map(rescore));
            self.keep_chained(context, &mut regions, &mut hsps);
        };
        (self.index).best_runs(letters, stretch.start, allowed, scratch, visit);
        hsps
    }

    /// A run under the matrix, with what its two flanks add without gaps.
    #[inline]
    fn rescore(
        &self,
        run: Run,
        context: usize,
        subject_frame: usize,
        subject: &[u8],
    ) -> UngappedHsp {
        let Context { range, cutoffs, .. } = &self.batch.contexts[context];
        let (rows, xdrop) = (&self.rows[range.clone()], cutoffs.xdrop_ungapped);
        let (query, start) = (run.query as usize, run.start as usize);
        let length = (run.last_word - run.start) as usize + self.batch.plan.options.word_size;
        let score = |(row, &code): (&&Row, &u8)| i32::from(row[usize::from(code) % CODES]);
        let inside = rows[query..query + length].iter().zip(&subject[start..]);
        let inside: i32 = inside.map(score).sum();
        let reach = query.min(start);
        let earlier = rows[query - reach..query]
            .iter()
            .zip(&subject[start - reach..start])
            .rev();
        let (before, left, _) = xdrop_ungapped(earlier.map(score), 0, xdrop, i32::MIN);
        let rest = rows[query + length..]
            .iter()
            .zip(&subject[start + length..]);
        let (after, right, _) = xdrop_ungapped(rest.map(score), 0, xdrop, i32::MIN);
        UngappedHsp {
            subject_frame: subject_frame as u32,
            context: context as u32,
            query_start: run.query - before as u32,
            subject_start: run.start - before as u32,
            length: (before + length + after) as u32,
            score: left + inside + right,
            word: run.query,
            one_hit: false,
        }
    }

    /// Keeps each region that scores enough alone, or at the end of a chain.
    fn keep_chained(
        &self,
        context: usize,
        regions: &mut Vec<UngappedHsp>,
        hsps: &mut Vec<UngappedHsp>,
    ) {
        let cutoffs = &self.batch.contexts[context].cutoffs;
        let score_of = |bits: f64| (bits * LN_2 / cutoffs.ungapped_gumbel.lambda) as i32;
        let (joint, least) = (
            score_of(tuning::FASTA_JOINT_BITS.get()),
            (cutoffs.ungapped - score_of(tuning::FASTA_ALLOWANCE_BITS.get())).max(1),
        );
        // A region that is worth less than its joint adds to no chain.
        regions.retain(|region| region.score > joint.min(least - 1));
        let gains = regions.iter().map(|region| (region.score - joint).max(0));
        if joint + gains.sum::<i32>() < least {
            return;
        }
        regions.sort_unstable();
        let mut chains = [0; BEST_RUNS];
        for (index, region) in regions.iter().enumerate() {
            let precedes = |(earlier, _): &(&UngappedHsp, &i32)| {
                earlier.query_start + earlier.length <= region.query_start
                    && earlier.subject_start + earlier.length <= region.subject_start
            };
            let earlier = regions[..index].iter().zip(&chains).filter(precedes);
            chains[index] =
                region.score + earlier.map(|(_, chain)| chain - joint).fold(0, i32::max);
            let score = if self.batch.plan.options.gapped {
                chains[index]
            } else {
                region.score
            };
            if score >= least {
                hsps.push(*region);
            }
        }
    }
}

impl Seeder for TupleSeeder<'_> {
    fn block_size(&self) -> usize {
        ((1 << 34) / self.batch.letters.len()).clamp(STRETCH, 1 << 20)
    }

    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let mut stretches = Vec::new();
        for index in 0..block.frames.len() {
            // Unpacked here, so that no thread waits for another to do it.
            let length = block.letters_of(index).len();
            stretches.extend(
                (0..length)
                    .step_by(STRETCH)
                    .map(|start| (index, start..length.min(start + STRETCH))),
            );
        }
        let scan = |(subject_frame, stretch): (usize, Range<usize>)| {
            let (start, letters) = (Instant::now(), stretch.len());
            let hsps = self.scratch.with(
                || self.index.scratch(),
                |scratch| self.scan(block, subject_frame, stretch, scratch),
            );
            stages.add(Stage::Seed, start, letters, hsps.len());
            hsps
        };
        stretches.into_par_iter().flat_map_iter(scan).collect()
    }
}
