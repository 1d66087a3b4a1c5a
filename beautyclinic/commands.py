"""What the management commands share."""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils.translation import gettext
from tqdm import tqdm

from beautyclinic import startup
from beautyclinic.errors import outage
from scoring.download import ensure_weights
from scoring.errors import UserError
from scoring.findings import UnusablePhoto
from scoring.text import Text, in_words
from scoring.trunk.runtimes import load_ahead
from scoring.trunk.specs import DEFAULT_TRUNK
from training.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar on standard error for each stage."""
    bars: dict[Text, tqdm] = {}

    def show(stage: Text, share: float) -> None:
        if stage not in bars:
            finish()
            bars[stage] = tqdm(
                desc=str(stage), total=100, mininterval=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}"
            )
        bars[stage].update(round(100 * share, 1) - bars[stage].n)

    def finish() -> None:
        for bar in bars.values():
            bar.update(100 - bar.n)
            bar.close()

    yield show
    finish()


class ClinicCommand(BaseCommand):
    """Prepares a new home, takes --json, and turns a refusal into a message and exit status 1."""

    needs_weights = False
    upgrades = True  # or it takes an earlier release's home as it is
    requires_system_checks: list[str] = []

    def create_parser(self, *args: Any, **kwargs: Any) -> Any:
        parser: ArgumentParser = super().create_parser(*args, **kwargs)
        parser.add_argument("--json", action="store_true", help=gettext("print only JSON on standard output"))
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        self.as_json = options["json"]
        try:
            with self.opened():
                if self.needs_weights:
                    ensure_weights()
                self.run(**options)
        except Exception as error:
            trouble = None if isinstance(error, UserError) else outage(error)
            if not (trouble or isinstance(error, UserError)):
                raise
            problem = {"code": trouble.code if trouble else "refused", "message": str(trouble or error)}
            if self.as_json:
                self.stdout.write(json.dumps({"error": problem}))
            raise CommandError(problem["message"]) from error

    def opened(self) -> AbstractContextManager[None]:
        return startup.opened(self.upgrades)

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def report(self, result: dict[str, Any], text: str) -> None:
        self.stdout.write(json.dumps(in_words(result), allow_nan=False) if self.as_json else text)


class PhotoCommand(ClinicCommand):
    """Reports on each file, carries on past a refused one, and then exits 1."""

    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("photos", nargs="+", metavar="PHOTO")

    def examine(self, path: Path, options: dict[str, Any]) -> tuple[dict[str, Any], str]:
        raise NotImplementedError

    def run(self, **options: Any) -> None:
        load_ahead(DEFAULT_TRUNK)
        refused = 0
        for file in options["photos"]:
            try:
                result, text = self.examine(Path(file), options)
            except UnusablePhoto as refusal:
                refused += 1
                result, text = (
                    {"error": {"code": refusal.code, "message": str(refusal)}},
                    gettext("refused ({code}). {cause}").format(code=refusal.code, cause=refusal.message),
                )
            self.report({"file": file, **result}, f"{file}: {text}")
        if refused:
            raise CommandError(
                gettext("Photos refused: {refused} of {total}.").format(refused=refused, total=len(options["photos"]))
            )
