//! A scratch folder with databases in it, and seeded random content for them.

use karlin_core::{Molecule, Record, Result};
use karlin_db::{BuildOptions, Builder, Database, Defline, Ranking};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::path::PathBuf;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    /// Sequences named `s0`, `s1` and so on; nucleotides have short and long ambiguous runs.
    pub fn records(&mut self, molecule: Molecule, count: usize, longest: usize) -> Vec<Record> {
        let record = |number| {
            let (length, mut residues) = (1 + self.below(longest), Vec::new());
            while residues.len() < length {
                match (molecule, self.below(40)) {
                    (Molecule::Protein, _) => residues.push(1 + self.below(27) as u8),
                    (_, 0) => residues.extend(vec![4 + self.below(11) as u8; 1 + self.below(20)]),
                    _ => residues.push(self.below(4) as u8),
                }
            }
            Record::new(format!("s{number} sequence {number}"), residues)
        };
        (0..count).map(record).collect()
    }

    /// Flips a bit, overwrites a few bytes, or cuts the end off.
    pub fn harm(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len());
        match self.below(4) {
            0 => bytes.truncate(at),
            1 => bytes[at..]
                .iter_mut()
                .take(8)
                .for_each(|byte| *byte = self.below(256) as u8),
            _ => bytes[at] ^= 1 << self.below(8),
        }
    }
}

pub fn parsed(molecule: Molecule) -> BuildOptions {
    BuildOptions {
        index_ids: true,
        ..BuildOptions::new(molecule, "Sample")
    }
}

/// Proteins with these titles; the one at place n has n + 1 letters.
pub fn titled(titles: &[&str]) -> Vec<Record> {
    let record = |(at, title): (usize, &&str)| Record::new(*title, vec![1; at + 1]);
    titles.iter().enumerate().map(record).collect()
}

/// The accession of every defline that a database shows.
pub fn shown(database: &Database) -> Vec<String> {
    let deflines = database
        .oids()
        .flat_map(|oid| database.deflines(oid).unwrap());
    deflines
        .map(|defline| defline.best_id(Ranking::Text).unwrap().bare())
        .collect()
}

/// Every sequence with its deflines.
pub fn content(database: &Database) -> Result<Vec<(Vec<u8>, Vec<Defline>)>> {
    let entry = |oid| {
        Ok((
            database.residues(oid, 0..usize::MAX)?,
            database.deflines(oid)?,
        ))
    };
    database.oids().map(entry).collect()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        // Thousands of small writes are quicker in memory, where the system offers that.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
        Self(folder.unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap().flatten();
        let mut names: Vec<_> = entries
            .map(|it| it.file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// A build that is not yet finished. A title that ends in `taxid=N` gives that taxid.
    pub fn start(&self, name: &str, options: BuildOptions, records: &[Record]) -> Result<Builder> {
        let (molecule, parse_ids) = (options.molecule, options.index_ids);
        let mut builder = Builder::new(&self.path(name), options)?;
        for record in records {
            let mut deflines = Defline::of_record(&record.title, molecule, parse_ids, 0);
            for defline in &mut deflines {
                let taxid = defline
                    .title
                    .split_once("taxid=")
                    .map(|it| it.1.parse().unwrap());
                defline.taxid = taxid.unwrap_or(0);
            }
            builder.add(&record.residues, deflines, &Vec::new())?;
        }
        Ok(builder)
    }

    pub fn build(&self, name: &str, options: BuildOptions, records: &[Record]) -> Database {
        let molecule = options.molecule;
        self.start(name, options, records)
            .unwrap()
            .finish(&[])
            .unwrap();
        self.open(name, molecule).unwrap()
    }

    pub fn open(&self, name: &str, molecule: Molecule) -> Result<Database> {
        Database::open_built(self.path(name).to_str().unwrap(), molecule)
    }

    /// The message with which opening a protein database fails.
    pub fn refusal(&self, name: &str) -> String {
        self.open(name, Molecule::Protein).err().unwrap().message
    }
}
