//! A build replaces a database all at once, or not at all.

use crate::fixture::{Folder, parsed, shown, titled};
use karlin_core::Molecule::Protein;
use karlin_db::BuildOptions;
use std::fs;

fn in_volumes() -> BuildOptions {
    BuildOptions {
        max_file_size: 1,
        ..parsed(Protein)
    }
}

fn ids(folder: &Folder) -> String {
    shown(&folder.open("db", Protein).unwrap()).join(" ")
}

#[test]
fn an_unfinished_build_changes_nothing() {
    let folder = Folder::new();
    folder.build("db", parsed(Protein), &titled(&["old"]));
    let before = folder.names();
    let builder = folder
        .start("db", in_volumes(), &titled(&["a", "b"]))
        .unwrap();
    assert!(builder.replaces());
    assert_eq!(ids(&folder), "old");
    drop(builder);
    assert_eq!((ids(&folder), folder.names()), ("old".into(), before));
}

#[test]
fn a_rebuild_removes_the_old_files_and_no_others() {
    let folder = Folder::new();
    folder.build("db.07", parsed(Protein), &titled(&["neighbour"]));
    let old = folder.build("db", in_volumes(), &titled(&["a", "b"]));
    folder.write("db.00.pck", "checksums of version 1");
    folder.build(
        "db",
        BuildOptions {
            version: 4,
            ..BuildOptions::new(Protein, "")
        },
        &titled(&["c"]),
    );
    let mut names = folder.names();
    names.retain(|name| !name.starts_with("db.07."));
    assert_eq!(names, ["db.phr", "db.pin", "db.pjs", "db.psq"]);
    assert_eq!(
        shown(&folder.open("db.07", Protein).unwrap()),
        ["neighbour"]
    );
    assert_eq!(shown(&old), ["a", "b"]);
}

#[test]
fn an_input_is_not_replaced() {
    let folder = Folder::new();
    let input = folder.write("db.pdb", "precious");
    let builder = folder
        .start("db", parsed(Protein), &titled(&["a"]))
        .unwrap();
    assert!(
        builder
            .finish(&[input])
            .unwrap_err()
            .message
            .contains("also an input")
    );
    assert_eq!(folder.read("db.pdb"), b"precious");
}

/// Lays out what a build leaves when it is killed after each step of its switch.
#[test]
fn an_interrupted_switch_reads_as_the_new_database_and_the_next_build_finishes_it() {
    let layouts = || [parsed(Protein), in_volumes()];
    for (old, new) in [(0, 1), (1, 0)] {
        let [source, template] = [(new, ["c", "d"]), (old, ["a", "b"])].map(|(layout, titles)| {
            let folder = Folder::new();
            folder.build(
                "db",
                layouts().into_iter().nth(layout).unwrap(),
                &titled(&titles),
            );
            folder
        });
        let (staged, mut obsolete) = (source.names(), template.names());
        obsolete.retain(|name| !staged.contains(name));
        let mut marker = "karlin switch 1\nfolder .db.pbuild\n".to_owned();
        marker.extend(staged.iter().map(|name| format!("staged {name}\n")));
        marker.extend(obsolete.iter().map(|name| format!("obsolete {name}\n")));
        for moved in 0..=staged.len() {
            let folder = Folder::new();
            fs::create_dir(folder.path(".db.pbuild")).unwrap();
            for name in template.names() {
                folder.write(&name, template.read(&name));
            }
            for (at, name) in staged.iter().enumerate() {
                let place = if at < moved { "" } else { ".db.pbuild/" };
                folder.write(&format!("{place}{name}"), source.read(name));
            }
            folder.write("db.psw", &marker);
            let before = folder.names();
            assert_eq!(folder.open("db", Protein).unwrap().find("d"), Ok(vec![1]));
            assert_eq!((ids(&folder), folder.names()), ("c d".into(), before));
            drop(folder.start("db", parsed(Protein), &[]).unwrap());
            assert_eq!(
                (ids(&folder), folder.names()),
                ("c d".into(), staged.clone())
            );
        }
    }
}

#[test]
fn builds_at_once_take_turns_and_a_reader_sees_only_whole_ones() {
    let folder = Folder::new();
    folder.build("db", parsed(Protein), &titled(&["a", "b"]));
    let rebuild = |options: fn() -> BuildOptions, titles: [&str; 2]| {
        for _ in 0..4 {
            folder
                .start("db", options(), &titled(&titles))
                .unwrap()
                .finish(&[])
                .unwrap();
        }
    };
    std::thread::scope(|scope| {
        let builders = [
            scope.spawn(|| rebuild(|| parsed(Protein), ["a", "b"])),
            scope.spawn(|| rebuild(in_volumes, ["c", "d"])),
        ];
        while !builders.iter().all(|builder| builder.is_finished()) {
            assert!(matches!(&*ids(&folder), "a b" | "c d"));
        }
    });
}
