//! The sizes that a request leaves out: those of its database, and the length of a subject.

use super::request::Request;
use crate::{Database, Program, Settings, Watch};
use karlin_core::{Error, Molecule, Result};

/// About the mean of Swiss-Prot.
const USUAL_PROTEIN: usize = 350;

impl Request {
    /// Takes `dbsize` and the molecule from `db`, and returns the mean length of its sequences.
    pub(super) fn measure_database(&mut self, watch: &Watch) -> Result<Option<usize>> {
        let Some(name) = &self.db else {
            return Ok(None);
        };
        let is_dna = self.scoring.scores_bases().then_some(Molecule::Dna);
        let program = self.molecule.or(is_dna).map(|molecule| match molecule {
            Molecule::Protein => Program::Blastp,
            Molecule::Dna => Program::Blastn,
        });
        let settings = Settings {
            program,
            ..Settings::default()
        };
        let database = Database::open_with(name, settings, watch)?;
        let (letters, count) = (database.letter_count(), database.sequence_count());
        let mean = letters.checked_div(count).filter(|&mean| mean > 0);
        let mean = mean.ok_or_else(|| Error::input(format!("{name} has no sequences")))?;
        (self.molecule, self.dbsize) = (Some(database.molecule()), Some(letters as usize));
        Ok(Some(mean as usize))
    }

    /// Gives a query's length a subject's beside it if there is none, and returns that.
    pub(super) fn assume_subject_length(
        &mut self,
        mean: Option<usize>,
        molecule: Molecule,
    ) -> Option<usize> {
        let query_length = self
            .query_length
            .filter(|_| self.subject_length.is_none())?;
        self.subject_length = mean.or(Some(match (self.dbsize, molecule) {
            (Some(letters), Molecule::Dna) => letters,
            (Some(letters), Molecule::Protein) => letters.min(USUAL_PROTEIN),
            (None, _) => query_length,
        }));
        self.subject_length
    }
}
