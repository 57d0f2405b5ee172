"""Searches of a target that is opened for them."""

from __future__ import annotations

from collections.abc import Iterator

from . import _native
from ._arguments import Flag, Sequences
from ._database import Database
from ._hits import Fields, Hit, Hits
from ._reports import Report


def search(
    query: Sequences | None,
    target: Sequences | Database,
    *,
    fields: Fields = None,
    **flags: Flag,
) -> Hits:
    """Search `target` with each sequence of `query`.

    Either is a path, FASTA text, a sequence, Biopython records, or a dict or a pandas Series of
    sequences by their names; `target` may also name a BLAST database. `query` is None where
    `in_hmm`, `in_msa` or `in_pssm` takes its place. The program and the task are chosen as by
    `karlin search`, unless `program` or `task` names them.

    `fields` names those of `karlin.FIELDS` that each hit has, in place of those of `Hit`.
    """
    database, flags = _open(target, flags)
    return database.search(query, fields=fields, **flags)


def stream(
    query: Sequences | None,
    target: Sequences | Database,
    *,
    fields: Fields = None,
    **flags: Flag,
) -> Iterator[Hit]:
    """As `search`, but yield the hits as they are found, so that they need not fit in memory."""
    database, flags = _open(target, flags)
    return database.stream(query, fields=fields, **flags)


def rbh(
    one: Sequences, other: Sequences | Database, *, fields: Fields = None, **flags: Flag
) -> Hits:
    """The reciprocal best hits of two proteomes, as by `karlin rbh`: a hit for each pair."""
    database, left = _open(other, flags)
    is_named = flags.get("program") or flags.get("task")
    if database._opened.has_unread_proteins and not is_named:
        database, _ = _open(other, {**flags, "program": "blastp"})
    return database.rbh(one, fields=fields, **left)


def report(
    query: Sequences | None, target: Sequences | Database, **flags: Flag
) -> Report:
    """As `search`, but give the text of the format that `outfmt` or `html` asks for.

    With `out`, the report goes to that file, and the text is empty.
    """
    database, flags = _open(target, flags)
    return database.report(query, **flags)


def _open(
    target: Sequences | Database, flags: dict[str, Flag]
) -> tuple[Database, dict[str, Flag]]:
    """The target, and the flags that are left for its search."""
    if isinstance(target, Database):
        return target, flags
    opening, shared = _native.opening_keywords()
    database = Database(
        target, **{name: flags[name] for name in flags if name in opening + shared}
    )
    return database, {name: flags[name] for name in flags if name not in opening}
