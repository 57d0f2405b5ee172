from collections.abc import Callable
from pathlib import Path
from typing import Any

import karlin
import pytest

Command = Callable[..., str]
FILES = GENES, GENOMES = "examples/dna_queries.fa", "examples/dna_subjects.fa"
WORDS = ["blastn", "-query", GENES, "-subject", GENOMES]


@pytest.mark.parametrize(
    "outfmt", [0, 3, 5, "7 std qtitle", 15, 20, "gff", "bed", "paf", "fasta"]
)
def test_reports_are_the_commands(command: Command, outfmt: int | str) -> None:
    expected = command(*WORDS, "-outfmt", outfmt)
    assert karlin.report(*FILES, program="blastn", outfmt=outfmt) == expected
    assert karlin.report(*FILES, program="blastn", outfmt=outfmt, out=Path("a")) == ""
    assert Path("a").read_text() == expected


def test_without_a_program_it_is_karlin_search(command: Command) -> None:
    outfmt = "6 std stitle sfile"
    expected = command("search", GENES, GENOMES, GENES, "-outfmt", outfmt)
    assert karlin.report(GENES, [GENOMES, GENES], outfmt=outfmt) == expected
    assert karlin.report(GENES, [], outfmt=6) == ""


def test_stored_results_are_reported(command: Command) -> None:
    database, expected = karlin.Database(GENOMES), command(*WORDS, "-outfmt", 6)
    database.report(GENES, program="blastn", outfmt=11, out="archive")
    assert karlin.reformat("archive", outfmt=6) == expected
    for part in "12":
        database.report(GENES, program="blastn", shard=f"{part}/2", out=part)
    assert karlin.merge("2", "1", outfmt=[6, "std"]) == expected


def test_a_notebook_shows_text_as_text_and_the_page_in_a_frame() -> None:
    page = karlin.report(*FILES, html=True)
    assert 'class="query"' in page
    assert page._repr_html_().startswith("<iframe")
    assert "<script" not in page._repr_html_()
    assert karlin.report(*FILES, outfmt=5)._repr_html_().startswith("<pre>&lt;?xml")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"outfmt": 13}, "give out"),
        ({"outfmt": 99}, "-outfmt"),
        ({"out": GENES}, "also an input"),
        ({"db": "nt"}, "given twice"),
    ],
)
def test_faults_are_named(flags: dict[str, Any], words: str) -> None:
    with pytest.raises(karlin.InputError, match=words):
        karlin.report(*FILES, **flags)


def test_standard_input_is_not_waited_for() -> None:
    with pytest.raises(karlin.InputError, match="give queries"):
        karlin.report(None, GENOMES)
