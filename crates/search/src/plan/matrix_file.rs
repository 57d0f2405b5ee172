//! A matrix from a user's file, which may name its gap costs in a comment.

use karlin_core::input::Lines;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A matrix file. Its text is kept, so that a saved search does not need the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixFile {
    pub(super) name: String,
    text: String,
}

impl MatrixFile {
    const LONGEST: usize = 1 << 20;

    /// What `-matrix` names; none for a built-in matrix.
    pub fn find(name: &str) -> Result<Option<Self>> {
        if Matrix::builtin(name).is_some() {
            return Ok(None);
        }
        if !Path::new(name).exists() {
            let names: Vec<_> = Matrix::builtin_names().collect();
            let names = names.join(", ");
            return Err(Error::input(format!(
                "-matrix: there is no matrix '{name}': give a file, or one of {names}"
            )));
        }
        let mut text = String::new();
        for line in Lines::open(name)? {
            text.extend([&line?.text, "\n"]);
            if text.len() > Self::LONGEST {
                return Err(Error::input(format!(
                    "-matrix: {name} is over 1 MB, so it is no matrix"
                )));
            }
        }
        Ok(Some(Self {
            name: name.into(),
            text,
        }))
    }

    pub(super) fn matrix(&self, molecule: Molecule) -> Result<Matrix> {
        Matrix::parse(&self.name, &self.text, molecule)
    }

    pub fn molecule(&self) -> Molecule {
        self.matrix(Molecule::Dna)
            .map_or(Molecule::Protein, |_| Molecule::Dna)
    }

    /// The comment by which a file names its default gap costs.
    pub fn gaps_comment(gaps: GapCosts) -> String {
        format!("# gapopen {} gapextend {}\n", gaps.open, gaps.extend)
    }

    pub(super) fn gaps(&self) -> Result<Option<GapCosts>> {
        let comments = self
            .text
            .lines()
            .filter_map(|line| line.trim().strip_prefix('#'));
        let mut words = comments.map(|comment| comment.split_whitespace().collect::<Vec<_>>());
        let Some(words) = words.find(|words| words.first() == Some(&"gapopen")) else {
            return Ok(None);
        };
        if let [_, open, "gapextend", extend] = words[..]
            && let (Ok(open), Ok(extend)) = (open.parse(), extend.parse())
        {
            return Ok(Some(GapCosts { open, extend }));
        }
        let name = &self.name;
        Err(Error::input(format!(
            "{name}: write the gap costs as '# gapopen 11 gapextend 1'"
        )))
    }
}
