"""The folder of a set of SCOPe domains: its queries, its databases and their labels."""

from __future__ import annotations

import hashlib
import re
import subprocess
from pathlib import Path

import structure
from fasta import read_fasta
from jobs import PEERS, RESULTS, Job

DOMAINS, QUERIES = "domains.fa", "queries.fa"
TITLE = re.compile(r"\S+\s+[a-z](\.\d+){3}\b")


def read_domains(path: Path) -> list[str]:
    records = read_fasta(path)
    if not records or not all(TITLE.match(title) for title, _ in records):
        raise SystemExit(f"{path}: expected titles such as '>d1dlwa_ a.1.1.1'")
    return [f">{title}\n{letters}\n" for title, letters in records]


def folder_for(domains: list[str]) -> Path:
    """Each set of domains has its own, so that results on two sets never mix."""
    digest = hashlib.sha256("".join(domains).encode()).hexdigest()
    return RESULTS / f"scope-{digest[:8]}"


def lay_out(domains: list[str]) -> None:
    """Every tenth domain is a query."""
    folder = folder_for(domains)
    if (folder / "data.done").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / DOMAINS).write_text("".join(domains))
    (folder / QUERIES).write_text("".join(domains[::10]))
    for program, arguments in (
        ("makeblastdb", f"-in {DOMAINS} -dbtype prot -out domains"),
        ("diamond", f"makedb --quiet --in {DOMAINS} --db domains"),
    ):
        command = [str(PEERS / program), *arguments.split()]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    (folder / "data.done").touch()


def curve(job: Job) -> list[structure.Point]:
    queries, domains = (
        structure.superfamilies(job.data / name) for name in (QUERIES, DOMAINS)
    )
    return structure.curve(job.rows, queries, domains)
