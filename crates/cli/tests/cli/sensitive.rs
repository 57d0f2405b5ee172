//! Sensitive, exact and hybrid searches, and profile HMMs as queries.

use crate::sandbox::Sandbox;

const SEARCH: &str =
    "blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa";
const DOMAIN: &str = "MKWVTFISHCYDNEQRPAGLWHMCEYKF";

/// The text of a model that strongly prefers the letters of `consensus`.
pub fn hmm(consensus: &str) -> String {
    let letters = "ACDEFGHIKLMNPQRSTVWY";
    let costs = |chances: Vec<f64>| -> String {
        chances
            .iter()
            .map(|chance| format!(" {:.5}", -chance.ln()))
            .collect()
    };
    let rest = format!(
        "{}\n{}\n",
        costs(vec![0.05; 20]),
        costs(vec![0.98, 0.01, 0.01, 0.6, 0.4, 0.6, 0.4])
    );
    let heading: String = letters.chars().flat_map(|letter| [' ', letter]).collect();
    let mut text = format!(
        "# a comment\nHMMER3/f [3.1]\nNAME  toy\nLENG  {}\nALPH  amino\nHMM {heading}\n m->m\n{rest}",
        consensus.len()
    );
    for (index, likeliest) in consensus.chars().enumerate() {
        let chances = letters
            .chars()
            .map(|letter| if letter == likeliest { 0.62 } else { 0.02 });
        text += &format!("{}{} - - -\n{rest}", index + 1, costs(chances.collect()));
    }
    text + "//\n"
}

fn sorted_lines(text: String) -> Vec<String> {
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    lines.sort();
    lines
}

#[test]
fn an_exact_search_has_the_optimal_score_of_every_significant_pair() {
    let sandbox = Sandbox::new();
    let fields = "-outfmt '6 qseqid sseqid score'";
    let optimal = sorted_lines(sandbox.output(&format!(
        "align examples/protein_queries.fa examples/protein_subjects.fa {fields}"
    )));
    let rows = |flags| {
        sorted_lines(sandbox.output(&format!(
            "{SEARCH} -comp_based_stats 0 -max_hsps 1 {fields} {flags}"
        )))
    };
    let (exact, traced) = (rows("-task blastp-exact"), rows("-use_sw_tback"));
    assert!(exact.iter().all(|row| optimal.contains(row)));
    assert!(traced.iter().all(|row| exact.contains(row)));
    assert!(traced.len() >= rows("").len() && exact.len() > 10);
}

#[test]
fn sensitive_searches_keep_the_pairs_of_a_plain_one() {
    let sandbox = Sandbox::new();
    let pairs = |flags| {
        sorted_lines(sandbox.output(&format!("{SEARCH} -outfmt '6 qseqid sseqid' {flags}")))
    };
    let sure = pairs("-evalue 1e-8");
    for flags in [
        "-task blastp-exact",
        "-task blastp-hybrid",
        "-sensitive",
        "-use_sw_tback",
    ] {
        let found = pairs(flags);
        assert!(
            !sure.is_empty() && sure.iter().all(|pair| found.contains(pair)),
            "{flags}"
        );
    }
    sandbox.fails(
        &format!("{SEARCH} -task blastp-exact -word_size 2"),
        1,
        "-word_size",
    );
}

#[test]
fn each_copy_of_a_domain_is_found() {
    let sandbox = Sandbox::new();
    let linker = "GSDEKQNSTAPEGKSTDNQAEGPSTKDEAGSNQTPEKDGSATNEQKPSGDTAEKNSQGTPDE";
    sandbox.write("query.fa", format!(">toy\n{DOMAIN}\n"));
    sandbox.write("toy.hmm", hmm(DOMAIN));
    sandbox.write("twice.fa", format!(">twice\n{DOMAIN}{linker}{DOMAIN}\n"));
    for query in [
        "-in_hmm toy.hmm",
        "-query query.fa -task blastp-hybrid",
        "-query query.fa -task blastp-exact",
    ] {
        let rows = sandbox.output(&format!(
            "blastp {query} -subject twice.fa -evalue 1e-6 -outfmt '6 qseqid sstart send'"
        ));
        assert_eq!(
            sorted_lines(rows),
            ["toy\t1\t28", "toy\t91\t118"],
            "{query}"
        );
    }
}

#[test]
fn a_model_is_found_once_across_the_stretches_of_a_long_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("toy.hmm", hmm("MWHCYFKDNEMWQHCY"));
    let gene = "ATGTGGCATTGTTATTTTAAAGATAATGAAATGTGGCAACATTGTTAT";
    let filler = |codons: usize| "GGTTCTCCTGCTACT".repeat(codons / 5);
    sandbox.write(
        "genome.fa",
        format!(">genome\n{}{gene}{}\n", filler(4090), filler(3000)),
    );
    let rows = sandbox.output(
        "tblastn -in_hmm toy.hmm -subject genome.fa -evalue 1e-4 -outfmt '6 sstart send pident'",
    );
    assert_eq!(rows, "12271\t12318\t100.000\n");
}

#[test]
fn a_bad_model_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    let good = hmm("MKW");
    for (text, words) in [
        (good.replace("//\n", ""), "ends inside a model"),
        (good.replace("LENG  3", "LENG  4"), "line 19"),
        (good.replace("amino", "DNA"), "line 5"),
        (good.replacen("0.47804", "x", 1), "line 10"),
        (good.replacen("0.02020", "2.0", 1), "line 9"),
        (">protein\nMKW\n".into(), "HMMER3/"),
    ] {
        sandbox.write("bad.hmm", text);
        sandbox.fails(
            "blastp -in_hmm bad.hmm -subject examples/protein_subjects.fa -outfmt 6",
            1,
            words,
        );
    }
}

#[test]
fn profiles_have_a_lambda_of_one() {
    let sandbox = Sandbox::new();
    let queries = sandbox.read("examples/protein_queries.fa");
    sandbox.write(
        "metn.fa",
        format!(">{}", queries.rsplit("\n>").next().unwrap()),
    );
    sandbox.output(
        "psiblast -query metn.fa -subject examples/protein_subjects.fa -num_iterations 2 -out_pssm metn.pssm",
    );
    sandbox.write("toy.hmm", hmm(&DOMAIN.repeat(4)));
    for source in ["-in_pssm metn.pssm", "-in_hmm toy.hmm"] {
        let text = sandbox.output(&format!("stats {source} -json"));
        let answer: serde_json::Value = serde_json::from_str(&text).unwrap();
        let value = |name: &str| answer["models"][0][name].as_f64().unwrap();
        assert!((0.9..1.1).contains(&value("lambda")), "{text}");
        assert!((0.05..0.7).contains(&value("k")), "{text}");
    }
    sandbox.fails(
        "stats -in_pssm metn.pssm -matrix PAM30",
        1,
        "add -matrix BLOSUM62",
    );
    sandbox.fails("stats -in_pssm toy.hmm", 1, "toy.hmm");
}

#[test]
fn a_model_has_its_accession_in_qacc() {
    let sandbox = Sandbox::new();
    let described = hmm(DOMAIN).replace("LENG", "DESC  A toy\nLENG");
    sandbox.write(
        "toy.hmm",
        described.replace("DESC", "ACC   PF00001.7\nDESC") + &described,
    );
    sandbox.write("s.fa", format!(">s\n{DOMAIN}\n"));
    sandbox.output("blastp -in_hmm toy.hmm -subject s.fa -max_hsps 1 -outfmt archive -out stored");
    assert_eq!(
        sandbox.output("blast_formatter -archive stored -outfmt '6 qaccver qacc qtitle'"),
        "toy\tPF00001\ttoy PF00001.7 A toy\ntoy\ttoy\ttoy A toy\n"
    );
}

/// Seeded random letters of an alphabet.
fn random(seed: u64, alphabet: &str, length: usize) -> String {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut draw = || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        char::from(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()])
    };
    (0..length).map(|_| draw()).collect()
}

/// About the background's share of each amino acid.
const PROTEIN: &str = "AAAARRRNNDDDCQQEEEGGGGHIIILLLLLKKKMFFPPSSSSTTTWYYVVVV";

fn numbers(row: &str) -> Vec<f64> {
    row.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn the_sensitive_task_sets_distant_globins_further_apart_from_chance() {
    let sandbox = Sandbox::new();
    // Human haemoglobin beta, and the leghaemoglobin of the yellow lupin.
    sandbox.write("beta.fa", ">beta\nVHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAFSDGLAHLDNLKGTFATLSELHCDKLHVDPENFRLLGNVLVCVLAHHFGKEFTPPVQAAYQKVVAGVANALAHKYH\n");
    sandbox.write("lupin.fa", ">lupin\nGALTESQAALVKSSWEEFNANIPKHTHRFFILVLEIAPAAKDLFSFLKGTSEVPQNNPELQAHAGKVFKLVYEAAIQLQVTGVVVTDATLKNLGSVHVSKGVADAHFPVVKEAILKTIKEVVGAKWSEELNSAWTIAYDELAIVIKKEMNDAA\n");
    let best = |flags| {
        numbers(&sandbox.output(&format!(
            "blastp -query beta.fa -subject lupin.fa -max_hsps 1 -outfmt '6 evalue length' {flags}"
        )))
    };
    let (usual, sensitive) = (best(""), best("-task blastp-sensitive"));
    assert!(
        sensitive[0] < usual[0] / 10.0 && sensitive[1] > 120.0,
        "{sensitive:?} {usual:?}"
    );
    assert_eq!(best("-sensitive"), sensitive);
}

#[test]
fn biased_and_random_subjects_are_not_significant() {
    let sandbox = Sandbox::new();
    let protein = |seed| {
        let parts = [
            (PROTEIN, 80),
            ("EEKKQRAL", 60),
            (PROTEIN, 30),
            ("LLIVFAG", 25),
            ("QQQQQHP", 30),
        ];
        String::from_iter(
            parts
                .iter()
                .zip(0..)
                .map(|(&(letters, length), part)| random(8 * seed + part, letters, length)),
        )
    };
    let records = |seeds: std::ops::Range<u64>| {
        String::from_iter(seeds.map(|seed| format!(">p{seed}\n{}\n", protein(seed))))
    };
    sandbox.write("queries.fa", records(0..3));
    sandbox.write("subjects.fa", records(3..43));
    let count = |flags| {
        let search = "blastp -query queries.fa -subject subjects.fa -sensitive -max_hsps 1";
        sandbox
            .output(&format!("{search} -evalue 1e-6 -outfmt 6 {flags}"))
            .lines()
            .count()
    };
    assert_eq!(count(""), 0);
    assert!(count("-comp_based_stats 0") > 100);
}

#[test]
fn translated_sensitive_searches_find_both_copies_of_a_gene() {
    let sandbox = Sandbox::new();
    let gene =
        "ATGTGGCATTGTTATTTTAAAGATAATGAAATGTGGCAACATTGTTATCCTGGTCGTATTACTGTTTGGGATCATTGTTATTTT";
    let filler = |seed| random(seed, "ACGT", 600);
    sandbox.write(
        "dna.fa",
        format!(
            ">dna\n{}{gene}{}{gene}{}\n",
            filler(1),
            filler(2),
            filler(3)
        ),
    );
    sandbox.write("protein.fa", ">protein\nMWHCYFKDNEMWQHCYPGRITVWDHCYF\n");
    for (search, fields) in [
        ("blastx -query dna.fa -subject protein.fa", "qstart qend"),
        ("tblastn -query protein.fa -subject dna.fa", "sstart send"),
    ] {
        let rows = sandbox.output(&format!(
            "{search} -sensitive -evalue 1e-5 -outfmt '6 {fields} pident'"
        ));
        assert_eq!(
            sorted_lines(rows),
            ["1285\t1368\t100.000", "601\t684\t100.000"]
        );
    }
}

#[test]
fn a_sensitive_round_starts_again_from_its_checkpoint() {
    let sandbox = Sandbox::new();
    let queries = sandbox.read("examples/protein_queries.fa");
    sandbox.write(
        "metn.fa",
        format!(">{}", queries.rsplit("\n>").next().unwrap()),
    );
    let search = "psiblast -subject examples/protein_subjects.fa -task blastp-sensitive -evalue 1e-10 -max_hsps 1 -outfmt '6 round bitscore'";
    let rounds = sandbox.output(&format!(
        "{search} -query metn.fa -num_iterations 2 -out_pssm metn.pssm"
    ));
    let of_round = |text: &str, round: &str| {
        Vec::from_iter(
            text.lines()
                .filter(|row| row.starts_with(round))
                .map(|row| numbers(row)[1]),
        )
    };
    let (first, second) = (of_round(&rounds, "1"), of_round(&rounds, "2"));
    assert!(
        first.len() > 2 && second[first.len() - 1] > first[first.len() - 1] + 10.0,
        "{rounds}"
    );
    let again = of_round(
        &sandbox.output(&format!("{search} -in_pssm metn.pssm")),
        "1",
    );
    assert_eq!(again.len(), second.len());
    assert!(
        again
            .iter()
            .zip(second)
            .all(|(again, second)| again == &second)
    );
}

#[test]
fn a_model_refuses_other_scores() {
    let sandbox = Sandbox::new();
    sandbox.write("toy.hmm", hmm(DOMAIN));
    for (flags, words) in [
        ("-sensitive -matrix PAM30", "-matrix"),
        ("-task blastp-sensitive -gapopen 10", "-gapopen"),
        ("-sensitive -task blastp-fast", "-task"),
    ] {
        sandbox.fails(&format!("{SEARCH} {flags}"), 1, words);
    }
    sandbox.fails(
        "blastp -in_hmm toy.hmm -subject examples/protein_subjects.fa -gapextend 2",
        1,
        "-gapextend",
    );
    sandbox.fails(
        "search examples/dna_queries.fa examples/dna_subjects.fa -sensitive",
        1,
        "-sensitive",
    );
}

#[test]
fn weak_repeats_of_a_domain_are_significant_together() {
    let sandbox = Sandbox::new();
    sandbox.write("toy.hmm", hmm(DOMAIN));
    let evalues = |copies: u64| {
        let copy = |seed| format!("{}{}", random(seed, "GSDENQT", 40), &DOMAIN[2..9]);
        sandbox.write(
            "s.fa",
            format!(">s\n{}\n", String::from_iter((0..copies).map(copy))),
        );
        numbers(&sandbox.output("blastp -in_hmm toy.hmm -subject s.fa -outfmt '6 evalue'"))
    };
    let (one, five) = (evalues(1), evalues(5));
    assert!(
        five.len() == 5 && five[0] < one[0].powi(3) && five[4] > one[0] / 2.0,
        "{one:?} {five:?}"
    );
}

#[test]
fn a_strict_limit_keeps_the_strongest_hits() {
    let sandbox = Sandbox::new();
    sandbox.write("p.fa", format!(">p\n{}\n", random(1, PROTEIN, 300)));
    sandbox.write("toy.hmm", hmm(&random(1, PROTEIN, 300)));
    for query in ["-query p.fa -sensitive", "-in_hmm toy.hmm"] {
        let search = format!("blastp {query} -subject p.fa -evalue 1e-80 -outfmt '6 pident'");
        assert_eq!(sandbox.output(&search), "100.000\n");
    }
}

#[test]
fn unknown_and_masked_letters_match_nothing_in_any_round() {
    let sandbox = Sandbox::new();
    let (known, hidden) = (random(1, PROTEIN, 80), random(2, PROTEIN, 80));
    sandbox.write(
        "q.fa",
        format!(
            ">q\n{known}{}{}\n",
            hidden.to_lowercase(),
            random(3, "XXXBZ", 80)
        ),
    );
    let runs = String::from_iter(
        "KSQ"
            .chars()
            .map(|one| format!(">{one}\n{}\n", one.to_string().repeat(90))),
    );
    sandbox.write(
        "s.fa",
        format!(">known\n{known}\n>hidden\n{hidden}\n{runs}"),
    );
    let rows = sandbox.output(
        "psiblast -sensitive -query q.fa -subject s.fa -lcase_masking -num_iterations 2 -evalue 1e-3 -outfmt '6 round sseqid'",
    );
    assert!(
        rows.starts_with("1\tknown\n2\tknown\n") && rows.matches('\t').count() == 2,
        "{rows}"
    );
}

#[test]
fn a_split_domain_counts_once_and_each_copy_in_a_long_array_once() {
    let sandbox = Sandbox::new();
    let domain = random(1, PROTEIN, 100);
    sandbox.write("toy.hmm", hmm(&domain));
    let bits = |subject: String| {
        sandbox.write("s.fa", format!(">s\n{subject}\n"));
        numbers(
            &sandbox
                .output("blastp -in_hmm toy.hmm -subject s.fa -evalue 1e-9 -outfmt '6 bitscore'"),
        )
    };
    let whole = bits(domain.clone())[0];
    let split = bits(format!(
        "{}{}{}",
        &domain[..50],
        random(2, PROTEIN, 35),
        &domain[50..]
    ));
    assert!(
        split.len() == 2 && split[0] + split[1] < whole,
        "{split:?} for {whole}"
    );
    let copies = bits(domain.repeat(250));
    assert!(
        copies.len() == 250 && copies[0] - copies[249] < 3.0,
        "{copies:?}"
    );
}
