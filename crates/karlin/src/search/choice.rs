//! Picks the program and the task for queries and a target of which nothing else is known.
//!
//! The two molecules give the program. Short queries get a short task, and DNA gets `blastn`'s
//! words of 11 where those are done before BLAST+'s `megablast` would be. Large sets of reads get
//! `blastx-rapid`.

use crate::queries::Lengths;
use karlin_core::Molecule;
use karlin_search::loci::LONG_DNA;
use karlin_search::{Composition, Finder, Options, Program, Task};

/// NCBI's manual gives the short tasks for queries below these lengths.
const SHORT_DNA: usize = 50;
const SHORT_PEPTIDE: usize = 30;
/// BLAST+ takes about a tenth of a second to start. In that time, words of 11 get through this
/// many pairs of a query base and a target base. Reading the target costs as much as 6,000 more
/// query bases would.
const MOST_PAIRS_FOR_BLASTN: u128 = 400_000_000_000;
const SCAN_BASES: u128 = 6000;
/// In that time, too, this many query bases are aligned with a subject. Every subject may match.
const MOST_ALIGNED_FOR_BLASTN: u128 = 2_000_000;
/// `blastx` takes about a minute for this many pairs of a query base and a target letter.
const MOST_PAIRS_FOR_BLASTX: u128 = 100_000_000_000_000;
/// Queries count as reads if there are at least this many, and they are long enough for spaced words.
const FEWEST_READS: u64 = 1000;
const SHORTEST_READ: usize = 75;
/// The E-value limit for reciprocal best hits. Chance pairs would often be each other's best.
const RECIPROCAL_EVALUE: f64 = 1e-3;
/// The E-value limit in a list of domains, where a chance row would pass for a part of the protein.
const DOMAIN_EVALUE: f64 = 0.01;
/// The percentage that two domains may share, since alignments often run a little past a border.
const DOMAIN_OVERLAP: f64 = 30.0;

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
    /// The length of a list, if it is not the task's own.
    max_subjects: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Given,
    Usual,
    Short,
    Distant,
    Large,
    Reads,
    Reciprocal,
    Domains,
}

impl Choice {
    pub(super) fn new(
        program: Program,
        queries: Lengths,
        subjects: u64,
        target_letters: u64,
    ) -> Self {
        let is_short = |length: usize| is_short(program, length);
        let [bases, subjects, letters] = [queries.total, subjects, target_letters].map(u128::from);
        let is_small = (bases + SCAN_BASES) * letters <= MOST_PAIRS_FOR_BLASTN
            && bases * subjects <= MOST_ALIGNED_FOR_BLASTN;
        let are_reads = queries.longest >= SHORTEST_READ
            && queries.total >= FEWEST_READS * queries.longest as u64;
        let (task, reason) = match program {
            Program::Blastn if is_short(queries.longest) => (Task::BlastnShort, Reason::Short),
            Program::Blastp if is_short(queries.longest) => (Task::BlastpShort, Reason::Short),
            Program::Tblastn if is_short(queries.longest) => (Task::Tblastn, Reason::Short),
            Program::Blastn if is_small => (Task::Blastn, Reason::Distant),
            Program::Blastn => (Task::Megablast, Reason::Large),
            Program::Blastx
                if are_reads && (bases * letters > MOST_PAIRS_FOR_BLASTX || !queries.are_all) =>
            {
                (Task::BlastxRapid, Reason::Reads)
            }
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
            max_subjects: None,
        }
    }

    /// The choice for reciprocal best hits, which are seldom so faint that a fast task misses them.
    pub(super) fn reciprocal(program: Program, given: Option<Task>) -> Self {
        let task = given.unwrap_or(match program {
            Program::Blastp => Task::BlastpFast,
            Program::Blastn => Task::Blastn,
            _ => program.tasks()[0],
        });
        Self {
            reason: Reason::Reciprocal,
            max_subjects: Some(usize::MAX),
            ..Self::given(task)
        }
    }

    /// The choice that lists every domain of each query. A task that is not for a database of
    /// profiles has profile HMMs as its subjects.
    pub(super) fn of_domains(task: Task) -> Self {
        Self {
            reason: Reason::Domains,
            max_subjects: Some(usize::MAX),
            ..Self::given(task)
        }
    }

    fn searches_hmms(&self) -> bool {
        self.reason == Reason::Domains && !self.task.program().searches_profiles()
    }

    /// Gives the list as much room for each of several targets as one alone would have.
    pub(super) fn with_room_for(self, targets: usize) -> Self {
        let max_subjects = (targets > 1).then(|| targets * self.options().max_subjects);
        Self {
            max_subjects,
            ..self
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
        options.max_subjects = self.max_subjects.unwrap_or(options.max_subjects);
        if self.reason == Reason::Reciprocal {
            (options.evalue, options.max_hsps) = (RECIPROCAL_EVALUE, Some(1));
        }
        if self.reason == Reason::Domains {
            (options.evalue, options.domain_overlap) = (DOMAIN_EVALUE, Some(DOMAIN_OVERLAP));
        }
        if self.searches_hmms() {
            (options.finder, options.seg, options.sum_statistics) = (Finder::Hybrid, None, false);
        }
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
            program if self.searches_hmms() => program.name().into(),
            program if self.reason == Reason::Domains => format!(
                "{} -evalue {DOMAIN_EVALUE} -domain_overlap {DOMAIN_OVERLAP}",
                program.name()
            ),
            program if program.tasks().len() == 1 => program.name().into(),
            program => format!("{} -task {}", program.name(), self.task.name()),
        };
        command.extend(self.long_query.map(|least| format!(" -long_query {least}")));
        command.extend(
            self.max_subjects
                .filter(|&most| most < usize::MAX)
                .map(|most| format!(" -max_target_seqs {most}")),
        );
        command
    }

    /// What is compared with what, and why in this way.
    pub fn explanation(&self) -> String {
        let sides = match self.task.program() {
            Program::Blastp if self.searches_hmms() => "protein against profile HMMs",
            Program::Blastx if self.searches_hmms() => "translated DNA against profile HMMs",
            Program::Blastp => "protein against protein",
            Program::Blastn => "DNA against DNA",
            Program::Blastx => "translated DNA against protein",
            Program::Tblastn => "protein against translated DNA",
            Program::Tblastx => "translated DNA against translated DNA",
            Program::Rpsblast => "protein against profiles",
            Program::Rpstblastn => "translated DNA against profiles",
        };
        let why = match self.reason {
            Reason::Given | Reason::Usual => "",
            Reason::Short if self.task == Task::BlastnShort => {
                ", with short queries; karlin sites finds every site of a primer or a guide, and \
                 karlin pcr the products"
            }
            Reason::Short => ", with short queries",
            Reason::Distant => ", distant matches too",
            Reason::Reads => ", close matches only, as the reads are many; -task blastx finds more",
            Reason::Large => ", close matches only; -task blastn is slower and finds more",
            Reason::Reciprocal => ", for reciprocal best hits",
            Reason::Domains => ", for the domains of each query",
        };
        format!("{sides}{why}")
    }

    /// Whether a query is too short to be served well, having come among longer ones.
    pub(super) fn neglects(&self, length: usize) -> bool {
        !matches!(
            self.reason,
            Reason::Given | Reason::Short | Reason::Reciprocal | Reason::Domains
        ) && is_short(self.task.program(), length)
    }
}

pub(super) fn is_short(program: Program, length: usize) -> bool {
    match program {
        Program::Blastn => (1..SHORT_DNA).contains(&length),
        Program::Blastp | Program::Tblastn => (1..SHORT_PEPTIDE).contains(&length),
        _ => false,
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
    fn the_rapid_task_is_only_for_large_sets_of_reads() {
        let task = |count: u64, length: usize, are_all, target| {
            let total = count * length as u64;
            let lengths = Lengths {
                longest: length,
                total,
                are_all,
            };
            Choice::new(Program::Blastx, lengths, target / 400, target).task
        };
        let swiss_prot = 200_000_000;
        assert_eq!(task(20_000, 150, true, swiss_prot), Task::BlastxRapid);
        assert_eq!(task(70_000, 150, false, 1_000_000), Task::BlastxRapid);
        assert_eq!(task(20_000, 150, true, 1_000_000), Task::Blastx);
        assert_eq!(task(1000, 150, true, swiss_prot), Task::Blastx);
        assert_eq!(task(100_000, 36, false, swiss_prot), Task::Blastx);
        assert_eq!(task(50, 100_000, true, swiss_prot), Task::Blastx);
    }

    #[test]
    fn words_of_11_are_for_small_searches() {
        let task = |queries: &[usize], subjects, letters| {
            let mut lengths = Lengths::default();
            queries.iter().for_each(|&length| lengths.add(length));
            Choice::new(Program::Blastn, lengths, subjects, letters).task
        };
        let (human, bacterium) = (3_000_000_000, 5_000_000);
        assert_eq!(task(&[20, 0, 49], 24, human), Task::BlastnShort);
        assert_eq!(task(&[2000], 24, human), Task::Megablast);
        assert_eq!(task(&[2000, 20], 100, bacterium), Task::Blastn);
        assert_eq!(task(&[1500], 3000, bacterium), Task::Megablast);
        assert_eq!(task(&[5_000_000], 1, bacterium), Task::Megablast);
    }
}
