use crate::sandbox::Sandbox;
use std::collections::BTreeSet;

#[test]
fn the_fasta_task_gives_the_strong_rows_of_the_usual_seeds() {
    let sandbox = Sandbox::new();
    for (program, kind) in [("blastp", "protein"), ("blastn", "dna")] {
        let search = format!(
            "{program} -query examples/{kind}_queries.fa -subject examples/{kind}_subjects.fa"
        );
        let rows = |flags: &str| -> BTreeSet<_> {
            let table = sandbox.output(&format!("{search} -evalue 1e-20 -outfmt 6 {flags}"));
            let ends = |row: &str| {
                row.split('\t')
                    .enumerate()
                    .filter(|(column, _)| !(2..6).contains(column))
                    .map(|(_, cell)| cell)
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            table.lines().map(ends).collect()
        };
        let usual = rows(&format!("-task {program}"));
        assert!(usual.len() > 5);
        assert_eq!(rows("-task fasta"), usual, "{program}");
        sandbox.fails(
            &format!("{search} -task fasta -word_size 11"),
            1,
            "-word_size",
        );
        sandbox.fails(
            &format!("{search} -task fasta -window_size 9"),
            1,
            "-window_size",
        );
    }
}
