//! Joins the partial results of shards into those of one search.

use super::file::Archive;
use crate::content::{Findings, Origin, refilter};
use karlin_core::{Error, Result};
use karlin_search::{Options, Shard, filter};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// Partial results: all the shards of one set of queries, in any order, and then those of the
/// next set.
pub struct Shards<'a> {
    paths: &'a [PathBuf],
    count: u32,
    /// The origin that one search of the whole database would have.
    pub origin: Origin,
}

fn open(path: &Path) -> Result<(Shard, Origin, Archive)> {
    let (mut origin, archive) = Archive::open_part(path)?;
    let Some(shard) = origin.shard.take().filter(|shard| shard.count > 0) else {
        return Err(archive.fault("is a whole search, not the result of -shard"));
    };
    Ok((shard, origin, archive))
}

impl<'a> Shards<'a> {
    /// Checks that the files belong together, and that none is missing.
    pub fn open(paths: &'a [PathBuf]) -> Result<Self> {
        let first = paths
            .first()
            .ok_or_else(|| Error::input("there is no file to merge"))?;
        let (Shard { count, .. }, origin, _) = open(first)?;
        let shards = Self {
            paths,
            count,
            origin,
        };
        for set in shards.sets() {
            shards.open_set(set)?;
        }
        Ok(shards)
    }

    /// Hands over each query's findings, in order.
    pub fn merge(&self, mut sink: impl FnMut(Findings) -> Result<()>) -> Result<()> {
        let mut seen = HashMap::new();
        for set in self.sets() {
            let (mut archives, mut queries) = (self.open_set(set)?, DefaultHasher::new());
            while let Some(mut findings) = next_query(&set[0], &mut archives)? {
                (&findings.title, &findings.residues).hash(&mut queries);
                rank(&self.origin.options, &mut findings);
                sink(findings)?;
            }
            let is_empty = queries.finish() == DefaultHasher::new().finish();
            if let Some(earlier) = seen.insert(queries.finish(), &set[0]).filter(|_| !is_empty) {
                let (path, earlier) = (set[0].display(), earlier.display());
                return Err(Error::input(format!(
                    "{path} repeats the queries of {earlier}"
                )));
            }
        }
        Ok(())
    }

    fn sets(&self) -> impl Iterator<Item = &'a [PathBuf]> + use<'a> {
        self.paths.chunks(self.count as usize)
    }

    fn open_set(&self, set: &[PathBuf]) -> Result<Vec<Archive>> {
        let (mut archives, mut seen) = (Vec::new(), HashMap::new());
        let options = &self.origin.options;
        for path in set {
            let (shard, mut origin, archive) = open(path)?;
            origin.command_line.clone_from(&self.origin.command_line);
            let name = path.display();
            let differences = [
                (shard.count != self.count, "has another number of shards"),
                (origin.options != *options, "was searched with other flags"),
                (origin != self.origin, "is from another database"),
            ];
            if let Some((_, difference)) = differences.iter().find(|(differs, _)| *differs) {
                let first = self.paths[0].display();
                return Err(archive.fault(&format!("{difference} than {first}")));
            }
            if let Some(earlier) = seen.insert(shard.number, path.display()) {
                return Err(Error::input(format!(
                    "shard {shard} is repeated: {earlier} and {name}"
                )));
            }
            archives.push(archive);
        }
        match (1..=self.count).find(|number| !seen.contains_key(number)) {
            Some(number) => {
                let (count, first) = (self.count, set[0].display());
                Err(Error::input(format!(
                    "shard {number}/{count} is missing beside {first}"
                )))
            }
            None => Ok(archives),
        }
    }
}

/// The next query, with the subjects of every shard.
fn next_query(first: &Path, archives: &mut [Archive]) -> Result<Option<Findings>> {
    let mut whole = archives[0].next_findings()?;
    for archive in &mut archives[1..] {
        match (&mut whole, archive.next_findings()?) {
            (None, None) => {}
            (Some(whole), Some(part))
                if (&whole.title, &whole.residues) == (&part.title, &part.residues) =>
            {
                whole.subjects.extend(part.subjects);
                whole.candidates.extend(part.candidates);
            }
            _ => {
                return Err(archive.fault(&format!("has other queries than {}", first.display())));
            }
        }
    }
    Ok(whole)
}

/// Puts the subjects through the filters that need to see them all.
fn rank(options: &Options, findings: &mut Findings) {
    let length = findings.residues.len();
    let mut candidates = std::mem::take(&mut findings.candidates);
    refilter(&mut findings.subjects, |hits| {
        karlin_search::keep_candidates(options, length, &mut candidates, hits);
        filter::across_subjects(options, length, hits);
    });
}
