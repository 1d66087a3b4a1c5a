"""Imports many photos: all or nothing, or an archive in parts, from which it can carry on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.core.files.storage import default_storage

from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.imports import listing, writing
from beautyclinic.imports.attribution import Attribution, attribute
from beautyclinic.imports.messages import Says
from beautyclinic.imports.options import Options
from beautyclinic.imports.planning import Plan
from beautyclinic.imports.scanning import Depth, Scan, scan
from beautyclinic.imports.sources import MAX_FILES, Entry
from beautyclinic.jobs import services as jobs
from beautyclinic.patients import services as patients
from beautyclinic.patients.intakes import record_trace
from scoring.errors import UserError
from training.progress import Progress, silent
from training.sheets.table import Row

PART = 1000  # files, or more where that keeps a patient whole
_ADDED_UP = ("imported", "new_patients", "not_adult", "undated", "restored")

Report = dict[str, Any]


def preview_photos(
    entries: list[Entry],
    manifest: list[Row] | None,
    options: Options,
    progress: Progress = silent,
    thumbnails: bool = True,
) -> tuple[Report, set[str]]:
    """What `import_photos` would report, and the traces of whom it holds."""
    attribution = attribute(entries, manifest, options)
    scanned = scan(entries, attribution, Depth.THUMBNAILS if thumbnails else Depth.PIXELS, progress)
    plan = Plan(scanned.found, options)
    listed = listing.patients_in(plan, thumbnails)
    return _report(attribution, scanned, plan) | {"patients": listed}, scanned.traces | plan.traces


def import_photos(
    *,
    actor: User | None,
    entries: list[Entry],
    manifest: list[Row] | None,
    options: Options,
    progress: Progress = silent,
    conclude: writing.Conclude = lambda report, traces: None,
) -> Report:
    bringing = _Import(actor, attribute(entries, manifest, options), options)
    if options.folders or len(entries) > MAX_FILES:
        return bringing.in_parts(entries, progress, conclude)
    return bringing.at_once(entries, progress, conclude)


@dataclass(frozen=True)
class _Import:
    actor: User | None
    attribution: Attribution
    options: Options

    def at_once(
        self,
        entries: list[Entry],
        progress: Progress,
        conclude: writing.Conclude,
        check: Callable[[Plan], None] = lambda plan: None,
    ) -> Report:
        originals: dict[str, str] = {}  # by hash, kept from one attempt to the next

        def attempt() -> tuple[Plan, Report]:
            check(plan := Plan(scanned.found, self.options))
            writer.holds |= scanned.traces | plan.traces
            writer.relies_on = writer.holds | {record_trace(patient.record_number) for patient in plan.patients}
            due = {one.sha256: one.entry for _, one in plan.photos if one.sha256 not in originals}
            originals.update(zip(due, writer.store(list(due.values())), strict=True))
            _write(writer, self.actor, plan, originals)
            report = _report(self.attribution, scanned, plan)
            with writer.publishing():
                conclude(report, writer.holds)
            return plan, report

        with writing.opened(self.actor, progress) as writer:  # first, so that it hears of every erasure from now on
            scanned = scan(entries, self.attribution, Depth.PIXELS, progress)
            plan, report = writer.persist(attempt)
        return report | {
            "restored": _restore_originals(self.actor, plan, progress),
            "patients": listing.patients_in(plan),
        }

    def in_parts(self, entries: list[Entry], progress: Progress, conclude: writing.Conclude) -> Report:
        """All of it is checked first, so that only a fault from outside stops it midway."""
        scanned = scan(entries, self.attribution, Depth.HEADERS, progress)
        whole = Plan(scanned.found, self.options)
        report: Report = _report(self.attribution, scanned, whole) | {"patients": listing.patients_in(whole)}
        parts, counts = list(_parts(whole)), Counter[str]()

        def require_nobody_erased(plan: Plan) -> None:
            if plan.new_records - whole.new_records:
                raise Refused(Says.IMPORT_HELD_ERASED())

        for done, part in enumerate(parts):

            def onward(stage: object, share: float, done: int = done) -> None:
                progress(Says.IMPORT_STORING(), done / len(parts))

            try:
                stored = self.at_once(part, onward, lambda report, traces: None, require_nobody_erased)
            except UserError as error:
                if not counts["imported"]:
                    raise
                raise Refused(Says.IMPORT_STOPPED_MIDWAY(cause=error.message, count=counts["imported"])) from error
            counts.update({key: stored[key] for key in _ADDED_UP})
            report["refusals"] += stored["refusals"]
        report |= {key: counts[key] for key in _ADDED_UP} | {"refused": len(report["refusals"])}
        report["duplicates"] = len(entries) - report["imported"] - report["refused"] - report["skipped"]
        conclude(report, scanned.traces | whole.traces)
        return report


def _parts(plan: Plan) -> Iterator[list[Entry]]:
    """Without the patients to whom there is nothing left to do, as after an import that was cut off."""
    by_patient, due = defaultdict(list), {consent.patient.record_key for consent in plan.consents}
    for photo, one, is_new in plan.filed:
        patient = photo.visit.patient
        by_patient[patient.record_key].append(one.entry)
        if is_new or patient.pk in plan.fills or (photo.pk and not default_storage.exists(photo.original)):
            due.add(patient.record_key)
    part: list[Entry] = []
    for record, own in by_patient.items():
        part += own if record in due else []
        if len(part) >= PART:
            yield part
            part = []
    if part:
        yield part


def _write(writer: writing.Writer, actor: User | None, plan: Plan, originals: dict[str, str]) -> None:
    photos = [photo for photo, _ in plan.photos]
    for photo in photos:
        photo.original = originals[photo.sha256]
    for consent in plan.consents:
        consent.recorded_by = actor
    tables: dict[str, list[Any]] = {
        "patients": plan.patients,
        "consents": plan.consents,
        "visits": plan.visits,
        "photos": photos,
    }
    writer.expected_rows = sum(map(len, tables.values()))
    # Before the photos' jobs, which depend on ages.
    writer.afterwards("fills", ((pk, _storable(filled)) for pk, filled in plan.fills.items()))
    for kind, rows in tables.items():
        writer.write(rows)
        writer.afterwards(kind, (row.pk for row in rows))
    writer.write_search_terms(plan.patients)


def _storable(filled: dict[str, Any]) -> dict[str, Any]:
    return {name: value.isoformat() if name == "birth_date" else value for name, value in filled.items()}


def _restore_originals(actor: User | None, plan: Plan, progress: Progress) -> int:
    restored = 0
    for done, (photo, one) in enumerate(plan.stored_already.items()):
        progress(Says.IMPORT_RESTORING(), done / len(plan.stored_already))
        if patients.original_is_lost(photo):
            with one.entry.open() as file:
                restored += patients.restore_original(actor=actor, photo=photo, file=file, priority=jobs.LATER)
    return restored


def _report(attribution: Attribution, scanned: Scan, plan: Plan) -> Report:
    new = [photo for photo, _ in plan.photos]
    return {
        "imported": len(new),
        "duplicates": len(scanned.found) - len(new),
        "refused": len(scanned.refusals),
        "refusals": scanned.refusals,
        "skipped": len(scanned.others),
        "skipped_files": scanned.others,
        "new_patients": len(plan.patients),
        "not_adult": sum(not photo.visit.of_adult for photo in new),
        "undated": len(plan.undated),
        "columns": attribution.columns,
        "unread_columns": attribution.unread_columns,
    }
