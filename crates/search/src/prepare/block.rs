//! A run of whole subjects, decoded for the search. Protein frames are copied end to end with
//! borders between them. DNA stays packed, since most of it is only scanned.

use super::batch::{Batch, Context, PADDING, Query};
use super::frames::{Window, frames};
use crate::plan::Plan;
use crate::plan::options::{Finder, Strand};
use crate::runtime::cache::{GrowingBuffer, prefetch_all};
use crate::tuning::LONGEST_SEEDED_AMBIGUITY;
use karlin_core::alphabet::protein;
use karlin_core::{Frame, Molecule, Result};
use karlin_db::{Database, PackedDna};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// A whole subject, as the database holds it.
#[derive(Clone, Copy)]
pub(crate) enum Stored<'a> {
    Protein(&'a [u8]),
    Dna(PackedDna<'a>),
}

pub(crate) struct Subject<'a> {
    pub oid: u32,
    pub window: Window,
    pub stored: Stored<'a>,
    /// In `blastn`, which scans DNA as it is stored, the window packed from its own start.
    pub bases: Cow<'a, [u8]>,
    /// If it is searched as a profile, the Gumbel parameter K of that.
    pub profile_k: Option<f64>,
    unpacked: OnceLock<Vec<u8>>,
}

impl Subject<'_> {
    /// The stored letters of a stretch of the whole subject, without masks.
    pub fn residues(&self, range: Range<usize>) -> Vec<u8> {
        match self.stored {
            Stored::Dna(packed) => packed.unpack(range),
            Stored::Protein(letters) => letters[range].to_vec(),
        }
    }
}

/// One frame of a subject's window; positions count from its start.
#[derive(Clone, Debug)]
pub(crate) struct SubjectFrame {
    /// An index of the block's subjects.
    pub subject: usize,
    /// The frame of the window.
    pub frame: Frame,
    /// Its place in the block's letters; in `blastn`, `0..length`.
    pub range: Range<usize>,
    /// Where no word may lie.
    pub masks: Vec<Range<usize>>,
}

pub(crate) struct Block<'a> {
    plan: &'a Plan,
    pub subjects: Vec<Subject<'a>>,
    pub frames: Vec<SubjectFrame>,
    /// The letters of every protein frame, with a border between neighbours. It is empty in
    /// `blastn`.
    pub letters: GrowingBuffer,
}

impl<'a> Block<'a> {
    /// Reads some subjects, in order. `letters` is memory to reuse.
    pub fn read(
        plan: &'a Plan,
        database: &'a Database,
        oids: impl Iterator<Item = u32>,
        mut letters: GrowingBuffer,
    ) -> Result<Self> {
        letters.clear();
        let count = oids.size_hint().0;
        let mut block = Self {
            plan,
            subjects: Vec::with_capacity(count),
            frames: Vec::with_capacity(count),
            letters,
        };
        block.letters.grow(PADDING).fill(protein::GAP);
        for oid in oids {
            block.push(database, oid)?;
        }
        block.letters.grow(PADDING).fill(protein::GAP);
        Ok(block)
    }

    /// A batch of proteins or translated queries as subjects, whose frames are its contexts.
    pub fn of_queries(batch: &'a Batch) -> Self {
        let subject = |(oid, query): (u32, &'a Query)| Subject {
            oid,
            window: query.window.clone(),
            stored: Stored::Protein(&query.record.residues),
            bases: Cow::default(),
            profile_k: None,
            unpacked: OnceLock::new(),
        };
        let frame = |context: &Context| SubjectFrame {
            subject: context.query,
            frame: context.frame,
            range: context.range.clone(),
            masks: Vec::new(),
        };
        let mut letters = GrowingBuffer::default();
        letters
            .grow(batch.letters.len())
            .copy_from_slice(&batch.letters);
        Self {
            plan: batch.plan,
            subjects: (0..).zip(&batch.queries).map(subject).collect(),
            frames: batch.contexts.iter().map(frame).collect(),
            letters,
        }
    }

    fn push(&mut self, database: &'a Database, oid: u32) -> Result<()> {
        let plan = self.plan;
        let options = &plan.options;
        let window = Window::new(options.subject_window.as_ref(), database.length(oid)?);
        let masks = match options.subject_hard_mask.or(options.subject_soft_mask) {
            Some(algorithm) => database.masks(oid, algorithm)?,
            None => Vec::new(),
        };
        let stored = match plan.program.subject_molecule() {
            Molecule::Protein => Stored::Protein(database.protein(oid)?),
            Molecule::Dna => Stored::Dna(database.packed(oid)?),
        };
        let mut bases = Cow::default();
        match stored {
            Stored::Dna(packed) if !plan.program.translates_subject() => {
                bases = packed_window(packed, &window);
                self.frames.push(SubjectFrame {
                    subject: self.subjects.len(),
                    frame: Frame::Plus,
                    range: 0..window.length(),
                    masks: window.masks_in(Frame::Plus, &masks),
                });
            }
            Stored::Protein(stored) => {
                let letters = &stored[window.range.clone()];
                // A damaged database may hold any byte; kernels index their tables by letter.
                for (copy, letter) in self.letters.grow(letters.len()).iter_mut().zip(letters) {
                    *copy = *letter.min(&(protein::LETTERS.len() as u8 - 1));
                }
                self.close_frame(Frame::Protein, &window, &masks);
            }
            Stored::Dna(bases) => {
                self.letters.reserve(2 * window.length() + 6 + PADDING);
                for frame in frames(Molecule::Dna, Molecule::Protein, Strand::Both) {
                    self.translate(&bases, &window, frame);
                    self.close_frame(frame, &window, &masks);
                }
            }
        }
        self.subjects.push(Subject {
            oid,
            bases,
            stored,
            window,
            profile_k: plan.profiles(database).map(|profiles| profiles.k(oid)),
            unpacked: OnceLock::new(),
        });
        Ok(())
    }

    /// Appends a frame of a window, which threads share by stretches.
    fn translate(&mut self, bases: &PackedDna, window: &Window, frame: Frame) {
        const CODONS: usize = 1 << 16;
        let code = &self.plan.subject_code;
        let letters = self.letters.grow(frame.length(window.length()));
        let stretches = letters.par_chunks_mut(CODONS).enumerate();
        stretches.for_each(|(index, letters)| {
            let part = frame.on_sequence(
                index * CODONS..index * CODONS + letters.len(),
                window.length(),
            );
            code.translate(
                bases,
                window.range.start + part.start,
                frame.is_reverse(),
                letters,
            );
        });
    }

    /// Runs `seed` while ambiguous codons read as the bases that are packed in their place. BLAST+
    /// looks for words in those, and they let a word span a stray N. Ungapped rows need the true letters.
    pub fn with_packed_codons<T>(&mut self, seed: impl FnOnce(&Self) -> T) -> T {
        let (options, code) = (&self.plan.options, &self.plan.subject_code);
        let is_wanted = options.gapped
            && options.finder == Finder::Seeds
            && options.subject_hard_mask.is_none()
            && self.plan.program.translates_subject();
        let mut replaced = Vec::new();
        for subject_frame in self.frames.iter().filter(|_| is_wanted) {
            let (Subject { stored, window, .. }, frame) =
                (&self.subjects[subject_frame.subject], subject_frame.frame);
            let Stored::Dna(bases) = stored else { continue };
            let runs = bases.ambiguities_in(window.range.clone()).map(|run| run.0);
            let short: Vec<_> = runs
                .filter(|run| run.len() <= LONGEST_SEEDED_AMBIGUITY)
                .collect();
            for codons in window.masks_in(frame, &short) {
                let first = subject_frame.range.start + codons.start;
                let letters = &mut self.letters[first..][..codons.len()];
                replaced.extend((first..).zip(letters.iter().copied()));
                let start = window.range.start + frame.on_sequence(codons, window.length()).start;
                code.translate(
                    &bases.without_ambiguities(),
                    start,
                    frame.is_reverse(),
                    letters,
                );
            }
        }
        let found = seed(self);
        for (position, letter) in replaced {
            self.letters[position] = letter;
        }
        found
    }

    /// Makes a frame of the letters that were appended last.
    fn close_frame(&mut self, frame: Frame, window: &Window, stored_masks: &[Range<usize>]) {
        let start = self.letters.len() - frame.length(window.length());
        let subject_frame = SubjectFrame {
            subject: self.subjects.len(),
            frame,
            range: start..self.letters.len(),
            masks: window.masks_in(frame, stored_masks),
        };
        hide(self.plan, &mut self.letters[start..], &subject_frame.masks);
        self.letters.grow(1)[0] = protein::GAP;
        self.frames.push(subject_frame);
    }

    /// Starts to load the letters round a position of a protein frame.
    pub fn prefetch(&self, subject_frame: u32, position: u32) {
        let start = self.frames[subject_frame as usize].range.start + position as usize;
        prefetch_all(
            self.letters
                .get(start.saturating_sub(PADDING)..start + PADDING)
                .unwrap_or_default(),
        );
    }

    /// The letters of a frame. Packed DNA is unpacked when it is first asked for.
    pub fn letters_of(&self, subject_frame: usize) -> &[u8] {
        let subject_frame = &self.frames[subject_frame];
        let subject = &self.subjects[subject_frame.subject];
        if subject_frame.frame != Frame::Plus {
            return &self.letters[subject_frame.range.clone()];
        }
        subject.unpacked.get_or_init(|| {
            let mut bases = subject.residues(subject.window.range.clone());
            hide(self.plan, &mut bases, &subject_frame.masks);
            bases
        })
    }
}

fn packed_window<'a>(packed: PackedDna<'a>, window: &Window) -> Cow<'a, [u8]> {
    if window.range.start == 0 {
        return Cow::Borrowed(packed.bases);
    }
    let (bytes, shift) = (
        &packed.bases[window.range.start / 4..],
        window.range.start % 4 * 2,
    );
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
    let shifted = |at| (u16::from_be_bytes([byte(at), byte(at + 1)]) << shift >> 8) as u8;
    (0..=window.length() / 4).map(shifted).collect()
}

/// Overwrites what a hard mask covers.
fn hide(plan: &Plan, letters: &mut [u8], masks: &[Range<usize>]) {
    if plan.options.subject_hard_mask.is_some() {
        for mask in masks {
            letters[mask.clone()].fill(plan.program.aligned_molecule().unknown());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::options::Options;
    use crate::plan::task::Task;
    use karlin_core::Record;

    #[test]
    fn ambiguous_codons_are_seeded_as_packed_and_then_restored() {
        let bases = Molecule::Dna.encode("ATGGCTNNNAAAGGCTTTCANGGATGCA");
        let records = [Ok(Record::new("", bases))].into_iter();
        let database = Database::from_records(Molecule::Dna, "", records, false).unwrap();
        let plan = Plan::new(Options::for_task(Task::Tblastn)).unwrap();
        let mut block = Block::read(&plan, &database, 0..1, Default::default()).unwrap();
        let (before, unknown) = (block.letters.to_vec(), Molecule::Protein.unknown());
        let seeded = block.with_packed_codons(|block| block.letters.to_vec());
        assert!(before.contains(&unknown) && !seeded.contains(&unknown));
        let mut columns = before.iter().zip(&seeded);
        assert!(columns.all(|(&old, &new)| old == new || old == unknown));
        assert_eq!(block.letters.to_vec(), before);
    }
}
