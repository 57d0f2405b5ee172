#!/usr/bin/env python3
"""Train the two networks of the sensitive tasks, and pick their reference proteins.

usage: train.py KARLIN SWISSPROT.fa WORK OUT    (needs numpy; about ten minutes on one core)

It writes profile.network, background.network and reference.txt into OUT, which is
crates/stats/data, and keeps the alignments in WORK. bench/prepare.sh lays out the Swiss-Prot that
the shipped files were made from. Every draw is seeded; the last bits depend on numpy's BLAS.
"""

import sys
from pathlib import Path

import numpy as np
from families import ABSENT, OTHER, SYMBOLS, Codes, align, diverse, encode, families
from network import BATCH, Floats, Network, softmax
from numpy.lib.stride_tricks import sliding_window_view
from training_set import FLANK, Examples, collect, one_hot

# The letters before a position that the background network sees.
MEMORY = 32
REFERENCES, REFERENCE_LENGTH = 128, 120


def profile_network(
    examples: Examples, shares: Floats, random: np.random.Generator
) -> Network:
    """Its outputs are the log odds of the twenty amino acids, and the logit of a gap."""
    windows = sliding_window_view(examples.columns, (2 * FLANK + 1, SYMBOLS))[:, 0]
    network = Network(2 * FLANK + 1, FLANK, [256, 192, 128, OTHER + 1], random)
    network.biases[-1][0, OTHER] = -3

    def draw() -> tuple[Floats, Floats]:
        drawn = random.integers(len(examples.places), size=BATCH)
        inputs = windows[examples.places[drawn] - FLANK] * np.float32(1 / 255)
        return inputs, examples.targets[drawn].astype(np.float32)

    def error(outputs: Floats, targets: Floats) -> Floats:
        gap = 1 / (1 + np.exp(-outputs[:, OTHER]))
        predicted = np.column_stack([softmax(outputs[:, :OTHER]), gap])
        weighted: Floats = (predicted - targets[:, :-1]) * targets[:, -1:]
        return weighted

    network.train(48_000, draw, error)
    network.biases[-1][0, :OTHER] -= np.log(shares)
    return network


def background_network(text: Codes, random: np.random.Generator) -> Network:
    """Its outputs are the log chances of the amino acid that follows the window."""
    windows, places = sliding_window_view(text, MEMORY), np.flatnonzero(text < OTHER)
    network = Network(MEMORY, MEMORY - 1, [32, OTHER], random)

    def draw() -> tuple[Floats, Floats]:
        drawn = places[random.integers(len(places), size=BATCH)]
        return one_hot(windows[drawn - MEMORY]), one_hot(text[drawn])[:, :OTHER]

    network.train(16_000, draw, lambda outputs, targets: softmax(outputs) - targets)
    return network


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    karlin, fasta, work, out = (Path(word).resolve() for word in sys.argv[1:])
    work.mkdir(exist_ok=True)
    random = np.random.default_rng(1)
    proteins = diverse(fasta, random)

    middles = [
        one[(len(one) - REFERENCE_LENGTH) // 2 :][:REFERENCE_LENGTH]
        for one in proteins
        if len(one) >= REFERENCE_LENGTH
    ]
    heading = (
        "# The middles of unrelated proteins, which train/train.py drew from Swiss-Prot\n"
        "# (The UniProt Consortium; CC BY 4.0).\n"
    )
    lines = "".join(f"{one}\n" for one in middles[-REFERENCES:])
    (out / "reference.txt").write_text(heading + lines)

    border = np.full(MEMORY, ABSENT, np.uint8)
    text = np.concatenate([part for one in proteins for part in (border, encode(one))])
    network = background_network(text, random)
    (out / "background.network").write_bytes(network.to_bytes())

    table = align(karlin, proteins, work)
    examples = collect(families(table, proteins, random), proteins, random)
    counts = np.bincount(text)[:OTHER].astype(np.float32)
    network = profile_network(examples, counts / counts.sum(), random)
    (out / "profile.network").write_bytes(network.to_bytes())


if __name__ == "__main__":
    main()
