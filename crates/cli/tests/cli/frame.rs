//! Choosing a command and reading its flags.

use crate::sandbox::{Outcome, Sandbox};
use std::process::Command;

const BLASTP: &str =
    "blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa";
const BLASTN: &str = "blastn -query examples/dna_queries.fa -subject examples/dna_subjects.fa";

#[test]
fn a_wrong_flag_gets_one_line_that_names_it() {
    let sandbox = Sandbox::new();
    sandbox.fails("balstp", 1, "did you mean blastp?");
    sandbox.fails("link", 1, "DIR must be given");
    sandbox.fails(
        "blastp -query examples/protein_queries.fa",
        1,
        "give -db or -subject",
    );
    for (flags, words) in [
        ("-evlaue 1", "unknown flag -evlaue; did you mean -evalue?"),
        ("-G 11", "use -gapopen"),
        ("-reward 1", "-reward does not apply to blastp"),
        ("-remote", "-remote is not supported"),
        ("-evalue", "-evalue needs a value"),
        ("-out -evalue 1", "-out needs a value"),
        ("-evalue 1 -evalue 2", "-evalue is given twice"),
        ("-evalue 1,5", "-evalue '1,5'"),
        ("-evalue -1", "-evalue -1"),
        ("-db proteins", "-subject cannot be used with -db"),
        ("-taxids 562", "-subject cannot be used with -taxids"),
        ("-outfmt 6 qseqid", "put quotes round"),
        (
            "-outfmt '6 bitscroe'",
            "no field bitscroe; did you mean bitscore?",
        ),
        ("-outfmt '6 delim=; staxids'", "staxids"),
        ("-outfmt 8", "Seq-align"),
        ("-outfmt 13", "give -out"),
        ("-outfmt 17", "blastn only"),
        ("-task megablast", "blastp-fast"),
        ("-ungapped", "-comp_based_stats 0"),
        ("-query_loc 30-20", "-query_loc '30-20'"),
        (
            "-max_target_seqs 5 -num_alignments 5",
            "cannot be used with",
        ),
    ] {
        sandbox.fails(&format!("{BLASTP} {flags}"), 1, words);
    }
    sandbox.fails(&format!("{BLASTN} -no_greedy"), 1, "greedy");
}

#[test]
fn the_exit_status_says_what_failed() {
    let sandbox = Sandbox::new();
    sandbox.fails(
        "blastp -query absent.fa -subject examples/protein_subjects.fa",
        1,
        "absent.fa",
    );
    sandbox.fails(
        "blastp -query examples/protein_queries.fa -db absent",
        2,
        "absent",
    );
    sandbox.fails(&format!("{BLASTP} -out absent/hits"), 6, "absent/hits");
}

#[test]
fn flags_take_one_dash_or_two_and_values_may_start_with_one() {
    let sandbox = Sandbox::new();
    let rows = sandbox.output(&format!("{BLASTN} -outfmt 6 -penalty -3"));
    assert_ne!(rows, sandbox.output(&format!("{BLASTN} -outfmt 6")));
    assert_eq!(
        rows,
        sandbox.output(&format!("{BLASTN} --outfmt 6 --penalty=-3"))
    );
    sandbox.output(&format!("{BLASTN} -outfmt=6 --penalty -3 -out -hits"));
    assert_eq!(rows, sandbox.read("-hits"));
}

#[test]
fn under_a_link_it_answers_as_wrappers_expect() {
    let sandbox = Sandbox::new();
    sandbox.output("link bin");
    sandbox.output("link bin");
    let answer = |name: &str, flag: &str| {
        let outcome = Outcome::of(Command::new(sandbox.path("bin").join(name)).arg(flag));
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
        outcome.stdout
    };
    assert!(answer("blastn", "-version").starts_with("blastn: 2.16.0+\n Package: karlin "));
    assert!(answer("blastp", "-h").contains("\nDESCRIPTION\n   Protein-Protein BLAST 2.16.0+\n"));
    let help = answer("blastx", "-help");
    assert!(help.contains("-num_threads ") && help.contains("-mt_mode "));
    assert!(!answer("tblastx", "-help").contains("-mt_mode"));
}

#[test]
fn blastdbcmd_logs_its_failure() {
    let sandbox = Sandbox::new();
    sandbox.fails("blastdbcmd -db absent -info -logfile log", 2, "absent");
    assert!(sandbox.read("log").starts_with("Error: [blastdbcmd] "));
}

#[test]
fn link_leaves_other_programs_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("blastx", "the real one");
    sandbox.fails("link .", 6, "blastx exists");
    assert_eq!(sandbox.read("blastx"), "the real one");
    assert!(!sandbox.path("blastp").exists());
}

#[test]
fn a_window_past_every_subject_is_refused_and_a_tiny_database_size_stays_positive() {
    let sandbox = Sandbox::new();
    let search =
        "tblastn -query examples/protein_queries.fa -subject examples/dna_subjects.fa -outfmt 6";
    sandbox.fails(
        &format!("{search} -subject_loc 900000-900100"),
        1,
        "-subject_loc",
    );
    let sized = |letters: u32| sandbox.output(&format!("{search} -evalue 1e-9 -dbsize {letters}"));
    assert_eq!(sized(2), sized(3));
}
