//! The programs and their tasks. A program says which side is translated and whether the subjects
//! are profiles, and a task is a program with a set of defaults.

use karlin_core::Molecule;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Program {
    Blastp,
    Blastn,
    Blastx,
    Tblastn,
    Tblastx,
    Rpsblast,
    Rpstblastn,
}

impl Program {
    pub const ALL: [Self; 7] = [
        Self::Blastp,
        Self::Blastn,
        Self::Blastx,
        Self::Tblastn,
        Self::Tblastx,
        Self::Rpsblast,
        Self::Rpstblastn,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blastp => "blastp",
            Self::Blastn => "blastn",
            Self::Blastx => "blastx",
            Self::Tblastn => "tblastn",
            Self::Tblastx => "tblastx",
            Self::Rpsblast => "rpsblast",
            Self::Rpstblastn => "rpstblastn",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|program| program.name() == name)
    }

    /// The program's tasks, the default first.
    pub fn tasks(self) -> &'static [Task] {
        use Task::*;
        match self {
            Self::Blastp => &[
                Blastp,
                BlastpFast,
                BlastpRapid,
                BlastpShort,
                BlastpSensitive,
                BlastpExact,
                BlastpHybrid,
                BlastpFasta,
            ],
            Self::Blastn => &[Megablast, DcMegablast, Blastn, BlastnShort, BlastnFasta],
            Self::Blastx => &[Blastx, BlastxFast, BlastxRapid, BlastxSensitive],
            Self::Tblastn => &[Tblastn, TblastnFast, TblastnSensitive],
            Self::Tblastx => &[Tblastx],
            Self::Rpsblast => &[Rpsblast],
            Self::Rpstblastn => &[Rpstblastn],
        }
    }

    pub fn query_molecule(self) -> Molecule {
        match self {
            Self::Blastp | Self::Tblastn | Self::Rpsblast => Molecule::Protein,
            _ => Molecule::Dna,
        }
    }

    pub fn subject_molecule(self) -> Molecule {
        match self {
            Self::Blastp | Self::Blastx | Self::Rpsblast | Self::Rpstblastn => Molecule::Protein,
            _ => Molecule::Dna,
        }
    }

    /// The alphabet of the aligned letters.
    pub fn aligned_molecule(self) -> Molecule {
        match self {
            Self::Blastn => Molecule::Dna,
            _ => Molecule::Protein,
        }
    }

    /// Whether the subjects are the profiles of a database that `makeprofiledb` built.
    pub fn searches_profiles(self) -> bool {
        matches!(self, Self::Rpsblast | Self::Rpstblastn)
    }

    pub fn translates_query(self) -> bool {
        self.query_molecule() != self.aligned_molecule()
    }

    pub fn translates_subject(self) -> bool {
        self.subject_molecule() != self.aligned_molecule()
    }

    /// The stored letters of a subject for each aligned one.
    pub(crate) fn subject_step(self) -> u64 {
        if self.translates_subject() { 3 } else { 1 }
    }
}

/// A program with a set of defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    Blastp,
    BlastpFast,
    BlastpShort,
    BlastpExact,
    BlastpHybrid,
    Megablast,
    DcMegablast,
    Blastn,
    BlastnShort,
    Blastx,
    BlastxFast,
    Tblastn,
    TblastnFast,
    Tblastx,
    BlastpFasta,
    BlastnFasta,
    BlastpRapid,
    BlastxRapid,
    Rpsblast,
    Rpstblastn,
    BlastpSensitive,
    BlastxSensitive,
    TblastnSensitive,
}

impl Task {
    /// Whether it is a hybrid search with a predicted profile, for the most distant relatives.
    pub fn is_sensitive(self) -> bool {
        matches!(
            self,
            Self::BlastpSensitive | Self::BlastxSensitive | Self::TblastnSensitive
        )
    }

    /// Whether word hits come from the k-tuple method of FASTA.
    pub fn is_fasta(self) -> bool {
        matches!(self, Self::BlastpFasta | Self::BlastnFasta)
    }

    /// Whether it seeds with spaced words, and so looks for close relatives only.
    pub fn is_rapid(self) -> bool {
        matches!(self, Self::BlastpRapid | Self::BlastxRapid)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blastp => "blastp",
            Self::BlastpRapid => "blastp-rapid",
            Self::BlastpFast => "blastp-fast",
            Self::BlastpShort => "blastp-short",
            Self::BlastpExact => "blastp-exact",
            Self::BlastpHybrid => "blastp-hybrid",
            Self::BlastpSensitive => "blastp-sensitive",
            Self::BlastxSensitive => "blastx-sensitive",
            Self::TblastnSensitive => "tblastn-sensitive",
            Self::Megablast => "megablast",
            Self::DcMegablast => "dc-megablast",
            Self::Blastn => "blastn",
            Self::BlastnShort => "blastn-short",
            Self::BlastpFasta | Self::BlastnFasta => "fasta",
            Self::Blastx => "blastx",
            Self::BlastxFast => "blastx-fast",
            Self::BlastxRapid => "blastx-rapid",
            Self::Tblastn => "tblastn",
            Self::TblastnFast => "tblastn-fast",
            Self::Tblastx => "tblastx",
            Self::Rpsblast => "rpsblast",
            Self::Rpstblastn => "rpstblastn",
        }
    }

    pub fn program(self) -> Program {
        let has_task = |program: &Program| program.tasks().contains(&self);
        let program = Program::ALL.into_iter().find(has_task);
        program.expect("every task belongs to a program")
    }
}
