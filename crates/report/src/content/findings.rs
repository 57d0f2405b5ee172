//! A query's result, together with all that a report shows of its subjects.

use karlin_db::Defline;
use karlin_search::filter::LEAST_EVALUE;
use karlin_search::{Hsp, QueryStatistics, Round, Span};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The terminal's table and the plots draw HSPs with a higher E-value faintly.
pub const DOUBTFUL_EVALUE: f64 = 0.01;
/// Fewer subjects than this are not worth another thread.
pub const SUBJECTS_PER_TASK: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub title: String,
    /// That of a profile HMM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accession: Option<String>,
    #[serde(with = "codes")]
    pub residues: Vec<u8>,
    pub masks: Vec<Span>,
    pub statistics: QueryStatistics,
    pub subjects: Vec<Subject>,
    pub round: Option<Round>,
    /// In a shard, the subjects that a merged list may be drawn from under `-perc_identity`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<karlin_search::Candidate>,
}

/// A hit: one subject with its HSPs, best first. It has at least one defline and one HSP.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub oid: u32,
    pub length: usize,
    pub deflines: Vec<Defline>,
    /// That of a profile HMM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accession: Option<String>,
    #[serde(rename = "alignments")]
    pub hsps: Vec<ReportedHsp>,
    /// The start and the codes of each stretch of the stored sequence that was read around the HSPs,
    /// in order, if the format needs any.
    #[serde(skip)]
    pub(crate) excerpts: Vec<(usize, Vec<u8>)>,
}

/// An HSP, with the letters of the subject that it covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedHsp {
    pub hsp: Hsp,
    /// The subject's codes in the alignment, read in their frame.
    #[serde(with = "codes")]
    pub subject_codes: Vec<u8>,
    /// The subject's masks that overlap the HSP, as positions on the stored sequence.
    pub subject_masks: Vec<Range<usize>>,
    /// The subject's bases beside a site that make its PAM, on the query's strand.
    #[serde(default, with = "codes", skip_serializing_if = "Vec::is_empty")]
    pub pam: Vec<u8>,
}

impl Subject {
    /// The first of the HSPs with the highest bit score.
    pub fn highest_scoring(&self) -> &ReportedHsp {
        let higher = |a: &&ReportedHsp, b: &&ReportedHsp| b.hsp.bits.total_cmp(&a.hsp.bits);
        let best = self.hsps.iter().min_by(higher);
        best.expect("a subject has an HSP")
    }

    /// The HSPs that cover letters of both sequences. `karlin align` reports an empty one for a pair
    /// that has nothing in common.
    pub(crate) fn placed_hsps(&self) -> impl Iterator<Item = &ReportedHsp> {
        (self.hsps.iter()).filter(|one| one.hsp.query.length() > 0 && one.hsp.subject.length() > 0)
    }

    /// The first taxid that any of its deflines has.
    pub(crate) fn taxid(&self) -> Option<u32> {
        let mut taxids = self.deflines.iter().map(|defline| defline.taxid);
        taxids.find(|&taxid| taxid != 0)
    }

    pub fn total_bits(&self) -> f64 {
        self.hsps.iter().map(|alignment| alignment.hsp.bits).sum()
    }

    /// How many stored letters of the query lie in any HSP.
    pub fn query_covered(&self, query_length: usize) -> usize {
        let ranges = self.hsps.iter().map(|a| a.on_query(query_length));
        union_length(ranges.collect())
    }

    pub fn covered(&self) -> usize {
        let ranges = self.hsps.iter().map(|a| a.on_subject(self.length));
        union_length(ranges.collect())
    }
}

pub fn union_length(ranges: Vec<Range<usize>>) -> usize {
    let apart = karlin_core::mask::merged(ranges);
    apart.iter().map(ExactSizeIterator::len).sum()
}

impl ReportedHsp {
    /// The E-value as it is reported.
    pub fn evalue(&self) -> f64 {
        match self.hsp.evalue < LEAST_EVALUE {
            true => 0.0,
            false => self.hsp.evalue,
        }
    }

    /// Its place on the stored query.
    pub fn on_query(&self, query_length: usize) -> Range<usize> {
        self.hsp
            .query
            .on_sequence(&self.hsp.frameshifts, query_length)
    }

    /// Its place on the stored subject.
    pub fn on_subject(&self, subject_length: usize) -> Range<usize> {
        self.hsp
            .subject
            .on_sequence(&self.hsp.frameshifts, subject_length)
    }

    /// The same with `flank` more letters at each end, as far as the subject has them.
    pub(crate) fn flanked(&self, subject_length: usize, flank: usize) -> Range<usize> {
        let Range { start, end } = self.on_subject(subject_length);
        start.saturating_sub(flank)..end.saturating_add(flank).min(subject_length)
    }

    /// Whether it joins opposite strands, or a reverse strand and a protein.
    pub(crate) fn is_reverse(&self) -> bool {
        self.hsp.query.frame.is_reverse() != self.hsp.subject.frame.is_reverse()
    }
}

/// Sequence codes as a string in an archive, one character for each.
mod codes {
    use serde::{Deserialize, Deserializer, Serializer};

    const FIRST: u8 = b'0';

    pub fn serialize<S: Serializer>(codes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        let text: Vec<u8> = codes.iter().map(|code| FIRST + code).collect();
        to.serialize_str(str::from_utf8(&text).map_err(serde::ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        let bytes = String::deserialize(from)?.into_bytes().into_iter();
        Ok(bytes.map(|byte| byte.wrapping_sub(FIRST)).collect())
    }
}
