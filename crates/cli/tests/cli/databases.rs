//! `makeblastdb`, `blastdbcmd`, `blastdb_aliastool` and `check`, as users call them.

use crate::sandbox::{Outcome, Sandbox};
use std::path::MAIN_SEPARATOR;

const GENES: &str =
    ">chrA first\nAACCGGTTAN\n>gi|5|ref|NM_000518.5| beta\x01lcl|twin copy\nGGGGCC\n";

fn with_genes() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("genes.fa", GENES);
    sandbox.write("map", "chrA 562\nNM_000518 9606\n");
    sandbox.output("makeblastdb -in genes.fa -dbtype nucl -parse_seqids -taxid_map map -out db/g");
    sandbox
}

#[test]
fn the_log_has_the_lines_that_wrappers_count() {
    let sandbox = Sandbox::new();
    sandbox.write("my genes.fa", GENES);
    let lines = |flags: &str| {
        let command = format!("makeblastdb -in 'my genes.fa' -dbtype nucl {flags}");
        sandbox.output(&command).lines().count()
    };
    assert_eq!([lines(""), lines(""), lines("-logfile log")], [11, 12, 0]);
    assert!(sandbox.read("log").contains("added 2 sequences"));
    assert!(sandbox.path("my genes.fa.nin").exists());
}

#[test]
fn sequences_are_fetched_in_each_form() {
    let sandbox = with_genes();
    sandbox.write("batch", "twin 2-5 minus\r\nchrA 9-99\n\nchrA\n");
    for (flags, expected) in [
        (
            "-entry all",
            ">chrA first\nAACCGGTTAN\n>NM_000518.5 beta >twin copy\nGGGGCC\n",
        ),
        (
            "-entry chrA -range 2-8 -strand minus -line_length 4",
            ">chrA:c8-2 first\nAACC\nGGT\n",
        ),
        (
            "-entry 5 -ctrl_a",
            ">NM_000518.5 beta\x01twin copy\nGGGGCC\n",
        ),
        (
            "-entry 5 -long_seqids -target_only",
            ">gi|5|ref|NM_000518.5| beta\nGGGGCC\n",
        ),
        (
            "-entry twin,chrA -outfmt '%a %o %l %T %g'",
            "NM_000518.5 1 6 9606 5\ntwin 1 6 0 N/A\nchrA 0 10 562 N/A\n",
        ),
        ("-entry_batch batch -outfmt %s", "GCCC\nAN\nAACCGGTTAN\n"),
        (
            "-taxids 9606 -no_taxid_expansion -target_only -outfmt %i%%",
            "ref|NM_000518.5|%\n",
        ),
        (
            "-tax_info -outfmt %T:%n",
            "# of Tax IDs in Database: 3\n0:1\n562:1\n9606:1\n",
        ),
    ] {
        assert_eq!(
            sandbox.output(&format!("blastdbcmd -db db/g {flags}")),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn a_long_sequence_is_written_in_even_lines_on_both_strands() {
    let sandbox = Sandbox::new();
    sandbox.write("long.fa", format!(">long\n{}\n", "AACGN".repeat(30_000)));
    sandbox.output("makeblastdb -in long.fa -dbtype nucl");
    for (strand, unit) in [("plus", "AACGN"), ("minus", "NCGTT")] {
        let fasta = sandbox.output(&format!(
            "blastdbcmd -db long.fa -entry all -strand {strand}"
        ));
        assert!(fasta == format!(">long\n{}", format!("{}\n", unit.repeat(16)).repeat(1875)));
    }
}

#[test]
fn an_entry_that_cannot_be_fetched_is_named_and_the_rest_are_kept() {
    let sandbox = with_genes();
    sandbox.write("out", "precious");
    sandbox.write("batch", "chrA 8-2\n");
    for (flags, cause) in [
        ("-entry typo", "Entry not found: typo"),
        ("-entry chrA -range 11-20", "past its 10 letters"),
        ("-entry_batch batch", "8-2 runs backward"),
        ("-entry chrA -outfmt %z", "unknown field %z"),
        ("-entry chrA -mask_sequence_with 11", "without -mask_data"),
        ("-taxids 2", "no sequence in db/g has taxid 2"),
    ] {
        sandbox.fails(&format!("blastdbcmd -db db/g {flags} -out out"), 1, cause);
        assert_eq!(sandbox.read("out"), "precious");
    }
    sandbox.fails(
        "blastdbcmd -db db/g -entry typo,chrA -outfmt %a -out out",
        1,
        "typo",
    );
    assert_eq!(sandbox.read("out"), "chrA\n");
    sandbox.fails(
        "blastdbcmd -db db/g -entry all -out db/g.nsq",
        1,
        "also an input",
    );
    sandbox.fails(
        "blastdbcmd -db genes.fa -info",
        2,
        "No alias or index file found for protein or nucleotide database [genes.fa]",
    );
}

#[test]
fn a_build_that_cannot_be_done_is_refused_and_keeps_the_old_database() {
    let sandbox = with_genes();
    sandbox.write("twice.fa", ">a\nACGT\n>a\nAC\n");
    sandbox.write("bare.fa", ">a\n");
    for (flags, cause) in [
        ("-in twice.fa -parse_seqids", "the id a is used twice"),
        ("-in bare.fa", "holds no sequences"),
        ("-in 'genes.fa typo.fa'", "typo.fa"),
        ("-in genes.fa -taxid_map map", "needs -parse_seqids"),
        ("-in genes.fa -max_file_sz 5GB", "below 4GiB"),
        ("-in genes.fa -input_type asn1_bin", "convert them to FASTA"),
        ("-in db/g -input_type blastdb", "also an input"),
        ("-in genes.fa -logfile genes.fa", "also an input"),
    ] {
        sandbox.fails(
            &format!("makeblastdb -dbtype nucl -out db/g {flags}"),
            1,
            cause,
        );
    }
    assert_eq!(
        sandbox.output("blastdbcmd -db db/g -entry chrA -outfmt %T"),
        "562\n"
    );
}

#[test]
fn masks_go_from_the_masker_into_a_database_and_its_copy() {
    let sandbox = Sandbox::new();
    let sequence = format!("ACGTGCATGC{}CGTACGATCG", "A".repeat(30));
    sandbox.write("low.fa", format!(">plain\nACGTAGCT\n>low\n{sequence}\n"));
    sandbox.output("dustmasker -in low.fa -outfmt maskinfo_asn1_bin -out masks");
    sandbox.output("makeblastdb -in low.fa -dbtype nucl -mask_data masks -out one");
    sandbox.output("makeblastdb -in one -input_type blastdb -dbtype nucl -out two");
    assert_eq!(
        sandbox.output("blastdbcmd -db two -entry all -outfmt %m11"),
        "none\n10-40;\n"
    );
    let fetch = "blastdbcmd -db two -entry all -range 8-12 -strand minus -outfmt %s";
    assert_eq!(
        sandbox.output(&format!("{fetch} -mask_sequence_with dust")),
        "A\nttGCA\n"
    );
    sandbox.fails(
        "makeblastdb -in low.fa -dbtype nucl -mask_data masks -parse_seqids",
        1,
        "to both",
    );
}

#[test]
fn an_alias_in_another_folder_still_finds_its_database_and_list() {
    let sandbox = with_genes();
    std::fs::create_dir(sandbox.path("sets")).unwrap();
    sandbox.write("ids", "twin\nunknown\n");
    sandbox.output("blastdb_aliastool -seqid_file_in ids -seqid_db db/g");
    let description = sandbox.output("blastdb_aliastool -seqid_file_info ids.bsl");
    assert!(
        description.starts_with("Num of Ids: 1\nTitle: ids\n"),
        "{description}"
    );
    sandbox.output("blastdb_aliastool -db db/g -dbtype nucl -seqidlist ids.bsl -out sets/few");
    assert!(
        sandbox
            .read("sets/few.nal")
            .ends_with("DBLIST ../db/g\nSEQIDLIST ../ids.bsl\nNSEQ 1\nLENGTH 6\n")
    );
    assert_eq!(
        sandbox.output("blastdbcmd -db sets/few -entry all"),
        ">twin copy\nGGGGCC\n"
    );
    let list = "blastdbcmd -list . -recursive -list_outfmt '%f %p %n'";
    assert_eq!(
        sandbox.output(list).replace(MAIN_SEPARATOR, "/"),
        "./db/g Nucleotide 2\n./sets/few Nucleotide 1\n"
    );
    assert_eq!(
        sandbox
            .output(&format!("{list} -remove_redundant_dbs"))
            .replace(MAIN_SEPARATOR, "/"),
        "./sets/few Nucleotide 1\n"
    );
    sandbox.fails(
        "blastdb_aliastool -dblist 'db/g typo' -dbtype nucl -out bad",
        2,
        "typo is missing",
    );
    assert!(!sandbox.path("bad.nal").exists());
}

#[test]
fn databases_are_found_through_the_variable_and_the_settings_file() {
    let sandbox = with_genes();
    let (settings, separator) = match cfg!(windows) {
        true => ("ncbi.ini", ";"),
        false => (".ncbirc", ":"),
    };
    let list = |folders: &str| folders.replace(':', separator);
    let mut command = sandbox.command("blastdbcmd -db g -info");
    let info = Outcome::of(command.env("BLASTDB", list("missing:db"))).stdout;
    assert!(
        info.starts_with("Database: genes.fa\n\t2 sequences; 16 total bases\n\nDate: "),
        "{info}"
    );
    sandbox.write(
        settings,
        "; settings\n[blast]\nBLASTDB = db\n[other]\nBLASTDB=wrong\n",
    );
    assert_eq!(sandbox.output("blastdbcmd -db g -info"), info);
    sandbox.write(&format!("db/{settings}"), "[BLAST]\nBLASTDB=beside\n");
    sandbox.write("db/more.ini", "[BLAST]\nBLASTDB=more\n");
    for (variable, value, folder) in [
        ("NCBI_CONFIG__BLAST__BLASTDB", "direct", "direct"),
        ("NCBI_CONFIG_OVERRIDES", "db/more.ini", "more"),
        ("NCBI_CONFIG_PATH", "missing:db", "beside"),
        ("NCBI_CONFIG_PATH", "missing::db", "db"),
    ] {
        let mut command = sandbox.command("blastdbcmd -show_blastdb_search_path");
        let path = Outcome::of(command.env(variable, list(value))).stdout;
        assert!(
            path.ends_with(&list(&format!("::{folder}:\n"))),
            "{value}: {path}"
        );
    }
}

#[test]
fn a_search_is_narrowed_by_ids_and_taxa_and_says_what_it_could_not_match() {
    let sandbox = Sandbox::new();
    let gene = "ATGGTGCATCTGACTCCTGAGGAGAAGTCTGCCGTTACTGCCCTGTGGGGCAAGGTGAAC";
    sandbox.write("genes.fa", format!(">coli\n{gene}\n>human\n{gene}\n"));
    sandbox.write("query.fa", gene);
    sandbox.write("map", "coli 10\nhuman 12\n");
    sandbox.write("ids", "human\ntypo\n");
    sandbox.output("makeblastdb -in genes.fa -dbtype nucl -parse_seqids -taxid_map map");
    let search =
        |flags: &str| format!("blastn -query query.fa -db genes.fa -outfmt '6 sseqid' {flags}");
    for (flags, hits, warning) in [
        ("-seqidlist ids", "human\n", "does not have typo"),
        ("-negative_taxids 12", "coli\n", "only the exact taxids"),
    ] {
        let outcome = sandbox.run(&search(flags));
        assert_eq!((outcome.status, &*outcome.stdout), (0, hits));
        assert!(outcome.stderr.contains(warning), "{}", outcome.stderr);
    }
    sandbox.fails(&search("-taxids 5"), 1, "the taxa below are not known");
    assert_eq!(sandbox.output(&search("-taxids 5 -no_taxid_expansion")), "");
    let tree = crate::sandbox::repository().join("crates/db/tests/data/taxonomy4blast.sqlite3");
    std::fs::copy(tree, sandbox.path("taxonomy4blast.sqlite3")).unwrap();
    assert_eq!(sandbox.output(&search("-taxids 5")), "coli\n");
}

#[test]
fn check_names_a_damaged_file() {
    let sandbox = with_genes();
    assert!(sandbox.output("check db/g").contains("no damage found"));
    let mut bytes = std::fs::read(sandbox.path("db/g.nos")).unwrap();
    bytes[30] ^= 1;
    sandbox.write("db/g.nos", bytes);
    sandbox.fails("check db/g", 2, "g.nos is damaged");
}

#[test]
fn a_database_has_only_the_files_that_blast_gives_it() {
    let sandbox = with_genes();
    sandbox.output("makeblastdb -in genes.fa -dbtype nucl -out db/g");
    let entries = sandbox.path("db").read_dir().unwrap().flatten();
    let mut names: Vec<_> = entries
        .map(|it| it.file_name().into_string().unwrap())
        .collect();
    names.sort();
    assert_eq!(
        names.join(" "),
        "g.ndb g.nhr g.nin g.njs g.not g.nsq g.ntf g.nto"
    );
}

/// The 200 million sequences between the two that are listed have one letter and no title.
#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_narrow_list_needs_no_memory_for_the_sequences_that_it_skips() {
    const COUNT: u32 = 1_000_000;
    let (sandbox, protein) = (Sandbox::new(), "MKVLAAGIVGLLLAWSPVQAHEDCRTYNQWFPMIKHDE");
    for name in ["first", "last"] {
        sandbox.write("one.fa", format!(">{name}\n{protein}\n"));
        sandbox.output(&format!(
            "makeblastdb -in one.fa -dbtype prot -parse_seqids -out {name}"
        ));
    }
    let head = [4, 1, 0, 0, COUNT, COUNT.swap_bytes(), 0, 1];
    let offsets = (0..=COUNT)
        .map(|_| 0)
        .chain((0..=COUNT).map(|oid| 1 + 2 * oid));
    let index: Vec<_> = head
        .into_iter()
        .chain(offsets)
        .flat_map(u32::to_be_bytes)
        .collect();
    sandbox.write("pin", index);
    sandbox.write("psq", [vec![0], [1, 0].repeat(COUNT as usize)].concat());
    sandbox.write("phr", "");
    let fillers: Vec<_> = (0..200).map(|number| format!("g{number}")).collect();
    for (name, kind) in fillers
        .iter()
        .flat_map(|name| ["pin", "psq", "phr"].map(|it| (name, it)))
    {
        std::fs::hard_link(sandbox.path(kind), sandbox.path(&format!("{name}.{kind}"))).unwrap();
    }
    sandbox.write(
        "large.pal",
        format!("DBLIST first {} last", fillers.join(" ")),
    );
    sandbox.write("ids", "first last");
    let search = "ulimit -d 500000; \"$0\" blastp -query one.fa -db large -seqidlist ids \
                  -num_threads 1 -outfmt '6 sseqid'";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", search, env!("CARGO_BIN_EXE_karlin")]);
    let outcome = Outcome::of(shell.current_dir(sandbox.path("")));
    assert_eq!(outcome.stdout, "last\nfirst\n", "{}", outcome.stderr);
}
