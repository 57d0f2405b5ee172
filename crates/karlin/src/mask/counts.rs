//! The files of counts that WindowMasker works by: making them, converting them and using them.

use super::window::{Counting, CountsFormat, Genome, Limit, Scoring, UnitCounts, WindowMasker};
use super::{Dust, Sequences};
use crate::output::{Output, create};
use crate::watch::Watch;
use karlin_core::{Molecule, Result};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A shorter sequence that comes twice hardly moves the counts.
const SHORTEST_DUPLICATE: usize = 10_000;

/// Masks repeats by a file of counts.
#[derive(Clone, Debug)]
pub struct Repeats {
    pub counts: PathBuf,
    pub scoring: Scoring,
    /// Also masks what DUST finds.
    pub dust: Option<Dust>,
}

impl Repeats {
    pub(super) fn masker(&self, watch: &Watch) -> Result<WindowMasker> {
        let counts = UnitCounts::read(&self.counts)?;
        let (asked, stored) = (self.scoring.thresholds.low, counts.thresholds().low);
        if matches!(asked, Some(Limit::Count(low)) if low < stored) {
            let file = self.counts.display();
            watch.warn(format_args!(
                "-t_low is raised to {stored}, the t_low of {file}"
            ));
        }
        WindowMasker::new(&counts, &self.scoring)
    }
}

/// Where and how counts are written.
#[derive(Clone, Debug)]
pub struct CountsFile {
    /// `-` is standard output.
    pub path: PathBuf,
    pub format: CountsFormat,
    /// A line of text to store, in place of any that the counts have.
    pub note: Option<String>,
}

impl CountsFile {
    /// Writes the counts of another file, as `windowmasker -convert` does.
    pub fn convert_from(&self, input: &Path) -> Result<()> {
        let output = create(&self.path, &[input])?;
        self.fill(output, UnitCounts::read(input)?)
    }

    fn fill(&self, mut output: Output, mut counts: UnitCounts) -> Result<()> {
        counts.note = self.note.clone().unwrap_or(counts.note);
        counts.write(self.format, &mut output)?;
        output.finish()
    }
}

/// Counts the units of a genome, as `windowmasker -mk_counts` does, on the current rayon pool.
#[derive(Clone, Debug)]
pub struct CountRequest {
    pub sequences: Sequences,
    /// The file that listed the sequences' files, if one did. The counts must not replace it.
    pub list: Option<PathBuf>,
    pub counting: Counting,
    /// Warns of each long sequence that is a copy of an earlier one, and so would look like a repeat.
    pub checks_duplicates: bool,
}

impl CountRequest {
    pub fn write(&self, file: &CountsFile, watch: &Watch) -> Result<()> {
        self.counting.check()?;
        let opened = self.sequences.open(Molecule::Dna)?;
        let mut inputs = opened.files();
        inputs.extend(self.list.clone());
        let output = create(&file.path, &inputs)?;
        let (mut genome, mut seen) = (Genome::default(), HashMap::new());
        opened.read(watch, &mut |one| {
            genome.add(&one.residues);
            if self.checks_duplicates && one.residues.len() >= SHORTEST_DUPLICATE {
                let digest = (one.residues.len(), crc32fast::hash(&one.residues));
                if let Some(earlier) = seen.insert(digest, one.header.clone()) {
                    watch.warn(format_args!("'{}' is a copy of '{earlier}'", one.header));
                }
            }
            Ok(())
        })?;
        file.fill(output, genome.count(&self.counting)?)
    }
}
