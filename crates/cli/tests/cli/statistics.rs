//! `karlin stats`, `matrix` and `seeds`, and searches with the schemes that they lead to.

use crate::sandbox::Sandbox;
use karlin_core::Molecule;
use karlin_stats::Frequencies;
use karlin_stats::random::{Letters, Random};
use serde_json::Value;

const PROTEINS: &str =
    "-query examples/protein_queries.fa -subject examples/protein_subjects.fa -outfmt 6";
const DNA: &str = "-query examples/dna_queries.fa -subject examples/dna_subjects.fa -outfmt 6";

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.output(&format!("{arguments} -json"))).unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, share: f64) {
    let found = found.as_f64().unwrap();
    assert!(
        (found / expected - 1.0).abs() <= share,
        "{found} is not {expected}"
    );
}

#[test]
fn stats_gives_the_table_and_the_formulas() {
    let sandbox = Sandbox::new();
    let table = json(&sandbox, "stats -matrix pam30");
    assert_eq!(
        [&table["lambda"], &table["k"], &table["h"]],
        [0.294, 0.11, 0.61]
    );
    let exact = json(&sandbox, "stats -method exact -reward 1 -penalty -3");
    assert_near(&exact["k"], 0.710603, 1e-6);
    assert_near(&exact["clumping_k"], 8.0 / 3.0, 1e-9);
    assert_near(&json(&sandbox, "stats -ungapped")["alpha"], 4.96466, 0.01);

    sandbox.write(
        "rich.fa",
        format!(">rich\n{}\n", "AAAAAAAAACCCCCCCCCGTN".repeat(5)),
    );
    let counted = json(&sandbox, "stats -ungapped -background rich.fa");
    assert_near(&counted["background_entropy"], 1.468996, 1e-6);
    assert_near(&counted["expected_score"], 0.41 * 2.0 - 0.59 * 3.0, 1e-9);
}

#[test]
fn stats_turns_scores_and_evalues_into_each_other() {
    let sandbox = Sandbox::new();
    let sizes = "stats -query_length 250 -subject_length 300 -dbsize 100000000";
    let hundred = json(&sandbox, &format!("{sizes} -score 100"));
    assert_near(&hundred["bits"], 43.128, 1e-4);
    assert_near(&hundred["evalue"], 5.28935e-4, 1e-5);
    assert_near(
        &json(&sandbox, &format!("{sizes} -bits {}", hundred["bits"]))["score"],
        100.0,
        1e-9,
    );
    assert_eq!(
        json(&sandbox, &format!("{sizes} -evalue 5.3e-4"))["score"],
        100.0
    );
    assert_eq!(
        json(&sandbox, &format!("{sizes} -pvalue 5.28e-4"))["score"],
        101.0
    );
    for (hits, exactly, at_least) in [(1, 0.270671, 0.864665), (5, 0.0360894, 0.0526530)] {
        let poisson = json(&sandbox, &format!("stats -evalue 2 -hits {hits}"));
        assert_near(&poisson["chance_of_exactly"], exactly, 1e-5);
        assert_near(&poisson["chance_of_at_least"], at_least, 1e-5);
    }
}

#[test]
fn stats_shuffles_two_sequences() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fa", ">a\nMKWVTFISLLLLFSSAYS\n");
    sandbox.write("b.fa", ">b\nGGWVTFLLLFSSAYPP\n");
    let shuffled = json(&sandbox, "stats a.fa b.fa -pairs 2000 -num_threads 2");
    assert_eq!(shuffled["score"], 49.0);
    assert!((1e-6..0.01).contains(&shuffled["pvalue"].as_f64().unwrap()));
    assert_ne!(
        json(&sandbox, "stats a.fa b.fa -pairs 2000 -seed 2")["lambda"],
        shuffled["lambda"]
    );
}

#[test]
fn what_has_no_answer_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "uneven.txt",
        "A C G T\nA 2 -3 -1 -3\nC -3 2 -3 -1\nG -1 -3 2 -3\nT -3 -1 -3 2\n",
    );
    sandbox.write("twins.afa", ">a\nMKVL\n>b\nMKVL\n");
    for (arguments, words) in [
        ("stats -reward 3 -penalty -1", "expected score"),
        ("stats -gapopen 5 -gapextend 1", "linear phase"),
        (
            "stats -method table -gapopen 14 -gapextend 2",
            "tables lack",
        ),
        ("stats -method exact -gapopen 11", "-ungapped"),
        ("stats -method table -pairs 100", "-method shuffle"),
        ("stats -score 50 -hits 2", "-query_length"),
        ("stats - -", "only one of the two"),
        ("seeds -window_size 18446744073709551615", "is not in"),
        ("stats -matrix BLOSUM63", "BLOSUM62"),
        (
            "stats examples/protein_queries.fa examples/protein_queries.fa",
            "more than one",
        ),
        ("matrix -identity 20", "25%"),
        ("matrix -pam 1", "never aligned"),
        ("matrix -blosum 62 twins.afa", "one cluster"),
        (
            "matrix -blosum 62 examples/protein_queries.fa",
            "not aligned",
        ),
        ("seeds -word PQ1", "standard letters"),
        ("seeds -molecule nucl -threshold 5", "no threshold"),
        (
            &format!("blastp {PROTEINS} -gapopen 5 -gapextend 1"),
            "linear phase",
        ),
        (
            &format!("blastn {DNA} -matrix uneven.txt"),
            "one score for all",
        ),
        (&format!("blastn {DNA} -matrix PAM30"), "scores proteins"),
    ] {
        sandbox.fails(arguments, 1, words);
    }
}

#[test]
fn a_matrix_survives_the_way_to_frequencies_and_back() {
    let sandbox = Sandbox::new();
    let published = json(&sandbox, "matrix -matrix PAM70");
    assert_eq!(
        json(&sandbox, "matrix -pam 70")["scores"],
        published["scores"]
    );
    sandbox.output("matrix -reward 2 -penalty -3 -implied -out pairs.txt");
    let rebuilt = json(&sandbox, "matrix -frequencies pairs.txt -units 1.0938");
    assert_eq!(rebuilt["scores"][1], serde_json::json!([-3, 2, -3, -3]));
    sandbox.write("triangle.csv", "A,C,G,U\n9\n1,9\n1,1,9\n1,1,1,9\n");
    assert_near(
        &json(&sandbox, "matrix -frequencies triangle.csv")["source_identity"],
        0.75,
        1e-9,
    );
    sandbox.write(
        "block.afa",
        ">1\nAAACGT\n>2\nAAACGT\n>3\nAACCGT\n>4\nCACCGT\n",
    );
    assert_near(
        &json(&sandbox, "matrix -blosum 90 block.afa -floor -4")["source_identity"],
        14.0 / 18.0,
        1e-9,
    );
}

#[test]
fn searches_take_the_matrices_that_are_built() {
    let sandbox = Sandbox::new();
    sandbox.output("matrix -pam 70 -out Pam.txt");
    let ungapped = format!(
        "blastp {PROTEINS} -ungapped -comp_based_stats 0 -window_size 0 -threshold 14 -evalue 1e-20"
    );
    let scores = |matrix: &str| {
        let rows = sandbox.output(&format!("{ungapped} -matrix {matrix}"));
        rows.lines()
            .next()
            .unwrap()
            .rsplit('\t')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(scores("Pam.txt"), scores("PAM70"));
    sandbox.output("matrix -identity 95 -units 0.5 -gapopen 2 -gapextend 2 -out dna.txt");
    assert_eq!(
        sandbox.output(&format!("blastn {DNA} -task blastn -matrix dna.txt")),
        sandbox.output(&format!(
            "blastn {DNA} -task blastn -reward 1 -penalty -2 -gapopen 2 -gapextend 2"
        ))
    );
}

#[test]
fn seeds_are_judged_listed_and_chosen() {
    let sandbox = Sandbox::new();
    let two_hits = json(&sandbox, "seeds -window_size 40 -length 50");
    assert_near(&two_hits["miss_at_length"], 0.13683, 1e-4);
    assert_near(
        &two_hits["extensions_per_cell"],
        37.0 * 0.002101 * 0.002101,
        1e-3,
    );
    let dna = json(
        &sandbox,
        "seeds -molecule nucl -word_size 28 -length 100 -identity 90",
    );
    assert_near(&dna["miss_at_length"], 0.608564, 1e-5);
    assert_eq!(
        json(&sandbox, "seeds -word pqg")["neighbours"][0],
        serde_json::json!({"word": "PQG", "score": 18})
    );

    let chosen = sandbox.run(&format!("blastn {DNA} -evalue 1e-5 -miss_rate 0.05"));
    let size = chosen
        .stderr
        .split("-word_size ")
        .nth(1)
        .unwrap()
        .split(',')
        .next()
        .unwrap();
    let search =
        |size: &str| sandbox.output(&format!("blastn {DNA} -evalue 1e-5 -word_size {size}"));
    assert_eq!(chosen.stdout, search(size));
    assert!(chosen.stdout.len() > search("28").len());
}

#[test]
#[ignore = "slow"]
fn estimated_schemes_give_about_one_chance_hit_at_an_evalue_of_one() {
    const QUERIES: usize = 300;
    let sandbox = Sandbox::new();
    let mut random = Random::new(1, 0);
    for (molecule, search) in [
        (Molecule::Protein, "blastp -gapopen 14 -gapextend 2"),
        (
            Molecule::Dna,
            "blastn -task blastn -word_size 7 -reward 3 -penalty -5",
        ),
    ] {
        let letters = Letters::new(&Frequencies::standard(molecule));
        for (name, count) in [("queries.fa", QUERIES), ("subjects.fa", 1000)] {
            let record = |index| {
                format!(
                    ">{index}\n{}\n",
                    molecule.decode(&letters.sequence(&mut random, 300))
                )
            };
            sandbox.write(name, (0..count).map(record).collect::<String>());
        }
        let rows = sandbox.output(&format!(
            "{search} -query queries.fa -subject subjects.fa -evalue 1 -outfmt 6"
        ));
        let per_query = rows.lines().count() as f64 / QUERIES as f64;
        assert!((0.4..1.8).contains(&per_query), "{search}: {per_query}");
    }
}

#[test]
fn a_matrix_file_is_not_overwritten_by_the_output() {
    let sandbox = Sandbox::new();
    let matrix = std::fs::read_to_string(
        crate::sandbox::repository().join("crates/core/data/matrices/BLOSUM62"),
    )
    .unwrap();
    sandbox.write("scores", &matrix);
    let file = "examples/protein_queries.fa";
    for command in [
        format!("blastp -query {file} -subject {file}"),
        format!("align {file} {file}"),
        format!("train {file} {file}"),
    ] {
        assert_ne!(
            sandbox
                .run(&format!("{command} -matrix scores -out scores"))
                .status,
            0,
            "{command}"
        );
        assert_eq!(sandbox.read("scores"), matrix);
    }
}

#[test]
fn sizes_come_from_a_database_or_are_assumed() {
    let sandbox = Sandbox::new();
    sandbox.write("two.fa", format!(">a\n{}\n", "ACGTT".repeat(100)).repeat(2));
    let evalue = |flags: &str| {
        let text = sandbox.output(&format!("stats -score 40 -query_length 200 -json {flags}"));
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["evalue"]
            .as_f64()
            .unwrap()
    };
    for (short, whole) in [
        (
            "-db two.fa",
            "-molecule nucl -subject_length 500 -dbsize 1000",
        ),
        ("", "-subject_length 200"),
        ("-dbsize 1e9", "-subject_length 350 -dbsize 1,000,000,000"),
        (
            "-molecule nucl -dbsize 3.1G",
            "-molecule nucl -subject_length 3100000000",
        ),
    ] {
        assert_eq!(evalue(short), evalue(whole), "{short}");
    }
    sandbox.fails("stats -score 40 -query_length 2.5", 1, "whole number");
    sandbox.fails("stats -db two.fa -dbsize 5", 1, "cannot be used with");
}
