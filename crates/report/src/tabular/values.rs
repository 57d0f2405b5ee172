//! The rows of a table as values, for programs.

use super::field::Id;
use super::hsp_cells::frame_number;
use super::subject_cells::{id, subject_id};
use crate::content::{
    Context, Findings, Gatherer, Layout, Name, Needs, Origin, Query, QueryView, ReportedHsp,
    Subject, printed, query_defline,
};
use karlin_core::Result;
use karlin_db::Database;
use karlin_search::{QueryResult, filter};
use rayon::prelude::*;

/// One alignment. Each field is the `-outfmt` column of its name, but not rounded.
///
/// Positions count from 1 and include both ends. On a reverse strand the start is the larger.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The query's id.
    pub qaccver: String,
    /// The subject's id.
    pub saccver: String,
    /// The percentage of the columns whose letters are identical.
    pub pident: f64,
    /// The number of columns.
    pub length: usize,
    pub mismatch: usize,
    /// The number of gaps.
    pub gapopen: usize,
    pub qstart: usize,
    pub qend: usize,
    pub sstart: usize,
    pub send: usize,
    pub evalue: f64,
    pub bitscore: f64,
    pub score: i32,
    pub nident: usize,
    pub positive: usize,
    /// The number of columns in gaps.
    pub gaps: usize,
    pub qlen: usize,
    pub slen: usize,
    /// The whole percentage of the query that lies in any alignment with this subject.
    pub qcovs: usize,
    /// The whole percentage of the subject that lies in any of them.
    pub scovs: usize,
    pub qframe: i8,
    pub sframe: i8,
    /// None where the subject has no taxon.
    pub staxid: Option<u32>,
    /// Also for the sequences of a file, where tables have `N/A`.
    pub stitle: String,
    /// The query's aligned letters, with `-` in gaps.
    pub qseq: String,
    /// The subject's aligned letters, likewise.
    pub sseq: String,
}

/// Turns the results of one search, in their order, into hits.
pub struct HitReader<'a> {
    context: Context,
    gatherer: Gatherer<'a>,
    queries: usize,
}

impl<'a> HitReader<'a> {
    pub fn new(origin: Origin, database: &'a Database) -> Result<Self> {
        Ok(Self {
            gatherer: Gatherer::new(&origin, database)?,
            context: Context::new(origin, Layout::whole(0), Needs::default())?,
            queries: 0,
        })
    }

    pub fn hits(&mut self, result: QueryResult) -> Result<Vec<Hit>> {
        self.queries += 1;
        let findings = self.gatherer.findings(result)?;
        let lists = findings.into_lists(&self.context).into_iter();
        Ok(lists.flat_map(|list| self.of_list(list)).collect())
    }

    fn of_list(&self, findings: Findings) -> Vec<Hit> {
        let mut query = Query::new(&self.context, self.queries, findings);
        let (view, subjects) = &query.in_rows();
        let name = view.name();
        let query = id(&name, name.word(), Id::AccessionVersion);
        let subjects = subjects.par_iter().with_min_len(16);
        subjects
            .flat_map_iter(|subject| of_subject(view, &query, subject))
            .collect()
    }
}

/// The `qaccver` of the query that has this number, counted from 1, and this title.
pub fn qaccver(origin: &Origin, number: usize, title: &str) -> String {
    let defline = query_defline(origin, title);
    let name = Name::of_query(origin, number, &defline);
    id(&name, name.word(), Id::AccessionVersion)
}

fn of_subject(view: &QueryView, query: &str, subject: &Subject) -> Vec<Hit> {
    let saccver = subject_id(view, &view.first_name(subject), Id::AccessionVersion);
    let (qlen, slen) = (view.searched_length(), subject.length);
    let qcovs = filter::coverage(subject.query_covered(view.length()), qlen) as usize;
    let scovs = filter::coverage(subject.covered(), slen) as usize;

    let hit = |alignment: &ReportedHsp| {
        let aligned = view.aligned(subject.length, alignment);
        let (query_row, subject_row) = aligned.rows();
        let [(qstart, qend), (sstart, send)] = aligned.ends();
        let (length, nident, (gapopen, gaps)) =
            (aligned.length(), aligned.identities(), aligned.gaps());
        Hit {
            qaccver: query.into(),
            saccver: saccver.clone(),
            pident: nident as f64 / length.max(1) as f64 * 100.0,
            length,
            mismatch: length - nident - gaps,
            gapopen,
            qstart,
            qend,
            sstart,
            send,
            evalue: alignment.evalue(),
            bitscore: alignment.hsp.bits,
            score: alignment.hsp.score,
            nident,
            positive: aligned.positives(&view.context.positives),
            gaps,
            qlen,
            slen,
            qcovs,
            scovs,
            qframe: frame_number(view, query_row.span.frame),
            sframe: frame_number(view, subject_row.span.frame),
            staxid: subject.taxid(),
            stitle: subject.deflines[0].title.clone(),
            qseq: printed(&query_row.letters).into(),
            sseq: printed(&subject_row.letters).into(),
        }
    };
    subject.hsps.iter().map(hit).collect()
}
