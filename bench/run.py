#!/usr/bin/env python3
"""Set karlin beside its peers on real data, and print tables of time, memory and agreement.

The first run fetches the peers and the data from Debian's packages. Run it on a quiet machine.
"""

from __future__ import annotations

import argparse
import gzip
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import structure
from rows import MEASURES, SIGNIFICANT, agreement, read_rows

HERE = Path(__file__).resolve().parent
HOME = Path(
    os.environ.get("KARLIN_BENCH", Path.home() / ".cache/karlin-bench")
).resolve()
DATA, PEERS, RUNS = HOME / "data", HOME / "bin", HOME / "runs"

WORKLOADS = {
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

SCOPE_SEARCHES = (
    ("BLAST+", "blastp"),
    ("BLAST+", "psiblast -num_iterations 3"),
    ("karlin", "blastp"),
    ("karlin", "blastp -task blastp-fast"),
    ("karlin", "blastp -task blastp-exact"),
    ("karlin", "blastp -task blastp-hybrid"),
    ("karlin", "psiblast -num_iterations 3"),
    ("karlin", "psiblast -num_iterations 3 -task blastp-hybrid"),
)


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: Path


def run(program: Path, arguments: list[str], name: str) -> Run:
    """Time a whole process, with its standard output going to a file."""
    output = RUNS / f"{name}.tsv"
    with output.open("wb") as sink:
        start = time.perf_counter()
        process = subprocess.Popen([program, *arguments], cwd=DATA, stdout=sink)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"failed: {program} {shlex.join(arguments)}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def search(who: str, command: str, karlin: Path, threads: int) -> Run:
    arguments = [*shlex.split(command), "-outfmt", "6", "-num_threads", str(threads)]
    if who == "karlin":
        return run(karlin, arguments, who)
    return run(PEERS / arguments[0], arguments[1:], who)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))


def compare_with_blast(names: list[str], karlin: Path, threads: int) -> None:
    print_header(
        "workload",
        "speed",
        "BLAST+ s",
        "karlin s",
        "BLAST+ MB",
        "karlin MB",
        *MEASURES,
        "extra",
    )
    for name in names:
        theirs, ours = (
            search(who, WORKLOADS[name], karlin, threads)
            for who in ("BLAST+", "karlin")
        )
        shares = agreement(read_rows(theirs.output), read_rows(ours.output))
        print_row(
            name,
            f"{theirs.seconds / ours.seconds:.1f}x",
            *(f"{one.seconds:.2f}" for one in (theirs, ours)),
            *(f"{one.megabytes:.0f}" for one in (theirs, ours)),
            *(f"{share:.2%}" for share in shares.values()),
        )


def compare_with_diamond(karlin: Path, threads: int) -> None:
    """Each is judged by the significant pairs that either finds."""
    ours = search("karlin", WORKLOADS["blastp-batch"], karlin, threads)
    runs = {"karlin": ours}
    common = [
        "blastp",
        "--quiet",
        "-q",
        "uniprot500.fa",
        "-d",
        "uniprot20k.dmnd",
        "-e",
        "10",
        "-k",
        "500",
    ]
    for mode in ("--fast", "--very-sensitive", "--ultra-sensitive"):
        name = f"diamond {mode}"
        runs[name] = run(PEERS / "diamond", [*common, mode, "-p", str(threads)], name)
    tables = {name: read_rows(one.output) for name, one in runs.items()}
    wanted = {
        row.pair
        for table in tables.values()
        for row in table
        if row.evalue <= SIGNIFICANT
    }
    print_header("blastp-batch", "s", "MB", "pairs found")
    for name, one in runs.items():
        found = len(wanted & {row.pair for row in tables[name]}) / len(wanted)
        print_row(name, f"{one.seconds:.2f}", f"{one.megabytes:.0f}", f"{found:.2%}")


def judge_by_structure(scope: Path, karlin: Path, threads: int) -> None:
    """Search all domains with every tenth."""
    with (gzip.open if scope.suffix == ".gz" else open)(scope, "rt") as file:
        entries = [
            entry.partition("\n") for entry in ("\n" + file.read()).split("\n>")[1:]
        ]
    records = [
        f">{title}\n{letters.upper().strip()}\n" for title, _, letters in entries
    ]
    domains, queries = RUNS / "domains.fa", RUNS / "queries.fa"
    domains.write_text("".join(records))
    queries.write_text("".join(records[::10]))
    run(PEERS / "makeblastdb", ["-in", str(domains), "-dbtype", "prot"], "makeblastdb")
    labels = structure.superfamilies(queries), structure.superfamilies(domains)
    print_header(
        "search", "s", "coverage@0.01", "coverage@1", "errors@E0.01", "errors@E1"
    )
    for who, command in SCOPE_SEARCHES:
        files = shlex.join(["-query", str(queries), "-db", str(domains)])
        result = search(who, f"{command} {files}", karlin, threads)
        points = structure.curve(result.output, *labels)
        print_row(
            f"{who} `{command}`",
            f"{result.seconds:.1f}",
            *(
                f"{max(p.coverage for p in points if p.errors <= most):.3f}"
                for most in (0.01, 1)
            ),
            *(
                f"{max(p.errors for p in points if p.evalue <= most):.3f}"
                for most in (0.01, 1)
            ),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=[""], help="workloads, or the start of their names"
    )
    parser.add_argument(
        "--karlin", type=Path, default=HERE.parent / "target/release/karlin"
    )
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--diamond", action="store_true", help="also compare with DIAMOND"
    )
    parser.add_argument(
        "--scope",
        type=Path,
        metavar="FASTA",
        help="also judge by ASTRAL's SCOPe domains",
    )
    options = parser.parse_args()
    names = [name for name in WORKLOADS if name.startswith(tuple(options.names))]
    karlin = options.karlin.resolve()
    if not names:
        parser.error(f"the workloads are {', '.join(WORKLOADS)}")
    if not karlin.is_file():
        parser.error(f"{karlin} is missing: run cargo build --release")
    subprocess.run([HERE / "prepare.sh"], check=True)
    RUNS.mkdir(exist_ok=True)
    compare_with_blast(names, karlin, options.threads)
    if options.diamond:
        compare_with_diamond(karlin, options.threads)
    if options.scope:
        judge_by_structure(options.scope, karlin, options.threads)


if __name__ == "__main__":
    main()
