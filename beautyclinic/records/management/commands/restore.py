from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.records import ledger
from beautyclinic.records.management.passphrase import passphrase
from beautyclinic.records.restore import restore


class Command(ClinicCommand):
    help = "Restores a backup into an empty home, and erases again whoever has been erased since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--erasures",
            type=Path,
            action="append",
            default=[],
            metavar="LIST",
            help=f"besides any {ledger.NAME} beside the backup or in the home",
        )

    def run(self, **options: Any) -> None:
        secret = passphrase()
        with progress_bars() as progress:
            result = restore(options["file"], secret, options["erasures"], progress)
        text = "Restored {records} records and {files} files. ".format(**result)
        text += (
            f"Patients erased again: {result['erased_again']}."
            if result["erasure_lists"]
            else "No list of erasures was found: erase again anybody who was erased after this backup was made."
        )
        self.report(result, text)
