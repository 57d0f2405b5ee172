"""Families of related proteins, as karlin aligns them in Swiss-Prot."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

LETTERS = "ARNDCQEGHILKMFPSTWYV"
# Any other letter, a gap, and a place that a sequence does not reach.
OTHER, GAP, ABSENT = 20, 21, 22
SYMBOLS = 23
CODES = bytes(
    LETTERS.index(letter) if letter in LETTERS else GAP if letter == "-" else OTHER
    for letter in map(chr, range(256))
)

SUBJECTS, QUERIES, MOST_ROWS = 70_000, 7_000, 60
LENGTHS = range(50, 700)


@dataclass
class Family:
    """Sequences laid over the positions of the first, one row each."""

    members: list[int]
    rows: Codes
    # Where each cell's letter stands in its own sequence.
    positions: NDArray[np.int32]
    # Whether a gap of either kind starts after the cell.
    opens: NDArray[np.bool_]


def encode(text: str) -> Codes:
    return np.frombuffer(text.encode().translate(CODES), np.uint8)


def diverse(fasta: Path, random: np.random.Generator) -> list[str]:
    """Proteins in random order, without those that share many words with earlier ones."""
    records = fasta.read_text().split("\n>")
    seen: set[int] = set()
    kept = []
    powers = 23 ** np.arange(8)
    for index in random.permutation(len(records)):
        text = records[index].partition("\n")[2].replace("\n", "").upper()
        if len(text) not in LENGTHS:
            continue
        words = np.convolve(encode(text), powers, "valid")
        sample = set(words[words % 3 == 0].tolist())
        if len(sample & seen) <= 0.04 * len(sample):
            seen |= sample
            kept.append(text)
        if len(kept) == SUBJECTS:
            break
    return kept


def align(karlin: Path, proteins: list[str], work: Path) -> Path:
    """Searches with the first proteins against all of them."""
    table = work / "alignments.tsv"
    if not table.exists():
        for name, count in ("queries", QUERIES), ("subjects", SUBJECTS):
            records = (f">{n}\n{text}\n" for n, text in enumerate(proteins[:count]))
            (work / f"{name}.fa").write_text("".join(records))
        flags = f"-query queries.fa -subject subjects.fa -out {table.name} -evalue 1e-3"
        flags += " -max_hsps 1 -seg yes -soft_masking true -num_threads 1 -outfmt"
        fields = "6 qseqid sseqid qstart sstart qseq sseq"
        subprocess.run([karlin, "blastp", *flags.split(), fields], cwd=work, check=True)
    return table


def families(
    table: Path, proteins: list[str], random: np.random.Generator
) -> Iterator[Family]:
    with table.open() as lines:
        for query, group in groupby(map(str.split, lines), lambda fields: fields[0]):
            hits = [fields for fields in group if fields[1] != query]
            hits = [hits[n] for n in random.permutation(len(hits))[:MOST_ROWS]]
            if hits:
                yield stack(int(query), encode(proteins[int(query)]), hits)


def stack(query: int, letters: Codes, hits: list[list[str]]) -> Family:
    shape = (len(hits) + 1, len(letters))
    rows, positions = np.full(shape, ABSENT, np.uint8), np.zeros(shape, np.int32)
    opens = np.zeros(shape, bool)
    rows[0], positions[0] = letters, np.arange(len(letters))
    for row, (_, _, first, own_first, over, under) in enumerate(hits, 1):
        has_column, own = encode(over) != GAP, encode(under)
        is_pair = has_column & (own != GAP)
        cells = row, slice(int(first) - 1, int(first) - 1 + has_column.sum())
        rows[cells] = own[has_column]
        positions[cells] = (np.cumsum(own != GAP) + int(own_first) - 2)[has_column]
        opens[cells] = np.append(is_pair[:-1] & ~is_pair[1:], False)[has_column]
    return Family([query, *(int(fields[1]) for fields in hits)], rows, positions, opens)
