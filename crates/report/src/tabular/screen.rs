//! A table for a person at a terminal: subjects by rank, the loci of a long query, or domains.

use crate::content::{
    Context, DOUBTFUL_EVALUE, Query, QueryView, ReportedHsp, Subject, is_clear_locus,
};
use crate::print::{number, put, shortened, unit, width};
use crate::writer::Writer;
use karlin_core::{Molecule, Result};
use karlin_search::filter;
use karlin_search::loci::Locus;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The terminal that a table is fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    pub width: usize,
    pub colour: bool,
    /// The most rows in a list of subjects; `usize::MAX` shows every alignment, at loci too.
    pub rows: usize,
}

const GUTTER: usize = 2;
const MAP_WIDTH: usize = 16;
const SHORTEST_ID: usize = 8;
const SHORTEST_DESCRIPTION: usize = 12;
/// A description gets this width before the columns that matter less get any.
const FAIR_DESCRIPTION: usize = 32;

/// The parameters of ANSI's "select graphic rendition".
type Style = &'static str;
const PLAIN: Style = "";
const BOLD: Style = "1";
const FAINT: Style = "2";
const GREEN: Style = "32";
const YELLOW: Style = "33";
const MAGENTA: Style = "35";
const CYAN: Style = "36";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Rank,
    File,
    Id,
    Identity,
    QueryCover,
    SubjectCover,
    Evalue,
    Bits,
    Map,
    QueryRange,
    SubjectRange,
    Others,
    Description,
}
use Column::*;

const COLUMNS: [(Column, &str); 13] = [
    (Rank, "#"),
    (File, "file"),
    (Id, "subject"),
    (Identity, "ident"),
    (QueryCover, "q.cov"),
    (SubjectCover, "s.cov"),
    (Evalue, "E-value"),
    (Bits, "bits"),
    (Map, "on the query"),
    (QueryRange, "q.range"),
    (SubjectRange, "s.range"),
    (Others, "others"),
    (Description, "description"),
];

type Row = [(String, Style); COLUMNS.len()];

/// Queries without hits are named together at the end, since most contigs of an assembly may have none.
pub struct ScreenWriter {
    screen: Screen,
    /// Their ids, by their numbers.
    without_hits: Mutex<BTreeMap<usize, String>>,
}

impl ScreenWriter {
    pub fn new(screen: Screen) -> Self {
        let without_hits = Mutex::default();
        Self {
            screen,
            without_hits,
        }
    }
}

impl Writer for ScreenWriter {
    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.in_rows();
        if subjects.is_empty() {
            let (id, _) = view.name().id_and_description();
            self.without_hits.lock().unwrap().insert(view.number, id);
        } else {
            self.screen.write_query(view, subjects, out);
        }
        Ok(())
    }

    fn closing(&self, context: &Context, queries: usize, _: &[String]) -> String {
        let ids = std::mem::take(&mut *self.without_hits.lock().unwrap());
        let (count, mut out) = (ids.len(), String::new());
        if count > 0 {
            out.extend((count < queries).then_some('\n'));
            let cutoff = context.origin.cutoff();
            let which = if count == 1 {
                "1 query"
            } else {
                &format!("{count} queries")
            };
            let ids = Vec::from_iter(ids.into_values().take(self.screen.width)).join(", ");
            let line = format!("no hits with {cutoff} for {which}: {ids}");
            self.screen.write_line(&line, YELLOW, &mut out);
        }
        out
    }
}

impl Screen {
    fn shows_all(&self) -> bool {
        self.rows == usize::MAX
    }

    fn write_query(&self, view: &QueryView, subjects: &[Subject], out: &mut String) {
        self.write_heading(view, out);
        let mut loci = if view.is_long() {
            view.loci(subjects)
        } else {
            Vec::new()
        };
        let has_loci = view.reads_by_locus(subjects, &loci);
        let lists_domains = view.context.origin.lists_domains();
        let (rows, place) = if lists_domains {
            (domain_rows(view, subjects), Some(QueryRange))
        } else if has_loci {
            loci.retain(|locus| self.shows_all() || is_clear_locus(subjects, locus));
            (self.locus_rows(view, subjects, &loci), Some(QueryRange))
        } else {
            // A DNA subject may be a whole chromosome.
            let is_dna = view.options().program().subject_molecule() == Molecule::Dna;
            (self.rows(view, subjects), is_dna.then_some(SubjectRange))
        };
        let mut headings: Row = COLUMNS.map(|(_, heading)| (heading.into(), FAINT));
        if lists_domains {
            headings[Id as usize].0 = "domain".into();
        }
        let widths = self.fit(&headings, &rows, place);
        for row in [&headings].into_iter().chain(&rows) {
            self.write_row(row, &widths, out);
        }

        let (shown, all) = (rows.len(), subjects.iter().map(|one| one.hsps.len()).sum());
        if shown < all {
            let which = if has_loci {
                ", the best at each locus"
            } else {
                ""
            };
            let line = format!("{shown} of {all} alignments{which}; a pipe or -out gets all");
            self.write_line(&line, FAINT, out);
        }
        if let Some(limit) = view.limit_reached(subjects).filter(|_| !self.shows_all()) {
            let each = if view.is_long() { " a locus" } else { "" };
            let line =
                format!("the list is cut at {limit} subjects{each}; -max_target_seqs sets that");
            self.write_line(&line, FAINT, out);
        }
    }

    fn write_heading(&self, view: &QueryView, out: &mut String) {
        if view.number > 1 {
            out.push('\n');
        }
        let unit = unit(view.options().program().query_molecule());
        let mut facts = format!("  {} {unit}", number::with_commas(view.length() as u64));
        if let Some(round) = view.round {
            put!(&mut facts, ", round {}", round.number);
        }
        let (id, description) = view.name().id_and_description();
        let room = self.width.saturating_sub(facts.len());
        let title = shortened(format!("{id} {description}").trim_end(), room);
        self.paint(&title, BOLD, out);
        self.write_line(&facts, FAINT, out);
    }

    /// Each subject gets one row. The rows that are left go to further HSPs of the best subjects.
    fn rows(&self, view: &QueryView, subjects: &[Subject]) -> Vec<Row> {
        let mut spare = self.rows.saturating_sub(subjects.len());
        // If the query has a clear match, further HSPs with doubtful E-values are left out.
        let shows_all = self.shows_all() || !is_clear(&subjects[0].hsps[0]);
        let mut rows = Vec::new();
        for (subject, rank) in subjects.iter().take(self.rows).zip(1_usize..) {
            let first = rows.len();
            let others = subject.hsps[1..].iter();
            let others = others.filter(|other| shows_all || is_clear(other));
            let shown = subject.hsps[..1].iter().chain(others.take(spare));
            rows.extend(shown.map(|alignment| alignment_row(view, subject, alignment)));
            let further = rows.len() - first - 1;
            spare -= further;

            let row = &mut rows[first];
            name_subject(view, subject, row);
            let covered = subject.query_covered(view.length());
            row[Rank as usize].0 = rank.to_string();
            row[QueryCover as usize].0 = cover(covered, view.searched_length());
            row[SubjectCover as usize].0 = cover(subject.covered(), subject.length);
            if further == 0 {
                row[Map as usize].0 = map(view.length(), &subject.hsps);
            }
        }
        rows
    }

    /// Each locus gets a row for its best HSP, or one for each HSP if all are to be shown.
    fn locus_rows(&self, view: &QueryView, subjects: &[Subject], loci: &[Locus]) -> Vec<Row> {
        let mut rows = Vec::new();
        for (locus, number) in loci.iter().zip(1_usize..) {
            let first = rows.len();
            let shown = if self.shows_all() { usize::MAX } else { 1 };
            rows.extend(locus.hsps.iter().take(shown).map(|&(subject, index)| {
                let subject = &subjects[subject];
                let alignment = &subject.hsps[index];
                let mut row = alignment_row(view, subject, alignment);
                name_subject(view, subject, &mut row);
                let covered = alignment.on_subject(subject.length).len();
                row[SubjectCover as usize].0 = cover(covered, subject.length);
                row
            }));
            rows[first][Rank as usize].0 = number.to_string();
            if let (others @ 1.., false) = (locus.subject_count() - 1, self.shows_all()) {
                rows[first][Others as usize].0 = others.to_string();
            }
        }
        rows
    }

    /// The width of each column, which is 0 where there is no room for it. `place` is the range
    /// that says more than a description.
    fn fit(&self, headings: &Row, rows: &[Row], place: Option<Column>) -> [usize; COLUMNS.len()] {
        let wanted = |column: Column| {
            let cells = rows.iter().map(|row| width(&row[column as usize].0));
            match cells.max() {
                None | Some(0) => 0,
                Some(widest) => widest.max(headings[column as usize].0.len()),
            }
        };
        let mut widths = [0; COLUMNS.len()];
        let mut room = self.width + GUTTER;
        let mut grant = |column: Column, least: usize, most: usize| {
            let (had, most) = (widths[column as usize], most.min(wanted(column)));
            let gutter = if had == 0 { GUTTER } else { 0 };
            let given = most.min((had + room).saturating_sub(gutter));
            if given > had && given >= least.min(most) {
                room -= given - had + gutter;
                widths[column as usize] = given;
            }
        };
        const WHOLE: usize = usize::MAX;
        grant(Id, 1, SHORTEST_ID);
        for column in [Identity, Evalue, QueryCover, SubjectCover, Rank, Bits] {
            grant(column, WHOLE, WHOLE);
        }
        grant(File, 1, self.width / 4);
        grant(Id, 1, self.width / 4);
        if let Some(column) = place {
            grant(column, WHOLE, WHOLE);
        }
        // The direction of the subject's range tells the strand of a locus.
        if place == Some(QueryRange) {
            grant(SubjectRange, WHOLE, WHOLE);
        }
        grant(Others, WHOLE, WHOLE);
        // Only domains have no identity, and where they lie says more than their descriptions.
        if wanted(Identity) == 0 {
            grant(Map, WHOLE, WHOLE);
        }
        grant(Description, SHORTEST_DESCRIPTION, FAIR_DESCRIPTION);
        grant(Map, WHOLE, WHOLE);
        grant(Description, SHORTEST_DESCRIPTION, 2 * FAIR_DESCRIPTION);
        grant(SubjectRange, WHOLE, WHOLE);
        grant(QueryRange, WHOLE, WHOLE);
        grant(Id, 1, WHOLE);
        grant(File, 1, WHOLE);
        grant(Description, SHORTEST_DESCRIPTION, WHOLE);
        widths
    }

    fn write_row(&self, row: &Row, widths: &[usize], out: &mut String) {
        // Spaces are written only once text follows them, so that no line ends in one.
        let mut owed = 0;
        for (((text, style), &room), (column, _)) in row.iter().zip(widths).zip(COLUMNS) {
            if room == 0 {
                continue;
            }
            let text = shortened(text, room);
            let slack = room - width(&text);
            let is_words = matches!(column, File | Id | Map | Description);
            let before = if is_words { 0 } else { slack };
            owed += before;
            if !text.is_empty() {
                out.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                self.paint(&text, style, out);
            }
            owed += slack - before + GUTTER;
        }
        out.push('\n');
    }

    fn write_line(&self, text: &str, style: Style, out: &mut String) {
        self.paint(&shortened(text, self.width), style, out);
        out.push('\n');
    }

    fn paint(&self, text: &str, style: Style, out: &mut String) {
        match self.colour && style != PLAIN {
            true => put!(out, "\x1b[{style}m{text}\x1b[0m"),
            false => *out += text,
        }
    }
}

/// Every domain gets a row. Its identity to the likeliest letters of a profile would say little.
fn domain_rows(view: &QueryView, subjects: &[Subject]) -> Vec<Row> {
    let mut rows = Vec::new();
    for subject in subjects {
        for alignment in &subject.hsps {
            let mut row = alignment_row(view, subject, alignment);
            name_subject(view, subject, &mut row);
            let covered = alignment.on_subject(subject.length).len();
            row[SubjectCover as usize].0 = cover(covered, subject.length);
            row[Rank as usize].0 = (rows.len() + 1).to_string();
            row[Identity as usize].0.clear();
            row[Map as usize].1 = row[Id as usize].1;
            rows.push(row);
        }
    }
    rows
}

fn is_clear(alignment: &ReportedHsp) -> bool {
    alignment.evalue() <= DOUBTFUL_EVALUE
}

fn cover(covered: usize, length: usize) -> String {
    match filter::coverage(covered, length) as usize {
        0 => "<1%".into(),
        percent => format!("{percent}%"),
    }
}

fn name_subject(view: &QueryView, subject: &Subject, row: &mut Row) {
    let origin = &view.context.origin;
    (row[Id as usize].0, row[Description as usize].0) =
        view.first_name(subject).id_and_description();
    if !origin.files.is_empty() {
        // Files often share a long folder, which would leave no room for what tells them apart.
        let path = origin.file_of(subject.oid);
        row[File as usize].0 = path
            .rsplit(std::path::is_separator)
            .next()
            .unwrap_or_default()
            .into();
    }
}

fn alignment_row(view: &QueryView, subject: &Subject, alignment: &ReportedHsp) -> Row {
    let aligned = view.aligned(subject.length, alignment);
    let [on_query, on_subject] = aligned.ends();
    let range = |(start, end)| format!("{start}-{end}");
    let (high, middling) = match aligned.molecule {
        Molecule::Protein => (0.7, 0.35),
        Molecule::Dna => (0.95, 0.8),
    };
    let likeness = match aligned.identity() {
        identity if identity >= high => GREEN,
        identity if identity >= middling => YELLOW,
        _ => MAGENTA,
    };
    let identity = match 100.0 * aligned.identity() {
        100.0 => "100%".into(),
        percent => format!("{:.1}%", percent.min(99.9)),
    };
    COLUMNS.map(|(column, _)| {
        let text = match column {
            Identity => identity.clone(),
            Evalue => number::short_evalue(alignment.evalue()),
            Bits => number::text(|out| number::bits(out, alignment.hsp.bits)),
            Map => map(view.length(), std::slice::from_ref(alignment)),
            QueryRange => range(on_query),
            SubjectRange => range(on_subject),
            Rank | File | Id | QueryCover | SubjectCover | Others | Description => String::new(),
        };
        let style = match column {
            _ if alignment.evalue() > DOUBTFUL_EVALUE => FAINT,
            Rank | Others => FAINT,
            Id => CYAN,
            Identity | Map => likeness,
            _ => PLAIN,
        };
        (text, style)
    })
}

/// Where on the query the alignments lie.
fn map(query_length: usize, alignments: &[ReportedHsp]) -> String {
    let mut cells = ['·'; MAP_WIDTH];
    for alignment in alignments {
        let range = alignment.on_query(query_length);
        let cell = |place: usize| (place * MAP_WIDTH + query_length / 2) / query_length;
        let first = cell(range.start).min(MAP_WIDTH - 1);
        cells[first..cell(range.end).max(first + 1)].fill('━');
    }
    cells.iter().collect()
}
