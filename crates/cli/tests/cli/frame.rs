//! Choosing a command and reading its flags.

use crate::sandbox::{NULL, Outcome, Sandbox};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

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
        ("-outfmt 19", "the formats are"),
        ("-outfmt 13", "give -out"),
        ("-outfmt 17", "blastn only"),
        ("-seg '300 2.2 2.5'", "use 1 to 255"),
        ("-conffile absent.ini", "absent.ini"),
        ("-logfile examples/protein_queries.fa", "also an input"),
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
fn other_spellings_of_blast_are_taken() {
    let sandbox = Sandbox::new();
    let rows = |flags: &str| sandbox.output(&format!("{BLASTP} -outfmt 6 {flags}"));
    for (spelling, usual) in [
        (
            "-comp_based_stats no -ungapped=true",
            "-comp_based_stats 0 -ungapped",
        ),
        ("-seg '0 -1 0' --", "-seg yes"),
        ("-evalue 1e999", "-evalue 1e300"),
    ] {
        assert_eq!(rows(spelling), rows(usual), "{spelling}");
    }
    assert_eq!(rows("-dryrun"), "");
    assert_eq!(rows("-version-full"), rows("-version"));
    let outputs = format!("-out {NULL} -out_pssm {NULL} -out_ascii_pssm {NULL} -logfile {NULL}");
    sandbox.output(&format!(
        "{} -num_iterations 2 {outputs}",
        BLASTP.replace("blastp", "psiblast")
    ));
}

#[test]
fn warnings_go_to_the_logfile_and_databases_are_found_by_the_conffile() {
    let sandbox = Sandbox::new();
    sandbox.output("makeblastdb -in examples/dna_subjects.fa -dbtype nucl -out store/db");
    sandbox.write("blast.ini", "[BLAST]\nBLASTDB=store\n");
    sandbox.write(
        "odd.fa",
        sandbox.read("examples/dna_queries.fa") + ">odd\nACGI\n",
    );
    let rows =
        sandbox.output("blastn -query odd.fa -db db -outfmt 6 -conffile blast.ini -logfile log");
    assert!(!rows.is_empty());
    sandbox.write("blastn.ini", sandbox.read("blast.ini"));
    let again = sandbox.output("blastn -query odd.fa -db db -outfmt 6 -logfile log");
    assert_eq!(again, rows);
    assert!(
        sandbox
            .read("log")
            .starts_with("Warning: [blastn] odd.fa: 'I' at line 91 ")
    );
}

#[test]
fn a_piped_query_is_answered_once_the_next_has_begun() {
    let sandbox = Sandbox::new();
    let text = sandbox.read("examples/dna_queries.fa");
    let flags = "-outfmt '6 qseqid' -max_target_seqs 1 -max_hsps 1 -num_threads 2";
    let mut command = sandbox.command(&format!("blastn -subject examples/dna_queries.fa {flags}"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let (sender, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        output
            .lines()
            .try_for_each(|line| sender.send(line.unwrap()))
    });
    write!(input, ">").unwrap();
    for record in text[1..].split("\n>") {
        write!(input, "{record}\n>").unwrap();
        let answer = answers.recv_timeout(Duration::from_secs(60)).unwrap();
        assert_eq!(Some(&*answer), record.split_whitespace().next());
    }
    drop(input);
    assert!(child.wait().unwrap().success());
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
    assert!(
        answer("blastn", "-version")
            .starts_with("blastn: 2.16.0+\n Package: blast 2.16.0, build karlin ")
    );
    assert!(answer("blastp", "-h").contains("\nDESCRIPTION\n   Protein-Protein BLAST 2.16.0+\n"));
    let help = answer("blastx", "-help");
    assert!(help.contains("-num_threads ") && help.contains("-mt_mode "));
    assert!(!answer("tblastx", "-help").contains("-mt_mode"));
}

#[test]
fn makeblastdb_logs_its_warnings() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.fa", ">odd\nACGI\n");
    sandbox.output("makeblastdb -in odd.fa -dbtype nucl -logfile log");
    assert!(sandbox.read("log").starts_with("Warning: [makeblastdb] "));
}

#[test]
fn blastdbcmd_logs_its_failure() {
    let sandbox = Sandbox::new();
    sandbox.fails("blastdbcmd -db absent -info -logfile log", 2, "absent");
    assert!(sandbox.read("log").starts_with("Error: [blastdbcmd] "));
    sandbox.fails("blastdbcmd -info -logfile x -out x", 1, "also an input");
}

#[test]
fn no_log_is_added_to_a_file_of_the_database() {
    let sandbox = Sandbox::new();
    sandbox.output("makeblastdb -in examples/dna_subjects.fa -dbtype nucl -out db");
    for command in ["blastn -query absent", "blastdbcmd -info"] {
        let arguments = format!("{command} -db db -logfile db.nin");
        sandbox.fails(&arguments, 1, "also an input");
    }
}

#[test]
fn aliastool_logs_a_failure_to_convert_ids() {
    let sandbox = Sandbox::new();
    let convert = "blastdb_aliastool -seqid_file_in absent -logfile log";
    sandbox.fails(convert, 1, "absent");
    assert!(sandbox.read("log").contains("absent"));
}

#[test]
fn link_leaves_other_programs_alone() {
    let sandbox = Sandbox::new();
    let name = format!("blastx{}", std::env::consts::EXE_SUFFIX);
    sandbox.write(&name, "the real one");
    sandbox.fails("link .", 6, &format!("{name} exists"));
    assert_eq!(sandbox.read(&name), "the real one");
    assert!(!sandbox.program("blastp").exists());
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
