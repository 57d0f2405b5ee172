//! What the formats have at hand while they write one query's part.

use crate::alignment::{Pair, Row};
use crate::findings::{SUBJECTS_PER_TASK, read_in_frame};
use crate::name::Name;
use crate::{Alignment, Layout, Origin, Subject};
use karlin_core::alphabet::{CODES, protein};
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule, Result};
use karlin_db::{Defline, Taxonomy};
use karlin_search::{Options, QueryStatistics, Span};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// What is the same for every query.
pub struct Context {
    pub origin: Origin,
    pub layout: Layout,
    pub positives: Positives,
    pub query_code: GeneticCode,
    /// Empty unless the format shows the names of taxa.
    pub taxonomy: Taxonomy,
}

/// The pairs that count as positive: identical ones, and those that the plain matrix favours.
pub struct Positives([u32; CODES]);

impl Positives {
    /// BLAST+'s XML and JSON score J but not U; its other formats take U for C, and not J.
    pub fn new(options: &Options, is_structured: bool) -> Self {
        let mut rows: [u32; CODES] = std::array::from_fn(|code| 1 << code);
        let (Molecule::Protein, Ok(matrix)) = (
            options.program().aligned_molecule(),
            options.scoring_matrix(),
        ) else {
            return Self(rows);
        };
        let mut known = protein::STANDARD.to_vec();
        known.extend(Molecule::Protein.encode(if is_structured { "BZXJ" } else { "BZX" }));
        for &a in &known {
            let row = &matrix.rows[usize::from(a)];
            let favoured = known.iter().filter(|&&b| row[usize::from(b)] > 0);
            favoured.for_each(|b| rows[usize::from(a)] |= 1 << b);
        }
        if !is_structured {
            for pair in ["CU", "UC"].map(|pair| Molecule::Protein.encode(pair)) {
                rows[usize::from(pair[0])] |= 1 << pair[1];
            }
        }
        Self(rows)
    }

    pub fn of_codes(&self, query: u8, subject: u8) -> bool {
        self.0[usize::from(query) % CODES] >> (subject % CODES as u8) & 1 == 1
    }

    pub fn of_letters(&self, query: u8, subject: u8) -> bool {
        let code = |letter| Molecule::Protein.code(letter).unwrap_or(protein::GAP);
        self.of_codes(code(query), code(subject))
    }
}

pub struct QueryView<'a> {
    pub context: &'a Context,
    /// Counted from 1.
    pub number: usize,
    pub defline: Defline,
    pub residues: &'a [u8],
    /// In order, frame by frame.
    pub masks: &'a [Span],
    pub statistics: QueryStatistics,
    pub round: Option<&'a karlin_search::Round>,
}

impl<'a> QueryView<'a> {
    pub fn options(&self) -> &'a Options {
        &self.context.origin.options
    }

    pub fn length(&self) -> usize {
        self.residues.len()
    }

    /// The length of the part that was searched.
    pub fn searched_length(&self) -> usize {
        self.options().query_range(self.length()).len()
    }

    pub fn name(&self) -> Name<'_> {
        let number = self.round.map_or(self.number, |round| round.query);
        Name::of_query(&self.context.origin, number, &self.defline)
    }

    /// A name for each of the subject's deflines.
    pub fn names<'s>(&self, subject: &'s Subject) -> impl Iterator<Item = Name<'s>> + use<'a, 's> {
        let origin = &self.context.origin;
        let name = move |defline| Name::of_subject(origin, subject.oid, defline);
        subject.deflines.iter().map(name)
    }

    pub fn first_name<'s>(&self, subject: &'s Subject) -> Name<'s> {
        Name::of_subject(&self.context.origin, subject.oid, &subject.deflines[0])
    }

    pub fn codes(&self, span: Span) -> Cow<'a, [u8]> {
        let stored = &self.residues[span.frame.on_sequence(span.range(), self.length())];
        let read = read_in_frame(stored, span.frame, &self.context.query_code);
        read.map_or(Cow::Borrowed(stored), Cow::Owned)
    }

    pub fn pair<'s>(&'s self, alignment: &'s Alignment) -> Pair<'s> {
        Pair {
            alignment,
            query_codes: self.codes(alignment.hsp.query),
            query_length: self.length(),
            molecule: self.options().program().aligned_molecule(),
        }
    }

    /// The masks that reach into a row of the query.
    pub fn masks_in(&self, row: &Row) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let Span { frame, start, end } = row.span;
        let first = self
            .masks
            .partition_point(|mask| (mask.frame, mask.end) <= (frame, start));
        let reaching = self.masks[first..].iter();
        // BLAST+ shows a mask in a reverse frame without its last letter.
        let lost = usize::from(matches!(frame, Frame::Translated(..0)));
        reaching
            .take_while(move |mask| mask.frame == frame && mask.start < end)
            .map(move |mask| mask.start..mask.end.saturating_sub(lost))
    }
}

/// Appends what `write` gives for each subject and its index, sharing long lists among threads.
pub fn each_subject(
    subjects: &[Subject],
    out: &mut String,
    write: impl Fn(usize, &Subject, &mut String) -> Result<()> + Sync,
) -> Result<()> {
    let write_task = |task: usize, subjects: &[Subject], out: &mut String| {
        let mut numbered = (task * SUBJECTS_PER_TASK..).zip(subjects);
        numbered.try_for_each(|(index, subject)| write(index, subject, out))
    };
    if subjects.len() <= SUBJECTS_PER_TASK || rayon::current_num_threads() == 1 {
        return write_task(0, subjects, out);
    }
    let tasks = subjects.par_chunks(SUBJECTS_PER_TASK).enumerate();
    let pieces = tasks.map(|(task, subjects)| {
        let mut piece = String::new();
        write_task(task, subjects, &mut piece).map(|()| piece)
    });
    for piece in pieces.collect::<Vec<_>>() {
        *out += &piece?;
    }
    Ok(())
}

/// `write!` into a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt($out, format_args!($($format)*));
    }};
}
pub(crate) use put;
