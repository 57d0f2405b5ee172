"""Every site of a short query, and the products of primers."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._arguments import Flag, Given, Path, Sequences, as_text, path_or_text
from ._database import SHORTEST_TARGET, Database
from ._errors import InputError
from ._hits import Fields, Hits, field_names, hit_type
from ._jobs import results

Pairs: TypeAlias = Path | Mapping[str, tuple[Any, Any]] | None
"""A table's path or text, or a forward and a reverse primer for each name."""


class SiteCount(NamedTuple):
    """How many sites of a query have so many mismatches and gaps, and how many chance predicts."""

    qaccver: str
    mismatch: int
    gaps: int
    sites: int
    expected: float


class Product(NamedTuple):
    """One product. Each field is the column of its name in `karlin pcr`, but not rounded."""

    qaccver: str
    saccver: str
    sstart: int
    send: int
    sstrand: str
    length: int
    primers: str
    fmismatch: int
    rmismatch: int
    ftm: float | None
    rtm: float | None
    staxid: int | None
    stitle: str
    sseq: str


class Coverage(NamedTuple):
    """How many of a taxon's sequences a pair amplifies. `staxid` is None for the whole target."""

    qaccver: str
    staxid: int | None
    ssciname: str | None
    sequences: int
    amplified: int
    products: int

    @property
    def percent(self) -> float:
        return 100 * self.amplified / max(self.sequences, 1)


def sites(
    query: Sequences,
    target: Sequences | Database,
    *,
    fields: Fields = None,
    **flags: Flag,
) -> Hits:
    """Every place where a whole query matches, as `karlin sites` finds them.

    The arguments are those of `search`, and `query` may also be a table of names and sequences.
    The flags include `mismatches`, `gaps`, `pam`, `pam_side`, `exact_3prime` and `equate_il`.
    """
    queries, hits = path_or_text(query, "Query"), Hits()
    job = _native.sites(
        _target(target), queries, field_names(fields), hit_type, as_text(flags)
    )
    for item in results(job):
        if isinstance(item, list):
            hits._fields = tuple(item)
        else:
            hits.extend(item[0])
    return hits


def site_counts(
    query: Sequences, target: Sequences | Database, **flags: Flag
) -> list[SiteCount]:
    """As `sites`, but count each query's sites by their mismatches and gaps."""
    queries = path_or_text(query, "Query")
    (rows,) = results(_native.site_counts(_target(target), queries, as_text(flags)))
    return list(map(SiteCount._make, rows))


def pcr(
    target: Sequences | Database, *, pairs: Pairs = None, **flags: Flag
) -> list[Product]:
    """The products of the primers `forward` and `reverse`, or of several `pairs`.

    The flags are those of `karlin pcr`, such as `mismatches`, `max_length` and `trim_primers`.
    """
    return list(map(Product._make, _run(target, pairs, False, flags)))


def pcr_coverage(
    target: Sequences | Database, *, pairs: Pairs = None, **flags: Flag
) -> list[Coverage]:
    """As `pcr`, but give what each pair amplifies of the whole target, and of each taxon."""
    return list(map(Coverage._make, _run(target, pairs, True, flags)))


def _run(
    target: Sequences | Database, pairs: Pairs, summary: bool, flags: dict[str, Flag]
) -> list[tuple[Any, ...]]:
    for name in ("forward", "reverse"):
        if flags.get(name) is not None:
            flags[name] = _primer(flags[name])
    job = _native.pcr(_target(target), _table(pairs), summary, as_text(flags))
    (rows,) = results(job)
    return rows


def _target(target: Sequences | Database) -> _native.Database | Given:
    if isinstance(target, Database):
        return target._opened
    return path_or_text(target, "Subject", SHORTEST_TARGET)


def _primer(primer: object) -> str:
    """A string, a Seq or a SeqRecord."""
    return "".join(str(getattr(primer, "seq", primer)).split())


def _table(pairs: Pairs) -> Given | None:
    if pairs is None:
        return None
    if isinstance(pairs, (str, os.PathLike)):
        text = os.fspath(pairs)
        return text.encode() if "\n" in text or "\t" in text else text
    if not isinstance(pairs, Mapping) or any(len(two) != 2 for two in pairs.values()):
        raise InputError("pairs is a table, or a dict of (forward, reverse) by name")
    # The quotes keep a name from being read as a comment, or as several cells.
    rows = (
        (
            '"{}"'.format("_".join(str(name).replace('"', "").split())),
            *map(_primer, two),
        )
        for name, two in pairs.items()
    )
    return "\n".join(["name\tforward\treverse", *map("\t".join, rows)]).encode()
