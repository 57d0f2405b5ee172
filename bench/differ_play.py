"""Plays one trial of differ.py on both programs, and cuts a failing one down."""

from __future__ import annotations

import resource
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from differ_formats import first_difference
from differ_rows import (
    OUTFMT,
    STRONG,
    Fault,
    Row,
    broken_filters,
    in_like_rounds,
    losses,
    pattern_faults,
    read_rows,
)
from differ_trials import Trial
from jobs import PEERS

FAULTS = (
    "crash timeout refusal filter lost-pair lost-row score evalue pattern counts masks "
    "format slower"
)
# Seconds of CPU time. A trial usually takes under one, so only a hang comes near these.
BLAST_SECONDS = 30
KARLIN_SECONDS = 60
MEMORY = 8 << 30


@dataclass(frozen=True)
class Run:
    # None after a timeout.
    status: int | None
    seconds: float
    output: str
    errors: str


@dataclass
class Outcome:
    """The faults of a trial, worst first, and how much it could check."""

    faults: list[Fault] = field(default_factory=list)
    blast_failed: bool = False
    strong_rows: list[Row] = field(default_factory=list)
    format_compared: bool = False
    files_compared: int = 0
    seconds: tuple[float, float] = (0, 0)


def execute(command: list[str], folder: Path, seconds: int) -> Run:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    start = cpu_seconds()
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=10 * seconds,
            preexec_fn=set_limits,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Run(None, cpu_seconds() - start, "", "")
    status = None if done.returncode == -signal.SIGXCPU else done.returncode
    return Run(status, cpu_seconds() - start, done.stdout, done.stderr.strip()[-300:])


def failure(run: Run, blast_failed: bool = False) -> list[Fault]:
    """What is wrong with how a run of karlin ended."""
    if run.status is None:
        return (
            [] if blast_failed else [Fault("timeout", "an end", f"{run.seconds:.0f} s")]
        )
    if not 0 <= run.status <= 100:
        return [Fault("crash", "no crash", f"status {run.status}: {run.errors}")]
    refuses = run.status != 0 and not blast_failed
    return [Fault("refusal", "status 0", run.errors)] if refuses else []


@dataclass(frozen=True)
class Player:
    karlin: str
    # Whether it is a fault to be slower than BLAST+.
    timed: bool

    def run(self, who: str, words: list[str], folder: Path) -> Run:
        if who == "karlin":
            return execute([self.karlin, *words], folder, KARLIN_SECONDS)
        return execute([str(PEERS / words[0]), *words[1:]], folder, BLAST_SECONDS)

    def search(self, trial: Trial, outfmt: str, folder: Path) -> tuple[Run, Run]:
        words = [*trial.search(), "-num_threads", "1", "-outfmt", outfmt]
        return self.run("blast", words, folder), self.run("karlin", words, folder)

    def play(self, trial: Trial) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="differ-") as name:
            folder = Path(name)
            for words in trial.write(folder):
                built = self.run(trial.builder or "", words, folder)
                if built.status != 0 and trial.builder == "karlin":
                    return Outcome(failure(built))
                if built.status != 0:
                    return Outcome(blast_failed=True)
            outcome = self.compare(trial, folder)
        outcome.faults.sort(key=lambda fault: FAULTS.split().index(fault.kind))
        return outcome

    def compare(self, trial: Trial, folder: Path) -> Outcome:
        blast, karlin = self.search(trial, OUTFMT, folder)
        outcome = Outcome(failure(karlin, blast.status != 0), blast.status != 0)
        outcome.seconds = blast.seconds, karlin.seconds
        if outcome.faults or outcome.blast_failed:
            return outcome
        theirs, ours = read_rows(blast.output), read_rows(karlin.output)
        comparable = in_like_rounds(trial, theirs, ours)
        outcome.strong_rows = [row for row in comparable if row.evalue <= STRONG]
        if trial.pattern:
            outcome.faults += pattern_faults(theirs, ours)
            comparable = [row for row in comparable if row.pair[2] > 1]
        outcome.faults += [
            *broken_filters(trial, ours),
            *losses(trial, comparable, ours),
        ]
        if self.timed and karlin.seconds > 1.2 * blast.seconds + 0.2:
            times = (f"{seconds:.2f} s" for seconds in outcome.seconds)
            outcome.faults.append(Fault("slower", next(times), next(times)))

        # karlin often reports more weak rows, so the format is compared above the first of those.
        differing = [row.evalue for row in set(theirs) ^ set(ours)]
        cutoff = min(differing, default=float("inf")) / 2
        if trial.has_like_reports() and any(row.evalue < cutoff for row in theirs):
            stricter = trial.with_evalue(cutoff) if differing else trial
            self.compare_format(stricter, folder, outcome)
        return outcome

    def compare_format(self, trial: Trial, folder: Path, outcome: Outcome) -> None:
        blast, karlin = self.search(trial, trial.outfmt, folder)
        outcome.faults += failure(karlin, blast.status != 0)
        if blast.status != 0 or karlin.status != 0:
            return
        if difference := first_difference(blast.output, karlin.output):
            runs = self.search(trial, OUTFMT, folder)
            if read_rows(runs[0].output) != read_rows(runs[1].output):
                return
            flags = f"-evalue {trial.value('-evalue', 10):g} -outfmt '{trial.outfmt}'"
            outcome.faults.append(
                Fault("format", f"with {flags}, {difference[0]}", difference[1])
            )
        outcome.format_compared = True

    def shrink(self, trial: Trial, fault: Fault) -> tuple[Trial, Fault]:
        """Keeps each simplification under which a fault of the same kind remains."""

        def attempt(smaller: Trial) -> None:
            nonlocal trial, fault
            found = self.play(smaller).faults if smaller != trial else []
            if same := [other for other in found if other.kind == fault.kind]:
                trial, fault = smaller, same[0]

        if pair := fault.pair:
            attempt(
                replace(trial, queries=tuple(q for q in trial.queries if q[0] in pair))
            )
        if pair := fault.pair:
            attempt(
                replace(
                    trial, subjects=tuple(s for s in trial.subjects if s[0] in pair)
                )
            )
        for flag in trial.flags:
            attempt(replace(trial, flags=tuple(f for f in trial.flags if f != flag)))
        return trial, fault


def save(trial: Trial, fault: Fault, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    outfmt = trial.outfmt if fault.kind == "format" else "6 std score"
    commands = [*trial.write(folder), [*trial.search(), "-outfmt", outfmt]]
    lines = [shlex.join(["karlin", *words]) for words in commands]
    notes = [fault.kind, f"expected: {fault.expected}", f"got: {fault.got}"]
    lines += [f"# {' '.join(note.splitlines())}" for note in notes]
    (folder / "command").write_text("\n".join(lines) + "\n")
