//! The formats that other programs read: GFF, BED, PAF, FASTA and aligned FASTA.

use crate::sandbox::Sandbox;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule};

const GENE: &str = "ATGACCCATCCGGTTACGCTGTTAGATGGTCAAGCGTTGGCTTATGACATCGAAAAAGATTTGAAAAACAAGATTCAGATCATCACTGCACAAACGCATAAACGCCCTAAACTGGCCGTG";

fn reversed(bases: &str) -> String {
    Molecule::Dna.decode(&reverse_complement(&Molecule::Dna.encode(bases)))
}

fn protein() -> String {
    let code = GeneticCode::new(1).unwrap();
    Molecule::Protein.decode(&code.translate(&Molecule::Dna.encode(GENE), Frame::Translated(1)))
}

/// A gene of 120 bases and its protein, and a contig that has it at 11 to 130 of its minus strand.
fn planted() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("gene.fa", format!(">g;1 a=b, 5% é\n{GENE}\n"));
    sandbox.write("protein.fa", format!(">p\n{}\n", protein()));
    sandbox.write(
        "contig.fa",
        format!(">c(1) contig\nCCCCCCCCAG{}GGGGT\n", reversed(GENE)),
    );
    sandbox
}

/// Each title with its letters.
fn records(text: &str) -> Vec<(&str, String)> {
    let records = text
        .split('>')
        .skip(1)
        .map(|one| one.split_once('\n').unwrap());
    records
        .map(|(title, lines)| (title, lines.replace('\n', "")))
        .collect()
}

#[test]
fn features_lie_on_the_dna_unless_told_otherwise() {
    let sandbox = planted();
    let run = |program, query, subject, flags| {
        sandbox.output(&format!(
            "{program} -query {query}.fa -subject {subject}.fa -evalue 1e-9 -outfmt {flags}"
        ))
    };
    let on_contig = "c(1)\t10\t130\tp\t1000\t-\n";
    assert_eq!(run("tblastn", "protein", "contig", "bed"), on_contig);
    assert_eq!(run("blastx", "contig", "protein", "bed"), on_contig);
    assert_eq!(
        run("blastx", "contig", "protein", "bed -features_on subject"),
        "p\t0\t40\tc(1)\t1000\t.\n"
    );
    assert_eq!(
        run("blastn", "contig", "gene", "bed -features_on query"),
        "c(1)\t10\t130\tg;1\t1000\t-\n"
    );
    assert_eq!(
        run("blastn", "gene", "contig", "gff"),
        "##gff-version 3\nc%281%29\tblastn\tnucleotide_match\t11\t130\t222.7\t-\t.\t\
         Name=g%3B1;Target=g%3B1 1 120;identity=100.000;evalue=1.28e-63;Note=a%3Db%2C 5%25 é\n"
    );
    let paf = run("tblastn", "protein", "contig", "paf");
    assert!(paf.starts_with("p\t40\t0\t40\t-\tc(1)\t135\t10\t130\t120\t120\t255\tAS:i:"));
}

#[test]
fn a_cigar_runs_forwards_on_the_target() {
    let sandbox = planted();
    sandbox.write("cut.fa", format!(">cut\n{}{}\n", &GENE[..34], &GENE[35..]));
    let paf = sandbox.output("blastn -query cut.fa -subject contig.fa -outfmt paf");
    assert!(paf.starts_with("cut\t119\t0\t119\t-\tc(1)\t135\t10\t130\t119\t120\t255\t"));
    assert!(paf.ends_with("\tNM:i:1\tcg:Z:85M1D34M\n"), "{paf}");
}

#[test]
fn matched_parts_come_on_the_strand_of_the_query() {
    let sandbox = planted();
    for (search, query) in [
        ("blastn -query gene.fa", "g;1"),
        ("tblastn -query protein.fa", "p"),
    ] {
        for (flags, place, letters) in [
            ("", "c130-11", GENE.into()),
            ("-flank 7", "c135-4", format!("ACCCC{GENE}CTGGGGG")),
            ("-flank all", "c135-1", format!("ACCCC{GENE}CTGGGGGGGG")),
        ] {
            let text = sandbox.output(&format!(
                "{search} -subject contig.fa -evalue 1e-9 -outfmt fasta {flags}"
            ));
            let title = format!("c(1):{place} contig [query={query}]");
            assert_eq!(records(&text), [(&*title, letters)]);
        }
    }
    let whole =
        sandbox.output("blastx -query contig.fa -subject protein.fa -outfmt fasta -flank all");
    assert_eq!(records(&whole), [("p [query=c(1)]", protein())]);
}

#[test]
fn stored_results_give_the_same_or_say_why_not() {
    let sandbox = planted();
    let search = "blastn -query gene.fa -subject contig.fa";
    sandbox.output(&format!("{search} -outfmt archive -out stored"));
    for format in ["gff -features_on query", "bed", "paf", "fasta", "msa"] {
        let stored = sandbox.output(&format!("blast_formatter -archive stored -outfmt {format}"));
        assert_eq!(
            stored,
            sandbox.output(&format!("{search} -outfmt {format}"))
        );
    }
    sandbox.output("tblastn -query protein.fa -subject contig.fa -outfmt archive -out stored");
    sandbox.fails("blast_formatter -archive stored -outfmt fasta", 1, "bases");
    for (flags, words) in [
        ("-outfmt bed -flank 5", "-flank needs -outfmt fasta"),
        ("-outfmt paf -features_on query", "needs -outfmt gff or bed"),
        ("-outfmt 'bed qlen'", "leave out qlen"),
    ] {
        sandbox.fails(&format!("{search} {flags}"), 1, words);
    }
    sandbox.fails(
        "blastx -query gene.fa -subject protein.fa -outfmt msa",
        1,
        "one frame",
    );
}

#[test]
fn a_gene_in_pieces_is_one_row_and_two_copies_are_two() {
    let sandbox = planted();
    let (spacer, cut) = ("N".repeat(100), [&GENE[..34], &GENE[35..]].concat());
    let pieces = reversed(&[&GENE[..60], &spacer, &GENE[60..]].concat());
    sandbox.write(
        "s.fa",
        format!(">g;1\n{pieces}\n>two\n{GENE}{spacer}{}\n", reversed(&cut)),
    );
    let text =
        sandbox.output("blastn -query gene.fa -subject s.fa -xdrop_gap_final 30 -outfmt msa");
    let gapped = [&GENE[..34], "-", &GENE[35..]].concat();
    let rows = [
        ("g_1", GENE),
        ("two/1-120", GENE),
        ("two/339-221", &gapped),
        ("g_1#2", GENE),
    ];
    assert_eq!(records(&text), rows.map(|(id, row)| (id, row.to_owned())));
}

#[test]
fn each_query_has_an_alignment_of_its_last_round() {
    let sandbox = Sandbox::new();
    let search = "psiblast -query examples/protein_queries.fa -subject examples/protein_subjects.fa -num_iterations 2";
    let table = sandbox.output(&format!(
        "{search} -outfmt '6 round qtitle' -out_msa family.afa"
    ));
    let queries = sandbox.read("examples/protein_queries.fa");
    let files = ["family.afa", "family_2.afa", "family_3.afa"];
    for ((title, letters), file) in records(&queries).into_iter().zip(files) {
        assert!(table.contains(&format!("1\t{title}\n2\t{title}\n")));
        let text = sandbox.read(file);
        let rows = records(&text);
        assert!(rows.len() > 3 && rows[0].1 == letters && title.starts_with(rows[0].0));
        assert!(rows.iter().all(|row| row.1.len() == letters.len()));
    }
    let last_round = table.lines().filter(|row| row.starts_with("2\t")).count();
    assert_eq!(
        sandbox
            .output(&format!("{search} -outfmt bed"))
            .lines()
            .count(),
        last_round
    );
    assert!(!table.contains("CONVERGED"));
    sandbox.output("psiblast -in_msa family.afa -subject examples/protein_subjects.fa");
    sandbox.fails(&format!("{search} -outfmt msa"), 1, "a file of its own");
    sandbox.fails(&format!("{search} -out x -out_msa x"), 1, "x");
}

#[test]
fn a_name_in_gff_is_encoded_less_than_a_target() {
    let sandbox = planted();
    sandbox.write("aac.fa", format!(">aac(6')-Ib_β\n{GENE}\n"));
    let gff = sandbox.output("blastn -query aac.fa -subject contig.fa -outfmt gff");
    assert!(
        gff.contains("\tName=aac(6')-Ib_β;Target=aac%286%27%29-Ib_%CE%B2 1 120;"),
        "{gff}"
    );
}

#[test]
fn several_targets_are_told_apart() {
    let sandbox = planted();
    sandbox.write("E.coli, 1.fna", sandbox.read("contig.fa"));
    let search = "search gene.fa contig.fa 'E.coli, 1.fna' -evalue 1e-9 -outfmt";
    for (format, labels) in [
        ("msa", [">contig|c_1_\n", ">E.coli__1|c_1_\n"]),
        ("fasta", [" [file=contig.fa]\n", " [file=E.coli, 1.fna]\n"]),
        ("gff", [";file=contig.fa;", ";file=E.coli%2C 1.fna;"]),
    ] {
        let text = sandbox.run(&format!("{search} {format}")).stdout;
        assert!(labels.iter().all(|label| text.contains(label)), "{text}");
    }
}

#[test]
fn flags_of_the_layout_work_or_are_refused() {
    let sandbox = planted();
    let search = "blastn -query gene.fa -subject contig.fa -outfmt";
    for format in ["fasta", "msa"] {
        for (flags, length) in [("", 80), ("-line_length 50", 50)] {
            let text = sandbox.output(&format!("{search} {format} {flags}"));
            assert_eq!(text.lines().nth(1), Some(&GENE[..length]));
        }
    }
    for format in ["gff", "bed", "paf", "fasta", "msa", "lca"] {
        sandbox.fails(
            &format!("{search} {format} -html"),
            1,
            "-html cannot be used",
        );
    }
}

#[test]
fn a_pair_with_nothing_in_common_has_no_record() {
    let sandbox = Sandbox::new();
    for (format, lines) in [("gff", 1), ("bed", 0), ("paf", 0), ("fasta", 0), ("msa", 2)] {
        let text = sandbox.output(&format!(
            "align AAAAAAAA CCCCCCCC -strand plus -outfmt {format}"
        ));
        assert_eq!(text.lines().count(), lines, "{text}");
    }
}
