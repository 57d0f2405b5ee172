//! Whole searches print the same bytes on every instruction set, thread count and `-memory`.

use crate::sandbox::{Outcome, Sandbox};

/// With this many subjects, a batch under the least `-memory` holds fewer queries than there are.
const SUBJECTS: usize = 500;
const QUERIES: usize = 140;

/// Writes `count` overlapping pieces of the records of a bundled file, each of `length` letters.
fn write_pieces(sandbox: &Sandbox, name: &str, count: usize, length: usize) {
    let fasta = sandbox.read(&format!("examples/{name}.fa"));
    let letters: String = fasta
        .lines()
        .filter(|line| !line.starts_with('>'))
        .collect();
    let piece = |number: usize| {
        let start = number * (letters.len() - length) / count;
        format!(">{name}{number}\n{}\n", &letters[start..start + length])
    };
    sandbox.write(name, String::from_iter((0..count).map(piece)));
}

/// `sides` are the molecules of the queries and of the database.
fn assert_one_answer(search: &str, sides: [&str; 2]) {
    let sandbox = Sandbox::new();
    let [queries, subjects] = [
        format!("{}_queries", sides[0]),
        format!("{}_subjects", sides[1]),
    ];
    let [query_scale, subject_scale] = sides.map(|side| if side == "dna" { 3 } else { 1 });
    write_pieces(&sandbox, &queries, QUERIES, 30 * query_scale);
    write_pieces(&sandbox, &subjects, SUBJECTS, 50 * subject_scale);
    let kind = if sides[1] == "dna" { "nucl" } else { "prot" };
    sandbox.output(&format!(
        "makeblastdb -in {subjects} -dbtype {kind} -out db"
    ));

    // The archive holds every score and E-value to its last bit. Its second line quotes the command.
    let run = |level: &str, threads: usize, memory: &str| {
        let mut command = sandbox.command(&format!(
            "{search} -query {queries} -db db -evalue 1 -outfmt archive -stages \
             -num_threads {threads} -memory {memory}"
        ));
        let Outcome {
            status,
            stdout,
            stderr,
        } = Outcome::of(command.env("KARLIN_SIMD", level));
        assert_eq!(status, 0, "{search}: {stderr}");
        let (_, after) = stderr.split_once("passes ").unwrap();
        let passes: usize = after.split(',').next().unwrap().parse().unwrap();
        (stdout.splitn(3, '\n').nth(2).unwrap().to_owned(), passes)
    };
    let levels = karlin_core::simd::available();
    let (expected, fewest_passes) = run(levels[0].0, 1, "8G");
    assert!(
        expected.matches("\"oid\"").count() > QUERIES / 2,
        "{search} finds too little"
    );

    let settings = [(3, "64M"), (2, "8G"), (1, "64M"), (5, "100M")];
    let mut most_passes = 0;
    for (index, (threads, memory)) in settings.into_iter().enumerate() {
        let (level, _) = levels[index % levels.len()];
        let (archive, passes) = run(level, threads, memory);
        assert!(
            archive == expected,
            "{search} differs on {level}, {threads} threads and {memory}"
        );
        most_passes = most_passes.max(passes);
    }
    assert!(
        most_passes > fewest_passes,
        "-memory did not change the batches of {search}"
    );
}

#[test]
fn of_protein_searches() {
    for task in [
        "blastp",
        "blastp-fast",
        "blastp-rapid",
        "blastp-short",
        "blastp-exact",
        "fasta",
    ] {
        assert_one_answer(&format!("blastp -task {task}"), ["protein"; 2]);
    }
}

#[test]
fn of_searches_in_rounds() {
    assert_one_answer("psiblast -num_iterations 2", ["protein"; 2]);
}

#[test]
fn of_hybrid_searches() {
    assert_one_answer("blastp -task blastp-sensitive", ["protein"; 2]);
}

#[test]
fn of_dna_searches() {
    for task in [
        "megablast",
        "dc-megablast",
        "blastn",
        "blastn-short",
        "blastn -ungapped",
    ] {
        assert_one_answer(&format!("blastn -task {task}"), ["dna"; 2]);
    }
}

#[test]
fn of_translated_searches() {
    assert_one_answer("blastx", ["dna", "protein"]);
    assert_one_answer("blastx -task blastx-rapid", ["dna", "protein"]);
    assert_one_answer("tblastn", ["protein", "dna"]);
    assert_one_answer("tblastx", ["dna"; 2]);
}
