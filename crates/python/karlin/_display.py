"""Shows rows as a short table, at a prompt or in a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import Any

# A longer list shows its first and its last rows.
_FIRST, _LAST = 15, 5
_LONGEST_CELL = 40
_GAP = "…"


def as_text(caption: str, fields: list[str], rows: Sequence[Any]) -> str:
    if not rows:
        return caption
    table = [["", *fields], *_cells(fields, rows)]
    widths = [max(map(len, column)) for column in zip(*table)]
    sides = ["<" if is_text else ">" for is_text in _text_columns(fields, rows)]
    lines = (
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths)
        )
        for row in table
    )
    return "\n".join([caption, *map(str.rstrip, lines)])


def as_html(caption: str, fields: list[str], rows: Sequence[Any]) -> str:
    sides = ["left" if is_text else "right" for is_text in _text_columns(fields, rows)]

    def line(tag: str, cells: list[str]) -> str:
        parts = (
            f'<{tag} style="text-align: {side}; white-space: nowrap">{escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides)
        )
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(line("td", cells) for cells in _cells(fields, rows))
    # These classes keep a notebook from reading dollar signs in a title as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p><table>'
        f"<thead>{line('th', ['', *fields])}</thead><tbody>{body}</tbody></table></div>"
    )


def _text_columns(fields: list[str], rows: Sequence[Any]) -> list[bool]:
    """For the row's number and each field, whether it holds text."""
    first = rows[0] if rows else None
    return [False, *(isinstance(getattr(first, name, ""), str) for name in fields)]


def _cells(fields: list[str], rows: Sequence[Any]) -> list[list[str]]:
    def cells(indices: range) -> list[list[str]]:
        return [
            [str(index), *(_cell(name, getattr(rows[index], name)) for name in fields)]
            for index in indices
        ]

    count = len(rows)
    if count <= _FIRST + _LAST:
        return cells(range(count))
    gap = [_GAP] + [""] * len(fields)
    return [*cells(range(_FIRST)), gap, *cells(range(count - _LAST, count))]


def _cell(name: str, value: object) -> str:
    if isinstance(value, float) and name == "evalue":
        return f"{value:.2g}"
    if isinstance(value, float):
        # One difference in a long alignment must not read as 100%.
        return f"{min(value, 99.9) if value < 100 else value:.1f}"
    text = "" if value is None else str(value)
    if len(text) > _LONGEST_CELL:
        text = text[: _LONGEST_CELL - 1] + _GAP
    return "".join(letter if letter.isprintable() else " " for letter in text)
