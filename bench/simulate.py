#!/usr/bin/env python3
"""Cut reads from genomes, from either strand and with substitutions.

usage: simulate.py GENOMES COUNT >READS
"""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fasta import read_fasta

SEED, LENGTH, SUBSTITUTIONS = 1, 150, 0.01
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def reads(genomes: list[str]) -> Iterator[str]:
    # Of the generator's methods, only this one is the same in every release of Python.
    uniform = random.Random(SEED).random
    letters = "N".join(genomes)
    while True:
        start = int(uniform() * (len(letters) - LENGTH + 1))
        read = letters[start : start + LENGTH]
        if not set(read) <= set("ACGT"):
            continue
        if uniform() < 0.5:
            read = read.translate(COMPLEMENT)[::-1]
        yield "".join(
            "ACGT".replace(base, "")[int(uniform() * 3)]
            if uniform() < SUBSTITUTIONS
            else base
            for base in read
        )


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    genomes = [letters for _, letters in read_fasta(Path(sys.argv[1]))]
    for number, read in enumerate(islice(reads(genomes), int(sys.argv[2])), 1):
        print(f">read{number}\n{read}")


if __name__ == "__main__":
    main()
