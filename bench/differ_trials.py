"""One trial of differ.py: a search with its sequences, drawn from a seed and written to a folder."""

from __future__ import annotations

import itertools
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from differ_flags import IN_ROUNDS, PROGRAMS, TASKS, Flag, menu
from differ_formats import FORMATS
from differ_patterns import draw_pattern
from differ_profiles import PROFILE_PROGRAMS, write_pssms
from differ_samples import SOURCES, stretch

Record = tuple[str, str]

# The most pairs of letters in a search whose flags make BLAST+ align nearly every subject.
SLOW_SEARCH_CELLS = 20_000_000
SMITH_WATERMAN_CELLS = 1_000_000


@dataclass(frozen=True)
class Trial:
    program: str
    task: str
    source: str
    flags: tuple[Flag, ...]
    queries: tuple[Record, ...]
    subjects: tuple[Record, ...]
    # Whose makeblastdb builds the database, "blast" or "karlin". None searches with -subject.
    builder: str | None
    outfmt: str
    # What psiblast is given as -phi_pattern, if anything.
    pattern: str = ""

    def search(self) -> list[str]:
        task = ["-task", self.task] if self.task else []
        target = ["-db", "db"] if self.builder else ["-subject", "s.fa"]
        target += ["-rpsdb", "domains"] if self.program == "deltablast" else []
        flags = itertools.chain(*self.flags)
        pattern = ["-phi_pattern", "pattern"] if self.pattern else []
        return [self.program, *task, "-query", "q.fa", *target, *pattern, *flags]

    def __str__(self) -> str:
        return shlex.join(self.search()) + (self.pattern and f" ({self.pattern})")

    def has(self, *names: str) -> bool:
        return any(name in self.search() for name in names)

    def value(self, name: str, default: float) -> float:
        words = self.search()
        return float(words[words.index(name) + 1]) if name in words else default

    def with_evalue(self, evalue: float) -> Trial:
        others = (flag for flag in self.flags if flag[0] != "-evalue")
        return replace(self, flags=(*others, ("-evalue", f"{evalue:.2g}")))

    def links_hsps(self) -> bool:
        """Whether an E-value can be that of several HSPs together."""
        return self.program in ("blastx", "tblastn", "tblastx") or self.has("-ungapped")

    def has_like_reports(self) -> bool:
        """False where docs/formats.md says that BLAST+ misplaces masks or miscounts a range."""
        # docs/patterns.md says how these reports differ.
        is_text = self.outfmt in ("0", "1", "2", "3", "4")
        if self.pattern and is_text and self.has("-query_loc", "-num_iterations"):
            return False
        if self.pattern and self.outfmt in ("15", "16") and not self.builder:
            return False
        if self.has("-query_loc"):
            end = int(
                self.search()[self.search().index("-query_loc") + 1].split("-")[1]
            )
            is_within = all(len(letters) >= end for _, letters in self.queries)
            if self.program in ("blastx", "tblastx", "rpstblastn") or not is_within:
                return False
        if self.program == "deltablast" and self.has("-max_target_seqs"):
            return False
        if self.program in IN_ROUNDS:
            return not self.has("-lcase_masking", "-seg")
        masks = self.has("-lcase_masking", "-db_soft_mask", "-db_hard_mask")
        return not (masks and self.outfmt in ("1", "2", "3", "4"))

    def is_slow(self) -> bool:
        word_size = self.value("-word_size", 7 if self.task == "blastn-short" else 11)
        return (
            self.task == "blastp-short"
            or self.program == "tblastx"
            or (self.program == "blastn" and word_size < 8)
            or self.value("-threshold", 99) < 3 * self.value("-word_size", 3.5)
            or self.value("-evalue", 10) > 10
        )

    def searches(self, subject: str) -> bool:
        """Whether the filters on the database let this subject through."""
        if self.has("-seqidlist", "-taxids"):
            return is_listed(subject)
        negative = self.has("-negative_seqidlist", "-negative_taxids")
        return not (negative and is_listed(subject))

    def write(self, folder: Path) -> list[list[str]]:
        """Writes the inputs, and returns the commands that make a database of them."""
        for name, side in (("q.fa", self.queries), ("s.fa", self.subjects)):
            entries = (f">{id} sequence {id}\n{letters}\n" for id, letters in side)
            (folder / name).write_text("".join(entries))
        if self.pattern:
            (folder / "pattern").write_text(f"ID  drawn\nPA  {self.pattern}\n")
        if not self.builder:
            return []
        if self.program in PROFILE_PROGRAMS:
            write_pssms(self.subjects, folder)
            return [["makeprofiledb", "-in", "pssms", "-out", "db"]]
        if self.program == "deltablast":
            write_pssms(self.subjects, folder)
            domains = "makeprofiledb -in pssms -dbtype delta -exclude_invalid false -out domains"
            return [domains.split(), *self.build_sequences(folder)]
        return self.build_sequences(folder)

    def build_sequences(self, folder: Path) -> list[list[str]]:
        is_protein = self.program in ("blastp", "blastx", *IN_ROUNDS)
        build = (
            f"makeblastdb -in s.fa -dbtype {'prot' if is_protein else 'nucl'} -out db"
        )
        ids = [id for id, _ in self.subjects]
        parsing = ""
        if self.has("-seqidlist", "-negative_seqidlist", "-no_taxid_expansion"):
            (folder / "ids").write_text("".join(f"{i}\n" for i in ids if is_listed(i)))
            taxids = (f"{id} {562 if is_listed(id) else 9606}\n" for id in ids)
            (folder / "taxids").write_text("".join(taxids))
            parsing = " -parse_seqids"
            build += " -parse_seqids -taxid_map taxids"
        if not self.has("-db_soft_mask", "-db_hard_mask"):
            return [build.split()]
        masker = "segmasker" if is_protein else "dustmasker"
        mask = f"{masker} -in s.fa{parsing} -outfmt maskinfo_asn1_bin -out masks"
        return [mask.split(), f"{build} -mask_data masks".split()]


def is_listed(subject: str) -> bool:
    """Every other subject is in the list of ids, and has the taxid that filters name."""
    return int(subject[1:]) % 2 == 0


def draw(seed: int, number: int, only: str | None) -> Trial:
    rng = Random(f"{seed}/{number}")
    program = only or rng.choice(PROGRAMS)
    task = rng.choice(TASKS.get(program, [""]))
    builder = rng.choice(["blast", "blast", "karlin", None, None])
    if program in (*PROFILE_PROGRAMS, "deltablast"):
        builder = builder or "karlin"
    source = rng.choice(SOURCES[program])
    sample = source(rng)

    flags: list[Flag] = []
    choices = menu(program, task, builder is not None)
    for choice in rng.sample(choices, rng.choice([0, 1, 2, 2, 3, 3, 4, 4])):
        flag = rng.choice(choice)
        names = {word for word in itertools.chain(*flags) if re.match("-[a-z]", word)}
        if not names.intersection(flag) and not any(old in choice for old in flags):
            flags.append(flag)

    def named(prefix: str, side: list[str]) -> tuple[Record, ...]:
        if ("-lcase_masking",) in flags:
            parts = [stretch(rng, letters, len(letters) // 5) for letters in side]
            side = [s.replace(part, part.lower(), 1) for s, part in zip(side, parts)]
        return tuple((f"{prefix}{i}", s) for i, s in enumerate(filter(None, side)))

    queries, subjects = named("q", sample[0]), named("s", sample[1])
    outfmt = rng.choice(FORMATS)
    if program in IN_ROUNDS and outfmt in ("15", "16"):
        # There BLAST+ has one report for all of a query's rounds, and may leave out the alignments.
        outfmt = "5"
    if program in PROFILE_PROGRAMS:
        # The other formats show a K or positives that docs/domains.md says must differ.
        outfmt = "7 std score qlen slen btop qframe stitle qcovs"
    trial = Trial(
        program, task, source.__name__, tuple(flags), queries, subjects, builder, outfmt
    )
    if program == "phiblast":
        trial = with_pattern(rng, trial)
    if trial.has("-use_sw_tback"):
        return cut_to(trial, SMITH_WATERMAN_CELLS)
    return cut_to(trial, SLOW_SEARCH_CELLS) if trial.is_slow() else trial


def with_pattern(rng: Random, trial: Trial) -> Trial:
    """BLAST+ stops at a query that lacks the pattern, and fails in rounds against -subject."""
    letters = trial.queries[0][1].upper()
    # A row that BLAST+ repeats counts towards -max_hsps.
    reach = 2 if trial.has("-max_hsps") else 14
    return replace(
        trial,
        program="psiblast",
        queries=trial.queries[:1],
        pattern=draw_pattern(
            rng, letters[9:200] if trial.has("-query_loc") else letters, reach
        ),
        builder=trial.builder or ("karlin" if trial.has("-num_iterations") else None),
    )


def cut_to(trial: Trial, cells: int) -> Trial:
    """Keeps a slow trial short by its size, not by a clock, so that every machine plays the same."""

    def letters(side: tuple[Record, ...]) -> int:
        return sum(len(sequence) for _, sequence in side)

    queries, subjects = trial.queries, trial.subjects
    while letters(queries) * letters(subjects) > cells:
        if len(subjects) > len(queries):
            subjects = subjects[:-1]
        elif len(queries) > 1:
            queries = queries[:-1]
        else:
            id, query = queries[0]
            queries = ((id, query[: cells // letters(subjects)]),)
    return replace(trial, queries=queries, subjects=subjects)
