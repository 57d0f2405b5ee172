"""Finds the faults in karlin's rows, against those of BLAST+ and against the search's filters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from differ_trials import Trial

OUTFMT = "7 qseqid sseqid qstart qend sstart send evalue bitscore score frames btop pident qcovhsp"
STRONG = 1e-6
SIGNIFICANT = 1e-3
# A row with this share of another's bits makes up for it.
SHARE = 0.9

# A query, a subject and a round of psiblast.
Pair = tuple[str, str, int]


@dataclass(frozen=True)
class Row:
    pair: Pair
    ends: tuple[int, ...]
    evalue: float
    bits: float
    score: int
    # The frames and the BTOP string.
    path: tuple[str, ...]
    identity: float
    # BLAST+ prints a third of it for a translated query.
    coverage: int = field(compare=False)

    def covers(self, other: Row) -> bool:
        """Whether this row spans half of the other in both sequences, in the same direction."""
        for side in (slice(0, 2), slice(2, 4)):
            own, theirs = self.ends[side], other.ends[side]
            shared = min(max(own), max(theirs)) - max(min(own), min(theirs)) + 1
            if (own[0] < own[1]) != (theirs[0] < theirs[1]):
                return False
            if 2 * shared < max(theirs) - min(theirs):
                return False
        return True

    def __str__(self) -> str:
        place = "{} {} round {} {}-{} {}-{}".format(*self.pair, *self.ends)
        return f"{place} E={self.evalue:g} bits={self.bits:g} raw={self.score}"


@dataclass(frozen=True)
class Fault:
    kind: str
    expected: str
    got: str
    pair: Pair | None = None


def read_rows(table: str) -> list[Row]:
    rows, round = [], 1
    for line in table.splitlines():
        if line.startswith("# Iteration:"):
            round = int(line.split()[-1])
        elif "\t" in line:
            f = line.split("\t")
            ends, path = tuple(map(int, f[2:6])), tuple(f[9:11])
            scores = float(f[6]), float(f[7]), int(f[8])
            shares = float(f[11]), int(f[12])
            rows.append(Row((f[0], f[1], round), ends, *scores, path, *shares))
    return rows


def by_pair(rows: Iterable[Row]) -> dict[Pair, list[Row]]:
    pairs = defaultdict(list)
    for row in rows:
        pairs[row.pair].append(row)
    return dict(pairs)


def in_like_rounds(trial: Trial, blast: list[Row], karlin: list[Row]) -> list[Row]:
    """BLAST+'s rows, up to the round after which the two build a query's PSSM from other HSPs."""
    limit = trial.value("-inclusion_ethresh", 0.002)
    parted: dict[str, int] = {}
    for row in set(blast) ^ set(karlin):
        query, _, round = row.pair
        if row.evalue <= limit:
            parted[query] = min(round, parted.get(query, round))
    return [r for r in blast if r.pair[2] <= parted.get(r.pair[0], r.pair[2])]


def broken_filters(trial: Trial, rows: list[Row]) -> Iterator[Fault]:
    pairs = by_pair(rows)
    subjects = Counter((query, round) for query, _, round in pairs)
    for row in rows:
        query, subject, round = row.pair
        # The margins allow for the rounding of what is printed.
        holds = {
            "-evalue": row.evalue <= 1.12 * trial.value("-evalue", row.evalue),
            "-perc_identity": row.identity + 0.001 >= trial.value("-perc_identity", 0),
            "-qcov_hsp_perc": row.coverage >= trial.value("-qcov_hsp_perc", 0),
            "-max_hsps": len(pairs[row.pair]) <= trial.value("-max_hsps", len(rows)),
            "-max_target_seqs": subjects[query, round]
            <= trial.value("-max_target_seqs", 500),
            "the filter on the database": trial.searches(subject),
        }
        for name in (name for name, held in holds.items() if not held):
            yield Fault("filter", f"no row past {name}", str(row), row.pair)


def pattern_faults(blast: list[Row], karlin: list[Row]) -> Iterator[Fault]:
    """A pattern leaves no choice of seeds, so its round must have the very rows of BLAST+."""
    theirs, ours = ({r for r in rows if r.pair[2] == 1} for rows in (blast, karlin))
    if theirs != ours:
        lost, added = (
            min(rows, key=lambda row: (row.evalue, row.pair, row.ends), default=None)
            for rows in (theirs - ours, ours - theirs)
        )
        pair = next(row.pair for row in (lost, added) if row)
        yield Fault("pattern", str(lost or "no row"), str(added or "no row"), pair)


def losses(trial: Trial, blast: list[Row], karlin: list[Row]) -> Iterator[Fault]:
    ours = by_pair(karlin)
    listed = defaultdict(list)
    for (query, _, round), rows in ours.items():
        listed[query, round].append(min(row.evalue for row in rows))
    for pair, rows in by_pair(blast).items():
        rivals = listed[pair[0], pair[2]]
        is_full = len(rivals) >= trial.value("-max_target_seqs", 500)
        best_evalue = min(row.evalue for row in rows)
        if pair in ours or not is_full or max(rivals) > best_evalue:
            yield from losses_in_pair(trial, rows, ours.get(pair, []))


def losses_in_pair(
    trial: Trial, blast: list[Row], karlin: list[Row]
) -> Iterator[Fault]:
    def highest(rows: Iterable[Row]) -> Row | None:
        return max(rows, key=lambda row: row.bits, default=None)

    top, best = highest(row for row in blast if row.evalue <= STRONG), highest(karlin)
    if top and (best is None or best.bits < SHARE * top.bits):
        yield Fault("lost-pair", str(top), str(best or "no row"), top.pair)
        return
    # BLAST+ scores the bases under a hard mask a little lower than N, and karlin as N.
    same_scheme = not (trial.program == "blastn" and trial.has("-db_hard_mask"))
    twins = {(row.ends, row.path): row for row in karlin}
    for row in (row for row in blast if row.evalue <= SIGNIFICANT):
        if same_scheme and (twin := twins.get((row.ends, row.path))):
            low, high = sorted((row.evalue, twin.evalue))
            bits_differ = abs(row.bits - twin.bits) > 0.01 * row.bits + 0.1
            if row.score != twin.score or bits_differ:
                yield Fault("score", str(row), str(twin), row.pair)
            elif not trial.links_hsps() and high > max(1.25 * low, 1e-170):
                yield Fault("evalue", str(row), str(twin), row.pair)
        elif row.evalue <= STRONG:
            near = highest(own for own in karlin if own.covers(row))
            if near is None or near.bits < SHARE * row.bits:
                yield Fault("lost-row", str(row), str(near or "no row there"), row.pair)
