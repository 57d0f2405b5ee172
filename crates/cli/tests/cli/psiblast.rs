//! `karlin psiblast`, and the files of position-specific scores.

use crate::sandbox::Sandbox;

const SUBJECTS: &str = "-subject examples/protein_subjects.fa";
const FAMILY: &str =
    ">q a \"small\" one\nMKWVTFISLLHC\n>b\nMRWVSFLALLHC\n>c\nLKWITYIS-LNC\n>d\nMKFVTLVGLIHC\n";

/// With `metn.fa`: the start of MetN, whose family in the example grows for three rounds.
fn with_query() -> Sandbox {
    let sandbox = Sandbox::new();
    let queries = sandbox.read("examples/protein_queries.fa");
    let lines: Vec<_> = queries
        .rsplit("\n>")
        .next()
        .unwrap()
        .lines()
        .skip(1)
        .collect();
    sandbox.write("metn.fa", format!(">metn\n{}\n", &lines.concat()[..120]));
    sandbox
}

fn rounds(sandbox: &Sandbox, flags: &str) -> Vec<Vec<String>> {
    let text = sandbox.output(&format!(
        "psiblast {SUBJECTS} -evalue 1e-24 -outfmt '7 sseqid qstart qend evalue bitscore' {flags}"
    ));
    let rows = |round: &str| {
        round
            .lines()
            .filter(|line| line.contains('\t'))
            .map(String::from)
            .collect()
    };
    text.split("# Iteration: ").skip(1).map(rows).collect()
}

#[test]
fn rounds_find_more_until_they_converge() {
    let sandbox = with_query();
    let found = rounds(&sandbox, "-query metn.fa -num_iterations 0");
    assert_eq!(
        found.iter().map(Vec::len).collect::<Vec<_>>(),
        [6, 9, 12, 12]
    );
    // As BLAST+ 2.16 has them.
    assert_eq!(found[1][0], "sp|Q7VV72|METN_BORPE\t2\t119\t2.06e-57\t173");
    assert_eq!(
        found[3][11],
        "tr|E8UQV5|E8UQV5_THEBF\t3\t109\t3.37e-37\t118"
    );
    assert_eq!(
        rounds(&sandbox, "-query metn.fa -num_iterations 2"),
        found[..2]
    );
    assert_eq!(
        rounds(
            &sandbox,
            "-query metn.fa -num_iterations 9 -inclusion_ethresh 1e-100"
        )
        .len(),
        2
    );

    let report = sandbox.output(&format!(
        "psiblast {SUBJECTS} -query metn.fa -evalue 1e-24 -num_iterations 9"
    ));
    assert_eq!(
        report
            .matches("Sequences used in model and found again:")
            .count(),
        3
    );
    assert_eq!(report.matches("Search has CONVERGED!").count(), 1);
}

#[test]
fn a_querys_rounds_do_not_depend_on_the_others() {
    let sandbox = with_query();
    sandbox.write(
        "more.fa",
        sandbox.read("examples/protein_queries.fa") + ">none\nXXXX\n" + &sandbox.read("metn.fa"),
    );
    let alone = rounds(&sandbox, "-query metn.fa -num_iterations 3 -num_threads 1");
    assert!(rounds(&sandbox, "-query more.fa -num_iterations 3 -num_threads 3").ends_with(&alone));
}

#[test]
fn a_checkpoint_goes_on_where_the_search_stopped() {
    let sandbox = with_query();
    let found = rounds(
        &sandbox,
        "-query metn.fa -num_iterations 2 -out_pssm p -save_each_pssm -save_pssm_after_last_round",
    );
    let resumed = rounds(&sandbox, "-in_pssm p.1 -num_iterations 2");
    assert_eq!(resumed[0], found[1]);
    assert_eq!(rounds(&sandbox, "-in_pssm p.2"), resumed[1..]);

    // As BLAST+ 2.16 has it, from its own checkpoint.
    sandbox.output(&format!(
        "psiblast {SUBJECTS} -query metn.fa -evalue 1e-5 -num_iterations 2 -out_pssm wide"
    ));
    let rows = sandbox
        .output("tblastn -in_pssm wide -subject examples/dna_subjects.fa -outfmt '6 score evalue'");
    assert!(rows.starts_with("425\t1.08e-52\n"), "{rows}");
}

#[test]
fn an_alignment_gives_the_table_of_blast() {
    let sandbox = Sandbox::new();
    sandbox.write("family.afa", FAMILY);
    let table = |flags: &str| {
        sandbox.output(&format!(
            "psiblast {SUBJECTS} -in_msa family.afa -out_ascii_pssm table {flags}"
        ));
        sandbox.read("table")
    };
    let plain = table("");
    assert!(plain.contains(
        "\n    9 L    -1  -1  -2  -2  -1  -1  -2  -2  -2   1   4  -2   2   0  -2  -2  -1  -1  -1   1    \
         2   2   1   2   1   1   2   2   1   2  73   2   1   1   2   2   2   0   1   2  0.21 0.00\n"
    ));
    assert!(plain.ends_with("PSI Gapped           0.0449     0.2670\n"));
    assert!(table("-msa_master_idx 2").contains("\n    2 R "));
    assert_ne!(table("-ignore_msa_master"), plain);
    assert_ne!(table("-pseudocount 2"), plain);
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let sandbox = Sandbox::new();
    sandbox.write("family.afa", FAMILY);
    sandbox.output(&format!(
        "psiblast {SUBJECTS} -in_msa family.afa -out_pssm good"
    ));
    let good = sandbox.read("good");
    sandbox.write("cut", &good[..good.len() / 2]);
    sandbox.write("wide", good.replace("numColumns 12", "numColumns 13"));
    sandbox.write("short", good.replacen("-32768,", "", 1));
    sandbox.write("ragged.afa", ">a\nMKWVL\n>b\nMKW\n");
    for (flags, words) in [
        ("-in_pssm cut", "cut short"),
        ("-in_pssm wide", "line 5"),
        ("-in_pssm short", "335 numbers"),
        ("-in_pssm family.afa", "line 1"),
        ("-in_pssm good -matrix PAM30", "-matrix BLOSUM62"),
        ("-in_pssm good -out_pssm good", "also an input"),
        ("-in_msa ragged.afa", "line 3"),
        ("-in_msa family.afa -msa_master_idx 5", "1 to 4"),
    ] {
        sandbox.fails(&format!("psiblast {SUBJECTS} {flags}"), 1, words);
    }
    assert!(
        sandbox
            .output(&format!("psiblast {SUBJECTS} -in_pssm good -outfmt 7"))
            .contains("q a \"small\" one")
    );
    let cdd = r#"general { db "CDD", tag id 238226 }"#;
    let refseq = r#"gi 5, other { accession "NP_000509", version 1 }"#;
    for (id, names) in [
        (cdd, "gnl|CDD|238226\tCDD:238226\n"),
        (refseq, "gi|5|ref|NP_000509.1|\tNP_000509\n"),
        (r#"local str "x""#, "q\tq\n"),
    ] {
        sandbox.write("named", good.replace(r#"local str "Query_1""#, id));
        let search = "psiblast -subject family.afa -in_pssm named -outfmt '6 qseqid qacc'";
        let report = sandbox.output(search);
        assert!(report.starts_with(names), "{report}");
    }
}

#[test]
fn the_length_of_the_list_does_not_change_the_scores() {
    let sandbox = with_query();
    let [all, few] = ["", "-max_target_seqs 2"].map(|list| {
        rounds(
            &sandbox,
            &format!("-query metn.fa -num_iterations 3 {list}"),
        )
    });
    assert_eq!(all.len(), 3);
    assert!(all.iter().map(|rows| &rows[..2]).eq(&few));
}

#[test]
fn a_query_that_finds_only_itself_keeps_the_odds_of_the_matrix() {
    let sandbox = Sandbox::new();
    sandbox.write("q.fa", ">q\nMDFEQLLDKSLNKVREEIKTELSKSLDEAIKLLNEGHTKIIQEYTQRINELITKTKEEIEGEKARLEVENKRTLLVEKEYWINKVYERVLEKIGEVVKTKEYKDAIQSILNKEIKEMEGEKITVYCSPNDKSTVEKVVGNNKNVTIKTDDKMLGGIRIYYEGSGLTRDFSLKLILDQVFDSMRGKISDMLFGGK\n");
    let search =
        "psiblast -query q.fa -subject q.fa -num_iterations 2 -evalue 1e-9 -outfmt '6 score'";
    // As BLAST+ 2.16 has them.
    assert!(sandbox.output(search).starts_with("977\n880\n"));
}
