import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from beautyclinic.commands import ClinicCommand
from beautyclinic.jobs import services
from beautyclinic.jobs.worker import ThisWorker
from scoring.download import ensure_weights
from scoring.trunk import device, runtimes
from scoring.trunk.specs import DEFAULT_TRUNK


class Command(ClinicCommand):
    help = _("Runs one worker. `serve` starts one for each queue.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=services.queues())

    def run(self, **options: Any) -> None:
        queue = options["queue"]
        if queue != "general":
            ensure_weights()
        (_scoring_worker() if queue == "scoring" else ThisWorker(queue)).work()


def _scoring_worker() -> ThisWorker:
    chosen = device.best()
    runtimes.warm_up(DEFAULT_TRUNK)
    print(*device.why_no_gpu(), _("Scoring on: {device}.").format(device=chosen), file=sys.stderr)
    return ThisWorker("scoring", str(chosen), chosen.batch)
