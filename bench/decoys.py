#!/usr/bin/env python3
"""Count chance hits of real proteins among reversed ones, for several kinds of query.

usage: decoys.py PROTEINS.fa BLASTP [FLAG...]

Reversal keeps a protein's biased stretches and periods, and ends its homology. Honest E-values give
about E subjects for each query. The median is shown beside the mean, since one query can make the mean.
"""

import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from fasta import read_fasta

SUBJECTS, LIMITS = 20_000, (0.01, 1.0)
HEPTADS = re.compile("([LIMV][^P][^P][LIMVA][EKQR][^P][^P]){4}")
HELIX = re.compile("[AVILMFWGCSTY]{17}")

# The queries of each kind, and what makes a protein one.
KINDS: dict[str, tuple[int, Callable[[str], bool]]] = {
    "any": (100, lambda letters: len(letters) < 1000),
    "coiled coil": (
        30,
        lambda letters: len(letters) < 1000 and bool(HEPTADS.search(letters)),
    ),
    "membrane": (
        30,
        lambda letters: len(letters) < 1000 and len(HELIX.findall(letters)) > 2,
    ),
    "30 letters": (100, lambda letters: len(letters) == 30),
    "3,000 letters": (10, lambda letters: 2500 < len(letters) < 3500),
}


def fasta(proteins: list[str]) -> str:
    return "".join(f">p{n}\n{letters}\n" for n, letters in enumerate(proteins))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    proteins = sorted({letters for _, letters in read_fasta(Path(sys.argv[1]))})
    random.Random(1).shuffle(proteins)
    with tempfile.TemporaryDirectory() as folder:
        decoys = Path(folder, "decoys.fa")
        decoys.write_text(fasta([letters[::-1] for letters in proteins[:SUBJECTS]]))
        for kind, (count, holds) in KINDS.items():
            fitting = filter(holds, proteins[SUBJECTS:])
            queries = [letters for _, letters in zip(range(count), fitting)]
            flags = [
                "-evalue",
                str(LIMITS[-1]),
                "-max_hsps",
                "1",
                "-outfmt",
                "6 qseqid evalue",
            ]
            table = subprocess.run(
                [*sys.argv[2:], "-subject", decoys, *flags],
                input=fasta(queries),
                capture_output=True,
                text=True,
                check=True,
            ).stdout
            rows = [line.split() for line in table.splitlines()]
            cells = []
            for limit in LIMITS:
                names = [name for name, evalue in rows if float(evalue) <= limit]
                counts = [names.count(f"p{n}") for n in range(len(queries))]
                mean, median = statistics.mean(counts), statistics.median(counts)
                cells.append(f"E ≤ {limit:g}: {mean:6.2f} ({median:g})")
            print(f"{kind:14}{len(queries):4} queries", *cells, sep="   ", flush=True)


if __name__ == "__main__":
    main()
