//! The columns that a table can have.

use karlin_core::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Query(Id),
    QueryLength,
    /// The same for all of a subject's alignments.
    Subject(SubjectField),
    Alignment(AlignmentField),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Id {
    Full,
    Gi,
    Accession,
    AccessionVersion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taxon {
    Id,
    Scientific,
    Common,
    Blast,
    Kingdom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectField {
    Id(Id),
    AllIds(Id),
    Title,
    AllTitles,
    Taxon(Taxon),
    AllTaxa(Taxon),
    Length,
    QueryCoverage,
    UniqueQueryCoverage,
    Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlignmentField {
    QueryStart,
    QueryEnd,
    SubjectStart,
    SubjectEnd,
    QueryLetters,
    SubjectLetters,
    Evalue,
    Bits,
    Score,
    Length,
    PercentIdentical,
    Identities,
    Mismatches,
    Positives,
    GapOpenings,
    GapColumns,
    PercentPositive,
    Frames,
    QueryFrame,
    SubjectFrame,
    Edits,
    Strand,
    QueryCoverage,
    SubjectCoverage,
}

/// A field with its name in `-outfmt` and its heading in format 7.
pub type Column = (&'static str, &'static str, Field);

pub const STANDARD: &str =
    "qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore";

#[rustfmt::skip]
pub const COLUMNS: &[Column] = {
    use {AlignmentField as A, Field::*, SubjectField as S};
    &[
        ("qseqid", "query id", Query(Id::Full)),
        ("qgi", "query gi", Query(Id::Gi)),
        ("qacc", "query acc.", Query(Id::Accession)),
        ("qaccver", "query acc.ver", Query(Id::AccessionVersion)),
        ("qlen", "query length", QueryLength),
        ("sseqid", "subject id", Subject(S::Id(Id::Full))),
        ("sallseqid", "subject ids", Subject(S::AllIds(Id::Full))),
        ("sgi", "subject gi", Subject(S::Id(Id::Gi))),
        ("sallgi", "subject gis", Subject(S::AllIds(Id::Gi))),
        ("sacc", "subject acc.", Subject(S::Id(Id::Accession))),
        ("saccver", "subject acc.ver", Subject(S::Id(Id::AccessionVersion))),
        ("sallacc", "subject accs.", Subject(S::AllIds(Id::Accession))),
        ("slen", "subject length", Subject(S::Length)),
        ("qstart", "q. start", Alignment(A::QueryStart)),
        ("qend", "q. end", Alignment(A::QueryEnd)),
        ("sstart", "s. start", Alignment(A::SubjectStart)),
        ("send", "s. end", Alignment(A::SubjectEnd)),
        ("qseq", "query seq", Alignment(A::QueryLetters)),
        ("sseq", "subject seq", Alignment(A::SubjectLetters)),
        ("evalue", "evalue", Alignment(A::Evalue)),
        ("bitscore", "bit score", Alignment(A::Bits)),
        ("score", "score", Alignment(A::Score)),
        ("length", "alignment length", Alignment(A::Length)),
        ("pident", "% identity", Alignment(A::PercentIdentical)),
        ("nident", "identical", Alignment(A::Identities)),
        ("mismatch", "mismatches", Alignment(A::Mismatches)),
        ("positive", "positives", Alignment(A::Positives)),
        ("gapopen", "gap opens", Alignment(A::GapOpenings)),
        ("gaps", "gaps", Alignment(A::GapColumns)),
        ("ppos", "% positives", Alignment(A::PercentPositive)),
        ("frames", "query/sbjct frames", Alignment(A::Frames)),
        ("qframe", "query frame", Alignment(A::QueryFrame)),
        ("sframe", "sbjct frame", Alignment(A::SubjectFrame)),
        ("btop", "BTOP", Alignment(A::Edits)),
        ("staxid", "subject tax id", Subject(S::Taxon(Taxon::Id))),
        ("ssciname", "subject sci name", Subject(S::Taxon(Taxon::Scientific))),
        ("scomname", "subject com names", Subject(S::Taxon(Taxon::Common))),
        ("sblastname", "subject blast name", Subject(S::Taxon(Taxon::Blast))),
        ("sskingdom", "subject super kingdom", Subject(S::Taxon(Taxon::Kingdom))),
        ("staxids", "subject tax ids", Subject(S::AllTaxa(Taxon::Id))),
        ("sscinames", "subject sci names", Subject(S::AllTaxa(Taxon::Scientific))),
        ("scomnames", "subject com names", Subject(S::AllTaxa(Taxon::Common))),
        ("sblastnames", "subject blast names", Subject(S::AllTaxa(Taxon::Blast))),
        ("sskingdoms", "subject super kingdoms", Subject(S::AllTaxa(Taxon::Kingdom))),
        ("stitle", "subject title", Subject(S::Title)),
        ("salltitles", "subject titles", Subject(S::AllTitles)),
        ("sstrand", "subject strand", Alignment(A::Strand)),
        ("qcovs", "% query coverage per subject", Subject(S::QueryCoverage)),
        ("qcovhsp", "% query coverage per hsp", Alignment(A::QueryCoverage)),
        ("qcovus", "% query coverage per uniq subject", Subject(S::UniqueQueryCoverage)),
        ("scovs", "% subject coverage", Subject(S::Coverage)),
        ("scovhsp", "% subject coverage per hsp", Alignment(A::SubjectCoverage)),
    ]
};

pub fn named(name: &str) -> Result<Column> {
    if let Some(column) = COLUMNS.iter().find(|column| column.0 == name) {
        return Ok(*column);
    }
    let likeness = |known| strsim::jaro_winkler(&name.to_lowercase(), known);
    let names = COLUMNS.iter().map(|column| column.0);
    let nearest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = match nearest.filter(|known| likeness(known) > 0.75) {
        Some(known) => format!("did you mean {known}?"),
        None => "-help lists them".into(),
    };
    Err(Error::input(format!("there is no field {name}; {advice}")))
}

impl Field {
    /// Whether it holds text that came from the user's files.
    pub fn is_free_text(self) -> bool {
        use SubjectField::*;
        matches!(
            self,
            Self::Query(_)
                | Self::Subject(Id(_) | AllIds(_) | Title | AllTitles | Taxon(_) | AllTaxa(_))
        )
    }

    /// What stands between the entries of a cell that has several.
    pub fn separator(self) -> Option<&'static str> {
        match self {
            Self::Subject(SubjectField::AllIds(_) | SubjectField::AllTaxa(_)) => Some(";"),
            Self::Subject(SubjectField::AllTitles) => Some("<>"),
            Self::Alignment(AlignmentField::Frames) => Some("/"),
            _ => None,
        }
    }
}
