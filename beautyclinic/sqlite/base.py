"""SQLite, with writers that take turns and connections that are kept."""

import fcntl
import math
import os
import sqlite3
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.backends.sqlite3 import base

_TURNS, _WAITING = ".writers.lock", ".waiting.lock"
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")

# Closing any descriptor of a file drops all of a process's locks on it. SQLite guards against that, but misses a lock
# that one thread takes just as another closes, and two processes then write at once. So nothing is ever closed.
_spare: defaultdict[tuple[int, ...], list[sqlite3.Connection]] = defaultdict(list)


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    @property
    def _shared(self) -> bool:
        """Another alias is a private copy, such as a backup's."""
        return self.alias == DEFAULT_DB_ALIAS and not self.is_in_memory_db()

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connect = partial(super().get_new_connection, conn_params)
        if not self._shared:
            return connect()
        path = Path(self.settings_dict["NAME"])
        try:
            connection = _spares_of(path).pop()
        except (FileNotFoundError, IndexError):
            connection = connect()
        # Also when a thread ends without closing.
        self._put_by = weakref.finalize(self, _put_by, connection, _spares_of(path))
        self._put_by.atexit = False
        return connection

    def _close(self) -> None:
        with self.wrap_database_errors:
            self._put_by() if self._shared else self.connection.close()

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        """SQLite's waiters sleep and try again, so a writer that begins anew at once would keep them out for ever.

        Here they queue in the kernel, and only the first in line waits for SQLite.
        """
        if self.connection.in_transaction or not self._shared or not sql.lstrip()[:6].upper().startswith(_WRITES):
            return execute(sql, *rest)
        patience = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + patience
        # Those ahead began earlier, so they give up before the deadline.
        with self._locked(_WAITING, fcntl.LOCK_SH), self._locked(_TURNS, fcntl.LOCK_EX):
            self._wait_at_most(deadline - time.monotonic())
            try:
                return execute(sql, *rest)
            finally:
                self._wait_at_most(patience)

    def give_way(self) -> None:
        """Until nobody waits. The kernel's queue keeps no order, so bulk work could pass one waiter again and again."""
        if self._shared and not self.in_atomic_block:
            with self._locked(_WAITING, fcntl.LOCK_EX):
                pass

    @contextmanager
    def _locked(self, name: str, kind: int) -> Iterator[None]:
        with Path(self.settings_dict["NAME"]).with_name(name).open("ab", buffering=0) as file:
            fcntl.flock(file, kind)
            yield

    def _wait_at_most(self, seconds: float) -> None:
        self.connection.execute(f"PRAGMA busy_timeout = {1000 * max(0, math.ceil(seconds))}")


def _spares_of(path: Path) -> list[sqlite3.Connection]:
    """A connection is of no use after a fork, or once another file has taken the name."""
    file = path.stat()
    return _spare[os.getpid(), file.st_dev, file.st_ino]


def _put_by(connection: sqlite3.Connection, spares: list[sqlite3.Connection]) -> None:
    connection.rollback()
    connection.execute("PRAGMA foreign_keys = ON")
    spares.append(connection)
