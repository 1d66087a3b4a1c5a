from typing import Any

from celery.signals import worker_ready

from beautyclinic.celery import app
from beautyclinic.jobs import runner, services
from beautyclinic.jobs.models import Job


@app.task(name="drain")
def drain(queue: str) -> None:
    runner.drain(Job.objects.filter(queue=queue))


@worker_ready.connect
def start_sweeper(**_: Any) -> None:
    runner.repeat(services.sweep)
