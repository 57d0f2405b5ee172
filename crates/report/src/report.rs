//! Writes a report query by query, in any format. Formatting can cost as much as a fast search, so
//! results are gathered in batches that threads format side by side, and are written in order.

use crate::asn1::ArchivedSearch;
use crate::content::{Context, Findings, Gatherer, Layout, Needs, Origin, Query, subject_ids};
use crate::format::Format;
use crate::writer::Writer;
use karlin_core::output::Output;
use karlin_core::{Error, Result};
use karlin_db::Database;
use karlin_search::{QueryResult, Round};
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Results wait until they hold about this many letters, so that threads can share them.
const BATCH_LETTERS: usize = 4 << 20;
/// Each query and each HSP counts as this many letters more, for its fixed cost.
const OVERHEAD_LETTERS: usize = 200;

pub struct Report {
    writer: Box<dyn Writer>,
    needs: Needs,
    context: Context,
    output: Output,
    path: PathBuf,
    inputs: Vec<PathBuf>,
    queries: usize,
    /// The names of the queries' own files, in a format that has those.
    files: Vec<String>,
}

/// A report that is written while the search runs.
pub struct LiveReport<'a> {
    report: Report,
    gatherer: Gatherer<'a>,
    batch: Vec<QueryResult>,
    letters: usize,
}

impl Report {
    /// Starts a report at `path`, which may be `-` but none of `inputs`.
    pub fn create(
        format: Format,
        layout: Layout,
        origin: Origin,
        path: &Path,
        inputs: Vec<PathBuf>,
    ) -> Result<Self> {
        Self::start(format, layout, origin, None, path, inputs)
    }

    fn start(
        format: Format,
        layout: Layout,
        origin: Origin,
        database: Option<&Database>,
        path: &Path,
        mut inputs: Vec<PathBuf>,
    ) -> Result<Self> {
        format.check(&origin.options, path)?;
        let mut writer = format.writer();
        writer.prepare(&origin, database, path, &mut inputs)?;
        let needs = writer.needs();
        let context = Context::new(origin, layout, needs)?;
        let opening = writer.opening(&context);
        let mut report = Self {
            writer,
            needs,
            context,
            output: create_output(path, &inputs)?,
            path: path.into(),
            inputs,
            queries: 0,
            files: Vec::new(),
        };
        write_to(&mut report.output, &opening)?;
        Ok(report)
    }

    pub fn add(&mut self, findings: Findings) -> Result<()> {
        if self.leaves_out(findings.round.as_ref()) {
            return Ok(());
        }
        match self.needs.each_occurrence {
            true => (findings.into_lists(&self.context).into_iter())
                .try_for_each(|list| self.add_part(list)),
            false => self.add_part(findings),
        }
    }

    fn add_part(&mut self, findings: Findings) -> Result<()> {
        let query = Query::new(&self.context, self.queries + 1, findings);
        let part = match self.needs.holds_queries {
            true => self.writer.hold(query),
            false => self.writer.bytes(query)?,
        };
        self.append(&part)
    }

    fn release(&mut self, is_last: bool) -> Result<()> {
        write_to(
            &mut self.output,
            &self.writer.release(&self.context, is_last),
        )
    }

    pub fn finish(mut self) -> Result<()> {
        self.release(true)?;
        let (context, queries) = (&self.context, self.queries);
        let closing = self.writer.closing(context, queries, &self.files);
        write_to(&mut self.output, &closing)?;
        self.writer.finish()?;
        self.output.finish()
    }

    fn leaves_out(&self, round: Option<&Round>) -> bool {
        self.needs.last_round && round.is_some_and(|round| round.has_next)
    }

    /// The extension of the latest query's own file, if it gets one.
    fn own_extension(&self) -> Result<Option<String>> {
        if !self.needs.own_file || self.queries == 1 {
            return Ok(self.writer.file_extension().map(String::from));
        }
        if self.path == Path::new("-") || karlin_core::os::is_device(&self.path) {
            return Err(Error::input(
                "each query's alignment needs a file of its own: give one query, or name a file \
                 such as hits.afa, and the second query goes to hits_2.afa",
            ));
        }
        let extension = self.path.extension().unwrap_or("afa".as_ref());
        Ok(Some(extension.display().to_string()))
    }

    fn append(&mut self, text: &[u8]) -> Result<()> {
        self.queries += 1;
        let Some(extension) = &self.own_extension()? else {
            return write_to(&mut self.output, text);
        };
        // The second query of `hits.json` or `hits` goes to `hits_2.json`.
        let stem = match self.path.extension() {
            Some(own) if own.eq_ignore_ascii_case(extension) => self.path.file_stem(),
            _ => self.path.file_name(),
        };
        let (stem, number) = (stem.unwrap_or_default().display(), self.queries);
        let name = format!("{stem}_{number}.{extension}");
        let mut file = create_output(&self.path.with_file_name(&name), &self.inputs)?;
        self.files.push(name);
        write_to(&mut file, text)?;
        file.finish()
    }
}

pub(crate) fn create_output(path: &Path, inputs: &[PathBuf]) -> Result<Output> {
    Output::create(path, &Vec::from_iter(inputs.iter().map(PathBuf::as_path)))
}

pub(crate) fn write_to(output: &mut Output, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let written = output.write_all(text.as_ref());
    written.map_err(|cause| Error::output(cause.to_string()))
}

impl<'a> LiveReport<'a> {
    /// As [`Report::create`], for results of a search of `database`.
    pub fn create(
        format: Format,
        layout: Layout,
        mut origin: Origin,
        database: &'a Database,
        path: &Path,
        inputs: Vec<PathBuf>,
    ) -> Result<Self> {
        let needs = format.writer().needs();
        if needs.subject_ids && origin.is_file() {
            origin.subject_ids = subject_ids(&origin, database)?;
        }
        let mut gatherer = Gatherer::new(&origin, database)?;
        gatherer.flank = needs.flank;
        Ok(Self {
            gatherer,
            report: Report::start(format, layout, origin, Some(database), path, inputs)?,
            batch: Vec::new(),
            letters: 0,
        })
    }

    /// Gives it the database of the results whose round [is of domains](Round::is_of_domains).
    pub fn with_domains(mut self, database: Option<&'a Database>) -> Self {
        self.gatherer.domains = database;
        self
    }

    pub fn add(&mut self, result: QueryResult) -> Result<()> {
        if self.report.leaves_out(result.round.as_ref()) {
            return Ok(());
        }
        let flanks = 2 * self.gatherer.flank.unwrap_or(0).min(BATCH_LETTERS);
        let hsps = result.hits.iter().flat_map(|hit| &hit.hsps);
        let aligned: usize = hsps
            .map(|hsp| hsp.query.length() + flanks + OVERHEAD_LETTERS)
            .sum();
        self.letters += aligned + result.query.residues.len() + OVERHEAD_LETTERS;
        self.batch.push(result);
        match self.letters >= BATCH_LETTERS || rayon::current_num_threads() == 1 {
            true => self.write_batch(),
            false => Ok(()),
        }
    }

    /// As [`Self::add`], for the results of one of NCBI's archives.
    pub fn add_archived(&mut self, search: &ArchivedSearch, result: QueryResult) -> Result<()> {
        let mut findings = self.gatherer.findings(result)?;
        search.hide_titles(&mut findings.subjects);
        self.report.add(findings)
    }

    /// Writes out all that has been added, for a reader that waits for it.
    pub fn flush(&mut self) -> Result<()> {
        self.write_batch()?;
        self.report.release(false)?;
        let flushed = self.report.output.flush();
        flushed.map_err(|cause| Error::output(cause.to_string()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_batch()?;
        self.report.finish()
    }

    fn write_batch(&mut self) -> Result<()> {
        self.letters = 0;
        // After a search by pattern, a query's number in the report depends on those before it.
        if self.report.needs.holds_queries || self.report.context.origin.options.pattern.is_some() {
            let results = self.batch.par_drain(..);
            let findings: Vec<_> = results.map(|one| self.gatherer.findings(one)).collect();
            return (findings.into_iter()).try_for_each(|one| self.report.add(one?));
        }
        let (writer, context) = (&*self.report.writer, &self.report.context);
        let first = self.report.queries + 1;
        let results = self.batch.par_drain(..).enumerate();
        let texts = results.map(|(index, result)| {
            let findings = self.gatherer.findings(result)?;
            writer.bytes(Query::new(context, first + index, findings))
        });
        let mut texts = texts.collect::<Vec<_>>().into_iter();
        texts.try_for_each(|text| self.report.append(&text?))
    }
}
