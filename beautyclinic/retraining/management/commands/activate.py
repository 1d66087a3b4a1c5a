from argparse import ArgumentParser
from typing import Any

from beautyclinic.assessments import registry
from beautyclinic.commands import ClinicCommand


class Command(ClinicCommand):
    help = "Scores with this model version from now on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model")

    def run(self, **options: Any) -> None:
        version = registry.named(options["model"])
        registry.activate(actor=None, version=version)
        self.report({"model": version.name}, f"{version} is active.")
