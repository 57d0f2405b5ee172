"""What a search finds."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas


class Hit(NamedTuple):
    """One alignment. Each field is the `-outfmt` column of its name, but not rounded.

    Positions count from 1 and include both ends. On a reverse strand the start is the larger.
    """

    qaccver: str
    saccver: str
    pident: float
    length: int
    mismatch: int
    gapopen: int
    qstart: int
    qend: int
    sstart: int
    send: int
    evalue: float
    bitscore: float
    score: int
    nident: int
    positive: int
    gaps: int
    qlen: int
    slen: int
    qcovs: int
    scovs: int
    qframe: int
    sframe: int
    staxid: int | None
    stitle: str
    qseq: str
    sseq: str


class Hits(list[Hit]):
    """The hits of all queries in their order, each query's best subject first."""

    program: str
    """The program that ran, such as "blastn"."""
    task: str
    """Its set of defaults, such as "blastn-short"."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each hit and a column for each field, of the same types with no hits too."""
        import pandas

        types = {str: "str", int: "int64", float: "float64", int | None: "Int64"}
        columns = {name: types[hint] for name, hint in Hit.__annotations__.items()}
        return pandas.DataFrame(self, columns=Hit._fields).astype(columns)
