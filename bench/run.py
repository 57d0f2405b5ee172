#!/usr/bin/env python3
"""Set karlin beside its peers on real data, and print Markdown tables of time, memory and hits.

usage: bench/run.py [PART...] [NAME...] [OPTION...]

  bench/run.py                                   the first part, --blast
  bench/run.py --diamond --reads                 two other parts
  bench/run.py --scope astral40.fa --list        the names and commands of a part
  bench/run.py tblastn 'megablast-*'             only some searches
  bench/run.py karlin                            only karlin, beside the peers' stored results
  bench/run.py --all-pairs --reuse reference     all but the stored reference
  bench/run.py --report --scope astral40.fa --charts docs
                                                 run nothing: every table, and the charts

The first run fetches the peers and the data from Debian's packages into $KARLIN_BENCH, by default
~/.cache/karlin-bench. Each search stores its figures, rows and log under results/ there, in place
of its last ones. A table shows all that is stored for its part. Run it on a quiet machine.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import charts
import scope
import tables
import workloads
from jobs import HERE, Job, finished

PARTS = {
    "blast": "twelve workloads beside BLAST+",
    "diamond": "blastp-batch beside DIAMOND's modes",
    "all-pairs": "20,000 proteins against themselves, beside DIAMOND",
    "reads": "100,000 reads against Swiss-Prot, beside DIAMOND",
    "sites": "karlin sites beside Bowtie, and karlin pcr beside ipcress",
    "databases": "makeblastdb and blastdbcmd beside BLAST+'s",
    "tools": "formats, database tools, maskers, align, -task fasta and stats, beside their peers",
}


@dataclass(frozen=True)
class Part:
    name: str
    jobs: list[Job]
    table: Callable[[list[Job]], tables.Table]
    chart: tuple[str, Callable[[list[Job]], str | None]] | None = None


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        usage=argparse.SUPPRESS,
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument_group("parts").add_argument
    for name, words in PARTS.items():
        add(f"--{name}", dest=name, action="store_true", help=words)
    add(
        "--scope",
        type=Path,
        metavar="FASTA",
        help="distant relatives among ASTRAL's SCOPe domains, on one thread",
    )
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="SEARCH, PROGRAM or SEARCH/PROGRAM; * stands for any letters",
    )
    add(
        "--reuse",
        action="append",
        default=[],
        metavar="NAME",
        help="skip these where a result is stored",
    )
    add(
        "--karlin",
        type=Path,
        default=HERE.parent / "target/release/karlin",
        metavar="FILE",
        help="by default the release build",
    )
    add(
        "--threads",
        type=int,
        default=1,
        metavar="N",
        help="each count has its own results",
    )
    add("--list", action="store_true", help="print names and commands, and stop")
    add("--report", action="store_true", help="run nothing; print what is stored")
    add(
        "--charts",
        type=Path,
        metavar="FOLDER",
        help="write speed.svg for --blast and scope.svg for --scope",
    )
    return parser


def choose_parts(options: argparse.Namespace, domains: list[str]) -> list[Part]:
    threads = options.threads
    blast = workloads.blast(threads)
    batch = next(job for job in blast if job.name == "blastp-batch/BLAST+")
    parts = [
        Part("blast", blast, tables.blast, ("speed.svg", charts.speed)),
        Part(
            "diamond",
            workloads.diamond(threads),
            partial(tables.diamond, reference=batch),
        ),
        Part("all-pairs", workloads.all_pairs(threads), tables.all_pairs),
        Part("reads", workloads.reads(threads), tables.reads),
        Part("sites", workloads.sites(threads), tables.sites),
        Part("databases", workloads.databases(), tables.databases),
        Part("tools", workloads.tools(), tables.tools),
    ]
    chosen = [part for part in parts if getattr(options, part.name)]
    if options.report and not chosen:
        chosen = [part for part in parts if finished(part.jobs)]
    if domains:
        jobs = workloads.scope(scope.folder_for(domains))
        chosen.append(
            Part("scope", jobs, tables.relatives, ("scope.svg", charts.coverage))
        )
    return chosen or parts[:1]


def measure(part: Part, options: argparse.Namespace) -> None:
    for job in part.jobs:
        reused = job.matches(options.reuse) and job.stored()
        if job.matches(options.names or ["*"]) and not reused:
            print(f"{job.name:32}", end="", file=sys.stderr, flush=True)
            result = job.run(options.karlin.resolve())
            print(f"{result.seconds:8.2f} s", file=sys.stderr)


def report(part: Part, folder: Path | None) -> None:
    table = tables.markdown(part.table(part.jobs))
    print(f"## {part.name}\n\n{table}\n\n{tables.conditions(part.jobs)}\n", flush=True)
    if folder and part.chart:
        name, draw = part.chart
        if chart := draw(part.jobs):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(chart, encoding="utf-8")


def main() -> None:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if options.threads < 1:
        parser.error("--threads must be 1 or more")
    if options.scope and not options.scope.is_file():
        parser.error(f"{options.scope} is missing")
    domains = scope.read_domains(options.scope) if options.scope else []
    parts = choose_parts(options, domains)
    jobs = [job for part in parts for job in part.jobs]
    for name in options.names + options.reuse:
        if not any(job.matches([name]) for job in jobs):
            parser.error(f"no search of the chosen parts is named {name}: see --list")
    if options.list:
        for job in jobs:
            if job.matches(options.names or ["*"]):
                print(f"{job.name:32}{job.command}")
        return
    if not options.report:
        if not options.karlin.is_file():
            parser.error(f"{options.karlin} is missing: run cargo build --release")
        subprocess.run([HERE / "prepare.sh"], stdout=sys.stderr, check=True)
        if domains:
            scope.lay_out(domains)
    for part in parts:
        if not options.report:
            measure(part, options)
        report(part, options.charts)


if __name__ == "__main__":
    main()
