"""Reads FASTA files, plain or gzipped."""

from __future__ import annotations

import gzip
from pathlib import Path


def read_fasta(path: Path) -> list[tuple[str, str]]:
    """Each record's title and its letters, in upper case."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        entries = f"\n{file.read()}".split("\n>")[1:]
    parts = (entry.partition("\n") for entry in entries)
    return [(title, "".join(letters.split()).upper()) for title, _, letters in parts]
