//! `-task fasta`: ungapped HSPs by the k-tuple method of FASTA (Lipman and Pearson 1985). Equal
//! words are filed by diagonal and joined into runs. A pair's ten best runs are rescored with the
//! matrix and chained, and go on to the usual extension if a run or a chain scores enough.

use super::seeder::Seeder;
use super::xdrop::xdrop_ungapped;
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::prepare::frames::unmasked;
use crate::runtime::pool::Pool;
use crate::runtime::stages::{Stage, Stages};
use crate::tuning::{self, FASTA_BEST_RUNS as BEST_RUNS, FASTA_STRETCH as STRETCH};
use karlin_core::Molecule;
use karlin_core::alphabet::protein;
use rayon::prelude::*;
use std::f64::consts::LN_2;
use std::ops::Range;
use std::time::Instant;

pub(crate) struct TupleSeeder<'a> {
    batch: &'a Batch<'a>,
    /// The positions of each word in the queries.
    places: Vec<Vec<Place>>,
    /// For each stretch of a context, that context.
    owners: Vec<usize>,
    scratch: Pool<Scratch>,
}

#[derive(Clone, Copy)]
struct Place {
    position: u32,
    /// The letters of its context that come before it.
    offset: u32,
    stretch: u32,
}

/// Equal words on one diagonal. Positions are in the frame, but for `query`, in the context.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    score: i32,
    start: u32,
    query: u32,
    last_word: u32,
}

#[derive(Default)]
struct Scratch {
    /// The run in progress on each diagonal, with the number of the scan that wrote it.
    diagonals: Vec<(u64, Run)>,
    scans: u64,
    /// The best runs of each stretch of the queries, and the stretches that have any.
    best: Vec<Vec<Run>>,
    touched: Vec<usize>,
}

/// Each word of standard letters within `range`, as its start and its number.
fn words(
    letters: &[u8],
    range: Range<usize>,
    molecule: Molecule,
    size: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let base = base(molecule);
    let digit = move |letter: u8| match molecule {
        Molecule::Dna => Some(usize::from(letter)).filter(|&code| code < base),
        Molecule::Protein => protein::STANDARD.iter().position(|&code| code == letter),
    };
    let numbered = letters[range.clone()].windows(size).zip(range.start..);
    numbered.filter_map(move |(word, start)| {
        let number = word
            .iter()
            .try_fold(0, |number, &letter| Some(number * base + digit(letter)?));
        Some((start, number?))
    })
}

fn base(molecule: Molecule) -> usize {
    match molecule {
        Molecule::Dna => 4,
        Molecule::Protein => protein::STANDARD.len(),
    }
}

impl<'a> TupleSeeder<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let (molecule, size) = (
            batch.plan.program.aligned_molecule(),
            batch.plan.options.word_size,
        );
        let (mut places, mut owners) = (
            vec![Vec::new(); base(molecule).pow(size as u32)],
            Vec::new(),
        );
        for (index, context) in batch.contexts.iter().enumerate() {
            let letters = &batch.letters[context.range.clone()];
            for (offset, word) in context
                .seedable
                .iter()
                .flat_map(|range| words(letters, range.clone(), molecule, size))
            {
                places[word].push(Place {
                    position: (context.range.start + offset) as u32,
                    offset: offset as u32,
                    stretch: (owners.len() + offset / STRETCH) as u32,
                });
            }
            owners.extend(std::iter::repeat_n(index, letters.len().div_ceil(STRETCH)));
        }
        Self {
            batch,
            places,
            owners,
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
        let plan = self.batch.plan;
        let (molecule, size) = (plan.program.aligned_molecule(), plan.options.word_size);
        let letters = block.letters_of(subject_frame);
        let slots = self.batch.letters.len().next_power_of_two();
        scratch.diagonals.resize(slots, Default::default());
        scratch.best.resize(self.owners.len(), Vec::new());
        scratch.scans += 1;
        let allowed = unmasked(&block.frames[subject_frame].masks, letters.len())
            .map(|range| range.start.max(stretch.start)..range.end.min(stretch.end + size - 1))
            .filter(|range| !range.is_empty());
        for (start, word) in allowed.flat_map(|range| words(letters, range, molecule, size)) {
            // The reward for a word's last letters, by how many of them are new to the run.
            let mut rewards = [0; 16];
            for (new, &letter) in letters[start..start + size].iter().rev().enumerate() {
                let code = usize::from(letter);
                rewards[new + 1] = rewards[new] + i32::from(plan.matrix.rows[code][code]);
            }
            for place in &self.places[word] {
                let (scan, run) = &mut scratch.diagonals
                    [start.wrapping_sub(place.position as usize) & (slots - 1)];
                let step = (start as u32).wrapping_sub(run.last_word) as usize;
                let carried = run.score - step.saturating_sub(size).min(STRETCH) as i32;
                run.last_word = start as u32;
                if *scan == scratch.scans && step <= place.offset as usize && carried > 0 {
                    run.score = carried + rewards[step.min(size)];
                    let best = &mut scratch.best[place.stretch as usize];
                    if best.is_empty() {
                        scratch.touched.push(place.stretch as usize);
                    }
                    keep_best(best, *run);
                } else {
                    (*scan, run.score) = (scratch.scans, rewards[size]);
                    (run.start, run.query) = (start as u32, place.offset);
                }
            }
        }
        let mut hsps = Vec::new();
        for stretch in scratch.touched.drain(..) {
            let context = self.owners[stretch];
            let runs = scratch.best[stretch].drain(..);
            let regions = runs.map(|run| self.rescore(run, context, subject_frame, letters));
            self.keep_chained(context, regions.collect(), &mut hsps);
        }
        hsps
    }

    /// A run under the matrix, with what its two flanks add without gaps.
    fn rescore(
        &self,
        run: Run,
        context: usize,
        subject_frame: usize,
        subject: &[u8],
    ) -> UngappedHsp {
        let (profile, xdrop) = (
            self.batch.profile(context),
            self.batch.contexts[context].cutoffs.xdrop_ungapped,
        );
        let (query, start) = (run.query as usize, run.start as usize);
        let length = (run.last_word - run.start) as usize + self.batch.plan.options.word_size;
        let score = |(query, at): (usize, usize)| profile.score(query, subject[at]);
        let inside: i32 = (query..query + length).zip(start..).map(score).sum();
        let earlier = (0..query).rev().zip((0..start).rev());
        let (before, left, _) = xdrop_ungapped(earlier.map(score), 0, xdrop, i32::MIN);
        let rest = (query + length..profile.length()).zip(start + length..subject.len());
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
        mut regions: Vec<UngappedHsp>,
        hsps: &mut Vec<UngappedHsp>,
    ) {
        let cutoffs = &self.batch.contexts[context].cutoffs;
        let score_of = |bits: f64| (bits * LN_2 / cutoffs.ungapped_gumbel.lambda) as i32;
        let (joint, least) = (
            score_of(tuning::FASTA_JOINT_BITS.get()),
            (cutoffs.ungapped - score_of(tuning::FASTA_ALLOWANCE_BITS.get())).max(1),
        );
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
            if score >= least && region.score > joint.min(least - 1) {
                hsps.push(*region);
            }
        }
    }
}

/// Enters a run, or its longer self, among the best, which are in falling order.
fn keep_best(best: &mut Vec<Run>, run: Run) {
    if best
        .get(BEST_RUNS - 1)
        .is_some_and(|weakest| run <= *weakest)
    {
        return;
    }
    match best
        .iter()
        .position(|old| (old.start, old.query) == (run.start, run.query))
    {
        Some(index) if best[index] >= run => return,
        Some(index) => _ = best.remove(index),
        None => best.truncate(BEST_RUNS - 1),
    }
    best.insert(best.partition_point(|old| *old > run), run);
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
            let hsps = self.scratch.with(Scratch::default, |scratch| {
                self.scan(block, subject_frame, stretch, scratch)
            });
            stages.add(Stage::Seed, start, letters, hsps.len());
            hsps
        };
        stretches.into_par_iter().flat_map_iter(scan).collect()
    }
}
