"""A target that is open: it is built, searched, fetched from and described."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from . import _native, _reports
from ._arguments import Flag, Path, Sequences, as_keywords, as_text, path_or_text
from ._entries import Entry
from ._errors import InputError
from ._hits import Fields, Hit, Hits, field_names, hit_type
from ._jobs import finish, results, warn
from ._reports import Report

# A shorter word is the name of a database, such as NR or SILVA.
SHORTEST_TARGET = 20

Place: TypeAlias = str | tuple[str, int, int]
"""An id, or an id with a first and a last position, which run backward for the minus strand."""


class Database:
    """A target that is opened once and searched many times, also by several threads at once."""

    def __init__(self, target: Sequences, **flags: Flag) -> None:
        """Open a BLAST database, a sequence file, or sequences in memory.

        The flags are those that choose part of a database, such as `taxids`, and
        `parse_deflines`. Where the molecule is in doubt, `program` or `task` settles it.
        """
        job = _native.open(
            path_or_text(target, "Subject", SHORTEST_TARGET), as_text(flags)
        )
        (self._opened,) = results(job)

    @classmethod
    def build(
        cls,
        sequences: Sequences,
        out: Path,
        *,
        taxid_map: Path | Mapping[str, int] | None = None,
        mask_data: Path | Iterable[Path] = (),
        mask_id: str | Iterable[str] = (),
        mask_desc: str | Iterable[str] = (),
        **flags: Flag,
    ) -> Database:
        """Build a BLAST database as `makeblastdb` does, and open it."""
        given = path_or_text(sequences, "Subject", SHORTEST_TARGET)
        masks = _mask_files(*map(_listed, (mask_data, mask_id, mask_desc)))
        with tempfile.TemporaryDirectory() as folder:
            flags["taxid_map"] = _taxid_file(taxid_map, folder)
            return cls._of(_native.build(given, out, masks, as_keywords(flags)))

    @classmethod
    def alias(cls, names: Path | Iterable[Path], out: Path, **flags: Flag) -> Database:
        """Join databases or narrow them, as `blastdb_aliastool` does, and open the alias."""
        return cls._of(_native.alias(_listed(names), out, as_keywords(flags)))

    @classmethod
    def _of(cls, job: _native.Job[_native.Database]) -> Database:
        database = cls.__new__(cls)
        (database._opened,) = results(job)
        return database

    @property
    def molecule(self) -> Literal["prot", "nucl"]:
        return "prot" if self._opened.is_protein else "nucl"

    @property
    def title(self) -> str:
        return self._opened.title

    @property
    def letters(self) -> int:
        return self._opened.letters

    def info(self) -> dict[str, Any]:
        """What `blastdbcmd -info` tells."""
        sizes = {"sequences": len(self), "letters": self.letters}
        names = {"title": self.title, "molecule": self.molecule}
        return {**names, **sizes, **self._opened.info()}

    def taxa(self) -> list[dict[str, Any]]:
        """Each taxid, with its number of sequences and, if that is known, its name."""
        keys = "taxid", "sequences", "name"
        return [dict(zip(keys, taxon)) for taxon in self._opened.taxa()]

    def __len__(self) -> int:
        return self._opened.sequences

    def __repr__(self) -> str:
        return (
            f"<karlin.Database {self.title!r}: {len(self)} {self.molecule} sequences>"
        )

    def __iter__(self) -> Iterator[Entry]:
        """Every sequence in turn, without holding them all in memory."""
        for entries, _ in results(self._opened.fetch(None, {})):
            yield from (Entry(*fields) for fields in entries)

    def __getitem__(self, place: Place) -> Entry:
        entries, _ = self._fetch([place], {})
        if not entries:
            raise KeyError(place)
        if len(entries) > 1:
            count, name = len(entries), entries[0].id
            raise InputError(f"{count} sequences have the id {name}; fetch() gives all")
        return entries[0]

    def __contains__(self, name: str) -> bool:
        return bool(self._fetch([(name, 1, 1)], {})[0])

    def fetch(
        self,
        places: str | Iterable[Place] | None = None,
        *,
        skip_missing: bool = False,
        **flags: Flag,
    ) -> list[Entry]:
        """The sequences that have these ids, or those that `taxids` names, as by `blastdbcmd`.

        An id that is not found is an error, or with `skip_missing` a warning.
        """
        is_one = isinstance(places, str) or _is_stretch(places)
        entries, skipped = self._fetch([places] if is_one else places, flags)
        if skipped:
            (name, cause), others = skipped[0], len(skipped) - 1
            message = f"{cause}: {name}" + (f", and {others} more" if others else "")
            if not skip_missing:
                raise InputError(message)
            warn(message)
        return entries

    def _fetch(
        self, places: Iterable[Any] | None, flags: dict[str, Flag]
    ) -> tuple[list[Entry], list[tuple[str, str]]]:
        wanted = None if places is None else list(map(_id_and_ends, places))
        entries, skipped = list[Entry](), []
        for found, missing in results(self._opened.fetch(wanted, as_keywords(flags))):
            entries += (Entry(*fields) for fields in found)
            skipped += missing
        return entries, skipped

    def search(
        self, query: Sequences | None = None, *, fields: Fields = None, **flags: Flag
    ) -> Hits:
        """As `karlin.search`."""
        return _collected(self._run(query, fields, flags))

    def rbh(self, other: Sequences, *, fields: Fields = None, **flags: Flag) -> Hits:
        """As `karlin.rbh`, with this database as the second set."""
        return _collected(self._run(other, fields, flags, reciprocal=True))

    def stream(
        self, query: Sequences | None = None, *, fields: Fields = None, **flags: Flag
    ) -> Iterator[Hit]:
        """As `karlin.stream`."""
        items = self._run(query, fields, flags)
        next(items)
        for found, _ in items:
            yield from found

    def report(self, query: Sequences | None = None, **flags: Flag) -> Report:
        """As `karlin.report`."""
        given = None if query is None else path_or_text(query, "Query")
        words = (f"{name}={value!r}" for name, value in flags.items())
        call = f"karlin.report({', '.join(words)})"
        return _reports.write(
            lambda keywords: _native.report(self._opened, given, call, keywords), flags
        )

    def _run(
        self,
        query: Sequences | None,
        fields: Fields,
        flags: dict[str, Flag],
        reciprocal: bool = False,
    ) -> Iterator[Any]:
        given = None if query is None else path_or_text(query, "Query")
        names, keywords = field_names(fields), as_text(flags)
        return results(
            _native.search(
                self._opened, given, names, Hit._fields, hit_type, reciprocal, keywords
            )
        )


def check(name: Path, **flags: Flag) -> None:
    """Read the whole of a database, and raise `DatabaseError` at the first damage."""
    finish(_native.check(os.fspath(name), as_keywords(flags)))


def _collected(items: Iterator[Any]) -> Hits:
    hits, converged = Hits(), []
    hits.program, hits.task, names = next(items)
    for found, ids in items:
        hits += found
        converged += ids
    hits._fields, hits.converged = tuple(names), tuple(converged)
    return hits


def _listed(names: Path | Iterable[Path]) -> list[str]:
    several = [names] if isinstance(names, (str, os.PathLike)) else names
    return [os.fspath(name) for name in several]


def _mask_files(
    files: list[str], names: list[str], descriptions: list[str]
) -> list[tuple[str, str | None, str]]:
    if len(names) not in (0, len(files)) or len(descriptions) not in (0, len(names)):
        raise InputError(
            "give one mask_id for each mask_data, and one mask_desc for each mask_id"
        )
    return [
        (file, names[at] if names else None, descriptions[at] if descriptions else "")
        for at, file in enumerate(files)
    ]


def _taxid_file(taxids: Any, folder: str) -> Path | None:
    """A dict or a pandas Series is written to a file in `folder`."""
    if taxids is None or isinstance(taxids, (str, os.PathLike)):
        return taxids
    path = os.path.join(folder, "taxid_map")
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"{name} {taxid}\n" for name, taxid in taxids.items())
    return path


def _is_stretch(place: object) -> bool:
    return (
        isinstance(place, tuple)
        and len(place) == 3
        and not isinstance(place[1], (str, tuple))
    )


def _id_and_ends(place: Any) -> tuple[str, tuple[int, int] | None]:
    if isinstance(place, str):
        return place, None
    if not _is_stretch(place):
        raise TypeError(
            "give an id such as hit.saccver, or (hit.saccver, hit.sstart, hit.send)"
        )
    if min(place[1:]) < 1:
        raise InputError(f"{place}: positions count from 1")
    return place[0], (place[1], place[2])
