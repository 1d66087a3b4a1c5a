"""Telling a queue's workers that it has a job: through Celery and Redis, or else through a file in the home."""

import logging
import os
import signal
import time
from collections.abc import Callable

from django.conf import settings

_MARK_BYTES = 8

logger = logging.getLogger(__name__)


def nudge(queue: str) -> None:
    try:
        if settings.REDIS_URL:
            from beautyclinic.celery import app  # slow to import, and not needed without Redis

            app.send_task("drain", args=[queue], queue=queue, retry=False)
        else:
            with open(_file(queue), "wb", opener=_in_place) as file:
                file.write(os.urandom(_MARK_BYTES))
    except Exception:  # the job is saved, and an idle worker will find it
        logger.exception("The broker could not be reached")


def listen(queue: str, wake: Callable[[], None], stop: Callable[[], None]) -> None:
    """For ever. `wake` follows nudges, and `stop` a signal to end."""
    (_listen_to_redis if settings.REDIS_URL else _watch_file)(queue, wake, stop)


def _listen_to_redis(queue: str, wake: Callable[[], None], stop: Callable[[], None]) -> None:
    from celery.signals import worker_shutting_down

    from beautyclinic.celery import app

    @app.task(name="drain")
    def drain(queue: str) -> None:
        wake()

    worker_shutting_down.connect(lambda **_: stop(), weak=False)
    # The solo pool never forks, and TensorFlow hangs in a forked child.
    flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", *flags])


def _watch_file(queue: str, wake: Callable[[], None], stop: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    path, seen = _file(queue), None
    pause = 0.02 if queue == "scoring" else 0.2  # a doctor is waiting
    while True:
        if (mark := _mark(path)) == seen:
            time.sleep(pause)
        else:
            seen = mark
            wake()


def _file(queue: str) -> str:
    return str(settings.HOME / f".{queue}.nudge")


def _in_place(path: str, _: int) -> int:
    """Without emptying the file, which a full disk would not let grow again."""
    return os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)


def _mark(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return b""
    try:
        return os.read(descriptor, _MARK_BYTES)
    finally:
        os.close(descriptor)
