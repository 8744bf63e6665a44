"""Counting the uses of each id in constant memory."""

from __future__ import annotations

import sqlite3

from proppr_parse.support.errors import InputError


class SeenIds:
    """SQLite keeps a nameless database in a small cache, and spills the rest to a file that it removes."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, uses INTEGER) WITHOUT ROWID")

    def count(self, name: str) -> int:
        """How often the id has come, this time included."""
        key, run = (name.encode(errors="surrogatepass"),), self._database.execute
        try:
            if run("INSERT OR IGNORE INTO ids VALUES (?, 1)", key).rowcount:
                return 1
            run("UPDATE ids SET uses = uses + 1 WHERE id = ?", key)
            return int(run("SELECT uses FROM ids WHERE id = ?", key).fetchone()[0])
        except sqlite3.OperationalError as error:
            raise InputError(
                f"cannot keep track of the ids ({error}); set TMPDIR to a folder with room"
            ) from None

    def close(self) -> None:
        self._database.close()
