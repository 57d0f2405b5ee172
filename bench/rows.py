"""How far two tables of hits agree. docs/performance.md defines the measures."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

SIGNIFICANT = 1e-3
FULL_LIST = 500
MEASURES = ("found", "found<=1", "score", "identical")


@dataclass(frozen=True)
class Row:
    """One line of tabular output."""

    line: str
    pair: tuple[str, str]
    query_span: tuple[int, int]
    subject_span: tuple[int, int]
    evalue: float
    bits: float

    def overlaps(self, other: Row) -> bool:
        return shares_half(self.query_span, other.query_span) and shares_half(
            self.subject_span, other.subject_span
        )


def shares_half(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether two spans run the same way and share half of the shorter."""
    if (one[0] <= one[1]) != (other[0] <= other[1]):
        return False
    shared = min(max(one), max(other)) - max(min(one), min(other))
    return 2 * shared >= min(abs(one[1] - one[0]), abs(other[1] - other[0]))


def read_rows(path: Path) -> list[Row]:
    rows = []
    for line in path.read_text().splitlines():
        f = line.split("\t")
        if len(f) >= 12:
            spans = (int(f[6]), int(f[7])), (int(f[8]), int(f[9]))
            rows.append(Row(line, (f[0], f[1]), *spans, float(f[10]), float(f[11])))
    return rows


def read_pairs(path: Path, most_evalue: float = math.inf) -> set[tuple[str, str]]:
    """The queries and subjects alone, for tables too long to hold as rows."""
    with path.open() as file:
        rows = (line.split("\t") for line in file)
        return {
            (sys.intern(f[0]), sys.intern(f[1]))
            for f in rows
            if len(f) >= 12 and float(f[10]) <= most_evalue
        }


def hmmer_as_tabular(table: str) -> str:
    """HMMER's --tblout in BLAST's twelve columns, with 0 for the eight that it lacks."""
    rows = (line.split() for line in table.splitlines() if not line.startswith("#"))
    return "".join("\t".join([f[2], f[0], *"0" * 8, f[4], f[5]]) + "\n" for f in rows)


def by_pair(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.pair].append(row)
    return groups


def entry_scores(groups: dict[tuple[str, str], list[Row]]) -> dict[str, float]:
    """For each query with a full list, the bit score of its weakest subject."""
    best = defaultdict(list)
    for (query, _), rows in groups.items():
        best[query].append(max(row.bits for row in rows))
    return {query: min(bits) for query, bits in best.items() if len(bits) >= FULL_LIST}


def agreement(reference: list[Row], ours: list[Row]) -> dict[str, float]:
    """The share of the reference that meets each measure, and the share of extra rows."""
    our_lines, their_lines = {row.line for row in ours}, {row.line for row in reference}
    our_groups, their_groups = by_pair(ours), by_pair(reference)
    entry = entry_scores(our_groups)
    marks: dict[str, list[bool]] = {name: [] for name in MEASURES}
    for row in reference:
        if row.evalue > 1:
            continue
        if (
            row.pair not in our_groups
            and row.pair[0] in entry
            and (
                max(other.bits for other in their_groups[row.pair])
                <= entry[row.pair[0]]
            )
        ):
            continue
        identical = row.line in our_lines
        near = (
            [row]
            if identical
            else [r for r in our_groups.get(row.pair, []) if r.overlaps(row)]
        )
        found = any(other.bits >= 0.95 * row.bits for other in near)
        if row.evalue > SIGNIFICANT:
            marks["found<=1"].append(found)
            continue
        same_score = any(
            (other.bits, other.evalue) == (row.bits, row.evalue) for other in near
        )
        marks["found"].append(found)
        marks["score"].append(same_score)
        marks["identical"].append(identical)
    if not marks["found"]:
        raise SystemExit("BLAST+ reports no significant row: nothing to compare")
    shares = {
        name: sum(values) / len(values) if values else 1.0
        for name, values in marks.items()
    }
    full = entry_scores(their_groups)
    extra = sum(
        row.evalue <= SIGNIFICANT
        and (row.pair in their_groups or row.pair[0] not in full)
        and row.line not in their_lines
        and not any(row.overlaps(other) for other in their_groups.get(row.pair, []))
        for row in ours
    )
    return shares | {"extra": extra / len(marks["found"])}
