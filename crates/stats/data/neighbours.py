#!/usr/bin/env python3
"""Measure how a protein's letters depend on those before them, and print neighbours.tsv.

usage: neighbours.py SCOPE40.fa > neighbours.tsv    (needs numpy)
"""

import sys
from pathlib import Path

import numpy as np

LETTERS = "ARNDCQEGHILKMFPSTWYV"
TRAITS, LAGS = 3, 14
# A domain's own composition is blended with this many letters of the whole set's.
BACKGROUND_LETTERS = 250

HEADING = f"""\
# The {TRAITS} traits of amino acids that say most about their neighbours, made by neighbours.py
# from SCOPe 2.06 at 40% identity (Fox, Brenner and Chandonia 2014) without every tenth domain.
# Each line: the trait of {LETTERS}, with variance 1; then its correlation
# between letters 1 to {LAGS} apart, beyond what a domain's composition explains."""


def main() -> None:
    records = Path(sys.argv[1]).read_text().split("\n>")
    texts = [
        record.partition("\n")[2].upper()
        for index, record in enumerate(records)
        if index % 10
    ]
    domains = [
        np.array([LETTERS.index(one) for one in text if one in LETTERS])
        for text in texts
    ]
    shares = np.bincount(np.concatenate(domains)) / sum(map(len, domains))

    excess, pairs = np.zeros((LAGS, 20, 20)), np.zeros(LAGS)
    for codes in domains:
        own = np.bincount(codes, minlength=20) + BACKGROUND_LETTERS * shares
        own /= own.sum()
        for lag in range(1, min(LAGS + 1, len(codes))):
            seen = np.bincount(codes[lag:] * 20 + codes[:-lag], minlength=400).reshape(
                20, 20
            )
            excess[lag - 1] += (seen + seen.T) / 2 - (len(codes) - lag) * np.outer(
                own, own
            )
            pairs[lag - 1] += len(codes) - lag
    correlations = excess / pairs[:, None, None] / np.sqrt(np.outer(shares, shares))

    print(HEADING)
    _, axes = np.linalg.eigh((correlations @ correlations).sum(axis=0))
    for axis in axes.T[::-1][:TRAITS]:
        values = [f"{value:.2f}" for value in axis / np.sqrt(shares)]
        print(
            *values, *(f"{value:.3f}" for value in correlations @ axis @ axis), sep="\t"
        )


if __name__ == "__main__":
    main()
