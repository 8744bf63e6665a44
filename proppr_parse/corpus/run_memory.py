"""What the files of one run have in common: their ids, their counts and the notices given so far."""

from __future__ import annotations

import logging
import sqlite3
import weakref
from collections.abc import Hashable
from functools import cached_property

from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)


class RunMemory:
    def __init__(self, quiet: bool = False) -> None:
        self.tally, self._quiet = Tally(), quiet
        self._said: set[Hashable] = set()

    @cached_property
    def ids(self) -> SeenIds:
        ids = SeenIds()
        weakref.finalize(self, ids.close)
        return ids

    def say(self, notice: str, level: int = logging.WARNING, key: Hashable = None) -> None:
        """Of the notices with one `key`, only the first is given."""
        if not self._quiet and (key is None or key not in self._said):
            self._said.add(key)
            log.log(level, "%s", notice)


class SeenIds:
    """Counts in constant memory: SQLite spills a nameless database to a file that it removes."""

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
