"""Writes the two small taxonomy trees that the tests read, into the current folder."""

import sqlite3
from pathlib import Path


def write(path: Path, table: str) -> None:
    path.unlink(missing_ok=True)
    connection = sqlite3.connect(path)
    # Small pages make the trees branch, and the long comment spills onto a page of its own.
    connection.execute("PRAGMA page_size = 512")
    connection.execute(
        f"CREATE TABLE TaxidInfo ( -- {'a made-up tree, ' * 40}\n{table}"
    )
    connection.execute(
        "CREATE INDEX TaxidInfoCompositeIdx_parent ON TaxidInfo(parent, taxid)"
    )
    rows = [(taxid, taxid // 2 or None) for taxid in range(1, 301)]
    connection.executemany("INSERT INTO TaxidInfo(taxid, parent) VALUES (?, ?)", rows)
    connection.commit()
    connection.close()


write(
    Path("keyed_by_row.sqlite3"),
    "taxid INTEGER PRIMARY KEY, rank TEXT DEFAULT 'x', parent INT)",
)
write(
    Path("without_row_ids.sqlite3"),
    "taxid INT, parent INT, PRIMARY KEY (taxid)) WITHOUT ROWID",
)
