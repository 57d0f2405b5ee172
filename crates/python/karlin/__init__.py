"""Sequence search that stands in for NCBI BLAST+.

Keyword arguments are the flags of the command line: `evalue=1e-5` is `-evalue 1e-5`.
"""

from . import _native
from ._database import Database, check
from ._entries import Entry, Masked, dustmasker, mk_counts, segmasker, windowmasker
from ._errors import DatabaseError, InputError, KarlinError, KarlinWarning, OutputError
from ._hits import FIELDS, Hit, Hits
from ._reports import Report, merge, reformat
from ._search import rbh, report, search, stream
from ._sites import Coverage, Product, SiteCount, pcr, pcr_coverage, site_counts, sites
from ._tools import align, matrix, seeds, stats, train

__version__ = _native.VERSION

__all__ = [
    "FIELDS",
    "Coverage",
    "Database",
    "DatabaseError",
    "Entry",
    "Hit",
    "Hits",
    "InputError",
    "KarlinError",
    "KarlinWarning",
    "Masked",
    "OutputError",
    "Product",
    "Report",
    "SiteCount",
    "align",
    "check",
    "dustmasker",
    "matrix",
    "merge",
    "mk_counts",
    "pcr",
    "pcr_coverage",
    "rbh",
    "reformat",
    "report",
    "search",
    "seeds",
    "segmasker",
    "site_counts",
    "sites",
    "stats",
    "stream",
    "train",
    "windowmasker",
]
