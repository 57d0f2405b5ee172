//! `windowmasker`, `-window_masker_db` and `convert2blastmask`. The recorded cases hold more.

use crate::recorded::{recorded, with_databases};
use crate::sandbox::{Sandbox, repository};
use std::fs;

const FORMATS: [&str; 4] = ["ascii", "binary", "oascii", "obinary"];
const COUNT: &str = "windowmasker -mk_counts -unit 6 -meta 'a note'";
const QUERIES: &str = "examples/dna_queries.fa";

fn counts_of_blast(format: &str) -> Vec<u8> {
    fs::read(repository().join(format!("crates/cli/tests/recorded/counts.{format}"))).unwrap()
}

#[test]
fn counts_go_both_ways_in_each_format() {
    let sandbox = Sandbox::new();
    let written = |command: String| {
        sandbox.output(&format!("{command} -out ours"));
        fs::read(sandbox.path("ours")).unwrap()
    };
    for format in FORMATS {
        let theirs = counts_of_blast(format);
        let ours = written(format!(
            "{COUNT} -in {QUERIES} -sformat {format} -num_threads 3"
        ));
        assert!(ours == theirs, "{format}");
        sandbox.write("theirs", theirs);
        let converted = written("windowmasker -convert -in theirs -sformat binary".into());
        assert!(converted == counts_of_blast("binary"), "{format}");
    }
}

#[test]
fn files_lists_and_databases_are_counted_alike() {
    let (sandbox, expected) = (Sandbox::new(), recorded("counts.ascii"));
    let queries = sandbox.read(QUERIES);
    let (first, others) = queries.split_at(queries.find("\n>").unwrap() + 1);
    sandbox.write("a.fa", first);
    sandbox.write("b.fa", others);
    sandbox.write("list", "a.fa\r\n\r\nb.fa\r\n");
    sandbox.write(
        "more.fa",
        format!("{queries}>gb|U1.1|odd one\n{}\n", "AC".repeat(99)),
    );
    sandbox.write("ids", "U1.1\n");
    sandbox.output("makeblastdb -in more.fa -dbtype nucl -out db");
    for input in [
        "a.fa,b.fa",
        "list -fa_list true",
        "more.fa -exclude_ids ids",
        "db -infmt blastdb -exclude_ids ids",
    ] {
        assert!(
            sandbox.output(&format!("{COUNT} -in {input}")) == expected,
            "{input}"
        );
    }
    sandbox.write("counts", expected.replace('\n', "\r\n"));
    let masks =
        sandbox.output("windowmasker -ustat counts -in more.fa -ids ids -t_thres 1 -t_extend 1");
    assert_eq!(masks, ">gb|U1.1|odd one\n0 - 197\n");
}

#[test]
fn a_long_sequence_that_comes_twice_is_named() {
    let (sandbox, bases) = (Sandbox::new(), "ACGGT".repeat(2000));
    sandbox.write(
        "twice.fa",
        format!(">a\n{bases}\n>b\nT{bases}\n>c\n{bases}\n"),
    );
    let outcome = sandbox.run("windowmasker -mk_counts -in twice.fa -checkdup true");
    assert_eq!(
        outcome.stderr,
        "Warning: [windowmasker] 'c' is a copy of 'a'\n"
    );
}

#[test]
fn a_cut_or_foreign_file_of_counts_is_named() {
    let sandbox = Sandbox::new();
    let cut = FORMATS
        .map(counts_of_blast)
        .map(|whole| whole[..whole.len() - 8].to_vec());
    for bytes in cut
        .into_iter()
        .chain([Vec::new(), sandbox.read(QUERIES).into()])
    {
        sandbox.write("bad", bytes);
        for command in [
            format!("windowmasker -in {QUERIES} -ustat"),
            format!("blastn -query {QUERIES} -subject {QUERIES} -window_masker_db"),
        ] {
            sandbox.fails(&format!("{command} bad"), 1, "bad is damaged or cut short");
        }
    }
}

#[test]
fn faults_are_named() {
    let sandbox = with_databases();
    sandbox.write("gap.fa", ">n\nACNNNNNNNNNN\n");
    for (flags, words) in [
        ("", "-mk_counts or -ustat or -convert must be given"),
        ("-ustat counts -window 6", "use 7 to 255"),
        ("-ustat counts -dust_level 9", "needs -dust true"),
        (
            "-ustat counts -t_low 20 -t_low_pct 95",
            "cannot be used with",
        ),
        ("-ustat counts -out counts", "also an input"),
        ("-ustat absent", "cannot open absent"),
        ("-mk_counts -window 20", "cannot be used with"),
        ("-mk_counts -unit 17", "use 1 to 16"),
        ("-mk_counts -unit 3", "nothing to count"),
        ("-mk_counts -smem 9", "needs -sformat"),
    ] {
        sandbox.fails(&format!("windowmasker -in gap.fa {flags}"), 1, words);
    }
    let search = format!("blastn -query {QUERIES} -db dna -window_masker_db counts");
    sandbox.fails(&format!("{search} -out counts"), 1, "also an input");
}

#[test]
fn blastn_masks_what_windowmasker_masks_and_an_archive_needs_no_counts() {
    let sandbox = with_databases();
    let search =
        |flags: &str| sandbox.output(&format!("blastn -db dna -soft_masking false {flags}"));
    let counted = format!("-query {QUERIES} -window_masker_db counts");
    let alone = search(&counted);
    assert_eq!(alone, search("-query masked.fa -lcase_masking -dust no"));
    let with_dust = search(&format!("{counted} -dust yes"));
    assert_eq!(with_dust, search("-query masked.fa -lcase_masking"));
    assert_ne!(with_dust, alone);
    search(&format!("{counted} -outfmt archive -out archive"));
    fs::remove_file(sandbox.path("counts")).unwrap();
    assert_eq!(sandbox.output("blast_formatter -archive archive"), alone);
}

#[test]
fn lower_case_and_intervals_become_masks_of_a_database() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lower.fa",
        ">a x\nACgtnNNacGT\nac-gtAA\n>b\nACGT\n>c\naaaC\n",
    );
    sandbox.write(
        "intervals",
        ">a x\n2 - 4\n7 - 8\n11 - 12\n14 - 15\n>b\n>c\n0 - 2\n",
    );
    let convert = "convert2blastmask -masking_algorithm Repeat -masking_options any";
    for (input, ids) in [
        ("lower.fa", ""),
        ("intervals", ""),
        ("intervals", "-parse_seqids"),
    ] {
        sandbox.output(&format!("{convert} -in {input} {ids} -out masks"));
        sandbox.run(&format!(
            "makeblastdb -in lower.fa {ids} -dbtype nucl -mask_data masks -out db"
        ));
        let dump = sandbox.output("blastdbcmd -db db -entry all -outfmt %s -mask_sequence_with 40");
        assert_eq!(dump, "ACgtnNNacGTacNgtAA\nACGT\naaaC\n", "{input} {ids}");
    }
    sandbox.write("intervals", ">a\n2 - 4\n9 - 8\n");
    sandbox.fails(&format!("{convert} -in intervals"), 1, "intervals, line 3");
}
