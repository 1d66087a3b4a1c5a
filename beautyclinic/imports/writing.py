"""Writes an import in short transactions, as hidden rows that then show all at once."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import Error, IntegrityError, connection, models
from django.utils import timezone

from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.imports import ending, sequels
from beautyclinic.imports.messages import Says
from beautyclinic.imports.sources import Entry
from beautyclinic.jobs import upkeep
from beautyclinic.patients import search
from beautyclinic.patients.models import Importable, Intake, Patient, SearchTerm
from beautyclinic.steps import in_steps, short_transaction
from beautyclinic.vault.models import LooseFile
from training.progress import Progress

T = TypeVar("T")
TRIES = 5
_LONGEST_IMPORT = timedelta(days=1)

# Takes an import's report and traces: after a preview, or in the transaction that publishes it, which it may refuse.
Conclude = Callable[[dict[str, Any], set[str]], None]


class Overtaken(Exception):
    """A user has changed something that the rows rely on."""


class Writer:
    def __init__(self, intake: Intake, progress: Progress) -> None:
        self.holds: set[str] = set()  # traces whose erasure ends the import
        self.relies_on: set[str] = set()  # traces whose change makes it start over
        self.expected_rows = 0
        self._intake, self._progress = intake, progress
        self._changed: set[str] = set()
        self._erased: set[str] = set()
        self._last_change = self._written = 0
        self._settle_at = timezone.now() + _LONGEST_IMPORT

    def keep_alive(self) -> bool:
        return bool(self._while_open().update(seen_at=timezone.now()))

    def persist(self, attempt: Callable[[], T]) -> T:
        """`attempt` reads what is stored, writes and publishes. It starts afresh when it is overtaken."""
        self._wait_for_turn()
        for _ in range(TRIES):
            self._read_changes()
            self._changed.clear()
            self._written = 0
            with suppress(Overtaken, IntegrityError):  # the latter: a row that it builds on has been deleted
                return attempt()
            ending.delete_rows(self._intake)
        raise Refused(Says.IMPORT_OVERTAKEN(count=TRIES))

    def store(self, entries: Sequence[Entry]) -> list[str]:
        """The names of their originals. As `files.store`, with one transaction for hundreds of files."""
        stored: list[str] = []
        for page in in_steps(entries):
            names = [f"originals/{random[:2]}/{random}" for random in (uuid.uuid4().hex for _ in page)]
            with short_transaction():
                self._require_open()
                LooseFile.objects.bulk_create(LooseFile(name=name, settle_at=self._settle_at) for name in names)
                self._intake.deliveries.create(names=names)
            for name, entry in zip(names, page, strict=True):
                self._progress(Says.IMPORT_STORING(), len(stored) / len(entries))
                with entry.open() as file:
                    stored.append(default_storage.save(name, File(file)))
        return stored

    def write(self, rows: Iterable[Importable]) -> None:
        """Of one model. They are hidden, and get their ids."""
        for page in in_steps(rows):
            model = type(page[0])
            for row in page:
                row.intake_id = self._intake.pk
            with self._step():
                model.objects.bulk_create(page)
                own = model._base_manager.filter(intake=self._intake)
                ids = list(own.order_by("-pk").values_list("pk", flat=True)[: len(page)])  # MySQL does not return them
            for row, pk in zip(page, reversed(ids), strict=True):
                row.pk = pk
            self._written += len(page)

    def write_search_terms(self, patients: Iterable[Patient]) -> None:
        """They show only through their patient. There are some thirty for each, too many to make models of."""
        rows = ((one.pk, term) for one in patients for term in search.terms(one.search_text))
        for page in in_steps(rows, 2000):
            with self._step(), connection.cursor() as cursor:
                cursor.executemany(f"INSERT INTO {SearchTerm._meta.db_table} (patient_id, term) VALUES (%s, %s)", page)

    def afterwards(self, kind: str, items: Iterable[Any]) -> None:
        for page in in_steps(items, sequels.KINDS[kind][1]):
            with self._step():
                self._intake.sequels.create(kind=kind, items=page)

    @contextmanager
    def publishing(self) -> Iterator[None]:
        with self._step():
            yield
            self._while_open().update(state=Intake.State.PUBLISHED)
            ending.run_sequel(self._intake)  # the first gaps are filled at the same moment

    @contextmanager
    def _step(self) -> Iterator[None]:
        self._progress(Says.IMPORT_SAVING(), min(1, self._written / max(1, self.expected_rows)))
        with short_transaction():
            self._require_open()
            if self._changed & self.relies_on:
                raise Overtaken
            yield

    def _require_open(self) -> None:
        if not self.keep_alive() or timezone.now() > self._settle_at:
            raise Refused(Says.IMPORT_STALLED())
        self._read_changes()
        if self._erased & self.holds:
            raise Refused(Says.IMPORT_HELD_ERASED())

    def _read_changes(self) -> None:
        for change in self._intake.changes.filter(pk__gt=self._last_change).order_by("pk"):
            (self._erased if change.erased else self._changed).update(change.traces)
            self._last_change = change.pk

    def _wait_for_turn(self) -> None:
        """One import writes at a time, since none sees another's hidden rows."""
        earlier = Intake.objects.filter(pk__lt=self._intake.pk).exclude(state=Intake.State.FINISHED)
        ending.end_interrupted()
        while earlier.exists():
            self._progress(Says.IMPORT_WAITING(), 0)
            time.sleep(0.5)
            ending.end_interrupted()

    def _while_open(self) -> models.QuerySet[Intake]:
        return Intake.objects.filter(pk=self._intake.pk, state=Intake.State.OPEN)


@contextmanager
def opened(actor: User | None, progress: Progress) -> Iterator[Writer]:
    """Whatever has not been published by the end is taken back."""
    with short_transaction():  # in line with the changes that are noted for it
        intake = Intake.objects.create(by=actor)
    writer = Writer(intake, progress)
    stop = upkeep.repeat(writer.keep_alive)
    try:
        yield writer
    except BaseException:
        with suppress(Error, OSError):  # `end_interrupted` comes back to it
            ending.end(intake)
        raise
    finally:
        stop.set()
    ending.end(intake)
