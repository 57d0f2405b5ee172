//! The results for programs: one document, with a line for each pair.

use super::Flags;
use super::pairs::MOST_TIES;
use super::text::{Shown, gap_columns, identities};
use crate::flags::Chosen;
use karlin_align::optimal::Alignment;
use karlin_stats::pvalue;
use serde::Serialize;
use serde_json::json;

const VERSION: u32 = 1;

pub const CLOSING: &str = "\n]}\n";

pub fn opening(flags: &Flags, chosen: &Chosen) -> String {
    let gaps = (!flags.ungapped).then_some(chosen.gaps);
    let scheme = json!({
        "scores": chosen.scores_name(),
        "gapopen": gaps.map(|gaps| gaps.open),
        "gapextend": gaps.map(|gaps| gaps.extend),
    });
    let mode = json!(flags.mode);
    format!("{{\"version\":{VERSION},\"mode\":{mode},\"scheme\":{scheme},\"alignments\":[\n")
}

/// The parts that were not asked for are left out.
#[derive(Serialize)]
struct Pair<'a> {
    query: &'a str,
    subject: &'a str,
    query_length: usize,
    subject_length: usize,
    score: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    hybrid_score: Option<f64>,
    #[serde(flatten)]
    significance: Option<Significance>,
    #[serde(flatten)]
    alignment: Option<Columns>,
    #[serde(flatten)]
    posteriors: Option<Posteriors<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<&'a [Vec<i32>]>,
    #[serde(flatten)]
    ties: Option<Ties>,
}

#[derive(Serialize)]
struct Significance {
    bits: f64,
    evalue: f64,
    pvalue: f64,
}

/// Positions count from 1, and include both ends.
#[derive(Serialize)]
struct Columns {
    query_start: usize,
    query_end: usize,
    subject_start: usize,
    subject_end: usize,
    length: usize,
    identities: usize,
    gaps: usize,
    query_row: String,
    subject_row: String,
}

#[derive(Serialize)]
struct Posteriors<'a> {
    log_likelihood_ratio: f64,
    posteriors: &'a [f64],
}

#[derive(Serialize)]
struct Ties {
    ties: Vec<Columns>,
    more_ties: bool,
}

pub fn pair(shown: &Shown) -> String {
    let Shown {
        query,
        subject,
        outcome,
        ..
    } = *shown;
    let columns = |alignment: &Alignment| {
        let rows = shown.rows(alignment);
        Columns {
            query_start: alignment.query.start + 1,
            query_end: alignment.query.end,
            subject_start: alignment.subject.start + 1,
            subject_end: alignment.subject.end,
            length: alignment.path.length(),
            identities: identities(&rows),
            gaps: gap_columns(alignment),
            query_row: rows.0,
            subject_row: rows.1,
        }
    };
    let pair = Pair {
        query: query.id(),
        subject: subject.id(),
        query_length: query.residues.len(),
        subject_length: subject.residues.len(),
        score: outcome.score,
        hybrid_score: outcome.hybrid_score,
        significance: outcome.significance.map(|found| Significance {
            bits: found.bits,
            evalue: found.evalue,
            pvalue: pvalue(found.evalue),
        }),
        alignment: outcome.alignment.as_ref().map(columns),
        posteriors: outcome.posteriors.as_ref().map(|found| Posteriors {
            log_likelihood_ratio: found.log_ratio,
            posteriors: &found.columns,
        }),
        matrix: outcome.matrix.as_deref(),
        ties: outcome.ties.as_ref().map(|ties| Ties {
            ties: ties.iter().take(MOST_TIES).map(columns).collect(),
            more_ties: ties.len() > MOST_TIES,
        }),
    };
    serde_json::to_string(&pair).expect("every key is text")
}
