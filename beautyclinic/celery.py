import os
import sqlite3

from celery import Celery
from sqlalchemy import Engine, event

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beautyclinic.settings")
app = Celery("beautyclinic", include=["beautyclinic.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@event.listens_for(Engine, "connect")
def _skip_flushing(connection: sqlite3.Connection, _: object) -> None:
    """The broker's file holds only nudges and is made anew at each start, so it need not survive a power cut."""
    connection.execute("PRAGMA synchronous=OFF")
