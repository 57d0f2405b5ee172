//! A sound file of each kind that karlin parses, and the commands that read it.
//!
//! The seeded tests beside this file and the fuzzer in `fuzz/` both damage these.

use std::fs;
use std::path::Path;

pub struct Kind {
    pub name: &'static str,
    pub files: &'static [&'static str],
    /// Arguments are separated by single spaces.
    pub commands: &'static [&'static str],
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "checkpoints",
        files: &["query.pssm"],
        commands: &[
            "psiblast -in_pssm FILE -db p -outfmt 6 -num_threads 1",
            "makeprofiledb -in pssms.txt -out new -num_threads 1",
        ],
    },
    Kind {
        name: "sequences",
        files: &["protein.fa", "reads.fq"],
        commands: &[
            "segmasker -in FILE -force_molecule -parse_seqids -outfmt maskinfo_asn1_text",
            "dustmasker -in FILE -outfmt fasta",
        ],
    },
    Kind {
        name: "protein-database",
        files: &[
            "p.pin", "p.phr", "p.psq", "p.pdb", "p.pos", "p.pot", "p.ptf", "p.pto", "p.pog",
        ],
        commands: &[
            "blastdbcmd -db p -dbtype prot -entry all -outfmt %a,%T,%t,%s",
            "blastdbcmd -db p -dbtype prot -entry P12345,5",
            "blastp -query query.fa -db p -taxids 9606 -no_taxid_expansion -num_threads 1",
            "blastp -query query.fa -db p -negative_seqidlist ids.txt -outfmt 6 -num_threads 1",
        ],
    },
    Kind {
        name: "dna-database",
        files: &[
            "n.nin", "n.nhr", "n.nsq", "n.nsi", "n.nsd", "n.nni", "n.nnd", "n.naa", "n.nab",
            "n.nac",
        ],
        commands: &[
            "blastdbcmd -db n -dbtype nucl -entry one,7 -mask_sequence_with 11",
            "blastn -query dna.fa -db n -db_soft_mask 11 -num_threads 1",
            "check n",
        ],
    },
    Kind {
        name: "profile-database",
        files: &["d.aux", "d.rps", "d.freq", "d.loo"],
        commands: &[
            "rpsblast -query query.fa -db d -num_threads 1",
            "rpsblast -query query.fa -db d -comp_based_stats 0 -outfmt 6 -num_threads 1",
        ],
    },
    Kind {
        name: "domain-counts",
        files: &["c.wcounts", "c.obsr"],
        commands: &["deltablast -query query.fa -db p -rpsdb c -outfmt 6 -num_threads 1"],
    },
    Kind {
        name: "counted-pssms",
        files: &["counted.smp"],
        commands: &[
            "makeprofiledb -in counted.txt -dbtype delta -out new -num_threads 1",
            "makeprofiledb -in counted.txt -dbtype cobalt -out new -num_threads 1",
        ],
    },
    Kind {
        name: "aliases",
        files: &["alias.pal", "ids.bsl"],
        commands: &[
            "blastdbcmd -db alias -dbtype prot -entry all",
            "blastdbcmd -db alias -info",
        ],
    },
    Kind {
        name: "lists",
        files: &["ids.txt", "taxids.txt", "masks.bin", "masks.txt"],
        commands: &[
            "blastdbcmd -db p -dbtype prot -entry_batch ids.txt",
            "makeblastdb -in dna.fa -dbtype nucl -parse_seqids -taxid_map taxids.txt -mask_data masks.bin -out new",
            "makeblastdb -in dna.fa -dbtype nucl -parse_seqids -mask_data masks.txt -out new",
        ],
    },
    Kind {
        name: "counts",
        files: &[
            "counts.ascii",
            "counts.binary",
            "counts.oascii",
            "counts.obinary",
        ],
        commands: &[
            "windowmasker -ustat FILE -in dna.fa -t_thres_pct 99 -num_threads 1",
            "windowmasker -convert -in FILE -sformat obinary -smem 1 -out new -num_threads 1",
        ],
    },
    Kind {
        name: "intervals",
        files: &["intervals.txt"],
        commands: &["convert2blastmask -in FILE -masking_algorithm dust -masking_options none"],
    },
    Kind {
        name: "matrices",
        files: &["matrix.txt"],
        commands: &["matrix -matrix FILE -implied"],
    },
    Kind {
        name: "alignments",
        files: &["family.afa", "family.aln", "family.sto"],
        commands: &[
            "matrix -blosum 95 FILE -pseudocount 1",
            "psiblast -in_msa FILE -db p -outfmt 6 -num_threads 1",
            "makeprofiledb -in FILE -out family -num_threads 1",
        ],
    },
    Kind {
        name: "models",
        files: &["model.hmm"],
        commands: &[
            "blastp -in_hmm FILE -db p -num_threads 1",
            "blastp -query query.fa -subject FILE -evalue 10 -num_threads 1",
            "makeprofiledb -in FILE -out model -num_threads 1",
        ],
    },
    Kind {
        name: "patterns",
        files: &["entry.pat", "bare.pat"],
        commands: &["psiblast -query query.fa -db p -phi_pattern FILE -num_threads 1"],
    },
    Kind {
        name: "archives",
        files: &["archive", "pattern.archive"],
        commands: &[
            "blast_formatter -archive FILE -num_threads 1",
            "blast_formatter -archive FILE -outfmt 3 -num_threads 1",
            "blast_formatter -archive FILE -outfmt 7 -num_threads 1",
            "blast_formatter -archive FILE -outfmt 15 -num_threads 1",
        ],
    },
    Kind {
        name: "ncbi-archives",
        files: &["blastp.asn", "tblastx.asn", "rpsblast.asn"],
        commands: &[
            "blast_formatter -archive FILE -num_threads 1",
            "blast_formatter -archive FILE -outfmt 11 -num_threads 1",
        ],
    },
    Kind {
        name: "strategies",
        files: &["strategy.asn"],
        commands: &["blastn -import_search_strategy FILE -outfmt 6 -num_threads 1"],
    },
];

const FIRST: &str = "MKTAYIAKQRQISFVKSHFSRQQQQQQQQQQPQQLEERLGLIEVWCDNAPILSRVGDGT";
const SECOND: &str = "MRTAWIAKERQLSFVKAHFSRQ---QQQQQQPQQLEDRLGMIEVWCENAPVLSKVGDGS";
const BASES: &str =
    "GCTAGTCAAAAAAAAGTCGATCGGATTACAGCTNNRAGCTAGCATCGACTGACCGTAGGCTTAACGCATGCAGTCCGATAGC";

const BUILDS: &[&str] = &[
    "dustmasker -in dna.fa -parse_seqids -outfmt maskinfo_asn1_bin -out masks.bin",
    "dustmasker -in dna.fa -parse_seqids -outfmt maskinfo_asn1_text -out masks.txt",
    "dustmasker -in dna.fa -out intervals.txt",
    "windowmasker -mk_counts -in dna.fa -unit 4 -t_low 1 -out counts.ascii",
    "windowmasker -convert -in counts.ascii -sformat binary -out counts.binary",
    "windowmasker -convert -in counts.ascii -sformat oascii -out counts.oascii",
    "windowmasker -convert -in counts.ascii -sformat obinary -out counts.obinary",
    "makeblastdb -in protein.fa -dbtype prot -parse_seqids -taxid 9606 -out p",
    "makeblastdb -in dna.fa -dbtype nucl -parse_seqids -blastdb_version 4 -mask_data masks.bin -out n",
    "blastdb_aliastool -seqid_file_in ids.txt -seqid_file_out ids.bsl",
    "blastp -query query.fa -db p -outfmt archive -out archive",
    "psiblast -query query.fa -db p -phi_pattern bare.pat -outfmt archive -out pattern.archive",
    "blastp -query query.fa -db p -seg yes -outfmt 11 -out blastp.asn",
    "tblastx -query dna.fa -subject dna.fa -max_hsps 1 -outfmt 11 -out tblastx.asn",
    "blastn -query dna.fa -subject dna.fa -export_search_strategy strategy.asn -out rows",
    "psiblast -query query.fa -db p -num_iterations 2 -out_pssm query.pssm -out rounds",
    "makeprofiledb -in pssms.txt -out d",
    "makeprofiledb -in counted.txt -dbtype delta -out c",
    "rpsblast -query query.fa -db d -outfmt 11 -out rpsblast.asn",
];

/// A PSSM of the start of the query, with the counts and the blocks that CDD's have.
fn counted() -> String {
    let letters = &FIRST[..20];
    let share = |own: char| {
        "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
            .chars()
            .map(move |letter| match letter {
                _ if letter == own => "{62,10,-2}",
                '-' | 'B' | 'X' | 'Z' | 'U' | '*' | 'O' | 'J' => "{0,10,0}",
                _ => "{2,10,-2}",
            })
    };
    let shares = Vec::from_iter(letters.chars().flat_map(share)).join(",");
    let observations = [["{9,10,0}"; 10], ["{7,10,0}"; 10]].concat().join(",");
    format!(
        "PssmWithParameters ::= {{ pssm {{ numRows 28, numColumns 20,\n\
         query seq {{ id {{ local str \"c\" }}, descr {{ title \"c, counted\" }},\n\
         inst {{ repr raw, mol aa, length 20, seq-data ncbieaa \"{letters}\" }} }},\n\
         intermediateData {{ weightedResFreqsPerPos {{ {shares} }},\nfreqRatios {{ {shares} }},\n\
         numIndeptObsr {{ {observations} }} }} }},\n\
         params {{ constraints {{ nblocks 1, blocks {{ {{ start 2, stop 9 }} }} }} }} }}\n"
    )
}

/// A profile HMM of three positions.
fn model() -> String {
    let costs = |likely: usize| {
        (0..20).map(move |letter| {
            if letter == likely {
                " 0.47804"
            } else {
                " 3.91202"
            }
        })
    };
    let rest = format!(
        "{}\n0.02020 4.60517 4.60517 0.51083 0.91629 0.51083 0.91629\n",
        " 2.99573".repeat(20)
    );
    let node = |node: usize| format!("{node}{} - - -\n{rest}", costs(node).collect::<String>());
    let head = "HMMER3/f [3.1]\nNAME  toy\nLENG  3\nALPH  amino\nHMM A C D E F G H I K L M N P Q R S T V W Y";
    format!(
        "{head}\n m->m\n{rest}{}//\n",
        (1..=3).map(node).collect::<String>()
    )
}

/// Fills a folder with the samples; `run` must run karlin in that folder.
pub fn lay_out(folder: &Path, run: impl Fn(&str)) {
    let texts = [
        ("query.fa", format!(">q\n{FIRST}\n")),
        ("protein.fa", format!(">gi|5|sp|P12345.2|A_B one\x01pdb|1ABC|A same\n{FIRST}\n>gnl|lab|two\n{SECOND}\n")),
        ("dna.fa", format!(">one first\n{BASES}\n>gi|7|gb|U12345.1| second\n{}\n", &BASES[9..])),
        ("reads.fq", "@a 1\nACGTAC\ngtNN\n+\nIIIIII\n@III\n@b\nAC\n+b\n>I\n".into()),
        ("model.hmm", model()),
        ("entry.pat", "ID   TOY; PATTERN.\nPA   <x(0,1)-F-[VI]-K-x(1,19)-\nPA   {P}-Q(2)-x(3,9)-[E>].\n//\n".into()),
        ("bare.pat", "Q-x(0,2)-[LP]\n".into()),
        ("pssms.txt", "query.pssm\n".into()),
        ("counted.smp", counted()),
        ("counted.txt", "counted.smp\n".into()),
        ("ids.txt", "P12345\n".into()),
        ("taxids.txt", "one 9606\nU12345.1\t562\n".into()),
        ("alias.pal", "TITLE t\nDBLIST p \"p\"\nSEQIDLIST ids.bsl\nNSEQ 1\nLENGTH 59\nFIRST_OID 1\nLAST_OID 2\n".into()),
        ("matrix.txt", "# m\n A C G T\nA 4 -4 -2 -4\nC -4 4 -4 -2\nG -2 -4 4 -4\nT -4 -2 -4 4\n".into()),
        ("family.afa", format!(">a\n{FIRST}\n>b\n{SECOND}\n>c\n{}\n", FIRST.chars().rev().collect::<String>())),
        ("family.aln", format!("CLUSTAL W\n\na {FIRST}\nb {SECOND}\n  * :\n\na AAAACCCCDDDDEEEEFFFFGGGGHHHHIIIIKKKKLLLL\nb AAASCCCVDDDNEEEQFFFYGGGAHHHYIIIVKKKRLLLM\n")),
        ("family.sto", format!("# STOCKHOLM 1.0\n#=GF ID f\na {FIRST}\nb {SECOND}\n//\n")),
    ];
    for (name, text) in texts {
        fs::write(folder.join(name), text).unwrap();
    }
    BUILDS.iter().for_each(|command| run(command));
    // Without checksums, as from BLAST+, damage gets as far as the parsers.
    for name in ["p.pin", "n.nin", "d.pin", "c.pin"] {
        let index = fs::read(folder.join(name)).unwrap();
        let table = index.windows(7).position(|bytes| bytes == b"karlin\0");
        fs::write(folder.join(name), &index[..table.unwrap()]).unwrap();
    }
}

/// Saves a sample. An archive's lines get fitting checksums, again so that damage gets past them.
pub fn save(folder: &Path, file: &str, bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    let lines = bytes.split_mut(|&byte| byte == b'\n');
    for line in lines.filter(|line| file.ends_with("archive") && line.get(8) == Some(&b' ')) {
        let sum = format!("{:08x}", crc32fast::hash(&line[9..]));
        line[..8].copy_from_slice(sum.as_bytes());
    }
    fs::write(folder.join(file), bytes).unwrap();
}
