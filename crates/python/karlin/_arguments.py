"""Turns Python's values into paths, FASTA text and settings."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

from ._errors import InputError
from ._jobs import warn


@runtime_checkable
class Record(Protocol):
    """Such as Biopython's `SeqRecord`."""

    id: Any
    seq: Any
    description: Any


@runtime_checkable
class Letters(Protocol):
    """Such as Biopython's `Seq`."""

    def __bytes__(self) -> bytes: ...
    def reverse_complement(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
One: TypeAlias = str | Record | Letters
Sequences: TypeAlias = Path | bytes | One | Iterable[One | Path] | Mapping[str, One]
Given: TypeAlias = str | bytes | list[str | bytes]
Flag: TypeAlias = bool | float | Path | Iterable[float | Path] | None

# Lower-case words are far more often names than proteins.
_SEQUENCE = re.compile(r"[A-Z][A-Za-z*-]*[A-Z*]|[ACGTUNacgtun-]+|[A-Za-z*-]{40,}|[A-Z]")

_FILE_NAME = re.compile(
    r"[/\\]|\.(f[a-z]{1,4}|mfa|pep|seq|txt|gz|bgz|bz2|xz|zst)$|_.*\."
)

# False turns these off. For any other keyword it is the same as leaving it out.
_YES_OR_NO = {"seg", "dust", "soft_masking", "sum_stats", "comp_based_stats"}
_SEPARATORS = {
    "query_loc": "-",
    "subject_loc": "-",
    "range": "-",
    "seg": " ",
    "dust": " ",
    "outfmt": " ",
}


def path_or_text(sequences: Sequences, role: str, shortest: int = 1) -> Given:
    """A path as a string, the text of a file as bytes, or a list of these.

    Sequences without a name get `role` and a number.
    A word of fewer than `shortest` letters is never taken for a sequence.
    """
    if isinstance(sequences, os.PathLike):
        return os.fsdecode(sequences)
    if isinstance(sequences, bytes):
        return sequences
    if isinstance(sequences, str):
        text = sequences.strip()
        is_letters = len(text) >= shortest and _SEQUENCE.fullmatch(text)
        if not text or text[0] == ">" or "\n" in text:
            return sequences.encode()
        if is_letters and not os.path.isfile(sequences):
            return _fasta(text, f"{role}_1").encode()
        return sequences
    # A pandas object answers to the names of its columns or labels, so it may pass for a record.
    if _is_pandas(sequences, "DataFrame"):
        raise TypeError(
            'give one column of a DataFrame, such as table.set_index("id")["sequence"]'
        )
    if isinstance(sequences, Mapping) or _is_pandas(sequences, "Series"):
        return _named(sequences)
    if isinstance(sequences, (Record, Letters)):
        return _fasta(sequences, f"{role}_1").encode()
    if hasattr(sequences, "read"):
        content = sequences.read()
        return content if isinstance(content, bytes) else str(content).encode()
    if isinstance(sequences, Iterable):
        parts = [_part(one, f"{role}_{n}") for n, one in enumerate(sequences, 1)]
        texts = [part for part in parts if isinstance(part, bytes)]
        return b"".join(texts) if len(texts) == len(parts) else parts
    raise TypeError(f"give a path, a string or records, not {type(sequences).__name__}")


def _is_pandas(value: object, kind: str) -> bool:
    """Without importing pandas, which is optional and slow to load."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def _named(sequences: Any) -> bytes:
    """A dict or a pandas Series as FASTA, with its keys or labels for titles."""
    records, titles, clash = [], dict[str, str](), None
    for label, one in sequences.items():
        title = "|".join(map(str, label)) if isinstance(label, tuple) else str(label)
        if _is_path(one):
            raise InputError(
                "a dict or a Series holds sequences by their names: give files in a list"
            )
        try:
            records.append(_fasta(_letters(one), title))
        except TypeError as error:
            raise TypeError(f"{title}: {error}") from None
        for word in title.split()[:1]:
            if titles.setdefault(word, title) != title:
                clash = clash or f"'{titles[word]}' and '{title}'"
    if clash:
        warn(f"{clash} get the same id, since an id ends at the first space")
    return "".join(records).encode()


def _is_path(one: One | Path) -> bool:
    """A misspelt file name must fail as a missing file, and not be searched as a peptide."""
    if isinstance(one, str) and ">" not in one and "\n" not in one:
        return len(one) < 4096 and bool(_FILE_NAME.search(one) or os.path.isfile(one))
    return isinstance(one, os.PathLike)


def _part(one: Any, name: str) -> str | bytes:
    return os.fsdecode(one) if _is_path(one) else _fasta(one, name).encode()


def _fasta(one: One, name: str) -> str:
    """A record's own title goes before `name`."""
    title = _title(one) if hasattr(one, "seq") and isinstance(one, Record) else ""
    return f">{' '.join((title or name).splitlines())}\n{_letters(one)}\n"


def _letters(one: One) -> str:
    letters = getattr(one, "seq", one)
    if not isinstance(letters, (str, Letters)):
        kind = type(letters).__name__
        raise TypeError(f"a sequence is a string, a Seq or a SeqRecord, not {kind}")
    text = str(letters)
    if ">" in text:
        raise InputError("a sequence holds '>': give FASTA text as one string")
    return text


def _title(record: Record) -> str:
    """Biopython's description starts with the id if it was read from FASTA."""
    name, description = (
        "" if part is None or part.startswith("<unknown ") else part
        for part in (record.id, record.description)
    )
    if description.split()[:1] == [name]:
        return description
    return f"{name} {description}".strip()


def as_text(flags: Mapping[str, Flag]) -> list[tuple[str, str]]:
    """The names and values of the keywords that are set, as the table of settings reads them."""
    named = []
    for name, value in flags.items():
        if value is None or value is False and name not in _YES_OR_NO:
            continue
        if isinstance(value, bool) and name in _YES_OR_NO:
            text = "yes" if value else "no"
            text = str(value) if name == "comp_based_stats" else text
        else:
            text = _text(name, value)
        named.append((name, text))
    return named


def as_keywords(flags: Mapping[str, Flag]) -> dict[str, Flag]:
    """The keywords that are set, with paths and lists as text, for the request of a tool."""
    return {
        name: value if _is_scalar(value) else _text(name, value)
        for name, value in flags.items()
        if value is not None and value is not False
    }


def _is_scalar(value: Flag) -> bool:
    return not isinstance(value, (os.PathLike, Iterable))


def _text(name: str, value: Flag) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fspath(value)
    if isinstance(value, Iterable):
        return _SEPARATORS.get(name, ",").join(map(str, value))
    return str(value)
