//! Lists of domains, from profile HMMs and from databases of profiles, and the gathering thresholds.

use crate::sandbox::Sandbox;
use crate::sensitive::hmm;

const PLACES: &str = "-evalue 1e-6 -outfmt '6 qseqid sseqid qstart qend sstart send'";

/// Made-up letters that no other seed repeats.
fn letters(seed: u64, length: usize) -> String {
    let step = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), step).skip(2);
    let letter = |state: u64| char::from(b"ACDEFGHIKLMNPQRSTVWY"[(state >> 33) as usize % 20]);
    states.take(length).map(letter).collect()
}

fn model(name: &str, consensus: &str, more_lines: &str) -> String {
    hmm(consensus).replace("toy\n", &format!("{name}\n{more_lines}"))
}

/// The models `a`, `b` and `c` of 60, 40 and 120 positions, in `abc.hmm`, with their letters.
fn with_models() -> (Sandbox, [String; 3]) {
    let (sandbox, [a, b, c]) = (
        Sandbox::new(),
        [(1, 60), (2, 40), (3, 120)].map(|(seed, length)| letters(seed, length)),
    );
    let models = [
        model("a", &a, "ACC   PF00001.7\nDESC  The first; of three\n"),
        model("b", &b, ""),
        model("c", &c, ""),
    ];
    sandbox.write("abc.hmm", models.concat());
    (sandbox, [a, b, c])
}

/// What `karlin search` prints, with spaces for tabs.
#[track_caller]
fn search(sandbox: &Sandbox, arguments: &str) -> String {
    let outcome = sandbox.run(&format!("search {arguments}"));
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    outcome.stdout.replace('\t', " ")
}

fn numbers(text: &str) -> Vec<f64> {
    Vec::from_iter(text.split_whitespace().map(|word| word.parse().unwrap()))
}

#[test]
fn domains_follow_the_protein_in_every_list() {
    let (sandbox, [a, b, _]) = with_models();
    sandbox.write(
        "p.fa",
        format!(">p\n{b}{a}{b}\n>none\n{}\n", letters(9, 200)),
    );
    sandbox.output("makeprofiledb -in abc.hmm -out abc");
    for target in ["abc.hmm", "abc"] {
        assert_eq!(
            search(&sandbox, &format!("p.fa {target} {PLACES}")),
            "p b 1 40 1 40\np a 41 100 1 60\np b 101 140 1 40\n"
        );
        let database = karlin::Database::open(sandbox.path(target)).unwrap();
        let found = database.search(sandbox.path("p.fa"), ["-evalue", "1e-6"]);
        let starts = found.unwrap().hits.into_iter().map(|hit| hit.qstart);
        assert_eq!(Vec::from_iter(starts), [1, 41, 101]);

        let gff = search(&sandbox, &format!("p.fa {target} -evalue 1e-6 -outfmt gff"));
        let second = gff.lines().nth(2).unwrap();
        assert!(second.starts_with("p ") && second.contains(" protein_match 41 100 "));
        assert!(second.contains("Name=a;Target=a 1 60;"), "{gff}");
        assert!(second.ends_with("Note=PF00001.7 The first%3B of three"));

        #[cfg(unix)] // This needs a pseudo-terminal.
        {
            let screen =
                crate::terminal::table(&sandbox, &format!("p.fa {target} -evalue 1e-6"), "1", 100);
            let rows = screen.lines().skip(1).take(4);
            let names = rows.map(|row| row.split_whitespace().nth(1).unwrap());
            assert_eq!(Vec::from_iter(names), ["domain", "b", "a", "b"], "{screen}");
            assert!(screen.contains("41-100") && screen.ends_with("1 query: none\n"));
        }
    }
    let fields = "-outfmt '6 sacc saccver scovs qcovs'";
    search(
        &sandbox,
        "p.fa abc.hmm -evalue 1e-6 -outfmt archive -out stored",
    );
    assert_eq!(
        sandbox.output(&format!("blast_formatter -archive stored {fields}")),
        "b\tb\t100\t29\nPF00001\ta\t100\t43\nb\tb\t100\t29\n"
    );
    // The formats that group HSPs by subject have each subject once.
    let xml = search(&sandbox, "p.fa abc.hmm -evalue 1e-6 -outfmt 5");
    assert_eq!(
        ["<Hit>", "<Hsp>"].map(|tag| xml.matches(tag).count()),
        [2, 3]
    );
}

#[test]
fn the_better_of_two_stays_unless_they_are_nested_or_barely_meet() {
    let (sandbox, [a, b, c]) = with_models();
    let tail = letters(4, 30);
    let others = [
        model("part", &a[10..50], ""),
        model("next", &format!("{}{tail}", &a[52..]), ""),
    ];
    sandbox.write("more.hmm", others.concat());
    let (start, end) = c.split_at(60);
    sandbox.write("p.fa", format!(">p\n{a}{tail}\n>nest\n{start}{b}{end}\n"));
    let names = |flags: &str| {
        let flags = format!("-evalue 1e-6 -outfmt '6 qseqid sseqid' {flags}");
        let rows = search(&sandbox, &format!("p.fa abc.hmm more.hmm {flags}"));
        rows.replace('\n', ", ")
    };
    let usual = names("");
    assert!(
        usual.starts_with("p a, p next, nest c, nest b, "),
        "{usual}"
    );
    assert!(names("-domain_overlap 0").starts_with("p a, nest c, nest b, "));
    assert!(names("-domain_overlap 100").starts_with("p a, p part, p next, "));
    // A domain yields to a better one in another shard too.
    sandbox.write("list", "abc.hmm more.hmm");
    sandbox.output("makeprofiledb -in list -out all");
    for target in ["all", "abc.hmm more.hmm"] {
        let whole = format!("p.fa {target} -evalue 1e-6");
        for shard in 1..=2 {
            search(&sandbox, &format!("{whole} -shard {shard}/2 -out s{shard}"));
        }
        let merged = sandbox.output("merge s1 s2 -outfmt 10");
        assert_eq!(merged, search(&sandbox, &format!("{whole} -outfmt 10")));
        assert!(merged.contains("p,next,") && !merged.contains("p,part,"));
    }
    // The filters on single HSPs come first, so a row that fails one displaces nothing.
    sandbox.write("p.fa", format!(">p\n{}\n", &a[5..55]));
    assert_eq!(
        [names(""), names("-scov_hsp_perc 90")],
        ["p a, ", "p part, "]
    );
}

#[test]
fn an_evalue_is_that_of_one_protein_against_all_the_models() {
    let (sandbox, [a, b, _]) = with_models();
    let protein = format!(">p\n{}{}{}\n", letters(5, 50), &a[..30], letters(6, 50));
    sandbox.write("p.fa", &protein);
    sandbox.write("a.hmm", model("a", &a, ""));
    let figures = "-evalue 1e-4 -outfmt '6 evalue bitscore'";
    let alone = numbers(&search(&sandbox, &format!("a.hmm p.fa {figures}")));
    let of_three = numbers(&search(&sandbox, &format!("p.fa abc.hmm {figures}")));
    assert!(
        (of_three[0] / alone[0] - 3.0).abs() < 0.05,
        "{alone:?} {of_three:?}"
    );
    assert_eq!(alone[1..], of_three[1..]);

    let others = sandbox.read("examples/protein_subjects.fa");
    sandbox.write(
        "many.fa",
        format!("{protein}{others}>empty\n>last\n{b}{a}{b}\n"),
    );
    let loose = "abc.hmm -evalue 0.5";
    let rows = search(
        &sandbox,
        &format!("many.fa {loose} -outfmt 6 -num_threads 3"),
    );
    assert!(rows.starts_with(&search(&sandbox, &format!("p.fa {loose} -outfmt 6"))));
    for shard in 1..=2 {
        search(
            &sandbox,
            &format!("many.fa {loose} -shard {shard}/2 -out s{shard}"),
        );
    }
    assert_eq!(
        sandbox.output("merge s1 s2 -outfmt 6").replace('\t', " "),
        rows
    );
}

#[test]
fn dna_has_its_domains_on_both_strands() {
    let sandbox = Sandbox::new();
    sandbox.write("toy.hmm", hmm("MWHCYFKDNEMWQHCY"));
    let gene = "ATGTGGCATTGTTATTTTAAAGATAATGAAATGTGGCAACATTGTTAT";
    let opposite = |base| char::from(b"TGCA"["ACGT".find(base).unwrap()]);
    let reversed: String = gene.chars().rev().map(opposite).collect();
    sandbox.write("d.fa", format!(">d\nG{reversed}CCCCC{gene}\n"));
    let rows = |flags| search(&sandbox, &format!("d.fa toy.hmm {PLACES} {flags}"));
    assert_eq!(rows(""), "d toy 49 2 1 16\nd toy 55 102 1 16\n");
    assert_eq!(rows("-strand plus"), "d toy 55 102 1 16\n");
}

#[test]
fn gathering_thresholds_decide_on_either_side() {
    let (sandbox, [a, ..]) = with_models();
    let (strong, weak, linker) = (&a[..40], &a[..22], letters(7, 60));
    sandbox.write(
        "p.fa",
        format!(
            ">both\n{strong}{linker}{weak}\n>one\n{strong}{linker}{}\n",
            letters(8, 22)
        ),
    );
    let searches = ["a.hmm p.fa", "p.fa a.hmm"];
    sandbox.write("a.hmm", model("a", &a, ""));
    let flags = "-evalue 1e-4 -outfmt '6 bitscore'";
    let bits = numbers(&search(&sandbox, &format!("p.fa a.hmm {flags}")));
    let [high, low, _] = bits[..] else {
        panic!("{bits:?}")
    };
    for (sequence, domain, rows) in [
        (low - 2.0, low - 2.0, 3),
        (low + 2.0, low + 2.0, 2),
        (high + low - 3.0, low - 2.0, 2),
        (high + low - 3.0, low + 2.0, 1),
        (high + low + 30.0, low - 2.0, 0),
    ] {
        sandbox.write(
            "a.hmm",
            model("a", &a, &format!("GA    {sequence} {domain};\n")),
        );
        for sides in searches {
            let found = search(&sandbox, &format!("{sides} -cut_ga -outfmt 6"));
            assert_eq!(found.lines().count(), rows, "{sequence} {domain}\n{found}");
        }
    }
    // However large the database is said to be, the E-value has no say.
    sandbox.write("a.hmm", model("a", &a, "GA    25.0 25.0;\n"));
    sandbox.write("p.fa", format!(">faint\n{linker}{}\n", &a[..14]));
    let flags = "-cut_ga -dbsize 1000000000000000000 -outfmt '6 evalue'";
    let evalues = numbers(&search(&sandbox, &format!("a.hmm p.fa {flags}")));
    assert!(evalues.len() == 1 && evalues[0] > 10.0, "{evalues:?}");
    for sides in ["-in_hmm abc.hmm -subject p.fa", "-query p.fa -db abc.hmm"] {
        let words = "the model a has no line GA";
        sandbox.fails(&format!("blastp {sides} -cut_ga -outfmt 6"), 1, words);
    }
}

#[test]
fn what_cannot_list_domains_is_refused() {
    let (sandbox, _) = with_models();
    sandbox.output("makeprofiledb -in abc.hmm -out abc");
    let cut = sandbox.read("abc.hmm");
    sandbox.write("cut.hmm", &cut[..cut.len() - 3]);
    sandbox.write("bare.hmm", cut.replace("# a comment\n", ""));
    for (arguments, words) in [
        ("cut.hmm", "cut.hmm, line"),
        ("examples/protein_subjects.fa bare.hmm", "if all are HMMs"),
        (
            "abc.hmm examples/protein_subjects.fa",
            "starts with 'HMMER3/'",
        ),
        ("abc.hmm -task blastp-fast", "no target for -task"),
        ("abc.hmm -num_iterations 2", "no target for psiblast"),
        ("abc.hmm -program rpsblast", "no target for rpsblast"),
        ("abc.hmm -outfmt 11", "no target for -outfmt 11"),
        ("abc.hmm -seg yes", "-seg cannot be used"),
        ("abc.hmm -word_size 2", "-word_size has no meaning"),
        ("abc.hmm -range_culling", "leave out -range_culling"),
        ("abc.hmm -domain_overlap 101", "from 0 to 100"),
        ("abc.hmm -cut_ga -evalue 1", "-evalue"),
        ("abc -cut_ga", "-cut_ga does not apply to rpsblast"),
        ("examples/protein_subjects.fa -cut_ga", "-cut_ga needs"),
        (
            "examples/protein_subjects.fa -domain_overlap 9",
            "-domain_overlap needs",
        ),
    ] {
        sandbox.fails(
            &format!("search examples/protein_queries.fa {arguments}"),
            1,
            words,
        );
    }
}

#[test]
fn a_database_is_built_from_alignments_and_models() {
    let (sandbox, [a, b, c]) = with_models();
    let other = |own: &str| format!("{}{}", &own[..20], letters(11, own.len() - 20));
    let (a2, b2) = (other(&a), other(&b));
    sandbox.write(
        "two.sto",
        format!(
            "# STOCKHOLM 1.0\n#=GF ID first\n#=GF AC PF9.1\n#=GF DE Two\n#=GF DE lines\n\
             x {a}..\ny {a}..\nz {a2}kk\n//\n# STOCKHOLM 1.0\nx {b}\ny {b}\nz {b2}\n//\n"
        ),
    );
    sandbox.write("my rows.afa", format!("\u{feff}>x\r\n{c}\r\n"));
    sandbox.write("last.aln", format!("CLUSTAL W\n\nx  {b2}\ny  {b2}\n"));
    sandbox.write("list", "two.sto\nmy rows.afa\nlast.aln abc.hmm\n");
    sandbox.output("makeprofiledb -in list -out all -max_smp_vol 3");
    assert_eq!(
        sandbox.output("blastdbcmd -db all -entry all -outfmt '%a|%l|%t'"),
        "first|60|PF9.1 Two lines\ntwo_2|40|alignment of 3 sequences\nmy_rows|120|one sequence\n\
         last|40|alignment of 2 sequences\na|60|PF00001.7 The first; of three\nb|40|\nc|120|\n"
    );
    assert!(sandbox.path("all.02.rps").exists() && !sandbox.path("all.03.rps").exists());
    assert_eq!(
        sandbox
            .output("blastdbcmd -db all -entry first -outfmt %s")
            .trim(),
        a
    );
    sandbox.output("check all");

    sandbox.write("p.fa", format!(">p\n{c}{b}{a}\n"));
    sandbox.write("list", "two.sto\nmy rows.afa\n");
    sandbox.output("makeprofiledb -in list -out some -index false");
    assert_eq!(
        search(&sandbox, &format!("p.fa some {PLACES}")),
        "p my_rows 1 120 1 120\np two_2 121 160 1 40\np first 161 220 1 60\n"
    );
    for (text, words) in [
        (
            ">x\nMKVL\n>y\nMK\n",
            "bad, line 3: the rows are not aligned",
        ),
        (">x\nACGTACGT\n", "bad, family bad: it looks like DNA"),
        (">x\n----\n", "no column has letters"),
        ("# STOCKHOLM 1.0\nx MKVLW\n", "cut short"),
        (&sandbox.read("abc.hmm").repeat(2), "the id a is used twice"),
    ] {
        sandbox.write("bad", text);
        sandbox.fails("makeprofiledb -in bad -out new", 1, words);
    }
    assert!(!sandbox.path("new.rps").exists());
}
