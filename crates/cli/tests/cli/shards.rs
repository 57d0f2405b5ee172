use crate::sandbox::Sandbox;

const PROTEINS: &str =
    "blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa";

/// Runs a search in `count` shards, and returns the names of their files.
fn shards(sandbox: &Sandbox, search: &str, name: &str, count: usize) -> Vec<String> {
    let run = |number| {
        let file = format!("{name}{number}");
        sandbox.output(&format!("{search} -shard {number}/{count} -out {file}"));
        file
    };
    (1..=count).map(run).collect()
}

#[test]
fn merged_shards_are_the_bytes_of_one_run() {
    let sandbox = Sandbox::new();
    let dna = "-query examples/dna_queries.fa -subject examples/dna_subjects.fa";
    for search in [
        PROTEINS.to_string(),
        format!("{PROTEINS} -max_target_seqs 3"),
        format!("{PROTEINS} -culling_limit 2 -max_hsps 1 -max_target_seqs 2"),
        format!("{PROTEINS} -task blastp-rapid -max_target_seqs 3"),
        format!("blastn -task blastn {dna} -max_target_seqs 3"),
        format!("tblastx {dna} -max_target_seqs 3"),
    ] {
        let mut files = shards(&sandbox, &search, "part", 5);
        files.rotate_left(2);
        for format in [0, 5, 7, 15] {
            let whole = sandbox.output(&format!("{search} -outfmt {format}"));
            let merged = sandbox.output(&format!("merge {} -outfmt {format}", files.join(" ")));
            assert!(
                whole.len() > 400 && merged == whole,
                "{search} -outfmt {format}"
            );
        }
    }
}

#[test]
fn sets_of_queries_follow_one_another() {
    let sandbox = Sandbox::new();
    let queries = sandbox.read("examples/protein_queries.fa");
    let (first, second) = queries.split_at(queries.rfind("\n>").unwrap() + 1);
    let mut files = Vec::new();
    for (name, text) in [("a", first), ("b", second)] {
        sandbox.write(name, text);
        let search = format!("blastp -query {name} -subject examples/protein_subjects.fa");
        files.extend(shards(&sandbox, &search, name, 2));
    }
    let merged = sandbox.output(&format!("merge {} -outfmt 7", files.join(" ")));
    assert_eq!(merged, sandbox.output(&format!("{PROTEINS} -outfmt 7")));
    sandbox.fails("merge a1 b2 -out x", 1, "b2 has other queries than a1");
    sandbox.fails(
        "merge a1 a2 a2 a1 -out x",
        1,
        "a2 repeats the queries of a1",
    );
    assert!(!sandbox.path("x").exists());
}

#[test]
fn a_missing_repeated_cut_or_foreign_shard_is_refused() {
    let sandbox = Sandbox::new();
    shards(&sandbox, PROTEINS, "part", 3);
    shards(&sandbox, &format!("{PROTEINS} -evalue 1"), "strict", 3);
    shards(
        &sandbox,
        "blastp -query examples/protein_queries.fa -subject examples/protein_queries.fa",
        "other",
        3,
    );
    let text = sandbox.read("part3");
    sandbox.write("cut", &text[..text.len() - 9]);
    sandbox.output(&format!("{PROTEINS} -outfmt archive -out whole"));
    for (arguments, words) in [
        ("merge part1 part3", "shard 2/3 is missing"),
        ("merge part1 part2 part2", "shard 2/3 is repeated"),
        ("merge part1 part2 cut -out x", "cut is cut short"),
        (
            "merge part1 part2 strict3",
            "strict3 was searched with other flags",
        ),
        (
            "merge part1 part2 other3",
            "other3 is from another database",
        ),
        ("merge whole", "not the result of -shard"),
        ("blast_formatter -archive part1", "karlin merge"),
        (&format!("{PROTEINS} -shard 4/3"), "I from 1 to N"),
        (&format!("{PROTEINS} -shard 1/3 -outfmt 6"), "-outfmt"),
        (
            "psiblast -query examples/protein_queries.fa -subject examples/protein_subjects.fa -shard 1/2",
            "round",
        ),
    ] {
        sandbox.fails(arguments, 1, words);
    }
}

#[test]
fn shards_draw_an_identity_filter_from_the_best_subjects_of_all() {
    let sandbox = Sandbox::new();
    let gene: String = sandbox
        .read("examples/dna_queries.fa")
        .lines()
        .skip(1)
        .take(4)
        .collect();
    let changed = |(at, base): (usize, char)| match base {
        _ if at < 60 || !at.is_multiple_of(10) => base,
        'A' => 'C',
        _ => 'A',
    };
    let relative: String = gene.chars().enumerate().map(changed).collect();
    sandbox.write("gene.fa", format!(">gene\n{gene}\n"));
    let search = "blastn -query gene.fa -subject subjects.fa -perc_identity 97";
    for (relatives, rows) in [(549, 1), (550, 0)] {
        let relatives = format!(">relative\n{relative}\n").repeat(relatives);
        sandbox.write(
            "subjects.fa",
            format!(">scrap\n{}\n{relatives}", &gene[..50]),
        );
        let files = shards(&sandbox, search, "part", 3).join(" ");
        let merged = sandbox.output(&format!("merge {files} -outfmt 6"));
        assert_eq!(merged, sandbox.output(&format!("{search} -outfmt 6")));
        assert_eq!(merged.lines().count(), rows);
    }
}
