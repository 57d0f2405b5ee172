"""Makes PSSMs of a trial's subjects, for the database of rpsblast, rpstblastn and deltablast."""

from __future__ import annotations

from pathlib import Path

PROFILE_PROGRAMS = ("rpsblast", "rpstblastn")
LETTERS = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
GROUPS = ("AGST", "C", "DENQ", "FWY", "HKR", "ILMV", "P")
# The PSSMs are text, at about 800 bytes a position.
MOST_POSITIONS = 6000


def column(own: str) -> list[int]:
    """In millionths: half for the letter, a fifth for its group, and the rest for all."""
    group = next((group for group in GROUPS if own in group), "")
    return [
        15_000 + 500_000 * (letter == own) + 200_000 * (letter in group) // len(group)
        if group and letter in "".join(GROUPS)
        else 0
        for letter in LETTERS
    ]


def write_pssms(subjects: tuple[tuple[str, str], ...], folder: Path) -> None:
    """Writes PSSMs with counts but no scores for the first subjects, and lists them in the file pssms."""
    names, positions = [], 0
    for id, sequence in subjects:
        letters = sequence.upper()[: MOST_POSITIONS - positions]
        if not letters:
            break
        shares = ",\n".join(f"{{{n},10,-6}}" for own in letters for n in column(own))
        counts = ",".join(f"{{{6 + at // 9 % 20},10,0}}" for at in range(len(letters)))
        (folder / id).write_text(
            f"PssmWithParameters ::= {{ pssm {{ numRows 28, numColumns {len(letters)},\n"
            f'query seq {{ id {{ local str "{id}" }}, descr {{ title "sequence {id}" }},\n'
            f'inst {{ repr raw, mol aa, length {len(letters)}, seq-data ncbieaa "{letters}" }} }},\n'
            f"intermediateData {{ weightedResFreqsPerPos {{ {shares} }},\n"
            f"freqRatios {{ {shares} }}, numIndeptObsr {{ {counts} }} }} }} }}\n"
        )
        names.append(id)
        positions += len(letters)
    (folder / "pssms").write_text("\n".join(names) + "\n")
