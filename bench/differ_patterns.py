"""Draws a PROSITE pattern that matches a query, for the trials of psiblast -phi_pattern."""

from __future__ import annotations

from random import Random

from differ_profiles import GROUPS
from differ_samples import AMINO_ACIDS


def position(rng: Random, letter: str) -> str:
    """A position that this letter fills."""
    if letter not in AMINO_ACIDS:
        return "x"
    group = next(group for group in GROUPS if letter in group)
    others = "".join(rng.sample(AMINO_ACIDS.replace(letter, ""), rng.randint(1, 4)))
    return rng.choice([letter, letter, f"[{group}]", f"[{letter}{others}]"])


def spacer(rng: Random, letters: str, reach: int) -> str:
    """Something unspecific that these letters fill."""
    count = len(letters)
    least = max(0, count - rng.choice([0, 1, 2, reach // 2]))
    most = count + rng.choice([1, 1, 2, reach])
    absent = rng.choice([letter for letter in AMINO_ACIDS if letter not in letters])
    return rng.choice([f"x({count})", f"{{{absent}}}({count})", f"x({least},{most})"])


def draw_pattern(rng: Random, query: str, reach: int) -> str:
    """A few positions of a stretch of the query. A run of x may be up to `reach` letters longer."""
    at = rng.randrange(1, max(2, len(query) - 20))
    parts: list[str] = []
    for _ in range(rng.choice([5, 6, 7, 9])):
        skipped = rng.choice([0, 0, 0, 1, 2, 4, 8]) if parts else 0
        if at + skipped >= len(query):
            break
        if skipped:
            parts.append(spacer(rng, query[at : at + skipped], reach))
        parts.append(position(rng, query[at + skipped]))
        at += skipped + 1
    return "-".join(parts) + rng.choice(["", "."])
