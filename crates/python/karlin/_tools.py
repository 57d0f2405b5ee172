"""The tools for alignments and their statistics. Results have the keys of their `-json`."""

from __future__ import annotations

from typing import Any, overload

from . import _native
from ._arguments import Flag, Given, Path, Sequences, as_keywords, path_or_text
from ._errors import InputError
from ._jobs import results

Answer = dict[str, Any]


def align(a: Sequences, b: Sequences, **flags: Flag) -> list[Answer]:
    """The exact alignment of each sequence of `a` with each of `b`."""
    job = _native.align(_inputs(a, b), as_keywords(flags))
    return [pair for pairs in results(job) for pair in pairs]


def stats(*pair: Sequences, **flags: Flag) -> Answer:
    """The constants of a scoring scheme and the E-value of a score, or that of two sequences."""
    if len(pair) not in (0, 2):
        raise InputError(f"stats() takes two sequences or none, not {len(pair)}")
    (answer,) = results(
        _native.stats(_inputs(*pair) if pair else None, as_keywords(flags))
    )
    return answer


def seeds(**flags: Flag) -> Answer:
    """The chance that seeding misses an alignment, and its work."""
    (answer,) = results(_native.seeds(as_keywords(flags)))
    return answer


@overload
def matrix(*alignments: Path, out: Path, **flags: Flag) -> None: ...
@overload
def matrix(*alignments: Path, out: None = None, **flags: Flag) -> Answer: ...
def matrix(*alignments: Path, out: Path | None = None, **flags: Flag) -> Answer | None:
    """A substitution matrix. With `out`, write the file that `matrix=` reads instead."""
    (answer,) = results(_native.matrix(alignments, out, as_keywords(flags)))
    return answer if out is None else None


@overload
def train(query: Sequences, target: Sequences, *, out: Path, **flags: Flag) -> None: ...
@overload
def train(
    query: Sequences, target: Sequences, *, out: None = None, **flags: Flag
) -> Answer: ...
def train(
    query: Sequences, target: Sequences, *, out: Path | None = None, **flags: Flag
) -> Answer | None:
    """Scores fitted to the sequences. With `out`, write the file that `matrix=` reads instead."""
    (answer,) = results(_native.train(_inputs(query, target), out, as_keywords(flags)))
    return answer if out is None else None


def _inputs(first: Sequences, second: Sequences) -> tuple[Given, Given]:
    return path_or_text(first, "Query"), path_or_text(second, "Subject")
