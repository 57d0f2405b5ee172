//! Counts the units of a genome, and takes the thresholds from their histogram.
//!
//! The genome is held at two bits a base. Each thread reads all of it and counts one range of the
//! units, so no counter is shared, and a table that is too large is simply made in more ranges.

use super::unit::{LONGEST_UNIT, Strands, reverse_complement, unambiguous, unit_count};
use super::{Thresholds, UnitCounts};
use crate::{Error, Result};
use rayon::prelude::*;
use std::ops::Range;

/// The histogram in NCBI's files ends here, so no threshold is higher.
const LAST_BIN: usize = 500;
/// Units are worked out this many at a time, so that their cache misses can then overlap.
const CHUNK: usize = 4096;
/// With more threads than this, reading the genome in each would cost more than it saves.
const MOST_THREADS: usize = 8;

/// How units are counted.
#[derive(Clone, Copy, Debug)]
pub struct Counting {
    /// The bases in a unit. By default, the fewest with which a unit occurs under 5 times on average.
    pub unit: Option<usize>,
    /// The size that the unit is chosen for, if it is not the genome's own.
    pub genome_size: Option<u64>,
    /// Each threshold is the count that this percentage of the units do not exceed.
    pub percentiles: Thresholds<f64>,
    /// Rarer units are left out. By default, the low threshold.
    pub least: Option<u16>,
    /// Higher counts are cut to this. By default, the high threshold.
    pub most: Option<u16>,
    /// The most bytes for counters at one time.
    pub memory: u64,
}

impl Default for Counting {
    fn default() -> Self {
        Self {
            unit: None,
            genome_size: None,
            percentiles: Thresholds::from_array([90.0, 99.0, 99.5, 99.8]),
            least: None,
            most: None,
            memory: 1536 << 20,
        }
    }
}

impl Counting {
    pub fn check(&self) -> Result<()> {
        if let Some(unit) = self.unit.filter(|unit| !(1..=LONGEST_UNIT).contains(unit)) {
            return Err(Error::input(format!("the unit is {unit}: use 1 to 16")));
        }
        let mut percentiles = self.percentiles.into_array().into_iter();
        match percentiles.find(|percent| !(0.0..=100.0).contains(percent)) {
            Some(odd) => Err(Error::input(format!("a percentile is {odd}: use 0 to 100"))),
            None => Ok(()),
        }
    }
}

/// The sequences to count.
#[derive(Default)]
pub struct Genome {
    /// Four bases in a byte, the first lowest. Each stretch starts a new byte.
    packed: Vec<u8>,
    /// The lengths of the stretches without ambiguous letters.
    stretches: Vec<usize>,
    letters: u64,
}

/// The counts of a range of units. Those that are the greater of their two strands stay at 0.
struct Table {
    first: u32,
    counts: Vec<u16>,
}

impl Genome {
    pub fn add(&mut self, residues: &[u8]) {
        self.letters += residues.len() as u64;
        for (_, bases) in unambiguous(residues).filter(|(_, bases)| !bases.is_empty()) {
            let pack = |four: &[u8]| four.iter().rfold(0, |byte, base| byte << 2 | base);
            let (whole, rest) = bases.as_chunks::<4>();
            self.packed.extend(whole.iter().map(|four| pack(four)));
            self.packed.extend((!rest.is_empty()).then(|| pack(rest)));
            self.stretches.push(bases.len());
        }
    }

    /// Counts on the current rayon pool.
    pub fn count(&self, counting: &Counting) -> Result<UnitCounts> {
        counting.check()?;
        let size = counting.genome_size.unwrap_or(self.letters);
        let fitting = (1..LONGEST_UNIT).find(|&unit| size / unit_count(unit) < 5);
        let unit = counting.unit.or(fitting).unwrap_or(LONGEST_UNIT);
        if self.stretches.iter().all(|&length| length < unit) {
            return Err(Error::input(format!(
                "there is nothing to count: no sequence has {unit} unambiguous bases in a row"
            )));
        }
        let in_memory = (counting.memory / size_of::<u16>() as u64).max(1);
        let passes = split(0..unit_count(unit), unit_count(unit).div_ceil(in_memory));

        let (mut tables, mut histogram) = (Vec::new(), vec![0; LAST_BIN + 1]);
        for pass in &passes {
            tables.clear();
            tables = self.tables(unit, pass.clone());
            let parts: Vec<_> = tables.par_iter().map(|one| one.histogram(unit)).collect();
            for (bin, units) in parts.iter().flat_map(|part| part.iter().enumerate()) {
                histogram[bin] += units;
            }
        }
        let given = Cumulative::new(&histogram, counting.least.unwrap_or(1));
        let wanted = counting.percentiles.into_array();
        let thresholds = Thresholds::from_array(wanted.map(|percent| given.count_at(percent)));
        let least = counting.least.unwrap_or(thresholds.low as u16).max(1);
        let most = counting.most.unwrap_or(thresholds.high as u16).max(1);

        // The last tables are still there. Any others are made again.
        let frequent = |tables: Vec<Table>| -> Vec<Vec<_>> {
            let of_one = |table: Table| table.frequent(least, most);
            tables.into_par_iter().map(of_one).collect()
        };
        let (last, mut parts) = (frequent(tables), Vec::new());
        for pass in &passes[..passes.len() - 1] {
            parts.extend(frequent(self.tables(unit, pass.clone())));
        }
        parts.extend(last);
        let kept = Cumulative::new(&histogram, least);
        Ok(UnitCounts {
            unit,
            counts: parts.into_iter().flatten().collect(),
            thresholds,
            percentiles: Vec::from_iter((0..=LAST_BIN).map(|count| kept.rounded_percent(count))),
            comments: kept.comments(wanted, thresholds.into_array()),
            note: String::new(),
        })
    }

    fn tables(&self, unit: usize, units: Range<u64>) -> Vec<Table> {
        let threads = rayon::current_num_threads().min(MOST_THREADS);
        let ranges = split(units, threads as u64).into_par_iter();
        ranges.map(|range| self.table(unit, range)).collect()
    }

    fn table(&self, unit: usize, units: Range<u64>) -> Table {
        let first = units.start as u32;
        let mut counts = vec![0_u16; (units.end - units.start) as usize];
        let (mut packed, mut found) = (&self.packed[..], [0; CHUNK]);
        for &length in &self.stretches {
            let stretch;
            (stretch, packed) = packed.split_at(length.div_ceil(4));
            let mut strands = Strands::new(unit);
            for (bytes, start) in stretch.chunks(CHUNK / 4).zip((0..).step_by(CHUNK)) {
                for (four, byte) in found.as_chunks_mut::<4>().0.iter_mut().zip(bytes) {
                    *four = [0, 2, 4, 6].map(|shift| strands.push(byte >> shift));
                }
                let (end, mut kept) = (CHUNK.min(length - start), 0);
                for at in (unit - 1).saturating_sub(start)..end {
                    let index = found[at].wrapping_sub(first);
                    found[kept] = index;
                    kept += usize::from((index as usize) < counts.len());
                }
                for &index in &found[..kept] {
                    counts[index as usize] = counts[index as usize].saturating_add(1);
                }
            }
        }
        // A palindrome occurs on both strands at once.
        for half in (0..unit_count(unit / 2) as u32).filter(|_| unit.is_multiple_of(2)) {
            let palindrome = half << unit | reverse_complement(half, unit / 2);
            if let Some(count) = counts.get_mut(palindrome.wrapping_sub(first) as usize) {
                *count = count.saturating_mul(2);
            }
        }
        Table { first, counts }
    }
}

/// At most this many parts of about one size, of which none is empty.
fn split(all: Range<u64>, parts: u64) -> Vec<Range<u64>> {
    let size = (all.end - all.start).div_ceil(parts);
    let starts = all.clone().step_by(size as usize);
    Vec::from_iter(starts.map(|start| start..all.end.min(start + size)))
}

impl Table {
    /// Calls `visit` with each unit that has at least this count.
    fn each(&self, least: u16, mut visit: impl FnMut(u32, u16)) {
        for (group, counts) in self.counts.chunks(32).enumerate() {
            let passing = counts.iter().rev().map(|&count| u32::from(count >= least));
            let mut passing = passing.fold(0, |bits, bit| bits << 1 | bit);
            while passing != 0 {
                let at = passing.trailing_zeros() as usize;
                visit(self.first + (32 * group + at) as u32, counts[at]);
                passing &= passing - 1;
            }
        }
    }

    /// How many units have each count. The two strands of a unit are two units here.
    fn histogram(&self, length: usize) -> Vec<u64> {
        let mut histogram = vec![0; LAST_BIN + 1];
        self.each(1, |unit, count| {
            let strands = 1 + u64::from(unit != reverse_complement(unit, length));
            histogram[LAST_BIN.min(count.into())] += strands;
        });
        histogram
    }

    fn frequent(&self, least: u16, most: u16) -> Vec<(u32, u32)> {
        let mut frequent = Vec::new();
        self.each(least, |unit, count| {
            frequent.push((unit, count.min(most).into()))
        });
        frequent
    }
}

/// For each count from 0, how many units are no more frequent.
struct Cumulative(Vec<u64>);

impl Cumulative {
    /// As in NCBI's files, the units that are rarer than `least` are taken to occur once.
    fn new(histogram: &[u64], least: u16) -> Self {
        let left_out = usize::from(least).saturating_sub(1).min(LAST_BIN);
        let up_to = |count: usize| match count {
            0 => 0,
            _ => histogram[..=count.max(left_out)].iter().sum(),
        };
        Self((0..=LAST_BIN).map(up_to).collect())
    }

    fn percent(&self, count: usize) -> f64 {
        100.0 * (self.0[count] as f64 / self.0[LAST_BIN] as f64)
    }

    /// Files have six digits.
    fn rounded_percent(&self, count: usize) -> f64 {
        let digits = format!("{:.5e}", self.percent(count));
        digits.parse().expect("a printed number")
    }

    fn count_at(&self, percent: f64) -> u32 {
        let found = (1..LAST_BIN).find(|&count| self.percent(count) >= percent);
        found.unwrap_or(LAST_BIN) as u32
    }

    fn comments(&self, percentiles: [f64; 4], thresholds: [u32; 4]) -> Vec<String> {
        let mut lines = vec![format!(" {} ecodes", self.0[LAST_BIN])];
        let bin = |count| {
            format!(
                " {count}\t{}\t{}",
                self.0[count],
                self.rounded_percent(count)
            )
        };
        lines.extend((1..=LAST_BIN).map(bin));
        lines.push(String::new());
        let pairs = percentiles.into_iter().zip(thresholds);
        lines.extend(pairs.map(|(percent, count)| format!(" {percent}%% threshold at {count}")));
        lines
    }
}
