//! The settings of a scoring scheme, which searches and tools share.

use karlin_core::scoring::Matrix;
use karlin_core::{Error, Result};
use karlin_search::{MatrixFile, Options, Program};
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Scoring {
    /// The substitution matrix: BLOSUM45, BLOSUM50, BLOSUM62 (the usual one), BLOSUM80,
    /// BLOSUM90, PAM30, PAM70, PAM250, IDENTITY, or a file, as DNA needs. It brings its own
    /// default gap costs
    pub matrix: Option<String>,
    /// The score of two equal bases
    pub reward: Option<i32>,
    /// The score of two different bases, below 0
    pub penalty: Option<i32>,
    /// The cost of a gap, before its letters
    pub gapopen: Option<i32>,
    /// The cost of each letter of a gap
    pub gapextend: Option<i32>,
}

impl Scoring {
    /// Changes a task's defaults by the settings that were given.
    pub fn apply(&self, options: &mut Options) -> Result<()> {
        self.apply_with(self.file()?, options)
    }

    pub fn scores_bases(&self) -> bool {
        self.reward.is_some() || self.penalty.is_some()
    }

    pub fn file(&self) -> Result<Option<MatrixFile>> {
        self.matrix.as_deref().map_or(Ok(None), MatrixFile::find)
    }

    /// [`Self::apply`] with the file read already, as a pipe can be read only once.
    pub fn apply_with(&self, file: Option<MatrixFile>, options: &mut Options) -> Result<()> {
        match (file, &self.matrix, options.program() == Program::Blastn) {
            (Some(file), ..) => options.set_matrix_file(file)?,
            (None, Some(name), false) => options.set_matrix(name),
            (None, Some(name), true) => {
                return Err(Error::input(format!(
                    "-matrix: {name} scores proteins; for DNA give a file, or -reward and -penalty"
                )));
            }
            (None, None, false) if self.scores_bases() => {
                return Err(Error::input(
                    "-reward and -penalty score DNA; for proteins give -matrix",
                ));
            }
            (None, None, _) => {}
        }
        options.reward = self.reward.unwrap_or(options.reward);
        options.penalty = self.penalty.unwrap_or(options.penalty);
        options.gap_open = self.gapopen.unwrap_or(options.gap_open);
        options.gap_extend = self.gapextend.unwrap_or(options.gap_extend);
        Ok(())
    }
}

/// The file that a value of `-matrix` names, which no output may replace.
pub fn matrix_file(name: &str) -> Option<PathBuf> {
    (!name.is_empty() && Matrix::builtin(name).is_none()).then(|| name.into())
}
