//! `karlin align` and `karlin train`.

use crate::sandbox::Sandbox;
use serde_json::Value;

const PROTEINS: &str = "examples/protein_queries.fa examples/protein_subjects.fa";
const DNA: &str = "examples/dna_queries.fa examples/dna_subjects.fa";

fn with_pair(query: &str, subject: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.fa", format!(">a\n{query}\n"));
    sandbox.write("b.fa", format!(">b\n{subject}\n"));
    sandbox
}

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.output(&format!("{arguments} -json"))).unwrap()
}

fn first_pair(sandbox: &Sandbox, flags: &str) -> Value {
    json(sandbox, &format!("align a.fa b.fa {flags}"))["alignments"][0].take()
}

#[test]
fn each_mode_has_its_score() {
    let sandbox = with_pair("MKWVTFISLLLLFSSAYS", "GGWVTFLLLFSSAYPP");
    for (mode, score) in [("global", 31), ("semiglobal", 43), ("local", 49)] {
        let pair = first_pair(&sandbox, &format!("-mode {mode}"));
        assert_eq!(pair["score"], score);
        assert_eq!(pair["evalue"].is_number(), mode == "local");
        assert_eq!(
            first_pair(&sandbox, &format!("-mode {mode} -score_only"))["score"],
            score
        );
    }
    let hybrid = first_pair(&sandbox, "-mode hybrid");
    assert!((hybrid["hybrid_score"].as_f64().unwrap() - 15.345559).abs() < 1e-6);
    assert!(hybrid["evalue"].as_f64().unwrap() < 1e-3);
}

#[test]
fn the_text_shows_the_alignment_its_chances_and_the_matrix() {
    let sandbox = with_pair("HEAGAWGHEE", "PAWHEAE");
    let text = sandbox.output("align a.fa b.fa -posterior -show_matrix -ties");
    for part in [
        "Score 17, 11.2 bits",
        "Query  1  HEA  3",
        "Sbjct  4  HEA  6",
        "Prob.",
        " 17*",
        "Tie 2 of 2",
    ] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    let ties = first_pair(&with_pair("AAAA", "AA"), "-mode global -ties")["ties"].take();
    let rows: Vec<_> = ties
        .as_array()
        .unwrap()
        .iter()
        .map(|tie| &tie["subject_row"])
        .collect();
    assert_eq!(rows, ["--AA", "A--A", "AA--"]);
}

#[test]
fn a_local_result_is_what_a_search_gives_for_the_pair() {
    let sandbox = with_pair(
        "MKWVTFISLLLLFSSAYSRGVFRRDAHKSEVAHRFKDLGE",
        "MKWVTFLLLFSSAYSRGVFRRETHKSEIAHRYNDLGE",
    );
    let searched = sandbox.output("blastp -query a.fa -subject b.fa -comp_based_stats 0 -outfmt 6");
    assert_eq!(sandbox.output("align a.fa b.fa -outfmt 6"), searched);
}

#[test]
fn every_pair_gets_a_row_with_or_without_its_path() {
    let sandbox = Sandbox::new();
    let scores = sandbox.output(&format!("align {PROTEINS} -outfmt '6 qseqid sseqid score'"));
    let traced = sandbox.output(&format!(
        "align {PROTEINS} -outfmt '6 qseqid sseqid score length' -num_threads 3"
    ));
    let count = |name: &str| sandbox.read(name).matches('>').count();
    assert_eq!(
        scores.lines().count(),
        PROTEINS.split(' ').map(count).product::<usize>()
    );
    assert!(
        traced
            .lines()
            .map(|row| row.rsplit_once('\t').unwrap().0)
            .eq(scores.lines())
    );
}

#[test]
fn pairs_with_nothing_in_common_are_written_in_every_format() {
    let sandbox = with_pair("AAAAAAAA\n>empty", "CCCCC\n>empty");
    for mode in ["local", "global", "semiglobal"] {
        for format in [
            "0",
            "1",
            "3",
            "5",
            "'7 std ppos btop qcovs qcovhsp'",
            "11",
            "15",
            "16",
            "17",
        ] {
            let text = sandbox.output(&format!("align a.fa b.fa -mode {mode} -outfmt {format}"));
            assert!(
                !text.contains("NaN") && !text.contains("inf"),
                "{mode}, {format}:\n{text}"
            );
        }
    }
    assert!(
        sandbox
            .output("align a.fa b.fa")
            .contains("No alignment scores above 0")
    );
}

#[test]
fn without_gaps_there_are_none() {
    let sandbox = with_pair(
        "ACGTACGGTCAGCATTGACCGTAGGCTA",
        "ACGTACGGTCAGCAAAAATTGACCGTAGGCTA",
    );
    assert_eq!(first_pair(&sandbox, "")["gaps"], 4);
    assert_eq!(first_pair(&sandbox, "-ungapped")["score"], 30);
    assert_eq!(
        first_pair(&sandbox, "-ungapped -mode semiglobal")["gaps"],
        0
    );
    sandbox.fails("align a.fa b.fa -ungapped -mode global", 1, "equal lengths");
}

#[test]
fn a_scheme_without_statistics_still_aligns() {
    let sandbox = with_pair("ACGTTGCA", "ACGTGCA");
    let outcome = sandbox.run("align a.fa b.fa -reward 1 -penalty -1 -gapopen 0 -gapextend 1");
    assert!(outcome.stdout.contains("Score 6\n"), "{}", outcome.stdout);
    assert!(
        outcome.stderr.contains("linear phase"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn what_cannot_be_aligned_is_named() {
    let sandbox = with_pair(&"ACGT".repeat(60), "ACGT");
    sandbox.write("none.fa", "");
    sandbox.fails("align a.fa none.fa", 1, "none.fa has no sequences");
    sandbox.fails("align a.fa b.fa -show_matrix", 1, "'a' has 240");
    sandbox.fails("align - -", 1, "standard input");
    sandbox.fails(
        "align a.fa examples/protein_subjects.fa",
        1,
        "-force_molecule",
    );
}

#[test]
fn a_search_takes_a_trained_scheme_as_it_is() {
    let sandbox = Sandbox::new();
    for (program, files) in [("blastp", PROTEINS), ("blastn", DNA)] {
        sandbox.output(&format!("train {files} -out scheme.txt"));
        let (query, subject) = files.split_once(' ').unwrap();
        let report = sandbox.output(&format!(
            "{program} -query {query} -subject {subject} -matrix scheme.txt"
        ));
        let scheme = sandbox.read("scheme.txt");
        let open = scheme
            .split("gapopen ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap();
        assert!(
            report.contains("Score =") && report.contains(&format!("Existence: {open},")),
            "{report}"
        );
    }
}

#[test]
fn training_needs_related_sequences_other_than_the_queries_themselves() {
    let sandbox = with_pair("MKWVTFISLLLLFSSAYSRGVFRRDAHKSEVAHRFKDLGE", "HEAGAWGHEE");
    sandbox.fails("train a.fa b.fa", 1, "nothing to train on");
    sandbox.fails("train a.fa a.fa", 1, "nothing to train on");
}

#[test]
fn typed_dna_is_aligned_on_its_better_strand() {
    let sandbox = Sandbox::new();
    let align =
        |flags: &str| sandbox.output(&format!("align CCGGATTACAGATTCA ttgaatctgtaatcaa {flags}"));
    let text = align("");
    assert!(
        text.contains("minus strand") && text.contains("Query  16  TGAATCTGTAATC  4\n"),
        "{text}"
    );
    assert_eq!(
        align("-outfmt '6 qseqid qstart qend sstart send score'"),
        "A\t4\t16\t14\t2\t26\n"
    );
    assert_eq!(align("-outfmt '6 score'"), "26\n");
    assert!(align("-json").contains("\"strand\":\"minus\""));
    assert!(align("-json -strand plus").contains("\"strand\":\"plus\""));
    sandbox.fails("align HEAGAWGHEE PAWHEAE -strand plus", 1, "for DNA only");
    sandbox.fails("align HEAGAWGHEE genome", 1, "cannot open genome");
    sandbox.fails(
        "align ACGT ACGT -gapextend 0.5",
        1,
        "-gapopen 19 -gapextend 1",
    );
}
