//! Writes reports of results that were stored: an archive, or the shards of one search.

use super::ncbi_archive;
use crate::settings::Settings;
use crate::threads::with_threads;
use karlin_core::input::{display_name, open_text};
use karlin_core::{Error, Result};
use karlin_report::{Archive, NcbiArchive, Origin, Report, Shards};
use std::path::{Path, PathBuf};

/// Writes an archive (`outfmt` 11 or `archive`) in the format that the settings of the output ask for.
pub fn reformat(archive: &Path, settings: &Settings) -> Result<()> {
    check(settings)?;
    with_threads(settings.num_threads, || {
        let (name, mut text) = (display_name(archive), open_text(archive)?);
        if text.fill_buf().is_ok_and(NcbiArchive::starts) {
            return ncbi_archive::reformat(archive, NcbiArchive::new(name, text), settings);
        }
        let (origin, mut stored) = Archive::read(name, text)?;
        let mut report = start(origin, vec![archive.into()], settings)?;
        while let Some(findings) = stored.next_findings()? {
            report.add(findings)?;
        }
        report.finish()
    })
}

/// Joins every shard of one set of queries, in any order, and then those of each further set.
pub fn merge(files: &[PathBuf], settings: &Settings) -> Result<()> {
    check(settings)?;
    with_threads(settings.num_threads, || {
        let shards = Shards::open(files)?;
        let mut report = start(shards.origin.clone(), files.into(), settings)?;
        shards.merge(|findings| report.add(findings))?;
        report.finish()
    })
}

fn check(settings: &Settings) -> Result<()> {
    let mut given = settings.given();
    match given.find(|one| !one.shapes_report() && one.name != "num_threads") {
        Some(one) => Err(Error::input(format!(
            "-{} does not apply to stored results",
            one.name
        ))),
        None => settings.check(),
    }
}

fn start(mut origin: Origin, inputs: Vec<PathBuf>, settings: &Settings) -> Result<Report> {
    origin.parse_deflines |= settings.parse_deflines;
    settings.format().check_stored(origin.options.program())?;
    let layout = settings.layout(origin.options.max_subjects);
    Report::create(settings.format(), layout, origin, settings.out(), inputs)
}
