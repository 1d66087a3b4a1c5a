from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from kombu.transport import sqlalchemy

from beautyclinic.celery import app
from beautyclinic.commands import ClinicCommand
from beautyclinic.jobs import services


class Command(ClinicCommand):
    help = "Runs one Celery worker. `serve` starts one for each queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=services.queues())

    def run(self, **options: Any) -> None:
        queue = options["queue"]
        if queue == "scoring":
            import_string(settings.SCORING_WARM_UP)()
            # A doctor is waiting. This transport hands its options to SQLAlchemy, so it cannot be one of those.
            sqlalchemy.Transport.polling_interval = 0.02
        services.nudge(queue)
        # The solo pool never forks, and TensorFlow hangs in a forked child.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", *flags])
