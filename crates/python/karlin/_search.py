"""Searches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from . import _native
from ._arguments import Flag, Sequences, as_text, path_or_text
from ._hits import Hit, Hits
from ._jobs import results

# A shorter word is the name of a database, such as NR or SILVA.
_SHORTEST_TARGET = 20


class Database:
    """A target that is opened once and searched many times, also by several threads at once."""

    def __init__(self, target: Sequences, **flags: Flag) -> None:
        """Open a BLAST database, a sequence file, or sequences in memory.

        The flags are those that choose part of a database, such as `taxids`, and
        `parse_deflines`. Where the molecule is in doubt, `program` or `task` settles it.
        """
        job = _native.open(
            path_or_text(target, "Subject", _SHORTEST_TARGET), as_text(flags)
        )
        (self._opened,) = results(job)

    @property
    def molecule(self) -> Literal["prot", "nucl"]:
        return "prot" if self._opened.is_protein else "nucl"

    @property
    def title(self) -> str:
        return self._opened.title

    @property
    def letters(self) -> int:
        return self._opened.letters

    def __len__(self) -> int:
        return self._opened.sequences

    def __repr__(self) -> str:
        return (
            f"<karlin.Database {self.title!r}: {len(self)} {self.molecule} sequences>"
        )

    def search(self, query: Sequences, **flags: Flag) -> Hits:
        """As `karlin.search`."""
        hits = Hits()
        for item in self._run(query, flags):
            if isinstance(item, list):
                hits.extend(map(Hit._make, item))
            else:
                hits.program, hits.task = item
        return hits

    def stream(self, query: Sequences, **flags: Flag) -> Iterator[Hit]:
        """As `karlin.stream`."""
        for item in self._run(query, flags):
            if isinstance(item, list):
                yield from map(Hit._make, item)

    def _run(
        self, query: Sequences, flags: dict[str, Flag]
    ) -> Iterator[list[tuple[Any, ...]] | tuple[str, str]]:
        job = self._opened.search(path_or_text(query, "Query"), as_text(flags))
        return results(job)


def search(query: Sequences, target: Sequences | Database, **flags: Flag) -> Hits:
    """Search `target` with each sequence of `query`.

    Either is a path, FASTA text, a sequence, Biopython records, or a dict of sequences by their
    names; `target` may also name a BLAST database. The program and the task are chosen as by
    `karlin search`, unless `program` or `task` names them.
    """
    database, flags = _open(target, flags)
    return database.search(query, **flags)


def stream(
    query: Sequences, target: Sequences | Database, **flags: Flag
) -> Iterator[Hit]:
    """As `search`, but yield the hits as they are found, so that they need not fit in memory."""
    database, flags = _open(target, flags)
    return database.stream(query, **flags)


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
