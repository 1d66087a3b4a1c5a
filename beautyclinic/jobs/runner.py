"""Claims jobs and runs them, in a worker or in a command."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from beautyclinic.errors import EXPLAINED
from beautyclinic.jobs.models import Job
from beautyclinic.jobs.services import MAX_ATTEMPTS, sweep
from training.progress import Progress, silent

logger = logging.getLogger(__name__)


class ClaimLost(Exception):
    """The job was cancelled, or given to another worker."""


class Claim:
    def __init__(self, job: Job, token: uuid.UUID, watcher: Progress) -> None:
        self._watcher = watcher
        self.key = job.key
        self.priority = job.priority
        self.row = Job.objects.filter(pk=job.pk, claim=token)
        self._stage = ""
        self._reported = 0.0

    def progress(self, stage: str, share: float) -> None:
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
        with transaction.atomic():
            if not self.row.update(heartbeat=timezone.now()):
                raise ClaimLost
            yield


def drain(jobs: QuerySet[Job], progress: Progress = silent, watcher: Progress = silent) -> None:
    """`progress` follows the number of jobs, and `watcher` what each job reports."""
    queued = jobs.filter(status=Job.Status.QUEUED).order_by("priority", "id")
    total, done = queued.count(), 0
    while job := queued.first():
        progress("Processing photos", min(1, done / max(total, 1)))
        run(job, watcher)
        done += 1


def finish(jobs: QuerySet[Job], progress: Progress = silent, watcher: Progress = silent) -> None:
    """Runs these jobs here, and waits for any that a worker has taken."""
    drain(jobs, progress, watcher)
    while held := jobs.filter(status__in=Job.PENDING).first():
        watcher(held.stage or "Waiting for the worker", held.progress)
        time.sleep(0.3)
        sweep()
        drain(jobs, progress, watcher)


def run(job: Job, watcher: Progress = silent) -> None:
    token = uuid.uuid4()
    if not Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED).update(
        status=Job.Status.RUNNING,
        claim=token,
        heartbeat=timezone.now(),
        attempts=F("attempts") + 1,
        run_again=False,
    ):
        return
    claim = Claim(job, token, watcher)
    stop = repeat(lambda: claim.row.update(heartbeat=timezone.now()))
    try:
        import_string(settings.JOB_KINDS[job.kind][1])(claim)
    except ClaimLost:
        pass
    except EXPLAINED as error:
        _finish(claim, Job.Status.FAILED, str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        claim.row.filter(attempts__lt=MAX_ATTEMPTS).update(status=Job.Status.QUEUED, claim=None)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        _finish(claim, Job.Status.FAILED, f"The server hit an error ({cause}). Its log says where.")
    else:
        _finish(claim, Job.Status.DONE, "")
    finally:
        stop.set()


def _finish(claim: Claim, status: str, error: str) -> None:
    if not claim.row.filter(run_again=False).update(status=status, error=error, claim=None):
        claim.row.update(status=Job.Status.QUEUED, attempts=0, claim=None)


def repeat(action: Callable[[], object]) -> threading.Event:
    """Runs `action` in a thread, several times within the time after which a job counts as lost."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(settings.JOB_LOST_AFTER.total_seconds() / 6):
            try:
                action()
            except DatabaseError:
                logger.exception("The database could not be reached")
            finally:
                connection.close()

    threading.Thread(target=loop, daemon=True).start()
    return stop
