from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from beautyclinic import files
from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.records.verify import verify


class Command(ClinicCommand):
    help = "Looks for missing, altered and orphaned files, and for damaged records. Exits 1 if there are any."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--delete-orphans", action="store_true", help="delete the files that no record names")

    def run(self, **options: Any) -> None:
        with progress_bars() as progress:
            found = verify(progress)
        kinds = ["missing", "altered", "records"]
        lines = [f"{kind}: {name}" for kind in (*kinds, "orphaned") for name in found[kind]]
        if options["delete_orphans"]:
            files.delete(found["orphaned"])
            lines.append(f"Orphans deleted: {len(found['orphaned'])}.")
            found["ok"] = not any(found[kind] for kind in kinds)
        self.report(found, "\n".join(lines) or f"All {found['files']} files are whole.")
        if not found["ok"]:
            raise CommandError("The store is damaged.")
