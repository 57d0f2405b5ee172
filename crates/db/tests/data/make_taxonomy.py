"""Writes the small taxonomy tree that the tests read, into the current folder."""

import sqlite3
from pathlib import Path

path = Path("taxonomy4blast.sqlite3")
path.unlink(missing_ok=True)
connection = sqlite3.connect(path)
connection.executescript(
    """
    PRAGMA page_size = 512;
    CREATE TABLE TaxidInfo (taxid INTEGER PRIMARY KEY, parent INT);
    CREATE INDEX TaxidInfoCompositeIdx_parent ON TaxidInfo(parent, taxid);
    """
)
rows = [(taxid, taxid // 2 or None) for taxid in range(1, 301)]
connection.executemany("INSERT INTO TaxidInfo VALUES (?, ?)", rows)
connection.commit()
connection.close()
