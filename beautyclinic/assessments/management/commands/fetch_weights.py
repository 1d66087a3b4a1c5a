from typing import Any

from beautyclinic.commands import ClinicCommand
from scoring import weights


class Command(ClinicCommand):
    help = "Downloads the weights if they are missing, and checks their hashes."
    needs_weights = True

    def run(self, **options: Any) -> None:
        weights.check()
        self.report({"folder": str(weights.folder())}, f"The weights are in {weights.folder()}")
