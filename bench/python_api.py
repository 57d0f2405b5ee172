#!/usr/bin/env python3
"""Set the Python package beside the command, and print a Markdown table of their times.

usage: bench/python_api.py KARLIN [--threads N] [--scale SHARE]

KARLIN is the command, such as target/release/karlin. This Python needs pandas, and karlin from the
same commit. The data are those of bench/prepare.sh. --scale 0.1 runs a tenth of each job.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import karlin
import pandas  # noqa: F401  A notebook has loaded it before it searches.

HOME = Path(os.environ.get("KARLIN_BENCH", Path.home() / ".cache/karlin-bench"))
SINGLE_SEARCHES = 1000
ROWS = 1_000_000
USUAL_FIELDS = " ".join(karlin.Hit._fields)


def records(name: str) -> list[str]:
    text = "\n" + (HOME / "data" / name).read_text()
    return [f">{record}\n" for record in text.split("\n>")[1:]]


def timed(work: Callable[[], int]) -> tuple[int, float, float]:
    """The rows that `work` counts, its seconds, and its seconds of processor time."""
    start, before = time.perf_counter(), sum(os.times()[:4])
    return work(), time.perf_counter() - start, sum(os.times()[:4]) - before


class Search:
    """One program and one database, through either interface."""

    def __init__(self, options: Any, program: str, database: str) -> None:
        path = HOME / "data" / database
        self.flags = {"program": program, "num_threads": options.threads}
        self.database = karlin.Database(path, program=program)
        self.words = [options.karlin, program, "-db", path]
        self.words += ["-num_threads", str(options.threads)]

    def command(self, queries: str, fields: str = "std") -> int:
        words = [*self.words, "-outfmt", f"6 {fields}"]
        with tempfile.TemporaryFile() as out:
            subprocess.run(words, input=queries.encode(), stdout=out, check=True)
            out.seek(0)
            return sum(
                block.count(b"\n") for block in iter(lambda: out.read(1 << 20), b"")
            )

    def hits(self, queries: str, fields: str = USUAL_FIELDS) -> karlin.Hits:
        return self.database.search(queries, fields=fields, **self.flags)


def compare(name: str, python: Callable[[], int], command: Callable[[], int]) -> None:
    (rows, seconds, cpu), (their_rows, theirs, their_cpu) = (
        timed(python),
        timed(command),
    )
    if rows != their_rows:
        raise SystemExit(f"{name}: {rows} rows in Python, {their_rows} by the command")
    cells = [name, f"{rows:,}", f"{seconds:.2f}", f"{theirs:.2f}"]
    cells += [f"{seconds / theirs:.2f}×", f"{cpu / their_cpu:.2f}×"]
    print(f"| {' | '.join(cells)} |", flush=True)


def single_searches(name: str, search: Search, queries: list[str]) -> None:
    def one_by_one() -> int:
        return sum(len(search.hits(query)) for query in queries)

    name = f"{len(queries):,} {name}"
    compare(
        f"{name}, one by one on both sides",
        one_by_one,
        lambda: sum(map(search.command, queries)),
    )
    compare(
        f"{name}, together on both sides",
        lambda: len(search.hits("".join(queries))),
        lambda: search.command("".join(queries)),
    )


def rows_to_pandas(name: str, search: Search, queries: list[str], rows: float) -> None:
    sample = queries[:: max(1, len(queries) // 200)]
    count = int(rows * len(sample) / search.command("".join(sample)))
    step = max(1, len(queries) // count)
    text = "".join(queries[step * at % len(queries)] for at in range(count))

    def to_pandas(fields: str) -> int:
        return len(search.hits(text, fields).to_pandas())

    for label, ours, theirs in [
        ("12 fields on both sides", "std", "std"),
        ("26 fields on both sides", USUAL_FIELDS, USUAL_FIELDS),
        ("26 fields beside the command's 12", USUAL_FIELDS, "std"),
    ]:
        compare(
            f"{name} to pandas, {label}",
            partial(to_pandas, ours),
            partial(search.command, text, theirs),
        )


def main() -> None:
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.add_argument("karlin")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0)
    options = parser.parse_args()
    count, rows = int(SINGLE_SEARCHES * options.scale), ROWS * options.scale
    proteins, ests = records("uniprot20k.fa"), records("fly_ests.fa")

    print("| job | rows | Python, s | command, s | ratio | of processor time |")
    print("|---|--:|--:|--:|--:|--:|")
    blastp = Search(options, "blastp", "uniprot20k")
    single_searches("proteins", blastp, proteins[::20][:count])
    single_searches("ESTs", Search(options, "blastn", "fly_chr2R"), ests[::8][:count])
    rows_to_pandas(
        "ESTs with ESTs", Search(options, "blastn", "fly_ests.fa"), ests, rows
    )


if __name__ == "__main__":
    main()
