"""Usage: split.py QUERIES CHUNK...

Cuts a FASTA file, which may end in .gz, into runs of whole records of about equal size.
"""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path


def lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        yield from file


def split(source: Path, chunks: list[Path]) -> None:
    if not next((line for line in lines(source) if line.strip()), ">").startswith(">"):
        sys.exit(f"{source} does not start with '>': give FASTA, plain or in gzip")
    total = sum(map(len, lines(source)))
    rest = lines(source)
    line, written = next(rest, ""), 0
    for number, chunk in enumerate(chunks, 1):
        with chunk.open("w", encoding="utf-8", errors="surrogateescape") as file:
            while line and not (
                line.startswith(">") and written * len(chunks) >= total * number
            ):
                written += file.write(line)
                line = next(rest, "")


if __name__ == "__main__":
    split(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
