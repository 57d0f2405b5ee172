//! What the formats have at hand while they write one query's part.

use super::aligned::{AlignedHsp, Row, read_in_frame};
use super::findings::{ReportedHsp, Subject};
use super::layout::Layout;
use super::name::Name;
use super::origin::Origin;
use super::positives::Positives;
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Result};
use karlin_db::{Defline, Taxonomy};
use karlin_search::{Frameshift, Options, QueryStatistics, Span};
use rayon::iter::Either;
use std::borrow::Cow;
use std::ops::Range;

/// What a format needs that the others do without.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub taxon_names: bool,
    /// The ids of all the sequences of `-subject`.
    pub subject_ids: bool,
    /// Positives as BLAST+'s XML and JSON count them.
    pub xml_positives: bool,
    /// The subjects' stored letters in each HSP, and this many more at each end.
    pub flank: Option<usize>,
    /// Of the rounds of `psiblast`, only the last.
    pub last_round: bool,
    /// A file that holds no other query.
    pub own_file: bool,
    /// The queries one by one and in order, to write several together.
    pub holds_queries: bool,
    /// Each occurrence of a pattern in the query, as if it were a query of its own.
    pub each_occurrence: bool,
}

/// What is the same for every query.
pub struct Context {
    pub origin: Origin,
    pub layout: Layout,
    /// The most subjects that a query lists, but for ties under `-top_percent`.
    pub longest_list: usize,
    pub positives: Positives,
    pub query_code: GeneticCode,
    /// Empty unless the format shows the names of taxa.
    pub taxonomy: Taxonomy,
}

impl Context {
    pub fn new(origin: Origin, mut layout: Layout, needs: Needs) -> Result<Self> {
        let mut longest_list = layout.subjects();
        if origin.options.top_percent.is_some() {
            // A part of the report that shows the whole list shows the ties at its end too.
            longest_list = longest_list.min(origin.options.max_subjects);
            for count in [&mut layout.descriptions, &mut layout.alignments] {
                *count = if *count < longest_list {
                    *count
                } else {
                    usize::MAX
                };
            }
        }
        Ok(Self {
            longest_list,
            positives: Positives::new(&origin.options, needs.xml_positives),
            taxonomy: match needs.taxon_names {
                true => Taxonomy::find()?,
                false => Taxonomy::default(),
            },
            query_code: GeneticCode::new(origin.options.query_genetic_code)?,
            origin,
            layout,
        })
    }
}

pub struct QueryView<'a> {
    pub context: &'a Context,
    /// Counted from 1.
    pub number: usize,
    pub defline: Defline,
    /// That of a profile HMM.
    pub accession: Option<&'a str>,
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

    /// The query's id, where it was parsed, and its title.
    pub fn title_line(&self) -> String {
        let name = self.name();
        match name.is_parsed() || self.context.origin.parse_deflines {
            true => format!("{} {}", name.best().bare(), name.defline.title)
                .trim()
                .into(),
            false => name.defline.title.clone(),
        }
    }

    /// Whether the subjects are the domains that `deltablast` found.
    pub fn is_of_domains(&self) -> bool {
        self.round.is_some_and(|round| round.is_of_domains())
    }

    /// The number of the round, where BLAST+'s text and tables give it.
    pub fn shown_round(&self) -> Option<usize> {
        let is_shown = self.context.origin.numbers_rounds() && !self.is_of_domains();
        self.round.filter(|_| is_shown).map(|round| round.number)
    }

    /// The line that follows the last round of a `psiblast` search that converged.
    pub fn convergence_line(&self) -> Option<&'static str> {
        self.round?.converged.then_some("\nSearch has CONVERGED!\n")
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

    pub fn codes(&self, span: Span, frameshifts: &[Frameshift]) -> Cow<'a, [u8]> {
        let stored = &self.residues[span.on_sequence(frameshifts, self.length())];
        let mended = span.mend(frameshifts, stored);
        let read = read_in_frame(&mended, span.frame, &self.context.query_code);
        read.map_or(Cow::Borrowed(stored), Cow::Owned)
    }

    pub fn aligned<'s>(
        &'s self,
        subject_length: usize,
        alignment: &'s ReportedHsp,
    ) -> AlignedHsp<'s> {
        AlignedHsp {
            alignment,
            query_codes: self.aligned_codes(alignment),
            query_length: self.length(),
            subject_length,
            molecule: self.options().program().aligned_molecule(),
        }
    }

    /// In a site, a code of the query that matches is replaced by the letter that it stands for
    /// there. So every format counts it as identical.
    fn aligned_codes(&self, alignment: &ReportedHsp) -> Cow<'a, [u8]> {
        let mut codes = self.codes(alignment.hsp.query, &alignment.hsp.frameshifts);
        if let Some(rules) = &self.context.origin.sites {
            for (query, subject, length) in alignment.hsp.path.pieces() {
                for (at, &other) in (query..query + length).zip(&alignment.subject_codes[subject..])
                {
                    if codes[at] != other && rules.matching.matches(codes[at], other) {
                        codes.to_mut()[at] = other;
                    }
                }
            }
        }
        codes
    }

    /// The masks that overlap a row of the query, whose letters are numbered on from its start.
    pub fn masks_in(&self, row: &Row) -> impl Iterator<Item = Range<usize>> + use<'a> {
        if self.options().frameshift.is_none() {
            return Either::Left(self.masks_on(row.span));
        }
        let (mut masks, mut first) = (Vec::new(), row.span.start);
        for span in row.stretches() {
            let renumber = |place: usize| place.clamp(span.start, span.end) - span.start + first;
            masks
                .extend((self.masks_on(span)).map(|mask| renumber(mask.start)..renumber(mask.end)));
            first += span.length();
        }
        Either::Right(masks.into_iter())
    }

    fn masks_on(&self, span: Span) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let Span { frame, start, end } = span;
        let first = self
            .masks
            .partition_point(|mask| (mask.frame, mask.end) <= (frame, start));
        let later = self.masks[first..].iter();
        // BLAST+ shows a mask in a reverse frame without its last letter.
        let lost = usize::from(matches!(frame, Frame::Translated(..0)));
        later
            .take_while(move |mask| mask.frame == frame && mask.start < end)
            .map(move |mask| mask.start..mask.end.saturating_sub(lost))
    }
}
