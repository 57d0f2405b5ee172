//! Formats 6, 7, 10 and 20. A table can have millions of rows, so the cells of a query and of a
//! subject are formatted once and then copied.

use super::field::{self, Catalog, Column, Field, HspField, SubjectField, Taxon};
use super::hsp_cells::HspCells;
use super::subject_cells;
use crate::content::{Context, Needs, Query, QueryView, Subject, Target};
use crate::print::put;
use crate::writer::{Writer, each_subject};
use karlin_core::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    delimiter: String,
    style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    Plain,
    WithHeader,
    Commented,
    Csv,
    CsvWithHeader,
}

/// The names of all fields.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    field::COLUMNS.iter().map(|column| column.0)
}

impl Table {
    pub fn new<'a>(number: u8, words: impl Iterator<Item = &'a str>) -> Result<Self> {
        Self::of(&field::ALIGNMENTS, number, words)
    }

    pub(crate) fn of<'a>(
        catalog: &Catalog,
        number: u8,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<Self> {
        let (style, delimiter) = match number {
            6 => (Style::Plain, "\t"),
            7 => (Style::Commented, "\t"),
            10 => (Style::Csv, ","),
            _ => (Style::CsvWithHeader, ","),
        };
        let mut table = Self {
            columns: Vec::new(),
            delimiter: delimiter.into(),
            style,
        };
        for word in words {
            table.take(catalog, word)?;
        }
        if table.columns.is_empty() {
            table.take(catalog, "std")?;
        }
        let clashes = |column: &&Column| column.2.separator() == Some(&table.delimiter);
        match table.columns.iter().find(clashes) {
            Some((name, ..)) => Err(Error::input(format!(
                "the delimiter also separates the entries of {name}; choose another"
            ))),
            None => Ok(table),
        }
    }

    /// Format 6 under a line that names its columns. Panics if there are no such `fields`.
    pub fn with_header(fields: &str) -> Self {
        let table = Self::new(6, fields.split(' ')).expect("the fields exist");
        table.under_header()
    }

    /// Adds a last column, unless the table has that field.
    pub fn add_field(&mut self, name: &str) -> Result<()> {
        self.take(&field::ALIGNMENTS, name)
    }

    pub(crate) fn under_header(self) -> Self {
        let style = Style::WithHeader;
        Self { style, ..self }
    }

    /// The line that names the columns, in the styles that have one.
    pub(crate) fn header(&self) -> String {
        let names: Vec<_> = self.names().collect();
        match self.style {
            Style::WithHeader | Style::CsvWithHeader => names.join(&self.delimiter) + "\n",
            _ => String::new(),
        }
    }

    /// The names of its fields.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|column| column.0)
    }

    pub(super) fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub(crate) fn is_overview(&self) -> bool {
        self.style == Style::WithHeader
    }

    /// Whether any column shows more of an alignment than its score.
    pub fn needs_path(&self) -> bool {
        use SubjectField::{Coverage, QueryCoverage, UniqueQueryCoverage};
        self.columns.iter().any(|column| match column.2 {
            Field::Hsp(HspField::Score | HspField::Bits | HspField::Evalue) => false,
            Field::Hsp(_) | Field::Subject(QueryCoverage | UniqueQueryCoverage | Coverage) => true,
            _ => false,
        })
    }

    fn take(&mut self, catalog: &Catalog, word: &str) -> Result<()> {
        if let Some(delimiter) = word.strip_prefix("delim=") {
            if !delimiter.is_empty() {
                self.delimiter = delimiter.into();
            }
        } else if word == "std" {
            catalog
                .standard
                .split(' ')
                .try_for_each(|name| self.take(catalog, name))?;
        } else if let Some(name) = word.strip_prefix('-') {
            let unwanted = field::named(catalog, name)?;
            self.columns.retain(|column| *column != unwanted);
        } else if word != "hframe" {
            // Published pipelines pass `hframe` and repeat fields, and count on BLAST+ ignoring both.
            let column = field::named(catalog, word)?;
            self.columns
                .extend((!self.columns.contains(&column)).then_some(column));
        }
        Ok(())
    }

    fn write_rows(
        &self,
        view: &QueryView,
        query_cells: &[String],
        subject: &Subject,
        out: &mut String,
    ) -> Result<()> {
        // Where the subject's own cells stand in its first row, for later rows to copy.
        let mut written = Vec::new();
        for (row, alignment) in subject.hsps.iter().enumerate() {
            let cells = HspCells::new(view, subject, alignment);
            let mut copied = 0;
            for (index, &(.., field)) in self.columns.iter().enumerate() {
                if index > 0 {
                    *out += &self.delimiter;
                }
                let start = out.len();
                match field {
                    Field::Query(_) | Field::QueryLength | Field::QueryTitle | Field::Round => {
                        *out += &query_cells[index];
                    }
                    Field::Subject(kind) if row == 0 => {
                        subject_cells::write(view, subject, kind, out)?;
                        self.protect(out, start, field);
                        written.extend((subject.hsps.len() > 1).then_some((start, out.len())));
                    }
                    Field::Subject(_) => {
                        let (start, end) = written[copied];
                        out.extend_from_within(start..end);
                        copied += 1;
                    }
                    Field::Product(_) => unreachable!("alignments have no field of a product"),
                    Field::Hsp(kind) => {
                        cells.write(kind, out);
                        self.protect(out, start, field);
                    }
                }
            }
            out.push('\n');
        }
        Ok(())
    }

    /// Appends a row, whose cells `write` appends.
    pub(crate) fn write_row(
        &self,
        out: &mut String,
        write: impl Fn(Field, &mut String) -> Result<()>,
    ) -> Result<()> {
        for (index, &(.., field)) in self.columns.iter().enumerate() {
            if index > 0 {
                *out += &self.delimiter;
            }
            let start = out.len();
            write(field, out)?;
            self.protect(out, start, field);
        }
        out.push('\n');
        Ok(())
    }

    /// In CSV, quotes the cell that begins at `start`, and keeps it from being run as a formula.
    fn protect(&self, out: &mut String, start: usize, field: Field) {
        if !matches!(self.style, Style::Csv | Style::CsvWithHeader) {
            return;
        }
        if field.is_free_text() && out[start..].starts_with(['=', '+', '-', '@', '\t', '\r']) {
            out.insert(start, '\'');
        }
        if out[start..].contains(['"', '\n', '\r']) || out[start..].contains(&self.delimiter) {
            let cell = out.split_off(start);
            put!(out, "\"{}\"", cell.replace('"', "\"\""));
        }
    }

    fn write_comments(&self, view: &QueryView, subjects: &[Subject], out: &mut String) {
        let Context { origin, .. } = view.context;
        put!(out, "# {}\n", origin.program_version());
        if let Some(round) = view.shown_round() {
            put!(out, "# Iteration: {round}\n");
        }
        put!(out, "# Query: {}\n", view.title_line());
        let database = match &origin.target {
            Target::Database(name) => name,
            Target::File(name) => &format!("User specified sequence set (Input: {name})"),
        };
        put!(out, "# Database: {database}\n");
        let rows: usize = subjects.iter().map(|s| s.hsps.len()).sum();
        if rows > 0 {
            let headings: Vec<_> = self.columns.iter().map(|column| column.1).collect();
            put!(out, "# Fields: {}\n", headings.join(", "));
        }
        put!(out, "# {rows} hits found\n");
    }
}

/// The cell of a field that describes the query, and nothing for any other field.
pub(crate) fn query_cell(view: &QueryView, field: Field) -> String {
    let name = view.name();
    match field {
        Field::Query(kind) => subject_cells::query_id(view, kind),
        Field::QueryLength => view.searched_length().to_string(),
        Field::QueryTitle if name.defline.title.is_empty() => subject_cells::ABSENT.into(),
        Field::QueryTitle => name.defline.title.clone(),
        Field::Round => view.round.map_or(1, |round| round.number).to_string(),
        _ => String::new(),
    }
}

impl Writer for Table {
    fn needs(&self) -> Needs {
        let taxon_names = self.columns.iter().any(|column| match column.2 {
            Field::Subject(SubjectField::Taxon(kind) | SubjectField::AllTaxa(kind)) => {
                kind != Taxon::Id
            }
            _ => false,
        });
        Needs {
            taxon_names,
            each_occurrence: true,
            ..Needs::default()
        }
    }

    fn opening(&self, _: &Context) -> String {
        self.header()
    }

    fn closing(&self, _: &Context, queries: usize, _: &[String]) -> String {
        match self.style {
            Style::Commented => format!("# BLAST processed {queries} queries\n"),
            _ => String::new(),
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.in_rows();
        if self.style == Style::Commented {
            self.write_comments(view, subjects, out);
        }
        let query_cell = |column: &Column| {
            let mut cell = query_cell(view, column.2);
            self.protect(&mut cell, 0, column.2);
            cell
        };
        let query_cells: Vec<_> = self.columns.iter().map(query_cell).collect();
        each_subject(subjects, out, |_, subject, out| {
            self.write_rows(view, &query_cells, subject, out)
        })?;
        // A table that numbers its rounds is not BLAST+'s, and need hold nothing but rows.
        let has_rounds = self.columns.iter().any(|column| column.2 == Field::Round);
        out.extend(
            view.convergence_line()
                .filter(|_| !self.is_overview() && !has_rounds),
        );
        Ok(())
    }
}
