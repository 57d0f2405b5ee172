//! What an output format implements. A report is an opening, one part for each query and a closing,
//! so it can be written while the search runs.

use crate::content::{Context, Needs, Origin, Query, SUBJECTS_PER_TASK, Subject};
use karlin_core::Result;
use karlin_db::Database;
use karlin_search::Program;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

pub trait Writer: Send + Sync {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Refuses a program whose results the format cannot show.
    fn check(&self, _: Program) -> Result<()> {
        Ok(())
    }

    /// For a format that gives each query a file of its own, the extension of those files.
    fn file_extension(&self) -> Option<&'static str> {
        None
    }

    /// Reads and opens the format's further files before the report starts, and adds them to the
    /// `inputs` that `out` must not replace. Stored results have no database.
    fn prepare(
        &mut self,
        _: &Origin,
        _: Option<&Database>,
        _out: &Path,
        _inputs: &mut Vec<PathBuf>,
    ) -> Result<()> {
        Ok(())
    }

    /// Writes the format's further files, once every query has been written.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn opening(&self, _: &Context) -> String {
        String::new()
    }

    /// Appends one query's part. Threads call this in any order.
    fn write(&self, _: Query, _out: &mut String) -> Result<()> {
        Ok(())
    }

    /// One query's part. A format that need not be text implements this in place of `write`.
    fn bytes(&self, query: Query) -> Result<Vec<u8>> {
        let mut text = String::new();
        self.write(query, &mut text).map(|()| text.into())
    }

    /// Takes the next query in place of `write`, if the format [holds queries](Needs::holds_queries),
    /// and gives what is ready to be written.
    fn hold(&mut self, _: Query) -> Vec<u8> {
        Vec::new()
    }

    /// Gives the part of the queries that are still held.
    fn release(&mut self, _: &Context, _is_last: bool) -> Vec<u8> {
        Vec::new()
    }

    /// `files` are the names of the queries' own files, if they have any.
    fn closing(&self, _: &Context, _queries: usize, _files: &[String]) -> String {
        String::new()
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
