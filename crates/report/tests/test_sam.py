"""SAM from the `karlin` on PATH, as samtools reads it."""

import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("fields", ["SQ", "SQ SR"])
@pytest.mark.parametrize("flags", [[], ["-ungapped"], ["-query_loc", "200-900"]])
def test_samtools_accepts_it(tmp_path: Path, fields: str, flags: list[str]) -> None:
    def run(*command: str) -> str:
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True
        )
        assert done.stderr == ""
        return done.stdout

    # Both sides get ambiguous bases, which then face each other.
    for side in ["queries", "subjects"]:
        fasta = (EXAMPLES / f"dna_{side}.fa").read_text()
        (tmp_path / side).write_text(fasta.replace("CAAAAT", "CANRAT"))
    search = ["-task", "blastn", "-query", "queries", "-subject", "subjects", *flags]
    run("karlin", "blastn", *search, "-outfmt", f"17 {fields}", "-out", "hits.sam")
    run("samtools", "calmd", "hits.sam", "subjects" if "SR" in fields else "queries")

    lines = run("samtools", "view", "hits.sam").splitlines()
    primary = run("samtools", "view", "-F", "0x900", "hits.sam").splitlines()
    reads = {line.split("\t")[0] for line in lines}
    assert len(lines) > len(reads)
    assert sorted(line.split("\t")[0] for line in primary) == sorted(reads)
    if "SR" not in fields:
        run("samtools", "view", "-b", "-o", "hits.bam", "hits.sam")
        run("samtools", "index", "hits.bam")
