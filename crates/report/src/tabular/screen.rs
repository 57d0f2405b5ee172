//! A ranked table for a person at a terminal.

use crate::content::{DOUBTFUL_EVALUE, Query, QueryView, ReportedHsp, Subject};
use crate::print::{number, put, shortened, unit, width};
use crate::writer::Writer;
use karlin_core::{Molecule, Result};
use karlin_search::filter;

/// The terminal that a table is fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    pub width: usize,
    pub colour: bool,
    /// The most rows for one query; `usize::MAX` shows every alignment.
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
    Id,
    Identity,
    QueryCover,
    SubjectCover,
    Evalue,
    Bits,
    Map,
    QueryRange,
    SubjectRange,
    Description,
}
use Column::*;

const COLUMNS: [(Column, &str); 11] = [
    (Rank, "#"),
    (Id, "subject"),
    (Identity, "ident"),
    (QueryCover, "q.cov"),
    (SubjectCover, "s.cov"),
    (Evalue, "E-value"),
    (Bits, "bits"),
    (Map, "on the query"),
    (QueryRange, "q.range"),
    (SubjectRange, "s.range"),
    (Description, "description"),
];

type Row = [(String, Style); COLUMNS.len()];

impl Writer for Screen {
    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        self.write_heading(view, out);
        if subjects.is_empty() {
            let evalue = number::general(view.options().evalue, 6);
            let line = format!("no hits with an E-value up to {evalue}");
            self.write_line(&line, YELLOW, out);
            return Ok(());
        }
        let rows = self.rows(view, subjects);
        let headings: Row = COLUMNS.map(|(_, heading)| (heading.into(), FAINT));
        let molecule = view.options().program().subject_molecule();
        let widths = self.fit(&headings, &rows, molecule);
        for row in [&headings].into_iter().chain(&rows) {
            self.write_row(row, &widths, out);
        }
        let all: usize = subjects.iter().map(|s| s.hsps.len()).sum();
        if rows.len() < all {
            let (shown, count) = (rows.len(), subjects.len());
            let line = format!("{shown} of {all} alignments; -max_target_seqs {count} shows all");
            self.write_line(&line, FAINT, out);
        }
        Ok(())
    }
}

impl Screen {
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
        let is_clear = |alignment: &&ReportedHsp| alignment.evalue() <= DOUBTFUL_EVALUE;
        let shows_all = self.rows == usize::MAX || !is_clear(&&subjects[0].hsps[0]);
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
            let (id, description) = view.first_name(subject).id_and_description();
            let cover = |covered, length| match filter::coverage(covered, length) as usize {
                0 => "<1%".into(),
                percent => format!("{percent}%"),
            };
            let covered = subject.query_covered(view.length());
            row[Rank as usize].0 = rank.to_string();
            row[Id as usize].0 = id;
            row[QueryCover as usize].0 = cover(covered, view.searched_length());
            row[SubjectCover as usize].0 = cover(subject.covered(), subject.length);
            row[Description as usize].0 = description;
            if further == 0 {
                row[Map as usize].0 = map(view.length(), &subject.hsps);
            }
        }
        rows
    }

    /// The width of each column, which is 0 where there is no room for it.
    fn fit(&self, headings: &Row, rows: &[Row], subjects: Molecule) -> [usize; COLUMNS.len()] {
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
        grant(Id, 1, self.width / 4);
        // A DNA subject may be a whole chromosome, where the position says more than the title.
        if subjects == Molecule::Dna {
            grant(SubjectRange, WHOLE, WHOLE);
        }
        grant(Description, SHORTEST_DESCRIPTION, FAIR_DESCRIPTION);
        grant(Map, WHOLE, WHOLE);
        grant(Description, SHORTEST_DESCRIPTION, 2 * FAIR_DESCRIPTION);
        grant(SubjectRange, WHOLE, WHOLE);
        grant(QueryRange, WHOLE, WHOLE);
        grant(Id, 1, WHOLE);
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
            let is_words = matches!(column, Id | Map | Description);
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
            Rank | Id | QueryCover | SubjectCover | Description => String::new(),
        };
        let style = match column {
            _ if alignment.evalue() > DOUBTFUL_EVALUE => FAINT,
            Rank => FAINT,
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
