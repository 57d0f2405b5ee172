//! A scoring scheme for the tools that work on either molecule.

use super::Scoring;
use karlin_core::input::Source;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_search::{MatrixFile, Options, Task};
use karlin_stats::{Frequencies, count_codes, reward_and_penalty, standard_codes};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Debug)]
pub struct SchemeFlags {
    #[command(flatten)]
    pub scoring: Scoring,
    /// prot, with the defaults of blastp, or nucl, with those of -task blastn. Default: what
    /// the scores or the sequences show, else prot
    #[arg(long, value_name = "KIND", value_parser = molecule)]
    pub molecule: Option<Molecule>,
}

fn molecule(text: &str) -> Result<Molecule, &'static str> {
    match text.to_lowercase().as_str() {
        "prot" | "protein" => Ok(Molecule::Protein),
        "nucl" | "dna" => Ok(Molecule::Dna),
        _ => Err("give prot or nucl"),
    }
}

/// A scheme, with the search settings that go with it.
pub struct Chosen {
    pub molecule: Molecule,
    pub matrix: Matrix,
    pub gaps: GapCosts,
    pub options: Options,
}

impl SchemeFlags {
    /// `others`, and the matrix if that is a file.
    pub fn inputs(&self, others: &[&Path]) -> Vec<PathBuf> {
        let matrix = self.scoring.matrix.as_deref().and_then(super::matrix_file);
        others.iter().map(PathBuf::from).chain(matrix).collect()
    }

    /// `evident` is the molecule of the command's sequences, if they leave no doubt.
    pub fn resolve(&self, evident: Option<Molecule>) -> Result<Chosen> {
        let file = self.scoring.settings().file()?;
        let of_matrix = file
            .as_ref()
            .map_or(Molecule::Protein, MatrixFile::molecule);
        let of_scores = self.scoring.matrix.as_ref().map(|_| of_matrix);
        let of_scores = of_scores.or(self
            .scoring
            .settings()
            .scores_bases()
            .then_some(Molecule::Dna));
        let molecule = self
            .molecule
            .or(of_scores)
            .or(evident)
            .unwrap_or(Molecule::Protein);
        let mut options = Options::for_task(match molecule {
            Molecule::Protein => Task::Blastp,
            Molecule::Dna => Task::Blastn,
        });
        self.scoring.settings().apply_with(file, &mut options)?;
        // The costs 0/0 are those of greedy extension.
        options.greedy = molecule == Molecule::Dna;
        options.check()?;
        let gaps = GapCosts {
            open: options.gap_open,
            extend: options.gap_extend,
        };
        Ok(Chosen {
            molecule,
            matrix: options.scoring_matrix()?,
            gaps,
            options,
        })
    }
}

impl Chosen {
    /// The scores in a few words.
    pub fn scores_name(&self) -> String {
        match reward_and_penalty(&self.matrix) {
            Some((reward, penalty)) if self.molecule == Molecule::Dna => {
                format!("DNA {reward:+}/{penalty}")
            }
            _ => self.matrix.name.clone(),
        }
    }
}

/// The standard letters of a sequence file, as a background.
pub fn count_background(
    source: Source,
    path: &Path,
    molecule: Molecule,
    forced: bool,
) -> Result<Frequencies> {
    let mut weights = [0.0; _];
    for record in source.read(molecule, forced)? {
        let counts = count_codes(&record?.residues);
        for &code in standard_codes(molecule) {
            weights[usize::from(code)] += counts[usize::from(code)] as f64;
        }
    }
    Frequencies::from_weights(weights).ok_or_else(|| {
        Error::input(format!(
            "-background: {} has no standard letters",
            path.display()
        ))
    })
}
