//! Any fields of a table as numbers and text, for programs.
//!
//! The cells are those that a table prints, so a new field needs nothing here, unless it holds a
//! fraction, or text that is not the user's.

use super::field::{COLUMNS, Field, HspField, Id, SubjectField, Taxon};
use super::hsp_cells::HspCells;
use super::subject_cells::{self, ABSENT};
use super::table::{Table, query_cell};
use crate::content::{
    Context, Gatherer, Layout, Origin, Query, QueryView, SUBJECTS_PER_TASK, Subject,
};
use crate::writer::Writer;
use karlin_core::Result;
use karlin_db::Database;
use karlin_search::QueryResult;
use rayon::prelude::*;
use std::ops::Range;

/// The bytes that the ids and titles of a row seldom exceed.
const USUAL_TEXT: usize = 200;

/// What the cells of a field hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Integer,
    /// An integer, which some rows lack.
    OptionalInteger,
    Real,
}

/// A cell. Numbers are not rounded, and what a table prints as `N/A` is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<Text> {
    Missing,
    Integer(i64),
    Real(f64),
    Text(Text),
}

/// The name of every field, its heading in format 7, and what it holds.
pub fn fields() -> impl Iterator<Item = (&'static str, &'static str, Kind)> {
    (COLUMNS.iter()).map(|&(name, heading, field)| (name, heading, kind(field)))
}

fn kind(field: Field) -> Kind {
    use {HspField::*, SubjectField::UniqueQueryCoverage};
    match field {
        Field::Hsp(Evalue | Bits | PercentIdentical | PercentPositive) => Kind::Real,
        Field::Hsp(QueryLetters | SubjectLetters | Frames | Btop | Strand | Pam) => Kind::Text,
        Field::Subject(SubjectField::Taxon(Taxon::Id) | UniqueQueryCoverage) => {
            Kind::OptionalInteger
        }
        _ if field.is_free_text() => Kind::Text,
        _ => Kind::Integer,
    }
}

/// Some of the rows of one query.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The query's id, if this round was its last because it included no new subject.
    pub converged: Option<String>,
    cells: Vec<Value<Range<usize>>>,
    text: String,
}

impl Rows {
    /// The cells, row after row.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Value<&str>> {
        self.cells.iter().map(|cell| match cell {
            Value::Missing => Value::Missing,
            Value::Integer(number) => Value::Integer(*number),
            Value::Real(number) => Value::Real(*number),
            Value::Text(place) => Value::Text(&self.text[place.clone()]),
        })
    }

    /// Takes the text from `start` on as the next cell.
    fn push_text(&mut self, start: usize, field: Field, kind: Kind) {
        let cell = &self.text[start..];
        let is_as_typed = matches!(
            field,
            Field::Query(_) | Field::Subject(SubjectField::Id(_) | SubjectField::Title)
        );
        let value = match kind {
            _ if cell == ABSENT && !is_as_typed => Value::Missing,
            Kind::Text => return self.cells.push(Value::Text(start..self.text.len())),
            _ => Value::Integer(cell.parse().expect("`kind` lists the fields of text")),
        };
        self.text.truncate(start);
        self.cells.push(value);
    }
}

/// Turns the results of one search, in their order, into rows.
pub struct RowReader<'a> {
    fields: Vec<(Field, Kind)>,
    /// How many of the fields hold aligned letters.
    aligned_rows: usize,
    context: Context,
    gatherer: Gatherer<'a>,
    queries: usize,
}

impl<'a> RowReader<'a> {
    pub fn new(table: &Table, origin: Origin, database: &'a Database) -> Result<Self> {
        let fields = table.columns().iter().map(|&(.., one)| (one, kind(one)));
        let has_letters = |one: &(Field, Kind)| {
            matches!(
                one.0,
                Field::Hsp(HspField::QueryLetters | HspField::SubjectLetters)
            )
        };
        Ok(Self {
            aligned_rows: fields.clone().filter(has_letters).count(),
            fields: fields.collect(),
            gatherer: Gatherer::new(&origin, database)?,
            context: Context::new(origin, Layout::whole(0), table.needs())?,
            queries: 0,
        })
    }

    /// The rows of the next results, which threads share.
    pub fn read(&mut self, results: Vec<QueryResult>) -> Result<Vec<Rows>> {
        let first = self.queries + 1;
        self.queries += results.len();
        let numbered = results.into_par_iter().enumerate();
        let rows = numbered.map(|(index, result)| self.of_query(first + index, result));
        let mut all = Vec::new();
        for rows in rows.collect::<Vec<_>>() {
            all.extend(rows?);
        }
        Ok(all)
    }

    fn of_query(&self, number: usize, result: QueryResult) -> Result<Vec<Rows>> {
        let mut rows = Vec::new();
        for list in self.gatherer.findings(result)?.into_lists(&self.context) {
            rows.extend(self.of_list(Query::new(&self.context, number, list))?);
        }
        Ok(rows)
    }

    fn of_list(&self, mut query: Query) -> Result<Vec<Rows>> {
        let (view, subjects) = &query.in_rows();
        let query_cell = |field| query_cell(view, field);
        let query_cells = Vec::from_iter(self.fields.iter().map(|one| query_cell(one.0)));
        let has_converged = view.round.is_some_and(|round| round.converged);
        let converged = has_converged.then(|| query_cell(Field::Query(Id::AccessionVersion)));
        let parts = subjects.par_chunks(SUBJECTS_PER_TASK).enumerate();
        let parts = parts.map(|(index, subjects)| {
            let hsps = subjects.iter().flat_map(|subject| &subject.hsps);
            let letters: usize = hsps.clone().map(|one| one.hsp.path.length()).sum();
            let count = hsps.count();
            let mut rows = Rows {
                converged: converged.clone().filter(|_| index == 0),
                cells: Vec::with_capacity(count * self.fields.len()),
                text: String::with_capacity(letters * self.aligned_rows + count * USUAL_TEXT),
            };
            for subject in subjects {
                self.add_subject(view, &query_cells, subject, &mut rows)?;
            }
            Ok(rows)
        });
        parts.collect()
    }

    fn add_subject(
        &self,
        view: &QueryView,
        query_cells: &[String],
        subject: &Subject,
        rows: &mut Rows,
    ) -> Result<()> {
        for (row, alignment) in subject.hsps.iter().enumerate() {
            let cells = HspCells::new(view, subject, alignment);
            for (&(field, kind), query_cell) in self.fields.iter().zip(query_cells) {
                let start = rows.text.len();
                match field {
                    Field::Hsp(field) if kind == Kind::Real => {
                        rows.cells.push(Value::Real(cells.real(field)));
                        continue;
                    }
                    Field::Hsp(field) => cells.write(field, &mut rows.text),
                    _ if row > 0 => {
                        let above = rows.cells.len() - self.fields.len();
                        rows.cells.push(rows.cells[above].clone());
                        continue;
                    }
                    // A table has no title for the sequences of a file, or for an empty one.
                    Field::Subject(SubjectField::Title) => {
                        rows.text += &subject.deflines[0].title;
                    }
                    Field::Subject(field) => {
                        subject_cells::write(view, subject, field, &mut rows.text)?;
                    }
                    _ => rows.text += query_cell,
                }
                rows.push_text(start, field, kind);
            }
        }
        Ok(())
    }
}
