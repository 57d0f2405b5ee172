"""Reports in any format, as text or in a file, and those of stored results."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping
from html import escape

from . import _native
from ._arguments import Flag, Path, as_text
from ._errors import InputError
from ._jobs import finish

Writer = Callable[[list[tuple[str, str]]], "_native.Job[None]"]


class Report(str):
    """The text of a report. A notebook shows it as it would be printed, or as the page that it is."""

    def _repr_html_(self) -> str:
        if not self[:20].lower().startswith(("<!doctype html", "<html")):
            return f"<pre>{escape(self)}</pre>"
        return (
            '<iframe title="karlin search" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 700px; border: 0" srcdoc="{escape(self)}"></iframe>'
        )


def write(writer: Writer, flags: Mapping[str, Flag]) -> Report:
    """The text that `writer` writes, which is empty if `out` names a file for it."""
    if flags.get("out") is not None:
        finish(writer(as_text(flags)))
        return Report()
    with tempfile.TemporaryDirectory() as folder:
        out = os.path.join(folder, "report")
        finish(writer(as_text({**flags, "out": out})))
        if os.listdir(folder) != ["report"]:
            raise InputError("this format writes a file for each query: give out")
        with open(out, encoding="utf-8", newline="") as file:
            try:
                return Report(file.read())
            except UnicodeDecodeError:
                raise InputError("this format is binary: give out") from None


def reformat(archive: Path, **flags: Flag) -> Report:
    """As `report`, from an archive that a search wrote with `outfmt=11` or `"archive"`."""
    return write(lambda keywords: _native.reformat(archive, keywords), flags)


def merge(*shards: Path, **flags: Flag) -> Report:
    """As `report`, from the files that a search wrote with `shard`."""
    if not shards:
        raise InputError("merge() takes the file of each shard")
    return write(lambda keywords: _native.merge(shards, keywords), flags)
