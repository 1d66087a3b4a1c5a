"""What the training commands share."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from tqdm import tqdm

from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.errors import Refused
from beautyclinic.jobs import runner
from beautyclinic.jobs.models import Job
from beautyclinic.retraining import services, workspaces
from beautyclinic.retraining.models import Run
from scoring.text import Message
from training import recipes
from training.data import datasets
from training.papers.settings import CHOICES, RANGES
from training.ratings.scales import Scale
from training.storage.cache import name_for
from training.workspace import Workspace


def add_dataset_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", choices=datasets.READERS)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--recipe", choices=recipes.RECIPES, help=_("default: {recipe}").format(recipe=recipes.DEFAULT))
    parser.add_argument("--scale", default="1-5", help=_("of a folder's scores (default: 1-5)"))
    parser.add_argument("--sheet", type=Path, help=_("a folder's score sheet, where it has several"))


def add_network_arguments(parser: ArgumentParser, fold_count: str = "--folds") -> None:
    group = parser.add_argument_group(_("options for the papers' networks"))
    for name, choices in CHOICES.items():
        group.add_argument(f"--{name}", choices=choices, type=type(choices[0]))
    for name, (low, _high) in RANGES.items():
        group.add_argument(fold_count if name == "folds" else f"--{name}", type=type(low))
    group.add_argument("--augment", action=BooleanOptionalAction)
    group.add_argument(
        "--score-range", metavar="LOW-HIGH", help=_('favour photos scored in it; "clinic" for the panel\'s')
    )


@contextmanager
def workspace_here() -> Iterator[Workspace]:
    """For a command that trains by itself. The same command carries on from the checkpoints of one that was cut off."""

    def curve(title: Message, losses: list[list[float]]) -> None:
        line = _("{title}, epoch {epoch}: loss {loss:.3f}, validation {validation:.3f}")
        tqdm.write(
            line.format(title=title, epoch=len(losses), loss=losses[-1][0], validation=losses[-1][1]), sys.stderr
        )

    def expect(seconds: float) -> None:
        tqdm.write(_expected(seconds), sys.stderr)

    checkpoints = workspaces.cache().within(f"commands/{name_for(sys.argv[1:])}")
    with progress_bars() as progress:
        yield Workspace(workspaces.cache(), checkpoints, progress, curve, expect)
    checkpoints.clear()


def report_estimate(command: ClinicCommand, seconds: float) -> None:
    command.report({"seconds": round(seconds)}, _expected(seconds))


def _expected(seconds: float) -> str:
    return _("This should take about {minutes} min on this machine.").format(minutes=max(1, round(seconds / 60)))


def read_dataset(options: dict[str, Any]) -> datasets.Dataset:
    chosen = datasets.Options(Scale.parse(options["scale"]), options["sheet"], options.get("research_only", False))
    return datasets.READERS[options["dataset"]](options["folder"], chosen)


def describe(figures: dict[str, Any]) -> str:
    names = ("pc", "mae", "rmse", "mape", "bias", "coverage", "interval_width", "kl")
    return "  ".join(f"{name} {figures[name]:z.3f}" for name in names if figures.get(name) is not None)


def describe_constant(figures: dict[str, Any]) -> str:
    return _("predict the mean: {figures}").format(figures=describe(figures["constant"]))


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
        raise Refused(job.get().error or _("The run was cancelled."))
    return Run.objects.get(pk=run.pk)
