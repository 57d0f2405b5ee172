//! What a search prints can be fetched, whatever the subjects were read from.

use crate::sandbox::Sandbox;

const FIRST: &str = ">chr1 the first\nAACCGGTTAC\n>sp|P12345|NAME_ECOLI two\nGGGGCCCA\n";
const SECOND: &str = ">7\nACACAC\n>last.\nTTTTG\n";

#[test]
fn ids_need_no_index() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fa", FIRST);
    sandbox.write("b.fa", SECOND);
    sandbox.write("both.fa", [FIRST, SECOND].concat());
    sandbox.write("batch", "chr1 10-7 minus\nchr1 2-3 plus\nchr1:c3-1\nlast\n");
    sandbox.output("makeblastdb -in both.fa -dbtype nucl -out built");
    for db in ["built", "both.fa", "'a.fa b.fa'"] {
        let fetch = |flags: &str| sandbox.output(&format!("blastdbcmd -db {db} {flags}"));
        assert_eq!(
            fetch("-entry chr1 -range 10-7 -strand minus"),
            ">chr1:c10-7 the first\nGTAA\n"
        );
        assert_eq!(
            fetch("-entry sp|P12345|NAME_ECOLI,P12345,7 -outfmt %o"),
            "1\n1\n2\n"
        );
        assert_eq!(
            fetch("-entry_batch batch -outfmt '%a %s'"),
            "chr1 GTAA\nchr1 AC\nchr1 GTT\nlast. TTTTG\n"
        );
        assert_eq!(fetch("-entry all"), [FIRST, SECOND].concat());
        sandbox.fails(
            &format!("blastdbcmd -db {db} -entry chr"),
            1,
            "Entry not found: chr",
        );
        sandbox.fails(
            &format!("blastdbcmd -db {db} -entry chr1 -range 10-7"),
            1,
            "add minus",
        );
    }
    assert_eq!(
        sandbox.output("blastdbcmd -db both.fa -entry Subject_3 -outfmt %s"),
        "ACACAC\n"
    );
    sandbox.fails("blastdbcmd -db both.fa -info", 2, "No alias or index file");
}

#[test]
fn several_files_are_searched_as_one() {
    let sandbox = Sandbox::new();
    let subjects = sandbox.read("examples/protein_subjects.fa");
    let (first, second) = subjects.split_at(subjects.rfind("\n>").unwrap() + 1);
    sandbox.write("a.fa", first);
    sandbox.write("b.fa", second);
    for command in ["blastp", "search"] {
        let search =
            format!("{command} -query examples/protein_queries.fa -outfmt '6 std slen' -db");
        let whole = sandbox
            .run(&format!("{search} examples/protein_subjects.fa"))
            .stdout;
        assert!(!whole.is_empty() && sandbox.run(&format!("{search} 'a.fa b.fa'")).stdout == whole);
        sandbox.fails(&format!("{search} 'a.fa c.fa'"), 2, "c.fa");
    }
}

#[test]
fn a_genbank_file_is_searched_and_fetched_as_dna_or_as_its_proteins() {
    let sandbox = Sandbox::new();
    let bases = "atgacccatccggttacgctgttagatggtcaagcgttggcttatgacatcgaaaaagattaa";
    sandbox.write(
        "g.gb",
        format!(
            "LOCUS       c1  63 bp\nFEATURES    Location/Qualifiers\n     CDS             1..63\n\
         {:21}/locus_tag=\"T_1\"\nORIGIN\n 1 {bases}\n//\n",
            ""
        ),
    );
    for (program, row) in [
        ("blastn", "c1 c1 63"),
        ("blastp", "T_1 T_1 20"),
        ("tblastn", "T_1 c1 20"),
    ] {
        let flags = "-query g.gb -db g.gb -evalue 1e-9 -outfmt '6 qacc sacc length'";
        assert_eq!(
            sandbox
                .output(&format!("{program} {flags}"))
                .trim()
                .replace('\t', " "),
            row
        );
    }
    sandbox.output("makeblastdb -in g.gb -dbtype prot -parse_seqids -out proteins");
    for db in ["proteins", "g.gb -dbtype prot"] {
        let letters = sandbox.output(&format!("blastdbcmd -db {db} -entry T_1 -outfmt %s"));
        assert_eq!(letters, "MTHPVTLLDGQALAYDIEKD\n");
    }
    sandbox.fails("blastdbcmd -db g.gb -entry T_1", 1, "add -dbtype prot");
    for (command, note, row) in [
        ("rbh g.gb g.gb", "blastp -task blastp-fast (", "T_1\tT_1\t"),
        (
            "rbh g.gb g.gb -program blastn",
            "blastn -task blastn (",
            "c1\tc1\t",
        ),
        (
            "search g.gb g.gb -num_iterations 2",
            "psiblast (",
            "\tround\nT_1\tT_1\t",
        ),
    ] {
        let outcome = sandbox.run(command);
        assert!(outcome.stderr.contains(note), "{}", outcome.stderr);
        assert!(outcome.stdout.contains(row), "{}", outcome.stdout);
    }
}

#[test]
fn the_rows_of_a_search_fetch_its_letters_past_hyphens() {
    let sandbox = Sandbox::new();
    let (gene, other_strand) = (
        "ATGACCCATCCGGTTACGCTGTTAGATGGTCAAG",
        "CTTGACCATCTAACAGCGTAACCGGATGGGTCAT",
    );
    sandbox.write("gene.fa", gene);
    sandbox.write(
        "s.fa",
        format!(">a\nCC----CC{gene}\n>b\n--GG{other_strand}--G\n"),
    );
    for search in ["blastn -subject", "blastn -db", "search -db"] {
        let flags = "-query gene.fa -evalue 1e-9 -outfmt '6 saccver sstart send sstrand'";
        let rows = sandbox.run(&format!("{search} s.fa {flags}")).stdout;
        assert_eq!(rows, "b\t36\t3\tminus\na\t5\t38\tplus\n", "{search}");
        sandbox.write("batch", rows + "b 36 3\n");
        let letters = sandbox.output("blastdbcmd -db s.fa -entry_batch batch -outfmt %s");
        assert_eq!(letters, format!("{gene}\n").repeat(3));
    }
    for (line, words) in [
        ("b 36 3 plus", "runs backward"),
        ("b 36", "a range is written"),
    ] {
        sandbox.write("batch", line);
        sandbox.fails("blastdbcmd -db s.fa -entry_batch batch", 1, words);
    }
}

#[test]
fn files_that_share_an_id_are_not_confused() {
    let sandbox = Sandbox::new();
    let gene = "ATGACCCATCCGGTTACGCTGTTAGATGGTCAAG";
    sandbox.write("a.fa", format!(">contig_1\n{gene}\n"));
    sandbox.write("b.fa", format!(">contig_1\nCC{gene}\n"));
    sandbox.write("batch", "contig_1 1-3\n");
    let fetch = "blastdbcmd -db 'a.fa b.fa' -entry_batch batch -outfmt %s";
    sandbox.fails(fetch, 1, "2 sequences have this id (-get_dups");
    assert_eq!(sandbox.output(&format!("{fetch} -get_dups")), "ATG\nCCA\n");
    let search = "-query a.fa -db 'a.fa b.fa' -evalue 1e-9";
    let rows = sandbox.output(&format!("blastn {search} -outfmt '6 sstart sfile'"));
    assert_eq!(rows, "3\tb.fa\n1\ta.fa\n");
    assert!(
        sandbox
            .run(&format!("search {search}"))
            .stdout
            .contains("\tsfile\n")
    );
    let as_protein = "blastp -query examples/protein_queries.fa -db 'a.fa examples/contig.fa'";
    sandbox.fails(as_protein, 1, "-force_molecule");
    sandbox.output(&format!("{as_protein} -force_molecule"));
}
