//! The two files that `deltablast` needs beside those of a [volume of profiles](super::profiles).
//! They say what was seen in each profile's family, before pseudocounts were added.
//!
//! | file | holds |
//! |---|---|
//! | `.wcounts` | as `.rps`, with the weighted share of each letter, in thousandths |
//! | `.obsr` | a magic number, the count of profiles, where the numbers of each start, and then pairs: the independent observations in thousandths, and how many positions in a row have them |

use crate::format::file::DataFile;
use crate::format::profiles::{RowFile, alphabet, number};
use crate::format::stem::Stem;
use karlin_core::Result;
use karlin_core::alphabet::CODES;

/// A stored 1.
pub const UNIT: f64 = 1000.0;

/// What was seen at one position of a profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    /// The weighted share of each letter.
    pub shares: [f64; CODES],
    /// How many independent sequences those are worth.
    pub observations: f64,
}

pub struct CountFiles {
    shares: RowFile,
    observations: DataFile,
    /// Where the pairs start in `observations`.
    start: usize,
}

impl CountFiles {
    /// None for a volume that was built without them. `firsts` are the first rows of its profiles,
    /// and then the number of rows.
    pub fn open(stem: &Stem, firsts: &[usize]) -> Result<Option<Self>> {
        if stem.open_optional("wcounts")?.is_none() && stem.open_optional("obsr")?.is_none() {
            return Ok(None);
        }
        let shares = RowFile::new(stem.open("wcounts")?, firsts)?;
        let (observations, start) = (stem.open("obsr")?, 8 + 4 * firsts.len());
        alphabet(&observations)?;
        let size = observations.size();
        if number(&observations, 4)? != firsts.len() - 1 {
            return Err(observations.damaged("its profiles are not those of the sequences"));
        }
        if size < start || size != start + 4 * number(&observations, start - 4)? {
            return Err(observations.damaged("it is cut short, or too long"));
        }
        Ok(Some(Self {
            shares,
            observations,
            start,
        }))
    }

    /// The counts of the profile `oid`, which has these rows. Shares sum to 1, or are all 0.
    pub fn read(&self, oid: usize, rows: std::ops::Range<usize>) -> Result<Vec<Counts>> {
        let (rows, file) = (self.shares.rows(rows)?, &self.observations);
        let misfit = || file.damaged(format!("the runs of profile {oid} are not of its length"));
        let (first, end) = (number(file, 8 + 4 * oid)?, number(file, 12 + 4 * oid)?);
        let mut all = Vec::with_capacity(rows.length());
        for at in (first..end).step_by(2).map(|index| self.start + 4 * index) {
            let (observations, run) = (number(file, at)? as f64 / UNIT, number(file, at + 4)?);
            if run == 0 || run > rows.length() - all.len() {
                return Err(misfit());
            }
            all.extend((all.len()..all.len() + run).map(|position| {
                let stored = |letter: usize| rows.get(position, letter as u8).unwrap_or(0).max(0);
                let counts: [f64; CODES] = std::array::from_fn(|letter| stored(letter).into());
                let total = counts.iter().sum::<f64>().max(1.0);
                Counts {
                    shares: counts.map(|count| count / total),
                    observations,
                }
            }));
        }
        (all.len() == rows.length())
            .then_some(all)
            .ok_or_else(misfit)
    }
}
