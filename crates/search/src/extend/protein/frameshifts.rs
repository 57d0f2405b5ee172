//! Gapped extension under `-frameshift`, in which an alignment may pass between the three frames of
//! a strand. It starts from the ungapped HSPs of any seeder.
//!
//! An [`Alignment`] lies in the frame of its first codon. Its anchor is a letter of the protein and a
//! base of the strand, since that may be in another frame.

use super::anchor_offset;
use super::bias::BiasCorrection;
use super::regions::MARGIN;
use crate::extend::best_first::{drop_covered, trace_each};
use crate::extend::gapped::GappedExtension;
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair};
use crate::plan::options::Composition::Deduct;
use crate::prepare::batch::Batch;
use crate::tuning::{FRAMESHIFT_BAND, FRAMESHIFT_TRACEBACK_BAND};
use karlin_align::frameshift::{Extender, Extension, Problem};
use karlin_align::{Column, Path, Run};
use karlin_core::alphabet::{CODES, protein::UNKNOWN};
use karlin_core::scoring::{GapCosts, Matrix, Profile, Row};
use karlin_core::{Frame, Result};
use karlin_stats::composition::{Adjuster, Composition, Mode, SCALE};
use rustc_hash::FxHashSet;

pub(crate) struct FrameshiftExtension<'a> {
    batch: &'a Batch<'a>,
    cost: i32,
    /// The scores, with a row for each letter of the protein, whichever side that is.
    matrix: Matrix,
    adjuster: Option<(Adjuster, Mode)>,
    correction: Option<BiasCorrection>,
}

pub(crate) struct Worker {
    extender: Extender,
    /// The scores that are fitted to an alignment's composition.
    rows: Vec<Row>,
}

/// The protein of a pair, and the strand that an alignment lies on.
struct Sides<'a> {
    protein: Profile<'a>,
    /// A frame that cannot be searched is empty.
    frames: [&'a [u8]; 3],
    /// The context of each frame in `blastx`, and its index in the block in `tblastn`.
    indices: [usize; 3],
    is_query_translated: bool,
}

/// The frame of the DNA that an alignment starts in.
fn frame_of(pair: &Pair, alignment: &Alignment) -> Frame {
    match pair.plan.program.translates_query() {
        true => pair.context(alignment).frame,
        false => pair.block.frames[alignment.subject_frame].frame,
    }
}

/// The bases of its strand that come before a frame.
fn phase(frame: Frame) -> usize {
    usize::from(frame.number().unsigned_abs()) - 1
}

impl Sides<'_> {
    /// Turns the query's and the subject's into the protein's and the DNA's, and back.
    fn swap<T>(&self, (one, other): (T, T)) -> (T, T) {
        match self.is_query_translated {
            true => (other, one),
            false => (one, other),
        }
    }

    fn place(&self, extension: &Extension, alignment: &mut Alignment) {
        let (first, length) = (extension.bases.start, extension.bases.len());
        let codons = first / 3..first / 3 + length / 3;
        (alignment.query, alignment.subject) = self.swap((extension.protein.clone(), codons));
        alignment.score = extension.score;
        match self.is_query_translated {
            true => alignment.context = self.indices[first % 3],
            false => alignment.subject_frame = self.indices[first % 3],
        }
    }

    fn add_path(&self, extension: &Extension, alignment: &mut Alignment) {
        let path;
        (path, alignment.frameshifts) = extension.trace();
        let (protein_only, codon_only) = self.swap((Column::QueryOnly, Column::SubjectOnly));
        let as_searched = |&Run { column, length }| Run {
            column: match column {
                Column::Pair => Column::Pair,
                Column::QueryOnly => protein_only,
                Column::SubjectOnly => codon_only,
            },
            length,
        };
        alignment.path = Path::default();
        (alignment.path).extend(path.runs().iter().map(as_searched));
    }

    /// For each codon of a traced alignment, the protein's letter across from it and its own first base.
    fn codons(
        &self,
        pair: &Pair,
        alignment: &Alignment,
    ) -> impl Iterator<Item = (Option<usize>, usize)> {
        let (mut letter, first) = self.swap(alignment.start());
        let mut next = 3 * first + phase(frame_of(pair, alignment));
        let (protein_only, _) = self.swap((Column::QueryOnly, Column::SubjectOnly));
        let (mut frameshifts, mut passed) = (alignment.frameshifts.iter().peekable(), 0);
        alignment.path.columns().filter_map(move |column| {
            let across = (column == Column::Pair).then_some(letter);
            letter += usize::from(column == Column::Pair || column == protein_only);
            if column == protein_only {
                return None;
            }
            let shift = frameshifts.next_if(|shift| shift.codons == passed);
            let base = next.wrapping_add_signed(shift.map_or(0, |shift| shift.bases.into()));
            (next, passed) = (base + 3, passed + 1);
            Some((across, base))
        })
    }

    /// That of the codon at a base. A gap may lie in a frame that cannot be searched.
    fn amino_acid(&self, base: usize) -> u8 {
        *self.frames[base % 3].get(base / 3).unwrap_or(&UNKNOWN)
    }

    /// The composition of the codons of a traced alignment, and of the open frames on either side.
    fn composition(&self, pair: &Pair, alignment: &Alignment) -> Composition {
        let bases = Vec::from_iter(self.codons(pair, alignment).map(|codon| codon.1));
        let (first, last) = (bases[0], bases[bases.len() - 1]);
        let mut window =
            self.frames[first % 3][(first / 3).saturating_sub(MARGIN)..first / 3].to_vec();
        let start = window.len();
        window.extend(bases.iter().map(|&base| self.amino_acid(base)));
        let aligned = start..window.len();
        window.extend(self.frames[last % 3][last / 3 + 1..].iter().take(MARGIN));
        Composition::around(&window, aligned)
    }
}

impl<'a> FrameshiftExtension<'a> {
    pub fn new(batch: &'a Batch, cost: i32) -> Result<Self> {
        let (plan, mut matrix) = (batch.plan, batch.plan.matrix.clone());
        if plan.program.translates_query() {
            matrix.rows = std::array::from_fn(|subject| plan.matrix.rows.map(|row| row[subject]));
        }
        let adjuster = |mode| {
            Adjuster::new(plan.level, &matrix, plan.scheme.ideal.lambda).map(|one| (one, mode))
        };
        Ok(Self {
            batch,
            cost,
            adjuster: plan.composition_mode().map(adjuster).transpose()?,
            correction: (plan.options.composition == Deduct).then(|| BiasCorrection::new(plan)),
            matrix,
        })
    }

    fn sides<'s>(&'s self, pair: &Pair<'s>, alignment: &Alignment) -> Sides<'s> {
        let (batch, frame) = (pair.batch, frame_of(pair, alignment));
        let (query, subject) = pair.sides(alignment);
        if !pair.plan.program.translates_query() {
            let first = alignment.subject_frame - phase(frame);
            let indices = [first, first + 1, first + 2];
            return Sides {
                protein: query,
                frames: indices.map(|index| pair.block.letters_of(index)),
                indices,
                is_query_translated: false,
            };
        }
        let mut sides = Sides {
            protein: Profile::of_sequence(subject, &self.matrix),
            frames: [&[]; 3],
            indices: [alignment.context; 3],
            is_query_translated: true,
        };
        for index in batch.queries[pair.query].contexts.clone() {
            let context = &batch.contexts[index];
            if context.frame.is_reverse() == frame.is_reverse() {
                sides.frames[phase(context.frame)] = &batch.letters[context.range.clone()];
                sides.indices[phase(context.frame)] = index;
            }
        }
        sides
    }

    /// The score-only extension from an alignment's anchor.
    fn problem<'s>(&self, pair: &Pair, sides: &Sides<'s>, alignment: &Alignment) -> Problem<'s> {
        Problem {
            protein: sides.protein,
            frames: sides.frames,
            anchor: alignment.anchor,
            gaps: pair.plan.gaps,
            frameshift: self.cost,
            xdrop: pair.context(alignment).cutoffs.xdrop_gapped,
            band: FRAMESHIFT_BAND,
        }
    }

    /// Writes the scores that suit a preliminary HSP; none if a side has no amino acids.
    fn fit(
        &self,
        (adjuster, mode): &(Adjuster, Mode),
        pair: &Pair,
        preliminary: &Alignment,
        rows: &mut Vec<Row>,
    ) -> Option<Rescoring> {
        let sides = self.sides(pair, preliminary);
        let of_codons = sides.composition(pair, preliminary);
        if let Some(rescaler) = pair.batch.rescalers.get(preliminary.context) {
            let positions = pair.batch.queries[pair.query].window.range.clone();
            return (rescaler.fit(&of_codons, positions, rows)).then_some(Rescoring::Rescaled);
        }
        rows.resize(CODES, [0; CODES]);
        let of_protein = Composition::of(sides.protein.letters);
        let rule = adjuster.adjust(*mode, &of_protein, &of_codons, rows.first_chunk_mut()?);
        rule.map(Rescoring::from)
    }

    /// Extends a preliminary HSP again, further and with its path. Says whether it still scores.
    fn trace_one(&self, pair: &Pair, alignment: &mut Alignment, worker: &mut Worker) -> bool {
        let (sides, scale) = (self.sides(pair, alignment), self.scale());
        let mut problem = Problem {
            gaps: GapCosts {
                open: pair.plan.gaps.open * scale,
                extend: pair.plan.gaps.extend * scale,
            },
            frameshift: self.cost * scale,
            xdrop: pair.context(alignment).cutoffs.xdrop_final * scale,
            band: FRAMESHIFT_TRACEBACK_BAND,
            ..self.problem(pair, &sides, alignment)
        };
        if let Some(adjuster) = &self.adjuster {
            let Some(rescoring) = self.fit(adjuster, pair, alignment, &mut worker.rows) else {
                return false;
            };
            (alignment.rescoring, problem.protein.rows) = (rescoring, &worker.rows);
        }
        let extension = worker.extender.extend(problem);
        sides.place(&extension, alignment);
        sides.add_path(&extension, alignment);
        if let Some(correction) = &self.correction {
            let codons = sides.codons(pair, alignment);
            let codons = Vec::from_iter(codons.map(|(_, base)| sides.amino_acid(base)));
            let protein = &sides.protein.letters[extension.protein];
            let (query, subject) = sides.swap((protein, &codons[..]));
            alignment.score -= correction.deduction(query, subject);
            alignment.rescoring = Rescoring::Rescaled;
        }
        alignment.score > 0
    }

    /// Extensions from different anchors often run into one path, so each alignment that pairs a
    /// codon with the same letter as a better one does is dropped.
    fn drop_crossing(&self, pair: &Pair, alignments: &mut Vec<Alignment>) {
        let mut taken = FxHashSet::default();
        alignments.retain(|alignment| {
            let (sides, is_reverse) = (
                self.sides(pair, alignment),
                frame_of(pair, alignment).is_reverse(),
            );
            let cell = |(letter, base): (Option<usize>, usize)| Some((is_reverse, letter?, base));
            let cells = Vec::from_iter(sides.codons(pair, alignment).filter_map(cell));
            let is_apart = !cells.iter().any(|cell| taken.contains(cell));
            if is_apart {
                taken.extend(cells);
            }
            is_apart
        });
    }
}

impl GappedExtension for FrameshiftExtension<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker {
            extender: Extender::new(self.batch.plan.level),
            rows: Vec::new(),
        }
    }

    fn scale(&self) -> i32 {
        if self.adjuster.is_some() { SCALE } else { 1 }
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        let (sides, (query, subject)) = (self.sides(pair, hsp), pair.sides(hsp));
        let offset = anchor_offset(&query, subject, hsp);
        let (letter, codon) = sides.swap(hsp.start());
        hsp.anchor = (
            letter + offset,
            3 * (codon + offset) + phase(frame_of(pair, hsp)),
        );
        // One-hit HSPs give way only to keep BLAST+'s rows, and it has none with frameshifts.
        hsp.one_hit = false;
        let extension = worker.extender.extend(self.problem(pair, &sides, hsp));
        sides.place(&extension, hsp);
        if self.adjuster.is_some() && hsp.score >= pair.context(hsp).cutoffs.gapped {
            sides.add_path(&extension, hsp);
        }
    }

    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let trace = |alignment: &mut Alignment| self.trace_one(pair, alignment, worker);
        let mut traced = drop_covered(pair, trace_each(pair, preliminaries, None, trace), None);
        if traced.len() > 1 {
            self.drop_crossing(pair, &mut traced);
        }
        traced
    }
}
