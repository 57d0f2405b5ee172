import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import karlin
import pytest

Command = Callable[..., str]
PROTEINS = "examples/protein_queries.fa", "examples/protein_subjects.fa"
DNA = "examples/dna_queries.fa", "examples/dna_subjects.fa"


def test_answers_are_the_commands(
    command: Command, capfd: pytest.CaptureFixture[str]
) -> None:
    def answer(*words: object) -> object:
        return json.loads(command(*words, "-json"))

    aligned = json.loads(command("align", *PROTEINS, "-mode", "global", "-json"))
    assert karlin.align(*PROTEINS, mode="global") == aligned["alignments"]
    assert karlin.stats(reward=2, penalty=-3) == answer(
        "stats", "-reward", 2, "-penalty", -3
    )
    assert karlin.seeds(word="PQG") == answer("seeds", "-word", "PQG")
    assert karlin.matrix(pam=120) == answer("matrix", "-pam", 120)
    assert karlin.train(*DNA) == answer("train", *DNA)
    assert capfd.readouterr() == ("", "")


def test_matrix_is_written_for_a_search(command: Command) -> None:
    karlin.matrix(pam=120, out=Path("pam.txt"))
    assert Path("pam.txt").read_text() == command("matrix", "-pam", 120)
    with pytest.raises(OSError, match="missing/pam.txt"):
        karlin.matrix(pam=120, out="missing/pam.txt")


def test_plot_is_the_commands(command: Command) -> None:
    karlin.align(*PROTEINS, plot=Path("ours.svg"), num_threads=1, ties=False, seed=None)
    command("align", *PROTEINS, "-plot", "theirs.svg")
    assert Path("ours.svg").read_text() == Path("theirs.svg").read_text()


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"scor": 50}, "unknown keyword scor"),
        ({"score": "high"}, "score 'high'"),
        ({"score": -3}, "above 0"),
        ({"score": 50, "bits": 20}, "cannot be used with -bits"),
        ({"matrix": "PAM30", "reward": 1}, "cannot be used with -reward"),
        ({"query_length": 0, "subject_length": 0, "score": 9}, "query_length '0'"),
        ({"subject_length": 9}, "query_length must be given"),
        ({"pairs": 1}, "not in 20"),
        ({"method": "guess"}, "not one of: table"),
        ({"ungapped": "no"}, "True or False"),
    ],
)
def test_keywords_are_checked(keywords: dict[str, float | str], words: str) -> None:
    with pytest.raises(karlin.InputError, match=words):
        karlin.stats(**keywords)


def test_fault_in_a_string_names_the_argument() -> None:
    with pytest.raises(
        karlin.InputError, match="^argument 2 has more than one sequence"
    ):
        karlin.stats("HEAGAWGHEE", ["PAWHEAE", "PAWHEAE"])


def test_command_gives_version_and_exit_status(command: Command) -> None:
    assert command("-version") == f"karlin {karlin.__version__}\n"
    with pytest.raises(subprocess.CalledProcessError) as failure:
        command("blastp", "-query", PROTEINS[0], "-db", "missing")
    assert failure.value.returncode == 2


def test_links_lead_to_the_command_and_not_to_python(command: Command) -> None:
    command("link", "bin")
    flags = ["-query", PROTEINS[0], "-subject", PROTEINS[1]]
    blastp = os.path.join("bin", "blastp")
    if os.name == "posix":
        assert os.path.basename(os.readlink(blastp)) == "karlin"
    assert subprocess.check_output([blastp, *flags], text=True) == command(
        "blastp", *flags
    )
