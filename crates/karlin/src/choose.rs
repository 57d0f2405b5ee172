//! Picks the program and the task for queries and a target of which nothing else is known.

use karlin_core::input::Source;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::{SearchPath, split_names};
use karlin_search::{Composition, Options, Program, Task};
use std::path::Path;

/// NCBI's manual gives the short tasks for queries below these lengths.
const SHORT_DNA: usize = 50;
const SHORT_PEPTIDE: usize = 30;
/// Up to so many pairs of a query base and a target base, words of 11 take seconds.
const MOST_PAIRS_FOR_BLASTN: u128 = 100_000_000_000_000;
/// The queries are judged by their first records, up to either of these.
pub(crate) const JUDGED_LETTERS: u64 = 10_000_000;
pub(crate) const JUDGED_RECORDS: usize = 100_000;

/// What a name stands for.
pub enum Target {
    /// A sequence file, opened already, as a pipe can be opened only once.
    File(Source),
    /// The name is that of one or more databases of this molecule.
    Database(Molecule),
}

impl Target {
    /// A file, `-` for standard input, or else databases.
    ///
    /// A file goes before a database of the same name, which may be older than it.
    pub fn find(name: &str, preferred: Molecule) -> Result<Self> {
        let path = Path::new(name);
        if name != "-" && (!path.exists() || path.is_dir()) {
            return Self::find_database(name, preferred);
        }
        let stem = name.rsplit_once('.').map(|(stem, _)| stem);
        Source::open(path).map(Self::File).map_err(|error| {
            match stem.filter(|stem| database_molecule(stem, preferred).is_some()) {
                Some(stem) => Error::input(format!("{error}; the database is named {stem}")),
                None => error,
            }
        })
    }

    /// Databases, or else a file in one of their folders. Where a name has a database of each
    /// molecule, `preferred` decides.
    pub fn find_database(names: &str, preferred: Molecule) -> Result<Self> {
        if let Some(molecule) = database_molecule(names, preferred) {
            return Ok(Self::Database(molecule));
        }
        match SearchPath::from_environment().find_file(names) {
            Some(path) => Source::open(path).map(Self::File),
            None => Err(Error::database(format!(
                "no file or database is named {names}, here or on BLASTDB"
            ))),
        }
    }

    pub fn molecule(&self) -> Molecule {
        match self {
            Self::File(source) => source.likely_molecule(),
            Self::Database(molecule) => *molecule,
        }
    }
}

/// Of several names the first decides; opening them reports any that disagrees.
fn database_molecule(names: &str, preferred: Molecule) -> Option<Molecule> {
    let folders = SearchPath::from_environment();
    let first = split_names(names).into_iter().next()?;
    let has = |name: &str, molecule| folders.has_database(name, molecule);
    let molecules = [preferred, Molecule::Protein, Molecule::Dna].into_iter();
    let named = |name| molecules.clone().find(|&molecule| has(name, molecule));
    named(names).or_else(|| named(&first))
}

/// The program for two molecules that are known.
pub fn program_for(query: Molecule, target: Molecule) -> Program {
    match (query, target) {
        (Molecule::Protein, Molecule::Protein) => Program::Blastp,
        (Molecule::Protein, Molecule::Dna) => Program::Tblastn,
        (Molecule::Dna, Molecule::Protein) => Program::Blastx,
        (Molecule::Dna, Molecule::Dna) => Program::Blastn,
    }
}

/// What the choice of a task needs to know of the queries.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lengths {
    shortest: Option<usize>,
    longest: usize,
    pub(crate) total: u64,
}

impl Lengths {
    pub fn add(&mut self, length: usize) {
        if length > 0 {
            self.shortest = Some(self.shortest.map_or(length, |known| known.min(length)));
            self.longest = self.longest.max(length);
            self.total += length as u64;
        }
    }

    /// Measures the first records, and hands all of them back.
    pub fn read_ahead<I: Iterator<Item = Result<Record>>>(
        records: I,
    ) -> Result<(Self, impl Iterator<Item = Result<Record>>)> {
        let (mut lengths, mut first, mut rest) = (Self::default(), Vec::new(), records.fuse());
        while lengths.total < JUDGED_LETTERS && first.len() < JUDGED_RECORDS {
            let Some(record) = rest.next().transpose()? else {
                break;
            };
            lengths.add(record.residues.len());
            first.push(record);
        }
        Ok((lengths, first.into_iter().map(Ok).chain(rest)))
    }
}

/// A task, and why it was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub task: Task,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    Usual,
    Short,
    Distant,
    Large,
}

impl Choice {
    pub fn new(program: Program, queries: Lengths, target_letters: u64) -> Self {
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
        Self { task, reason }
    }

    /// A task that the user named.
    pub fn given(task: Task) -> Self {
        let reason = Reason::Usual;
        Self { task, reason }
    }

    /// `tblastn` has no task for peptides, so it gets the settings of one.
    fn is_peptide_in_dna(&self) -> bool {
        (self.task, self.reason) == (Task::Tblastn, Reason::Short)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::for_task(self.task);
        if self.is_peptide_in_dna() {
            options.set_matrix("PAM30");
            (options.seg, options.composition) = (None, Composition::Off);
            options.evalue = 1000.0;
        }
        options
    }

    /// The program and flags that have the same options.
    pub fn command(&self) -> String {
        match self.task.program() {
            _ if self.is_peptide_in_dna() => {
                "tblastn -matrix PAM30 -seg no -comp_based_stats 0 -evalue 1000".into()
            }
            Program::Tblastx => "tblastx".into(),
            program => format!("{} -task {}", program.name(), self.task.name()),
        }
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
            Reason::Usual => "",
            Reason::Short => ", with short queries",
            Reason::Distant => ", distant matches too",
            Reason::Large => ", close matches only, as both are large; -task blastn finds more",
        };
        format!("{sides}{why}")
    }

    /// Whether a query is too short to be served well, having come among longer ones.
    pub fn neglects(&self, length: usize) -> bool {
        self.reason != Reason::Short && is_short(self.task.program(), length)
    }
}

/// For the queries that [`Choice::neglects`].
pub fn neglect_warning(count: usize) -> String {
    format!(
        "{count} of the queries may be too short for settings that suit the others: \
         search with the short ones alone, and more may be found"
    )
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
