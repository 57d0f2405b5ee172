//! What a search returns: for each query a list of hits, and for each hit its HSPs. Archives store
//! these types, so their fields are part of a stored format.

use karlin_align::Path;
use karlin_core::{Frame, Record};
use karlin_stats::Gumbel;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// One side of an alignment: zero-based, half-open, in the letters of its frame.
///
/// [`Frame::on_sequence`] positions it on the stored sequence. It counts from the ends of the whole
/// sequence, also where only a window was searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub frame: Frame,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn length(&self) -> usize {
        self.end - self.start
    }
}

/// How the scores of a pair were fitted to its composition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rescoring {
    #[default]
    None,
    /// "Composition-based stats".
    Rescaled,
    /// "Compositional matrix adjust".
    Adjusted,
}

/// One local alignment (a high-scoring segment pair).
///
/// In `blastn` the subject is always on its plus strand, and the query on either.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hsp {
    pub query: Span,
    pub subject: Span,
    pub path: Path,
    pub score: i32,
    pub bits: f64,
    pub evalue: f64,
    /// The number of alignments whose sum gave the E-value: 1 for one on its own.
    pub linked: u32,
    pub rescoring: Rescoring,
}

/// A subject and its alignments, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The subject's ordinal in the whole database.
    pub oid: u32,
    pub hsps: Vec<Hsp>,
}

impl Hit {
    /// The highest bit score of its HSPs.
    pub fn bits(&self) -> f64 {
        let bits = self.hsps.iter().map(|hsp| hsp.bits);
        bits.fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The figures at the foot of a query's report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryStatistics {
    /// None for a query that cannot be searched, such as one of only X.
    pub ungapped: Option<Gumbel>,
    pub gapped: Option<Gumbel>,
    pub length_adjustment: u64,
    pub search_space: u64,
}

/// A query and its subjects, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryResult {
    pub query: Record,
    /// The accession of a profile HMM, whose id is its name.
    #[serde(default)]
    pub accession: Option<String>,
    /// What was masked, in each frame's own letters. For `blastn`, the plus strand only.
    pub masks: Vec<Span>,
    pub statistics: QueryStatistics,
    pub hits: Vec<Hit>,
    /// Only a result of `psiblast` has a round.
    pub round: Option<Round>,
    /// In a shard only: what [`crate::keep_candidates`] needs when the shards are merged.
    pub candidates: Vec<Candidate>,
    /// Why the query was not searched, in a line that names it. It then has no hits.
    pub refusal: Option<String>,
}

/// The place of a result among the rounds of a search.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// The number of the query and that of the round. Both count from 1.
    pub query: usize,
    pub number: usize,
    /// The subjects that the round before included, in order.
    pub included_before: Vec<u32>,
    /// Whether this round included no new subject, and so is the last.
    pub converged: bool,
    /// Whether another round of this query follows.
    #[serde(default)]
    pub has_next: bool,
}

/// An HSP as it competes with those of other subjects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub oid: u32,
    pub query: Span,
    pub subject: Span,
    pub score: i32,
    pub evalue: f64,
}
