//! What the pipeline asks of protein search and of DNA search, and the types that they exchange.

use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::{Block, Subject};
use crate::plan::{Plan};
use crate::hsp::{Rescoring, Span};
use crate::prepare::frames::{Window};
use karlin_align::Path;
use karlin_align::xdrop::Extension;
use karlin_core::scoring::Profile;
use std::cmp::Reverse;
use std::ops::Range;

/// A gap-free alignment that is worth extending. Positions count within context and section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seed {
    pub section: u32,
    pub context: u32,
    pub query_start: u32,
    pub subject_start: u32,
    pub length: u32,
    pub score: i32,
    /// Where the word that found it starts in the query.
    pub word: u32,
    /// Whether BLAST+ would pass it over, for want of a second hit.
    pub lone: bool,
}

impl Seed {
    /// For methods that score a whole stretch of a subject, and find where it aligns later.
    pub fn of_stretch(section: usize, context: usize, stretch: Range<usize>, score: i32) -> Self {
        Self {
            section: section as u32,
            context: context as u32,
            query_start: 0,
            subject_start: stretch.start as u32,
            length: stretch.len() as u32,
            score,
            word: 0,
            lone: false,
        }
    }
}

/// An alignment on its way through the stages. Positions count within context and section.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alignment {
    pub section: usize,
    pub context: usize,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    /// The pair of letters that it was extended from.
    pub anchor: (usize, usize),
    /// In units of [`Method::scale`] once it is traced.
    pub score: i32,
    /// Empty until it is traced.
    pub path: Path,
    pub evalue: f64,
    pub linked: u32,
    pub rescoring: Rescoring,
    /// Grown from a lone seed. Where it competes with one that BLAST+ finds too, that one stays,
    /// so that rows in repeats are the same.
    pub lone: bool,
    /// Whether it fails `-perc_identity`. It must then not hide the alignments inside it.
    pub is_rejected: bool,
}

impl From<&Seed> for Alignment {
    fn from(seed: &Seed) -> Self {
        let (query, subject) = (seed.query_start as usize, seed.subject_start as usize);
        let (word, length) = (seed.word as usize, seed.length as usize);
        Self {
            section: seed.section as usize,
            context: seed.context as usize,
            query: query..query + length,
            subject: subject..subject + length,
            anchor: (word, (word + subject).saturating_sub(query)),
            score: seed.score,
            path: Path::default(),
            evalue: 0.0,
            linked: 1,
            rescoring: Rescoring::None,
            lone: seed.lone,
            is_rejected: false,
        }
    }
}

impl Alignment {
    /// Best first, with BLAST+'s ties; lone ones last.
    pub fn rank(&self) -> impl Ord + use<> {
        let subject = (self.subject.start, Reverse(self.subject.end));
        let query = (self.query.start, Reverse(self.query.end));
        (
            self.lone,
            Reverse(self.score),
            subject,
            query,
            self.section,
            self.context,
        )
    }

    /// Takes the score and the ends of an extension whose positions count from `origin`.
    pub fn place(&mut self, extension: Extension, origin: (usize, usize)) {
        self.score = extension.score;
        self.query = extension.query.start + origin.0..extension.query.end + origin.0;
        self.subject = extension.subject.start + origin.1..extension.subject.end + origin.1;
    }

    /// Whether both ends of `inner` lie within this alignment's box.
    pub fn encloses(&self, inner: &Self) -> bool {
        let within = |outer: &Range<usize>, inner: &Range<usize>| {
            outer.start <= inner.start && inner.end <= outer.end
        };
        within(&self.query, &inner.query) && within(&self.subject, &inner.subject)
    }

    pub fn start(&self) -> (usize, usize) {
        (self.query.start, self.subject.start)
    }

    pub fn end(&self) -> (usize, usize) {
        (self.query.end, self.subject.end)
    }
}

/// One query and one subject, with all their frames.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub plan: &'a Plan,
    pub batch: &'a Batch<'a>,
    pub block: &'a Block<'a>,
    pub query: usize,
    pub subject: &'a Subject<'a>,
    /// In the order of [`crate::extend::seed_order`]; never empty.
    pub seeds: &'a [Seed],
    /// The lowest and highest of the seeds' query positions minus their subject positions.
    pub diagonals: (isize, isize),
}

impl<'a> Pair<'a> {
    pub fn new(batch: &'a Batch<'a>, block: &'a Block<'a>, seeds: &'a [Seed]) -> Self {
        let widen = |(low, high): (isize, isize), seed: &Seed| {
            let diagonal = seed.query_start as isize - seed.subject_start as isize;
            (low.min(diagonal), high.max(diagonal))
        };
        Self {
            plan: batch.plan,
            batch,
            block,
            query: batch.contexts[seeds[0].context as usize].query,
            subject: &block.subjects[block.sections[seeds[0].section as usize].subject],
            seeds,
            diagonals: seeds.iter().fold((isize::MAX, isize::MIN), widen),
        }
    }

    pub fn context(&self, alignment: &Alignment) -> &'a Context {
        &self.batch.contexts[alignment.context]
    }

    /// Where an alignment lies on the whole query, and on the whole subject.
    pub fn spans(&self, alignment: &Alignment) -> (Span, Span) {
        let span = |window: &Window, frame, range: &Range<usize>| {
            let (frame, shift) = window.place(frame);
            let (start, end) = (range.start + shift, range.end + shift);
            Span { frame, start, end }
        };
        let query = &self.batch.queries[self.query].window;
        let subject_frame = self.block.sections[alignment.section].frame;
        (
            span(query, self.context(alignment).frame, &alignment.query),
            span(&self.subject.window, subject_frame, &alignment.subject),
        )
    }

    /// The letters of the whole stored query.
    pub fn query_length(&self) -> usize {
        self.batch.queries[self.query].record.residues.len()
    }

    /// The two sequences that an alignment lies on.
    pub fn sides(&self, alignment: &Alignment) -> (Profile<'a>, &'a [u8]) {
        let subject = self.block.letters_of(alignment.section);
        (self.batch.profile(alignment.context), subject)
    }
}

/// By section, then best first; lone ones last.
pub(crate) fn seed_order(seed: &Seed) -> impl Ord + use<> {
    let place = (
        seed.subject_start,
        Reverse(seed.length),
        seed.context,
        seed.query_start,
    );
    (seed.section, seed.lone, Reverse(seed.score), place)
}

