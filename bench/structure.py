"""Judges a protein search against SCOPe's classes of structure (Brenner et al. 1998).

Two domains of one superfamily are related, and two of different folds are not. Other pairs, and
pairs within the Rossmann-like or the propeller folds, are not counted.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

KINDRED_FOLDS = (
    {f"c.{number}" for number in (2, 3, 4, 5, 27, 28, 30, 31)},
    {f"b.{number}" for number in range(66, 71)},
)


def superfamilies(fasta: Path) -> dict[str, str]:
    """Read headers such as '>d1dlwa_ a.1.1.1', keeping all but the last level."""
    headers = (
        line[1:].split()
        for line in fasta.read_text().splitlines()
        if line.startswith(">")
    )
    return {words[0]: words[1].rsplit(".", 1)[0] for words in headers}


def unrelated(one: str, other: str) -> bool:
    folds = {one.rsplit(".", 1)[0], other.rsplit(".", 1)[0]}
    return len(folds) == 2 and not any(folds <= kindred for kindred in KINDRED_FOLDS)


def best_evalues(lines: Iterable[str]) -> dict[tuple[str, str], float]:
    evalues: dict[tuple[str, str], float] = {}
    previous = None
    for fields in (line.split("\t") for line in lines):
        if len(fields) >= 12 and fields[0] != fields[1]:
            pair, evalue = (fields[0], fields[1]), float(fields[10])
            evalues[pair] = min(evalue, evalues[pair]) if pair == previous else evalue
            previous = pair
    return evalues


@dataclass(frozen=True)
class Point:
    """What has been found up to an E-value: unrelated hits per query, and the share of a
    query's relatives, averaged over queries."""

    evalue: float
    errors: float
    coverage: float


def curve(table: Path, queries: dict[str, str], label: dict[str, str]) -> list[Point]:
    """A point for each counted hit. Where a pair comes again in a later round, that one counts."""
    size = Counter(label.values())
    with_relatives = sum(size[family] > 1 for family in queries.values())
    hits = best_evalues(table.read_text().splitlines())
    points, errors, coverage = [Point(0.0, 0.0, 0.0)], 0, 0.0
    for (query, subject), evalue in sorted(hits.items(), key=lambda hit: hit[1]):
        if label[query] == label[subject]:
            coverage += 1 / (size[label[query]] - 1) / with_relatives
        elif unrelated(label[query], label[subject]):
            errors += 1
        else:
            continue
        points.append(Point(evalue, errors / len(queries), coverage))
    return points


def coverage_at(points: list[Point], errors: float) -> float:
    return points[bisect_right(points, errors, key=lambda p: p.errors) - 1].coverage


def errors_at(points: list[Point], evalue: float) -> float:
    return points[bisect_right(points, evalue, key=lambda p: p.evalue) - 1].errors
