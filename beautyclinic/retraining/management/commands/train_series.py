from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.vault import keys
from scoring.faces.views import View
from training.series import london, profiles, steadiness, texts, views
from training.storage.cache import Cache


class Command(ClinicCommand):
    help = _("Rebuilds one of the parts that are shipped from the London Set's ten views.")
    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "what", choices=["views", "profiles", "steadiness", "profile-steadiness", "typical", "texts"]
        )
        parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
        parser.add_argument("--export", type=Path, metavar="DIR", required=True)
        parser.add_argument("--steps", type=int, default=profiles.STEPS, help=_("batches of 32 crops"))

    def run(self, **options: Any) -> None:
        shots, what, folder = london.shots_in(*options["folders"]), options["what"], options["export"]
        test, validation = london.held_out(shots)
        frontal = [shot for shot in shots if shot.view == View.FRONTAL]
        with progress_bars() as progress:
            if what == "steadiness":
                steadiness.write_steadiness(frontal, test, validation, folder, progress)
            elif what == "profile-steadiness":
                steadiness.write_steadiness(london.one_profile_each(shots), test, validation, folder, progress)
            elif what == "typical":
                steadiness.write_typical([shot for shot in frontal if shot.person not in test], folder, progress)
            elif what == "texts":
                texts.write_directions(folder)
            elif what == "views":
                learning = [shot for shot in shots if shot.person not in test]
                views.train_views(learning, london.tracings(shots), progress).write(folder)
            else:
                checkpoints, steps = Cache(settings.FEATURE_CACHE / "profiles", keys.secret()), options["steps"]
                packed = profiles.train_profiles(london.tracings(shots), test, validation, steps, checkpoints, progress)
                packed.write(folder)
        self.report({"folder": str(options["export"])}, str(options["export"]))
