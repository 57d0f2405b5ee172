"""Runs a command and writes what it cost as JSON.

usage: measure.py REPORT COMMAND...

This is a process of its own because Linux starts a child's peak memory at its parent's, and
run.py grows with the rows that it compares.
"""

from __future__ import annotations

import json
import os
import sys
import time


def main() -> int:
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    cost = {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "megabytes": usage.ru_maxrss / 1024,
    }
    with open(report, "w") as file:
        json.dump(cost, file)
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main())
