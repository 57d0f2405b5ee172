//! Paths, files in use, locks and pipes: where Unix and Windows differ underneath, and must not on top.

use crate::sandbox::{NULL, Outcome, Sandbox};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const BLASTP: &str =
    "blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa -outfmt 6";

/// The files of a folder, but for those that every sandbox has.
fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let files = sandbox.path(folder).read_dir().unwrap();
    let mut names =
        Vec::from_iter(files.map(|file| file.unwrap().file_name().display().to_string()));
    names.retain(|name| name != "examples" && name != "crates");
    names.sort();
    names
}

/// Starts a command that goes on until its standard input is closed.
fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut command = sandbox.command(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

/// More than is read before a command sets to work.
fn long_text(name: &str) -> String {
    format!(">{name}\n{}\n>last\nACGT", "ACGT".repeat(50_000))
}

fn wait_until(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn whole_paths_may_be_long_and_hold_spaces_and_accents() {
    let sandbox = Sandbox::new();
    let rows = sandbox.output(BLASTP);
    let deep = format!("my données/{}end", "a folder with a long name/".repeat(12));
    for folder in ["my données", &deep] {
        let folder = std::path::absolute(sandbox.path(folder)).unwrap();
        let (database, out) = (folder.join("my db"), folder.join("my hits"));
        let (name, search) = (
            database.display(),
            "blastp -query examples/protein_queries.fa",
        );
        let build = "makeblastdb -in examples/protein_subjects.fa -dbtype prot";
        for _ in ["new", "replaced"] {
            sandbox.output(&format!("{build} -out '{name}'"));
            sandbox.output(&format!(
                "{search} -db '{name}' -outfmt 6 -out '{}'",
                out.display()
            ));
            assert_eq!(fs::read_to_string(&out).unwrap(), rows);
        }
        let mut command = sandbox.command("blastdb_path -db 'my db' -dbtype prot");
        let folders = std::env::join_paths([sandbox.path("missing"), folder]).unwrap();
        let found = Outcome::of(command.env("BLASTDB", folders)).stdout;
        assert!(
            found.trim().ends_with("my db") && !found.contains('?'),
            "{found}"
        );
        assert_eq!(
            sandbox.output(&format!("{search} -db '{}' -outfmt 6", found.trim())),
            rows
        );
    }
}

#[test]
fn an_alias_names_its_members_as_every_system_reads_them() {
    let sandbox = Sandbox::new();
    sandbox.output("makeblastdb -in examples/dna_subjects.fa -dbtype nucl -out a/b/db");
    sandbox.output("blastdb_aliastool -dblist a/b/db -dbtype nucl -title all -out examples.all");
    assert!(
        sandbox
            .read("examples.all.nal")
            .contains("\nDBLIST a/b/db\n")
    );
}

#[test]
fn a_result_replaces_a_file_for_all_who_hold_it_and_leaves_nothing_else() {
    let sandbox = Sandbox::new();
    let rows = sandbox.output(BLASTP);
    let search = || {
        sandbox.write("hits", "old");
        sandbox.output(&format!("{BLASTP} -out hits"));
        assert_eq!(sandbox.read("hits"), rows);
    };
    search();
    let held = File::open(sandbox.path("hits")).unwrap();
    search();
    assert_eq!(std::io::read_to_string(held).unwrap(), rows);
    fs::hard_link(sandbox.path("hits"), sandbox.path("twin")).unwrap();
    search();
    assert_eq!(sandbox.read("twin"), rows);
    assert_eq!(names_in(&sandbox, ""), ["hits", "twin"]);
}

#[test]
fn an_input_is_not_replaced_under_another_name_or_from_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("q.fa", sandbox.read("examples/protein_queries.fa"));
    fs::hard_link(sandbox.path("q.fa"), sandbox.path("twin")).unwrap();
    let search = "blastp -subject examples/protein_subjects.fa";
    sandbox.fails(
        &format!("{search} -query q.fa -out twin"),
        1,
        "also an input",
    );
    let mut command = sandbox.command(&format!("{search} -out q.fa"));
    let outcome = Outcome::of(command.stdin(File::open(sandbox.path("q.fa")).unwrap()));
    assert!(
        outcome.stderr.contains("also an input"),
        "{}",
        outcome.stderr
    );
    assert_eq!(
        sandbox.output(&format!("{search} -query q.fa -out {NULL}")),
        ""
    );
    assert_eq!(names_in(&sandbox, ""), ["q.fa", "twin"]);
}

#[test]
fn a_killed_search_leaves_the_old_result() {
    let sandbox = Sandbox::new();
    sandbox.write("hits", "old");
    let mut search = start(
        &sandbox,
        "blastn -subject examples/dna_subjects.fa -out hits",
    );
    // These have no hits, and are more than the pipe and the reader can hold before the search begins.
    let queries = format!(">q\n{}\n", "N".repeat(1 << 20)).repeat(20);
    let input = search.stdin.as_mut().unwrap();
    input.write_all(queries.as_bytes()).unwrap();
    search.kill().unwrap();
    search.wait().unwrap();
    assert_eq!(sandbox.read("hits"), "old");
    if cfg!(windows) {
        wait_until(|| names_in(&sandbox, "") == ["hits"]);
    }
}

#[test]
fn a_reader_that_leaves_early_causes_no_complaint() {
    let sandbox = Sandbox::new();
    sandbox.write("long.fa", long_text("long").replace("ACGT", "ACGTACGTACGT"));
    sandbox.output("makeblastdb -in long.fa -dbtype nucl -out db");
    let mut fetch = start(&sandbox, "blastdbcmd -db db -entry all");
    fetch.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let outcome = fetch.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&outcome.stderr), "");
    assert_eq!(outcome.status.code(), cfg!(windows).then_some(141));
}

#[test]
fn a_database_that_is_open_can_be_built_again() {
    let sandbox = Sandbox::new();
    let build = |letters: &str| {
        sandbox.write("in.fa", format!(">one\n{letters}\n"));
        sandbox.output("makeblastdb -in in.fa -dbtype nucl -out db/g");
        let fetched = sandbox.output("blastdbcmd -db db/g -entry all -outfmt %s");
        assert_eq!(fetched.trim(), letters);
    };
    build("ACGTACGT");
    let names = names_in(&sandbox, "db");
    let open = karlin_db::Database::open_built(sandbox.path("db/g").to_str().unwrap(), None);
    let open = open.unwrap();
    let letters = open.residues(0, 0..8).unwrap().to_vec();
    build("GGGGCCCCTT");
    assert!(!sandbox.path("db/g.nsw").exists());
    assert_eq!(open.residues(0, 0..8).unwrap().to_vec(), letters);
    drop(open);
    build("TTTT");
    assert_eq!(names_in(&sandbox, "db"), names);
}

#[test]
fn builds_of_one_database_take_turns() {
    let sandbox = Sandbox::new();
    let build = "makeblastdb -dbtype nucl -title g -out db/g";
    let mut first = start(&sandbox, build);
    let input = first.stdin.as_mut().unwrap();
    input.write_all(long_text("first").as_bytes()).unwrap();
    // The first file beside the lock shows that the lock is held.
    let folder = sandbox.path("db/.g.nbuild");
    wait_until(|| folder.read_dir().is_ok_and(|files| files.count() > 1));
    sandbox.write("later.fa", ">later\nACGT\n");
    let mut later = [(); 2].map(|()| start(&sandbox, &format!("{build} -in later.fa")));
    std::thread::sleep(Duration::from_millis(300));
    assert!(later.iter_mut().all(|it| it.try_wait().unwrap().is_none()));
    for build in [first].into_iter().chain(later) {
        let outcome = build.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&outcome.stderr), "");
    }
    assert_eq!(
        sandbox.output("blastdbcmd -db db/g -entry all -outfmt %t"),
        "later\n"
    );
    assert!(!folder.exists());
}

#[test]
fn link_replaces_the_links_of_an_earlier_karlin() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("bin")).unwrap();
    let (earlier, blastp) = (sandbox.program("karlin"), sandbox.program("bin/blastp"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(earlier, &blastp).unwrap();
    #[cfg(windows)]
    {
        let program = fs::read(env!("CARGO_BIN_EXE_karlin")).unwrap();
        fs::write(&earlier, &program[2..]).unwrap();
        fs::hard_link(earlier, &blastp).unwrap();
    }
    sandbox.output("link bin");
    let version = Outcome::of(Command::new(blastp).arg("-version")).stdout;
    assert!(version.starts_with("blastp: "), "{version}");
}

#[cfg(windows)]
#[test]
fn names_are_read_as_windows_reads_them() {
    let sandbox = Sandbox::new();
    for name in ["hits_12:30", "hits?", r"examples\"] {
        sandbox.fails(&format!("{BLASTP} -out {name}"), 6, name);
    }
    let build = "makeblastdb -in examples/dna_subjects.fa -dbtype nucl";
    sandbox.fails(&format!("{build} -out db:1"), 1, "db:1");
    let psiblast = BLASTP.replace("blastp", "psiblast");
    sandbox.fails(
        &format!("{psiblast} -out hits -out_pssm HITS"),
        1,
        "named twice",
    );
    sandbox.output(r"link .\bin");
    let version = Outcome::of(Command::new(sandbox.path(r"bin\BLASTN.EXE")).arg("-version")).stdout;
    assert!(version.starts_with("blastn: "), "{version}");
    assert_eq!(names_in(&sandbox, ""), ["bin"]);
}
