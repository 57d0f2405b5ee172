"""Small samples of related real sequences, for differ.py to search.

A source takes a seeded generator, and returns queries and subjects. The data are those that
prepare.sh lays out.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from random import Random

from fasta import read_fasta
from jobs import DATA

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
GENETIC_CODE = dict(
    zip(
        map("".join, itertools.product("TCAG", repeat=3)),
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
    )
)
CODONS = {a: [c for c, b in GENETIC_CODE.items() if a == b] for a in AMINO_ACIDS}
COMPLEMENT = str.maketrans("ACGTRYKMBDHV", "TGCAYRMKVHDB")
PROTEIN_NAME = r"^\S+ (?!Unchar|Putative unch|Predicted)(.*?)(?: \(| OS=)"
REPEAT_NAME = r"(?i)(zinc finger|collagen|mucin|leucine-rich|ankyrin|plasmodium|keratin|cadherin|WD repeat)"

Sample = tuple[list[str], list[str]]


@functools.cache
def records(name: str) -> list[tuple[str, str]]:
    return read_fasta(DATA / name)


@functools.cache
def genome(name: str) -> str:
    return "".join(letters for _, letters in read_fasta(DATA / name))


@functools.cache
def protein_groups(pattern: str) -> list[list[str]]:
    """Proteins, grouped by what the pattern captures in their titles."""
    groups = defaultdict(list)
    for title, letters in records("uniprot20k.fa"):
        if (match := re.search(pattern, title)) and len(letters) <= 3000:
            groups[match[1].lower()].append(letters)
    return [members for members in groups.values() if len(members) >= 4]


def reverse_complement(dna: str) -> str:
    return dna.translate(COMPLEMENT)[::-1]


def open_reading_frames(dna: str) -> list[str]:
    frames = (
        "".join(GENETIC_CODE.get(codon, "X") for codon in re.findall("...", strand[i:]))
        for strand in (dna, reverse_complement(dna))
        for i in range(3)
    )
    return [orf for frame in frames for orf in re.findall("M[^*]{90,}", frame)]


def stretch(rng: Random, letters: str, length: int) -> str:
    start = rng.randrange(max(1, len(letters) - length))
    return letters[start : start + length]


def mutated(
    rng: Random, letters: str, changes: float, indels: float, alphabet: str = "ACGT"
) -> str:
    out = []
    for letter in letters:
        draw = rng.random()
        if draw < indels / 2:
            continue
        if draw < indels:
            out.append(rng.choice(alphabet))
        out.append(rng.choice(alphabet) if rng.random() < changes else letter)
    return "".join(out)


def with_loci(rng: Random, draw: Callable[[], str], name: str, count: int) -> Sample:
    """Drawn queries, each with the stretch of a genome round a word that the two share."""
    queries: list[str] = []
    loci: list[str] = []
    while len(queries) < count:
        query = draw()
        word = stretch(rng, query, 22)
        at = max(map(genome(name).find, (word, reverse_complement(word))))
        if at >= 0:
            queries.append(query)
            loci.append(genome(name)[max(0, at - 8000) : at + 8000])
    return queries, loci


def decoys(rng: Random) -> list[str]:
    drawn = rng.sample(records("uniprot20k.fa"), rng.choice([0, 30, 200]))
    return [letters for _, letters in drawn]


def relatives(rng: Random, pattern: str, groups: int) -> Sample:
    queries, subjects = [], []
    for members in rng.sample(protein_groups(pattern), groups):
        queries += rng.sample(members, 2)
        subjects += rng.sample(members, min(len(members), 25))
    return queries, subjects + decoys(rng)


def families(rng: Random) -> Sample:
    return relatives(rng, PROTEIN_NAME, rng.choice([1, 3, 8]))


def diverged_domains(rng: Random) -> Sample:
    """Parts of proteins, changed until their relatives are near the limit of detection."""
    queries, subjects = families(rng)
    parts = [stretch(rng, query, rng.choice([80, 200])) for query in queries]
    changes = rng.choice([0.3, 0.45, 0.6])
    return [mutated(rng, part, changes, 0.03, AMINO_ACIDS) for part in parts], subjects


def protein_repeats(rng: Random) -> Sample:
    return relatives(rng, REPEAT_NAME, 1)


def peptides(rng: Random) -> Sample:
    queries, subjects = families(rng)
    parts = [stretch(rng, q, rng.choice([9, 15, 20, 30, 45])) for q in queries * 4]
    return [mutated(rng, part, 0.08, 0.02, AMINO_ACIDS) for part in parts], subjects


def strains(rng: Random) -> Sample:
    """Stretches of one strain of H. pylori, and their loci in another."""

    def draw() -> str:
        return stretch(rng, genome("hpylori_g27.fa"), rng.choice([300, 1500, 6000]))

    return with_loci(rng, draw, "hpylori_puno.fa", 3)


def transcripts(rng: Random) -> Sample:
    """Fly ESTs, and their loci."""
    ests = records("fly_ests.fa")
    return with_loci(rng, lambda: rng.choice(ests)[1], "fly_chr2R.fa", 4)


def ribosomal(rng: Random) -> Sample:
    """Runs of neighbours in the file of 16S genes, which is too large to read whole."""
    path, genes = DATA / "16s.fa", []
    with path.open("rb") as file:
        for _ in range(rng.choice([2, 10])):
            file.seek(rng.randrange(path.stat().st_size - 20000))
            entries = file.read(12000).decode("latin1").split("\n>")[1:-1]
            genes += ["".join(entry.split("\n")[1:]) for entry in entries]
    queries = [stretch(rng, g, rng.choice([250, 2000])) for g in rng.sample(genes, 2)]
    return queries, genes


def human_repeats(rng: Random) -> Sample:
    """Unrelated stretches of a human chromosome, which share Alu and L1."""
    while True:
        lengths = (2000, 6000, 50000, 50000)
        parts = [stretch(rng, genome("human_chrX.fa"), n) for n in lengths]
        if all(part.count("N") < 1000 for part in parts):
            return parts[:2], parts[2:]


def noisy_reads(rng: Random) -> Sample:
    queries, subjects = strains(rng)
    rate = rng.choice([0.02, 0.05, 0.1])
    return [mutated(rng, query, rate / 2, rate) for query in queries], subjects


def short_reads(rng: Random) -> Sample:
    queries, subjects = rng.choice([strains, transcripts])(rng)
    reads = [stretch(rng, q, rng.choice([20, 30, 50, 75, 150])) for q in queries * 10]
    return [mutated(rng, read, 0.03, 0.005, "ACGTACGTN") for read in reads], subjects


def bacterial_genes(rng: Random) -> Sample:
    """Proteins, and DNA that codes for their relatives: diverged, and at times frameshifted."""
    while True:
        own, other = strains(rng)
        if proteins := [orf for dna in own for orf in open_reading_frames(dna)]:
            changes, indels = rng.choice([(0, 0), (0, 0.01), (0.2, 0), (0.35, 0.002)])
            return proteins[:8], [mutated(rng, dna, changes, indels) for dna in other]


def fly_genes(rng: Random) -> Sample:
    """Fly proteins, and their genes with introns."""
    proteins: list[str] = []
    genes: list[str] = []
    chromosome = genome("fly_chr2R.fa")
    while len(genes) < 2:
        protein = rng.choice(records("fly_proteins.fa"))[1].rstrip("*")
        codons = ("|".join(CODONS.get(a, ["..."])) for a in stretch(rng, protein, 8))
        pattern = re.compile("".join(f"(?:{choice})" for choice in codons))
        if len(protein) < 2500 and (
            match := pattern.search(chromosome, 2_000_000, 7_000_000)
        ):
            proteins.append(protein)
            genes.append(chromosome[match.start() - 8000 : match.start() + 8000])
    return proteins, genes


def coded_families(rng: Random) -> Sample:
    """Real protein families, with the subjects written in random codons."""
    queries, subjects = rng.choice(PROTEIN)(rng)
    genes = [
        "".join(rng.choice(CODONS.get(a, ["NNN"])) for a in subject)
        for subject in subjects[:30]
    ]
    return queries[:8], [rng.choice([g, reverse_complement(g)]) for g in genes]


def genes_as_queries(rng: Random) -> Sample:
    proteins, genes = rng.choice(CODING)(rng)
    return genes[:10], proteins + decoys(rng)


PROTEIN = [families, families, diverged_domains, protein_repeats, peptides]
CODING = [bacterial_genes, fly_genes, coded_families]
SOURCES: dict[str, list[Callable[[Random], Sample]]] = {
    "blastp": [*PROTEIN],
    "psiblast": [*PROTEIN],
    "deltablast": [*PROTEIN],
    "phiblast": [families, diverged_domains, protein_repeats],
    "rpsblast": [*PROTEIN],
    "rpstblastn": [genes_as_queries],
    "blastn": [
        strains,
        transcripts,
        ribosomal,
        human_repeats,
        noisy_reads,
        short_reads,
    ],
    "blastx": [genes_as_queries],
    "tblastn": [*CODING],
    "tblastx": [strains, transcripts, noisy_reads, short_reads],
}
