//! A batch of queries, translated, masked and laid end to end. One index then serves them all, and
//! a border letter between neighbours ends any extension.

use super::cutoffs::{Cutoffs, Totals};
use super::frames::{Window, frames, unmasked};
use crate::hsp::{QueryStatistics, Span};
use crate::plan::Plan;
use crate::plan::options::{Composition, Finder};
use crate::plan::task::Program;
use karlin_core::alphabet::{CODES, dna, protein};
use karlin_core::input::Gathering;
use karlin_core::mask::merged;
use karlin_core::scoring::{FORBIDDEN, Profile, Row};
use karlin_core::{Frame, Molecule, Record};
use karlin_stats::pssm::{Pssm, Rescaler};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::OnceLock;

/// Border letters at both ends of a buffer, so that kernels may read past any sequence.
pub(crate) const PADDING: usize = 64;

pub(crate) fn border(molecule: Molecule) -> u8 {
    match molecule {
        Molecule::Protein => protein::GAP,
        Molecule::Dna => dna::GAP,
    }
}

/// One strand or frame of a query's window.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub query: usize,
    /// The frame of the window.
    pub frame: Frame,
    /// Its place in the batch's letters.
    pub range: Range<usize>,
    /// Where words may lie, counted from the context's start.
    pub seedable: Vec<Range<usize>>,
    pub cutoffs: Cutoffs,
}

pub(crate) struct Query {
    pub record: Record,
    pub window: Window,
    pub masks: Vec<Span>,
    /// Its strands or frames that can be searched, as indices of the batch's contexts.
    pub contexts: Range<usize>,
    /// Why the search gave up on it, if it did. The other queries go on.
    pub refusal: OnceLock<String>,
}

impl Query {
    /// Gives up on a query whose HSPs against one subject hold more than `limit` letters.
    pub fn refuse_repeat(&self, limit: usize) {
        self.refusal.get_or_init(|| {
            format!(
                "query '{}' was not searched: it shares a long repeat with a subject, and would \
                 align over more than {} million letters. Write the repeat in lower case and give \
                 -lcase_masking, or leave it out with -query_loc",
                self.record.id(),
                limit / 1_000_000
            )
        });
    }
}

pub(crate) struct Batch<'a> {
    pub plan: &'a Plan,
    pub totals: Totals,
    pub queries: Vec<Query>,
    pub contexts: Vec<Context>,
    /// Every context with a border between neighbours; hard masks are X or N.
    pub letters: Vec<u8>,
    /// With position-specific scores, a row for each of those letters; else empty.
    rows: Vec<Row>,
    /// For each context, if it has such scores and they are fitted to compositions.
    pub rescalers: Vec<Rescaler>,
    /// Under `-cut_ga`, the thresholds of each query; else empty.
    pub gatherings: Vec<Gathering>,
}

/// A context before it has a place in the batch.
struct Reading {
    frame: Frame,
    letters: Vec<u8>,
    masks: Vec<Range<usize>>,
    /// None where it shares those of its length, or has none and is not searched.
    cutoffs: Option<Box<Cutoffs>>,
}

impl<'a> Batch<'a> {
    pub fn new(plan: &'a Plan, totals: Totals, records: Vec<Record>) -> Self {
        let shared = shared_cutoffs(plan, &totals, &records);
        let read = |record: Record| {
            let window = Window::new(plan.options.query_window.as_ref(), record.residues.len());
            let readings = readings(plan, (&totals, &shared), &record, &window);
            (record, window, readings)
        };
        let prepared: Vec<_> = records.into_par_iter().map(read).collect();
        let border = border(plan.program.aligned_molecule());
        let readings = prepared.iter().flat_map(|(.., readings)| readings);
        let size: usize = readings
            .clone()
            .map(|reading| reading.letters.len() + 1)
            .sum();
        let mut batch = Self {
            plan,
            totals,
            queries: Vec::with_capacity(prepared.len()),
            contexts: Vec::with_capacity(readings.count()),
            rows: Vec::new(),
            rescalers: Vec::new(),
            gatherings: Vec::new(),
            letters: Vec::with_capacity(size + 2 * PADDING),
        };
        batch.letters.extend([border; PADDING]);
        for (record, window, readings) in prepared {
            batch.push((record, window, readings), &shared, border);
        }
        batch.letters.extend([border; PADDING]);
        batch
    }

    /// One protein with position-specific scores, without borders and so not for seeding.
    pub fn of_profile(
        plan: &'a Plan,
        totals: Totals,
        (letters, rows): (&[u8], Vec<Row>),
        cutoffs: Cutoffs,
    ) -> Self {
        let query = Query {
            record: Record::new("", letters.to_vec()),
            window: Window::new(None, letters.len()),
            masks: Vec::new(),
            contexts: 0..1,
            refusal: OnceLock::new(),
        };
        let context = Context {
            query: 0,
            frame: Frame::Protein,
            range: 0..letters.len(),
            seedable: Vec::new(),
            cutoffs,
        };
        Self {
            plan,
            totals,
            queries: vec![query],
            contexts: vec![context],
            letters: letters.to_vec(),
            rows,
            rescalers: Vec::new(),
            gatherings: Vec::new(),
        }
    }

    fn push(
        &mut self,
        (record, window, readings): (Record, Window, Vec<Reading>),
        shared: &FxHashMap<usize, Cutoffs>,
        border: u8,
    ) {
        let first = self.contexts.len();
        let mut masks = Vec::new();
        for (index, reading) in readings.into_iter().enumerate() {
            if self.plan.program != Program::Blastn {
                masks.extend(spans(&window, reading.frame, &reading.masks));
            } else if index == 0 {
                let on_plus =
                    |mask: &Range<usize>| reading.frame.on_sequence(mask.clone(), window.length());
                let on_plus = merged(reading.masks.iter().map(on_plus).collect());
                masks.extend(spans(&window, Frame::Plus, &on_plus));
            }
            let of_length = shared.get(&reading.letters.len());
            let Some(&cutoffs) = of_length.or(reading.cutoffs.as_deref()) else {
                continue;
            };
            let start = self.letters.len();
            self.letters.extend(&reading.letters);
            self.contexts.push(Context {
                query: self.queries.len(),
                frame: reading.frame,
                range: start..self.letters.len(),
                seedable: unmasked(&reading.masks, reading.letters.len()).collect(),
                cutoffs,
            });
            self.letters.push(border);
        }
        self.queries.push(Query {
            record,
            window,
            masks,
            contexts: first..self.contexts.len(),
            refusal: OnceLock::new(),
        });
    }

    /// Whether the scores are those of BLOSUM62, for which the prefilters' cutoffs were measured.
    pub fn has_usual_scores(&self) -> bool {
        self.plan.has_usual_matrix && self.rows.is_empty()
    }

    /// Gives each query, a protein, its own scores and their statistics, if there are any.
    pub fn score_by_position(&mut self, pssms: &[&Pssm]) {
        if pssms.is_empty() {
            return;
        }
        let options = &self.plan.options;
        if options.composition != Composition::Off && options.finder != Finder::Hybrid {
            let maker = self.plan.pssm_maker();
            let prepare = |context: &Context| {
                let (pssm, window) = (pssms[context.query], &self.queries[context.query].window);
                let mut searched = pssm.query.clone();
                searched[window.range.clone()]
                    .copy_from_slice(&self.letters[context.range.clone()]);
                Rescaler::new(&maker, pssm, searched)
            };
            self.rescalers = self.contexts.par_iter().map(prepare).collect();
        }
        self.rows = vec![[FORBIDDEN; CODES]; self.letters.len()];
        for (index, context) in self.contexts.iter_mut().enumerate() {
            let (pssm, window) = (pssms[context.query], &self.queries[context.query].window);
            self.rows[context.range.clone()].copy_from_slice(&pssm.rows[window.range.clone()]);
            let gumbel = self
                .rescalers
                .get(index)
                .map_or(&pssm.gumbel, |rescaler| &rescaler.gumbel);
            context.cutoffs.ungapped_gumbel = pssm.gumbel;
            context.cutoffs.gumbel = self.plan.scheme.profile_gumbel(gumbel);
        }
    }

    /// All the letters as one profile, in which borders end any extension.
    pub fn whole(&self) -> Profile<'_> {
        let plain = Profile::of_sequence(&self.letters, &self.plan.matrix);
        match &self.rows[..] {
            [] => plain,
            rows => Profile {
                rows,
                by_position: true,
                ..plain
            },
        }
    }

    pub fn profile(&self, context: usize) -> Profile<'_> {
        self.whole().part(self.contexts[context].range.clone())
    }

    pub fn statistics(&self, query: usize) -> QueryStatistics {
        let contexts = &self.contexts[self.queries[query].contexts.clone()];
        contexts.first().map_or_else(Default::default, |context| {
            let cutoffs = &context.cutoffs;
            // Reports show the K of position-specific scores as they are before rescaling.
            let gumbel = match self.rescalers[..] {
                [] => cutoffs.gumbel,
                _ => self.plan.scheme.profile_gumbel(&cutoffs.ungapped_gumbel),
            };
            QueryStatistics {
                ungapped: Some(cutoffs.ungapped_gumbel),
                gapped: self.plan.options.gapped.then_some(gumbel),
                length_adjustment: cutoffs.space.length_adjustment,
                search_space: cutoffs.space.cells,
            }
        })
    }
}

fn spans(window: &Window, frame: Frame, masks: &[Range<usize>]) -> Vec<Span> {
    let (frame, shift) = window.place(frame);
    let span = |mask: &Range<usize>| Span {
        frame,
        start: mask.start + shift,
        end: mask.end + shift,
    };
    masks.iter().map(span).collect()
}

/// The rapid tasks take every query to have the background's composition, so its cutoffs follow
/// from its length. Reads are many and have few lengths. In other tasks this is empty.
fn shared_cutoffs(plan: &Plan, totals: &Totals, records: &[Record]) -> FxHashMap<usize, Cutoffs> {
    let (options, program) = (&plan.options, plan.program);
    if !options.task.is_rapid() {
        return FxHashMap::default();
    }
    let frames = frames(program.query_molecule(), Molecule::Protein, options.strand);
    let of_record = |record: &Record| {
        let stored = options.query_range(record.residues.len()).len();
        frames.iter().map(move |frame| frame.length(stored))
    };
    let lengths: FxHashSet<_> = records.iter().flat_map(of_record).collect();
    let cutoffs = |length| {
        (
            length,
            Cutoffs::new(plan, totals, plan.scheme.ideal, length),
        )
    };
    lengths
        .into_par_iter()
        .filter(|&length| length > 0)
        .map(cutoffs)
        .collect()
}

fn readings(
    plan: &Plan,
    (totals, shared): (&Totals, &FxHashMap<usize, Cutoffs>),
    record: &Record,
    window: &Window,
) -> Vec<Reading> {
    let (options, aligned) = (&plan.options, plan.program.aligned_molecule());
    let stored = &record.residues[window.range.clone()];
    let mut stored_masks = Vec::new();
    if options.lower_case_masking {
        stored_masks.extend(record.lower_case.iter().cloned());
    }
    let start = window.range.start;
    let shift = |mask: Range<usize>| mask.start + start..mask.end + start;
    if let Some(dust) = options.dust.filter(|_| aligned == Molecule::Dna) {
        stored_masks.extend(dust.mask(stored).into_iter().map(shift));
    }
    if let Some(masker) = plan.window_masker.get() {
        stored_masks.extend(masker.mask(stored).into_iter().map(shift));
    }
    let read = |frame: Frame| {
        let mut letters = match frame {
            Frame::Protein | Frame::Plus => stored.to_vec(),
            Frame::Minus => dna::reverse_complement(stored),
            Frame::Translated(_) => plan.query_code.translate(stored, frame),
        };
        let mut masks = window.masks_in(frame, &stored_masks);
        if let Some(seg) = options.seg.filter(|_| aligned == Molecule::Protein) {
            masks.extend(seg.mask(&letters));
            masks = merged(masks);
        }
        for mask in masks.iter().filter(|_| !options.soft_masking) {
            letters[mask.clone()].fill(aligned.unknown());
        }
        let gumbel = || match frame {
            Frame::Translated(_) => plan.scheme.ungapped_translated(&letters),
            _ => plan.scheme.ungapped(&letters),
        };
        let own = || gumbel().map(|gumbel| Cutoffs::new(plan, totals, gumbel, letters.len()));
        Reading {
            frame,
            cutoffs: match shared.contains_key(&letters.len()) {
                true => None,
                false => own().map(Box::new),
            },
            letters,
            masks,
        }
    };
    let frames = frames(plan.program.query_molecule(), aligned, options.strand);
    frames.into_par_iter().map(read).collect()
}
