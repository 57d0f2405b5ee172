//! What `align` can be asked, and which settings go together.

use crate::check::given;
use crate::tools::scheme::files;
use crate::{Input, Scoring, Strand};
use karlin_core::{Error, Molecule, Result};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The best part of each sequence (Smith and Waterman).
    #[default]
    Local,
    /// All of both (Needleman and Wunsch).
    Global,
    /// Global, with free gaps at the ends.
    Semiglobal,
    /// Local, but scored by the sum of all paths to the best end (Yu and Hwa 2001).
    Hybrid,
}

impl Mode {
    pub const ALL: [(&str, Self); 4] = [
        ("local", Self::Local),
        ("global", Self::Global),
        ("semiglobal", Self::Semiglobal),
        ("hybrid", Self::Hybrid),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// How to align, and what to give for each pair. `karlin align -help` explains each field.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub scoring: Scoring,
    pub molecule: Option<Molecule>,
    pub force_molecule: bool,
    pub mode: Mode,
    /// The strands of a DNA query to try; both, if none is given.
    pub strand: Option<Strand>,
    pub ungapped: bool,
    pub score_only: bool,
    pub posterior: bool,
    pub show_matrix: bool,
    pub ties: bool,
    pub plot: bool,
    pub seed: Option<u64>,
    /// Give a global score the E-value of a local one, as a search's formats cannot leave it out.
    pub always_evalue: bool,
}

impl Request {
    /// The files that it reads, which no output may replace.
    pub fn files(&self, inputs: &[Input; 2]) -> Vec<PathBuf> {
        files(&self.scoring, inputs, &[])
    }

    pub(super) fn check(&self) -> Result<()> {
        let given = given!(self: ungapped score_only posterior show_matrix ties plot;
            self.scoring: gapopen gapextend);
        given.exclude("ungapped", "gapopen gapextend")?;
        given.exclude("score_only", "posterior show_matrix ties plot")?;
        Err(Error::input(match self.mode == Mode::Hybrid {
            true if self.show_matrix || self.ties => {
                "-show_matrix and -ties are about best paths, so not for -mode hybrid"
            }
            false if self.seed.is_some() => "-seed is for -mode hybrid only",
            _ => return Ok(()),
        }))
    }
}
