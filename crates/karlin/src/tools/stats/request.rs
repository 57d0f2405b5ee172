//! What `stats` can be asked, and which settings go together.

use crate::check::{given, positive, within};
use crate::tools::scheme::files;
use crate::{Input, Scoring};
use karlin_core::{Molecule, Result};
use std::path::PathBuf;

/// How the Gumbel parameters are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Table,
    Exact,
    Shuffle,
    Island,
    Importance,
}

impl Method {
    pub const ALL: [(&str, Self); 5] = [
        ("table", Self::Table),
        ("exact", Self::Exact),
        ("shuffle", Self::Shuffle),
        ("island", Self::Island),
        ("importance", Self::Importance),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// A scheme, and perhaps a score. `karlin stats -help` explains each field.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub scoring: Scoring,
    pub molecule: Option<Molecule>,
    /// Two inputs of one sequence each, whose score is judged by shuffling them.
    pub pair: Option<[Input; 2]>,
    pub in_hmm: Option<PathBuf>,
    pub in_pssm: Option<PathBuf>,
    pub ungapped: bool,
    pub background: Option<PathBuf>,
    pub method: Option<Method>,
    pub pairs: Option<u32>,
    pub area: Option<u32>,
    pub repeats: Option<u32>,
    pub plot: bool,
    pub seed: Option<u64>,
    pub query_length: Option<usize>,
    pub subject_length: Option<usize>,
    pub score: Option<f64>,
    pub bits: Option<f64>,
    pub evalue: Option<f64>,
    pub pvalue: Option<f64>,
    pub dbsize: Option<usize>,
    pub db: Option<String>,
    pub hits: Option<u32>,
}

impl Request {
    /// The files that it reads, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let pair = self.pair.as_slice().as_flattened();
        files(&self.scoring, pair, self.background.as_slice())
    }

    pub(super) fn check(&self) -> Result<()> {
        const VALUES: &str = "score bits evalue pvalue";
        const OF_SCHEMES: &str = "FILE reward penalty molecule ungapped background method pairs \
            area repeats score bits evalue pvalue query_length subject_length plot dbsize db hits";
        let mut given = given!(self: molecule in_hmm in_pssm ungapped background method pairs area
            repeats plot query_length subject_length score bits evalue pvalue dbsize db hits;
            self.scoring: matrix reward penalty gapopen gapextend);
        given.0.extend(self.pair.as_ref().map(|_| "FILE"));
        given.exclude("in_hmm in_pssm", OF_SCHEMES)?;
        given.exclude("in_hmm", "in_pssm matrix gapopen gapextend")?;
        given.exclude("FILE", VALUES)?;
        given.exclude("FILE", "query_length subject_length background")?;
        given.exclude("ungapped", "gapopen gapextend")?;
        given.exclude(VALUES, VALUES)?;
        given.exclude("db", "dbsize")?;
        given.require("subject_length", "query_length")?;
        within("pairs", self.pairs, 20..=100_000_000)?;
        within("area", self.area, 1..=100_000)?;
        within("repeats", self.repeats, 2..=10_000)?;
        within("hits", self.hits, 0..=1_000_000)?;
        within("query_length", self.query_length, 1..)?;
        within("subject_length", self.subject_length, 1..)?;
        within("dbsize", self.dbsize, 1..)?;
        positive("score", self.score, f64::INFINITY)?;
        positive("bits", self.bits, f64::INFINITY)?;
        positive("evalue", self.evalue, f64::INFINITY)?;
        positive("pvalue", self.pvalue, 1.0)
    }
}
