//! The files of counts that WindowMasker works by: making them, converting them and using them.

use super::window::{
    Counting, CountsFormat, Genome, Limit, Scoring, Thresholds, UnitCounts, WindowMasker,
};
use super::{Dust, Sequences};
use crate::output::{Output, create};
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A shorter sequence that comes twice hardly moves the counts.
const SHORTEST_DUPLICATE: usize = 10_000;

/// The thresholds as the flags of `windowmasker` give them: by count, or by percentile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub counts: Thresholds<Option<u32>>,
    pub percentiles: Thresholds<Option<f64>>,
}

impl Limits {
    /// The usual way to count, with these thresholds.
    pub fn counting(&self) -> Result<Counting> {
        let (
            Self {
                counts,
                percentiles,
            },
            usual,
        ) = (self, Counting::default());
        if counts.extend.or(counts.mask).is_some() {
            return Err(Error::input("-t_extend and -t_thres are for masking"));
        }
        let stored = |flag: &str, count: Option<u32>| {
            let fault = |_| Error::input(format!("-{flag}: units are counted up to {}", u16::MAX));
            count.map(u16::try_from).transpose().map_err(fault)
        };
        Ok(Counting {
            percentiles: Thresholds {
                low: percentiles.low.unwrap_or(usual.percentiles.low),
                extend: percentiles.extend.unwrap_or(usual.percentiles.extend),
                mask: percentiles.mask.unwrap_or(usual.percentiles.mask),
                high: percentiles.high.unwrap_or(usual.percentiles.high),
            },
            least: stored("t_low", counts.low)?,
            most: stored("t_high", counts.high)?,
            ..usual
        })
    }

    /// The thresholds that replace the stored ones in masking.
    pub fn for_masking(&self) -> Result<Thresholds<Option<Limit>>> {
        let Self {
            counts,
            percentiles,
        } = self;
        let limit = |flag: &str, count: Option<u32>, percent: Option<f64>| match (count, percent) {
            (Some(_), Some(_)) => Err(Error::input(format!(
                "-{flag} cannot be used with -{flag}_pct"
            ))),
            _ => Ok(count.map(Limit::Count).or(percent.map(Limit::Percentile))),
        };
        Ok(Thresholds {
            low: limit("t_low", counts.low, percentiles.low)?,
            extend: limit("t_extend", counts.extend, percentiles.extend)?,
            mask: limit("t_thres", counts.mask, percentiles.mask)?,
            high: limit("t_high", counts.high, percentiles.high)?,
        })
    }

    /// Reads the value of a flag such as `-t_low_pct`.
    pub fn percentile(text: &str) -> Result<f64, &'static str> {
        let number = text.parse().ok().filter(|one| (0.0..=100.0).contains(one));
        number.ok_or("give a number from 0 to 100")
    }
}

/// Masks repeats by a file of counts.
#[derive(Clone, Debug)]
pub struct Repeats {
    pub counts: PathBuf,
    pub scoring: Scoring,
    /// Also masks what DUST finds.
    pub dust: Option<Dust>,
}

impl Repeats {
    /// What the flags `-dust` and `-dust_level` ask for.
    pub fn dust_of(is_wanted: bool, level: Option<usize>) -> Result<Option<Dust>> {
        let mut dust = is_wanted.then(Dust::default);
        if let Some(level) = level {
            let missing = Error::input("-dust_level needs -dust true");
            dust.as_mut().ok_or(missing)?.level = level;
        }
        Ok(dust)
    }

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
    /// What the flags `-out`, `-sformat`, `-smem` and `-meta` ask for.
    pub fn new(
        path: PathBuf,
        mut format: CountsFormat,
        table_bytes: Option<u64>,
        note: Option<String>,
    ) -> Result<Self> {
        if table_bytes.is_some() && format.table_bytes.is_none() {
            return Err(Error::input("-smem needs -sformat oascii or obinary"));
        }
        format.table_bytes = table_bytes.or(format.table_bytes);
        let note = note.filter(|note| !note.is_empty());
        Ok(Self { path, format, note })
    }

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
