//! The columns of an alignment, as runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Column {
    /// A query letter over a subject letter, equal or not.
    Pair,
    /// A query letter against a gap.
    QueryOnly,
    /// A subject letter against a gap.
    SubjectOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub column: Column,
    pub length: u32,
}

/// An alignment's columns from left to right. No run is empty, and neighbours differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path(Vec<Run>);

impl Path {
    pub fn ungapped(length: usize) -> Self {
        let mut path = Self::default();
        path.push(Column::Pair, length);
        path
    }

    pub fn push(&mut self, column: Column, length: usize) {
        let length = length as u32;
        match self.0.last_mut() {
            _ if length == 0 => {}
            Some(last) if last.column == column => last.length += length,
            _ => self.0.push(Run { column, length }),
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn reverse(&mut self) {
        self.0.reverse();
    }

    /// The same alignment with query and subject exchanged.
    pub fn exchanged(mut self) -> Self {
        for run in &mut self.0 {
            run.column = match run.column {
                Column::Pair => Column::Pair,
                Column::QueryOnly => Column::SubjectOnly,
                Column::SubjectOnly => Column::QueryOnly,
            };
        }
        self
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> + '_ {
        let repeat = |run: &Run| std::iter::repeat_n(run.column, run.length as usize);
        self.0.iter().flat_map(repeat)
    }

    /// The two rows of text, from the letters that the path spans.
    pub fn rows(&self, query: &[u8], subject: &[u8]) -> (String, String) {
        let row = |letters: &[u8], gap: Column| {
            let mut letters = letters.iter().map(|&letter| char::from(letter));
            let letter = |column| {
                if column == gap {
                    Some('-')
                } else {
                    letters.next()
                }
            };
            self.columns().map_while(letter).collect()
        };
        (
            row(query, Column::SubjectOnly),
            row(subject, Column::QueryOnly),
        )
    }

    /// The number of columns.
    pub fn length(&self) -> usize {
        self.0.iter().map(|run| run.length as usize).sum()
    }

    /// Each gap-free piece, as its offsets from the start in query and subject, and its length.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, usize, usize)> + '_ {
        let (mut query, mut subject) = (0, 0);
        self.0.iter().filter_map(move |run| {
            let piece = (query, subject, run.length as usize);
            if run.column != Column::SubjectOnly {
                query += piece.2;
            }
            if run.column != Column::QueryOnly {
                subject += piece.2;
            }
            (run.column == Column::Pair).then_some(piece)
        })
    }
}

impl Extend<Run> for Path {
    fn extend<I: IntoIterator<Item = Run>>(&mut self, runs: I) {
        for run in runs {
            self.push(run.column, run.length as usize);
        }
    }
}
