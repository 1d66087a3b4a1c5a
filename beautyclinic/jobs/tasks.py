"""A worker process: it empties its queue when nudged, and between jobs says that it is alive."""

import os
import socket
import threading
from dataclasses import dataclass, field

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from beautyclinic.celery import app
from beautyclinic.jobs import runner, services
from beautyclinic.jobs.models import Job, Worker

CHORE_SECONDS = 60


@dataclass
class ThisWorker:
    queue: str = ""
    device: str = ""
    batch: int = 1
    busy: threading.Lock = field(default_factory=threading.Lock)

    @property
    def name(self) -> str:
        return f"{socket.gethostname()[:100]}:{os.getpid()}"

    def start(self) -> None:
        self.check_in()
        runner.repeat(self.check_in)
        for chore in settings.JOB_CHORES.get(self.queue, []):
            runner.repeat(import_string(chore), CHORE_SECONDS)

    def check_in(self) -> None:
        state = {"queue": self.queue, "device": self.device, "seen_at": timezone.now()}
        if not Worker.objects.filter(name=self.name).update(**state):
            Worker.objects.exclude(pk__in=list(Worker.objects.alive().values_list("pk", flat=True))).delete()
            Worker.objects.create(name=self.name, **state)
        services.sweep()
        # Its message was lost, or went to a colleague who is busy.
        if not self.busy.locked() and Job.objects.filter(queue=self.queue, status=Job.Status.QUEUED).exists():
            services.nudge(self.queue)

    def check_out(self) -> None:
        Worker.objects.filter(name=self.name).delete()


this_worker = ThisWorker()


@app.task(name="drain")
def drain(queue: str) -> None:
    with this_worker.busy:
        runner.drain(Job.objects.filter(queue=queue), batch=this_worker.batch)
