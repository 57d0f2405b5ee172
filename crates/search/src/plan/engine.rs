//! The engine of a search: how its HSPs are found and how they are extended.

use super::options::{Finder, Options};
use super::task::{Program, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    /// Word hits, and then X-drop extension of proteins.
    Protein(Seeds),
    /// Word hits, and then greedy or X-drop extension of DNA.
    Dna(Seeds),
    /// Smith-Waterman against every subject.
    Exact,
    /// Hybrid alignment against every subject.
    Hybrid,
    /// Word hits on the profiles of a database, and then X-drop extension.
    Domains,
    /// The matches of a pattern, and then X-drop extension of their flanks.
    Pattern,
}

/// The rule that finds ungapped HSPs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seeds {
    ProteinWords,
    DnaWords,
    /// Spaced words over classes of amino acids.
    SpacedWords,
    /// The k-tuples of FASTA, in either alphabet.
    FastaTuples,
}

impl Engine {
    pub fn of(options: &Options) -> Self {
        match (options.finder, options.task) {
            _ if options.pattern.is_some() => Self::Pattern,
            (_, task) if task.program().searches_profiles() => Self::Domains,
            (Finder::Exact, _) => Self::Exact,
            (Finder::Hybrid, _) => Self::Hybrid,
            (Finder::Seeds, task) if task.is_rapid() => Self::Protein(Seeds::SpacedWords),
            (Finder::Seeds, Task::BlastpFasta) => Self::Protein(Seeds::FastaTuples),
            (Finder::Seeds, Task::BlastnFasta) => Self::Dna(Seeds::FastaTuples),
            (Finder::Seeds, task) if task.program() == Program::Blastn => {
                Self::Dna(Seeds::DnaWords)
            }
            (Finder::Seeds, _) => Self::Protein(Seeds::ProteinWords),
        }
    }

    /// The engine of a round. A pattern serves only the first, which has no PSSM.
    pub fn in_round(self, has_pssm: bool) -> Self {
        match self {
            Self::Pattern if has_pssm => Self::Protein(Seeds::ProteinWords),
            _ => self,
        }
    }
}
