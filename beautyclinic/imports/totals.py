"""Imports a sheet of questionnaires' totals, all or nothing."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.cases import terms
from beautyclinic.cases.episodes import days_since_operation, operations_before
from beautyclinic.cases.messages import Did
from beautyclinic.cases.models import Term, Total
from beautyclinic.cases.services import LARGEST_TOTAL
from beautyclinic.errors import Refused
from beautyclinic.imports.identity import Identity
from beautyclinic.imports.messages import Says
from beautyclinic.patients.models import Patient, Visit
from beautyclinic.patients.search import record_key
from beautyclinic.steps import ROWS, in_steps
from training.sheets.dates import Dates
from training.sheets.headings import Columns, among
from training.sheets.messages import Says as SheetSays
from training.sheets.table import Row, quoted
from training.sheets.totals import Entry, read_totals

NEAR_DAYS = 30
_LATE_OR_EARLY = 1 / 3  # a visit for "6 months" is from 4 to 8


@dataclass
class _Plan:
    totals: dict[tuple[Visit, str], Entry] = field(default_factory=dict)  # by visit and the questionnaire's key
    new: list[tuple[Visit, Entry]] = field(default_factory=list)
    replaced: list[int] = field(default_factory=list)


def import_totals(
    *,
    actor: User | None,
    rows: list[Row],
    questionnaires: Collection[str] = (),
    dates: Dates = Dates(),
    asked: Columns = Columns(),
    replace: bool = False,
    preview: bool = False,
) -> dict[str, Any]:
    """`questionnaires` are the headings of those that the clinic's list lacks."""
    known = terms.by_spelling(Term.Kind.QUESTIONNAIRE)
    sheet = read_totals(rows, lambda text: terms.key_of(text) in known or among(text, questionnaires), dates, asked)
    for heading in questionnaires:
        if not any(among(entry.questionnaire, [heading]) for entry in sheet.entries):
            raise Refused(SheetSays.HEADING_ABSENT(heading=quoted(heading)))
    plan = _planned(sheet.entries, known, replace)
    if not preview:
        try:
            _write(actor, plan)
        except IntegrityError as error:
            raise Refused(gettext("Somebody changed these records meanwhile. Import the sheet again.")) from error
    return {
        "totals": len(plan.totals),
        "added": len(plan.new) - len(plan.replaced),
        "replaced": len(plan.replaced),
        "patients": len({visit.patient_id for visit, _ in plan.totals}),
        "questionnaires": list({terms.key_of(one.questionnaire): one.questionnaire for one in sheet.entries}.values()),
        "near_a_visit": sum(one.line.visit_date not in (None, visit.date) for (visit, _), one in plan.totals.items()),
        "unread_columns": sheet.unread,
    }


def _planned(entries: list[Entry], known: dict[str, Term], replace: bool) -> _Plan:
    patients: dict[str, Patient] = {}
    for keys in in_steps({record_key(entry.line.record_number) for entry in entries}):
        found = Patient.objects.filter(record_key__in=keys).prefetch_related("visits__totals", "operations")
        patients |= {patient.record_key: patient for patient in found}
    plan = _Plan()
    for entry in entries:
        try:
            if (patient := patients.get(record_key(entry.line.record_number))) is None:
                raise Refused(
                    gettext("No patient has the record number {record}.").format(record=entry.line.record_number)
                )
            Identity.of(patient).add(entry.line, Says.IN_THE_ROW(row=entry.line.row))
            _add(plan, _visit_for(patient, entry), entry, known, replace)
        except Refused as error:
            raise Refused(gettext("Row {row}: {cause}").format(row=entry.line.row, cause=error)) from error
    return plan


def _add(plan: _Plan, visit: Visit, entry: Entry, known: dict[str, Term], replace: bool) -> None:
    term = known.get(key := terms.key_of(entry.questionnaire))
    if abs(entry.value) >= LARGEST_TOTAL:
        raise Refused(gettext("A total is a number below {most:,}.").format(most=LARGEST_TOTAL))
    if (first := plan.totals.setdefault((visit, str(term.pk) if term else f"new {key}"), entry)) is not entry:
        if first.value != entry.value:
            raise Refused(gettext("Row {row} gives another total for the same visit.").format(row=first.line.row))
        return
    stored = next((one for one in visit.totals.all() if term and one.questionnaire_id == term.pk), None)
    if stored and stored.value != entry.value and not replace:
        raise Refused(
            gettext("That visit has a total of {value:g} already. Choose to replace it (--replace).").format(
                value=stored.value
            )
        )
    if not stored or stored.value != entry.value:
        plan.new.append((visit, entry))
        plan.replaced += [stored.pk] if stored else []


def _visit_for(patient: Patient, entry: Entry) -> Visit:
    """A questionnaire is often filled in some days before or after the photos are taken."""
    visits = [one for one in patient.visits.all() if entry.line.stage in ("", one.stage)]
    operations = [one.date for one in patient.operations.all()]
    if day := entry.line.visit_date:
        near = defaultdict(list)
        for visit in visits:
            if abs((visit.date - day).days) <= NEAR_DAYS and _same_side(visit, day, operations):
                near[abs((visit.date - day).days)].append(visit)
        # Without an operation's date, a stage could change between any two days.
        unsure = 0 not in near and not operations and len({one.stage for own in near.values() for one in own}) > 1
        visits = [one for own in near.values() for one in own] if unsure else near[min(near, default=0)]
    elif (stated := entry.days_after) and operations:
        since = {visit: days_since_operation(visit, operations) or 0 for visit in visits}
        if not (visits := [one for one in visits if abs(since[one] - stated) <= stated * _LATE_OR_EARLY]):
            raise Refused(gettext("This patient has no visit about {days:.0f} days after surgery.").format(days=stated))
    if len(visits) > 1:
        raise Refused(gettext("Several of this patient's visits fit. Give the visit's own date and stage."))
    if not visits:
        raise Refused(gettext("This patient has no such visit, within {days} days.").format(days=NEAR_DAYS))
    return visits[0]


def _same_side(visit: Visit, day: date, operations: list[date]) -> bool:
    return visit.date == day or operations_before(visit, operations) == sum(day > one for one in operations)


@transaction.atomic
def _write(actor: User | None, plan: _Plan) -> None:
    named = {
        name: terms.questionnaire_named(actor, name) for name in dict.fromkeys(one.questionnaire for _, one in plan.new)
    }
    for page in in_steps(plan.replaced):
        Total.objects.filter(pk__in=page).delete()
    rows = (Total(visit=visit, questionnaire=named[one.questionnaire], value=one.value) for visit, one in plan.new)
    Total.objects.bulk_create(rows, ROWS)
    audit.record_each(actor, Did.IMPORTED_TOTALS(), (visit.patient_id for visit, _ in plan.new))


def in_words(report: dict[str, Any], preview: bool) -> list[str]:
    lines = [
        gettext("Totals: {totals:,}, of {patients:,} patients. New: {added:,}. Replaced: {replaced:,}.").format(
            **report
        ),
        gettext("Questionnaires: {names}.").format(names=", ".join(report["questionnaires"])),
    ]
    if report["near_a_visit"]:
        lines.append(gettext("Put with the nearest visit, on another day: {near_a_visit:,}.").format(**report))
    if report["unread_columns"]:
        lines.append(gettext("Columns that were not read: {names}.").format(names=", ".join(report["unread_columns"])))
    return lines + [gettext("This is a preview. Nothing was stored.")] * preview
