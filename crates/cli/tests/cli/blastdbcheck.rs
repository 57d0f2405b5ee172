//! `blastdbcheck` and `blastdb_path`.

use crate::recorded::with_databases;
use std::fs;

#[test]
fn the_sample_is_that_of_the_flags() {
    let sandbox = with_databases();
    sandbox.write("many.fa", ">a\nACGT\n".repeat(500));
    sandbox.output("makeblastdb -in many.fa -dbtype nucl -out many");
    for (flags, count) in [
        ("", 200),
        ("-full", 500),
        ("-random 7", 7),
        ("-ends 3", 6),
        ("-stride 100 -ends 1", 6),
    ] {
        assert_eq!(
            sandbox.output(&format!("blastdbcheck -db many -verbosity 3 {flags}")),
            format!(
                "  many: read {count} nucleotide sequences\n Result=SUCCESS. No errors reported for 1 volume(s).\n"
            )
        );
    }
}

#[test]
fn faults_are_named_and_give_status_1() {
    let sandbox = with_databases();
    let report = sandbox.output("blastdbcheck -dir .");
    assert!(report.contains("for 7 volume(s)"), "{report}");
    sandbox.output("blastdbcheck -db proteins -must_have_taxids");
    sandbox.fails("blastdbcheck -db dna -must_have_taxids", 1, "have no taxid");
    sandbox.fails("blastdbcheck -db absent", 1, "[absent]");
    let mut letters = fs::read(sandbox.path("dna.nsq")).unwrap();
    letters[100] ^= 1;
    sandbox.write("dna.nsq", letters);
    sandbox.fails("blastdbcheck -db dna", 1, "dna.nsq");
    let report = sandbox.run("blastdbcheck -dir .").stdout;
    assert!(report.starts_with("  [ERROR] "), "{report}");
    assert!(
        report.ends_with(" Result=FAILURE. 1 errors reported in 6 database(s).\n"),
        "{report}"
    );
    assert_eq!(sandbox.run("blastdbcheck -dir . -verbosity 0").stdout, "");
}

#[test]
fn paths_are_printed_as_by_blast() {
    let sandbox = with_databases();
    let folder = karlin_core::os::real_path(&sandbox.path("")).unwrap();
    let path = |name: &str| folder.join(name).display().to_string();
    sandbox.write("all.nal", "DBLIST dna\n");
    assert_eq!(sandbox.output("blastdb_path -db all"), path("all") + "\n");
    assert_eq!(
        sandbox.output("blastdb_path -db all -getvolumespath"),
        path("dna.nin") + " " + &path("dna.nsq")
    );
    assert_eq!(
        sandbox.output("blastdb_path -db proteins -dbtype prot"),
        path("proteins") + "\n"
    );
    sandbox.fails("blastdb_path -db proteins", 1, "it is a protein database");
    sandbox.fails("blastdb_path -db dna -out dna.nhr", 1, "also an input");
}
