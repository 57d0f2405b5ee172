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
        each_harm(&folder, 25, |name| {
            if let Ok(answers) = answers(&folder, molecule) {
                assert_eq!(answers, right, "{name}");
            }
            // Only the metadata has no checksums, and an index may lose its seal and nothing else.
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
        fs::remove_file(folder.path(&format!("db.{}", extension(molecule, "ck")))).unwrap();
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
fn checksums_left_from_an_earlier_build_raise_no_alarm() {
    let (folder, mut random) = (Folder::new(), Random::new(8));
    folder.build("db", parsed(Protein), &random.records(Protein, 5, 50));
    let stale = folder.read("db.pck");
    let right = content(&folder.build("db", parsed(Protein), &random.records(Protein, 5, 50)));
    folder.write("db.pck", stale);
    let index = folder.read("db.pin");
    // As BLAST+ leaves an index, it ends without a seal.
    for index in [&index[..], &index[..index.len() - 12]] {
        folder.write("db.pin", index);
        assert_eq!(content(&folder.open("db", Protein).unwrap()), right);
    }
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
    fs::remove_file(folder.path("db.pck")).unwrap();
    let mut nested = vec![0x30, 0x80, 0x30, 0x80, 0xa1, 0x80, 0x30, 0x80, 0, 0, 0, 0];
    let size = folder.read("db.phr").len();
    nested.extend([0xa9, 0x80].iter().cycle().take(size - nested.len()));
    folder.write("db.phr", nested);
    assert!(folder.open("db", Protein).unwrap().deflines(0).is_err());
}
