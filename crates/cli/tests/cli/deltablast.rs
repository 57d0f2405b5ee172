//! `deltablast`, and the databases for it. Its rows are compared with BLAST+'s in `recorded.rs`.

use crate::profiles::{drop_checksums, with_pssms};
use crate::recorded::with_databases;
use std::fs;

const QUERIES: &str = "-query examples/protein_queries.fa -db proteins -evalue 1e-5";

#[test]
fn a_query_has_the_same_rows_alone_and_from_its_pssm() {
    let sandbox = with_databases();
    let queries = sandbox.read("examples/protein_queries.fa");
    let flags = "-db proteins -evalue 1e-5 -outfmt '6 sseqid score evalue btop'";
    let mut alone = String::new();
    for query in queries.split('>').skip(1) {
        sandbox.write("one", format!(">{query}"));
        let rows = sandbox.output(&format!(
            "deltablast -query one -rpsdb counted {flags} -out_pssm pssm"
        ));
        let again = format!("psiblast -in_pssm pssm -comp_based_stats 1 {flags}");
        assert_eq!(sandbox.output(&again), rows);
        alone += &rows;
    }
    // The queries that can have no scores share a batch with the others.
    sandbox.write("all", format!(">unknown\nXXXXXXXX\n>empty\n{queries}"));
    sandbox.output("makeprofiledb -in examples/../crates/cli/tests/recorded/profiles/bare.pn -dbtype delta -max_smp_vol 1 -out cdd_delta");
    let together = sandbox.run(&format!("deltablast -query all {flags} -num_threads 3"));
    assert_eq!(together.stdout, alone);
    assert_ne!(
        alone,
        sandbox.output(&format!(
            "deltablast -query examples/protein_queries.fa {flags} -domain_inclusion_ethresh 1e-99"
        ))
    );
}

#[test]
fn domain_hits_are_those_of_rpsblast_and_count_as_round_0() {
    let sandbox = with_databases();
    let rows = sandbox.output(&format!(
        "deltablast {QUERIES} -rpsdb counted -show_domain_hits -outfmt '6 std sfile round'"
    ));
    let domains = Vec::from_iter(
        rows.lines()
            .filter_map(|row| row.strip_suffix("\tcounted\t0")),
    );
    let own = "rpsblast -query examples/protein_queries.fa -db counted -evalue 0.05 -outfmt 6";
    assert!(!domains.is_empty() && rows.ends_with("\tproteins\t1\n"));
    assert_eq!(domains, Vec::from_iter(sandbox.output(own).lines()));
}

#[test]
fn either_archive_gives_the_report_again() {
    let sandbox = with_databases();
    for rounds in [1, 3] {
        let search = format!("deltablast {QUERIES} -rpsdb counted -num_iterations {rounds}");
        let report = sandbox.output(&search);
        assert_eq!(report.contains("Results from round"), rounds > 1);
        for format in ["11", "archive"] {
            sandbox.output(&format!("{search} -outfmt {format} -out stored"));
            assert_eq!(sandbox.output("blast_formatter -archive stored"), report);
        }
    }
}

#[test]
fn what_it_cannot_use_is_named() {
    let sandbox = with_databases();
    for (flags, status, words) in [
        ("", 2, "cdd_delta"),
        (
            "-rpsdb scaled",
            2,
            "not built with makeprofiledb -dbtype delta",
        ),
        ("-rpsdb proteins", 2, "not a database of profiles"),
        (
            "-rpsdb counted -show_domain_hits -outfmt 11",
            1,
            "-show_domain_hits needs",
        ),
        ("-rpsdb counted -out counted.obsr", 1, "also an input"),
    ] {
        sandbox.fails(&format!("deltablast {QUERIES} {flags}"), status, words);
    }
    let from_pssm = "deltablast -in_pssm absent -db proteins";
    sandbox.fails(from_pssm, 1, "-in_pssm does not apply to deltablast");

    drop_checksums(&sandbox, "counted");
    let search = format!("deltablast {QUERIES} -rpsdb counted");
    let foreign = sandbox.read("examples/protein_queries.fa");
    for name in ["counted.wcounts", "counted.obsr"] {
        let sound = fs::read(sandbox.path(name)).unwrap();
        for bytes in [
            &[],
            &sound[..12],
            &sound[..sound.len() - 4],
            foreign.as_bytes(),
        ] {
            sandbox.write(name, bytes);
            sandbox.fails(&search, 2, &format!("{name} is damaged"));
        }
        fs::remove_file(sandbox.path(name)).unwrap();
        sandbox.fails(&search, 2, &format!("{name} is missing"));
        sandbox.write(name, sound);
    }
}

#[test]
fn a_build_says_which_profiles_it_leaves_out() {
    let sandbox = with_pssms(&["bare1", "bare2", "bare3"]);
    let build = |flags: &str| {
        let log = sandbox.output(&format!(
            "makeprofiledb -in list -out new -dbtype delta {flags}"
        ));
        let excluded = log
            .lines()
            .filter_map(|line| line.split_once(" was excluded"));
        Vec::from_iter(excluded.map(|line| line.0)).join(" ")
    };
    assert_eq!(build(""), "bare2");
    assert_eq!(build("-obsr_threshold 4"), "");
    sandbox.write(
        "bare3",
        sandbox.read("bare3").replacen("{0,10,0}", "{1,10,-1}", 1),
    );
    assert_eq!(build("-obsr_threshold 4"), "bare3");
    assert_eq!(build("-exclude_invalid false"), "bare2");
    sandbox.output("check new");
    sandbox.output("makeprofiledb -in list -out new");
    assert!(!sandbox.path("new.wcounts").exists() && !sandbox.path("new.obsr").exists());

    let build = "makeprofiledb -in list -out new";
    sandbox.fails(
        &format!("{build} -dbtype delta -obsr_threshold 99"),
        1,
        "no PSSM is left",
    );
    sandbox.fails(
        &format!("{build} -obsr_threshold 4"),
        1,
        "needs -dbtype delta",
    );
    let sandbox = with_pssms(&["scored1"]);
    sandbox.fails(
        &format!("{build} -dbtype delta"),
        1,
        "needs the field weightedResFreqsPerPos",
    );
    sandbox.fails(
        &format!("{build} -dbtype cobalt"),
        1,
        "needs the field blocks",
    );
}
