"""What the training commands share."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from beautyclinic.commands import progress_bars
from beautyclinic.errors import Refused
from beautyclinic.jobs import runner
from beautyclinic.jobs.models import Job
from beautyclinic.retraining import services
from beautyclinic.retraining.models import Run
from training import datasets, recipes
from training.scales import Scale


def add_dataset_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", choices=datasets.READERS)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--recipe", choices=recipes.RECIPES, help=f"default: {recipes.DEFAULT}")
    parser.add_argument("--scale", default="1-5", help="of a folder's scores (default: 1-5)")
    parser.add_argument("--sheet", type=Path, help="a folder's score sheet, where it has several")


def read_dataset(options: dict[str, Any]) -> datasets.Dataset:
    chosen = datasets.Options(Scale.parse(options["scale"]), options["sheet"], options.get("research_only", False))
    return datasets.READERS[options["dataset"]](options["folder"], chosen)


def describe(figures: dict[str, Any]) -> str:
    names = ("pc", "mae", "rmse", "mape", "bias", "coverage", "interval_width", "kl")
    return "  ".join(f"{name} {figures[name]:.3f}" for name in names if figures.get(name) is not None)


def run_here(run: Run) -> Run:
    """Does the run's job in this process, unless a worker takes it first."""
    job = Job.objects.filter(kind="training", key=run.pk)
    try:
        with progress_bars() as progress:
            runner.finish(job, watcher=progress)
    except KeyboardInterrupt:
        services.cancel(actor=None, run=run)
        raise
    if job.get().status != Job.Status.DONE:
        raise Refused(job.get().error or "The run was cancelled.")
    return Run.objects.get(pk=run.pk)
