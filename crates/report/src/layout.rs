//! How much of the findings a report shows, and in what order.

use crate::view::QueryView;
use crate::{Alignment, Subject};

#[derive(Clone, Debug)]
pub struct Layout {
    /// The subjects listed at the head of a text report.
    pub descriptions: usize,
    /// The subjects whose alignments are shown, in any format.
    pub alignments: usize,
    pub line_length: usize,
    pub show_gis: bool,
    /// Given an order, the list also has columns for total score, coverage and identity.
    pub subject_order: Option<SubjectOrder>,
    pub alignment_order: AlignmentOrder,
}

/// `-sorthits` 0 to 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectOrder {
    Evalue,
    Score,
    TotalScore,
    Identity,
    QueryCoverage,
}

/// `-sorthsps` 0 to 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlignmentOrder {
    Evalue,
    Score,
    QueryStart,
    Identity,
    SubjectStart,
}

impl Layout {
    /// The most subjects that any part of the report shows.
    pub fn subjects(&self) -> usize {
        self.descriptions.max(self.alignments)
    }

    pub(crate) fn arrange(&self, view: &QueryView, subjects: &mut Vec<Subject>) {
        subjects.truncate(self.subjects());
        let order = self.subject_order.unwrap_or(SubjectOrder::Evalue);
        if order != SubjectOrder::Evalue {
            if order == SubjectOrder::TotalScore {
                // BLAST+ turns ties round here.
                subjects.reverse();
            }
            subjects.sort_by_cached_key(|subject| subject_key(view, subject, order));
        }
        let order = match (self.alignment_order, order) {
            (AlignmentOrder::Evalue, SubjectOrder::Score) => AlignmentOrder::Score,
            (AlignmentOrder::Evalue, _) => return,
            (order, _) => order,
        };
        for subject in subjects {
            let length = subject.length;
            let key = |alignment: &Alignment| alignment_key(view, alignment, length, order);
            subject.alignments.sort_by_cached_key(key);
        }
    }
}

/// A sort key, since the bits of a positive float sort as it does.
fn falling(value: f64) -> u64 {
    !value.max(0.0).to_bits()
}

fn subject_key(view: &QueryView, subject: &Subject, order: SubjectOrder) -> (u64, u64) {
    let best = subject.highest_scoring();
    match order {
        SubjectOrder::Evalue => (0, 0),
        SubjectOrder::Score => (falling(best.hsp.bits), 0),
        SubjectOrder::TotalScore => (falling(subject.total_bits()), 0),
        SubjectOrder::Identity => (falling(view.pair(best).identity()), best.evalue().to_bits()),
        SubjectOrder::QueryCoverage => (
            falling(subject.query_covered(view.length()) as f64),
            subject.alignments[0].evalue().to_bits(),
        ),
    }
}

fn alignment_key(
    view: &QueryView,
    alignment: &Alignment,
    subject_length: usize,
    order: AlignmentOrder,
) -> (u64, u64) {
    let first = match order {
        AlignmentOrder::Evalue => 0,
        AlignmentOrder::Score => return (falling(alignment.hsp.bits), 0),
        AlignmentOrder::QueryStart => alignment.on_query(view.length()).start as u64,
        AlignmentOrder::Identity => falling(view.pair(alignment).identity()),
        AlignmentOrder::SubjectStart => alignment.on_subject(subject_length).start as u64,
    };
    (first, alignment.evalue().to_bits())
}
