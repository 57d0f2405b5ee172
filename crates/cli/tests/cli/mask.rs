//! `dustmasker` and `segmasker`. Expected intervals are those of BLAST+ 2.16.

use crate::sandbox::Sandbox;

const DNA: &str = ">sp|P1|A_B one two\nGCTAGTCAAAAAAAGTCGATCGATCAGCTAGCTAGCATCGATTTTTTTTTTTGAC\n\
                   >b\nacgtagctagctag\n>c\nACGCCCCCCCCCCGT\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("dna.fa", DNA);
    sandbox.write(
        "protein.fa",
        ">p\nMKTAYIAKQRQISFVKSHFSRQQQQQQQQQQPQQQQQLEERLGLIEVQAPILSRVGDGT\n",
    );
    sandbox
}

#[test]
fn text_formats() {
    let sandbox = sandbox();
    let dust = |flags: &str| sandbox.output(&format!("dustmasker -in dna.fa {flags}"));
    assert_eq!(
        dust(""),
        ">sp|P1|A_B one two\n7 - 13\n41 - 51\n>b\n>c\n3 - 12\n"
    );
    assert!(dust("-outfmt acclist -parse_seqids").ends_with("one two\t41\t51\n>lcl|c \t3\t12\n"));
    assert!(dust("-outfmt fasta").ends_with(">b\nACGTAGCTAGCTAG\n>c\nACGccccccccccGT\n"));
    assert!(dust("-outfmt fasta -hard_masking").ends_with("\nACGNNNNNNNNNNGT\n"));
    let last = "Seq-loc ::= int {\n  from 3,\n  to 12,\n  id local id 3\n}\n";
    assert!(dust("-outfmt seqloc_asn1_text").ends_with(last));
}

#[test]
fn parameters_take_effect() {
    let sandbox = sandbox();
    let dust = |flags: &str| sandbox.output(&format!("dustmasker -in dna.fa {flags}"));
    assert!(dust("-level 30").contains("two\n41 - 51\n"));
    assert!(dust("-linker 28").contains("two\n7 - 51\n"));
    assert!(dust("-level 64").ends_with("two\n>b\n>c\n"));
    assert!(dust("-level 64 -window 8").ends_with("two\n41 - 51\n>b\n>c\n3 - 12\n"));
    let seg = |flags: &str| sandbox.output(&format!("segmasker -in protein.fa {flags}"));
    assert_eq!(seg(""), ">p\n21 - 36\n");
    assert_eq!(seg("-locut 0.4"), ">p\n");
    assert_eq!(seg("-window 45"), ">p\n");
}

#[test]
fn the_example_is_masked_as_by_blast() {
    let sandbox = Sandbox::new();
    let intervals = |command: &str| {
        let output = sandbox.output(command);
        let lines = output.lines().filter(|line| !line.starts_with('>'));
        lines.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        intervals("dustmasker -in examples/dna_queries.fa"),
        "85 - 92, 582 - 588, 60 - 107, 220 - 285, 317 - 382, 879 - 885, 1471 - 1477, 4 - 11, 901 - 907"
    );
    assert_eq!(
        intervals("segmasker -in examples/protein_queries.fa"),
        "59 - 70"
    );
}

#[test]
fn faults_are_named() {
    let sandbox = sandbox();
    sandbox.fails("dustmasker -in dna.fa -window 100", 1, "window is 100");
    sandbox.fails("segmasker -in protein.fa -locut -1", 1, "cutoff is -1");
    sandbox.fails("dustmasker -in dna.fa -hard_masking", 1, "-outfmt fasta");
    sandbox.fails("dustmasker -in dna.fa -outfmt seqloc_xml", 1, "seqloc_xml");
    sandbox.fails("segmasker -in examples/dna_queries.fa", 1, "holds DNA");
    sandbox.fails("dustmasker -in dna.fa -out ./dna.fa", 1, "also an input");
    assert_eq!(sandbox.read("dna.fa"), DNA);
}

#[test]
fn makeblastdb_stores_the_masks() {
    let sandbox = sandbox();
    for (form, ids) in [
        ("bin", ""),
        ("text", ""),
        ("bin", "-parse_seqids"),
        ("text", "-parse_seqids"),
    ] {
        sandbox.output(&format!(
            "dustmasker -in dna.fa {ids} -outfmt maskinfo_asn1_{form} -out masks"
        ));
        sandbox.output(&format!(
            "makeblastdb -in dna.fa {ids} -dbtype nucl -mask_data masks -out db"
        ));
        let dump = sandbox.output("blastdbcmd -db db -entry all -outfmt %s -mask_sequence_with 11");
        assert!(
            dump.ends_with("\nACGTAGCTAGCTAG\nACGccccccccccGT\n"),
            "{form} {ids}: {dump}"
        );
    }
}

#[test]
fn a_database_is_masked_like_its_fasta_file_and_never_overwritten() {
    let sandbox = sandbox();
    sandbox.output("makeblastdb -in dna.fa -dbtype nucl -out db");
    let command = "dustmasker -infmt blastdb -in db";
    assert_eq!(
        sandbox.output(command),
        sandbox.output("dustmasker -in dna.fa")
    );
    sandbox.fails(&format!("{command} -out db.nsq"), 1, "also an input");
}
