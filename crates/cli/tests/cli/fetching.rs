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
}
