//! Lists of ids and taxids, and what they leave of a database.

use crate::fixture::{Folder, Random, parsed, shown, titled};
use karlin_core::Molecule::{Dna, Protein};
use karlin_core::Record;
use karlin_db::Sense::{Except, Only};
use karlin_db::lists::{BinaryIdList, binary_gi_list, read_ids, read_numbers};
use karlin_db::{BuildOptions, IdList};

const TITLES: [&str; 3] = [
    "gi|1|lcl|a taxid=7",
    "gi|2|lcl|b taxid=300\x01gi|3|lcl|c taxid=7",
    "gi|4|lcl|d",
];

fn ids(words: &str) -> IdList {
    IdList::Ids(words.split(' ').map(String::from).collect())
}

#[test]
fn a_merged_sequence_stays_while_one_of_its_deflines_does() {
    let folder = Folder::new();
    for version in [4, 5] {
        let options = BuildOptions {
            version,
            max_file_size: 1,
            ..parsed(Protein)
        };
        folder.build("db", options, &titled(&TITLES));
        for (list, sense, expected, letters) in [
            (ids("c d"), Only, "c d", 5),
            (ids("a b"), Except, "c d", 5),
            (ids("b c"), Except, "a d", 4),
            (IdList::Gis(vec![2]), Only, "b", 2),
            (IdList::Gis(vec![2, 3, 4]), Except, "a", 1),
            (IdList::Taxids(vec![7]), Only, "a c", 3),
            (IdList::Taxids(vec![7]), Except, "b d", 5),
            (IdList::Taxids(vec![7, 300]), Except, "d", 3),
        ] {
            let mut database = folder.open("db", Protein).unwrap();
            assert!(database.restrict(&list, sense).unwrap().unknown.is_empty());
            assert_eq!(shown(&database).join(" "), expected, "{list:?} {sense:?}");
            assert_eq!(database.letter_count(), letters, "{list:?} {sense:?}");
        }
    }
}

#[test]
fn a_list_narrows_an_alias_defline_by_defline() {
    let folder = Folder::new();
    folder.build("db", parsed(Protein), &titled(&TITLES));
    folder.write("ids", "a b");
    folder.write("alias.pal", "DBLIST db\nSEQIDLIST ids");
    let mut database = folder.open("alias", Protein).unwrap();
    let restriction = database.restrict(&ids("a c typo"), Only).unwrap();
    assert_eq!(
        (shown(&database), restriction.unknown),
        (vec!["a".into()], vec!["typo".into()])
    );
}

#[test]
fn one_volume_of_several_has_its_own_share_of_the_tables() {
    let folder = Folder::new();
    folder.build(
        "db",
        BuildOptions {
            max_file_size: 1,
            ..parsed(Protein)
        },
        &titled(&TITLES),
    );
    let database = folder.open("db.01", Protein).unwrap();
    assert_eq!(
        [database.find("c"), database.find("a")],
        [Ok(vec![0]), Ok(vec![])]
    );
    assert_eq!(database.taxid_counts(), Ok([(7, 1), (300, 1)].into()));
}

/// BLAST+ bases the E-values of a filtered search on this estimate.
#[test]
fn filtered_nucleotide_totals_take_the_last_bases_from_the_oid() {
    let folder = Folder::new();
    let records = ["a", "b", "c"].map(|id| Record::new(id, vec![0; 11]));
    let mut database = folder.build("db", parsed(Dna), &records);
    database.restrict(&ids("b c"), Only).unwrap();
    assert_eq!(database.letter_count(), 8 + 1 + 8 + 2);
    assert_eq!(database.exact_totals().unwrap().letters, 22);
}

#[test]
fn a_list_of_ids_needs_parsed_ids() {
    let folder = Folder::new();
    let mut database = folder.build("db", BuildOptions::new(Protein, ""), &titled(&["a"]));
    let error = database.restrict(&ids("a"), Except).unwrap_err();
    assert!(error.message.contains("-parse_seqids"), "{error}");
}

#[test]
fn lists_are_read_as_they_are_saved() {
    let folder = Folder::new();
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>()
    };
    let binary = BinaryIdList::new("t".into(), &["lcl|b".into(), "a".into()], None);
    for saved in [
        b"a\nb".to_vec(),
        b"# chosen\r\n\r\n \"a\" \r\nb # last\r\n".to_vec(),
        b">a first one\r>b second".to_vec(),
        utf16("\u{feff}a\r\nb\r\n"),
        binary.to_bytes(),
    ] {
        assert_eq!(
            read_ids(&folder.write("list", saved)),
            Ok(vec!["a".into(), "b".into()])
        );
    }
    for gis in [vec![3, 20], vec![3, 1 << 40]] {
        let text = format!("{}, {} # two\n", gis[0], gis[1]).into();
        for saved in [text, binary_gi_list(gis.clone())] {
            assert_eq!(
                read_numbers(&folder.write("list", saved), "GI"),
                Ok(gis.clone())
            );
        }
    }
    let refusal =
        |saved: &[u8]| read_numbers::<u32>(&folder.write("list", saved), "taxid").unwrap_err();
    assert!(
        refusal(b"9606\nhuman\n")
            .message
            .ends_with("line 2: human is not a taxid")
    );
    assert!(
        refusal(&binary_gi_list(vec![1, 2])[..13])
            .message
            .contains("cut short")
    );
    assert!(read_ids(&folder.write("list", &binary.to_bytes()[..30])).is_err());
}

/// The index is read from the side of the wanted taxa, of the others or of the sequences that an
/// alias keeps, whichever is smallest. These lists and aliases take each of those ways.
#[test]
fn taxids_select_what_the_deflines_say_however_many_they_keep() {
    let (folder, mut random) = (Folder::new(), Random::new(11));
    let mut taxid = || [1, 1, 1, 1, 1, 1, 2, 2, 3, 0][random.below(10)];
    let taxa: Vec<Vec<u32>> = (0..400)
        .map(|n| (0..=n % 5 / 4).map(|_| taxid()).collect())
        .collect();
    let title = |(n, taxids): (usize, &Vec<u32>)| {
        let defline = |(at, taxid)| format!("s{n}_{at} taxid={taxid}");
        taxids
            .iter()
            .enumerate()
            .map(defline)
            .collect::<Vec<_>>()
            .join("\x01")
    };
    let records = taxa
        .iter()
        .enumerate()
        .map(|it| Record::new(title(it), vec![1; 1 + it.0 % 9]));
    let records: Vec<_> = records.collect();
    for (molecule, version, alias) in [
        (Protein, 5, "part.pal"),
        (Dna, 5, "part.nal"),
        (Protein, 4, "part.pal"),
    ] {
        let options = BuildOptions {
            version,
            max_file_size: 9000,
            ..parsed(molecule)
        };
        folder.build("db", options, &records);
        for range in [0..400, 190..205] {
            let (first, last) = (range.start + 1, range.end);
            folder.write(
                alias,
                format!("DBLIST db\nFIRST_OID {first}\nLAST_OID {last}"),
            );
            let counts = folder
                .open("part", molecule)
                .unwrap()
                .taxid_counts()
                .unwrap();
            let ones = range.clone().filter(|&oid| taxa[oid].contains(&1));
            assert_eq!(counts[&1], ones.count() as u64);
            for taxids in [vec![3], vec![1], vec![1, 2, 0], vec![2, 3], vec![9]] {
                for sense in [Only, Except] {
                    let mut database = folder.open("part", molecule).unwrap();
                    let outcome = database.restrict(&IdList::Taxids(taxids.clone()), sense);
                    let is_wanted = |taxid| taxids.contains(taxid) == (sense == Only);
                    let kept = range.clone().filter(|&oid| taxa[oid].iter().any(is_wanted));
                    let kept: Vec<_> = kept.collect();
                    let case = format!("{molecule:?} {version} {range:?} {sense:?} {taxids:?}");
                    assert!(
                        database.oids().map(|oid| oid as usize).eq(kept.clone()),
                        "{case}"
                    );
                    // Version 4 has no index, and reads only the deflines that the alias keeps.
                    let known = if version == 4 {
                        &taxa[range.clone()]
                    } else {
                        &taxa
                    };
                    let is_known = known.iter().flatten().any(|taxid| taxids.contains(taxid));
                    assert_eq!(outcome.unwrap().matched, is_known, "{case}");
                    let letters: usize = kept.iter().map(|oid| 1 + oid % 9).sum();
                    assert_eq!(database.exact_totals().unwrap().letters, letters as u64);
                }
            }
        }
    }
}
