from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from beautyclinic.commands import ClinicCommand
from scoring import weights
from scoring.download import check_weights, ensure_imagenet, ensure_weights
from scoring.papers.catalogue import NETWORKS
from scoring.trunk.runtimes import runtime
from scoring.trunk.specs import DEFAULT_TRUNK, SIGLIP_LARGE


class Command(ClinicCommand):
    help = _("Downloads the weights if they are missing, and checks their hashes.")
    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--networks", action="store_true", help=_("also ImageNet's, for the papers' networks"))
        parser.add_argument("--best", action="store_true", help=_("also the larger trunk, for the recipe best"))

    def run(self, **options: Any) -> None:
        if options["networks"]:
            ensure_imagenet(NETWORKS)
        check_weights()
        runtime(DEFAULT_TRUNK)  # compiles it, which the first score would otherwise wait for
        if options["best"]:
            ensure_weights(SIGLIP_LARGE)
            check_weights(SIGLIP_LARGE)
        self.report({"folder": str(weights.folder())}, _("The weights are in {folder}").format(folder=weights.folder()))
