//! NCBI's sequence identifiers, and the forms in which BLAST+ prints them.

mod accession;
mod binary;
mod parse;

use karlin_core::Molecule;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The `gnl` database whose tags are positions, for sequences whose ids were not parsed.
const ORDINAL_DATABASE: &str = "BL_ORD_ID";

/// The archives whose ids have an accession, a version and a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Archive {
    GenBank,
    Embl,
    Pir,
    SwissProt,
    Trembl,
    RefSeq,
    Ddbj,
    Prf,
    ThirdPartyGenBank,
    ThirdPartyEmbl,
    ThirdPartyDdbj,
    Pipeline,
    AnnotationTrack,
}

/// Each archive's FASTA tag, and its branch in the ASN.1 type `Seq-id`.
const ARCHIVES: [(Archive, &str, u8); 13] = [
    (Archive::GenBank, "gb", 4),
    (Archive::Embl, "emb", 5),
    (Archive::Pir, "pir", 6),
    (Archive::SwissProt, "sp", 7),
    (Archive::Trembl, "tr", 7),
    (Archive::RefSeq, "ref", 9),
    (Archive::Ddbj, "dbj", 12),
    (Archive::Prf, "prf", 13),
    (Archive::ThirdPartyGenBank, "tpg", 15),
    (Archive::ThirdPartyEmbl, "tpe", 16),
    (Archive::ThirdPartyDdbj, "tpd", 17),
    (Archive::Pipeline, "gpp", 18),
    (Archive::AnnotationTrack, "nat", 19),
];

impl Archive {
    pub fn tag(self) -> &'static str {
        ARCHIVES[self as usize].1
    }

    fn from_tag(tag: &str) -> Option<Self> {
        let row = ARCHIVES.iter().find(|row| row.1.eq_ignore_ascii_case(tag));
        row.map(|row| row.0)
    }
}

/// One name of a sequence. It displays in FASTA form, such as `ref|NP_000509.1|`.
///
/// ```
/// use karlin_db::SeqId;
/// let id = &SeqId::parse("NP_000509.1")[0];
/// assert_eq!(id.to_string(), "ref|NP_000509.1|");
/// assert_eq!(id.accession(), "NP_000509");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SeqId {
    Local(String),
    Gi(u64),
    /// `bbs`, `bbm` and `gim`, numbers from the time before GIs.
    BackboneSequence(u64),
    BackboneMolecule(u64),
    Import(u64),
    /// One of `accession` and `name` may be empty.
    Archived {
        archive: Archive,
        accession: String,
        version: Option<u32>,
        name: String,
    },
    General {
        database: String,
        tag: String,
    },
    Patent {
        country: String,
        number: String,
        sequence: u64,
        /// Of an application, its type of document, such as `A1`; empty where that is not stated.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        application: Option<String>,
    },
    /// `chain` is a space where the entry names none.
    Pdb {
        entry: String,
        chain: String,
    },
}

impl SeqId {
    /// `gnl|BL_ORD_ID|oid`, the id of a sequence whose title was not parsed.
    pub fn ordinal(oid: u32) -> Self {
        Self::General {
            database: ORDINAL_DATABASE.into(),
            tag: oid.to_string(),
        }
    }

    /// The number in an id made by [`SeqId::ordinal`].
    pub fn as_ordinal(&self) -> Option<u32> {
        match self {
            Self::General { database, tag } if database == ORDINAL_DATABASE => tag.parse().ok(),
            _ => None,
        }
    }

    pub fn gi(&self) -> Option<u64> {
        match *self {
            Self::Gi(gi) => Some(gi),
            _ => None,
        }
    }

    pub(crate) fn has_version(&self) -> bool {
        matches!(self, Self::Archived { version, .. } if version.is_some())
    }

    /// The id without its type or version: `NP_000509`, `1ABC_A`, `LabDB:gene7`.
    pub fn accession(&self) -> String {
        match self {
            Self::Local(name) => name.clone(),
            Self::Gi(number)
            | Self::BackboneSequence(number)
            | Self::BackboneMolecule(number)
            | Self::Import(number) => number.to_string(),
            Self::Archived {
                accession, name, ..
            } if accession.is_empty() => name.clone(),
            Self::Archived { accession, .. } => accession.to_ascii_uppercase(),
            Self::General { database, tag } => format!("{database}:{tag}"),
            Self::Patent {
                country,
                number,
                sequence,
                ..
            } => format!("{country}{number}_{sequence}"),
            Self::Pdb { entry, chain } if chain.trim().is_empty() => entry.clone(),
            Self::Pdb { entry, chain } => format!("{entry}_{chain}"),
        }
    }

    /// The accession, with its version where it has one.
    pub fn accession_version(&self) -> String {
        match self {
            Self::Archived {
                version: Some(version),
                ..
            } => format!("{}.{version}", self.accession()),
            _ => self.accession(),
        }
    }

    /// The shortest form that still names the sequence, as in titles and `blastdbcmd`'s FASTA.
    pub fn bare(&self) -> String {
        match self {
            Self::Gi(_)
            | Self::Archived {
                archive: Archive::Pir | Archive::Prf,
                ..
            } => self.to_string(),
            _ => self.accession_version(),
        }
    }

    /// The number of a sequencing trace, whose id is `gnl|ti|number`.
    pub(crate) fn trace(&self) -> Option<u64> {
        match self {
            Self::General { database, tag } if database == "ti" => tag.parse().ok(),
            _ => None,
        }
    }

    /// Whether RefSeq issues this accession to predicted transcripts and proteins.
    pub(crate) fn is_model(&self) -> bool {
        let is_predicted = |prefix: &&str| self.accession().starts_with(prefix);
        self.tag() == "ref" && ["XM_", "XP_", "XR_", "YP_"].iter().any(is_predicted)
    }

    /// Several ids of one sequence in FASTA form: `gi|4504349|ref|NP_000509.1|`.
    pub fn join(ids: &[Self]) -> String {
        let forms: Vec<_> = ids.iter().map(Self::to_string).collect();
        forms.join("|")
    }

    /// The id that a ranking prefers; the first of equals.
    pub fn best(ids: &[Self], ranking: Ranking) -> Option<&Self> {
        let rank = |id: &&Self| (id.class(ranking), id.incompleteness());
        match ids {
            [only] => Some(only),
            _ => ids.iter().min_by_key(rank),
        }
    }

    /// Ranks the ids of one class: the more of its parts an id lacks, the later it comes.
    fn incompleteness(&self) -> usize {
        match self {
            Self::General { database, .. } if database == "TRACE" => 5,
            Self::Archived {
                accession,
                version,
                name,
                ..
            } => {
                4 * usize::from(version.is_none())
                    + 3 * usize::from(accession.is_empty())
                    + 2 * usize::from(name.is_empty())
            }
            _ => 0,
        }
    }

    fn class(&self, ranking: Ranking) -> usize {
        let order = match ranking {
            Ranking::Text => {
                "ref,sp,tr,pir,pdb,gb,emb,dbj,tpg,tpe,tpd gpp,nat,prf pat,lcl gnl gi bbs,bbm,gim"
            }
            Ranking::Stable => {
                "gi gb,emb,dbj,sp,tr,pir,prf,pdb,tpg,tpe,tpd ref pat gpp nat bbs,bbm,gim gnl,lcl"
            }
            Ranking::Blast => {
                "ref sp,tr pir pdb gb emb dbj tpg tpe tpd gpp nat prf pat gi gnl lcl gim bbm bbs"
            }
            Ranking::Fasta(Molecule::Protein) => {
                "ref sp,tr pir gb bbm bbs pdb emb,dbj,tpg,tpe,tpd,gpp,nat prf pat gnl gi lcl gim"
            }
            Ranking::Fasta(Molecule::Dna) => {
                "ref emb,dbj,tpg,tpe,tpd,gpp,nat gb bbm bbs pdb pat gnl gi lcl gim,pir,sp,tr,prf"
            }
        };
        let holds = |class: &str| class.split(',').any(|tag| tag == self.tag());
        order.split(' ').position(holds).unwrap_or(usize::MAX)
    }

    /// The type's tag in FASTA form.
    pub fn tag(&self) -> &'static str {
        match self {
            Self::Local(_) => "lcl",
            Self::Gi(_) => "gi",
            Self::BackboneSequence(_) => "bbs",
            Self::BackboneMolecule(_) => "bbm",
            Self::Import(_) => "gim",
            Self::Archived { archive, .. } => archive.tag(),
            Self::General { .. } => "gnl",
            Self::Patent { .. } => "pat",
            Self::Pdb { .. } => "pdb",
        }
    }
}

/// The orders in which BLAST+ prefers one id of a sequence to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// Accessions first and GIs late, as reports show ids (NCBI's `WorstRank` and `Score`).
    Text,
    /// GIs first (NCBI's `BestRank`).
    Stable,
    /// For sorting merged deflines (NCBI's `BlastRank`).
    Blast,
    /// For FASTA titles (NCBI's `FastaAARank` and `FastaNARank`).
    Fasta(Molecule),
}

impl fmt::Display for SeqId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}|", self.tag())?;
        match self {
            Self::Archived {
                accession,
                version: Some(version @ 1..),
                name,
                ..
            } if !accession.is_empty() => write!(out, "{accession}.{version}|{name}"),
            Self::Archived {
                accession, name, ..
            } => write!(out, "{accession}|{name}"),
            Self::General { database, tag } => write!(out, "{database}|{tag}"),
            Self::Patent {
                country,
                number,
                sequence,
                application,
            } => {
                let document = application.as_deref().unwrap_or_default();
                write!(out, "{country}|{number}{document}|{sequence}")
            }
            Self::Pdb { entry, chain } => write!(out, "{entry}|{chain}"),
            _ => out.write_str(&self.accession()),
        }
    }
}
