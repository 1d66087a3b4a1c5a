"""Long work in short steps."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from django.db import connection, transaction

T = TypeVar("T")
ROWS = 500  # rows: a transaction of some tens of milliseconds


def in_steps(items: Iterable[T], size: int = ROWS) -> Iterator[list[T]]:
    rest = iter(items)
    while page := list(islice(rest, size)):
        yield page


@contextmanager
def short_transaction() -> Iterator[None]:
    """Behind everybody who is waiting. Without garbage collection, which takes longer than the writing does."""
    if connection.vendor == "sqlite":  # MySQL's lock is a fair queue
        connection.give_way()  # type: ignore[attr-defined]
    gc.disable()
    try:
        with transaction.atomic():
            yield
    finally:
        gc.enable()
