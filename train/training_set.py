"""What the profile network learns from: a few relatives, and the letters of more distant ones."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from families import ABSENT, OTHER, SYMBOLS, Codes, Family, encode
from network import Floats
from numpy.typing import NDArray

# The columns that the network sees on either side.
FLANK = 16
# A relative is distant below the first identity, and counts in full below the second.
DISTANT = 0.36, 0.25
PER_FAMILY, SINGLE_SHARE, MOST_SEEN = 9, 0.5, 40


@dataclass
class Examples:
    # Alignments end to end, with flanks: the root of each symbol's share, times 255.
    columns: Codes
    places: NDArray[np.int64]
    # For each place: the shares of the twenty, the share of rows that open a gap, and a weight.
    targets: NDArray[np.float16]


def one_hot(rows: Codes) -> Floats:
    return np.eye(SYMBOLS, dtype=np.float32)[rows]


def shares(rows: Codes) -> Floats:
    """Each symbol's share in each column, with the weights of Henikoff and Henikoff (1994)."""
    cells = one_hot(rows)
    counts = cells[:, :, :OTHER].sum(axis=0)
    distinct = (counts > 0).sum(axis=1, keepdims=True)
    credit = (distinct > 1) / np.maximum(counts * distinct, 1)
    weights = (cells[:, :, :OTHER] * credit).sum(axis=(1, 2)) + 1e-3
    weights /= (rows < OTHER).sum(axis=1) + 10
    columns: Floats = np.tensordot(weights.astype(np.float32), cells, 1)
    columns[:, ABSENT] = 0
    columns /= np.maximum(columns.sum(axis=1, keepdims=True), 1e-30)
    return columns


def collect(
    families: Iterable[Family], proteins: list[str], random: np.random.Generator
) -> Examples:
    flank = one_hot(np.full(FLANK, ABSENT, np.uint8)).astype(np.uint8) * 255
    columns, places, targets, start = [flank], [], [], FLANK
    uses = np.zeros(len(proteins))
    for family in families:
        known = family.rows < OTHER
        cells = one_hot(family.rows)[:, :, :OTHER].reshape(len(known), -1)
        overlap = known.astype(np.float32) @ known.T
        identity = cells @ cells.T / np.maximum(overlap, 1)
        rarity = 1 / np.maximum((identity > 0.45).sum(axis=1), 1)
        order = np.argsort(uses[family.members] + random.random(len(known)))
        for row in order[:PER_FAMILY]:
            # A search meets the nearer relatives first.
            count = (
                1 if random.random() < SINGLE_SHARE else MOST_SEEN ** random.random()
            )
            nearness = identity[row] + random.normal(0, 0.04, len(known))
            nearness[row] = np.inf
            seen = np.argsort(-nearness)[: min(int(np.ceil(count)), len(known) - 1)]
            nearest = np.where(overlap[seen] >= 40, identity[seen], 0).max(axis=0)
            weights = rarity * np.interp(-nearest, np.negative(DISTANT), (0, 1))
            weights[overlap[row] < 40] = 0
            counts = (weights.astype(np.float32) @ cells).reshape(-1, OTHER)
            total = counts.sum(axis=1)
            usable = known[row] & (total > 0.2)
            if not usable.any() or uses[family.members[row]] >= 3:
                continue
            uses[family.members[row]] += 1

            letters = encode(proteins[family.members[row]])
            rows = np.full((len(seen), len(letters)), ABSENT, np.uint8)
            rows[:, family.positions[row, known[row]]] = family.rows[seen][
                :, known[row]
            ]
            rows[0] = letters
            columns += [np.round(255 * np.sqrt(shares(rows))).astype(np.uint8), flank]
            places.append(start + family.positions[row, usable].astype(np.int64))
            start += len(letters) + FLANK

            opens = np.minimum(weights @ (family.opens | family.opens[row]), total)
            found = np.column_stack([counts, opens])[usable] / total[usable, None]
            trust = np.sqrt(np.minimum(total[usable] / 6, 1))
            targets.append(np.column_stack([found, trust]).astype(np.float16))
    return Examples(*map(np.concatenate, (columns, places, targets)))
