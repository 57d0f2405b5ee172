"""The trials of windowmasker. Both programs count a small genome, and mask it by BLAST+'s counts."""

from __future__ import annotations

import itertools
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

from differ_flags import Flag, each
from differ_play import Outcome, Player, failure
from differ_rows import Fault
from differ_samples import genome, mutated, stretch

GENOMES = ["human_chrX.fa", "human_chrX.fa", "fly_chr2R.fa", "hpylori_puno.fa"]
COUNTING: list[list[Flag]] = [
    each("-unit", "5,7,8,9,10,11") + each("-genome_size", "50000,3000000"),
    each("-t_low_pct", "50,80,95") + each("-t_low", "1,2,5"),
    each("-t_extend_pct", "96,98"),
    each("-t_thres_pct", "99.1,99.7"),
    each("-t_high_pct", "99.75,99.95") + each("-t_high", "40,300"),
    each("-mem", "1,16"),
    each("-meta", "a note"),
    [("-parse_seqids",)],
]
MASKING: list[list[Flag]] = [
    each("-window", "16,20,50"),
    each("-t_low", "2,4,10"),
    each("-t_extend", "3,8,20") + each("-t_extend_pct", "95,98.5"),
    each("-t_thres", "5,12,40") + each("-t_thres_pct", "99,99.9"),
    each("-t_high", "15,100") + each("-t_high_pct", "99.6,99.9"),
    each("-set_t_low", "1,3"),
    each("-set_t_high", "10,500"),
    each("-dust", "true") + each("-dust -dust_level", "true 15,true 30"),
    each("-outfmt", "fasta,seqloc_asn1_text,maskinfo_asn1_text,maskinfo_asn1_bin"),
    [("-parse_seqids",)],
]


@dataclass(frozen=True)
class MaskTrial:
    source: str
    sequences: tuple[str, ...]
    counting: tuple[str, ...]
    masking: tuple[str, ...]

    def commands(self) -> list[list[str]]:
        """Each stage, without its -out."""
        common = ["windowmasker", "-in", "genome.fa"]
        return [
            [*common, "-mk_counts", *self.counting],
            [*common, "-ustat", "counts", *self.masking],
        ]

    def write(self, folder: Path) -> None:
        entries = (f">s{i} part {i}\n{s}\n" for i, s in enumerate(self.sequences))
        (folder / "genome.fa").write_text("".join(entries))

    def __str__(self) -> str:
        return " then ".join(map(shlex.join, self.commands()))


def draw_masking(seed: int, number: int) -> MaskTrial:
    rng = Random(f"{seed}/{number}")

    def flags(menu: list[list[Flag]]) -> tuple[str, ...]:
        choices = rng.sample(menu, rng.randint(0, 4))
        return tuple(itertools.chain(*map(rng.choice, choices)))

    source = rng.choice(GENOMES)
    lengths = [100_000] + rng.choices([12, 300, 20_000, 200_000], k=rng.randint(0, 4))
    parts = [stretch(rng, genome(source), length) for length in lengths]
    counting, masking = flags(COUNTING), flags(MASKING)
    # docs/masking.md gives the differences that these two rules keep out.
    formats = ["ascii", "binary", "oascii"]
    if not any(word.startswith(("-t_", "-set_t_")) for word in masking):
        formats += ["obinary"] * 3
    if "-dust" in masking:
        parts = [part.replace("N", "") or "A" for part in parts]
    elif rng.random() < 0.5:
        parts[-1] = mutated(rng, parts[-1], 0.002, 0, "NNNRYacgt")
    counting += ("-sformat", rng.choice(formats))
    return MaskTrial(source, tuple(parts), counting, masking)


def difference(kind: str, theirs: bytes, ours: bytes) -> list[Fault]:
    lines = itertools.zip_longest(theirs.split(b"\n"), ours.split(b"\n"))
    for number, (one, other) in enumerate(lines, 1):
        if one != other:
            return [Fault(kind, f"line {number}: {one!r:.100}", f"{other!r:.100}")]
    return []


def play_masking(player: Player, trial: MaskTrial) -> Outcome:
    outcome = Outcome()
    with tempfile.TemporaryDirectory(prefix="differ-") as name:
        folder = Path(name)
        trial.write(folder)
        for kind, words in zip(("counts", "masks"), trial.commands()):
            blast = player.run("blast", [*words, "-out", kind], folder)
            words += ["-out", "own", "-num_threads", "1"]
            karlin = player.run("karlin", words, folder)
            before = outcome.seconds
            outcome.seconds = before[0] + blast.seconds, before[1] + karlin.seconds
            outcome.blast_failed = blast.status != 0
            outcome.faults += failure(karlin, outcome.blast_failed)
            if blast.status != 0 or karlin.status != 0:
                break
            theirs, ours = ((folder / file).read_bytes() for file in (kind, "own"))
            outcome.faults += difference(kind, theirs, ours)
            outcome.files_compared += 1
    return outcome


def save_masking(trial: MaskTrial, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    trial.write(folder)
    counting, masking = (shlex.join(["karlin", *words]) for words in trial.commands())
    (folder / "command").write_text(f"{counting} -out counts\n{masking}\n")
