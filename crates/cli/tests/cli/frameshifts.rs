//! `-frameshift`, on DNA that has lost and gained bases.

use crate::sandbox::Sandbox;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule};
use karlin_stats::Frequencies;
use karlin_stats::random::{Letters, Random};

const PROTEIN: &str = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEWMHSLAKWKRQTLGQHDFSAGEGLYTHMKAL";

fn reversed(bases: &str) -> String {
    Molecule::Dna.decode(&reverse_complement(&Molecule::Dna.encode(bases)))
}

fn translated(bases: &str) -> String {
    let (code, bases) = (GeneticCode::new(1).unwrap(), Molecule::Dna.encode(bases));
    Molecule::Protein.decode(&code.translate(&bases, Frame::Translated(1)))
}

/// `p.fa` has the protein. `gene.fa` has its gene after two bases, on either strand, with a base too
/// many after the 40th codon, and without the last G of the 69th, which is W.
fn with_broken_gene() -> Sandbox {
    let codons =
        Vec::from_iter((0..64_u8).map(|n| Molecule::Dna.decode(&[n >> 4, n >> 2 & 3, n & 3])));
    let codon = |letter: char| {
        codons
            .iter()
            .find(|codon| translated(codon).starts_with(letter))
    };
    let gene = String::from_iter(PROTEIN.chars().filter_map(codon).map(String::as_str));
    let gene = format!("CC{}C{}{}", &gene[..120], &gene[120..206], &gene[207..]);
    let sandbox = Sandbox::new();
    sandbox.write("p.fa", format!(">p\n{PROTEIN}\n"));
    sandbox.write(
        "gene.fa",
        format!(">plus\n{gene}\n>minus\n{}\n", reversed(&gene)),
    );
    sandbox
}

/// The example's genes with a base lost or gained in about every 40, in `noisy.fa`.
fn with_noisy_reads() -> (Sandbox, Vec<String>) {
    let (sandbox, mut random) = (Sandbox::new(), Random::new(1, 0));
    let mut reads = Vec::new();
    for record in sandbox.read("examples/dna_queries.fa").split('>').skip(1) {
        let bases = record.lines().skip(1).flat_map(str::chars);
        let copies = |base| vec![base; [0, 2].get(random.below(80)).copied().unwrap_or(1)];
        reads.push(String::from_iter(bases.flat_map(copies)));
    }
    reads.extend(reads.clone().iter().map(|read| reversed(read)));
    let records = (reads.iter().enumerate()).map(|(index, read)| format!(">{index}\n{read}\n"));
    sandbox.write("noisy.fa", String::from_iter(records));
    (sandbox, reads)
}

const BLASTX: &str =
    "blastx -query noisy.fa -subject examples/protein_subjects.fa -frameshift 15 -evalue 1e-3";
const TBLASTN: &str =
    "tblastn -query examples/protein_subjects.fa -subject noisy.fa -frameshift 15 -evalue 1e-3";

#[test]
fn one_alignment_runs_through_a_broken_gene() {
    let sandbox = with_broken_gene();
    let flags = "-frameshift 15 -evalue 1e-9 -comp_based_stats 0";
    let fields = "-outfmt '6 qstart qend sstart send frames length gaps pident btop'";
    assert_eq!(
        sandbox.output(&format!(
            "blastx -query gene.fa -subject p.fa {flags} {fields}"
        )),
        "3\t299\t1\t99\t3/0\t99\t0\t98.990\t40\\-28/-MW30\n297\t1\t1\t99\t-3/0\t99\t0\t98.990\t40\\-28/-MW30\n"
    );
    assert_eq!(
        sandbox.output(&format!(
            "tblastn -query p.fa -subject gene.fa {flags} {fields}"
        )),
        "1\t99\t297\t1\t0/-3\t99\t0\t98.990\t40-\\28-/WM30\n1\t99\t3\t299\t0/3\t99\t0\t98.990\t40-\\28-/WM30\n"
    );
    let text = sandbox.output(&format!("blastx -query gene.fa -subject p.fa {flags}"));
    for part in [
        "Query  3    MKT",
        "SRV\\GDG",
        "VKV  180\n",
        "Query  181  K",
        "VKV  120\n",
        "KAL  1\n",
        "Frameshift penalty: 15",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let bed = sandbox.output(&format!(
        "blastx -query gene.fa -subject p.fa {flags} -outfmt bed"
    ));
    assert_eq!(bed, "plus\t2\t299\tp\t989\t+\nminus\t0\t297\tp\t989\t-\n");
}

#[test]
fn each_row_spells_the_bases_between_its_ends() {
    let (sandbox, reads) = with_noisy_reads();
    for (search, fields) in [
        (BLASTX, "qseqid qstart qend qseq"),
        (
            &format!("{BLASTX} -task blastx-fast -query_loc 102-1500"),
            "qseqid qstart qend qseq",
        ),
        (
            &format!("{BLASTX} -task blastx-rapid"),
            "qseqid qstart qend qseq",
        ),
        (TBLASTN, "sseqid sstart send sseq"),
        (
            &format!("{TBLASTN} -subject_loc 101-1500"),
            "sseqid sstart send sseq",
        ),
    ] {
        let rows = sandbox.output(&format!("{search} -outfmt '6 {fields}'"));
        assert!(rows.lines().count() > 20 && rows.matches(['/', '\\']).count() > 200);
        for row in rows.lines() {
            let cells = Vec::from_iter(row.split('\t'));
            let [read, start, end] = [0, 1, 2].map(|index| cells[index].parse::<usize>().unwrap());
            let bases = match start < end {
                true => reads[read][start - 1..end].into(),
                false => reversed(&reads[read][end - 1..start]),
            };
            let (mut next, mut codons) = (0, String::new());
            for letter in cells[3].chars().filter(|&letter| letter != '-') {
                match letter {
                    '\\' => next += 1,
                    '/' => next -= 1,
                    _ => (codons, next) = (codons + &bases[next..next + 3], next + 3),
                }
            }
            assert_eq!(next, bases.len(), "{row}");
            assert_eq!(translated(&codons), cells[3].replace(['-', '/', '\\'], ""));
        }
    }
}

#[test]
fn archives_shards_and_threads_give_the_same_report() {
    let (sandbox, _) = with_noisy_reads();
    for search in [BLASTX, TBLASTN] {
        sandbox.output(&format!(
            "{search} -outfmt archive -out all -plot dots.svg -num_threads 2"
        ));
        for shard in 1..=2 {
            sandbox.output(&format!("{search} -shard {shard}/2 -out part{shard}"));
        }
        for format in ["0", "5", "'6 std btop qcovs'"] {
            let direct = sandbox.output(&format!("{search} -outfmt {format} -num_threads 1"));
            for stored in ["blast_formatter -archive all", "merge part1 part2"] {
                assert!(direct == sandbox.output(&format!("{stored} -outfmt {format}")));
            }
        }
        sandbox.fails("blast_formatter -archive all -outfmt 3", 1, "-frameshift");
    }
}

#[test]
fn filters_see_one_alignment_whatever_frame_it_starts_in() {
    let (sandbox, _) = with_noisy_reads();
    let rows = |flags: &str| sandbox.output(&format!("{BLASTX} {flags} -outfmt '6 qseqid pident'"));
    for flags in ["-culling_limit 1", "-range_culling -max_target_seqs 1"] {
        assert_eq!(rows(flags).lines().count(), 6, "{flags}");
    }
    let is_close = |row: &&str| row[2..].trim().parse::<f64>().unwrap() >= 45.0;
    let close = String::from_iter(rows("").split_inclusive('\n').filter(is_close));
    assert!(close.lines().count() > 6);
    assert_eq!(rows("-perc_identity 45"), close);
}

/// Random sequences should have about as many chance hits as the E-value says, and no more.
#[test]
fn evalues_hold_on_random_sequences() {
    let (sandbox, mut random) = (Sandbox::new(), Random::new(1, 0));
    for (file, molecule, count, length) in [
        ("q.fa", Molecule::Dna, 100, 1200),
        ("s.fa", Molecule::Protein, 100, 400),
    ] {
        let letters = Letters::new(&Frequencies::standard(molecule));
        let record = |_| {
            format!(
                ">r\n{}\n",
                molecule.decode(&letters.sequence(&mut random, length))
            )
        };
        sandbox.write(file, String::from_iter((0..count).map(record)));
    }
    let rows = sandbox
        .output("blastx -query q.fa -subject s.fa -frameshift 15 -evalue 1 -outfmt '6 evalue'");
    let below = |limit| {
        rows.lines()
            .filter(|row| row.parse::<f64>().unwrap() <= limit)
            .count()
    };
    assert!((25..=120).contains(&below(1.0)), "{}", below(1.0));
    assert!(below(0.1) <= 16, "{}", below(0.1));
}

#[test]
fn what_cannot_go_with_frameshifts_is_refused() {
    let sandbox = with_broken_gene();
    for (flags, words) in [
        ("0", "-frameshift 0"),
        ("2", "so cheap"),
        ("15 -ungapped -comp_based_stats 0", "-ungapped"),
        ("15 -use_sw_tback", "-use_sw_tback"),
        ("15 -sum_stats true", "-sum_stats"),
        ("15 -max_intron_length 100", "-max_intron_length"),
        ("15 -xdrop_gap_final 200", "-xdrop_gap_final"),
        ("15 -outfmt 1", "cannot show"),
        ("15 -outfmt msa", "cannot show"),
    ] {
        sandbox.fails(
            &format!("tblastn -query p.fa -subject gene.fa -frameshift {flags}"),
            1,
            words,
        );
    }
    sandbox.fails(
        "blastp -query p.fa -subject p.fa -frameshift 15",
        1,
        "does not apply",
    );
}
