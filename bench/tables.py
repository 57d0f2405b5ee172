"""Markdown tables of the stored results. What has not been run is left out."""

from __future__ import annotations

from collections.abc import Iterator

import scope
from jobs import Job, Result, finished, side_by_side
from rows import MEASURES, SIGNIFICANT, agreement, read_pairs, read_rows
from structure import coverage_at, errors_at

Table = Iterator[dict[str, str]]
Pairs = set[tuple[str, str]]
UNKNOWN = "–"


def markdown(table: Table) -> str:
    rows = list(table)
    if not rows:
        return "Too little is stored for a table."
    lines = [f"| {' | '.join(cells)} |" for cells in (rows[0], *map(dict.values, rows))]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def conditions(jobs: list[Job]) -> str:
    """Where the figures were measured: one line, unless the runs differ in that."""
    groups: dict[str, list[str]] = {}
    for job, result in finished(jobs).items():
        threads = "one thread" if result.threads == 1 else f"{result.threads} threads"
        groups.setdefault(f"{threads} of {result.processor}", []).append(job.name)
    return "\n".join(
        f"Measured on {where}" + (f": {', '.join(names)}." if len(groups) > 1 else ".")
        for where, names in groups.items()
    )


def share(wanted: Pairs, found: Pairs) -> str:
    if not wanted:
        return UNKNOWN
    return f"{100 * len(wanted & found) / len(wanted):.2f}"


def cost(job: Job, result: Result) -> dict[str, str]:
    return {
        "search": f"{job.who} {job.search}",
        "s": f"{result.seconds:.1f}",
        "MB": f"{result.megabytes:.0f}",
    }


def costs(name: str, theirs: Result, ours: Result) -> dict[str, str]:
    return {
        "workload": name,
        "speed": f"**{theirs.seconds / ours.seconds:.1f}×**",
        "BLAST+ s": f"{theirs.seconds:.2f}",
        "karlin s": f"{ours.seconds:.2f}",
        "BLAST+ MB": f"{theirs.megabytes:.0f}",
        "karlin MB": f"{ours.megabytes:.0f}",
    }


def blast(jobs: list[Job]) -> Table:
    results = finished(jobs)
    for theirs, ours in side_by_side(results):
        shares = agreement(read_rows(theirs.rows), read_rows(ours.rows))
        serial = results[ours].serial_percent
        yield {
            **costs(ours.search, results[theirs], results[ours]),
            "serial %": UNKNOWN if serial is None else f"{serial:.1f}",
            **{
                f"{name.replace('<=', ' ≤ ')} %": f"{100 * shares[name]:.2f}"
                for name in (*MEASURES, "extra")
            },
        }


def diamond(jobs: list[Job], reference: Job) -> Table:
    """Each is judged by BLAST+'s significant pairs, and by those that any of them has."""
    results = finished([reference, *jobs])
    significant = {job: read_pairs(job.rows, SIGNIFICANT) for job in results}
    anyones = set().union(*significant.values())
    for job, result in results.items():
        pairs = read_pairs(job.rows)
        yield {
            **cost(job, result),
            "BLAST+'s pairs found %": share(significant.get(reference, set()), pairs),
            "anyone's pairs found %": share(anyones, pairs),
        }


def all_pairs(jobs: list[Job]) -> Table:
    results, reference = finished(jobs), jobs[0]
    wanted = read_pairs(reference.rows) if reference in results else set()
    for job, result in results.items():
        pairs = wanted if job == reference else read_pairs(job.rows)
        yield {
            **cost(job, result),
            "pairs": f"{len(pairs):,}",
            "reference's pairs found %": share(wanted, pairs),
        }


def reads(jobs: list[Job]) -> Table:
    results = finished(jobs)
    pairs = {job: read_pairs(job.rows) for job in results}
    for job, result in results.items():
        others = set().union(*(pairs[other] for other in results if other != job))
        yield {
            **cost(job, result),
            "reads with a hit": f"{len({read for read, _ in pairs[job]}):,}",
            "pairs": f"{len(pairs[job]):,}",
            "the other's pairs found %": share(others, pairs[job]),
        }


def sites(jobs: list[Job]) -> Table:
    for job, result in finished(jobs).items():
        with job.rows.open() as lines:
            count = sum("\t" in line or line.startswith("ipcress: ") for line in lines)
        yield {**cost(job, result), "found": f"{count:,}"}


def databases(jobs: list[Job]) -> Table:
    results = finished(jobs)
    for theirs, ours in side_by_side(results):
        same = results[theirs].output_sha256 == results[ours].output_sha256
        verdict = "yes" if same else "no"
        yield {
            **costs(ours.search, results[theirs], results[ours]),
            "same bytes": verdict if ours.search.startswith("blastdbcmd") else UNKNOWN,
        }


def tools(jobs: list[Job]) -> Table:
    results = finished(jobs)
    for peer, karlin in side_by_side(results):
        theirs, ours = results[peer], results[karlin]
        yield {
            "workload": karlin.search,
            "peer": peer.who,
            "speed": f"**{theirs.seconds / ours.seconds:.1f}×**",
            "peer s": f"{theirs.seconds:.3f}",
            "karlin s": f"{ours.seconds:.3f}",
        }


def relatives(jobs: list[Job]) -> Table:
    for job, result in finished(jobs).items():
        points = scope.curve(job)
        yield {
            **cost(job, result),
            **{f"coverage@{n}": f"{coverage_at(points, n):.4f}" for n in (0.01, 1)},
            **{f"errors@E{n}": f"{errors_at(points, n):.3f}" for n in (0.01, 1, 10)},
        }
