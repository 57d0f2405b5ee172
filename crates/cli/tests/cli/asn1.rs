//! NCBI's ASN.1 files, both ways, against those that `recorded/asn1/record` keeps.

use crate::recorded::recorded;
use crate::sandbox::{Sandbox, repository};
use std::fs;

const ROWS: &str = "-outfmt '6 std btop'";

/// A folder with the recorded files, and the databases that they name.
fn with_recordings() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(repository().join("crates/cli/tests/recorded/asn1")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), sandbox.path("").join(file.file_name())).unwrap();
    }
    for command in recorded("asn1/databases").lines() {
        sandbox.output(command);
    }
    sandbox
}

fn each_case(check: impl Fn(&Sandbox, &str, &str)) {
    let sandbox = with_recordings();
    for line in recorded("asn1/cases").lines() {
        let (name, command) = line.split_once(' ').unwrap();
        check(&sandbox, name, command);
    }
}

/// The text with each long number cut to six digits, since BLAST+ sums in another order. The
/// exponent of a real in ASN.1 text then counts from its first digit.
fn rounded(bytes: &[u8]) -> Vec<String> {
    let round = |line: &str| {
        let real = line
            .split_once("{ ")
            .and_then(|(name, real)| Some((name, real.split_once(", 10, ")?)));
        if let Some((name, (digits, rest))) = real {
            let number: f64 = format!("{digits}e{}", rest.split(' ').next().unwrap())
                .parse()
                .unwrap();
            return format!("{name}{number:.5e}");
        }
        match line.split_once("\"real\": ") {
            Some((_, number)) => format!("{:.5e}", number.parse::<f64>().unwrap()),
            None => line.into(),
        }
    };
    str::from_utf8(bytes).unwrap().lines().map(round).collect()
}

/// Binary ASN.1 with each real rounded likewise.
fn rounded_binary(mut bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    while let [tag, length, ..] = *bytes {
        let (value, rest) = bytes.split_at(2 + usize::from(length & 0x7f));
        values.push(match tag {
            0x09 => format!(
                "{:.5e}",
                str::from_utf8(&value[3..]).unwrap().parse::<f64>().unwrap()
            )
            .into(),
            _ => value.into(),
        });
        bytes = rest;
    }
    values
}

#[test]
fn alignments_and_organisms_are_those_of_blast() {
    let sandbox = with_recordings();
    for (search, formats) in [
        ("blastp -query protein.fa -db proteins", &[8, 9, 12, 18][..]),
        (
            "blastn -task blastn -query dna.fa -db dna -ungapped",
            &[8, 9],
        ),
        ("tblastn -query protein.fa -db dna", &[8, 9]),
        (
            "rpsblast -query examples/protein_queries.fa -db cdd_delta",
            &[8, 9],
        ),
    ] {
        for format in formats {
            sandbox.output(&format!("{search} -evalue 1e-5 -outfmt {format} -out ours"));
            let name = format!("{}.{format}", search.split(' ').next().unwrap());
            let [ours, theirs] = ["ours", &name].map(|file| fs::read(sandbox.path(file)).unwrap());
            match format {
                9 => assert_eq!(rounded_binary(&ours), rounded_binary(&theirs), "{name}"),
                _ => assert_eq!(rounded(&ours), rounded(&theirs), "{name}"),
            }
        }
    }
}

#[test]
fn the_archives_and_strategies_of_blast_give_its_rows() {
    each_case(|sandbox, name, _| {
        let rows = sandbox.read(&format!("{name}.rows"));
        assert!(rows.contains('\t'));
        let formatter = format!("blast_formatter -archive {name}.archive {ROWS}");
        assert_eq!(sandbox.output(&formatter), rows, "{name}");
        // psiblast adds the search space of its last round to a strategy, which changes E-values.
        if name != "psiblast" {
            let search = format!("{name} -import_search_strategy {name}.strategy {ROWS}");
            assert_eq!(sandbox.output(&search), rows, "{name}");
        }
    });
}

#[test]
fn our_archives_and_strategies_are_those_that_blast_has_read() {
    each_case(|sandbox, name, command| {
        sandbox.output(&format!(
            "{command} -outfmt 11 -out archive -export_search_strategy strategy"
        ));
        for kind in ["archive", "strategy"] {
            let [ours, read] = [kind, &format!("{name}.our-{kind}")]
                .map(|file| rounded(sandbox.read(file).as_bytes()));
            assert_eq!(ours, read, "{name}");
        }
    });
}

#[test]
fn a_strategy_repeats_its_search_unless_a_flag_says_otherwise() {
    let sandbox = with_recordings();
    sandbox.write("ids", "NP_000509.1\n");
    sandbox.output("psiblast -query first.fa -db proteins -num_iterations 2 -out_pssm pssm");
    for search in [
        "blastp -task blastp-short -query protein.fa -db proteins -seqidlist ids -seg '10 1.8 2.1'",
        "blastp -query protein.fa -db proteins -word_size 5 -top_percent 1 -parse_deflines",
        "blastn -task dc-megablast -query dna.fa -db dna -query_loc 20-150 -strand minus -dust no",
        "blastx -query dna.fa -db proteins -frameshift 15 -lcase_masking",
        "deltablast -query examples/protein_queries.fa -db families -rpsdb ./cdd_delta -num_iterations 2 -domain_inclusion_ethresh 1e-9",
        "rpsblast -query examples/protein_queries.fa -db cdd_delta -domain_overlap 10 -comp_based_stats 0",
        "psiblast -in_pssm pssm -db proteins -num_iterations 2 -pseudocount 3",
    ] {
        let report = sandbox.output(&format!("{search} -export_search_strategy saved"));
        let program = search.split(' ').next().unwrap();
        assert!(report.contains("Score ="), "{search}");
        assert_eq!(
            sandbox.output(&format!("{program} -import_search_strategy saved")),
            report,
            "{search}"
        );
    }
    let flags = "-query first.fa -subject protein_subjects.fa -evalue 1e-30 -num_alignments 1";
    assert_eq!(
        sandbox.output(&format!(
            "blastp -import_search_strategy blastp.strategy {flags}"
        )),
        sandbox.output(&format!("blastp -seg yes {flags}"))
    );
}

#[test]
fn titles_stay_text() {
    let sandbox = with_recordings();
    let title = "é \"a\", -- } \\101 'b' {";
    sandbox.write(
        "odd.fa",
        sandbox
            .read("first.fa")
            .replace("q1", &format!("q1 {title}")),
    );
    let search = "blastp -query odd.fa -subject odd.fa";
    let archive = sandbox.output(&format!("{search} -outfmt 11"));
    assert!(archive.is_ascii());
    sandbox.write("archive", archive);
    let titles = sandbox.output("blast_formatter -archive archive -outfmt '6 qtitle stitle'");
    assert!(titles.contains(title));
    assert_eq!(
        titles,
        sandbox.output(&format!("{search} -outfmt '6 qtitle stitle'"))
    );
}

#[test]
fn a_cut_or_foreign_file_is_named() {
    let sandbox = with_recordings();
    let (archive, strategy) = (
        sandbox.read("blastx.archive"),
        sandbox.read("blastx.strategy"),
    );
    let import = "blastx -import_search_strategy file";
    let formatter = "blast_formatter -archive file";
    for (command, content, words) in [
        (
            formatter,
            &archive[..archive.len() / 2],
            "the file is cut short",
        ),
        (formatter, &strategy, "file is not an archive"),
        (
            formatter,
            &(archive.clone() + &sandbox.read("tblastx.archive")),
            "file: it joins different",
        ),
        (
            formatter,
            &archive.replace("NP_000509", "NP_000001"),
            "there is no subject ref|NP_000001.1|",
        ),
        (
            import,
            &strategy[..strategy.len() / 2],
            "the file is cut short",
        ),
        (import, &archive, "not a Blast4-request"),
        (
            import,
            &sandbox.read("blastp.strategy"),
            "file: this strategy is for blastp",
        ),
        (
            import,
            &strategy.replace("WordThreshold", "EntrezQuery"),
            "no flag for the parameter EntrezQuery",
        ),
        (
            &format!("{import} -export_search_strategy file"),
            &strategy,
            "also an input",
        ),
    ] {
        sandbox.write("file", content);
        sandbox.fails(command, 1, words);
    }
    sandbox.write("other.fa", format!(">other\n{}\n", "ACGT".repeat(50)));
    sandbox.output("makeblastdb -in other.fa -dbtype nucl -out dna");
    sandbox.fails("blast_formatter -archive tblastx.archive", 1, "has changed");
}

#[test]
fn an_alignment_stays_with_its_own_subject() {
    let sandbox = Sandbox::new();
    let near = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPFEDHVK";
    let far = near.replace("RRDAH", "KKEGN");
    sandbox.write("q.fa", format!(">q\n{near}\n"));
    sandbox.write("twins.fa", format!(">s\n{near}\n>s\n{far}\n"));
    let search = "blastp -query q.fa -subject twins.fa -parse_deflines";
    sandbox.output(&format!("{search} -outfmt 11 -out twins"));
    assert_eq!(
        sandbox.output(&format!("blast_formatter -archive twins {ROWS}")),
        sandbox.output(&format!("{search} {ROWS}"))
    );

    sandbox.write("s.fa", format!(">far\n{far}\n"));
    sandbox.output("makeblastdb -in s.fa -dbtype prot -out changing");
    sandbox.output("blastp -query q.fa -db changing -outfmt 11 -out old");
    sandbox.output("makeblastdb -in twins.fa -dbtype prot -out changing");
    sandbox.fails("blast_formatter -archive old", 1, "has changed");
}
