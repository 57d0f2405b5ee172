//! What goes into a database comes out of it, in NCBI's layout.

use crate::fixture::{Folder, Random, content, parsed, titled};
use karlin_core::Molecule::{Dna, Protein};
use karlin_core::Record;
use karlin_db::{BuildOptions, Builder, Database, Defline, LOWER_CASE, MaskAlgorithm, SeqId};

#[test]
fn sequences_and_titles_survive_in_every_layout() {
    let (folder, mut random) = (Folder::new(), Random::new(1));
    for (molecule, version, index_ids, max_file_size) in [
        (Protein, 5, true, 4000),
        (Protein, 4, false, 4000),
        (Dna, 5, false, u32::MAX),
        (Dna, 4, true, 2500),
    ] {
        let records = random.records(molecule, 100, 300);
        let options = BuildOptions {
            version,
            index_ids,
            max_file_size,
            ..parsed(molecule)
        };
        let database = folder.build("db", options, &records);
        assert_eq!((database.version(), database.title()), (version, "Sample"));
        let letters: usize = records.iter().map(|record| record.residues.len()).sum();
        assert_eq!(
            (database.sequence_count(), database.letter_count()),
            (100, letters as u64)
        );
        for (oid, record) in (0..).zip(&records) {
            assert_eq!(database.length(oid), Ok(record.residues.len()));
            let deflines = Defline::of_record(&record.title, molecule, index_ids, oid);
            assert_eq!(database.deflines(oid), Ok(deflines));
            let end = random.below(record.residues.len() + 1);
            let start = random.below(end + 1);
            assert_eq!(
                database.residues(oid, start..end).unwrap(),
                record.residues[start..end]
            );
        }
        let in_memory = records.into_iter().map(Ok);
        let in_memory = Database::from_records(molecule, "", in_memory, index_ids).unwrap();
        assert_eq!(content(&database), content(&in_memory));
        let verified = database.verify().unwrap();
        assert_eq!(verified.volumes > 1, max_file_size < u32::MAX);
        assert_eq!(verified.volumes_with_checksums, verified.volumes);
        assert!(database.length(100).is_err());
    }
}

#[test]
fn a_database_without_sequences_is_not_damaged() {
    for molecule in [Protein, Dna] {
        let database = Folder::new().build("db", parsed(molecule), &[]);
        assert_eq!(database.oid_count(), 0);
    }
}

/// The bytes that makeblastdb 2.16 writes for this record.
#[test]
fn files_are_those_of_blast() {
    let folder = Folder::new();
    let records = [Record::new(
        "gi|5|ref|NM_000518.5| beta",
        Dna.encode("ACGTNNNNNNRYACGTAB"),
    )];
    folder.build("db", parsed(Dna), &records);
    let hex = |name| {
        folder
            .read(name)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    assert_eq!(
        hex("db.nsq"),
        "001b86811b1200000004f50000045000000aa000000be0000011"
    );
    assert_eq!(
        hex("db.nhr"),
        "30803080a0801a04626574610000a1803080ab800201050000a9803080a1801a094e4d5f30303035\
         31380000a38002010500000000000000000000a280020100000000000000"
    );
    assert_eq!(
        hex("db.nos"),
        "01000000000000000c000000000000000b4e4d5f3030303531382e35"
    );
    assert_eq!(
        hex("db.nni"),
        "00000001000000000000000800000001000000010000010000000000000000000000000000000005\
         00000000ffffffff00000000"
    );
}

#[test]
fn a_run_of_unknown_bases_may_be_longer_than_one_entry_holds() {
    let residues = Dna.encode(format!("AC{}GT", "N".repeat(10_000)));
    let record = Ok(Record::new("gap", residues.clone()));
    let database = Database::from_records(Dna, "", [record].into_iter(), false).unwrap();
    let dna = database.packed(0).unwrap();
    assert_eq!(dna.unpack(0..dna.length), residues);
    let runs = Vec::from_iter(dna.ambiguities_in(0..dna.length).map(|run| run.0));
    assert_eq!(runs, [2..4097, 4097..8192, 8192..10_002]);
    assert_eq!(
        dna.ambiguities_in(5000..5010).collect::<Vec<_>>(),
        [(5000..5010, 14)]
    );
}

#[test]
fn records_in_memory_keep_their_lower_case_and_empty_ones_do_not_count() {
    let masked = Record {
        lower_case: vec![1..2, 3..4],
        ..Record::new("b", vec![1; 5])
    };
    let records = [Ok(Record::new("a", Vec::new())), Ok(masked)].into_iter();
    let database = Database::from_records(Protein, "", records, false).unwrap();
    assert_eq!((database.oid_count(), database.sequence_count()), (2, 1));
    assert_eq!(database.masks(1, LOWER_CASE), Ok(vec![1..2, 3..4]));
    assert_eq!(database.deflines(1).unwrap()[0].ids, [SeqId::ordinal(1)]);
}

#[test]
fn masks_are_found_by_id_or_name_across_databases_that_share_an_id() {
    let folder = Folder::new();
    for (name, options, ranges) in [
        ("a", "k: 1", vec![0..2, 5..9]),
        ("b", "k: 2", vec![3..4, 6..7]),
    ] {
        let algorithm = MaskAlgorithm {
            id: 100,
            program: 100,
            name: format!("of_{name}"),
            options: options.repeat(30),
            description: String::new(),
        };
        let options = BuildOptions {
            mask_algorithms: vec![algorithm],
            ..parsed(Protein)
        };
        let mut builder = Builder::new(&folder.path(name), options).unwrap();
        builder
            .add(&[1; 9], vec![Defline::parse("bare")], &Vec::new())
            .unwrap();
        builder
            .add(
                &[1; 9],
                vec![Defline::parse("masked")],
                &vec![(100, ranges)],
            )
            .unwrap();
        builder.finish(&[]).unwrap();
    }
    folder.write("both.pal", "DBLIST a b");
    let database = folder.open("both", Protein).unwrap();
    assert_eq!(database.mask_algorithm("100"), Ok(100));
    assert_eq!(database.mask_algorithm("of_b"), Ok(101));
    assert_eq!(
        database.mask_algorithms().unwrap()[1].options,
        "k: 2".repeat(30)
    );
    let masks = |algorithm| {
        (0..4)
            .map(|oid| database.masks(oid, algorithm).unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(masks(100), [vec![], vec![0..2, 5..9], vec![], vec![]]);
    assert_eq!(masks(101), [vec![], vec![], vec![], vec![3..4, 6..7]]);
    let refusal = database.mask_algorithm("dust").unwrap_err().message;
    assert!(
        refusal.ends_with("it has 100 (of_a), 101 (of_b)"),
        "{refusal}"
    );
}

#[test]
fn over_a_hundred_volumes_keep_their_order() {
    let (folder, records) = (Folder::new(), Random::new(2).records(Protein, 101, 5));
    let options = BuildOptions {
        version: 4,
        max_file_size: 1,
        ..BuildOptions::new(Protein, "")
    };
    let database = folder.build("db", options, &records);
    assert!(folder.path("db.000.pin").exists());
    assert_eq!(database.protein(100).unwrap(), records[100].residues);
    assert_eq!(
        database.deflines(11).unwrap(),
        [Defline::unparsed(&records[11].title, 11)]
    );
}

#[test]
fn a_renamed_database_uses_its_own_tables() {
    let folder = Folder::new();
    folder.build("old", parsed(Protein), &titled(&["a", "b"]));
    for name in folder.names() {
        folder.write(&name.replace("old", "new.2024"), folder.read(&name));
    }
    folder.build("old", parsed(Protein), &titled(&["b", "a"]));
    assert_eq!(
        folder.open("new.2024", Protein).unwrap().find("b"),
        Ok(vec![1])
    );
}
