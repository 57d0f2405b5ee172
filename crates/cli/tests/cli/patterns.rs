//! `psiblast -phi_pattern`. Its rows and reports are held to BLAST+'s in `recorded.rs`.

use crate::sandbox::Sandbox;

const SEARCH: &str = "psiblast -query examples/../crates/cli/tests/recorded/patterns/metn.fa \
                      -subject examples/protein_subjects.fa";
const LOOP: &str = "[AG]-x(4)-G-K-[ST]";

#[test]
fn a_pattern_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let rows = |value: &str| sandbox.output(&format!("{SEARCH} -outfmt 6 -phi_pattern '{value}'"));
    let expected = rows(LOOP);
    assert!(expected.lines().count() > 5);
    for text in [
        "ID   ATP_GTP_A; PATTERN.\nAC   PS00017;\nDE   ATP/GTP-binding site motif A (P-loop).\n\
         PA   [AG]-x(4)-\nPA   G-K-[ST].\nCC   /SKIP-FLAG=TRUE;\n//\n",
        "\u{feff}ID loop\r\nPA [AG]-x(4)-G-K-[ST]\r\n",
        "# From a paper\n[AG] \u{2013} x(4) \u{2013} G \u{2013} K \u{2013}\u{a0}[ST]\n\n",
        "[ag]xxxxgk[st]",
        "x(0,3)-[AG]-x(4,4)-G-K-[ST]-x(0,9)",
    ] {
        sandbox.write("loop", text);
        assert_eq!(rows("loop"), expected, "{text}");
    }
    let tied = sandbox.run(&format!("{SEARCH} -outfmt 6 -phi_pattern <{LOOP}>"));
    assert!(tied.stdout == expected && tied.stderr.contains("< and > do not tie"));
}

#[test]
fn a_bad_pattern_gets_one_line() {
    let sandbox = Sandbox::new();
    let many_parts = "G-x(0,1)-".repeat(17) + "K";
    for (text, words) in [
        ("", "must hold one pattern"),
        ("PA  G-K-S.\nPA  C-x-C.", "must hold one pattern"),
        ("[AG-x(4)", "'[' must be followed by letters"),
        ("G-{}-K", "'{' must be followed by letters"),
        ("G-x(4", "'(' must hold a count"),
        ("G-x(4,2)-K", "'(' must hold a count"),
        ("G-[ST](1,2)-K", "only x may have a range"),
        ("G..GK", "x stands for any letter"),
        ("G-x2-K", "'2' has no place"),
        ("x(3)", "names no letter"),
        ("G-x(0,99999999999)-K", "at most 1000 letters"),
        (&many_parts, "at most 16 parts"),
    ] {
        sandbox.write("bad", text);
        sandbox.fails(&format!("{SEARCH} -phi_pattern bad"), 1, words);
    }
    sandbox.fails(
        &format!("{SEARCH} -phi_pattern PS00017.txt"),
        1,
        "PS00017.txt",
    );
}

#[test]
fn a_pattern_that_matches_everywhere_is_refused_at_once() {
    let sandbox = Sandbox::new();
    let pattern = "[LIVAG]-x(0,60)-".repeat(16) + "L";
    sandbox.fails(
        &format!("{SEARCH} -phi_pattern {pattern}"),
        1,
        "matches too often",
    );
    sandbox.write("run", format!(">run\n{}\n", "W".repeat(600)));
    let search = "psiblast -query run -subject run -phi_pattern W-W-W";
    sandbox.fails(search, 1, "matches too often");
}

#[test]
fn a_query_without_the_pattern_is_named_and_the_others_are_searched() {
    let sandbox = Sandbox::new();
    let flags = "-outfmt 6 -phi_pattern G-A-G-K-S-T";
    let all = "psiblast -query examples/protein_queries.fa -subject examples/protein_subjects.fa";
    let outcome = sandbox.run(&format!("{all} {flags}"));
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.stderr.matches("not found in the query").count(), 2);
    assert_eq!(outcome.stdout, sandbox.output(&format!("{SEARCH} {flags}")));
}

#[test]
fn what_a_pattern_cannot_use_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("loop", LOOP);
    for (flags, words) in [
        ("-word_size 2", "-word_size has no meaning"),
        ("-comp_based_stats 1", "-comp_based_stats has no meaning"),
        ("-matrix PAM250", "no statistics for -matrix PAM250"),
        ("-gapopen 13", "13/1: BLOSUM62 takes 11/1"),
        ("-task blastp-hybrid", "-task blastp only"),
        ("-outfmt 11", "cannot show the hits of -phi_pattern"),
    ] {
        sandbox.fails(&format!("{SEARCH} -phi_pattern loop {flags}"), 1, words);
    }
    assert_ne!(
        sandbox
            .run(&format!("{SEARCH} -phi_pattern loop -out loop"))
            .status,
        0
    );
    assert_eq!(sandbox.read("loop"), LOOP);
}

#[test]
fn a_strategy_holds_the_pattern() {
    let sandbox = Sandbox::new();
    let flags = "-outfmt '6 sstart send evalue'";
    sandbox.write("loop", "gagkst");
    let search = format!("{SEARCH} {flags} -phi_pattern loop -export_search_strategy saved");
    let rows = sandbox.output(&search);
    assert!(!rows.is_empty());
    let again = format!("psiblast -import_search_strategy saved {flags}");
    assert_eq!(sandbox.output(&again), rows);
}

#[test]
fn positions_of_the_pattern_count_from_the_start_of_the_whole_query() {
    let report = Sandbox::new().output(&format!("{SEARCH} -phi_pattern {LOOP} -query_loc 30-50"));
    assert!(report.contains("at position(s) 36 of query sequence"));
    assert!(
        report.contains("pattern            ********       \nQuery    30  DILGVIGYSGAGKSTLIRLIN")
    );
}
