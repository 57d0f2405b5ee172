//! `makeprofiledb`, `rpsblast` and `rpstblastn`. Their rows are compared with BLAST+'s in `recorded.rs`.

use crate::recorded::{recorded, with_databases};
use crate::sandbox::{Outcome, Sandbox};
use std::fs;
use std::process::Command;

const SEARCH: &str = "rpsblast -query examples/protein_subjects.fa -outfmt 6";

/// A sandbox with these of the recorded PSSMs, and the file `list` that names them.
pub fn with_pssms(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(name, recorded(&format!("profiles/{name}.smp")));
    }
    sandbox.write("list", names.join("\r\n"));
    sandbox
}

/// Makes a database one of BLAST+'s, which have no checksums.
pub fn drop_checksums(sandbox: &Sandbox, name: &str) {
    let index = fs::read(sandbox.path(&format!("{name}.pin"))).unwrap();
    let table = index.windows(7).position(|bytes| bytes == b"karlin\0");
    sandbox.write(&format!("{name}.pin"), &index[..table.unwrap()]);
}

/// Each program therefore reads what the other writes.
#[test]
fn the_files_are_those_of_blast_byte_for_byte() {
    let (sandbox, files) = (with_databases(), recorded("profiles/files"));
    assert_eq!(files.lines().count(), 19);
    for line in files.lines() {
        let name = line.split(' ').next().unwrap();
        let bytes = fs::read(sandbox.path(name)).unwrap();
        assert_eq!(
            format!("{name} {} {}", crc32fast::hash(&bytes), bytes.len()),
            line
        );
    }
    sandbox.output("check scaled");
}

#[test]
fn the_rows_depend_on_neither_threads_nor_volumes_nor_shards() {
    let sandbox = with_pssms(&["bare1", "bare2", "bare3"]);
    sandbox.output("makeprofiledb -in list -out one");
    sandbox.output("makeprofiledb -in list -out three -max_smp_vol 1 -blastdb_version 4");
    let rows = sandbox.output(&format!("{SEARCH} -db one -num_threads 1"));
    assert!(rows.lines().count() > 20);
    for flags in ["-db one -num_threads 3", "-db three -num_threads 0"] {
        let found = sandbox.output(&format!("{SEARCH} {flags}"));
        assert_eq!(found, rows, "{flags}");
    }
    for shard in 1..=2 {
        sandbox.output(&format!(
            "rpsblast -query examples/protein_subjects.fa -db one -shard {shard}/2 -out s{shard}"
        ));
    }
    assert_eq!(sandbox.output("merge s1 s2 -outfmt 6"), rows);

    sandbox.output("link bin");
    assert!(
        sandbox.program("bin/rpstblastn").exists() && sandbox.program("bin/makeprofiledb").exists()
    );
    let mut debian = Command::new(sandbox.path("bin/rpsblast+"));
    debian
        .current_dir(sandbox.path(""))
        .args(SEARCH.split(' ').skip(1));
    assert_eq!(Outcome::of(debian.args(["-db", "one"])).stdout, rows);
}

#[test]
fn each_strand_has_its_own_rows() {
    let sandbox = with_databases();
    let rows = |strand: &str| {
        sandbox.output(&format!(
            "rpstblastn -query examples/dna_subjects.fa -db scaled -outfmt 6 -strand {strand}"
        ))
    };
    let [both, plus, minus] = ["both", "plus", "minus"].map(rows);
    assert!(!plus.is_empty() && !minus.is_empty());
    let mut apart: Vec<_> = plus.lines().chain(minus.lines()).collect();
    let mut together: Vec<_> = both.lines().collect();
    apart.sort_unstable();
    together.sort_unstable();
    assert_eq!(apart, together);
}

#[test]
fn a_cut_or_foreign_file_is_named() {
    let sandbox = with_databases();
    drop_checksums(&sandbox, "scored");
    let search = format!("{SEARCH} -db scored");
    for kind in ["aux", "rps", "freq", "loo"] {
        let name = format!("scored.{kind}");
        let sound = fs::read(sandbox.path(&name)).unwrap();
        let foreign = sandbox.read("examples/protein_queries.fa");
        for bytes in [
            &sound[..0],
            &sound[..20],
            &sound[..sound.len() - 4],
            foreign.as_bytes(),
        ] {
            sandbox.write(&name, bytes);
            sandbox.fails(&search, 2, &format!("{name} is damaged"));
        }
        fs::remove_file(sandbox.path(&name)).unwrap();
        if kind != "freq" {
            sandbox.fails(&search, 2, &format!("{name} is missing"));
        }
        sandbox.write(&name, sound);
    }
    // Checksums notice what sizes cannot.
    let mut scores = fs::read(sandbox.path("scaled.01.rps")).unwrap();
    scores[200] ^= 1;
    sandbox.write("scaled.01.rps", scores);
    sandbox.fails(
        &format!("{SEARCH} -db scaled"),
        2,
        "scaled.01.rps is damaged",
    );
    sandbox.fails(
        &format!("{SEARCH} -db proteins"),
        2,
        "proteins is not a database of profiles",
    );
    sandbox.fails(
        &format!("{SEARCH} -db 'scored scaled.00'"),
        2,
        "one at a time",
    );
    sandbox.fails(
        &format!("{search} -matrix PAM30"),
        1,
        "-matrix does not apply",
    );
    sandbox.fails(&format!("{search} -sum_stats true"), 1, "not linked");
}

#[test]
fn scores_without_frequencies_give_a_database_without_them() {
    let sandbox = with_pssms(&["scored1", "scored2"]);
    sandbox.output("makeprofiledb -in list -out whole");
    let pssm = sandbox.read("scored1");
    let [start, end] = ["intermediateData", "finalData"].map(|name| pssm.find(name).unwrap());
    sandbox.write("scored1", [&pssm[..start], &pssm[end..]].concat());
    sandbox.output("makeprofiledb -in list -out new");
    sandbox.output("check new");
    assert!(!sandbox.path("new.freq").exists());
    for kind in ["aux", "rps", "loo"] {
        let read = |name| fs::read(sandbox.path(&format!("{name}.{kind}"))).unwrap();
        assert!(read("new") == read("whole"), "{kind}");
    }
    let outcome = sandbox.run(&format!("{SEARCH} -db new"));
    assert!(outcome.stderr.contains("new has no .freq file"));
    let unscaled = sandbox.output(&format!("{SEARCH} -db whole -comp_based_stats 0"));
    assert!(!unscaled.is_empty() && outcome.stdout == unscaled);
    let translated = "rpstblastn -query examples/dna_queries.fa -db new";
    sandbox.fails(translated, 2, "new.freq is missing");
    // A file that the checksums know of must be there.
    fs::remove_file(sandbox.path("whole.freq")).unwrap();
    sandbox.fails(&format!("{SEARCH} -db whole"), 2, "whole.freq is missing");

    sandbox.write("list", "scored2 scored1");
    sandbox.fails(
        "makeprofiledb -in list -out new",
        1,
        "scored1: the field freqRatios",
    );
}

#[test]
fn a_build_says_which_file_is_wrong() {
    let sandbox = with_pssms(&["scored1", "bare1"]);
    let build = "makeprofiledb -in list -out new";
    for (list, words) in [
        (
            "bare1 scored1",
            "scored1: it has BLOSUM62, gap costs 11/1 and scale 1,",
        ),
        ("bare1 bare1", "with -index false"),
        ("bare1 absent", "absent"),
        ("list", "this is not a PssmWithParameters"),
        ("\n", "lists no files"),
    ] {
        sandbox.write("list", list);
        sandbox.fails(build, 1, words);
    }
    sandbox.fails("makeprofiledb -in bare1 -out new", 1, "bare1 is a PSSM");
    assert!(!sandbox.path("new.rps").exists());

    sandbox.write("list", "bare1 bare1");
    sandbox.output(&format!("{build} -index false -taxid 9 -scale 10"));
    let entries = sandbox.output("blastdbcmd -db new -entry all -outfmt %T");
    assert!(entries == "9\n9\n" && sandbox.read("new.aux").contains("\n10.000000\n"));
    let warning = sandbox
        .run(&format!("{build} -index false -gapopen 9"))
        .stderr;
    assert!(warning.contains("-gapopen is not used"), "{warning}");
}

#[test]
fn a_rebuild_removes_old_profiles_but_no_file_of_another_program() {
    let sandbox = with_pssms(&["scored1"]);
    let plain = "makeblastdb -in examples/protein_queries.fa -dbtype prot -out new";
    sandbox.output("makeprofiledb -in list -out new");
    sandbox.output(plain);
    assert!(!sandbox.path("new.rps").exists() && !sandbox.path("new.aux").exists());
    sandbox.write("new.aux", "of LaTeX");
    sandbox.output(plain);
    assert_eq!(sandbox.read("new.aux"), "of LaTeX");
}
