//! `karlin search` in a pipe.

use crate::sandbox::{Outcome, Sandbox};
use std::fs::File;

const HEADER: &str = "qaccver\tsaccver\tpident\tlength\tmismatch\tgapopen\tqstart\tqend\tsstart\t\
                      send\tevalue\tbitscore\tqcovs\tscovs\tstitle\n";
const PROTEINS: &str = "examples/protein_queries.fa examples/protein_subjects.fa";

/// The command that the note names, and the rows.
#[track_caller]
fn picked(outcome: Outcome) -> (String, String) {
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let note = outcome.stderr.strip_prefix("Note: [search] ").unwrap();
    let rows = outcome.stdout.strip_prefix(HEADER).unwrap();
    (note.split(" (").next().unwrap().into(), rows.into())
}

/// Letters from the second line of an example's first record.
fn piece(sandbox: &Sandbox, file: &str, length: usize) -> String {
    sandbox.read(file).lines().nth(2).unwrap()[..length].into()
}

#[test]
fn it_gives_the_rows_of_the_command_that_it_names() {
    let sandbox = Sandbox::new();
    sandbox.write("primer.fa", piece(&sandbox, "examples/dna_queries.fa", 20));
    sandbox.write(
        "peptide.fa",
        piece(&sandbox, "examples/protein_queries.fa", 8),
    );
    let (dna, protein) = ("examples/dna_queries.fa", "examples/protein_queries.fa");
    let peptide_in_dna = "tblastn -matrix PAM30 -seg no -comp_based_stats 0 -evalue 1000";
    for (query, target, flags, expected) in [
        (protein, protein, "", "blastp -task blastp"),
        (dna, dna, "", "blastn -task blastn"),
        (dna, protein, "", "blastx -task blastx"),
        (protein, dna, "", "tblastn -task tblastn"),
        ("primer.fa", dna, "", "blastn -task blastn-short"),
        ("peptide.fa", protein, "", "blastp -task blastp-short"),
        ("peptide.fa", dna, "", peptide_in_dna),
        (
            dna,
            dna,
            "-task megablast",
            "blastn -task megablast -long_query 2000",
        ),
        (dna, dna, "-program tblastx", "tblastx"),
    ] {
        let (command, rows) = picked(sandbox.run(&format!("search {query} {target} {flags}")));
        assert_eq!(command, expected);
        let identity: f64 = rows.split('\t').nth(2).unwrap().parse().unwrap();
        assert!(identity > 85.0, "{command}: {rows}");
        let inputs = format!("-query {query} -subject {target}");
        let same = sandbox.output(&format!("{command} {inputs} -outfmt '6 std qcovs scovs'"));
        let untitled = rows.lines().map(|row| row.rsplit_once('\t').unwrap().0);
        assert!(untitled.eq(same.lines()), "{command}");
    }
}

#[test]
fn the_inputs_may_be_pipes_databases_or_flags() {
    let sandbox = Sandbox::new();
    let (queries, subjects) = PROTEINS.split_once(' ').unwrap();
    let expected = picked(sandbox.run(&format!("search {PROTEINS}")));
    sandbox.output(&format!(
        "makeblastdb -in {subjects} -dbtype prot -out both"
    ));
    sandbox.output("makeblastdb -in examples/dna_subjects.fa -dbtype nucl -out both");
    for (arguments, input) in [
        (format!("- {subjects}"), queries),
        (format!("{queries} -"), subjects),
        (format!("{queries} both"), queries),
        (format!("{queries} -db both"), queries),
        (format!("-query {queries} both"), queries),
        (format!("-subject {subjects} -query {queries}"), queries),
    ] {
        let mut command = sandbox.command(&format!("search {arguments}"));
        let outcome = Outcome::of(command.stdin(File::open(sandbox.path(input)).unwrap()));
        assert_eq!(picked(outcome), expected, "{arguments}");
    }
    let (command, _) = picked(sandbox.run("search examples/dna_queries.fa both"));
    assert_eq!(command, "blastn -task blastn");
}

#[test]
fn the_flags_of_the_searches_work() {
    let sandbox = Sandbox::new();
    let inputs = PROTEINS.replace(' ', " -subject ");
    for (program, flags) in [
        (
            "blastp",
            "-outfmt 0 -matrix PAM70 -max_target_seqs 2 -seg yes",
        ),
        ("blastp", "-outfmt 7 -evalue 1e-20 -query_loc 20-200"),
        ("psiblast", "-outfmt 7 -num_iterations 2"),
    ] {
        let expected = sandbox.output(&format!("{program} -query {inputs} {flags}"));
        assert_eq!(
            sandbox.run(&format!("search {PROTEINS} {flags}")).stdout,
            expected
        );
    }
}

#[test]
fn a_short_query_among_long_ones_gets_a_warning() {
    let sandbox = Sandbox::new();
    let genes = "examples/dna_queries.fa";
    let primer = piece(&sandbox, genes, 20);
    sandbox.write(
        "mixed.fa",
        format!("{}>primer\n{primer}\n", sandbox.read(genes)),
    );
    let outcome = sandbox.run(&format!("search mixed.fa {genes}"));
    assert!(outcome.stderr.contains("1 of the queries may be too short"));
    assert!(outcome.stdout.contains("\nprimer\t"));
}

#[test]
fn mistakes_get_one_line() {
    let sandbox = Sandbox::new();
    let (queries, subjects) = PROTEINS.split_once(' ').unwrap();
    sandbox.output(&format!("makeblastdb -in {subjects} -dbtype prot -out db"));
    sandbox.fails(
        &format!("search {queries} absent"),
        2,
        "no file or database",
    );
    for (arguments, words) in [
        (String::new(), "karlin search genes.fa genome.fa"),
        (queries.into(), "karlin search genes.fa genome.fa"),
        (
            format!("{queries} {}", crate::sandbox::NULL),
            "has no sequences",
        ),
        ("- -".into(), "standard input"),
        (format!("{queries} db.pin"), "the database is named db"),
        (format!("{queries} db -subject_loc 1-9"), "needs a file"),
        (format!("{PROTEINS} -db db"), "one input too many"),
        (format!("{PROTEINS} -reward 1"), "does not apply to blastp"),
        (
            format!("{PROTEINS} -taxids 562"),
            "-taxids needs a database",
        ),
        (format!("{PROTEINS} -task fast"), "megablast"),
        (format!("{PROTEINS} -program blastn"), "holds protein"),
    ] {
        sandbox.fails(&format!("search {arguments}"), 1, words);
    }
}

#[test]
fn a_subject_without_letters_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("two.fa", ">empty\n>full\nMKVLAAGIVGLLLAGWCHY\n");
    let outcome = sandbox.run("blastp -query two.fa -subject two.fa -outfmt '6 qseqid sseqid'");
    assert_eq!((outcome.status, &*outcome.stdout), (0, "full\tfull\n"));
    assert!(
        outcome
            .stderr
            .contains("two.fa: 1 of the records had no letters")
    );
}

#[test]
fn a_refused_query_is_named_and_the_others_keep_their_rows() {
    let sandbox = Sandbox::new();
    let genes = sandbox.read("examples/dna_queries.fa");
    let satellite = piece(&sandbox, "examples/dna_subjects.fa", 50).repeat(3400);
    sandbox.write("both.fa", format!(">satellite\n{satellite}\n{genes}"));
    let search = "blastn -query both.fa -subject both.fa";
    sandbox.fails(&format!("{search} -outfmt 6 -out hits"), 1, "'satellite'");
    let others = "blastn -query examples/dna_queries.fa -subject both.fa -outfmt 6";
    assert_eq!(sandbox.read("hits"), sandbox.output(others));
    sandbox.fails(&format!("{search} -shard 1/1 -out shard"), 1, "'satellite'");
    assert!(!sandbox.path("shard").exists());
}

#[test]
fn the_library_checks_settings_as_the_command_does() {
    let sandbox = Sandbox::new();
    let genes = sandbox.path("examples/dna_queries.fa");
    let database = karlin::Database::open(&genes).unwrap();
    for flags in [
        "-evalue x",
        "-evalue 1 -evalue 2",
        "-evalu 1",
        "-word_size 2",
        "-template_type coding",
        "-matrix BLOSUM62 -reward 1",
        "-seg yes",
    ] {
        let setup = karlin::Setup::Flags(flags.split(' ').map(Into::into).collect());
        let error = database.search(&genes, setup).unwrap_err();
        let both = "examples/dna_queries.fa examples/dna_queries.fa";
        sandbox.fails(&format!("search {both} {flags}"), 1, &error.message);
    }
}

#[test]
fn only_a_built_database_keeps_the_places_of_hyphens() {
    let sandbox = Sandbox::new();
    let bases = piece(&sandbox, "examples/dna_queries.fa", 50);
    sandbox.write("query.fa", &bases);
    sandbox.write("row.fa", format!(">row\nAI---{bases}\n"));
    sandbox.run("makeblastdb -in row.fa -dbtype nucl -out built");
    let search = "blastn -query query.fa -dust no -outfmt '6 sstart slen' -db";
    assert_eq!(sandbox.output(&format!("{search} built")), "6\t55\n");
    let outcome = sandbox.run(&format!("{search} row.fa"));
    assert_eq!(outcome.stdout, "3\t52\n");
    assert!(
        outcome.stderr.contains("'I' at line 2"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_query_past_the_limit_on_repeats_is_not_reported_as_without_hits() {
    let sandbox = Sandbox::new();
    let others = sandbox.read("examples/dna_queries.fa");
    sandbox.write(
        "all.fa",
        format!(">satellite\n{}\n{others}", "AC".repeat(30_000)),
    );
    let search = "blastn -query all.fa -subject all.fa -dust no -outfmt 7 -out rows";
    sandbox.fails(search, 1, "query 'satellite' was not searched");
    let rows = sandbox.read("rows");
    assert_eq!(
        rows.matches("# Query: ").count(),
        others.matches('>').count()
    );
    assert!(!rows.contains("# 0 hits"));
}

#[test]
fn sequences_have_their_own_names_in_every_format() {
    let sandbox = Sandbox::new();
    let bases = piece(&sandbox, "examples/dna_queries.fa", 60);
    sandbox.write("query.fa", format!(">gene a query\n{bases}\n"));
    sandbox.write("target.fa", format!(">chr1 a <target>\n{bases}\n"));
    sandbox.output("makeblastdb -in target.fa -dbtype nucl -out db");
    for target in ["target.fa", "db"] {
        let search = |flags| {
            sandbox
                .run(&format!("search query.fa {target} {flags}"))
                .stdout
        };
        assert!(search("").ends_with("\tchr1 a <target>\n"));
        search("-outfmt archive -out archive");
        for format in [1, 5, 15, 16, 17] {
            let text = sandbox.output(&format!(
                "blast_formatter -archive archive -outfmt {format}"
            ));
            assert!(text.contains("gene") && text.contains("chr1"), "{text}");
            assert!(
                !["Query_", "Subject_", "BL_ORD_ID"]
                    .iter()
                    .any(|id| text.contains(id)),
                "{text}"
            );
        }
    }
}

#[test]
fn several_targets_are_named_in_a_column_and_none_is_crowded_out() {
    let sandbox = Sandbox::new();
    let bases = piece(&sandbox, "examples/dna_queries.fa", 60);
    sandbox.write("query.fa", &bases);
    sandbox.write("weak one.fa", format!(">contig\n{}\n", &bases[..50]));
    sandbox.write("many.fa", format!(">contig\n{bases}\n").repeat(500));
    sandbox.write("empty.fa", "");
    sandbox.output("makeblastdb -in many.fa -dbtype nucl -out z");
    sandbox.output("makeblastdb -in query.fa -dbtype nucl -out a");
    for (targets, many, one) in [
        ("empty.fa 'weak one.fa' many.fa", "many.fa", "weak one.fa"),
        ("z a", "z", "a"),
    ] {
        let rows = sandbox
            .run(&format!("search query.fa {targets} -evalue 1e-9"))
            .stdout;
        let count = |file| rows.matches(&format!("\t{file}\n")).count();
        assert_eq!(["sfile", many, one].map(count), [1, 500, 1], "{targets}");
    }
    sandbox.fails(
        "search query.fa many.fa z",
        1,
        "z is a database, and many.fa is not",
    );
    sandbox.fails("search query.fa many.fa absent.fa", 2, "absent.fa");
    let overwriting = sandbox.run("search query.fa query.fa many.fa -out many.fa");
    assert!(overwriting.status != 0 && sandbox.read("many.fa").starts_with('>'));
}

#[test]
fn a_profile_is_known_as_the_query() {
    let sandbox = Sandbox::new();
    let letters = piece(&sandbox, "examples/protein_queries.fa", 60);
    let gapped = format!("{}--{}", &letters[..20], &letters[22..]);
    sandbox.write("hmm", crate::sensitive::hmm(&letters));
    sandbox.write("fasta", format!(">a\n{letters}\n>b\n{gapped}\n"));
    sandbox.write(
        "stockholm",
        format!("# STOCKHOLM 1.0\na {letters}\nb {gapped}\n//\n"),
    );
    sandbox.write("clustal", format!("CLUSTAL W\n\na {letters}\nb {gapped}\n"));
    let proteins = "examples/protein_subjects.fa";
    sandbox.output(&format!(
        "psiblast -in_msa fasta -subject {proteins} -out_pssm pssm"
    ));
    let format = "-outfmt '6 sseqid score evalue'";
    for (file, program, flag) in [
        ("hmm", "blastp", "in_hmm"),
        ("pssm", "psiblast", "in_pssm"),
        ("fasta", "psiblast", "in_msa"),
        ("stockholm", "psiblast", "in_msa"),
        ("clustal", "psiblast", "in_msa"),
    ] {
        for (program, target) in [(program, proteins), ("tblastn", "examples/contig.fa")] {
            let expected = sandbox.output(&format!(
                "{program} -{flag} {file} -subject {target} {format}"
            ));
            let found = sandbox.run(&format!("search {file} {target} {format}"));
            assert!(
                !expected.is_empty() && found.stdout == expected,
                "{file}: {}",
                found.stderr
            );
        }
    }
    sandbox.write("ragged", format!(">a\n{letters}\n>b\n{gapped}A\n"));
    for query in ["-query fasta", "ragged"] {
        let (_, rows) = picked(sandbox.run(&format!("search {query} {proteins}")));
        assert!(rows.starts_with("a\t") && rows.contains("\nb\t"));
    }
}
