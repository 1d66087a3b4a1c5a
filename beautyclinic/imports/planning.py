"""Works out the rows that an import of photos adds, without writing any."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.utils import timezone

from beautyclinic.errors import Refused
from beautyclinic.imports.identity import Identity, same_name, with_other_zeros
from beautyclinic.imports.messages import Says
from beautyclinic.imports.options import Options
from beautyclinic.imports.scanning import Found, record_named_by
from beautyclinic.patients import services as patients
from beautyclinic.patients.intakes import patient_traces
from beautyclinic.patients.models import Consent, Patient, Photo, Visit
from beautyclinic.patients.search import record_key
from beautyclinic.steps import in_steps
from scoring.faces.views import View
from training.sheets.lines import Line


@dataclass
class _Record:
    """A patient as the import would leave them."""

    patient: Patient
    identity: Identity
    visits: dict[tuple[date, str], Visit] = field(default_factory=dict)
    decided: set[str] = field(default_factory=set)  # purposes of consent, given or withdrawn


class Plan:
    """Raises Refused for the first file that cannot be filed."""

    def __init__(self, found: list[Found], options: Options) -> None:
        self.patients: list[Patient] = []
        self.consents: list[Consent] = []
        self.visits: list[Visit] = []
        self.photos: list[tuple[Photo, Found]] = []
        self.filed: list[tuple[Photo, Found, bool]] = []  # every file, and whether it is new
        self.undated: list[str] = []  # the files that are put under today
        self.stored_already: dict[Photo, Found] = {}
        self.fills: dict[int, dict[str, Any]] = defaultdict(dict)  # for the gaps of existing patients
        self._options, self._today = options, timezone.localdate()
        self._records: dict[str, _Record] = {}
        self._by_hash: dict[str, Photo] = {}
        self._dated_by: dict[int, str] = {}
        self._lookalikes: dict[str, Patient] = {}  # by their number without its zeros
        self._read(found)
        self.traces = {trace for record in self._records.values() for trace in patient_traces(record.patient)}
        for one in found:
            try:
                self._file(one)
            except Refused as error:
                if one.line and one.line.row:
                    raise Refused(Says.IMPORT_ROW_REFUSED(row=one.line.row, cause=error.message)) from error
                raise Refused(Says.IMPORT_FILE_REFUSED(file=one.entry.name, cause=error.message)) from error
        self.new_records = {patient.record_key for patient in self.patients}

    def dated_by(self, visit: Visit) -> str:
        """Of a new visit whose date was not stated: "metadata", "option" or "today"."""
        return self._dated_by.get(id(visit), "")

    def _read(self, found: list[Found]) -> None:
        for hashes in in_steps({one.sha256 for one in found}):
            for photo in Photo.objects.filter(sha256__in=hashes).select_related("visit__patient"):
                self._by_hash[photo.sha256] = photo
                self._records[photo.visit.patient.record_key] = _record_of(photo.visit.patient)
        named = {record_key(number) for one in found for number in _possible_records(one)}
        for keys in in_steps(named - set(self._records)):
            self._records |= {one.record_key: _record_of(one) for one in Patient.objects.filter(record_key__in=keys)}
        for keys in in_steps(other for key in named - set(self._records) for other in with_other_zeros(key)):
            self._lookalikes |= {one.record_key.lstrip("0"): one for one in Patient.objects.filter(record_key__in=keys)}
        by_id = {record.patient.pk: record for record in self._records.values()}
        for ids in in_steps(by_id):
            for visit in Visit.objects.filter(patient__in=ids).order_by("pk"):
                visit.patient = by_id[visit.patient_id].patient
                by_id[visit.patient_id].visits.setdefault((visit.date, visit.stage), visit)
            for patient, purpose in Consent.objects.filter(patient__in=ids).values_list("patient", "purpose"):
                by_id[patient].decided.add(purpose)

    def _file(self, one: Found) -> None:
        if known := self._by_hash.get(one.sha256):
            owner = known.visit.patient
            if one.line and record_key(one.line.record_number) != owner.record_key:
                raise Refused(Says.IMPORT_FILED_ELSEWHERE(record=owner.record_number))
            self._fill_in(self._records[owner.record_key], one)
            self.filed.append((known, one, False))
            if known.pk:
                self.stored_already[known] = one
            return
        line = one.line or self._line_of_its_own(one)
        record = self._records.get(record_key(line.record_number)) or self._new_record(line, bool(one.line))
        patients.require_own(record.patient, one.subject)
        self._fill_in(record, one)
        photo = self._by_hash[one.sha256] = Photo(
            visit=self._visit(record, line, one),
            view=line.view or View.FRONTAL,
            view_stated=bool(line.view),
            file_name=one.entry.name[-255:],
            format=one.format,
            sha256=one.sha256,
        )
        self.photos.append((photo, one))
        self.filed.append((photo, one, True))

    def _line_of_its_own(self, one: Found) -> Line:
        """A new patient, even where the file's name happens to be somebody's record number."""
        short, unique = _possible_records(one)
        return Line(0, unique if record_key(short) in self._records else short)

    def _new_record(self, line: Line, stated: bool) -> _Record:
        number = line.record_number
        patient = Patient(record_number=number, name=line.name or number, notes=self._options.notes)
        patient.derive()
        if stated and patient.record_key.isdecimal():
            other = self._lookalikes.setdefault(patient.record_key.lstrip("0"), patient)
            told_apart = line.name and other.name != other.record_number and not same_name(line.name, other.name)
            if other is not patient and not told_apart:
                raise Refused(Says.IMPORT_ZEROS_LOST(record=number, other=other.record_number))
        self.patients.append(patient)
        return self._records.setdefault(patient.record_key, _Record(patient, Identity(number)))

    def _fill_in(self, record: _Record, one: Found) -> None:
        """Adds what the record lacks. Nothing is overwritten, and a withdrawn consent stays withdrawn."""
        patient, line = record.patient, one.line
        source = Says.IN_THE_ROW(row=line.row) if line and line.row else Says.IN_THE_FILE(file=one.entry.name)
        spellings = one.subject.spellings if one.subject else ()
        if line:
            record.identity.add(line, source, spellings if line.name in spellings else ())
        if one.subject and line and one.subject.record_number:
            record.identity.add(one.subject, source, spellings)
        offered: dict[str, Any] = {name: value for name, (value, _) in record.identity.facts.items()}
        offered["group"] = line and line.group
        if filled := fill_gaps(patient, offered | {"vouched_adult": self._options.adults}):
            patients.check_birth_date(patient, (day for day, _ in record.visits))
            if patient.pk:
                self.fills[patient.pk] |= filled
        for purpose in sorted(set(self._options.consent) - record.decided):
            record.decided.add(purpose)
            self.consents.append(Consent(patient=patient, purpose=purpose, given=True))

    def _visit(self, record: _Record, line: Line, one: Found) -> Visit:
        days = {"": line.visit_date, "metadata": one.taken, "option": self._options.undated, "today": self._today}
        dated_by, day = next((source, day) for source, day in days.items() if day)
        stage = line.stage or Visit.Stage.BEFORE.value
        if dated_by == "today":
            if self._options.folders:
                raise Refused(Says.IMPORT_PHOTO_UNDATED())
            if record.patient.birth_date and not self._options.adults:
                raise Refused(Says.IMPORT_VISIT_UNDATED())
            self.undated.append(one.entry.name)
        visit = Visit(patient=record.patient, date=day, procedure=line.procedure)
        visit.settle_stage(stage)
        if (day, visit.stage) not in record.visits:
            patients.check_visit_date(visit)
            record.visits[day, visit.stage] = visit
            self.visits.append(visit)
            self._dated_by[id(visit)] = dated_by
        visit = record.visits[day, visit.stage]
        visit.procedure = visit.procedure or (line.procedure if visit.pk is None else "")
        return visit


def _record_of(patient: Patient) -> _Record:
    return _Record(patient, Identity.of(patient))


def fill_gaps(patient: Patient, offered: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that the patient lacked, and now has. Nothing is saved."""
    lacking = {name: value for name, value in offered.items() if value and not getattr(patient, name)}
    if offered.get("name") and patient.name == patient.record_number != offered["name"]:
        lacking["name"] = offered["name"]
    if patient.birth_date or "birth_date" in lacking:
        lacking.pop("vouched_adult", None)
    for name, value in lacking.items():
        setattr(patient, name, value)
    if lacking:
        patient.derive()
    return lacking


def _possible_records(one: Found) -> list[str]:
    if one.line:
        return [one.line.record_number]
    return [record_named_by(one.entry), f"{record_named_by(one.entry)}-{one.sha256[:8]}"]
