"""Claims jobs and runs them, in a worker or in a command."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from beautyclinic import files
from beautyclinic.errors import outage
from beautyclinic.jobs.holds import Hold, drop_lost_connection
from beautyclinic.jobs.messages import Says
from beautyclinic.jobs.models import Job
from beautyclinic.jobs.services import LATER, MAX_ATTEMPTS, sweep
from scoring.errors import UserError
from scoring.text import Message, Text
from training.progress import Progress, silent

PAUSES = (1, 2, 4, 8, 15)  # seconds, after each outage in a row
COMMAND_PATIENCE = 11  # outages of the database: two minutes
BULK_BATCH = 4  # a doctor's photo waits for the batch that is under way

logger = logging.getLogger(__name__)


class ClaimLost(Exception):
    """The job was cancelled, or given to another worker."""


class Claim:
    def __init__(self, job: Job, hold: Hold, watcher: Progress) -> None:
        self._hold, self._watcher = hold, watcher
        self.key = job.key
        self.priority = job.priority
        self.row = hold.rows.filter(pk=job.pk)
        self._stage: Text = ""
        self._reported = 0.0

    def progress(self, stage: Message, share: float) -> None:
        """A job that goes for long without calling this or `saving` counts as stuck."""
        self._hold.advance()
        self._watcher(stage, share)
        if stage == self._stage and time.monotonic() - self._reported < 1:
            return
        now = timezone.now()
        started = {"stage_started": now} if stage != self._stage else {}
        self._stage, self._reported = stage, time.monotonic()
        if not self.row.update(stage=stage, progress=share, heartbeat=now, **started):
            raise ClaimLost

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that commits only while the job is still this worker's."""
        self._hold.advance()
        with transaction.atomic():
            if not self.row.update(heartbeat=timezone.now()):
                raise ClaimLost
            yield


def due(jobs: QuerySet[Job], batch: int = 1) -> list[Job]:
    """The next job, with any that can share its batch."""
    queued = jobs.filter(status=Job.Status.QUEUED).order_by("priority", "id")
    if not (job := queued.first()):
        return []
    if job.kind in settings.JOBS_LAST:
        job = queued.filter(priority=job.priority).exclude(kind__in=settings.JOBS_LAST).first() or job
    # A job that has failed before goes alone, so that it cannot take others down with it.
    if batch == 1 or job.kind not in settings.JOB_BATCHES or job.attempts:
        return [job]
    size = min(batch, BULK_BATCH) if job.priority == LATER else batch
    return list(queued.filter(kind=job.kind, priority=job.priority, attempts=0)[:size]) or [job]


def drain(jobs: QuerySet[Job], progress: Progress = silent, watcher: Progress = silent, batch: int = 1) -> None:
    """`progress` follows the number of jobs, and `watcher` what each job reports. An outage is raised."""
    total, done = jobs.filter(status=Job.Status.QUEUED).count(), 0
    while taken := due(jobs, batch):
        progress(Says.PROCESSING_PHOTOS(), min(1, done / max(total, 1)))
        run(taken, watcher)
        done += len(taken)


def finish(jobs: QuerySet[Job], progress: Progress = silent, watcher: Progress = silent) -> None:
    """Runs these jobs here, and waits for any that a worker has taken, or for a database that is restarting."""
    for outages in count(1):
        try:
            return _drain_and_wait(jobs, progress, watcher)
        except Exception as error:
            trouble = outage(error)
            if not trouble or trouble.code not in ("database_away", "busy") or outages > COMMAND_PATIENCE:
                raise
            drop_lost_connection(error)
            time.sleep(pause_after(outages))


def pause_after(outages: int) -> float:
    return PAUSES[min(outages, len(PAUSES)) - 1]


def _drain_and_wait(jobs: QuerySet[Job], progress: Progress, watcher: Progress) -> None:
    drain(jobs, progress, watcher)
    while held := jobs.filter(status__in=Job.PENDING).first():
        watcher(held.stage or Says.WAITING_FOR_WORKER(), held.progress)
        time.sleep(0.3)
        sweep()
        drain(jobs, progress, watcher)


def run(jobs: list[Job], watcher: Progress = silent) -> None:
    """Those of these jobs, all of one kind, that nobody else has taken. An outage is raised, at no cost to them."""
    with Hold(jobs) as hold:
        jobs = hold.take()
        claims = [Claim(job, hold, watcher) for job in jobs]
        begun = _begin_together(jobs[0].kind, claims) if len(claims) > 1 else {}
        for job, claim in zip(jobs, claims, strict=True):
            hold.advance()
            _run(job, claim, begun.get(claim))


def _begin_together(kind: str, claims: list[Claim]) -> dict[Claim, Callable[[], None]]:
    try:
        with files.storing():
            return import_string(settings.JOB_BATCHES[kind])(claims)
    except Exception:  # each job then starts by itself, and reports its own error
        logger.exception("A batch of %s jobs failed", kind)
        return {}


def _run(job: Job, claim: Claim, rest: Callable[[], None] | None) -> None:
    try:
        with files.storing():
            rest() if rest else import_string(settings.JOB_KINDS[job.kind][1])(claim)
        _finish(claim, Job.Status.DONE, "")
    except ClaimLost:
        pass
    except UserError as error:
        _finish(claim, Job.Status.FAILED, error.message)
    except Exception as error:
        if outage(error):
            raise
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        claim.row.filter(attempts__lt=MAX_ATTEMPTS).update(status=Job.Status.QUEUED, claim=None)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        _finish(claim, Job.Status.FAILED, Says.JOB_CRASHED(cause=cause))


def _finish(claim: Claim, status: str, error: Text) -> None:
    if not claim.row.filter(run_again=False).update(status=status, error=error, claim=None):
        claim.row.update(status=Job.Status.QUEUED, attempts=0, claim=None)
