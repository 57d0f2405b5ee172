"""The commands of each part of the benchmark."""

from __future__ import annotations

from pathlib import Path

from jobs import DATA, RESULTS, Job
from scope import DOMAINS, QUERIES

BLAST_WORKLOADS = {
    "blastp-batch": "blastp -query uniprot500.fa -db uniprot20k",
    "blastp-swissprot": "blastp -query uniprot25.fa -db swissprot",
    "blastp-single": "blastp -query uniprot1.fa -db swissprot",
    "blastx": "blastx -query fly_ests200.fa -db uniprot20k",
    "tblastn": "tblastn -query fly_proteins50.fa -db fly_chr2R",
    "tblastx": "tblastx -query hpylori_42kb.fa -db bacteria",
    "megablast-16s": "blastn -query 16s_5.fa -db 16s",
    "megablast-contigs": "blastn -query saureus_contigs.fa -db bacteria",
    "blastn-ests": "blastn -task blastn -query fly_ests2000.fa -db fly_chr2R",
    "blastn-genomes": "blastn -task blastn -query hpylori_g27.fa -db hpylori_puno",
    "dc-megablast": "blastn -task dc-megablast -query hpylori_g27.fa -db bacteria",
    "blastn-short": "blastn -task blastn-short -query primers100.fa -db human_chrX",
}
DATABASE_WORKLOADS = {
    "makeblastdb-swissprot": "makeblastdb -in swissprot.fa -dbtype prot -out {scratch}/db",
    "makeblastdb-16s": "makeblastdb -in 16s.fa -dbtype nucl -out {scratch}/db",
    "blastdbcmd-swissprot": "blastdbcmd -db swissprot -entry all",
    "blastdbcmd-16s": "blastdbcmd -db 16s -entry all",
}
TABULAR = "-outfmt 6 -num_threads {threads}"
QUIET = "--quiet -p {threads} --tmpdir {scratch}"


def blast(threads: int) -> list[Job]:
    folder = RESULTS / f"blast-{threads}"
    return [
        Job(folder, name, who, f"{command} {TABULAR}{more}", threads)
        for name, command in BLAST_WORKLOADS.items()
        for who, more in (("BLAST+", ""), ("karlin", " -stages"))
    ]


def diamond(threads: int) -> list[Job]:
    ours = f"{BLAST_WORKLOADS['blastp-batch']} {TABULAR}"
    theirs = f"diamond blastp -q uniprot500.fa -d uniprot20k.dmnd -e 10 -k 500 {QUIET}"
    searches = (
        ("blastp", "karlin", ours),
        ("blastp-fast", "karlin", f"{ours} -task blastp-fast"),
        ("default", "DIAMOND", theirs),
        *(
            (mode, "DIAMOND", f"{theirs} --{mode}")
            for mode in ("fast", "very-sensitive", "ultra-sensitive")
        ),
    )
    return [Job(RESULTS / f"diamond-{threads}", *one, threads) for one in searches]


def all_pairs(threads: int) -> list[Job]:
    """The reference comes first. Its rows serve any number of threads."""
    ours = f"blastp -query uniprot20k.fa -db uniprot20k -evalue 0.001 -max_hsps 1 {TABULAR}"
    theirs = f"diamond blastp -q uniprot20k.fa -d uniprot20k.dmnd -e 0.001 -k 500 --max-hsps 1 {QUIET}"
    folder = RESULTS / f"all-pairs-{threads}"
    return [
        Job(RESULTS / "all-pairs", "reference", "karlin", ours, threads),
        Job(folder, "blastp-fast", "karlin", f"{ours} -task blastp-fast", threads),
        Job(folder, "very-sensitive", "DIAMOND", f"{theirs} --very-sensitive", threads),
        Job(folder, "blastp-rapid", "karlin", f"{ours} -task blastp-rapid", threads),
        Job(folder, "default", "DIAMOND", theirs, threads),
    ]


def reads(threads: int) -> list[Job]:
    ours = (
        "blastx -task blastx-rapid -query reads100k.fa -db swissprot"
        f" -evalue 0.001 -max_target_seqs 25 -max_hsps 1 {TABULAR}"
    )
    theirs = f"diamond blastx -q reads100k.fa -d swissprot.dmnd -e 0.001 -k 25 --max-hsps 1 {QUIET}"
    folder = RESULTS / f"reads-{threads}"
    return [
        Job(folder, "blastx-rapid", "karlin", ours, threads),
        Job(folder, "default", "DIAMOND", theirs, threads),
    ]


def sites(threads: int) -> list[Job]:
    """Bowtie's first job builds the index that its second one needs."""
    ours = "-outfmt 6 -num_threads {threads}"
    searches = (
        ("index", "Bowtie", "bowtie-build-s --quiet human_chrX.fa human_chrX"),
        (
            "sites",
            "Bowtie",
            "bowtie-align-s -v 3 -a -f -p {threads} -x human_chrX guides1000.fa",
        ),
        (
            "sites",
            "karlin",
            f"sites -query guides1000.fa -db human_chrX -mismatches 3 {ours}",
        ),
        ("pcr", "ipcress", "ipcress --pretty no v4.ipcress 16s.fa"),
        ("pcr", "karlin", f"pcr -pairs v4.tsv -db 16s {ours}"),
    )
    return [Job(RESULTS / f"sites-{threads}", *one, threads) for one in searches]


def databases() -> list[Job]:
    return [
        Job(RESULTS / "databases", name, who, command, keeps_rows=False)
        for name, command in DATABASE_WORKLOADS.items()
        for who in ("BLAST+", "karlin")
    ]


def tools() -> list[Job]:
    """Each feature on a small input and a large one, with one thread."""
    folder, data, jobs = RESULTS / "tools", DATA / "tools", []

    def add(name: str, ours: str, peer: str = "BLAST+", theirs: str = "") -> None:
        # Each program reads the archive that it wrote.
        for who, command in ((peer, theirs or ours), ("karlin", ours)):
            command = command.replace("{who}", who)
            if who == "karlin" and not command.startswith(("makeblastdb", "blastdb")):
                command += " -num_threads 1"
            jobs.append(Job(folder, name, who, command, data=data, keeps_rows=False))

    for rows, query in (("500", "amplicon.fa"), ("100k", "amplicons.fa")):
        search, archive = f"blastn -query {query} -db genes", f"{rows}.{{who}}.archive"
        for number in (0, 5, 15):
            add(f"format-{number}-{rows}", f"{search} -outfmt {number}")
        add(f"format-11-{rows}", f"{search} -outfmt 11 -out {archive}")
        for number in (0, 6):
            formatter = f"blast_formatter -archive {archive} -outfmt {number}"
            add(f"blast_formatter-{number}-{rows}", formatter)
    for count in ("10", "100k"):
        add(f"entry_batch-{count}", f"blastdbcmd -db named -entry_batch ids{count}")
    for count, file in (("500", "uniprot500.fa"), ("200k", "named.fa")):
        build = f"makeblastdb -in {file} -dbtype prot -out {{scratch}}/db"
        add(f"parse_seqids-{count}", f"{build} -parse_seqids")
    add("dustmasker-42kb", "dustmasker -in hpylori_42kb.fa")
    add("dustmasker-21mb", "dustmasker -in fly_chr2R.fa")
    add("segmasker-25", "segmasker -in uniprot25.fa")
    add("segmasker-20k", "segmasker -in uniprot20k.fa")

    # These are parasail's quickest kernels for each job. The path of the longest pair would take it
    # tens of gigabytes, so there it finds only the score.
    protein, dna = "-o 12 -e 1", "-d -M 2 -X 3 -o 7 -e 2"
    for name, first, second, kernel in (
        ("1-protein", "uniprot1", "uniprot1", f"{protein} -O SAM -a sw_trace_scan_sat"),
        (
            "10k-proteins",
            "uniprot100",
            "uniprot100",
            f"{protein} -O SAM -a sw_trace_scan_sat",
        ),
        ("10kb", "g27_10kb", "puno_10kb", f"{dna} -O SAM -a sw_trace_scan_16"),
        ("100kb", "g27_100kb", "puno_100kb", f"{dna} -a sw_striped_32"),
    ):
        ours = f"align {first}.fa {second}.fa -outfmt '6 std btop'"
        theirs = f"parasail_aligner -x -t 1 {kernel} -q {first}.fa -f {second}.fa -g {{scratch}}/out"
        add(f"align-{name}", ours, "parasail", theirs)
    for count in ("1", "25"):
        ours = f"blastp -task fasta -query uniprot{count}.fa -db uniprot20k -outfmt 6"
        theirs = f"fasta36 -q -T 1 -m 8 uniprot{count}.fa uniprot20k.fa"
        add(f"fasta-{count}", ours, "FASTA", theirs)
    for name, ours, theirs in (
        (
            "dna",
            "-reward 3 -penalty -4 -gapopen 7 -gapextend 2",
            "-r 3 -q 4 -a 7 -b 2 last_dna amplicon.fa",
        ),
        (
            "14-2",
            "-gapopen 14 -gapextend 2",
            "-p BL62 -a 14 -b 2 last_protein uniprot1.fa",
        ),
        (
            "9-1",
            "-gapopen 9 -gapextend 1",
            "-p BL62 -a 9 -b 1 last_protein uniprot1.fa",
        ),
    ):
        add(
            f"stats-{name}",
            f"stats -method importance {ours}",
            "LAST",
            f"lastal {theirs}",
        )
    return jobs


def scope(folder: Path) -> list[Job]:
    """Each of karlin's searches, and then the peer that is most like it."""
    flags = f"-query {QUERIES} -db domains -evalue 10 {TABULAR}"
    blastp, psiblast = f"blastp {flags}", f"psiblast -num_iterations 3 {flags}"
    files = f"{QUERIES} {DOMAINS}"
    hmmer = f"--cpu 0 -E 10 --noali -o /dev/null --tblout /dev/stdout {files}"
    diamond = f"diamond blastp -q {QUERIES} -d domains.dmnd -e 10 -k 500 {QUIET}"
    searches = (
        ("blastp-fast", "karlin", f"{blastp} -task blastp-fast"),
        ("ultra-sensitive", "DIAMOND", f"{diamond} --ultra-sensitive"),
        ("blastp", "karlin", blastp),
        ("blastp", "BLAST+", blastp),
        ("blastp-exact", "karlin", f"{blastp} -task blastp-exact"),
        ("ssearch36", "FASTA", f"ssearch36 -q -T 1 -E 10 -m 8 {files}"),
        ("blastp-hybrid", "karlin", f"{blastp} -task blastp-hybrid"),
        ("blastp-sensitive", "karlin", f"{blastp} -task blastp-sensitive"),
        ("phmmer", "HMMER", f"phmmer {hmmer}"),
        ("psiblast", "karlin", psiblast),
        ("psiblast", "BLAST+", psiblast),
        ("psiblast-sensitive", "karlin", f"{psiblast} -task blastp-sensitive"),
        ("jackhmmer", "HMMER", f"jackhmmer -N 3 {hmmer}"),
    )
    return [Job(folder, *one, data=folder) for one in searches]
