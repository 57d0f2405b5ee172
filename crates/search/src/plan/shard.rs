//! A shard is one of several equal runs of a database's sequences, which one machine searches with
//! the statistics of the whole.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// The `number`th of `count` parts, counted from 1.
///
/// ```
/// let shard: karlin_search::Shard = "2/5".parse().unwrap();
/// assert_eq!(shard.oids(12), 2..4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub number: u32,
    pub count: u32,
}

impl Shard {
    /// Its part of a database of `total` sequences.
    pub fn oids(self, total: u32) -> Range<u32> {
        let edge =
            |number: u32| (u64::from(total) * u64::from(number) / u64::from(self.count)) as u32;
        edge(self.number - 1)..edge(self.number)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            (1..=count)
                .contains(&number)
                .then_some(Self { number, count })
        };
        parse().ok_or("give I/N, with I from 1 to N, such as 2/5")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}
