//! The rapid tasks, as a user meets them.

use crate::sandbox::Sandbox;

const PROTEINS: &str = "-query examples/protein_queries.fa -subject examples/protein_subjects.fa";

#[test]
fn close_relatives_get_the_rows_of_the_default_task() {
    let sandbox = Sandbox::new();
    let rows = |task: &str| {
        sandbox.output(&format!(
            "blastp -task {task} {PROTEINS} -comp_based_stats 0 -evalue 1e-20 -max_target_seqs 2 \
             -outfmt '6 qseqid sseqid qstart qend sstart send score evalue'"
        ))
    };
    let expected = rows("blastp");
    assert!(expected.lines().count() > 2);
    assert_eq!(rows("blastp-rapid"), expected);
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let sandbox = Sandbox::new();
    for flag in [
        "-word_size 4",
        "-threshold 12",
        "-window_size 40",
        "-miss_rate 0.1",
        "-xdrop_gap 20",
        "-use_sw_tback",
    ] {
        let name = flag.split(' ').next().unwrap();
        sandbox.fails(
            &format!("blastp -task blastp-rapid {PROTEINS} {flag}"),
            1,
            name,
        );
    }
    sandbox.fails(
        &format!("psiblast -task blastp-rapid {PROTEINS}"),
        1,
        "PSSM",
    );
    sandbox.fails("seeds -task blastx-rapid -word_size 4", 1, "-word_size");
    sandbox.fails("seeds -task blastx", 1, "blastx-rapid");
}

#[test]
fn seeds_gives_the_share_that_the_words_miss() {
    let sandbox = Sandbox::new();
    let missed = |task: &str, identity: u32| {
        let json = sandbox.output(&format!(
            "seeds -task {task} -length 30 -identity {identity} -json"
        ));
        let answer: serde_json::Value = serde_json::from_str(&json).unwrap();
        answer["miss_at_length"].as_f64().unwrap()
    };
    assert!(missed("blastx-rapid", 95) < 0.001);
    let (translated, protein) = (missed("blastx-rapid", 50), missed("blastp-rapid", 50));
    assert!(
        0.4 < protein && protein < translated && translated < 0.9,
        "{protein} {translated}"
    );
}

#[test]
fn a_block_with_more_hsps_than_memory_allows_gives_the_same_rows() {
    let sandbox = Sandbox::new();
    let protein = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPFEDHVK";
    let copies = |count: usize| {
        let record = |index: usize| format!(">p{index}\n{}\n", &protein[index % 9..]);
        String::from_iter((0..count).map(record))
    };
    std::fs::write(sandbox.path("reads.fa"), copies(150)).unwrap();
    std::fs::write(sandbox.path("family.fa"), copies(300)).unwrap();
    let search =
        "blastp -task blastp-rapid -query reads.fa -subject family.fa -max_target_seqs 3 -outfmt 6";
    let whole = sandbox.output(search);
    assert_eq!(whole.lines().count(), 450);
    assert_eq!(
        sandbox.output(&format!("{search} -memory 64M -num_threads 2")),
        whole
    );
}
