from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.utils.module_loading import import_string

from beautyclinic.celery import app
from beautyclinic.jobs import runner, services
from beautyclinic.jobs.models import Job


@app.task(name="drain")
def drain(queue: str) -> None:
    runner.drain(Job.objects.filter(queue=queue))


@worker_ready.connect
def start_sweeper(**_: Any) -> None:
    runner.repeat(services.sweep)
    for chore in settings.JOB_CHORES:
        runner.repeat(import_string(chore))
