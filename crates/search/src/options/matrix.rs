//! Matrices from the user's files.

use super::Options;
use crate::Program;
use karlin_core::input::Lines;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_stats::seeds::{PairDistribution, SeedRule};
use karlin_stats::{Frequencies, ScoreDistribution, reward_and_penalty};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A matrix file. Its text is kept, so that a saved search does not need the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixFile {
    name: String,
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

    fn matrix(&self, molecule: Molecule) -> Result<Matrix> {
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

    fn gaps(&self) -> Result<Option<GapCosts>> {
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

fn blosum62() -> Matrix {
    Matrix::builtin("BLOSUM62").expect("BLOSUM62 is built in")
}

fn lambda(molecule: Molecule, matrix: &Matrix) -> Result<f64> {
    let background = Frequencies::standard(molecule);
    ScoreDistribution::of_matrix(matrix, &background, &background).lambda()
}

impl Options {
    /// The scores of the search.
    pub fn scoring_matrix(&self) -> Result<Matrix> {
        match (&self.matrix_file, self.program()) {
            (Some(file), program) => file.matrix(program.aligned_molecule()),
            (None, Program::Blastn) => Ok(Matrix::dna(self.reward, self.penalty)),
            (None, _) => Matrix::builtin(&self.matrix).ok_or_else(|| {
                Error::input(format!("-matrix: there is no matrix '{}'", self.matrix))
            }),
        }
    }

    /// Chooses a user's matrix. Unless the file names its gap costs, they become as dear, in
    /// bits, as those of the usual scheme.
    pub fn set_matrix_file(&mut self, file: MatrixFile) -> Result<()> {
        let molecule = self.program().aligned_molecule();
        let matrix = file.matrix(molecule)?;
        let (usual, open, extend) = match molecule {
            Molecule::Protein => (blosum62(), 11.0, 1.0),
            Molecule::Dna => (Matrix::dna(2, -3), 5.0, 2.0),
        };
        let own = lambda(molecule, &matrix)
            .map_err(|cause| Error::input(format!("{}: {cause}", file.name)))?;
        let scale = lambda(molecule, &usual)? / own;
        let (shortest_gap, extend) = (
            ((open + extend) * scale).round() as i32,
            (extend * scale + 0.8).max(1.0) as i32,
        );
        let gaps = file.gaps()?.unwrap_or(GapCosts {
            open: (shortest_gap - extend).max(0),
            extend,
        });
        (self.gap_open, self.gap_extend) = (gaps.open, gaps.extend);
        if molecule == Molecule::Dna
            && let Some(scores) = reward_and_penalty(&matrix)
        {
            (self.reward, self.penalty) = scores;
        }
        (self.matrix, self.matrix_file) = (file.name.clone(), Some(file));
        self.fit_threshold_to_file();
        Ok(())
    }

    /// Turns a threshold for BLOSUM62 into one that gives a user's matrix about as many chance hits.
    pub(super) fn fit_threshold_to_file(&mut self) {
        let Some(Ok(matrix)) = self
            .matrix_file
            .as_ref()
            .map(|file| file.matrix(Molecule::Protein))
        else {
            return;
        };
        let hits = |matrix: &Matrix, threshold: i32| {
            let word_size = self.word_size.min(7);
            let rule = SeedRule {
                word_size,
                threshold: Some(threshold),
                equal_words: false,
                window: None,
            };
            PairDistribution::unrelated(
                Molecule::Protein,
                matrix,
                Frequencies::standard(Molecule::Protein),
            )
            .work(&rule)
            .hits
        };
        let usual = hits(&blosum62(), self.threshold as i32);
        let thresholds: Vec<i32> = (1..=7000).collect();
        let too_low =
            thresholds.partition_point(|&threshold| hits(&matrix, threshold) > 1.2 * usual);
        self.threshold = too_low as f64 + 1.0;
    }
}
