//! `karlin sites` and `karlin pcr`. The search crate holds their engine to a plain search.

use crate::sandbox::Sandbox;

const F: &str = "CGCCCACGCAGACAATATCA";
const R: &str = "TGGATGGTTTCCACCCCCTT";
/// The reverse complements of those two.
const F_BACK: &str = "TGATATTGTCTGCGTGGGCG";
const R_BACK: &str = "AAGGGGGTGGAAACCATCCA";
const EXAMPLE: &str = "-subject examples/dna_subjects.fa";

fn with_subjects(fasta: String) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.fa", fasta);
    sandbox
}

fn spaced(text: String) -> String {
    text.replace('\t', " ")
}

#[test]
fn a_degenerate_primer_matches_wholly_in_every_format() {
    let sandbox = with_subjects(format!(">s one\nTT{F}{}{F_BACK}\n", "N".repeat(40)));
    let sites = |format: &str| {
        spaced(sandbox.output(&format!(
            "sites -query CGCCCACGCARACAATATCN -db s.fa -mismatches 3 {format}"
        )))
    };
    let name = "CGCCCACGCARACAATATCN";
    assert_eq!(
        sites(""),
        format!(
            "qaccver saccver sstart send sstrand mismatch gaps sseq\n{name} s 3 22 plus 0 0 {F}\n{name} s 82 63 minus 0 0 {F}\n"
        )
    );
    assert_eq!(
        sites("-outfmt '6 pident btop' -strand minus"),
        "100.000 20\n"
    );
    assert_eq!(
        sites("-outfmt bed -max_hsps 1"),
        format!("s 2 22 {name} 1000 +\n")
    );
    assert!(sites("-outfmt fasta -flank 2").contains(&format!("\nTT{F}NN\n")));
    for format in [
        "-outfmt 0",
        "-outfmt 3",
        "-outfmt 5",
        "-outfmt 15",
        "-outfmt 17",
        "-outfmt gff",
        "-html",
    ] {
        assert!(sites(format).contains(name), "{format}");
    }
    sites("-outfmt archive -out stored");
    assert_eq!(
        sandbox.output("blast_formatter -archive stored -outfmt '6 nident'"),
        "20\n20\n"
    );
}

#[test]
fn a_pam_and_an_exact_end_choose_among_sites() {
    let changed = "CGCCCACGCAGACAATATGA";
    let sandbox = with_subjects(format!(
        ">a\n{F}AGG\n>b\nCCG{F_BACK}\n>c\nTTTC{changed}TGG\n>d\n{F}GG\n"
    ));
    let sites = |flags: &str| {
        spaced(sandbox.output(&format!(
            "sites -query {F} -db s.fa -mismatches 1 {flags} -outfmt '6 sseqid sstart pam'"
        )))
    };
    assert_eq!(sites("-pam NGG"), "a 1 AGG\nb 23 CGG\nc 5 TGG\n");
    assert_eq!(sites("-pam NGG -exact_3prime 2"), "a 1 AGG\nb 23 CGG\n");
    assert_eq!(sites("-pam TTTV -pam_side 5"), "c 5 TTTC\n");
    assert_eq!(sites("-max_target_seqs 1"), "a 1 N/A\n");
}

#[test]
fn a_site_with_a_gap_is_reported_once_and_counted() {
    let sandbox = with_subjects(format!(">s\nTTTT{F}TTTTTTTTCGCCCACGCAGTACAATATCATTTT\n"));
    let flags = format!("sites -query {F} -db s.fa -mismatches 1 -gaps 1");
    let rows = sandbox.output(&format!("{flags} -outfmt '6 sstart send btop'"));
    assert_eq!(spaced(rows), "5 24 20\n33 53 11-T9\n");
    let summary = sandbox.output(&format!("{flags} -summary"));
    let counts = Vec::from_iter(
        summary
            .lines()
            .map(|line| line.split('\t').collect::<Vec<_>>()[1..4].join(" ")),
    );
    assert_eq!(
        counts,
        ["mismatch gaps sites", "0 0 1", "1 0 0", "0 1 1", "1 1 0"]
    );
}

#[test]
fn masks_and_filters_act_only_when_asked() {
    let sandbox = with_subjects(format!(
        ">a\nAAAA{F}\n>b\nAAAA{}\n",
        F.replace("AAT", "aat")
    ));
    sandbox.output("makeblastdb -in s.fa -dbtype nucl -parse_seqids -out db");
    sandbox.write("ids", "b\n");
    let sites =
        |flags: &str| sandbox.output(&format!("sites -query {F} -outfmt '6 sseqid' {flags}"));
    assert_eq!(sites("-db db"), "a\nb\n");
    assert_eq!(sites("-db db -seqidlist ids"), "b\n");
    assert_eq!(sites("-subject s.fa -lcase_masking"), "a\n");
    sandbox.fails(
        &format!("sites -query {F} -db db -lcase_masking"),
        1,
        "needs a file",
    );
}

#[test]
fn tables_are_read_as_people_save_them() {
    let sandbox = with_subjects(format!(">s\n{F}\n"));
    let flags = "sites -query q -db s.fa -outfmt '6 qseqid qlen'";
    for table in [
        format!(">my_probe\n{F}\n"),
        format!("my_probe {F}"),
        format!(
            "\u{feff}# order 7\r\nmy probe\t{}\t\r\n\t\r\n",
            F.to_lowercase()
        ),
        "Probes of May\n\nTm;\"Sequence (5'-3')\";Name\n61,5;5'-CGC CCA CGC AGA CAA TAT CI-3';my probe\n".into(),
        format!("primer,seq\n\"my probe\",{F}\n"),
        format!("name,sequence,note\nmy probe,{F},exon 2; checked\n"),
        format!("Catalog of probes\nName,Sequence,Catalog\nmy probe,{F},7\n"),
        format!("#sgRNA\tname\n{F}\tmy probe\n"),
        format!("# probe list\nmy_probe {F}\n"),
        format!(">my_probe\n; ordered\n5'-{}\n{}-3'\n", &F[..9], &F[9..]),
        format!(">my_probe\n 1 {}\n11 {}\n", &F[..10], &F[10..]),
        format!("@my_probe\n{F}\n+\n>{}\n", "?".repeat(19)),
    ] {
        sandbox.write("q", &table);
        assert_eq!(sandbox.output(flags), "my_probe\t20\n", "{table}");
    }
    sandbox.write("q", format!("{F}\n{}\n", &F[2..]));
    assert_eq!(sandbox.output(flags), format!("{F}\t20\n{}\t18\n", &F[2..]));
    for (table, words) in [
        (
            format!("primer\t{F}?\nother\t{F}\n"),
            "line 1: 'CGCCCACGCAGACAATATCA?' is not",
        ),
        (
            format!("a\t{F}\nb\t{F}\t{R}\n"),
            "line 2: give a name and a sequence",
        ),
        (
            format!("{} {}\n", &F[..10], &F[10..]),
            "line 1: give a name and a sequence",
        ),
    ] {
        sandbox.write("q", table);
        sandbox.fails(flags, 1, words);
    }
}

#[test]
fn only_a_number_after_a_hash_makes_a_name() {
    let sandbox = with_subjects(format!(">s\n{F}\n"));
    sandbox.write("q", format!("#1\t{F}\n#27F\t{F}\n\"#b\"\t{F}\n"));
    let outcome = sandbox.run("sites -query q -db s.fa -outfmt '6 qseqid'");
    assert_eq!(outcome.stdout, "#1\n#b\n");
    assert!(outcome.stderr.contains("line 2: rows that start with #"));
}

#[test]
fn peptides_are_told_from_names_and_headings() {
    let sandbox = with_subjects(">p\nMKLVNEVTEFAKQTALVELVKHK\n".into());
    let flags = "sites -query q -db s.fa -outfmt '6 qseqid sstart'";
    let headings = [
        "Peptides",
        "PeptideSequence",
        "Epitopes",
        "StrippedSequence",
        "Peptide Sequence",
    ];
    let headed = headings.map(|heading| (format!("{heading}\nLVNEVTEFAK\n"), "LVNEVTEFAK 3\n"));
    let others = [
        (
            "peptide_a\tlvnevtefak\npeptide_b\tqtalvelvk\n",
            "peptide_a 3\npeptide_b 13\n",
        ),
        (
            "a lvnevtefak\n# more peptides\nb qtalvelvk\n",
            "a 3\nb 13\n",
        ),
        ("peptide_a lvnevtefak\n", "peptide_a 3\n"),
        ("Transferrin\tLVNEVTEFAK\n", "Transferrin 3\n"),
        ("peptide,accession\nLVNEVTEFAK,P1\n", "P1 3\n"),
        (
            "Id,Modified sequence,Sequence\na,LVNEVTEFAKK,LVNEVTEFAK\n",
            "a 3\n",
        ),
    ];
    for (table, rows) in headed
        .into_iter()
        .chain(others.map(|(table, rows)| (table.into(), rows)))
    {
        sandbox.write("q", &table);
        assert_eq!(spaced(sandbox.output(flags)), rows, "{table}");
    }
    for table in [
        "LVNEVTEFAK\tTransferrin",
        "LVNEVTEFAK,QTALVELVK",
        "Analytes\nLVNEVTEFAK",
    ] {
        sandbox.write("q", table);
        sandbox.fails(flags, 1, "line 1: give a name and a sequence");
    }
}

#[test]
fn pairs_are_read_under_any_name_and_headings() {
    let sandbox = with_subjects(format!(">s\n{F}ACCCT{R_BACK}\n"));
    for table in [
        format!("Brassica\t{F}\t{R}\n"),
        format!("name,forward,reverse,forward Tm,reverse Tm\nBrassica,{F},{R},55,56\n"),
        format!("name,fwd Tm,fwd primer,rev Tm,rev primer\nBrassica,55,{F},56,{R}\n"),
        format!("#name\treverse\tforward\nBrassica\t{R}\t{F}\n"),
        format!("# reverse and forward\nBrassica\t{F}\t{R}\n"),
    ] {
        sandbox.write("q", &table);
        let rows = sandbox.output("pcr -pairs q -db s.fa -outfmt '6 qaccver sstrand'");
        assert_eq!(rows, "Brassica\tplus\n", "{table}");
    }
}

#[test]
fn no_query_is_read_as_another_sequence() {
    let sandbox = with_subjects(format!(">s\n{F}\n"));
    for text in [
        format!("{F}-TAMRA"),
        format!("3'-{F}-5'"),
        format!("mG*mU*{F}"),
        format!("rGrUrC{F}"),
        format!("{F}\n[CT]"),
    ] {
        sandbox.write("q", format!(">a\n{F}\n>b\n{text}\n"));
        let words = format!("line 4: '{}' is not a sequence", text.replace('\n', ""));
        sandbox.fails("sites -query q -db s.fa", 1, &words);
    }
    sandbox.fails(&format!("sites -query '{F} {R}' -db s.fa"), 1, "put commas");
    let blocks = "sites -query 'CGC CCA CGC AGA' -db s.fa -outfmt '6 length'";
    assert_eq!(sandbox.output(blocks), "12\n");
}

#[test]
fn a_masked_site_does_not_come_back_with_a_gap() {
    let sandbox = with_subjects(format!(">s\nTTTTc{}TTTT\n", &F[1..]));
    let flags = format!("sites -query {F} -db s.fa -mismatches 1 -gaps 1 -outfmt '6 sstart send'");
    assert_eq!(sandbox.output(&flags), "5\t24\n");
    assert_eq!(sandbox.output(&format!("{flags} -lcase_masking")), "");
}

#[test]
fn summaries_name_queries_as_tables_do() {
    let sandbox = with_subjects(format!(">s\n{F}ACCCT{R_BACK}\n"));
    sandbox.write("q", format!(">gb|AB000001.2| probe\n{F}\n"));
    sandbox.write("pairs", format!("gb|AB000001.2|\t{F}\t{R}\n"));
    for command in ["sites -query q", "pcr -pairs pairs"] {
        for flag in ["", "-summary"] {
            let text = sandbox.output(&format!("{command} -db s.fa -parse_deflines {flag}"));
            assert!(text.contains("\nAB000001.2\t"), "{text}");
        }
    }
}

#[test]
fn pcr_reads_a_file_alike_as_db_and_as_subject() {
    let sandbox = with_subjects(format!(
        ">gb|AB000001.2|\nCG--{}AC-CCT{R_BACK}\n>masked\n{}ACCCT{R_BACK}\n",
        &F[2..],
        F.to_lowercase()
    ));
    for target in ["-db", "-subject"] {
        let rows = sandbox.output(&format!(
            "pcr -forward {F} -reverse {R} {target} s.fa -lcase_masking -parse_deflines -outfmt '6 saccver length'"
        ));
        assert_eq!(rows, "AB000001.2\t45\n");
    }
}

#[test]
fn a_flat_file_says_whether_it_is_a_circle() {
    let (sandbox, bases) = (Sandbox::new(), format!("CT{R_BACK}TTTTT{F}ACC"));
    for (head, rows) in [
        (
            "LOCUS       p  50 bp  DNA  circular SYN\nORIGIN",
            "45 p [topology=circular]\n",
        ),
        (
            "ID   p; circular; DNA; 50 BP.\nSQ   Sequence 50 BP;",
            "45 p [topology=circular]\n",
        ),
        ("LOCUS       my circular  50 bp  DNA  linear\nORIGIN", ""),
        (
            "ID   circular; linear; DNA; 50 BP.\nSQ   Sequence 50 BP;",
            "",
        ),
    ] {
        sandbox.write("p", format!("{head}\n     {bases}\n//\n"));
        let outcome = sandbox.run(&format!(
            "pcr -forward {F} -reverse {R} -db p -outfmt '6 length stitle'"
        ));
        assert_eq!(
            (outcome.status, &*spaced(outcome.stdout)),
            (0, rows),
            "{head}"
        );
    }
}

#[test]
fn a_part_of_a_circle_is_written_as_no_circle() {
    for mark in [
        "[topology=circular]",
        "circular=true",
        "suggestCircular=yes",
    ] {
        let sandbox = with_subjects(format!(">s a {mark} b\nAA{F}ACCCT{R_BACK}\n"));
        let title = |command: String| {
            let text = sandbox.output(&format!("{command} -db s.fa -outfmt fasta"));
            text[..text.find(" [query").unwrap()].to_owned()
        };
        assert_eq!(
            title(format!("pcr -forward {F} -reverse {R}")),
            ">s:3-47 a b"
        );
        assert_eq!(title(format!("sites -query {F}")), ">s:3-22 a b");
        assert_eq!(
            title(format!("sites -query {F} -flank all")),
            format!(">s a {mark} b")
        );
    }
}

#[test]
fn more_products_than_memory_holds_are_refused() {
    let sandbox = with_subjects(format!(">s\n{}{}\n", F.repeat(600), R_BACK.repeat(600)));
    let flags = format!("pcr -forward {F} -reverse {R} -db s.fa -summary -memory 64M");
    sandbox.fails(
        &format!("{flags} -max_length 30000"),
        1,
        "lower -max_length or -mismatches",
    );
    assert!(
        sandbox
            .output(&format!("{flags} -max_length 60"))
            .ends_with("\t3\n")
    );
}

#[test]
fn the_summary_counts_only_what_is_searched() {
    let product = format!("{F}ACCCT{R_BACK}");
    let sandbox = with_subjects(format!(">a\x01b\n{product}\n>c\n{F}\n"));
    sandbox.write("taxa", "a 562\nb 1280\nc 562\n");
    sandbox.output("makeblastdb -in s.fa -dbtype nucl -parse_seqids -taxid_map taxa -out db");
    sandbox.write(
        "stated.nal",
        "TITLE stated\nDBLIST db\nNSEQ 50\nLENGTH 5000\n",
    );
    let rows = |flags: &str| {
        let outcome = sandbox.run(&format!("pcr -forward {F} -reverse {R} -summary {flags}"));
        Vec::from_iter(spaced(outcome.stdout).lines().skip(1)).join("; ")
    };
    let shown = "pair all N/A 2 1 50.00 1; pair 562 N/A 2 1 50.00 1";
    assert_eq!(rows("-db db -taxids 562 -no_taxid_expansion"), shown);
    assert_eq!(
        rows("-db stated"),
        format!("{shown}; pair 1280 N/A 1 1 100.00 1")
    );
}

#[test]
fn a_search_with_primers_points_here() {
    let sandbox = with_subjects(format!(">s\n{F}\n"));
    let said = sandbox.run("search s.fa examples/dna_subjects.fa").stderr;
    assert!(
        said.contains("karlin sites") && said.contains("karlin pcr"),
        "{said}"
    );
}

#[test]
fn peptides_may_have_i_for_l() {
    let sandbox = with_subjects(">p\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n".into());
    let sites = |flags: &str| {
        spaced(sandbox.output(&format!(
            "sites -query QLSFXKSHF -db s.fa {flags} -outfmt '6 sstart mismatch'"
        )))
    };
    assert_eq!(
        [sites(""), sites("-mismatches 1"), sites("-equate_il")],
        ["", "11 1\n", "11 0\n"]
    );
    sandbox.fails(&format!("sites -query {F} -db s.fa"), 1, "looks like DNA");
    sandbox.fails(
        "sites -query QLSFXKSHF -db s.fa -pam NGG",
        1,
        "-pam is for DNA",
    );
}

#[test]
fn requests_without_sense_are_refused() {
    let sandbox = Sandbox::new();
    for (flags, words) in [
        ("sites -query ACGTACGTAC -mismatches 4", "about 1,"),
        ("sites -query ACGTACG", "at least 8"),
        ("sites -query examples/dna_queries.fa", "the limit is 200"),
        (
            "sites -query ACNNNNNNNN -mismatches 2",
            "would match everywhere",
        ),
        ("sites -query ACGTACGTAC -gaps 9", "-gaps '9'"),
        ("sites -query ACGTACGTAC -pam_side 5", "-pam must be given"),
        ("sites -query ACGTACGTAC -pam NG?", "-pam 'NG?'"),
        ("sites -query ACGTACGTAC -equate_il", "is for peptides"),
        (
            "sites -query ACGTACGTAC -summary -outfmt 6",
            "cannot be used with -summary",
        ),
        (
            "pcr -forward ACGTACGTAC -reverse ACGTACGTAC -summary -divalent 2",
            "-divalent cannot be used with -summary",
        ),
        ("pcr", "give -forward and -reverse"),
        ("pcr -forward ACGTACGTAC", "-reverse must be given"),
        (
            "pcr -forward ACGTACGTAC -reverse ACGTACGTAC -outfmt 0",
            "the formats of products",
        ),
        (
            "pcr -forward ACGTACGTAC -reverse ACGTACGTAC -outfmt '6 pident'",
            "no field pident",
        ),
        (
            "pcr -forward ACGTACGTAC -reverse ACGTACGTAC -min_length 5000",
            "more than -max_length",
        ),
    ] {
        sandbox.fails(&format!("{flags} {EXAMPLE}"), 1, words);
    }
    sandbox.output(&format!(
        "sites -query ACGTACGTAC -mismatches 4 -max_expected 1e4 {EXAMPLE}"
    ));
}

#[test]
fn products_lie_on_either_strand_and_between_equal_primers() {
    let sandbox = with_subjects(format!(
        ">plus\nAA{F}ACCCT{R_BACK}\n>minus\n{R}AGGGT{F_BACK}\n>self\n{R}GG{R_BACK}\n>outward\n{R_BACK}AAAA{F}\n"
    ));
    let pcr = |flags: &str| {
        spaced(sandbox.output(&format!("pcr -forward {F} -reverse {R} -db s.fa {flags}")))
    };
    assert_eq!(
        pcr("-outfmt '6 sseqid sstart send sstrand length primers'"),
        "plus 3 47 plus 45 FR\nminus 45 1 minus 45 FR\nself 1 42 plus 42 RR\n"
    );
    assert_eq!(
        pcr("-outfmt fasta -trim_primers -min_length 43"),
        ">plus:23-27 [query=pair]\nACCCT\n>minus:c25-21 [query=pair]\nACCCT\n"
    );
    assert_eq!(pcr("-outfmt bed -max_length 44"), "self 0 42 pair 1000 +\n");
}

#[test]
fn products_cross_the_origin_of_a_circle_even_inside_a_primer() {
    let (product, rest) = (format!("{F}ACCCT{R_BACK}"), "T".repeat(30));
    for cut in 1..product.len() {
        let circle = format!("{}{rest}{}", &product[cut..], &product[..cut]);
        let sandbox = with_subjects(format!(">line\n{circle}\n>ring circular=true\n{circle}\n"));
        let pcr = |flags: &str| {
            spaced(sandbox.output(&format!("pcr -forward {F} -reverse {R} -db s.fa {flags}")))
        };
        let (start, end) = (75 - cut, 45 - cut);
        assert_eq!(
            pcr("-outfmt '6 sseqid sstart send sseq'"),
            format!("ring {} {end} {product}\n", start + 1)
        );
        if cut == 10 {
            let rows = |id| format!("{id} {start} 75 pair 1000 +\n{id} 0 {end} pair 1000 +\n");
            assert_eq!(pcr("-outfmt bed -circular"), rows("line") + &rows("ring"));
            assert_eq!(pcr("-outfmt '6 sstart sseq' -trim_primers"), "11 ACCCT\n");
        }
    }
}

#[test]
fn the_summary_gives_the_share_of_each_taxon() {
    let product = format!("{F}ACCCT{R_BACK}");
    let sandbox = with_subjects(format!(
        ">a\n{product}{}{product}\n>b\n{F}\n>c\n{product}\n",
        "A".repeat(99)
    ));
    sandbox.write("taxa", "a 562\nb 562\nc 1280\n");
    sandbox.write(
        "pairs.csv",
        format!("Reverse,Forward,Assay\n{R},{F},one\n{R},{R_BACK},two\n"),
    );
    sandbox.output("makeblastdb -in s.fa -dbtype nucl -parse_seqids -taxid_map taxa -out db");
    let summary = spaced(sandbox.output("pcr -pairs pairs.csv -db db -max_length 100 -summary"));
    let rows = Vec::from_iter(summary.lines().skip(1).take(4));
    assert_eq!(
        rows,
        [
            "one all N/A 3 2 66.67 3",
            "one 562 N/A 2 1 50.00 2",
            "one 1280 N/A 1 1 100.00 1",
            "two all N/A 3 0 0.00 0"
        ]
    );
}
