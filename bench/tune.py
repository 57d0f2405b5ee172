#!/usr/bin/env python3
"""Move each number of crates/search/src/tuning.rs in turn, and print what that costs or gains.

usage: bench/tune.py [--karlin FILE] [--repeats N] [NAME...]

Each number is halved and then doubled, on a search that it acts on. The table gives the CPU time
against that of the default, and the significant rows that are lost and gained. A NAME may hold *.
Without --karlin, this builds a program that lets the environment move the numbers. Run
bench/prepare.sh first, and use a quiet machine.
"""

from __future__ import annotations

import argparse
import os
import re
import resource
import shlex
import subprocess
import tempfile
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from jobs import DATA, HERE
from rows import SIGNIFICANT, Row, by_pair, read_rows

ROOT = HERE.parent
BLASTP = "blastp -query uniprot25.fa -db uniprot20k"
# The first pattern that a number's name matches gives its search.
SEARCHES = {
    "*UNGAPPED*": "tblastx -query hpylori_42kb.fa -db hpylori_puno",
    "UNADJUSTED*": f"{BLASTP} -comp_based_stats 0",
    "SLACK_PER_ENTROPY": f"{BLASTP} -matrix PAM30",
    "OTHER_MATRIX*": f"{BLASTP} -matrix BLOSUM80",
    "INDEXED*": f"{BLASTP} -task blastp-fast -threshold 30",
    "PEPTIDE*": "blastp -query uniprot25.fa -db scope40 -query_loc 1-20 -task blastp-short",
    "ONE_HIT_EVALUE": "blastp -query uniprot25.fa -db scope40 -query_loc 1-20 -task blastp-short",
    "WINDOW_SLACK*": "blastp -query uniprot25.fa -db scope40 -evalue 100",
    "BAND_*": "blastn -query 16s_5.fa -db 16s",
    "DNA*": "blastn -task blastn -query fly_ests200.fa -db fly_chr2R",
    "FASTA*": "blastp -query uniprot25.fa -db scope40 -task fasta",
    "SENSITIVE*": "psiblast -query uniprot25.fa -db scope40 -sensitive -num_iterations 2",
    "RAPID_TRANSLATED*": "blastx -query fly_ests2000.fa -db uniprot20k -task blastx-rapid",
    "RAPID*": "blastp -query uniprot500.fa -db uniprot20k -task blastp-rapid",
    "HYBRID*": "blastp -query uniprot25.fa -db scope40 -sensitive",
    "*": BLASTP,
}


def numbers() -> dict[str, float]:
    source = (ROOT / "crates/search/src/tuning.rs").read_text()
    found = re.findall(
        r"^    ([A-Z_]+) = (-?[\d.]+)(?: / ([\d.]+))?;$", source, re.MULTILINE
    )
    return {name: float(top) / float(bottom or 1) for name, top, bottom in found}


def build() -> Path:
    target = ROOT / "target/tunable"
    flags = ["--features", "karlin-search/tunable", "--target-dir", str(target)]
    subprocess.run(["cargo", "build", "--release", *flags], cwd=ROOT, check=True)
    return target / "release/karlin"


@cache
def run(
    karlin: Path, search: str, repeats: int, change: tuple[str, float] | None
) -> tuple[float, list[Row]]:
    """The least CPU time of some runs, and the rows."""
    moved = {f"KARLIN_TUNE_{change[0]}": str(change[1])} if change else {}
    command = [str(karlin), *shlex.split(search), "-outfmt", "6", "-num_threads", "1"]
    times = []
    with tempfile.NamedTemporaryFile() as table:
        for _ in range(repeats):
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(
                [*command, "-out", table.name],
                cwd=DATA,
                env=os.environ | moved,
                check=True,
            )
            times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
        return min(times), read_rows(Path(table.name))


def missing(wanted: list[Row], found: list[Row]) -> int:
    """The significant rows for which there is none on that region with 95% of the score."""
    pairs = by_pair(found)
    return sum(
        not any(
            other.overlaps(row) and other.bits >= 0.95 * row.bits
            for other in pairs.get(row.pair, [])
        )
        for row in wanted
        if row.evalue <= SIGNIFICANT
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--karlin", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    karlin = (options.karlin or build()).resolve()
    print("| number | default | moved to | time | rows | significant lost | gained |")
    print("|---|---|---|---|---|---|---|")
    for name, default in numbers().items():
        if not any(fnmatchcase(name, pattern) for pattern in options.names):
            continue
        search = next(SEARCHES[key] for key in SEARCHES if fnmatchcase(name, key))
        seconds, usual = run(karlin, search, options.repeats, None)
        for value in (default / 2, default * 2):
            time, rows = run(karlin, search, options.repeats, (name, value))
            print(
                f"| {name} | {default:.3g} | {value:.3g} | {time / seconds - 1:+.0%} |"
                f" {len(rows) - len(usual):+} | {missing(usual, rows)} | {missing(rows, usual)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
