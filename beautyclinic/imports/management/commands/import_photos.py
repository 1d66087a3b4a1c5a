from argparse import ArgumentParser
from contextlib import ExitStack
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any

from django.utils.translation import gettext

from beautyclinic.commands import ClinicCommand, progress_bars
from beautyclinic.errors import Refused
from beautyclinic.imports import photos, sources
from beautyclinic.imports.attribution import pattern_for
from beautyclinic.imports.management.arguments import (
    add_date_arguments,
    add_sheet_arguments,
    guess_noted,
    sheet_options,
)
from beautyclinic.imports.options import Options
from beautyclinic.patients.models import Purpose
from training.data.datasets import read_sheet


class Command(ClinicCommand):
    help = gettext("Imports a folder or ZIP of photos: by their folders, by a manifest, or a patient for each.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", type=Path, metavar="DIR_OR_ZIP")
        parser.add_argument("--manifest", type=Path, metavar="SHEET")
        parser.add_argument(
            "--consent",
            default="",
            help=gettext("what the patients consent to, from {purposes}").format(purposes=",".join(Purpose.values)),
        )
        parser.add_argument(
            "--adults", action="store_true", help=gettext("vouch that patients without a birth date are adults")
        )
        add_date_arguments(parser)
        parser.add_argument(
            "--folders", default="", metavar="PATTERN", help=gettext('such as "{record} {name}/{date} {stage}"')
        )
        parser.add_argument(
            "--undated", type=date.fromisoformat, metavar="YYYY-MM-DD", help=gettext("for photos without a date")
        )
        parser.add_argument("--preview", action="store_true", help=gettext("only say what would be stored"))
        add_sheet_arguments(parser)

    def run(self, **options: Any) -> None:
        source, consent = options["source"], options["consent"].lower().replace(",", " ").split()
        if unknown := set(consent) - set(Purpose.values):
            raise Refused(
                gettext("{unknown}: not a purpose of consent. They are {purposes}.").format(
                    unknown=", ".join(sorted(unknown)), purposes=", ".join(Purpose.values)
                )
            )
        if not source.exists():
            raise Refused(gettext("{path} does not exist.").format(path=source))
        own = {name: options[name] for name in ("adults", "date_order", "calendar", "folders", "undated")}
        said = Options(consent, **own, **sheet_options(options))
        manifest = options["manifest"] and read_sheet(options["manifest"], encoding=said.encoding, as_shown=True)
        with ExitStack() as stack, progress_bars() as progress:
            entries = (
                sources.folder_entries(source, said.encoding)
                if source.is_dir()
                else sources.zip_entries(stack.enter_context(source.open("rb")), said.encoding)
            )
            if options["preview"]:
                report, _ = photos.preview_photos(entries, manifest, said, progress, thumbnails=False)
            else:
                report = photos.import_photos(
                    actor=None, entries=entries, manifest=manifest, options=said, progress=progress
                )
        report["guessed_encoding"] = (manifest and manifest.guessed_encoding) or entries.guessed_encoding or None
        lines = _described(report, options["preview"])
        if not (manifest or said.folders) and (pattern := pattern_for(entries)):
            lines.append(
                gettext("The folders were not read. To file by them, give --folders {pattern}.").format(
                    pattern=f'"{pattern}"'
                )
            )
        self.report(report, "\n".join(lines))


def _described(report: photos.Report, is_preview: bool) -> list[str]:
    counts = gettext("Imported {imported}; {duplicates} already stored, {refused} refused, {skipped} others skipped.")
    if is_preview:
        counts = gettext("Would import {imported}; {duplicates} already stored, {refused} refused, {skipped} others.")
    notes = {
        "restored": gettext("Lost originals that were put back: {count}."),
        "not_adult": gettext("{count} are of minors or of unknown age, and are neither scored nor rated."),
        "undated": gettext("{count} have no date, and are filed under today. --undated gives them another."),
    }
    lines = [counts.format(**report), *("{file}: {message}".format(**refusal) for refusal in report["refusals"])]
    lines += [gettext("{file}: not a photo.").format(file=name) for name in report["skipped_files"]]
    lines += [note.format(count=report[key]) for key, note in notes.items() if report.get(key)]
    if report["unread_columns"]:
        lines.append(
            gettext("Columns that were not read: {headings}.").format(headings=", ".join(report["unread_columns"]))
        )
    people = list(map(_patient, report["patients"]))
    return lines + (guess_noted(report["guessed_encoding"], people) or (people if is_preview else []))


def _patient(listed: dict[str, Any]) -> str:
    visits = "; ".join(
        f"{visit['date']} {visit['stage']}: {', '.join(PurePosixPath(one['file']).name for one in visit['photos'])}"
        for visit in listed["visits"]
    )
    state = gettext("new") if listed["new"] else gettext("known")
    return f"{listed['record_number']} {listed['name']} ({state}): {visits}"
