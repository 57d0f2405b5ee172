//! The best subjects for each locus of a long query.

use crate::sandbox::Sandbox;

/// The contig has three genes. The first two have 600 alleles each, which all outscore the third's
/// two. Allele 0 is the contig's own.
fn with_alleles() -> Sandbox {
    let sandbox = Sandbox::new();
    let contig = sandbox.read("examples/contig.fa");
    let bases: String = contig.lines().skip(1).collect();
    let mut alleles = String::new();
    for (gene, range, count) in [
        ("a", 100..220, 600),
        ("b", 2000..2110, 600),
        ("c", 4000..4060, 2),
    ] {
        for number in 0..count {
            let mut allele = bases[range.clone()].as_bytes().to_vec();
            if number > 0 {
                let base = &mut allele[50 + number % 5];
                *base = if *base == b'A' { b'C' } else { b'A' };
            }
            alleles += &format!(">{gene}_{number}\n{}\n", allele.escape_ascii());
        }
    }
    sandbox.write("alleles.fa", alleles);
    sandbox
}

/// How many rows each gene has.
fn counts(ids: &str) -> [usize; 3] {
    ["a_", "b_", "c_"].map(|gene| ids.matches(gene).count())
}

#[test]
fn search_keeps_every_locus_and_says_that_lists_are_cut() {
    let sandbox = with_alleles();
    let search = "search examples/contig.fa alleles.fa -evalue 1e-9 -outfmt '6 sseqid'";
    let usual = sandbox.run(search);
    assert_eq!(counts(&usual.stdout), [500, 500, 2]);
    assert!(usual.stderr.contains(" -long_query 2000 ("));
    assert!(usual.stderr.contains("a list is cut at 500 subjects"));
    for flags in ["", "-perc_identity 90", "-task megablast"] {
        let best = sandbox.run(&format!("{search} -max_target_seqs 1 {flags}"));
        assert_eq!(best.stdout, "a_0\nb_0\nc_0\n");
        assert!(!best.stderr.contains("cut"));
    }
    let whole = sandbox.run(&format!("{search} -long_query 0"));
    assert_eq!(counts(&whole.stdout), [500, 0, 0]);
}

#[cfg(unix)] // This needs a pseudo-terminal.
#[test]
fn a_terminal_has_a_row_for_each_locus() {
    let shown = crate::terminal::table(&with_alleles(), "examples/contig.fa alleles.fa", "1", 100);
    let rows: Vec<_> = shown
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()))
        .collect();
    let expected = [
        ("a_0", "101-220", "499"),
        ("b_0", "2001-2110", "499"),
        ("c_0", "4001-4060", "1"),
    ];
    for (row, (id, range, others)) in rows[2..5].iter().zip(expected) {
        assert!(
            row[1] == id && row.contains(&range) && row.ends_with(&[others]),
            "{shown}"
        );
    }
    assert!(shown.contains("\n3 of 10"), "{shown}");
    assert!(shown.contains("cut at 500 subjects a locus"), "{shown}");
}

#[test]
fn shards_and_archives_give_the_loci_of_one_search() {
    let sandbox = with_alleles();
    let search = "blastn -query examples/contig.fa -subject alleles.fa -range_culling";
    let expected = sandbox.output(&format!("{search} -max_target_seqs 3 -outfmt 6"));
    assert_eq!(counts(&expected), [3, 3, 2]);
    for part in 1..=2 {
        sandbox.output(&format!(
            "{search} -max_target_seqs 3 -shard {part}/2 -out {part}"
        ));
    }
    assert_eq!(sandbox.output("merge 1 2 -outfmt 6"), expected);
    sandbox.output(&format!(
        "{search} -max_target_seqs 9 -outfmt archive -out archive"
    ));
    let stored = "blast_formatter -archive archive";
    assert_eq!(
        sandbox.output(&format!("{stored} -max_target_seqs 3 -outfmt 6")),
        expected
    );
    let text = sandbox.output(&format!("{stored} -num_descriptions 2 -num_alignments 1"));
    assert_eq!(counts(&text), [3, 3, 3]);
}

#[test]
fn a_filter_on_identity_finds_an_exact_allele_behind_any_number_of_longer_ones() {
    let sandbox = Sandbox::new();
    let bases: String = sandbox.read("examples/contig.fa").lines().skip(1).collect();
    let longer = format!(">longer\n{}N{}\n", &bases[100..160], &bases[161..220]);
    sandbox.write(
        "alleles.fa",
        format!("{}>exact\n{}\n", longer.repeat(560), &bases[120..200]),
    );
    let search = "search examples/contig.fa alleles.fa -evalue 1e-9 -perc_identity 100";
    assert_eq!(
        sandbox.run(&format!("{search} -outfmt '6 sseqid'")).stdout,
        "exact\n"
    );
}

#[test]
fn the_page_has_25_subjects_at_a_locus_unless_told_otherwise() {
    let sandbox = with_alleles();
    for (flags, count) in [("", 25), ("-max_target_seqs 40", 40)] {
        let search = format!("search examples/contig.fa alleles.fa -evalue 1e-9 -html {flags}");
        let page = sandbox.run(&search).stdout;
        let subjects =
            ["a", "b", "c"].map(|gene| page.matches(&format!("\"id\":\"{gene}_")).count());
        assert_eq!(subjects, [count, count, 2]);
        assert!(page.contains(&format!("cut at the best {count}.")));
    }
}
