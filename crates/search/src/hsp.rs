//! What a search returns: for each query a list of hits, and for each hit its HSPs. Archives store
//! these types, so their fields are part of a stored format.

use karlin_align::Path;
use karlin_align::frameshift::Frameshift;
use karlin_core::{Frame, Record};
use karlin_stats::Gumbel;
use karlin_stats::composition::Rule;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::ops::Range;

/// One side of an alignment: zero-based, half-open, in the letters of its frame.
///
/// [`Frame::on_sequence`] positions it on the stored sequence. It counts from the ends of the whole
/// sequence, also where only a window was searched.
///
/// An alignment with frameshifts is given in the frame of its first codon, as the whole codons of
/// that frame which it covers. [`Span::on_sequence`] has its true end, up to two bases further.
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

    /// Those of an alignment's frameshifts that lie on this side: all of them, or none.
    pub fn own<'a>(&self, frameshifts: &'a [Frameshift]) -> &'a [Frameshift] {
        match self.frame {
            Frame::Translated(_) => frameshifts,
            _ => &[],
        }
    }

    /// Where this side of an alignment lies on the stored sequence of `length` letters.
    pub fn on_sequence(&self, frameshifts: &[Frameshift], length: usize) -> Range<usize> {
        let Range { start, end } = self.frame.on_sequence(self.range(), length);
        let further = net_shift(self.own(frameshifts)).rem_euclid(3) as usize;
        match self.frame.is_reverse() {
            true => start - further..end,
            false => start..end + further,
        }
    }

    /// Those stored letters, with each frameshift undone, so that they are read in one frame.
    pub fn mend<'a>(&self, frameshifts: &[Frameshift], stored: &'a [u8]) -> Cow<'a, [u8]> {
        if self.own(frameshifts).is_empty() {
            return stored.into();
        }
        let in_reading_order = |mut bases: Vec<u8>| {
            if self.frame.is_reverse() {
                bases.reverse();
            }
            bases
        };
        let (bases, mut mended, mut next) = (in_reading_order(stored.into()), Vec::new(), 0);
        for shift in frameshifts {
            let end = next + 3 * shift.codons as usize - mended.len();
            mended.extend(&bases[next..end]);
            next = end.wrapping_add_signed(shift.bases.into());
        }
        mended.extend(&bases[next..]);
        in_reading_order(mended).into()
    }
}

/// The bases that some frameshifts skip, less those that they read again.
pub fn net_shift(frameshifts: &[Frameshift]) -> isize {
    frameshifts
        .iter()
        .map(|shift| isize::from(shift.bases))
        .sum()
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

impl From<Rule> for Rescoring {
    fn from(rule: Rule) -> Self {
        match rule {
            Rule::Rescaled => Self::Rescaled,
            Rule::Adjusted => Self::Adjusted,
        }
    }
}

/// One local alignment (a high-scoring segment pair).
///
/// In `blastn` the subject is always on its plus strand, and the query on either.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hsp {
    pub query: Span,
    pub subject: Span,
    pub path: Path,
    /// The changes of frame on the translated side, in order. They are no columns of the path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frameshifts: Vec<Frameshift>,
    pub score: i32,
    pub bits: f64,
    pub evalue: f64,
    /// The number of alignments whose sum gave the E-value: 1 for one on its own.
    pub linked: u32,
    pub rescoring: Rescoring,
    /// The occurrence of a pattern in the query that it started from, counted from 1; else 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub occurrence: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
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

impl Round {
    /// The number of the search of domains that comes before the first round of `deltablast`. Its
    /// subjects are those of the database of profiles.
    pub const OF_DOMAINS: usize = 0;

    pub fn is_of_domains(&self) -> bool {
        self.number == Self::OF_DOMAINS
    }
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
