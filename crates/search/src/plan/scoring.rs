//! Chooses the matrix of a search. A user's matrix has a scale of its own, so its gap costs and its
//! word threshold are fitted to act as those of BLOSUM62 do.

use super::matrix_file::MatrixFile;
use super::options::Options;
use super::task::Program;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_db::ProfileScheme;
use karlin_stats::seeds::{PairDistribution, SeedRule};
use karlin_stats::{Frequencies, ScoreDistribution, reward_and_penalty};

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

    /// Takes the matrix and the gap costs that a database's profiles were made for.
    pub fn set_profile_scheme(&mut self, scheme: &ProfileScheme) {
        (self.matrix, self.matrix_file) = (scheme.matrix.clone(), None);
        (self.gap_open, self.gap_extend) = (scheme.gaps.open, scheme.gaps.extend);
    }

    /// Chooses a word size; long protein words have thresholds of their own.
    pub fn set_word_size(&mut self, size: usize) {
        self.word_size = size;
        self.threshold = match size {
            _ if self.program() == Program::Blastn => return,
            ..=4 => return,
            5 => 19.3,
            6 => 21.0,
            _ => 20.25,
        };
        self.fit_threshold_to_file();
    }

    /// Turns a threshold for BLOSUM62 into one that gives a user's matrix about as many chance hits.
    fn fit_threshold_to_file(&mut self) {
        let Some(Ok(matrix)) = self
            .matrix_file
            .as_ref()
            .filter(|_| !self.task.is_rapid())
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
