"""Sequences that come out of a database or a masker."""

from __future__ import annotations

from dataclasses import dataclass, field

from . import _native
from ._arguments import Flag, Path, Sequences, as_keywords, path_or_text
from ._jobs import results

_FASTA_LINE = 80


@dataclass(frozen=True, slots=True)
class Entry:
    """A sequence with its title. It can be searched with, like a Biopython record."""

    id: str
    description: str
    """The title after the id."""
    seq: str = field(repr=False)
    taxid: int | None = None

    def fasta(self) -> str:
        title, starts = (
            f">{self.id} {self.description}",
            range(0, len(self.seq), _FASTA_LINE),
        )
        lines = [" ".join(title.splitlines()).rstrip()]
        lines += (self.seq[start : start + _FASTA_LINE] for start in starts)
        return "\n".join(lines) + "\n"


@dataclass(frozen=True, slots=True)
class Masked(Entry):
    """A sequence whose masked letters are in lower case."""

    masks: tuple[tuple[int, int], ...] = ()
    """The first and the last position of each mask, counted from 1."""


def dustmasker(
    sequences: Sequences, *, out: Path | None = None, **flags: Flag
) -> list[Masked]:
    """Mask the low-complexity stretches of DNA. With `out`, write that file instead."""
    return _mask(sequences, "dustmasker", out, flags)


def segmasker(
    sequences: Sequences, *, out: Path | None = None, **flags: Flag
) -> list[Masked]:
    """Mask the low-complexity stretches of proteins. With `out`, write that file instead."""
    return _mask(sequences, "segmasker", out, flags)


def mk_counts(genome: Sequences, out: Path, **flags: Flag) -> None:
    """Count the short words of a genome into the file that `windowmasker` reads."""
    job = _native.mk_counts(path_or_text(genome, "Sequence"), out, as_keywords(flags))
    list(results(job))


def windowmasker(
    sequences: Sequences, ustat: Path, *, out: Path | None = None, **flags: Flag
) -> list[Masked]:
    """Mask the repeats of DNA by the counts in `ustat`. With `out`, write that file instead."""
    return _mask(sequences, "windowmasker", out, {**flags, "ustat": ustat})


def _mask(
    sequences: Sequences, program: str, out: Path | None, flags: dict[str, Flag]
) -> list[Masked]:
    given = path_or_text(sequences, "Sequence")
    masked = []
    for title, letters, masks in results(
        _native.mask(given, program, out, as_keywords(flags))
    ):
        name, description, *_ = *title.split(None, 1), "", ""
        masked.append(Masked(name, description, letters, None, tuple(masks)))
    return masked
