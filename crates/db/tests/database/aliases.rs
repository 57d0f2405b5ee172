//! Alias files, and the names in `-db`.

use crate::fixture::{Folder, Random, parsed, shown, titled};
use karlin_core::Molecule::{Dna, Protein};
use karlin_db::{Alias, Builder, Database, Defline, databases_in};

fn with_two_databases() -> Folder {
    let folder = Folder::new();
    let first = [
        "gi|1|lcl|a taxid=7",
        "gi|2|lcl|b taxid=8\x01gi|3|lcl|c taxid=7",
        "d",
    ];
    folder.build("one", parsed(Protein), &titled(&first));
    folder.build("sub folder/two", parsed(Protein), &titled(&["e", "f"]));
    folder
}

#[test]
fn lists_ranges_and_masks_select_sequences_and_deflines() {
    let folder = with_two_databases();
    folder.write("gis", "3\n99\n");
    folder.write("ids", "d\nb\nf\n");
    folder.write("taxids", "7\n");
    folder.write("mask", [0, 0, 0, 2, 0b1010_0000]);
    folder.write("inner.pal", "DBLIST one\nSEQIDLIST ids");
    // BLAST+ counts sequences below a list or mask, but not within a range.
    for (lines, expected, counted) in [
        ("DBLIST \"sub folder/two\" one one", "a b c d e f", 5),
        ("DBLIST one\r\nGILIST gis\r\n", "c", 1),
        ("DBLIST one\nTAXIDLIST taxids", "a c", 2),
        ("DBLIST one\nOIDLIST mask", "a d", 2),
        ("DBLIST one\nFIRST_OID 2\nLAST_OID 2", "b c", 3),
        ("DBLIST inner \"sub folder/two\"", "b d e f", 4),
        ("DBLIST inner\nFIRST_OID 3", "d", 1),
        ("DBLIST inner\nNSEQ 9\nLENGTH 90", "b d", 9),
        ("DBLIST inner\nSTATS_NSEQ 70", "b d", 70),
    ] {
        folder.write("alias.pal", lines);
        let database = folder.open("alias", Protein).unwrap();
        assert_eq!(shown(&database).join(" "), expected, "{lines}");
        assert_eq!(database.sequence_count(), counted, "{lines}");
    }
}

#[test]
fn a_membership_bit_hides_the_deflines_without_it() {
    let folder = Folder::new();
    let member = |id, bits| Defline {
        memberships: vec![bits],
        ..Defline::parse(id)
    };
    let mut builder = Builder::new(&folder.path("nr"), parsed(Protein)).unwrap();
    builder
        .add(&[1], vec![member("a", 1), member("b", 6)], &Vec::new())
        .unwrap();
    builder
        .add(&[1], vec![member("c", 1)], &Vec::new())
        .unwrap();
    builder.finish(&[]).unwrap();
    folder.write("part.pal", "DBLIST nr\nMEMB_BIT 2");
    let database = folder.open("part", Protein).unwrap();
    assert_eq!(database.deflines(0), Ok(vec![member("b", 6)]));
    assert_eq!(database.oids().collect::<Vec<_>>(), [0]);
}

#[test]
fn a_mask_against_models_also_hides_their_merged_deflines() {
    let folder = Folder::new();
    let titles = [
        "XP_000001.1\x01NP_000001.1",
        "XP_000002.1",
        "NP_000003.1\x01YP_000003.1",
    ];
    folder.build("db", parsed(Protein), &titled(&titles));
    folder.write("db.pxm", [0, 0, 0, 2, 0b1010_0000]);
    folder.write("curated.pal", "DBLIST db\nOIDLIST db.pxm\nOID_MASK_TYPE 1");
    let database = folder.open("curated", Protein).unwrap();
    assert_eq!(shown(&database), ["NP_000001.1", "NP_000003.1"]);
}

#[test]
fn masks_that_are_indexed_by_gi_are_refused_when_they_are_asked_for() {
    let folder = with_two_databases();
    folder.write("masked.pal", "DBLIST one\nMASKLIST seg");
    let error = folder
        .open("masked", Protein)
        .unwrap()
        .mask_algorithm("0")
        .unwrap_err();
    assert!(error.message.contains("MASKLIST"), "{error}");
}

#[test]
fn several_names_make_one_database_with_a_part_each() {
    let folder = with_two_databases();
    let [one, two] = ["one", "sub folder/two"].map(|name| folder.path(name).display().to_string());
    assert_eq!(
        shown(&Database::open_built(&two, Protein).unwrap()),
        ["e", "f"]
    );
    let database = Database::open_built(&format!("\"{two}\" {one} {one}"), Protein).unwrap();
    let parts: Vec<_> = database
        .parts()
        .iter()
        .map(|part| (&part.name, part.letters))
        .collect();
    assert_eq!(parts, [(&two, 3), (&one, 6)]);
    assert_eq!(
        (database.title(), database.letter_count()),
        ("Sample; Sample", 9)
    );
    assert_eq!(database.find("f"), Ok(vec![4]));
    let found = |recursive| databases_in(&folder.path(""), recursive).unwrap().len();
    assert_eq!([found(false), found(true)], [1, 2]);
}

#[test]
fn an_alias_may_have_the_name_of_its_volume() {
    let folder = with_two_databases();
    folder.write("one.pal", "TITLE Narrowed\nDBLIST one\nLAST_OID 1");
    let database = folder.open("one", Protein).unwrap();
    assert_eq!(
        (database.title(), shown(&database)),
        ("Narrowed", vec!["a".into()])
    );
}

#[test]
fn a_fasta_file_stands_in_for_a_database_that_was_not_built() {
    let folder = Folder::new();
    let path = folder.write("genes", ">g1\nACGT\n");
    let (name, folders) = (
        path.to_str().unwrap(),
        karlin_db::SearchPath::from_environment(),
    );
    let has_stand_in = |molecule| folders.stand_in_files(name, molecule).is_some();
    assert!(has_stand_in(None) && Database::open_built(name, Dna).is_err());
    folder.build("genes", parsed(Dna), &titled(&["g"]));
    assert_eq!(
        [None, Some(Dna), Some(Protein)].map(has_stand_in),
        [false, false, true]
    );
}

#[test]
fn what_cannot_be_opened_is_explained() {
    let folder = with_two_databases();
    folder.build("genes", parsed(Dna), &titled(&["g"]));
    for (name, text) in [
        ("ping", "DBLIST pong"),
        ("pong", "DBLIST one ping"),
        ("gap", "DBLIST one lost"),
        ("blank", "TITLE only"),
        ("maskless", "DBLIST one\nOID_MASK_TYPE 1"),
        ("newer", "DBLIST one\nOID_MASK_TYPE 2"),
        ("count", "DBLIST one\nNSEQ many"),
        ("list", "DBLIST one\nGILIST lost.gil"),
    ] {
        folder.write(&format!("{name}.pal"), text);
    }
    for n in 0..70 {
        folder.write(&format!("deep{n}.pal"), format!("DBLIST deep{}", n + 1));
    }
    for (name, cause) in [
        ("ping", "includes itself"),
        ("gap", "member lost is missing"),
        ("blank", "no DBLIST"),
        ("maskless", "needs an OIDLIST"),
        ("newer", "OID_MASK_TYPE 2 is not known"),
        ("count", "NSEQ must be a whole number"),
        ("list", "lost.gil"),
        ("deep0", "limit of 64"),
        ("genes", "is a nucleotide database"),
        ("one.pin", "leave out .pin"),
        (
            "typo",
            "No alias or index file found for protein database [",
        ),
    ] {
        let refusal = folder.refusal(name);
        assert!(refusal.contains(cause), "{name}: {refusal}");
    }
}

#[test]
fn aliases_that_multiply_each_other_are_refused() {
    let folder = with_two_databases();
    for n in 0..40 {
        let members = if n == 39 {
            "one".into()
        } else {
            format!("a{0} b{0}", n + 1)
        };
        folder.write(&format!("a{n}.pal"), format!("DBLIST {members}"));
        folder.write(&format!("b{n}.pal"), format!("DBLIST {members}"));
    }
    assert!(folder.refusal("a0").contains("members"));
}

#[test]
fn an_alias_that_parses_is_written_back_the_same() {
    let words = [
        "\nDBLIST a",
        "\nTITLE",
        "\nGILIST g",
        "\rNSEQ 1",
        "\nLAST_OID 7",
        "\nMEMB_BIT",
        "\n#",
        " ",
        "\t",
        "b",
        "\"c d\"",
        "7",
        "é",
        "99999999999999999999",
    ];
    let (mut random, mut parsed) = (Random::new(4), 0);
    for _ in 0..5000 {
        let text: String = (0..random.below(9))
            .map(|_| words[random.below(words.len())])
            .collect();
        if let Ok(alias) = Alias::parse(&text) {
            assert_eq!(Alias::parse(&alias.to_string()), Ok(alias), "{text:?}");
            parsed += 1;
        }
    }
    assert!(parsed > 500);
}
