"""What a search finds."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    NamedTuple,
    SupportsIndex,
    TypeAlias,
    cast,
    overload,
)

from . import _display, _native
from ._errors import InputError

if TYPE_CHECKING:
    import pandas

FIELDS = {name: meaning for name, meaning, _ in _native.fields()}
"""Every field that a search can be asked for, with its meaning."""

_PANDAS_TYPES = {name: dtype for name, _, dtype in _native.fields()}


class Hit(NamedTuple):
    """One alignment. Each field is the `-outfmt` column of its name, but not rounded.

    Positions count from 1 and include both ends. On a reverse strand the start is the larger.
    """

    qaccver: str
    saccver: str
    pident: float
    length: int
    mismatch: int
    gapopen: int
    qstart: int
    qend: int
    sstart: int
    send: int
    evalue: float
    bitscore: float
    score: int
    nident: int
    positive: int
    gaps: int
    qlen: int
    slen: int
    qcovs: int
    scovs: int
    qframe: int
    sframe: int
    staxid: int | None
    stitle: str
    qseq: str
    sseq: str

    def __getattr__(self, name: str) -> Any:
        """A search may be asked for other fields."""
        advice = "; a search gives it if its fields= names it" if name in FIELDS else ""
        raise AttributeError(f"this hit has no field {name}{advice}")


Fields: TypeAlias = str | Iterable[str] | None
"""Names of fields, in a list or as `-outfmt` takes them."""


def field_names(fields: Fields) -> list[str] | None:
    if fields is None:
        return None
    text = fields if isinstance(fields, str) else " ".join(fields)
    if "delim=" in text:
        raise InputError("delim= is for the outfmt of a report")
    return text.replace(",", " ").split()


@cache
def hit_type(fields: tuple[str, ...]) -> type[Hit]:
    """The named tuple with these fields."""
    if fields == Hit._fields:
        return Hit
    members = {
        "__slots__": (),
        "__getattr__": Hit.__getattr__,
        # Pickle cannot find this class by its name, so it is told how to make it.
        "__reduce__": lambda hit: (_hit, (fields, tuple(hit))),
    }
    return cast("type[Hit]", type("Hit", (namedtuple("Hit", fields),), members))


def _hit(fields: tuple[str, ...], values: tuple[Any, ...]) -> Hit:
    return hit_type(fields)._make(values)


class Hits(list[Hit]):
    """The hits of all queries in their order, each query's best subject first."""

    program: str = ""
    """The program that ran, such as "blastn"."""
    task: str = ""
    """Its set of defaults, such as "blastn-short"."""
    converged: tuple[str, ...] = ()
    """The ids of the queries whose last round included no new subject."""
    _fields: tuple[str, ...] = Hit._fields

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the fields that each hit has."""
        return self[0]._fields if self else self._fields

    @overload
    def __getitem__(self, index: SupportsIndex) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Hits: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Hit | Hits:
        if isinstance(index, slice):
            return self._with(super().__getitem__(index))
        return super().__getitem__(index)

    def __add__(self, other: list[Any]) -> Any:
        joined = super().__add__(other)
        if not isinstance(other, Hits) or other.fields != self.fields:
            return joined
        hits = self._with(joined)
        hits.converged += other.converged
        return hits

    def copy(self) -> Hits:
        return self._with(self)

    def filter(self, test: Callable[[Hit], object]) -> Hits:
        """The hits that pass a test, such as `lambda hit: hit.pident > 90`."""
        return self._with(filter(test, self))

    def by_query(self) -> dict[str, Hits]:
        """The hits of each query that has any, by its id."""
        name, groups = self._query_field(), dict[str, Hits]()
        for hit in self:
            query = getattr(hit, name)
            if query not in groups:
                groups[query] = self._with([])
            groups[query].append(hit)
        return groups

    def last_round(self) -> Hits:
        """Of a search in rounds, the hits of each query's last round."""
        if "round" not in self.fields:
            raise InputError("these hits have no field round")
        name, last = self._query_field(), dict[str, int]()
        for hit in self:
            query = getattr(hit, name)
            last[query] = max(hit.round, last.get(query, 0))
        return self.filter(lambda hit: hit.round == last[getattr(hit, name)])

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each hit and a column for each field, of the same types with no hits too."""
        import numpy
        import pandas

        dtypes = [_PANDAS_TYPES[name] for name in self.fields]
        columns = {
            name: pandas.Series(
                column if isinstance(column, list) else numpy.frombuffer(column, dtype),
                dtype=dtype,
                copy=False,
            )
            for name, dtype, column in zip(
                self.fields, dtypes, _native.columns(self, dtypes)
            )
        }
        return pandas.DataFrame(columns, copy=False)

    def __repr__(self) -> str:
        return _display.as_text(self._caption(), self._shown_fields(), self)

    def _repr_html_(self) -> str:
        return _display.as_html(self._caption(), self._shown_fields(), self)

    def _with(self, hits: Iterable[Hit]) -> Hits:
        """Other hits of the same search."""
        others = Hits(hits)
        vars(others).update(vars(self))
        return others

    def _query_field(self) -> str:
        for name in ("qaccver", "qseqid", "qacc"):
            if name in self.fields:
                return name
        raise InputError("these hits do not name their queries: ask for qaccver")

    def _caption(self) -> str:
        count = f"{len(self):,} hit{'' if len(self) == 1 else 's'}"
        task = f" -task {self.task}" if self.task != self.program else ""
        return f"{count} of {self.program}{task}" if self.program else count

    def _shown_fields(self) -> list[str]:
        """All that were asked for by name, but of the usual ones only those that people read."""
        usual = len(Hit._fields)
        if self.fields[:usual] != Hit._fields:
            return list(self.fields)
        return [*self.fields[:12], *self.fields[usual:], "stitle"]
