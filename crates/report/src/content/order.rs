//! Cuts a query's list of subjects to length and sorts it, for `-sorthits` and `-sorthsps` or as
//! a list of domains.

use super::findings::{Findings, ReportedHsp, Subject};
use super::layout::{AlignmentOrder, SubjectOrder};
use super::list::shorten;
use super::name::query_defline;
use super::view::{Context, QueryView};

/// One query's findings, as they are handed to a format.
pub struct Query<'a> {
    pub context: &'a Context,
    /// Counted from 1.
    pub number: usize,
    pub findings: Findings,
}

impl<'a> Query<'a> {
    pub fn new(context: &'a Context, number: usize, findings: Findings) -> Self {
        Self {
            context,
            number,
            findings,
        }
    }

    /// The view of the query, and the subjects to show in their order.
    pub fn arranged(&mut self) -> (QueryView<'_>, &[Subject]) {
        self.arrange(false)
    }

    /// The same for a format of rows. Where domains are listed and no other order is asked for, each
    /// HSP is a subject of its own, and they follow the query.
    pub fn in_rows(&mut self) -> (QueryView<'_>, &[Subject]) {
        let Context { origin, layout, .. } = self.context;
        let is_sorted =
            layout.subject_order.is_some() || layout.alignment_order != AlignmentOrder::Evalue;
        self.arrange(origin.lists_domains() && !is_sorted)
    }

    fn arrange(&mut self, along_query: bool) -> (QueryView<'_>, &[Subject]) {
        let (context, findings) = (self.context, &mut self.findings);
        findings.masks.sort_unstable();
        let (options, count) = (&context.origin.options, context.longest_list);
        shorten(
            options,
            findings.residues.len(),
            &mut findings.subjects,
            count,
        );
        let view = QueryView {
            context,
            number: self.number,
            defline: query_defline(&context.origin, &findings.title),
            accession: findings.accession.as_deref(),
            residues: &findings.residues,
            masks: &findings.masks,
            statistics: findings.statistics,
            round: findings.round.as_ref(),
        };
        sort(&view, &mut findings.subjects);
        if along_query {
            split_along_query(view.length(), &mut findings.subjects);
        }
        (view, &findings.subjects)
    }
}

fn split_along_query(query_length: usize, subjects: &mut Vec<Subject>) {
    for mut subject in std::mem::take(subjects) {
        for hsp in std::mem::take(&mut subject.hsps) {
            let hsps = vec![hsp];
            subjects.push(Subject {
                hsps,
                ..subject.clone()
            });
        }
    }
    subjects.sort_by_key(|subject| subject.hsps[0].on_query(query_length).start);
}

pub fn sort(view: &QueryView, subjects: &mut [Subject]) {
    let layout = &view.context.layout;
    let order = layout.subject_order.unwrap_or(SubjectOrder::Evalue);
    if order != SubjectOrder::Evalue {
        if order == SubjectOrder::TotalScore {
            // BLAST+ lists subjects with equal totals in reverse.
            subjects.reverse();
        }
        subjects.sort_by_cached_key(|subject| subject_key(view, subject, order));
    }
    let order = match (layout.alignment_order, order) {
        (AlignmentOrder::Evalue, SubjectOrder::Score) => AlignmentOrder::Score,
        (AlignmentOrder::Evalue, _) => return,
        (order, _) => order,
    };
    for subject in subjects {
        let length = subject.length;
        let key = |alignment: &ReportedHsp| alignment_key(view, alignment, length, order);
        subject.hsps.sort_by_cached_key(key);
    }
}

/// A key that sorts the highest value first. The bits of a positive float sort as it does.
fn falling(value: f64) -> u64 {
    !value.max(0.0).to_bits()
}

fn subject_key(view: &QueryView, subject: &Subject, order: SubjectOrder) -> (u64, u64) {
    let best = subject.highest_scoring();
    match order {
        SubjectOrder::Evalue => (0, 0),
        SubjectOrder::Score => (falling(best.hsp.bits), 0),
        SubjectOrder::TotalScore => (falling(subject.total_bits()), 0),
        SubjectOrder::Identity => (
            falling(view.aligned(subject.length, best).identity()),
            best.evalue().to_bits(),
        ),
        SubjectOrder::QueryCoverage => (
            falling(subject.query_covered(view.length()) as f64),
            subject.hsps[0].evalue().to_bits(),
        ),
    }
}

fn alignment_key(
    view: &QueryView,
    alignment: &ReportedHsp,
    subject_length: usize,
    order: AlignmentOrder,
) -> (u64, u64) {
    let first = match order {
        AlignmentOrder::Evalue => 0,
        AlignmentOrder::Score => return (falling(alignment.hsp.bits), 0),
        AlignmentOrder::QueryStart => alignment.on_query(view.length()).start as u64,
        AlignmentOrder::Identity => falling(view.aligned(subject_length, alignment).identity()),
        AlignmentOrder::SubjectStart => alignment.on_subject(subject_length).start as u64,
    };
    (first, alignment.evalue().to_bits())
}
