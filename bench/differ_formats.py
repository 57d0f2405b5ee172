"""Compares two reports of the same rows, apart from what docs/formats.md says must differ."""

from __future__ import annotations

import itertools
import math
import re

FIELDS = (
    "std qseqid qlen sseqid sallacc slen qseq sseq score nident positive gaps ppos frames "
    "sstrand staxids stitle qcovs qcovus"
)
REAL = re.compile(r"(\d+\.\d+(?:e[-+]\d+)?)")
FORMATS = ["0", "0", "0", "1", "2", "3", "4", "5", "5", "15", "15", "16"]
FORMATS += [f"7 {FIELDS}", f"7 {FIELDS}", f"10 {FIELDS}"]


def joined_masks(block: re.Match[str]) -> str:
    """BLAST+ leaves masks that touch apart, and karlin joins them. A codon counts as its first base."""
    ends = list(map(int, re.findall(r"\d+", block[0])))
    masks: list[list[int]] = []
    for first, last in zip(ends[::2], ends[1::2]):
        if masks and masks[-1][0] <= first <= masks[-1][1] + 3:
            masks[-1][1] = max(masks[-1][1], last)
        else:
            masks.append([first, last])
    return str(masks)


def comparable(report: str) -> list[str]:
    # The references, which name karlin, and the messages of XML and JSON.
    report = re.sub(r"(?s)^(\w+ [\d.]+\+\n).*?\nDatabase:", r"\1", report, count=1)
    report = re.sub(r",?\n.*message\W.*", "", report)
    # psiblast alone leaves out the name of a file of subjects.
    report = re.sub(r" \(Input: (s\.fa)?\)", "", report)
    # BLAST+ does not count the lists of a search by pattern.
    if "PHIBLASTP" in report:
        report = re.sub(r"# BLAST processed \d+ queries", "", report)
    report = re.sub(r"(?s)query.masking.*?hits", joined_masks, report)
    return report.split("\n")


def agree(theirs: str, ours: str) -> bool:
    """Whether two lines differ at most in the sixth and later digits of their real numbers."""
    one, other = REAL.split(theirs), REAL.split(ours)
    reals = zip(map(float, one[1::2]), map(float, other[1::2]))
    return one[::2] == other[::2] and all(
        math.isclose(a, b, rel_tol=2e-5) for a, b in reals
    )


def first_difference(blast: str, karlin: str) -> tuple[str, str] | None:
    lines = itertools.zip_longest(
        comparable(blast), comparable(karlin), fillvalue="(end)"
    )
    for number, (theirs, ours) in enumerate(lines, 1):
        if theirs != ours and not agree(theirs, ours):
            return f"line {number}: {theirs!r:.300}", f"{ours!r:.300}"
    return None
