//! The unit of work between the stages: one query and one subject, with their HSPs. All of a pair's
//! ungapped HSPs are gathered before any is extended with gaps, so its rows do not depend on how
//! the work was shared out.

use crate::hsp::{Rescoring, Span};
use crate::plan::Plan;
use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::{Block, Subject};
use crate::prepare::frames::Window;
use karlin_align::Path;
use karlin_align::frameshift::Frameshift;
use karlin_align::xdrop::Extension;
use karlin_core::scoring::Profile;
use std::cmp::Reverse;
use std::ops::Range;

/// A gap-free alignment that is worth extending with gaps. Its positions count within its context
/// and its frame of the subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UngappedHsp {
    pub subject_frame: u32,
    pub context: u32,
    pub query_start: u32,
    pub subject_start: u32,
    pub length: u32,
    pub score: i32,
    /// Where the word that found it starts in the query.
    pub word: u32,
    /// Whether BLAST+ would pass it over, for want of a second hit.
    pub one_hit: bool,
}

impl UngappedHsp {
    /// For methods that score a whole stretch of a subject, and find where it aligns later.
    pub fn of_stretch(
        subject_frame: usize,
        context: usize,
        stretch: Range<usize>,
        score: i32,
    ) -> Self {
        Self {
            subject_frame: subject_frame as u32,
            context: context as u32,
            query_start: 0,
            subject_start: stretch.start as u32,
            length: stretch.len() as u32,
            score,
            word: 0,
            one_hit: false,
        }
    }
}

/// An HSP on its way through the stages. It is *preliminary* after score-only extension, and has a
/// path after traceback. Its positions count within its context and its frame of the subject.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alignment {
    pub subject_frame: usize,
    pub context: usize,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    /// The pair of letters that it was extended from.
    pub anchor: (usize, usize),
    /// Once it is traced, this is in the units of its extension's `scale`.
    pub score: i32,
    /// The path is empty until the HSP is traced.
    pub path: Path,
    pub frameshifts: Vec<Frameshift>,
    pub evalue: f64,
    pub linked: u32,
    pub rescoring: Rescoring,
    /// As in [`crate::Hsp`].
    pub occurrence: u32,
    /// Whether it grew from a one-hit HSP. Where it competes with one that BLAST+ finds too, that
    /// one stays, so that rows in repeats are the same.
    pub one_hit: bool,
    /// Whether it fails `-perc_identity`. It must then not hide the alignments inside it.
    pub is_rejected: bool,
}

impl From<&UngappedHsp> for Alignment {
    fn from(hsp: &UngappedHsp) -> Self {
        let (query, subject) = (hsp.query_start as usize, hsp.subject_start as usize);
        let (word, length) = (hsp.word as usize, hsp.length as usize);
        Self {
            subject_frame: hsp.subject_frame as usize,
            context: hsp.context as usize,
            query: query..query + length,
            subject: subject..subject + length,
            anchor: (word, (word + subject).saturating_sub(query)),
            score: hsp.score,
            path: Path::default(),
            frameshifts: Vec::new(),
            evalue: 0.0,
            linked: 1,
            rescoring: Rescoring::None,
            occurrence: 0,
            one_hit: hsp.one_hit,
            is_rejected: false,
        }
    }
}

impl Alignment {
    /// The order of HSPs: best first, with BLAST+'s ties, and those from one hit last.
    pub fn rank(&self) -> impl Ord + use<> {
        let subject = (self.subject.start, Reverse(self.subject.end));
        let query = (self.query.start, Reverse(self.query.end));
        (
            self.one_hit,
            Reverse(self.score),
            subject,
            query,
            self.subject_frame,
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
    /// Its ungapped HSPs, in the order of [`hsp_order`]. There is at least one.
    pub hsps: &'a [UngappedHsp],
    /// The lowest and the highest diagonal of those HSPs, as query position minus subject position.
    pub diagonals: (isize, isize),
}

impl<'a> Pair<'a> {
    pub fn new(batch: &'a Batch<'a>, block: &'a Block<'a>, hsps: &'a [UngappedHsp]) -> Self {
        let widen = |(low, high): (isize, isize), hsp: &UngappedHsp| {
            let diagonal = hsp.query_start as isize - hsp.subject_start as isize;
            (low.min(diagonal), high.max(diagonal))
        };
        Self {
            plan: batch.plan,
            batch,
            block,
            query: batch.contexts[hsps[0].context as usize].query,
            subject: &block.subjects[block.frames[hsps[0].subject_frame as usize].subject],
            hsps,
            diagonals: hsps.iter().fold((isize::MAX, isize::MIN), widen),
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
        let subject_frame = self.block.frames[alignment.subject_frame].frame;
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
        let subject = self.block.letters_of(alignment.subject_frame);
        (self.batch.profile(alignment.context), subject)
    }
}

/// Ungapped HSPs are extended frame by frame, best first, and those from one hit last.
pub(crate) fn hsp_order(hsp: &UngappedHsp) -> impl Ord + use<> {
    let place = (
        hsp.subject_start,
        Reverse(hsp.length),
        hsp.context,
        hsp.query_start,
    );
    (hsp.subject_frame, hsp.one_hit, Reverse(hsp.score), place)
}
