//! Damage gives an error or changes nothing; without checksums it still never panics.

use crate::fixture::{Folder, Random, content, parsed};
use karlin_core::Molecule::{self, Dna, Protein};
use karlin_core::Result;
use karlin_db::{BuildOptions, Builder, Defline, IdList, MaskAlgorithm, extension};
use std::fs;

const LAYOUTS: [(Molecule, u32); 2] = [(Protein, 4), (Dna, 5)];

fn build(folder: &Folder, molecule: Molecule, version: u32) {
    let algorithm = MaskAlgorithm {
        id: 20,
        program: 20,
        name: "seg".into(),
        options: String::new(),
        description: String::new(),
    };
    let options = BuildOptions {
        version,
        mask_algorithms: vec![algorithm],
        ..parsed(molecule)
    };
    let mut builder = Builder::new(&folder.path("db"), options).unwrap();
    for (n, record) in (1..).zip(Random::new(5).records(molecule, 12, 90)) {
        let title = format!("gi|{n}|pdb|1ABC|c{n} title");
        let defline = Defline {
            taxid: n % 3,
            ..Defline::parse(&title)
        };
        let masks = vec![(20, vec![0..1, 1..record.residues.len()])];
        builder
            .add(&record.residues, vec![defline], &masks)
            .unwrap();
    }
    builder.finish(&[]).unwrap();
}

/// Leaves an index as BLAST+ writes it, and returns the table of checksums that ended it.
fn take_checksums(folder: &Folder, name: &str) -> Vec<u8> {
    let mut index = folder.read(name);
    let mark = index.split_off(index.len() - 12);
    let size = u32::from_le_bytes(mark[8..].try_into().unwrap()) as usize;
    let table = index.split_off(index.len() - size);
    folder.write(name, index);
    table
}

/// Everything that the database answers.
fn answers(folder: &Folder, molecule: Molecule) -> Result<String> {
    let database = folder.open("db", molecule)?;
    let content = content(&database)?;
    let alphabet = molecule.letters().len();
    assert!(
        content
            .iter()
            .flat_map(|entry| &entry.0)
            .all(|&code| usize::from(code) < alphabet)
    );
    let masks: Result<Vec<_>> = database.oids().map(|oid| database.masks(oid, 20)).collect();
    let found = ["1ABC", "1ABC_c7", "9"].map(|id| database.find(id));
    let found: Result<Vec<_>> = found.into_iter().collect();
    let taxon = database.listed(&IdList::Taxids(vec![1]))?;
    Ok(format!(
        "{content:?} {:?} {:?} {taxon:?} {:?}",
        masks?,
        found?,
        database.totals()
    ))
}

/// Harms each file in turn, and calls `judge` with its name.
fn each_harm(folder: &Folder, trials: usize, mut judge: impl FnMut(&str)) {
    let mut random = Random::new(6);
    for name in folder.names() {
        let whole = folder.read(&name);
        for _ in 0..trials {
            let mut harmed = whole.clone();
            random.harm(&mut harmed);
            folder.write(&name, harmed);
            judge(&name);
        }
        folder.write(&name, whole);
    }
}

#[test]
fn with_checksums_no_answer_is_wrong_and_a_check_finds_the_harm() {
    for (molecule, version) in LAYOUTS {
        let folder = Folder::new();
        build(&folder, molecule, version);
        let right = answers(&folder, molecule).unwrap();
        folder.open("db", molecule).unwrap().verify().unwrap();
        each_harm(&folder, 25, |name| {
            if let Ok(answers) = answers(&folder, molecule) {
                assert_eq!(answers, right, "{name}");
            }
            // Only the metadata has no checksums, and an index may lose its checksums and nothing else.
            if let Ok(verified) = folder.open("db", molecule).and_then(|it| it.verify()) {
                let unsealed = name.ends_with("in") && verified.volumes_with_checksums == 0;
                assert!(name.ends_with("js") || unsealed, "{name}");
            }
        });
    }
}

#[test]
fn without_checksums_harm_is_an_error_or_an_answer_in_the_alphabet() {
    for (molecule, version) in LAYOUTS {
        let (folder, mut errors) = (Folder::new(), 0);
        build(&folder, molecule, version);
        take_checksums(&folder, &format!("db.{}", extension(molecule, "in")));
        each_harm(&folder, 60, |_| {
            let verified = folder.open("db", molecule).and_then(|it| it.verify());
            errors += usize::from(answers(&folder, molecule).is_err() || verified.is_err());
        });
        assert!(errors > 120, "{errors}");
    }
}

#[test]
fn only_the_blocks_that_are_read_are_checked() {
    let (folder, records) = (Folder::new(), Random::new(7).records(Protein, 400, 500));
    folder.build("db", parsed(Protein), &records);
    let mut letters = folder.read("db.psq");
    letters[1] ^= 2;
    folder.write("db.psq", letters);
    let database = folder.open("db", Protein).unwrap();
    assert_eq!(database.protein(399).unwrap(), records[399].residues);
    let error = database.protein(0).unwrap_err();
    assert!(error.message.contains("db.psq is damaged"), "{error}");
}

#[test]
fn checksums_of_version_1_count_while_they_belong_to_the_index() {
    let (folder, records) = (Folder::new(), Random::new(8).records(Protein, 5, 50));
    folder.build("db", parsed(Protein), &records);
    take_checksums(&folder, "db.pin");
    let mark = |number: u32| [&b"karlin\0\x01"[..], &number.to_le_bytes()].concat();
    folder.write("db.pin", [folder.read("db.pin"), mark(7)].concat());
    let mut letters = folder.read("db.psq");
    let (size, sum) = (letters.len() as u64, crc32fast::hash(&letters));
    letters[1] = 1 + letters[1] % 20;
    folder.write("db.psq", letters);
    let is_caught = || content(&folder.open("db", Protein).unwrap()).is_err();
    assert!(!is_caught());
    for number in [7, 8] {
        let head = [
            &mark(number)[..],
            &[1, 0, 0, 0],
            b"psq\0",
            &size.to_le_bytes(),
        ]
        .concat();
        let sums = [crc32fast::hash(&head), sum].map(u32::to_le_bytes);
        folder.write("db.pck", [head, sums.concat()].concat());
        assert_eq!(is_caught(), number == 7);
    }
}

#[test]
fn a_copy_under_another_name_keeps_its_checksums() {
    let folder = Folder::new();
    build(&folder, Dna, 5);
    for name in folder.names() {
        folder.write(&name.replacen("db", "copy", 1), folder.read(&name));
    }
    let verified = folder.open("copy", Dna).unwrap().verify().unwrap();
    assert_eq!(verified.volumes_with_checksums, 1);
}

#[test]
fn a_missing_or_foreign_volume_is_named() {
    let (folder, records) = (Folder::new(), Random::new(9).records(Protein, 20, 9));
    for (name, max_file_size) in [("db", 400), ("other", 600)] {
        folder.build(
            name,
            BuildOptions {
                max_file_size,
                ..parsed(Protein)
            },
            &records,
        );
    }
    for name in folder
        .names()
        .iter()
        .filter(|name| name.starts_with("other.01."))
    {
        folder.write(&name.replace("other", "db"), folder.read(name));
    }
    assert!(folder.refusal("db").contains("db.01 does not match"));
    fs::remove_file(folder.path("db.00.psq")).unwrap();
    assert!(folder.refusal("db").contains("db.00.psq is missing"));
}

#[test]
fn a_defline_that_nests_without_end_is_refused() {
    let folder = Folder::new();
    let record = karlin_core::Record::new("x".repeat(400_000), vec![1]);
    folder.build("db", BuildOptions::new(Protein, ""), &[record]);
    take_checksums(&folder, "db.pin");
    let mut nested = vec![0x30, 0x80, 0x30, 0x80, 0xa1, 0x80, 0x30, 0x80, 0, 0, 0, 0];
    let size = folder.read("db.phr").len();
    nested.extend([0xa9, 0x80].iter().cycle().take(size - nested.len()));
    folder.write("db.phr", nested);
    assert!(folder.open("db", Protein).unwrap().deflines(0).is_err());
}
