"""The workflow, on Snakemake's local executor, against one whole run of the `karlin` on PATH."""

import gzip
import subprocess
import sys
from pathlib import Path

import pytest

WORKFLOW = Path(__file__).parents[1]
EXAMPLES = WORKFLOW.parent / "examples"


def snakemake(
    folder: Path, *flags: str, **config: object
) -> subprocess.CompletedProcess[str]:
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-s",
        str(WORKFLOW / "Snakefile"),
        *flags,
    ]
    command += ["--config", *(f"{name}={value}" for name, value in config.items())]
    return subprocess.run(
        command, cwd=folder, text=True, capture_output=True, check=False
    )


def karlin(folder: Path, *arguments: str | Path) -> bytes:
    return subprocess.check_output(["karlin", *arguments], cwd=folder)


def prepare(folder: Path, kind: str) -> Path:
    """Build the database `db`, and return the queries."""
    subjects, dbtype = (
        EXAMPLES / f"{kind}_subjects.fa",
        "nucl" if kind == "dna" else "prot",
    )
    karlin(folder, "makeblastdb", "-in", subjects, "-dbtype", dbtype, "-out", "db")
    return EXAMPLES / f"{kind}_queries.fa"


@pytest.mark.parametrize(
    ("program", "kind", "flags", "outfmt", "chunks"),
    [
        ("blastp", "protein", "-max_target_seqs 3", "7 std qseq", 2),
        ("blastn", "dna", "-task blastn", "5", 4),
        ("tblastx", "dna", "", "0", 2),
    ],
)
def test_result_is_that_of_one_run(
    tmp_path: Path, program: str, kind: str, flags: str, outfmt: str, chunks: int
) -> None:
    query = prepare(tmp_path, kind)
    (tmp_path / "my queries.fa.gz").write_bytes(gzip.compress(query.read_bytes()))
    run = snakemake(
        tmp_path,
        "--cores=2",
        program=program,
        query="my queries.fa.gz",
        db="db",
        out="my hits",
        flags=flags,
        outfmt=outfmt,
        chunks=chunks,
        shards=5,
        threads=1,
    )
    assert run.returncode == 0, run.stderr
    whole = [program, "-query", query, "-db", "db", "-outfmt", outfmt, *flags.split()]
    assert (tmp_path / "my hits").read_bytes() == karlin(tmp_path, *whole)


def test_only_a_killed_job_runs_again(tmp_path: Path) -> None:
    query = prepare(tmp_path, "protein")
    wrapper, log = tmp_path / "wrapper", tmp_path / "log"
    wrapper.write_text(
        '#!/bin/sh\necho "$*" >>log\n'
        'case "$*" in *"-shard 2/3"*) mkdir killed && kill -9 $$ ;; esac\n'
        'exec karlin "$@"\n'
    )
    wrapper.chmod(0o755)
    config = {
        "program": "blastp",
        "query": query,
        "db": "db",
        "out": "hits",
        "shards": 3,
    }

    assert snakemake(tmp_path, "--cores=2", karlin=wrapper, **config).returncode != 0
    assert not (tmp_path / "hits").exists()
    log.unlink()
    run = snakemake(tmp_path, "--cores=2", karlin=wrapper, **config)
    assert run.returncode == 0, run.stderr

    search, merge = log.read_text().splitlines()
    assert "-shard 2/3" in search
    assert merge.startswith("merge")
    whole = karlin(tmp_path, "blastp", "-query", query, "-db", "db", "-outfmt", "6")
    assert (tmp_path / "hits").read_bytes() == whole


def test_slurm_profile_gives_jobs_their_resources(tmp_path: Path) -> None:
    query, profile = EXAMPLES / "dna_queries.fa", f"--profile={WORKFLOW}/profiles/slurm"
    run = snakemake(
        tmp_path, profile, "--dry-run", program="blastn", query=query, db="d", out="o"
    )
    assert run.returncode == 0, run.stderr
    assert "mem_mb=4000" in run.stdout + run.stderr


def test_misspelt_setting_is_refused(tmp_path: Path) -> None:
    run = snakemake(
        tmp_path, "--cores=1", program="blastn", query="q", db="d", out="o", shard=2
    )
    assert run.returncode != 0
    assert "there is no setting shard" in run.stdout + run.stderr
