"""All that the clinic holds on one patient, as a ZIP."""

import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from django.core.files.storage import default_storage
from django.db.models import Q
from django.forms.models import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import AuditEntry, User
from beautyclinic.assessments import pictures
from beautyclinic.assessments.models import Assessment
from beautyclinic.assessments.series import slot_of
from beautyclinic.cases.services import diagnoses_of
from beautyclinic.errors import Damaged
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.panel.blinding import require_unblinded
from beautyclinic.panel.models import Variant
from beautyclinic.patients.models import Patient, Photo
from beautyclinic.presenting.models import Sketch
from beautyclinic.records.messages import Did
from beautyclinic.retraining.models import Label

_ENDINGS = {"JPEG": "jpg", "HEIF": "heic", "DICOM": "dcm"}


class _Archive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, "w")
        self.left_out: list[str] = []

    @contextmanager
    def unless_damaged(self, photo: Photo, part: str) -> Iterator[None]:
        try:
            yield
        except Damaged as error:
            sentence = gettext("Left out of photo {photo}: {part}. {cause}")
            self.left_out.append(sentence.format(photo=photo.pk, part=part, cause=error))

    def add(self, name: str, content: bytes) -> str:
        self.writestr(name, content)
        return name


def write_export(file: IO[bytes], *, actor: User | None, patient: Patient) -> list[str]:
    """Raters stay unnamed. Returns a sentence for each damaged part that it had to leave out."""
    photos = Photo.objects.filter(visit__patient=patient)
    if actor:
        require_unblinded(actor, photos.values_list("pk", flat=True))
    audit.record(actor, Did.EXPORTED_PATIENT(), patient.pk)
    trained = Label.objects.filter(patient=patient, run__version__isnull=False)
    with _Archive(file) as archive:
        record = {
            "patient": model_to_dict(patient, exclude=["id"]),
            "consent": list(patient.consent_events.order_by("pk").values("purpose", "given", "at")),
            "diagnoses": list(map(str, diagnoses_of(patient))),
            "operations": [
                {"date": one.date, "procedures": list(map(str, one.procedures.all()))}
                for one in patient.operations.all()
            ],
            "visits": [
                model_to_dict(visit, ["date", "stage", "procedure"])
                | {"stated_stage": visit.stated_stage}
                | {"questionnaires": {str(one.questionnaire): one.value for one in visit.totals.all()}}
                | {"photos": [_photo(archive, photo) for photo in visit.photos.order_by("pk")]}
                for visit in patient.visits.order_by("date", "pk")
            ],
            "copies_in_studies_of_simulated_deformities": [
                {
                    "study": one.study_id,
                    "photo": one.face and one.face.photo_id,
                    "change": str(one),
                    "ratings": _ratings(one.ratings),
                }
                for one in Variant.objects.filter(face__photo__in=photos).order_by("pk")
            ],
            "models_trained_on_these_photos": sorted(set(trained.values_list("run__version__name", flat=True))),
            "access_log": [
                {"at": entry.at, "by": str(entry.user or gettext("command line")), "action": str(entry.action)}
                for entry in AuditEntry.objects.filter(patient_id=patient.pk).select_related("user").order_by("pk")
            ],
            "left_out": archive.left_out,
        }
        archive.writestr("record.json", json.dumps(record, indent=1, ensure_ascii=False, default=str))
        if archive.left_out:
            archive.writestr("INCOMPLETE.txt", "".join(f"{line}\n" for line in archive.left_out))
    return archive.left_out


def _photo(archive: _Archive, photo: Photo) -> dict[str, Any]:
    """Scores and points are those of the face that counts as the patient's. Another may have been picked before."""
    original, preview, measured, scores = _original(archive, photo), None, None, []
    if not original:
        with archive.unless_damaged(photo, gettext("the smaller copy")):
            preview = archive.add(f"photos/photo-{photo.pk}-preview.jpg", pictures.read(photo, "preview"))
    with archive.unless_damaged(photo, gettext("the scores")):
        frontal = Q(face__inspection=photo.pk, face__inspection__ruled_out=False)
        assessments = (
            Assessment.objects.filter(frontal | Q(face__profile_inspection=photo.pk), face__photo=photo)
            .select_related("version")
            .order_by("pk")
        )
        scores = [_score(archive, photo, one) for one in assessments]
    with archive.unless_damaged(photo, gettext("the measurements")):
        measured = measured_face_of(photo)
    sketches = []
    with archive.unless_damaged(photo, gettext("a sketch")):
        sketches = [_sketch(archive, photo, one) for one in Sketch.objects.of_own_face().filter(face__photo=photo)]
    slot, chosen = slot_of(photo)
    return {
        "file": original,
        "preview": preview,
        "file_name": photo.file_name,
        "view": photo.view,
        "slot": slot,
        "chosen": chosen,
        "uploaded_at": photo.uploaded_at,
        "scores": scores,
        "mirrored": measured and measured.setup.mirrored,
        "landmarks": measured and measured.points,
        "hidden_landmarks": measured and sorted(measured.hidden),
        "measurements": measured and {one.name: one.value for one in measured.readings},
        "withheld": measured and {name: cause() for name, cause in measured.readout.withheld.items()},
        "panel_scores": [
            {"study": one.question.study_id, "question": one.question.name}
            | model_to_dict(one, ["mean", "sd", "count", "kept"])
            for one in photo.panel_scores.select_related("question").order_by("question")
        ],
        "ratings": _ratings(photo.ratings),
        "sketches": sketches,
    }


def _sketch(archive: _Archive, photo: Photo, one: Sketch) -> dict[str, Any]:
    picture = None
    with archive.unless_damaged(photo, gettext("a sketch")):
        picture = archive.add(f"sketches/photo-{photo.pk}-{one.pk}.jpg", files.read(one.picture))
    return {"moves": one.moves, "by": str(one.by), "at": one.at, "file": picture}


def _ratings(given: Any) -> list[dict[str, Any]]:
    return [
        {"study": one.question.study_id, "question": one.question.name, "scale": str(one.question.scale)}
        | {"value": one.value, "repeat": one.repeat}
        for one in given.of_own_face().select_related("question").order_by("question", "value")
    ]


def _original(archive: _Archive, photo: Photo) -> str | None:
    name = f"photos/photo-{photo.pk}.{_ENDINGS.get(photo.format, photo.format.lower())}"
    # Opening checks the whole file, so no entry is begun for a damaged one.
    with (
        archive.unless_damaged(photo, gettext("the original")),
        default_storage.open(pictures.original_of(photo)) as source,
    ):
        with archive.open(zipfile.ZipInfo(name, timezone.localtime(photo.uploaded_at).timetuple()[:6]), "w") as member:
            shutil.copyfileobj(source, member)
        return name
    return None


def _score(archive: _Archive, photo: Photo, one: Assessment) -> dict[str, Any]:
    heatmap = None
    if one.heatmap:
        with archive.unless_damaged(photo, gettext("a heatmap")):
            heatmap = archive.add(f"heatmaps/photo-{photo.pk}-{one.pk}.png", pictures.read_heatmap(one))
    figures = ["score", "low", "high", "shape", "distribution", "warnings", "regions", "contributions"]
    return model_to_dict(one, figures) | {
        "model": one.version.name,
        "question": one.version.question,
        "model_withdrawn": one.version.withdrawn,
        "at": one.created_at,
        "heatmap": heatmap,
    }
