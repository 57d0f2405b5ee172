//! Runs a search of any kind into rows of values, with any of the fields of a table.

use super::report::Destination;
use super::run::{Search, Summary};
use crate::settings::{Scope, Settings};
use karlin_core::{Error, Result};
use karlin_report::{Format, RowReader, Rows, Table};
use karlin_search::QueryResult;

/// Results wait until they have this many HSPs or queries, so that threads can share them.
const BATCH: usize = 2048;

impl Search {
    /// Runs the search, and hands `sink` the fields of `table` for each HSP. The plot and the PSSMs
    /// are written as they are beside a report. A query that passes a limit on repeats is a warning.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// use karlin::{Database, Settings, Table, Value, Watch};
    ///
    /// let database = Database::open("examples/protein_subjects.fa")?;
    /// let queries = Some("examples/protein_queries.fa".into());
    /// let search = database.request(queries, Settings::default())?.prepare(&Watch::default())?;
    /// let mut found = Vec::new();
    /// search.rows(&Table::new(6, ["saccver", "ppos"].into_iter())?, |rows| {
    ///     found.extend(rows);
    ///     Ok(())
    /// })?;
    /// assert_eq!(found[0].cells().next(), Some(Value::Text("tr|E8QGB4|E8QGB4_HELP7")));
    /// # Ok::<(), karlin::Error>(())
    /// ```
    pub fn rows(
        self,
        table: &Table,
        sink: impl FnMut(Vec<Rows>) -> Result<()> + Send,
    ) -> Result<Summary> {
        self.settings.check_no_report()?;
        let as_table = Settings {
            outfmt: Some(Format::Table(table.clone())),
            ..Settings::default()
        };
        let watch = self.watch.clone();
        as_table.report_notes().iter().for_each(|it| watch.warn(it));
        let summary = self.start(|search, queries| {
            search.write(queries, |origin, _| {
                Ok(RowSink {
                    reader: RowReader::new(table, origin, &search.database.sequences)?,
                    sink,
                    waiting: Vec::new(),
                    size: 0,
                })
            })
        })?;
        summary.refusals.iter().for_each(|text| watch.warn(text));
        Ok(summary)
    }
}

impl Settings {
    fn check_no_report(&self) -> Result<()> {
        let mut of_report = self.given().filter(|one| match one.name {
            "shard" | "show_domain_hits" => true,
            "plot" => false,
            _ => one.heading == "Output" && one.scope == Scope::Request,
        });
        of_report.next().map_or(Ok(()), |one| {
            Err(Error::input(format!(
                "-{} is for a report, not for hits as values: ask for a report, or choose fields",
                one.name
            )))
        })
    }
}

struct RowSink<'a, F> {
    reader: RowReader<'a>,
    sink: F,
    waiting: Vec<QueryResult>,
    size: usize,
}

impl<F: FnMut(Vec<Rows>) -> Result<()>> Destination for RowSink<'_, F> {
    fn add(&mut self, result: QueryResult) -> Result<()> {
        self.size += 1 + result.hits.iter().map(|hit| hit.hsps.len()).sum::<usize>();
        self.waiting.push(result);
        match self.size >= BATCH {
            true => self.flush(),
            false => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        self.size = 0;
        (self.sink)(self.reader.read(std::mem::take(&mut self.waiting))?)
    }

    fn finish(mut self) -> Result<()> {
        self.flush()
    }
}
