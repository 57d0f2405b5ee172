//! The result for one pair, and its keys and values for programs.

use super::significance::Significance;
use crate::tools::scheme::ScoringScheme;
use karlin_align::Column;
use karlin_align::optimal::Alignment;
use karlin_align::pair_hmm::Posteriors;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::{Frame, Molecule, Record};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::ops::Range;

pub const MOST_TIES: usize = 100;

/// A part is `None` where it was not asked for, or does not apply.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// In hybrid mode, that of the best path up to the peak.
    pub score: i32,
    /// Whether the query's reverse complement was aligned. The other parts then refer to that.
    pub is_reverse: bool,
    /// In nats.
    pub hybrid_score: Option<f64>,
    pub significance: Option<Significance>,
    pub alignment: Option<Alignment>,
    pub posteriors: Option<Posteriors>,
    pub matrix: Option<Vec<Vec<i32>>>,
    /// One more than [`MOST_TIES`] means that there are more.
    pub ties: Option<Vec<Alignment>>,
}

impl Outcome {
    /// The score by which the mode judges an alignment.
    pub(super) fn merit(&self) -> f64 {
        self.hybrid_score.unwrap_or(self.score.into())
    }
}

/// An outcome with its sequences. It displays as text, and serialises as a flat map.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub scheme: &'a ScoringScheme,
    pub query: &'a Record,
    pub subject: &'a Record,
    pub outcome: &'a Outcome,
}

/// An alignment in letters. Positions count from 1, and include both ends. On the query's minus
/// strand, its start is the larger.
#[derive(serde::Serialize)]
pub struct Rows {
    pub query_start: usize,
    pub query_end: usize,
    pub subject_start: usize,
    pub subject_end: usize,
    pub length: usize,
    pub identities: usize,
    pub gaps: usize,
    pub query_row: String,
    pub subject_row: String,
}

impl Pair<'_> {
    /// The query's codes, on the strand that was aligned.
    pub(super) fn query_codes(&self, range: Range<usize>) -> Vec<u8> {
        let codes = &self.query.residues;
        match self.outcome.is_reverse {
            true => reverse_complement(&codes[Frame::Minus.on_sequence(range, codes.len())]),
            false => codes[range].to_vec(),
        }
    }

    /// The position on the query as given of the aligned strand's letter number `place`.
    pub(super) fn query_position(&self, place: usize) -> usize {
        match self.outcome.is_reverse {
            true => self.query.residues.len() + 1 - place,
            false => place,
        }
    }

    pub fn rows(&self, alignment: &Alignment) -> Rows {
        let (molecule, path) = (self.scheme.molecule, &alignment.path);
        let query = molecule.decode(&self.query_codes(alignment.query.clone()));
        let subject = molecule.decode(&self.subject.residues[alignment.subject.clone()]);
        let (query_row, subject_row) = path.rows(query.as_bytes(), subject.as_bytes());
        let columns = query_row.bytes().zip(subject_row.bytes());
        Rows {
            query_start: self.query_position(alignment.query.start + 1),
            query_end: self.query_position(alignment.query.end),
            subject_start: alignment.subject.start + 1,
            subject_end: alignment.subject.end,
            length: path.length(),
            identities: columns.filter(|(a, b)| a == b).count(),
            gaps: path.columns().filter(|&one| one != Column::Pair).count(),
            query_row,
            subject_row,
        }
    }
}

impl Serialize for Pair<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (outcome, mut map) = (self.outcome, serializer.serialize_map(None)?);
        map.serialize_entry("query", self.query.id())?;
        map.serialize_entry("subject", self.subject.id())?;
        map.serialize_entry("query_length", &self.query.residues.len())?;
        map.serialize_entry("subject_length", &self.subject.residues.len())?;
        map.serialize_entry("score", &outcome.score)?;
        if self.scheme.molecule == Molecule::Dna {
            map.serialize_entry("strand", if outcome.is_reverse { "minus" } else { "plus" })?;
        }
        if let Some(nats) = &outcome.hybrid_score {
            map.serialize_entry("hybrid_score", nats)?;
        }
        if let Some(found) = &outcome.significance {
            map.serialize_entry("bits", &found.bits)?;
            map.serialize_entry("evalue", &found.evalue)?;
            map.serialize_entry("pvalue", &found.pvalue())?;
        }
        if let Some(rows) = outcome.alignment.as_ref().map(|found| self.rows(found)) {
            macro_rules! entries {
                ($($field:ident)*) => { $(map.serialize_entry(stringify!($field), &rows.$field)?;)* };
            }
            entries!(query_start query_end subject_start subject_end length identities gaps
                query_row subject_row);
        }
        if let Some(found) = &outcome.posteriors {
            map.serialize_entry("log_likelihood_ratio", &found.log_ratio)?;
            map.serialize_entry("posteriors", &found.columns)?;
        }
        if let Some(matrix) = &outcome.matrix {
            map.serialize_entry("matrix", matrix)?;
        }
        if let Some(ties) = &outcome.ties {
            let shown = ties.iter().take(MOST_TIES).map(|tie| self.rows(tie));
            map.serialize_entry("ties", &shown.collect::<Vec<_>>())?;
            map.serialize_entry("more_ties", &(ties.len() > MOST_TIES))?;
        }
        map.end()
    }
}
