//! Picks the program and the task for queries and a target of which nothing else is known.
//!
//! The two molecules give the program. Short queries get a short task, and DNA gets `blastn`'s
//! words of 11 unless the search is so large that only `megablast` ends in good time.

use crate::queries::Lengths;
use karlin_core::Molecule;
use karlin_search::{Composition, Options, Program, Task};

/// NCBI's manual gives the short tasks for queries below these lengths.
const SHORT_DNA: usize = 50;
const SHORT_PEPTIDE: usize = 30;
/// Words of 11 take only seconds for up to this many pairs of a query base and a target base.
const MOST_PAIRS_FOR_BLASTN: u128 = 100_000_000_000_000;

/// A DNA query of this length may hold several genes. A 16S or 18S gene is shorter, and is searched
/// much faster for having one list.
const LONG_DNA: usize = 2000;

/// The program for two molecules that are known.
pub fn program_for(query: Molecule, target: Molecule) -> Program {
    match (query, target) {
        (Molecule::Protein, Molecule::Protein) => Program::Blastp,
        (Molecule::Protein, Molecule::Dna) => Program::Tblastn,
        (Molecule::Dna, Molecule::Protein) => Program::Blastx,
        (Molecule::Dna, Molecule::Dna) => Program::Blastn,
    }
}

/// A task, and why it was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub task: Task,
    reason: Reason,
    /// The length from which a query gets the best subjects for each of its loci.
    long_query: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Given,
    Usual,
    Short,
    Distant,
    Large,
}

impl Choice {
    pub(super) fn new(program: Program, queries: Lengths, target_letters: u64) -> Self {
        let is_short = |length: usize| is_short(program, length);
        let pairs = u128::from(queries.total) * u128::from(target_letters);
        let (task, reason) = match program {
            Program::Blastn if is_short(queries.longest) => (Task::BlastnShort, Reason::Short),
            Program::Blastp if is_short(queries.longest) => (Task::BlastpShort, Reason::Short),
            Program::Tblastn if is_short(queries.longest) => (Task::Tblastn, Reason::Short),
            Program::Blastn
                if pairs <= MOST_PAIRS_FOR_BLASTN || queries.shortest.is_some_and(is_short) =>
            {
                (Task::Blastn, Reason::Distant)
            }
            Program::Blastn => (Task::Megablast, Reason::Large),
            _ => (program.tasks()[0], Reason::Usual),
        };
        Self {
            reason,
            ..Self::given(task)
        }
    }

    /// A task that the user named.
    pub(super) fn given(task: Task) -> Self {
        Self {
            task,
            reason: Reason::Given,
            long_query: None,
        }
    }

    /// Has long DNA queries keep every locus, unless `queries` are known to hold none.
    pub(super) fn with_loci(self, queries: Lengths) -> Self {
        let is_dna = self.task.program().query_molecule() == Molecule::Dna;
        let may_be_long = queries.longest >= LONG_DNA || !queries.are_all;
        let long_query = (is_dna && may_be_long).then_some(LONG_DNA);
        Self { long_query, ..self }
    }

    /// `tblastn` has no task for peptides, so it gets the settings of one.
    fn is_peptide_in_dna(&self) -> bool {
        (self.task, self.reason) == (Task::Tblastn, Reason::Short)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::for_task(self.task);
        options.long_query = self.long_query;
        if self.is_peptide_in_dna() {
            options.set_matrix("PAM30");
            (options.seg, options.composition) = (None, Composition::Off);
            options.evalue = 1000.0;
        }
        options
    }

    /// The program and flags that have the same options.
    pub fn command(&self) -> String {
        let mut command = match self.task.program() {
            _ if self.is_peptide_in_dna() => {
                "tblastn -matrix PAM30 -seg no -comp_based_stats 0 -evalue 1000".into()
            }
            Program::Tblastx => "tblastx".into(),
            program => format!("{} -task {}", program.name(), self.task.name()),
        };
        command.extend(self.long_query.map(|least| format!(" -long_query {least}")));
        command
    }

    /// What is compared with what, and why in this way.
    pub fn explanation(&self) -> String {
        let sides = match self.task.program() {
            Program::Blastp => "protein against protein",
            Program::Blastn => "DNA against DNA",
            Program::Blastx => "translated DNA against protein",
            Program::Tblastn => "protein against translated DNA",
            Program::Tblastx => "translated DNA against translated DNA",
        };
        let why = match self.reason {
            Reason::Given | Reason::Usual => "",
            Reason::Short => ", with short queries",
            Reason::Distant => ", distant matches too",
            Reason::Large => ", close matches only, as both are large; -task blastn finds more",
        };
        format!("{sides}{why}")
    }

    /// Whether a query is too short to be served well, having come among longer ones.
    pub(super) fn neglects(&self, length: usize) -> bool {
        !matches!(self.reason, Reason::Given | Reason::Short)
            && is_short(self.task.program(), length)
    }
}

fn is_short(program: Program, length: usize) -> bool {
    match program {
        Program::Blastn => (1..SHORT_DNA).contains(&length),
        Program::Blastp | Program::Tblastn => (1..SHORT_PEPTIDE).contains(&length),
        Program::Blastx | Program::Tblastx => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::input::Source;

    #[test]
    fn the_target_settles_what_short_letters_are() {
        use {Molecule::*, Program::*};
        let cases = [
            ("GTGYCAGCMGCCGCGGTAA", Dna, Blastn),
            ("GGGGSGGGGSGGGGS", Protein, Blastp),
            ("ATGGCCATTGTAATGGGCCGC", Protein, Blastx),
            ("DYKDDDDK", Protein, Blastp),
            ("YPYDVPDYA", Dna, Tblastn),
        ];
        for (letters, target, expected) in cases {
            let source = Source::new("query", letters.as_bytes()).unwrap();
            let query = crate::Unread::from(source).molecule_against(target);
            assert_eq!(program_for(query, target), expected, "{letters}");
        }
    }

    #[test]
    fn megablast_is_only_for_large_searches_of_long_queries() {
        let task = |queries: &[usize], target| {
            let mut lengths = Lengths::default();
            queries.iter().for_each(|&length| lengths.add(length));
            Choice::new(Program::Blastn, lengths, target).task
        };
        let human = 3_000_000_000;
        assert_eq!(task(&[20, 0, 49], human), Task::BlastnShort);
        assert_eq!(task(&[2000], human), Task::Blastn);
        assert_eq!(task(&[5_000_000], 5_000_000), Task::Blastn);
        assert_eq!(task(&[5_000_000], human), Task::Megablast);
        assert_eq!(task(&[5_000_000, 20], human), Task::Blastn);
    }
}
