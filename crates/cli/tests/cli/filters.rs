//! Every engine prints the rows that pass the filters, and no others.

use crate::sandbox::Sandbox;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::collections::HashSet;

/// A program, and the examples that it takes as queries and as subjects.
const PROGRAMS: [(&str, &str, &str, &[&str]); 6] = [
    (
        "blastn",
        "dna",
        "dna",
        &[
            "-task megablast",
            "-task dc-megablast",
            "-task blastn",
            "-task blastn-short -word_size 9",
            "-task fasta",
            "-ungapped",
            "-task blastn -ungapped",
            "-soft_masking false -dust '8 32 1'",
            "-task blastn -soft_masking false -dust '8 32 1'",
        ],
    ),
    (
        "blastp",
        "protein",
        "protein",
        &[
            "-task blastp",
            "-task blastp-fast",
            "-task blastp-short",
            "-task blastp-exact",
            "-task blastp-hybrid",
            "-task fasta",
            "-ungapped -comp_based_stats 0",
            "-use_sw_tback",
        ],
    ),
    ("psiblast", "protein", "protein", &[""]),
    (
        "blastx",
        "dna",
        "protein",
        &["-task blastx", "-task blastx-fast"],
    ),
    (
        "tblastn",
        "protein",
        "dna",
        &["-task tblastn", "-task tblastn-fast", "-use_sw_tback"],
    ),
    ("tblastx", "dna", "dna", &[""]),
];

#[derive(Debug, PartialEq)]
struct Row {
    line: String,
    query: String,
    subject: String,
    identity: f64,
    coverage: f64,
    subject_coverage: f64,
    score: f64,
    evalue: f64,
}

fn rows(sandbox: &Sandbox, search: &str) -> Vec<Row> {
    let fields = "qseqid sseqid nident length qcovhsp score evalue scovhsp qstart qend sstart send";
    let row = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let number = |index: usize| fields[index].parse::<f64>().unwrap();
        Row {
            line: line.into(),
            query: fields[0].into(),
            subject: fields[1].into(),
            identity: 100.0 * number(2) / number(3),
            coverage: number(4),
            subject_coverage: number(7),
            score: number(5),
            evalue: number(6),
        }
    };
    let table = sandbox.output(&format!("{search} -outfmt '6 {fields}'"));
    table.lines().map(row).collect()
}

#[test]
fn rows_pass_every_filter_and_none_that_passes_is_dropped() {
    let (sandbox, mut random) = (Sandbox::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    for (program, queries, subjects, variants) in PROGRAMS {
        for variant in variants {
            let search = format!(
                "{program} {variant} -query examples/{queries}_queries.fa \
                 -subject examples/{subjects}_subjects.fa -evalue 1"
            );
            let (all, mut dropped) = (rows(&sandbox, &search), 0);
            for round in 0..4 {
                // Limits are taken from the rows, so that some lie just on either side.
                let mut filtered = search.clone();
                let mut limit = |flag: &str, value: Option<f64>| {
                    filtered.extend(value.map(|value| format!(" -{flag} {value}")));
                    value
                };
                let identity = all[below(all.len())].identity.floor();
                let has_identity = round != 1;
                let identity =
                    limit("perc_identity", has_identity.then_some(identity)).unwrap_or(0.0);
                let coverage = (round > 0).then(|| all[below(all.len())].coverage);
                let coverage = limit("qcov_hsp_perc", coverage).unwrap_or(0.0);
                let of_subject = (round % 2 == 1).then(|| all[below(all.len())].subject_coverage);
                let of_subject = limit("scov_hsp_perc", of_subject).unwrap_or(0.0);
                let mut count = |most: usize| (below(2) == 0).then(|| 1.0 + below(most) as f64);
                let most_hsps =
                    limit("max_hsps", count(2)).map_or(usize::MAX, |most| most as usize);
                let most_subjects =
                    limit("max_target_seqs", count(6)).map_or(500, |most| most as usize);

                let printed = rows(&sandbox, &filtered);
                let passes = |row: &Row| {
                    row.identity >= identity
                        && row.coverage >= coverage
                        && row.subject_coverage >= of_subject
                };
                assert!(
                    printed.iter().all(|row| passes(row) && row.evalue <= 1.0),
                    "{filtered}"
                );
                for row in &all {
                    let of_query = || printed.iter().filter(|other| other.query == row.query);
                    let of_pair: Vec<_> = of_query()
                        .filter(|other| other.subject == row.subject)
                        .collect();
                    let listed: HashSet<_> = of_query().map(|other| &other.subject).collect();
                    assert!(
                        of_pair.len() <= most_hsps && listed.len() <= most_subjects,
                        "{filtered}"
                    );
                    let as_good = of_query()
                        .filter(|other| other.evalue <= row.evalue || other.score >= row.score);
                    let as_good: HashSet<_> = as_good.map(|other| &other.subject).collect();
                    let has_no_room = match of_pair.len() {
                        0 => as_good.len() == most_subjects,
                        count => {
                            count == most_hsps
                                && of_pair.iter().all(|other| other.score >= row.score)
                        }
                    };
                    assert!(
                        printed.contains(row) || !passes(row) || has_no_room,
                        "{filtered} drops {}",
                        row.line
                    );
                    dropped += usize::from(!printed.contains(row));
                }
            }
            assert!(dropped > 0, "no filter had work to do in {search}");
        }
    }
}

#[test]
fn top_percent_cuts_no_ties_in_any_format_or_shard() {
    let sandbox = Sandbox::new();
    for (program, molecule) in [("blastn", "dna"), ("blastp", "protein")] {
        let queries = sandbox.read(&format!("examples/{molecule}_queries.fa"));
        let letters = &queries.lines().skip(1).take(2).collect::<String>()[..100];
        let copies = |id, length, count| format!(">{id}\n{}\n", &letters[..length]).repeat(count);
        sandbox.write("q.fa", copies("q", 100, 1));
        let subjects = [
            copies("near", 95, 3),
            copies("best", 100, 510),
            copies("far", 60, 50),
        ];
        sandbox.write("s.fa", subjects.concat());
        for (flags, count) in [("0", 510), ("10", 513), ("50 -max_target_seqs 511", 513)] {
            let search = format!("{program} -query q.fa -subject s.fa -top_percent {flags}");
            let text = sandbox.output(&search);
            assert_eq!(text.matches(" Score = ").count(), count, "{search}");
            for shard in 1..=2 {
                sandbox.output(&format!("{search} -shard {shard}/2 -out part{shard}"));
            }
            let table = sandbox.output("merge part1 part2 -outfmt 6");
            assert_eq!(table.lines().count(), count, "{search}");
            assert_eq!(table, sandbox.output(&format!("{search} -outfmt 6")));
        }
    }
    sandbox.fails(
        "blastp -query q.fa -subject s.fa -top_percent 101",
        1,
        "from 0 to 100",
    );
}

#[test]
fn top_percent_shortens_the_list_of_a_round_but_not_its_family() {
    let sandbox = Sandbox::new();
    let search = "psiblast -query examples/protein_queries.fa -subject examples/protein_subjects.fa \
                  -num_iterations 2 -outfmt '6 round std'";
    let (all, top) = (
        sandbox.output(search),
        sandbox.output(&format!("{search} -top_percent 0")),
    );
    assert!(top.lines().all(|row| all.contains(row)) && top.len() < all.len() / 4);
    assert!(top.contains("\n2\t"));
}
