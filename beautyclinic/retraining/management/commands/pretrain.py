from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from beautyclinic.assessments import registry
from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.retraining.management.options import add_dataset_arguments, describe, read_dataset
from training.pretraining import pretrain
from training.recipes import DEFAULT, RECIPES


class Command(ClinicCommand):
    help = "Fits a base model on a data set."
    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_dataset_arguments(parser)
        parser.add_argument("--activate", action="store_true", help="score with it from now on")
        parser.add_argument("--research-only", action="store_true", help="a folder's data is not for commercial use")
        parser.add_argument("--export", type=Path, metavar="DIR", help="also write the bundle here")

    def run(self, **options: Any) -> None:
        with progress_bars() as progress:
            bundle = pretrain(
                read_dataset(options), RECIPES[options["recipe"] or DEFAULT], settings.FEATURE_CACHE, progress
            )
        packed = bundle.pack()
        if options["export"]:
            packed.write(options["export"])
        version = registry.register(packed)
        if options["activate"]:
            registry.activate(actor=None, version=version)
        figures = bundle.card.metrics
        text = f"Model {version}{', now active' if options['activate'] else ''}. Licence: {bundle.card.licence}.\n"
        text += f"{figures['n']} photos, {figures['skipped']} skipped; {figures['method']}\n{describe(figures)}"
        self.report({"model": version.name, "research_only": bundle.card.research_only, "metrics": figures}, text)
