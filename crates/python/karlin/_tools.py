"""The tools for alignments and their statistics. Each returns its command's JSON answer."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, overload

from . import _native
from ._arguments import Flag, Path, Sequences, path_or_text, words
from ._errors import KarlinError
from ._jobs import results

Answer = dict[str, Any]


def align(a: Sequences, b: Sequences, **flags: Flag) -> list[Answer]:
    """The exact alignment of each sequence of `a` with each of `b`."""
    pairs: list[Answer] = _answer("align", [a, b], flags)["alignments"]
    return pairs


def stats(*pair: Sequences, **flags: Flag) -> Answer:
    """The constants of a scoring scheme and the E-value of a score, or that of two sequences."""
    return _answer("stats", pair, flags)


def seeds(**flags: Flag) -> Answer:
    """The chance that seeding misses an alignment, and its work."""
    return _answer("seeds", [], flags)


@overload
def matrix(*alignments: Path, out: Path, **flags: Flag) -> None: ...
@overload
def matrix(*alignments: Path, out: None = None, **flags: Flag) -> Answer: ...
def matrix(*alignments: Path, out: Path | None = None, **flags: Flag) -> Answer | None:
    """A substitution matrix. With `out`, write the file that `matrix=` reads instead."""
    return _answer_or_file("matrix", alignments, out, flags)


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
    return _answer_or_file("train", [query, target], out, flags)


def _answer_or_file(
    name: str, inputs: Sequence[Sequences], out: Path | None, flags: dict[str, Flag]
) -> Answer | None:
    if out is None:
        return _answer(name, inputs, flags)
    _run(name, inputs, flags | {"out": out})
    return None


def _answer(name: str, inputs: Sequence[Sequences], flags: dict[str, Flag]) -> Answer:
    # Imported late, as is tempfile, since the command starts by way of this package.
    import json

    if "out" in flags:
        raise TypeError(f"{name}() returns its answer, and takes no 'out'")
    answer: Answer = json.loads(_run(name, inputs, flags | {"json": True}))
    return answer


def _run(name: str, inputs: Sequence[Sequences], flags: dict[str, Flag]) -> str:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="karlin-") as folder:
        paths = []
        for number, sequences in enumerate(inputs, 1):
            given = path_or_text(sequences, "Query" if number == 1 else "Subject")
            if isinstance(given, str):
                paths.append(given)
                continue
            paths.append(os.path.join(folder, f"argument {number}"))
            with open(paths[-1], "wb") as file:
                file.write(given)
        try:
            (text,) = results(_native.tool(name, [*words(flags), "--", *paths]))
        except KarlinError as error:
            raise type(error)(str(error).replace(folder + os.sep, "")) from None
    return text
