"""The commands of each part of the benchmark."""

from __future__ import annotations

from pathlib import Path

from jobs import RESULTS, Job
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
    ]


def reads(threads: int) -> list[Job]:
    ours = (
        "blastx -task blastx-fast -query reads100k.fa -db swissprot"
        f" -evalue 0.001 -max_target_seqs 25 -max_hsps 1 {TABULAR}"
    )
    theirs = f"diamond blastx -q reads100k.fa -d swissprot.dmnd -e 0.001 -k 25 --max-hsps 1 {QUIET}"
    folder = RESULTS / f"reads-{threads}"
    return [
        Job(folder, "blastx-fast", "karlin", ours, threads),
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
        ("phmmer", "HMMER", f"phmmer {hmmer}"),
        ("psiblast", "karlin", psiblast),
        ("psiblast", "BLAST+", psiblast),
        ("psiblast-hybrid", "karlin", f"{psiblast} -task blastp-hybrid"),
        ("jackhmmer", "HMMER", f"jackhmmer -N 3 {hmmer}"),
    )
    return [Job(folder, *one, data=folder) for one in searches]
