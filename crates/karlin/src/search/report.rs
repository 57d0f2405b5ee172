//! Runs a search into its files: the report, the dot plot, the PSSMs, the family's alignment and
//! the search strategy.
//!
//! All of them are opened before the search starts, so that a bad path costs no time.

use super::pssm_files::PssmFiles;
use super::run::{Event, Queries, Search, Summary};
use crate::output::write_all;
use crate::scoring::matrix_file;
use karlin_core::{Error, Result};
use karlin_report::plot::DotPlot;
use karlin_report::{Format, Layout, LiveReport, Origin};
use karlin_search::QueryResult;
use std::path::PathBuf;

/// Takes the results of a search, in their order.
pub(super) trait Destination {
    fn add(&mut self, result: QueryResult) -> Result<()>;
    /// Passes on all that has been added, for a reader that waits for it.
    fn flush(&mut self) -> Result<()>;
    fn finish(self) -> Result<()>;
}

impl Destination for LiveReport<'_> {
    fn add(&mut self, result: QueryResult) -> Result<()> {
        LiveReport::add(self, result)
    }

    fn flush(&mut self) -> Result<()> {
        LiveReport::flush(self)
    }

    fn finish(self) -> Result<()> {
        LiveReport::finish(self)
    }
}

impl Search {
    /// Runs the search and writes what the settings ask for. Some formats quote `command_line`.
    ///
    /// A query that passes a limit on repeats makes this an error, but only after the report has
    /// been finished with the other queries' hits.
    pub fn write_report(self, command_line: String) -> Result<Summary> {
        let watch = self.watch.clone();
        let summary = self.start(|search, queries| {
            search.write(queries, |mut origin, inputs| {
                let (settings, sequences) = (&search.settings, search.database.sequences());
                let (format, layout) = (settings.format(), search.layout.clone());
                origin.command_line = command_line;
                let domains = (search.domains.as_ref()).map(|one| one.database.sequences());
                LiveReport::create(format, layout, origin, sequences, settings.out(), inputs)
                    .map(|report| report.with_domains(domains))
            })
        })?;
        let Some((last, others)) = summary.refusals.split_last() else {
            return Ok(summary);
        };
        others.iter().for_each(|text| watch.warn(text));
        Err(Error::input(last))
    }

    /// Runs the search into what `open` makes, which is told the files that it must not replace,
    /// and into the other files that the settings name.
    pub(super) fn write<D: Destination>(
        &self,
        mut queries: Queries,
        open: impl FnOnce(Origin, Vec<PathBuf>) -> Result<D>,
    ) -> Result<Summary> {
        let (settings, sequences) = (&self.settings, &*self.database.sequences);
        let origin = self.origin()?;
        let mut inputs = [&self.database.files[..], &self.query_files].concat();
        inputs.extend((self.domains.iter()).flat_map(|one| one.database.files.clone()));
        inputs.extend(matrix_file(&self.plan.options().matrix));
        inputs.extend(
            self.plan
                .options()
                .window_masker_db
                .iter()
                .map(PathBuf::from),
        );
        inputs.extend(settings.import_search_strategy.clone());
        let pattern = self.plan.options().pattern.as_ref();
        inputs.extend(pattern.and_then(|one| one.file()).map(PathBuf::from));

        let mut taken = inputs.clone();
        taken.push(settings.out().into());
        let plot = settings.plot.as_ref().map(|plot| plot.create(&taken));
        let mut plot = plot
            .transpose()?
            .map(|file| (file, DotPlot::new(&origin, sequences)));
        taken.extend(settings.plot.iter().map(|plot| plot.path()));
        let mut family = None;
        if let Some(path) = &settings.out_msa {
            let layout = Layout::whole(Format::Msa.usual_line_length());
            let (origin, others) = (origin.clone(), taken.clone());
            family = Some(LiveReport::create(
                Format::Msa,
                layout,
                origin,
                sequences,
                path,
                others,
            )?);
            taken.push(path.clone());
        }
        let mut pssms = PssmFiles::new(settings, &self.plan, taken.clone())?;
        let (out, mut report) = (settings.out(), open(origin.clone(), inputs)?);
        if let Some(path) = &settings.export_search_strategy {
            taken.extend(
                settings
                    .out_pssm
                    .iter()
                    .chain(&settings.out_ascii_pssm)
                    .cloned(),
            );
            self.export_strategy(path, &origin, &mut queries, &taken)?;
        }

        let summary = self.drive(queries, &mut |event| match event {
            // The report would say that it has no hits.
            Event::Result(result) if result.refusal.is_some() => Ok(()),
            Event::Result(result) => {
                plot.iter_mut().for_each(|(_, dots)| dots.add(&result));
                if let Some(family) = &mut family {
                    family.add(settings.rounds().included(&result))?;
                }
                self.watch.writing(out, || report.add(result))
            }
            Event::Pssm(pssm) => pssms.add(pssm),
            Event::Pause => self.watch.writing(out, || report.flush()),
        })?;
        // A merge would take a refused query for one without hits, so such a shard is not kept.
        if settings.shard.is_none() || summary.refusals.is_empty() {
            self.watch.writing(out, || report.finish())?;
        }
        family.map_or(Ok(()), LiveReport::finish)?;
        if let Some((file, dots)) = plot {
            write_all(file, &dots.svg()?)?;
        }
        pssms.finish(summary.queries, &self.watch)?;
        Ok(summary)
    }
}
