//! How much of the findings a report shows, and in what order.

#[derive(Clone, Debug)]
pub struct Layout {
    /// The subjects listed at the head of a text report.
    pub descriptions: usize,
    /// The subjects whose alignments are shown, in any format.
    pub alignments: usize,
    /// The subjects that the page shows at each locus of a long query.
    pub subjects_per_locus: usize,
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
    /// Every subject, in the order of the search.
    pub fn whole(line_length: usize) -> Self {
        Self {
            descriptions: usize::MAX,
            alignments: usize::MAX,
            subjects_per_locus: usize::MAX,
            line_length,
            show_gis: false,
            subject_order: None,
            alignment_order: AlignmentOrder::Evalue,
        }
    }

    /// The most subjects that any part of the report shows.
    pub fn subjects(&self) -> usize {
        self.descriptions.max(self.alignments)
    }
}
