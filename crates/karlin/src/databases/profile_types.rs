//! What a database of profiles holds beyond its scores, for the program that it is meant for.

use super::families::holds_families;
use karlin_core::input::display_name;
use karlin_core::{Error, Result};
use karlin_db::{Counts, ProfileExtra};
use karlin_search::Scoremat;
use rayon::prelude::*;
use std::path::PathBuf;

/// The program that a database of profiles is for. `rpsblast` reads all three.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ProfileType {
    #[default]
    Rps,
    /// For `deltablast`. The PSSMs must hold the letters that were seen, as those of CDD do.
    Delta {
        /// A profile is left out unless one of its positions has this many independent observations.
        least_observations: f64,
        /// Leave out a profile with a position whose shares do not sum to 1, or that has under two
        /// observations.
        exclude_invalid: bool,
    },
    /// For COBALT. The PSSMs must list their conserved blocks.
    Cobalt,
}

fn is_valid(counts: &Counts) -> bool {
    (counts.shares.iter().sum::<f64>() - 1.0).abs() <= 1e-4 && counts.observations >= 2.0
}

impl ProfileType {
    /// For `deltablast`, with `makeprofiledb`'s defaults unless others are given.
    pub fn delta(least_observations: Option<f64>, exclude_invalid: Option<bool>) -> Self {
        Self::Delta {
            least_observations: least_observations.unwrap_or(6.0),
            exclude_invalid: exclude_invalid.unwrap_or(true),
        }
    }

    /// The files to build from, and a line on each of the others.
    pub(super) fn select(self, files: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let is_foreign = |path: &&PathBuf| self != Self::Rps && holds_families(path);
        if let Some(path) = files.par_iter().find_first(is_foreign) {
            return Err(Error::input(format!(
                "{} holds alignments or HMMs, but -dbtype delta and cobalt need PSSMs such as CDD's",
                display_name(path)
            )));
        }
        let Self::Delta {
            least_observations,
            exclude_invalid,
        } = self
        else {
            return Ok((files.into(), Vec::new()));
        };
        let objection = |path: &PathBuf| -> Result<Option<String>> {
            let counts = Scoremat::new(&Scoremat::open(path)?)?.counts()?;
            if (counts.iter()).all(|one| one.observations < least_observations) {
                return Ok(Some(format!(
                    "no position has {least_observations} independent observations"
                )));
            }
            let invalid = counts.iter().position(|one| !is_valid(one));
            let invalid = invalid.filter(|_| exclude_invalid);
            Ok(invalid.map(|index| format!("the counts of position {} are invalid", index + 1)))
        };
        let objections: Vec<_> = files.par_iter().map(objection).collect();
        let (mut kept, mut excluded) = (Vec::new(), Vec::new());
        for (path, objection) in files.iter().zip(objections) {
            match objection? {
                Some(cause) => {
                    excluded.push(format!("{} was excluded: {cause}", display_name(path)));
                }
                None => kept.push(path.clone()),
            }
        }
        Ok((kept, excluded))
    }

    pub(super) fn extra(self, file: &Scoremat) -> Result<ProfileExtra> {
        Ok(match self {
            Self::Rps => ProfileExtra::None,
            Self::Delta { .. } => ProfileExtra::Counts(file.counts()?),
            Self::Cobalt => {
                // CDD's titles start with an accession and a comma.
                let first = file.query.list("descr").next().map(|note| note.choice());
                let title = first.filter(|note| note.0 == "title");
                let title = title.map(|note| note.1.text()).unwrap_or_default();
                ProfileExtra::Blocks {
                    accession: title.split_once(',').map(|(word, _)| word.into()),
                    blocks: file.blocks()?,
                }
            }
        })
    }
}
