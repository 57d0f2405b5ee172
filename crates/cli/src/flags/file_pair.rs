//! The two sequence files of a command that works on either molecule.

use super::{Chosen, SchemeFlags};
use crate::Call;
use karlin_core::input::{Gauge, Reader, Source, display_name};
use karlin_core::{Error, Record, Result};
use std::path::Path;

/// At least one record.
pub struct Records {
    first: Option<Record>,
    rest: Reader,
}

impl Records {
    pub fn gauge(&self) -> Gauge {
        self.rest.gauge()
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.first.take().map(Ok).or_else(|| self.rest.next())
    }
}

/// Chooses the molecule and the scheme from the flags and the files, and opens the files.
pub fn open_pair(
    paths: [&Path; 2],
    scheme: &SchemeFlags,
    forced: bool,
    call: &Call,
) -> Result<(Chosen, [Records; 2])> {
    if paths == [Path::new("-"); 2] {
        return Err(Error::input(
            "only one of the two files can be standard input",
        ));
    }
    let (first, second) = (Source::open(paths[0])?, Source::open(paths[1])?);
    let evident = first.evident_molecule().or(second.evident_molecule());
    // Short sequences leave doubt, and pass for DNA only if both look like it.
    let agreed =
        Some(first.likely_molecule()).filter(|&molecule| molecule == second.likely_molecule());
    let chosen = scheme.resolve(evident.or(agreed))?;
    let records = |source: Source, path: &Path| {
        let mut reader = source.read(chosen.molecule, forced)?;
        reader
            .warning()
            .into_iter()
            .for_each(|text| call.warn(text));
        let empty = || Error::input(format!("{} has no sequences", display_name(path)));
        let first = Some(reader.next().ok_or_else(empty)??);
        Ok::<_, Error>(Records {
            first,
            rest: reader,
        })
    };
    let files = [records(first, paths[0])?, records(second, paths[1])?];
    Ok((chosen, files))
}
