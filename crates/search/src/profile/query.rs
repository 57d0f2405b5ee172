//! A query with position-specific scores, and how a user's multiple alignment becomes one.

use crate::exhaustive::hybrid::predicted_odds;
use crate::plan::Plan;
use karlin_core::input::AlignedRow;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::SeqId;
use karlin_stats::context::{predict_from_shares, weighted_shares};
use karlin_stats::pssm::{ABSENT, Basis, Pssm, PssmMaker, Recipe, StackedAlignment};

/// Purging compares every row of an alignment with every other.
const MOST_ROWS: usize = 50_000;

/// A query with position-specific scores.
#[derive(Clone, Debug)]
pub struct ProfileQuery {
    pub title: String,
    /// The ids that a checkpoint states. The best of them leads the title.
    pub ids: Vec<SeqId>,
    pub pssm: Pssm,
    /// What each position's scores rest on. It is empty if they were read from a file.
    pub bases: Vec<Basis>,
}

/// The scores that a task makes of an alignment: predicted ones in a sensitive task, and otherwise
/// those of PSI-BLAST.
pub(super) fn pssm_of(
    plan: &Plan,
    maker: &PssmMaker,
    mut stack: StackedAlignment,
    recipe: Recipe,
) -> Result<(Pssm, Vec<Basis>)> {
    if !plan.options.task.is_sensitive() {
        return maker.from_stack(stack, recipe);
    }
    stack.rows.drain(..usize::from(recipe.ignore_query));
    let shares = weighted_shares(&stack);
    let predictions = predict_from_shares(plan.level, &shares);
    let positions = stack.query.iter().zip(&predictions);
    let odds = Vec::from_iter(positions.map(|(&letter, one)| predicted_odds(letter, one)));
    let pssm = maker.from_odds(stack.query, &odds)?;
    let basis = |observed| Basis {
        observed,
        relative_weight: 0.0,
    };
    Ok((pssm, shares.into_iter().map(basis).collect()))
}

impl ProfileQuery {
    /// From a multiple alignment, whose row `master` is the query.
    pub fn from_alignment(
        plan: &Plan,
        rows: &[AlignedRow],
        master: usize,
        recipe: Recipe,
    ) -> Result<Self> {
        let count = rows.len();
        let own = rows.get(master).ok_or_else(|| {
            Error::input(format!(
                "-msa_master_idx must be from 1 to {count}, the number of rows"
            ))
        })?;
        if count > MOST_ROWS {
            return Err(Error::input(format!(
                "-in_msa has {count} rows, over the limit of {MOST_ROWS}"
            )));
        }
        let over_query = |row: &AlignedRow| -> Vec<u8> {
            let cells = row
                .text
                .iter()
                .zip(&own.text)
                .filter(|&(_, &letter)| letter != b'-');
            cells.map(|(&cell, _)| cell).collect()
        };
        let mut stack = StackedAlignment::new(Molecule::Protein.encode(over_query(own)));
        if stack.query.is_empty() {
            return Err(Error::input(format!(
                "-in_msa: the query's row, '{}', has only gaps",
                own.name
            )));
        }
        // The query has no say where it is in lower case.
        for (cell, letter) in stack.rows[0].iter_mut().zip(over_query(own)) {
            *cell = if letter.is_ascii_lowercase() {
                ABSENT
            } else {
                *cell
            };
        }
        // The first row takes the query's place in the order, which decides what is purged.
        for index in (1..count).map(|index| if index == master { 0 } else { index }) {
            stack.push_aligned(Molecule::Protein.encode(over_query(&rows[index])));
        }
        let (pssm, bases) = pssm_of(plan, &plan.pssm_maker(), stack, recipe)?;
        Ok(Self {
            title: own.name.clone(),
            ids: Vec::new(),
            pssm,
            bases,
        })
    }

    pub(super) fn record(&self) -> Record {
        let title = match self.title.split_once(' ').unwrap_or_default() {
            _ if self.ids.is_empty() => self.title.clone(),
            (_, rest) => format!("{} {rest}", SeqId::join(&self.ids)),
        };
        Record::new(title, self.pssm.query.clone())
    }
}
