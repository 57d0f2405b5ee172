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
    Product(ProductField),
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
    Pam,
}

/// The primer at the start of a product is 0, and the one at its end 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProductField {
    Start,
    End,
    Strand,
    Length,
    Primers,
    Mismatches(usize),
    Melting(usize),
    Letters,
}

/// A field with its name in `-outfmt` and its heading in format 7.
pub type Column = (&'static str, &'static str, Field);

/// The fields of one kind of table.
pub struct Catalog {
    pub own: &'static [Column],
    /// Which of [`COLUMNS`] it has beside those.
    shares: fn(Field) -> bool,
    /// What `std` stands for.
    pub standard: &'static str,
}

pub const ALIGNMENTS: Catalog = Catalog {
    own: &[],
    shares: |_| true,
    standard: "qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore",
};

#[rustfmt::skip]
pub const PRODUCTS: Catalog = {
    use {Field::Product, ProductField::*};
    Catalog {
        own: &[
            ("sstart", "s. start", Product(Start)),
            ("send", "s. end", Product(End)),
            ("sstrand", "subject strand", Product(Strand)),
            ("length", "product length", Product(Length)),
            ("primers", "primers", Product(Primers)),
            ("fmismatch", "mismatches at the start", Product(Mismatches(0))),
            ("rmismatch", "mismatches at the end", Product(Mismatches(1))),
            ("ftm", "Tm at the start", Product(Melting(0))),
            ("rtm", "Tm at the end", Product(Melting(1))),
            ("sseq", "product seq", Product(Letters)),
        ],
        shares: |field| field.is_free_text() || field == Field::Subject(SubjectField::Length),
        standard: "qaccver saccver sstart send sstrand length primers fmismatch rmismatch ftm rtm",
    }
};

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
        ("pam", "PAM", Hsp(H::Pam)),
    ]
};

pub fn named(catalog: &Catalog, name: &str) -> Result<Column> {
    let shared = COLUMNS.iter().filter(|column| (catalog.shares)(column.2));
    let columns = catalog.own.iter().chain(shared);
    if let Some(column) = columns.clone().find(|column| column.0 == name) {
        return Ok(*column);
    }
    let likeness = |known| strsim::jaro_winkler(&name.to_lowercase(), known);
    let names = columns.map(|column| column.0);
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
