//! Searches within a limit on memory.

use crate::sandbox::Sandbox;
use karlin_core::input::Source;
use karlin_db::Database;
use karlin_search::{Options, Plan, Search, Task};

#[test]
fn a_streamed_database_gives_the_same_hits_in_more_passes() {
    let sandbox = Sandbox::new();
    for (task, kind, name) in [
        (Task::Blastp, "prot", "protein"),
        (Task::Megablast, "nucl", "dna"),
    ] {
        sandbox.run(&format!(
            "makeblastdb -in examples/{name}_subjects.fa -dbtype {kind} -out {name}"
        ));
        let plan = Plan::new(Options {
            max_subjects: 1,
            ..Options::for_task(task)
        })
        .unwrap();
        let molecule = task.program().query_molecule();
        let database =
            Database::open_built(sandbox.path(name).to_str().unwrap(), molecule).unwrap();
        let search = |bytes: u64| {
            let source =
                Source::open(sandbox.path(&format!("examples/{name}_queries.fa"))).unwrap();
            let search = Search::new(&plan, &database).unwrap().within(bytes);
            let mut hits = Vec::new();
            let queries = source.read(molecule, false).unwrap();
            search
                .run(queries, |result| {
                    hits.push(result.hits);
                    Ok(())
                })
                .unwrap();
            (hits, search.stages().to_string())
        };
        let ((whole, once), (streamed, often)) = (search(1 << 30), search(1000));
        assert!(whole == streamed && whole.iter().any(|hits| !hits.is_empty()));
        let per_byte = if kind == "nucl" { 4 } else { 1 };
        let bytes = database.letter_count() / per_byte + database.sequence_count();
        let count = whole.len() as u64;
        assert!(
            once.ends_with(&format!("passes 1, bytes read {bytes}")),
            "{once}"
        );
        assert!(
            often.ends_with(&format!("passes {count}, bytes read {}", count * bytes)),
            "{often}"
        );
    }
}

#[test]
fn the_limit_is_a_size_with_a_unit() {
    let sandbox = Sandbox::new();
    let search =
        "blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa -outfmt 6";
    assert_eq!(
        sandbox.output(&format!("{search} -memory 0.1G")),
        sandbox.output(search)
    );
    for size in ["8000", "8 gallons", "nan", "-1G"] {
        sandbox.fails(&format!("{search} -memory '{size}'"), 1, "at least 64M");
    }
}
