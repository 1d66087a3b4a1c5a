from argparse import ArgumentParser
from typing import Any

from beautyclinic.assessments import registry
from beautyclinic.commands import ClinicCommand
from beautyclinic.retraining import services
from beautyclinic.retraining.management.options import add_network_arguments, describe, run_here
from scoring.download import ensure_imagenet
from training.recipes import DEFAULT, RECIPES


class Command(ClinicCommand):
    help = "Trains on the clinic's screened ratings, and says whether that helped. It needs no running worker."
    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--recipe", choices=RECIPES, default=DEFAULT)
        parser.add_argument(
            "--base", metavar="MODEL", help='default: the active model, or its base; "none" for no base'
        )
        parser.add_argument("--activate", action="store_true", help="score with the result from now on")
        add_network_arguments(parser)

    def run(self, **options: Any) -> None:
        recipe = options["recipe"]
        ensure_imagenet(
            [recipe] if RECIPES[recipe].is_network and not services.base_named(options["base"], recipe) else []
        )
        run = run_here(services.start_retraining(actor=None, recipe=recipe, base=options["base"], options=options))
        assert run.version and run.report
        if options["activate"]:
            registry.activate(actor=None, version=run.version)
        report, compared = run.report, run.report["compared"]
        figures = {
            model: {metric: estimate and estimate[0] for metric, estimate in estimates.items()}
            for model, estimates in compared["figures"].items()
        }
        result = {
            "model": run.version.name,
            "active": None,
            **figures,
            "n": compared["photos"],
            "verdict": report["verdict"],
            "against": report["against"],
            "intervals": compared["figures"],
            "panel_noise": report["panel_noise"],
            "coverage": report["overall"]["coverage"],
            "base": run.version.card["base"],
            "research_only": run.version.card["research_only"],
        }
        lines = [
            f"Model {run.version}{', now active' if options['activate'] else ''}. On {result['n']} held-out photos:"
        ]
        lines += [f"{model:10}{describe(values)}" for model, values in figures.items()]
        lines += (
            [] if "active" in figures else ["There is no comparison with the active model: it has seen these patients."]
        )
        lines += (
            [f"{report['base_left_out']} was not used as a base: it has seen these patients."]
            if report["base_left_out"]
            else []
        )
        lines += ["For research only, like its base."] if result["research_only"] else []
        self.report(result, "\n".join([*lines, f"Verdict: {report['verdict']}."]))
