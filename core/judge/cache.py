"""Answers that a model has already given, in the user's cache folder."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress

from meditate.core.folders import cache_folder

_KEYS_A_QUERY = 500


class Cache:
    """Losing it only costs time, so one that is damaged or cannot be written is no error."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._lock, suppress(sqlite3.Error):
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                query = f"SELECT key, value FROM answers WHERE key IN ({','.join('?' * len(some))})"
                found.update(self._open().execute(query, some))
        return found

    def put(self, items: Iterable[tuple[str, bytes]]) -> None:
        with self._lock, suppress(sqlite3.Error), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", items)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _open(self) -> sqlite3.Connection:
        path = cache_folder() / "answers-1.sqlite"
        for _ in range(2):
            if self._database is None:
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    self._database = _connect(str(path))
                except (OSError, sqlite3.OperationalError):
                    break
                except sqlite3.DatabaseError:
                    with suppress(OSError):
                        path.unlink()
        self._database = self._database or _connect(":memory:")
        return self._database


def _connect(name: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=2, check_same_thread=False)
    try:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value BLOB)")
    except sqlite3.Error:
        database.close()
        raise
    return database
