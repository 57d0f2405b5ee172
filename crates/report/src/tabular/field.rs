//! The columns that a table can have.

use karlin_core::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Query(Id),
    QueryLength,
    QueryTitle,
    /// The round of `psiblast`.
    Round,
    /// The same for all of a subject's HSPs.
    Subject(SubjectField),
    Hsp(HspField),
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
    File,
    Length,
    QueryCoverage,
    UniqueQueryCoverage,
    Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HspField {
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
    Btop,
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
    use {HspField as H, Field::*, SubjectField as S};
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
        ("qstart", "q. start", Hsp(H::QueryStart)),
        ("qend", "q. end", Hsp(H::QueryEnd)),
        ("sstart", "s. start", Hsp(H::SubjectStart)),
        ("send", "s. end", Hsp(H::SubjectEnd)),
        ("qseq", "query seq", Hsp(H::QueryLetters)),
        ("sseq", "subject seq", Hsp(H::SubjectLetters)),
        ("evalue", "evalue", Hsp(H::Evalue)),
        ("bitscore", "bit score", Hsp(H::Bits)),
        ("score", "score", Hsp(H::Score)),
        ("length", "alignment length", Hsp(H::Length)),
        ("pident", "% identity", Hsp(H::PercentIdentical)),
        ("nident", "identical", Hsp(H::Identities)),
        ("mismatch", "mismatches", Hsp(H::Mismatches)),
        ("positive", "positives", Hsp(H::Positives)),
        ("gapopen", "gap opens", Hsp(H::GapOpenings)),
        ("gaps", "gaps", Hsp(H::GapColumns)),
        ("ppos", "% positives", Hsp(H::PercentPositive)),
        ("frames", "query/sbjct frames", Hsp(H::Frames)),
        ("qframe", "query frame", Hsp(H::QueryFrame)),
        ("sframe", "sbjct frame", Hsp(H::SubjectFrame)),
        ("btop", "BTOP", Hsp(H::Btop)),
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
        ("sstrand", "subject strand", Hsp(H::Strand)),
        ("qcovs", "% query coverage per subject", Subject(S::QueryCoverage)),
        ("qcovhsp", "% query coverage per hsp", Hsp(H::QueryCoverage)),
        ("qcovus", "% query coverage per uniq subject", Subject(S::UniqueQueryCoverage)),
        ("qtitle", "query title", QueryTitle),
        ("round", "round", Round),
        ("sfile", "subject file", Subject(S::File)),
        ("scovs", "% subject coverage", Subject(S::Coverage)),
        ("scovhsp", "% subject coverage per hsp", Hsp(H::SubjectCoverage)),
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
                | Self::QueryTitle
                | Self::Subject(
                    Id(_) | AllIds(_) | Title | AllTitles | File | Taxon(_) | AllTaxa(_)
                )
        )
    }

    /// What stands between the entries of a cell that has several.
    pub fn separator(self) -> Option<&'static str> {
        match self {
            Self::Subject(SubjectField::AllIds(_) | SubjectField::AllTaxa(_)) => Some(";"),
            Self::Subject(SubjectField::AllTitles) => Some("<>"),
            Self::Hsp(HspField::Frames) => Some("/"),
            _ => None,
        }
    }
}
