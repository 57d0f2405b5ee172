//! `-outfmt lca`, with each source of lineages.

use crate::sandbox::{Sandbox, repository};

const ENTERICS: &str =
    "Bacteria;Pseudomonadota;Gammaproteobacteria;Enterobacterales;Enterobacteriaceae";

/// Each subject's id, taxid, genus and species, and its stretch of the example's contig.
const SUBJECTS: [(&str, u32, &str, usize, usize); 6] = [
    ("coli1", 562, "Escherichia;Escherichia coli", 0, 300),
    ("coli2", 469598, "Escherichia;Escherichia coli", 0, 295),
    ("coli3", 562, "Escherichia;Escherichia coli", 400, 700),
    ("enterica", 28901, "Salmonella;Salmonella enterica", 0, 290),
    ("far", 28901, "Salmonella;Salmonella enterica", 400, 600),
    ("unknown", 999, "", 800, 1100),
];

/// The query `shared` matches both genera about as well, and `own` one of them far better.
fn with_subjects() -> Sandbox {
    let sandbox = Sandbox::new();
    let bases: String = sandbox.read("examples/contig.fa").lines().skip(1).collect();
    let query = |(id, start): (&str, usize)| format!(">{id}\n{}\n", &bases[start..start + 300]);
    let queries = [
        ("shared", 0),
        ("own", 400),
        ("nameless", 800),
        ("alone", 2000),
    ];
    sandbox.write("q.fa", queries.map(query).concat());
    let [mut subjects, mut table, mut taxids] = ["", "Feature ID\tTaxon\r\n", ""].map(String::from);
    for (id, taxid, names, start, end) in SUBJECTS {
        let lineage = if names.is_empty() {
            String::new()
        } else {
            format!("{ENTERICS};{names}")
        };
        subjects += &format!(">{id} {lineage}\n{}\n", &bases[start..end]);
        table += &format!("{id}\t{}\t0.9\r\n", lineage.replace(';', "; ")).replace("\t\t0.9", "");
        taxids += &format!("{id} {taxid}\n");
    }
    sandbox.write("s.fa", subjects);
    sandbox.write("table.tsv", table);
    sandbox.write("taxids", taxids);
    sandbox
}

/// Without the E-values.
fn rows(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let row = |line: &str| {
        let mut cells = Vec::from_iter(line.split('\t'));
        cells.remove(2);
        cells.join("|")
    };
    sandbox.output(arguments).lines().map(row).collect()
}

const SEARCH: &str = "blastn -query q.fa -subject s.fa -outfmt lca";

#[test]
fn titles_and_tables_give_the_ancestor_of_the_best_subjects() {
    let sandbox = with_subjects();
    let coli = format!("N/A|species|Escherichia coli|{ENTERICS};Escherichia;Escherichia coli");
    let family = format!("N/A|family|Enterobacteriaceae|{ENTERICS}");
    sandbox.write(
        "table.csv",
        sandbox
            .read("table.tsv")
            .replace("\t0.9", "")
            .replace(['\t', ';'], ","),
    );
    for source in ["titles", "table.tsv", "table.csv"] {
        let search = format!("{SEARCH} -taxonomy {source}");
        let unclassified = ["nameless", "alone"].map(|id| format!("{id}|0|no rank|unclassified|"));
        let found = rows(&sandbox, &search);
        assert_eq!(
            found[..2],
            [format!("shared|{family}"), format!("own|{coli}")]
        );
        assert_eq!(found[2..], unclassified);
        assert_eq!(
            rows(&sandbox, &format!("{search} -top_percent 50"))[1],
            format!("own|{family}")
        );
        assert_eq!(
            rows(&sandbox, &format!("{search} -lca_majority 60"))[0],
            format!("shared|{coli}")
        );
    }
}

#[test]
fn taxids_follow_the_tree_of_ncbi_into_a_kraken_report() {
    let sandbox = with_subjects();
    std::fs::create_dir(sandbox.path("dump")).unwrap();
    let (mut nodes, mut names) = (String::new(), String::new());
    for (taxid, parent, rank, name) in [
        (1, 1, "no rank", "root"),
        (131567, 1, "no rank", "cellular organisms"),
        (2, 131567, "superkingdom", "Bacteria"),
        (543, 2, "family", "Enterobacteriaceae"),
        (562, 543, "species", "Escherichia coli"),
        (28901, 543, "species", "Salmonella enterica"),
        (999, 999, "species", "its own parent"),
    ] {
        nodes += &format!("{taxid}\t|\t{parent}\t|\t{rank}\t|\t\t|\n");
        names += &format!(
            "{taxid}\t|\t{name}\t|\t\t|\tscientific name\t|\n{taxid}\t|\tother\t|\t\t|\tsynonym\t|\n"
        );
    }
    sandbox.write("dump/nodes.dmp", nodes);
    sandbox.write("dump/names.dmp", names);
    sandbox.write("dump/merged.dmp", "469598\t|\t562\t|\n");
    sandbox.output("makeblastdb -in s.fa -dbtype nucl -parse_seqids -taxid_map taxids -out db");
    let search = "blastn -query q.fa -db db -outfmt lca -taxonomy dump";
    assert_eq!(
        rows(&sandbox, &format!("{search} -kraken_report counts"))[0],
        "shared|543|family|Enterobacteriaceae|cellular organisms;Bacteria;Enterobacteriaceae"
    );
    let expected = [
        " 50.00\t2\t2\tU\t0\tunclassified",
        " 50.00\t2\t0\tR\t1\troot",
        " 50.00\t2\t0\tR1\t131567\t  cellular organisms",
        " 50.00\t2\t0\tD\t2\t    Bacteria",
        " 50.00\t2\t1\tF\t543\t      Enterobacteriaceae",
        " 25.00\t1\t1\tS\t562\t        Escherichia coli",
    ];
    assert_eq!(Vec::from_iter(sandbox.read("counts").lines()), expected);
    assert!(rows(&sandbox, &format!("{search} -lca_majority 60"))[0].starts_with("shared|562|"));
    sandbox.fails(
        &format!("{search} -out dump/names.dmp"),
        1,
        "is also an input",
    );
    sandbox.fails(&format!("{SEARCH} -taxonomy dump"), 1, "-taxid_map");
}

/// In the bundled tree, the parent of each taxid is its half.
#[test]
fn the_files_of_taxdb_give_a_tree_without_ranks() {
    let sandbox = with_subjects();
    let tree = repository().join("crates/db/tests/data/taxonomy4blast.sqlite3");
    std::fs::copy(tree, sandbox.path("taxonomy4blast.sqlite3")).unwrap();
    let index = [0x8739_u32, 1, 0, 0, 0, 0, 5, 0].map(u32::to_be_bytes);
    sandbox.write("taxdb.bti", index.concat());
    sandbox.write("taxdb.btd", "five\t\t\t");
    sandbox.write("taxids", "coli1 20\ncoli2 21\nenterica 11\n");
    sandbox.output("makeblastdb -in s.fa -dbtype nucl -parse_seqids -taxid_map taxids -out db");
    let search = "blastn -query q.fa -db db -outfmt lca";
    assert_eq!(rows(&sandbox, search)[0], "shared|5|no rank|five|2;five");
    sandbox.fails(
        &format!("{search} -kraken_report counts"),
        1,
        "needs the ranks",
    );
}

#[test]
fn stored_results_give_the_taxa_of_a_search() {
    let sandbox = with_subjects();
    let (search, format) = (
        "blastn -task blastn -query q.fa -subject s.fa",
        "-outfmt lca -taxonomy titles",
    );
    sandbox.output(&format!("{search} -outfmt archive -out all"));
    for shard in 1..=2 {
        sandbox.output(&format!("{search} -shard {shard}/2 -out part{shard}"));
    }
    let direct = sandbox.output(&format!("{search} {format}"));
    for stored in ["blast_formatter -archive all", "merge part1 part2"] {
        assert_eq!(sandbox.output(&format!("{stored} {format}")), direct);
    }
    sandbox.write("other.tsv", "x\tBacteria\n");
    sandbox.fails(
        "blast_formatter -archive all -outfmt lca -taxonomy other.tsv",
        1,
        "first column",
    );
}

#[test]
fn a_stored_list_that_was_cut_gives_no_taxon() {
    let sandbox = with_subjects();
    let gene = sandbox.read("q.fa").lines().nth(1).unwrap().to_owned();
    let copy = |index: usize| format!(">s{index} Bacteria;A;{}\n{gene}\n", index.min(1));
    sandbox.write("many.fa", String::from_iter((0..501).map(copy)));
    sandbox.output("blastn -query q.fa -subject many.fa -shard 1/1 -out part");
    sandbox.fails(
        "merge part -outfmt lca -taxonomy titles",
        1,
        "-top_percent 10",
    );
}

#[test]
fn what_is_missing_is_named() {
    let sandbox = with_subjects();
    sandbox.write("twice.tsv", "coli1\ta;b\ncoli1\ta;c\n");
    for (flags, words) in [
        ("", "taxdump.tar.gz"),
        ("-taxonomy absent.tsv", "absent.tsv"),
        ("-taxonomy taxids", "-taxid_map"),
        ("-taxonomy twice.tsv", "line 2"),
        ("-taxonomy titles -lca_majority 50", "above 50"),
        ("-taxonomy titles -kraken_report -", "same place"),
    ] {
        sandbox.fails(&format!("{SEARCH} {flags}"), 1, words);
    }
    sandbox.fails(
        "blastn -query q.fa -subject q.fa -outfmt lca -taxonomy titles",
        1,
        "no lineages",
    );
    sandbox.fails(
        "blastn -query q.fa -subject s.fa -taxonomy titles",
        1,
        "needs -outfmt lca",
    );
}
