//! Ids: their text forms, and fetching by them.

use crate::fixture::{Folder, Random, parsed, titled};
use karlin_core::Molecule::{Dna, Protein};
use karlin_core::Record;
use karlin_db::{BuildOptions, Builder, Database, Defline, Ranking, SeqId, TaxidMap};

/// A word, then its FASTA form and its short form as BLAST+ 2.16 prints them.
const FORMS: [[&str; 3]; 17] = [
    ["contig_1.t2", "lcl|contig_1.t2", "contig_1.t2"],
    ["123", "lcl|123", "123"],
    ["007", "lcl|007", "007"],
    ["NP_000509.1", "ref|NP_000509.1|", "NP_000509.1"],
    ["P12345", "sp|P12345|", "P12345"],
    ["CAA12345.2", "emb|CAA12345.2|", "CAA12345.2"],
    ["sp|Q12345|X_Y", "sp|Q12345|X_Y", "Q12345"],
    ["tr|A0A000|B_C", "tr|A0A000|B_C", "A0A000"],
    ["gi|5|gb|AAA12345.1|", "gi|5|gb|AAA12345.1|", "AAA12345.1"],
    ["1ABC_A", "pdb|1ABC|A", "1ABC_A"],
    ["pdb|2abc|", "pdb|2abc| ", "2abc"],
    ["ab|cd", "gnl|ab|cd", "ab:cd"],
    ["abcd|ef", "lcl|abcd|ef", "abcd|ef"],
    ["SRA:abc", "gnl|SRA|abc", "SRA:abc"],
    ["gnl|db|12", "gnl|db|12", "db:12"],
    ["pat|US|123|4", "pat|US|123|4", "US123_4"],
    ["pir||S123", "pir||S123", "pir||S123"],
];

#[test]
fn ids_print_as_blast_prints_them() {
    for [word, long, short] in FORMS {
        let ids = SeqId::parse(word);
        assert_eq!(SeqId::join(&ids), long);
        assert_eq!(SeqId::best(&ids, Ranking::Text).unwrap().bare(), short);
    }
}

#[test]
fn an_accession_of_the_other_molecule_is_a_local_id() {
    let form = |word, molecule| SeqId::join(&SeqId::parse_for(word, molecule));
    assert_eq!(form("NP_000509.1", Dna), "lcl|NP_000509.1");
    assert_eq!(form("NM_000518.5", Dna), "ref|NM_000518.5|");
    assert_eq!(form("ref|NP_000509.1|", Dna), "ref|NP_000509.1|");
    assert_eq!(form("1234567A", Protein), "lcl|1234567A");
}

#[test]
fn every_form_of_an_id_finds_its_sequence() {
    let long = "long".repeat(200);
    let (twins, folder): ([String; 2], _) =
        ([format!("{long}1"), format!("{long}2")], Folder::new());
    let mut titles: Vec<&str> = FORMS.iter().map(|forms| forms[0]).collect();
    titles.extend(["Gene", "gene", &twins[0], &twins[1], "gi|5000000000"]);
    for version in [4, 5] {
        let database = folder.build(
            "db",
            BuildOptions {
                version,
                ..parsed(Protein)
            },
            &titled(&titles),
        );
        let find = |id: &str| database.find(id).unwrap();
        for (oid, title) in (0..).zip(&titles) {
            assert_eq!(find(title), [oid], "{title} in version {version}");
        }
        for (oid, forms) in (0..).zip(&FORMS[..15]) {
            assert_eq!(
                [find(forms[1].trim()), find(forms[2])],
                [[oid]; 2],
                "{forms:?} {version}"
            );
        }
        assert_eq!(
            [find("NP_000509"), find("np_000509.1"), find("5")],
            [[3], [3], [8]]
        );
        assert_eq!(
            [find("NP_000509.2"), find("contig_1"), find(&long), find("")],
            [[0u32; 0]; 4]
        );
    }
}

/// Enough keys for a tree of three levels, and keys that hundreds and thousands share.
#[test]
fn large_tables_are_searched_to_their_edges() {
    let title = |n: usize| match n {
        0..1500 => format!("pdb|1AAA|c{n}"),
        1500..1600 => format!("pdb|2BBB|c{n}"),
        _ => format!("gi|{n}|lcl|{}{n}", "x".repeat(n % 400)),
    };
    let records: Vec<_> = (0..2600).map(|n| Record::new(title(n), vec![1])).collect();
    let folder = Folder::new();
    for version in [4, 5] {
        let options = BuildOptions {
            version,
            max_file_size: 200_000,
            ..parsed(Protein)
        };
        let database = folder.build("db", options, &records);
        for (oid, record) in (0..).zip(&records) {
            assert_eq!(
                database.find(&record.title),
                Ok(vec![oid]),
                "version {version}"
            );
        }
        assert_eq!(database.find("1AAA"), Ok((0..1500).collect()));
        assert_eq!(database.find("2BBB"), Ok((1500..1600).collect()));
        assert_eq!(database.find("2599"), Ok(vec![2599]));
    }
}

#[test]
fn any_word_is_an_id_that_a_database_stores_unchanged() {
    let pieces = [
        "|",
        "|",
        "|",
        "gi",
        "gb",
        "sp",
        "tr",
        "pdb",
        "pat",
        "gnl",
        "lcl",
        "pir",
        "1ABC",
        "12",
        "0",
        ".",
        ".1",
        "_",
        ":",
        "P12345",
        "NP_000509",
        "é",
        "99999999999999999999",
        "-",
    ];
    let mut random = Random::new(3);
    let mut word = || {
        (0..=random.below(7))
            .map(|_| pieces[random.below(pieces.len())])
            .collect()
    };
    let words: Vec<String> = (0..20_000).map(|_| word()).collect();
    let records = words.iter().map(|word| Ok(Record::new(word, vec![1])));
    let database = Database::from_records(Protein, "", records, true).unwrap();
    for (oid, word) in (0..).zip(&words) {
        let ids = SeqId::parse_for(word, Protein);
        assert!(!ids.is_empty(), "{word}");
        assert_eq!(database.deflines(oid).unwrap()[0].ids, ids, "{word}");
    }
}

#[test]
fn a_repeated_id_is_named() {
    let folder = Folder::new();
    let records = titled(&["NP_000509.1", "other", "ref|NP_000509.1| again"]);
    let error = folder.start("db", parsed(Protein), &records).err().unwrap();
    assert!(
        error.message.contains("NP_000509.1 is used twice"),
        "{error}"
    );
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn a_taxid_map_matches_ids_in_any_form_and_names_a_bad_line() {
    let folder = Folder::new();
    let text =
        "# id taxid\r\nP12345\t1\r\nNP_000509.1 2\r\n\"c.1\",\"3\"\r\nc.2  4 \r\n5 5\r\ngene7;6";
    let map = TaxidMap::read(&folder.write("map", text)).unwrap();
    let words = [
        "sp|P12345|X_Y",
        "NP_000509.2",
        "c.1",
        "c.2",
        "gi|5|gb|A1|",
        "gnl|lab|gene7",
        "c.3",
    ];
    let taxids = words.map(|word| map.taxid(&SeqId::parse(word)).unwrap_or(0));
    assert_eq!(taxids, [1, 2, 3, 4, 5, 6, 0]);
    for line in ["a", "a human", "a b 1", "a 9606.0", "a -1"] {
        let error = TaxidMap::read(&folder.write("map", format!("b 1\n{line}\n")))
            .err()
            .unwrap();
        assert!(
            error.message.contains("line 2: expected an id and a taxid"),
            "{error}"
        );
    }
}

#[test]
fn volumes_are_matched_to_their_tables_by_name() {
    let folder = Folder::new();
    let options = BuildOptions {
        max_file_size: 1,
        ..parsed(Protein)
    };
    folder.build("db", options, &titled(&["a", "b", "c"]));
    for name in ["db.01.pin", "db.02.pin"] {
        // The volume's number becomes 0, and the checksums lose the mark that ends them.
        let mut index = folder.read(name);
        index[8..12].fill(0);
        folder.write(name, &index[..index.len() - 12]);
    }
    for name in folder.names() {
        folder.write(&name.replacen("db", "copy", 1), folder.read(&name));
    }
    folder.write("copy.pal", "DBLIST copy.00 copy.01 copy.02");
    for (name, oid) in [("db", 2), ("copy", 2), ("db.02", 0)] {
        let database = folder.open(name, Protein).unwrap();
        assert_eq!(database.find("c"), Ok(vec![oid]), "{name}");
    }
}

/// As in NCBI's patent databases, whose accessions leave out the type of document.
#[test]
fn a_patent_application_is_found_by_its_accession_and_its_fasta_form() {
    let (folder, form) = (Folder::new(), "pat|US|20070001A1|3");
    let id = SeqId::Patent {
        country: "US".into(),
        number: "20070001".into(),
        sequence: 3,
        application: Some("A1".into()),
    };
    assert_eq!([id.bare(), id.to_string()], ["US20070001_3", form]);
    let defline = Defline {
        ids: vec![id],
        ..Defline::default()
    };
    let mut builder = Builder::new(&folder.path("db"), parsed(Protein)).unwrap();
    builder
        .add(&[1], vec![defline.clone()], &Vec::new())
        .unwrap();
    builder.finish(&[]).unwrap();
    let database = folder.open("db", Protein).unwrap();
    assert_eq!(database.deflines(0), Ok(vec![defline]));
    let found =
        ["US20070001_3", form, "pat|US|20070001A2|3"].map(|id| database.find(id).unwrap().len());
    assert_eq!(found, [1, 1, 0]);
}
