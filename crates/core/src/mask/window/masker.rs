//! Masks the windows whose units are frequent.
//!
//! Windows that reach the threshold `extend`, and overlap or touch, form a chain. A chain is masked
//! from its first to its last window that also reaches the threshold `mask`. Chains can be joined
//! end to end, so blocks of a sequence are searched side by side.

use super::unit::{Strands, unambiguous};
use super::{Thresholds, UnitCounts};
use crate::{Error, Result};
use rayon::prelude::*;
use std::hint::select_unpredictable;
use std::ops::Range;

const LONGEST_WINDOW: usize = 255;
pub(super) const BLOCK: usize = 1 << 14;

/// A threshold in place of the stored one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Count(u32),
    /// The count that this percentage of the genome's units do not exceed.
    Percentile(f64),
}

/// How windows are scored. What is not given follows from the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scoring {
    /// The bases in a window. By default, four more than in a unit.
    pub window: Option<usize>,
    /// The low threshold can only be raised, since rarer units were not stored.
    pub thresholds: Thresholds<Option<Limit>>,
    /// The score of a unit below the low threshold. By default, half of that threshold.
    pub rare_score: Option<u32>,
    /// The score of a unit above the high threshold. By default, that threshold.
    pub frequent_score: Option<u32>,
}

/// Which of 32 consecutive units have a score of their own, and where the first such score is.
#[derive(Clone, Copy, Default)]
struct Group {
    present: u32,
    first: u32,
}

impl Group {
    /// The place of a unit's score, or 0 if it has none.
    #[inline]
    fn place(self, unit: u32) -> u32 {
        let bit = 1 << (unit % 32);
        let place = self.first + (self.present & (bit - 1)).count_ones();
        select_unpredictable(self.present & bit != 0, place, 0)
    }
}

pub struct WindowMasker {
    unit: usize,
    window: usize,
    thresholds: Thresholds<u32>,
    groups: Vec<Group>,
    /// The score of rare units, and then those of the others in their order.
    scores: Vec<u32>,
}

struct Chain {
    reach: Range<usize>,
    masked: Option<Range<usize>>,
}

impl WindowMasker {
    pub fn new(counts: &UnitCounts, scoring: &Scoring) -> Result<Self> {
        let (unit, stored) = (counts.unit, counts.thresholds);
        let window = scoring.window.unwrap_or(unit + 4);
        if !(unit..=LONGEST_WINDOW).contains(&window) {
            return Err(Error::input(format!(
                "the window is {window}: with these counts, use {unit} to {LONGEST_WINDOW}"
            )));
        }
        let given = scoring.thresholds;
        let thresholds = Thresholds {
            low: counts.resolve(given.low, stored.low)?.max(stored.low),
            extend: counts.resolve(given.extend, stored.extend)?,
            mask: counts.resolve(given.mask, stored.mask)?,
            high: counts.resolve(given.high, stored.high)?,
        };
        let frequent = counts
            .counts
            .iter()
            .filter(|one| one.1 >= thresholds.low.max(1));
        let last = frequent.clone().map(|one| one.0).max().unwrap_or(0);
        let mut groups = vec![Group::default(); last as usize / 32 + 1];
        for &(unit, _) in frequent.clone() {
            groups[unit as usize / 32].present |= 1 << (unit % 32);
        }
        let mut next = 1;
        for group in &mut groups {
            group.first = next;
            next += group.present.count_ones();
        }
        let rare_score = scoring.rare_score.unwrap_or(thresholds.low.div_ceil(2));
        let mut scores = vec![rare_score; next as usize];
        for &(unit, count) in frequent {
            scores[groups[unit as usize / 32].place(unit) as usize] = match count > thresholds.high
            {
                true => scoring.frequent_score.unwrap_or(thresholds.high),
                false => count,
            };
        }
        Ok(Self {
            unit,
            window,
            thresholds,
            groups,
            scores,
        })
    }

    /// The repeats of DNA, in order. No window holds an ambiguous letter.
    ///
    /// A long sequence is shared out over the current rayon pool.
    pub fn mask(&self, residues: &[u8]) -> Vec<Range<usize>> {
        let block = |start: usize| {
            let end = residues.len().min(start + BLOCK + self.window - 1);
            let mut chains = Vec::new();
            for (offset, bases) in unambiguous(&residues[start..end]) {
                if bases.len() >= self.window {
                    self.find_chains(bases, start + offset, &mut chains);
                }
            }
            chains
        };
        let starts = (0..residues.len()).into_par_iter().step_by(BLOCK);
        let (blocks, mut chains): (Vec<_>, _) = (starts.map(block).collect(), Vec::new());
        for chain in blocks.into_iter().flatten() {
            link(&mut chains, chain);
        }
        chains.into_iter().filter_map(|one| one.masked).collect()
    }

    /// Each step is a loop of its own, so that the cache misses of many units overlap.
    fn unit_scores(&self, bases: &[u8]) -> Vec<u32> {
        let mut strands = Strands::new(self.unit);
        let mut values: Vec<_> = bases.iter().map(|&base| strands.push(base)).collect();
        let group = |&unit: &u32| self.groups.get(unit as usize / 32).copied();
        let groups: Vec<_> = values
            .iter()
            .map(|unit| group(unit).unwrap_or_default())
            .collect();
        for (value, group) in values.iter_mut().zip(groups) {
            *value = group.place(*value);
        }
        for value in &mut values {
            *value = self.scores[*value as usize];
        }
        values.drain(..self.unit - 1);
        values
    }

    fn find_chains(&self, bases: &[u8], offset: usize, chains: &mut Vec<Chain>) {
        let (scores, units) = (self.unit_scores(bases), self.window - self.unit + 1);
        let Thresholds { extend, mask, .. } = self.thresholds;
        let [extend, mask] = [extend, mask].map(|mean| u64::from(mean) * units as u64);
        let mut sum: u64 = scores[..units - 1].iter().map(|&one| u64::from(one)).sum();
        for (start, (&first, &last)) in (offset..).zip(scores.iter().zip(&scores[units - 1..])) {
            sum += u64::from(last);
            if sum >= extend {
                let reach = start..start + self.window;
                let masked = (sum >= mask).then(|| reach.clone());
                link(chains, Chain { reach, masked });
            }
            sum -= u64::from(first);
        }
    }
}

#[inline]
fn link(chains: &mut Vec<Chain>, next: Chain) {
    match chains.last_mut() {
        Some(last) if next.reach.start <= last.reach.end => {
            last.reach.end = next.reach.end;
            if let Some(masked) = next.masked {
                last.masked.get_or_insert(masked.clone()).end = masked.end;
            }
        }
        _ => chains.push(next),
    }
}

impl UnitCounts {
    /// As in BLAST+, a threshold of 0 stands for the stored one.
    fn resolve(&self, limit: Option<Limit>, stored: u32) -> Result<u32> {
        let count = match limit {
            None => 0,
            Some(Limit::Count(count)) => count,
            Some(Limit::Percentile(percent)) => {
                let found = self.percentiles.iter().position(|&own| own >= percent);
                found.ok_or_else(|| {
                    Error::input(format!(
                        "the counts have no percentile {percent}: give the threshold as a count"
                    ))
                })? as u32
            }
        };
        Ok(if count == 0 { stored } else { count })
    }
}
