"""Reads the results of the compiled part, with its warnings."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterator
from typing import TypeVar

from . import _native
from ._errors import KarlinWarning

Item = TypeVar("Item")


def results(job: _native.Job[Item]) -> Iterator[Item]:
    try:
        for item in job:
            for message in job.take_warnings():
                warn(message)
            yield item
        for message in job.take_warnings():
            warn(message)
    finally:
        # A traceback may keep the job alive long after Ctrl-C.
        job.cancel()


def finish(job: _native.Job[None]) -> None:
    """Waits for work that yields nothing."""
    list(results(job))


def warn(message: str) -> None:
    warnings.warn(message, KarlinWarning, stacklevel=_own_frames())


def _own_frames() -> int:
    """The stack level of the first caller outside this package."""
    level, frame = 1, sys._getframe(1)
    package = os.path.dirname(__file__)
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        level, frame = level + 1, frame.f_back
    return level
