"""Sequence search that stands in for NCBI BLAST+.

Keyword arguments are the flags of the command line: `evalue=1e-5` is `-evalue 1e-5`.
"""

from . import _native
from ._errors import DatabaseError, InputError, KarlinError, KarlinWarning, OutputError
from ._hits import Hit, Hits
from ._search import Database, search, stream
from ._tools import align, matrix, seeds, stats, train

__version__ = _native.VERSION

__all__ = [
    "Database",
    "DatabaseError",
    "Hit",
    "Hits",
    "InputError",
    "KarlinError",
    "KarlinWarning",
    "OutputError",
    "align",
    "matrix",
    "search",
    "seeds",
    "stats",
    "stream",
    "train",
]
