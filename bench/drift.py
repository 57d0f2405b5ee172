#!/usr/bin/env python3
"""Count how often the rounds of psiblast run past a domain and draw in a neighbour's family.

usage: drift.py DOMAINS.fa DATABASE COUNT PSIBLAST [FLAG...]

Each query is a domain between flanks of random letters (Gonzalez and Pearson 2010), searched for
five rounds. The flanks have no relatives, so a query has drifted if significant alignments with
several subjects lie in a part of a flank that its relatives' alignments have run into.
"""

import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from fasta import read_fasta

FLANK, ROUNDS, INCLUSION = 150, 5, 0.002


def shared(one: range, other: range) -> int:
    return len(range(max(one.start, other.start), min(one.stop, other.stop)))


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    domains = [letters for _, letters in read_fasta(Path(sys.argv[1]))]
    dice, letters = random.Random(1), "".join(domains)
    drawn = dice.sample(
        [one for one in domains if 50 <= len(one) <= 200], int(sys.argv[3])
    )

    def flank() -> str:
        return "".join(dice.choices(letters, k=FLANK))

    queries = "".join(f">{n}\n{flank()}{one}{flank()}\n" for n, one in enumerate(drawn))
    flags = (
        f"-num_iterations {ROUNDS} -evalue {INCLUSION} -max_target_seqs 5000 -outfmt"
    )
    table = subprocess.run(
        [
            *sys.argv[4:],
            "-db",
            sys.argv[2],
            *flags.split(),
            "6 qseqid sseqid qstart qend",
        ],
        input=queries,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    spans: list[dict[str, list[range]]] = [defaultdict(list) for _ in drawn]
    for fields in map(str.split, table.splitlines()):
        if len(fields) == 4:
            span = range(int(fields[2]) - 1, int(fields[3]))
            spans[int(fields[0])][fields[1]].append(span)
    drifting = strays = relatives = 0
    for domain, of_subjects in zip(drawn, spans):
        own = range(FLANK, FLANK + len(domain))
        pairs = [(name, span) for name, its in of_subjects.items() for span in its]
        related = {one for one in pairs if 4 * shared(one[1], own) >= len(one[1])}
        # A chance hit in a flank also gathers relatives, but no alignment has led there.
        led_astray = {
            name
            for name, span in set(pairs) - related
            if any(2 * shared(span, other) >= len(span) for _, other in related)
        }
        drifting += len(led_astray) > 1
        strays += len(led_astray)
        relatives += len({name for name, _ in related})
    print(
        f"{drifting} of {len(drawn)} queries drift, to {strays} subjects; {relatives} relatives"
    )


if __name__ == "__main__":
    main()
