//! Names and descendants, from small files in NCBI's formats.

use crate::fixture::{Folder, Random};
use karlin_db::{SearchPath, Taxonomy};

/// Written by `tests/data/make_taxonomy.py`: the parent of each taxid from 2 to 300 is its half.
const TREE: &[u8] = include_bytes!("../data/taxonomy4blast.sqlite3");

/// The name of the folder needs escapes in the address by which SQLite opens a file.
fn write(folder: &Folder, name: &str, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(folder.path("50% of it?#")).unwrap();
    folder.write(&format!("50% of it?#/{name}"), content);
}

fn taxonomy(folder: &Folder) -> karlin_core::Result<Taxonomy> {
    Taxonomy::find_on(&SearchPath {
        from_variable: vec![folder.path("50% of it?#")],
        ..SearchPath::default()
    })
}

#[test]
fn descendants_come_from_the_tree_where_there_is_one() {
    let folder = Folder::new();
    assert_eq!(taxonomy(&folder).unwrap().with_descendants(&[1]), Ok(None));
    write(&folder, "taxonomy4blast.sqlite3", TREE);
    let below = |taxids: &[u32]| taxonomy(&folder).unwrap().with_descendants(taxids).unwrap();
    assert_eq!(below(&[1]), Some((1..=300).collect()));
    assert_eq!(
        below(&[999, 75, 100]),
        Some(vec![75, 100, 150, 151, 200, 201, 300, 999])
    );
}

#[test]
fn a_damaged_tree_is_an_error_or_an_answer() {
    let (folder, mut random, mut errors) = (Folder::new(), Random::new(10), 0);
    for _ in 0..300 {
        let mut tree = TREE.to_vec();
        random.harm(&mut tree);
        write(&folder, "taxonomy4blast.sqlite3", tree);
        errors += usize::from(taxonomy(&folder).unwrap().with_descendants(&[1]).is_err());
    }
    assert!(errors > 30, "{errors}");
}

#[test]
fn names_are_found_by_taxid() {
    let folder = Folder::new();
    let coli = "Escherichia coli\tE. coli\tenterobacteria\tBacteria";
    write(
        &folder,
        "taxdb.btd",
        format!("{coli}Homo sapiens\thuman\tprimates\tEukaryota"),
    );
    let index = [0x8739, 2, 0, 0, 0, 0, 562, 0, 9606, coli.len() as u32].map(u32::to_be_bytes);
    write(&folder, "taxdb.bti", index.as_flattened());
    let names = |taxid| taxonomy(&folder).unwrap().names(taxid).unwrap();
    assert_eq!(names(562).unwrap().kingdom, "Bacteria");
    assert_eq!(names(9606).unwrap().common, "human");
    assert_eq!([names(1), names(600), names(10_000)], [None, None, None]);
    write(&folder, "taxdb.bti", &index.as_flattened()[..36]);
    assert!(taxonomy(&folder).is_err());
    std::fs::remove_file(folder.path("50% of it?#/taxdb.btd")).unwrap();
    assert_eq!(names(562), None);
}
