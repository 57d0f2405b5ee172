"""Runs one command of the benchmark, and stores its result in files of its own."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from rows import hmmer_as_tabular

HERE = Path(__file__).resolve().parent
HOME = Path(
    os.environ.get("KARLIN_BENCH", Path.home() / ".cache/karlin-bench")
).resolve()
DATA, PEERS, RESULTS = HOME / "data", HOME / "bin", HOME / "results"
SERIAL = re.compile(r"^serial \S+ of \S+ seconds \(([\d.]+)%\)$", re.MULTILINE)


@dataclass(frozen=True)
class Result:
    seconds: float
    cpu_seconds: float
    megabytes: float
    serial_percent: float | None
    output_sha256: str
    command: str
    threads: int
    processor: str
    date: str


@dataclass(frozen=True)
class Job:
    """A command that runs in `data`. It may name {threads}, and {scratch} for a temporary folder."""

    folder: Path
    search: str
    who: str
    command: str
    threads: int = 1
    data: Path = DATA
    keeps_rows: bool = True

    @property
    def name(self) -> str:
        return f"{self.search}/{self.who}"

    @property
    def rows(self) -> Path:
        return self.file("tsv")

    def file(self, extension: str) -> Path:
        return self.folder / f"{self.search}.{self.who}.{extension}"

    def matches(self, patterns: Iterable[str]) -> bool:
        return any(
            fnmatchcase(name.lower(), pattern.lower())
            for pattern in patterns
            for name in (self.name, self.search, self.who)
        )

    def stored(self) -> Result | None:
        """The last result, unless the command has changed since."""
        if not self.file("json").exists():
            return None
        result = Result(**json.loads(self.file("json").read_text()))
        return result if result.command == self.command else None

    def run(self, karlin: Path) -> Result:
        """Time the whole process. If it fails, the last result stays."""
        self.folder.mkdir(parents=True, exist_ok=True)
        words = shlex.split(self.command)
        warm(self.data, words)
        with tempfile.TemporaryDirectory(dir=self.folder) as temporary:
            scratch = Path(temporary)
            output, report = scratch / "output", scratch / "cost"
            words = [w.format(threads=self.threads, scratch=scratch) for w in words]
            program = [karlin, words[0]] if self.who == "karlin" else [PEERS / words[0]]
            measure = [sys.executable, "-S", HERE / "measure.py", report]
            with output.open("wb") as sink:
                process = subprocess.run(
                    [str(word) for word in (*measure, *program, *words[1:])],
                    cwd=self.data,
                    stdout=sink,
                    stderr=subprocess.PIPE,
                    check=False,
                )
            log = process.stderr.decode(errors="replace")
            if process.returncode != 0:
                raise SystemExit(f"{log}{self.name} failed: {shlex.join(words)}")
            if self.who == "HMMER":
                output.write_text(hmmer_as_tabular(output.read_text()))
            serial = SERIAL.search(log)
            result = Result(
                **json.loads(report.read_text()),
                serial_percent=float(serial[1]) if serial else None,
                output_sha256=sha256(output),
                command=self.command,
                threads=self.threads,
                processor=processor(),
                date=time.strftime("%Y-%m-%d %H:%M"),
            )
            self.file("json").unlink(missing_ok=True)
            if self.keeps_rows:
                output.replace(self.rows)
        self.file("log").write_text(log)
        self.file("json").write_text(json.dumps(asdict(result), indent=2) + "\n")
        return result


def finished(jobs: Iterable[Job]) -> dict[Job, Result]:
    return {job: result for job in jobs if (result := job.stored())}


def side_by_side(jobs: Iterable[Job]) -> Iterator[tuple[Job, Job]]:
    """The peer's job and karlin's, for each search that has both."""
    jobs = list(jobs)
    ours = {job.search: job for job in jobs if job.who == "karlin"}
    for job in jobs:
        if job.who != "karlin" and job.search in ours:
            yield job, ours[job.search]


def blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    for block in blocks(path):
        digest.update(block)
    return digest.hexdigest()


def warm(folder: Path, words: list[str]) -> None:
    """Read the files that a command names, so that no program waits for the disk."""
    for path in folder.iterdir():
        if path.is_file() and (path.name in words or path.stem in words):
            for _ in blocks(path):
                pass


def processor() -> str:
    """The model, with its numbers, since a virtual machine may give only the brand."""
    lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    facts = {k.strip(): v.strip() for k, _, v in (s.partition(":") for s in lines)}
    notes = [f"{key} {facts[key]}" for key in ("cpu family", "model") if key in facts]
    if "KARLIN_SIMD" in os.environ:
        notes.append(f"KARLIN_SIMD={os.environ['KARLIN_SIMD']}")
    name = facts.get("model name", os.uname().machine)
    return f"{name} ({', '.join(notes)})" if notes else name
