//! `karlin rbh`.

use crate::sandbox::Sandbox;

#[test]
fn a_pair_must_be_best_both_ways_and_ties_stay() {
    let sandbox = Sandbox::new();
    let records = sandbox.read("examples/protein_queries.fa");
    let letters = |record: &str| record.lines().skip(1).collect::<String>();
    let [x, y, z] = &Vec::from_iter(records.split("\n>").map(letters))[..] else {
        panic!("the example has three proteins");
    };
    // The best of `x_part` is `x`, which has a better one. `y_twice` has two alignments with `y`.
    let (x_part, z_part) = (&x[..200], &z[..200]);
    sandbox.write(
        "a.fa",
        format!(
            ">x_part\n{x_part}\n>x\n{x}\n>y_twice\n{y}{}\n>z\n{z}\n",
            &y[..200]
        ),
    );
    sandbox.write(
        "b.fa",
        format!(">x\n{x}\n>y\n{y}\n>z_part\n{z_part}\n>z1\n{z}\n>z2\n{z}\n"),
    );
    let pairs = |arguments| {
        let rows = sandbox.run(&format!("rbh {arguments}")).stdout;
        let mut pairs: Vec<_> = rows.lines().map(|row| row.replace('\t', " ")).collect();
        pairs.sort();
        pairs
    };
    let expected = ["x x", "y_twice y", "z z1", "z z2"];
    assert_eq!(pairs("a.fa b.fa -outfmt '6 qseqid sseqid'"), expected);
    assert_eq!(pairs("b.fa a.fa -outfmt '6 sseqid qseqid'"), expected);
    let covering = pairs("a.fa b.fa -outfmt '6 qseqid sseqid' -qcov_hsp_perc 90");
    assert_eq!(covering, ["x x", "z z1", "z z2"]);
    sandbox.fails("rbh a.fa", 1, "give two sets");
    sandbox.fails(
        "rbh a.fa b.fa -max_target_seqs 1",
        1,
        "does not apply to rbh",
    );
}

#[test]
fn the_best_query_of_a_subject_may_rank_it_past_any_usual_list() {
    let sandbox = Sandbox::new();
    let records = sandbox.read("examples/protein_queries.fa");
    let whole: String = records.lines().skip(1).take(2).collect();
    // `whole` has 600 better subjects than `start`, and yet keeps `piece` from being its best.
    sandbox.write(
        "a.fa",
        format!(">whole\n{whole}\n>piece\n{}\n", &whole[..30]),
    );
    let copies = format!(">copy\n{}\n", &whole[50..]).repeat(600);
    sandbox.write("b.fa", format!(">start\n{}\n{copies}", &whole[..45]));
    let rows = sandbox
        .run("rbh a.fa b.fa -outfmt '6 qseqid sseqid'")
        .stdout;
    assert_eq!(rows, "whole\tcopy\n".repeat(600));
}

#[test]
fn the_optimal_score_decides_between_close_rivals() {
    let sandbox = Sandbox::new();
    let records = sandbox.read("examples/protein_queries.fa");
    let whole: String = records.lines().skip(1).take(4).collect();
    // The search stops at the insertion, and so finds `broken` shorter than `start`.
    let broken = format!("{}{}{}", &whole[..150], "P".repeat(80), &whole[150..]);
    sandbox.write("a.fa", format!(">whole\n{whole}\n"));
    sandbox.write(
        "b.fa",
        format!(">start\n{}\n>broken\n{broken}\n", &whole[..160]),
    );
    for arguments in [
        "a.fa b.fa -outfmt '6 qseqid sseqid'",
        "b.fa a.fa -outfmt '6 sseqid qseqid'",
    ] {
        assert_eq!(
            sandbox.run(&format!("rbh {arguments}")).stdout,
            "whole\tbroken\n"
        );
    }
}
