#!/usr/bin/env python3
"""Play seeded random searches on karlin and on NCBI BLAST+, and count where they differ.

  bench/differ.py target/release/karlin                       the trials that CI plays
  bench/differ.py karlin --seed 7 --trials 3000 --keep faults
  bench/differ.py karlin --seed 7 --first 412 --trials 1      one trial again
  bench/differ.py karlin --program windowmasker --trials 50

A trial draws a program, a task, a few related real sequences, a database or -subject, up to four
flags and an output format. It depends on its seed and its number alone. BLAST+ and the data are
those that bench/prepare.sh lays out in $KARLIN_BENCH, by default ~/.cache/karlin-bench.

rpsblast, rpstblastn, deltablast, phiblast (psiblast -phi_pattern) and windowmasker are drawn only by
name, and have numbers of their own. Without --program, --trials or --first, the first few of each
follow the 150 usual trials.

The faults, worst first. A row is strong if BLAST+ gives it an E-value of 1e-6 or less.

  crash      karlin panics or dies of a signal
  timeout    karlin takes 60 s of CPU time, where BLAST+ took under 30
  refusal    karlin refuses what BLAST+ takes
  filter     karlin prints a row that a filter of the search excludes
  lost-pair  a pair has a strong row, and karlin has no row with 90% of its best bits
  lost-row   karlin has no row on the region of a strong row with 90% of its bits
  score      the same alignment, with an E-value up to 1e-3, has another raw or bit score
  evalue     the same alignment and score have E-values over 25% apart, with no linking
  pattern    the round of -phi_pattern has any other row
  counts     windowmasker -mk_counts writes other bytes
  masks      windowmasker -ustat writes other bytes, given the same counts
  format     the rows agree, but the reports in the drawn format do not
  slower     with --timed: karlin takes over 1.2 times the CPU time of BLAST+, plus 0.2 s

A subject that is missing from a full list of subjects as good is not lost. A later round of
psiblast is compared only if both programs included the same HSPs in the rounds before. A trial
that BLAST+ refuses is checked only for a crash.

The exit status is 1 if a trial has a fault, or if no strong pair or file was compared.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from differ_masks import MaskTrial, draw_masking, play_masking, save_masking
from differ_play import FAULTS, Player, save
from differ_samples import SOURCES
from differ_trials import Trial, draw
from jobs import HOME

# A program that is drawn by name, if any, and the number of a trial.
Turn = tuple[str | None, int]

USUAL_TRIALS = 150
FURTHER_TRIALS = {
    "rpsblast": 3,
    "rpstblastn": 3,
    "deltablast": 2,
    "phiblast": 6,
    "windowmasker": 4,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("karlin", help="the program under test")
    add("--seed", type=int, default=1)
    add("--trials", type=int, help=f"default: {USUAL_TRIALS}")
    add("--first", type=int, help="the number of the first trial")
    programs = sorted({*SOURCES, *FURTHER_TRIALS})
    add("--program", choices=programs, help="draw only this program")
    add(
        "--jobs", type=int, default=min(4, os.cpu_count() or 1), help="trials at a time"
    )
    add(
        "--keep", type=Path, metavar="DIR", help="cut failing trials down and save them"
    )
    add("--timed", action="store_true", help="count slower trials as faults")
    add("--verbose", action="store_true", help="also list the trials that pass")
    add(
        "--known",
        type=int,
        nargs="+",
        default=[],
        metavar="TRIAL",
        help="trials whose differences in rows are understood, and leave the status at 0",
    )
    arguments = parser.parse_args()
    if not (karlin := shutil.which(arguments.karlin)):
        parser.error(f"{arguments.karlin} is not a program")
    if not (HOME / "data.done").exists():
        parser.error(f"{HOME} has no BLAST+ and data: run bench/prepare.sh")
    arguments.karlin = os.path.abspath(karlin)
    return arguments


def turns(arguments: argparse.Namespace) -> list[Turn]:
    program, first, count = arguments.program, arguments.first, arguments.trials
    numbers = range(USUAL_TRIALS if count is None else count)
    chosen: list[Turn] = [(program, (first or 0) + number) for number in numbers]
    if (program, first, count) == (None, None, None):
        chosen += [
            (name, n) for name, few in FURTHER_TRIALS.items() for n in range(few)
        ]
    return chosen


def label(turn: Turn) -> str:
    program, number = turn
    return f"{program}-{number}" if program else str(number)


def play(arguments: argparse.Namespace, turn: Turn) -> tuple[str, Counter[str], str]:
    """A trial's verdict, its counts, and the lines that describe it."""
    player, (program, number) = Player(arguments.karlin, arguments.timed), turn
    trial: Trial | MaskTrial
    if program == "windowmasker":
        trial = draw_masking(arguments.seed, number)
        outcome = play_masking(player, trial)
    else:
        trial = draw(arguments.seed, number, program)
        outcome = player.play(trial)
    counts = Counter(fault.kind for fault in outcome.faults)
    counts["strong pairs"] = len({row.pair for row in outcome.strong_rows})
    counts["strong rows"] = len(outcome.strong_rows)
    counts["reports"] = outcome.format_compared
    counts["files"] = outcome.files_compared
    verdict = "blast-failed" if outcome.blast_failed else "ok"
    verdict = outcome.faults[0].kind if outcome.faults else verdict
    text = f"{label(turn)} {verdict} [{trial.source}] {trial}"
    text += " | {:.2f} s, karlin {:.2f} s".format(*outcome.seconds)
    for fault in outcome.faults[:1]:
        name = f"{arguments.seed}-{label(turn)}-{verdict}"
        if arguments.keep and isinstance(trial, MaskTrial):
            save_masking(trial, arguments.keep / name)
        elif arguments.keep and isinstance(trial, Trial):
            # With fewer subjects, scores and times are others.
            if fault.kind not in ("timeout", "slower", "score"):
                trial, fault = player.shrink(trial, fault)
                text += f"\n    cut down to {trial}"
            save(trial, fault, arguments.keep / name)
        text += f"\n    expected {fault.expected}\n    got {fault.got}"
    return verdict, counts, text


def main() -> int:
    arguments = parse_arguments()
    chosen = turns(arguments)
    known = {(arguments.program, number) for number in arguments.known}
    verdicts: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    failed = []
    with multiprocessing.Pool(arguments.jobs) as pool:
        results = pool.imap(partial(play, arguments), chosen)
        for turn, (verdict, counts, text) in zip(chosen, results):
            verdicts[verdict] += 1
            totals += counts
            is_fault = verdict in FAULTS.split()
            if is_fault or arguments.verbose:
                print(text, flush=True)
            is_excused = verdict not in ("crash", "timeout", "refusal", "filter")
            if is_fault and not (is_excused and turn in known):
                failed.append(label(turn))

    def listed(counts: Counter[str], names: list[str]) -> str:
        return ", ".join(f"{counts[name]} {name}" for name in names)

    kinds = [kind for kind in FAULTS.split() if arguments.timed or kind != "slower"]
    print(
        f"{len(chosen)} trials:",
        listed(verdicts, sorted(verdicts, key=verdicts.__getitem__, reverse=True)),
    )
    print(
        "compared:", listed(totals, ["strong pairs", "strong rows", "reports", "files"])
    )
    print("faults:", listed(totals, kinds))
    if failed:
        print("failed trials:", *failed)
    return int(bool(failed) or not totals["strong pairs"] + totals["files"])


if __name__ == "__main__":
    sys.exit(main())
