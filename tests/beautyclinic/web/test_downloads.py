import base64
import csv
import io
import json
import zipfile
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone
from django.utils.functional import lazystr
from fhir.resources.R4B.bundle import Bundle
from PIL import Image

from beautyclinic import files
from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, Face, Inspection
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.measuring import services
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.measuring.models import Landmarks
from beautyclinic.measuring.pairs import Pair
from beautyclinic.records.erasure import erase_patient
from beautyclinic.tables import write_csv, write_xlsx
from scoring.faces.views import View
from scoring.landmarks.measures import MEASURES, measures_of
from tests import factories
from tests.beautyclinic.web.test_measuring import text_of
from tests.exif import exif_with
from tests.factories import astronaut, command, saved
from tests.scoring.shapes import FACE
from training.sheets.table import read_table

_heights = count()
pytestmark = pytest.mark.django_db


def add_face(photo, index, score):
    mesh = (np.random.default_rng(0).uniform(100, 500, (478, 3)) * [1, 1, 0]).astype("<f8").tobytes()
    face = Face.objects.create(photo=photo, index=index, mesh=mesh, fingerprint=b"")
    Assessment.objects.create(
        face=face,
        version=registry.active(),
        **{"score": score, "low": score - 0.5, "high": score + 0.5, "distribution": [], "warnings": []},
        trained_on=False,
        heatmap=files.store("heatmaps", factories.blank()),
    )
    points = {name: [300 + 2 * x + index, 200 + 2 * y] for name, (x, y) in (FACE | {"menton": [5, 120]}).items()}
    Landmarks.objects.create(face=face, points=points, errors=dict.fromkeys([*MEASURES, "scale"], 0.1))
    return face


def assessed(visit=None, **tags):
    """A photo as the workers leave it, with made-up points and scores."""
    photo = factories.photo(saved(Image.new("RGB", (9, 9 + next(_heights))), exif=exif_with(**tags)), visit)
    preview = files.store("previews", saved(astronaut()))
    Inspection.objects.create(
        photo=photo, face=add_face(photo, 0, 2.0), preview=preview, size=[640, 640], seen_view="frontal"
    )
    Job.objects.filter(kind="photo", key=photo.pk).update(status="done")
    return photo


@pytest.fixture
def pair():
    patient = factories.patient()
    return [assessed(factories.visit(patient, date=date(2024, month, 1))) for month in (1, 6)]


@pytest.fixture(params=["missing", "altered"])
def damage(request, settings):
    def do(name):
        path = Path(settings.MEDIA_ROOT) / name
        path.unlink() if request.param == "missing" else path.write_bytes(path.read_bytes()[:-1])

    return do


def name_of(response):
    return response["Content-Disposition"].split('"')[1]


def export_of(client, photo):
    response = client.get(f"/patients/{photo.visit.patient_id}/export/")
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return name_of(response), archive, json.loads(archive.read("record.json"))


def fhir_of(client, photo):
    """The resources, by their type."""
    bundle, found = client.get(f"/visits/{photo.visit_id}/fhir/").json(), {}
    Bundle.model_validate(bundle)
    for entry in bundle["entry"]:
        found.setdefault(entry["resource"]["resourceType"], []).append(entry["resource"])
    return found


def test_exports_hold_the_picked_face_and_not_the_one_picked_before(as_doctor):
    photo = assessed()
    picked = add_face(photo, 1, 4.0)
    Inspection.objects.update(face=picked, picked=1, candidates=[[0, 0, 9, 9]] * 2)
    _, archive, record = export_of(as_doctor, photo)
    [exported] = record["visits"][0]["photos"]
    assert [one["score"] for one in exported["scores"]] == [4.0]
    assert exported["landmarks"] == picked.landmarks.points
    heatmaps = [archive.read(name) for name in archive.namelist() if name.startswith("heatmaps/")]
    assert heatmaps == [files.read(picked.assessments.get().heatmap)]
    found = fhir_of(as_doctor, photo)
    assert [one["valueQuantity"]["value"] for one in found["Observation"] if "method" in one] == [4.0]
    assert "Several faces" in found["DocumentReference"][0]["description"]


def test_an_export_says_what_it_had_to_leave_out(pair, damage, as_doctor, tmp_path):
    name, archive, record = export_of(as_doctor, pair[0])
    assert name == f"patient-{pair[0].visit.patient_id}-{timezone.localdate()}.zip"
    assert (record["left_out"], len(archive.namelist())) == ([], 5)
    damage(pair[0].original)
    drawn = pair[1].faces.get().assessments.get()
    damage(drawn.heatmap)

    name, archive, record = export_of(as_doctor, pair[0])
    first, second = (visit["photos"][0] for visit in record["visits"])
    assert name.endswith("-incomplete.zip")
    assert (first["file"], second["scores"][0]["heatmap"], second["scores"][0]["score"]) == (None, None, 2.0)
    assert archive.read(first["preview"]) == files.read(pair[0].inspection.preview)
    assert archive.read(second["file"]) == files.read(pair[1].original)
    assert [line.split(".")[0] for line in record["left_out"]] == [
        f"Left out of photo {pair[0].pk}: the original",
        f"Left out of photo {pair[1].pk}: a heatmap",
    ]
    assert archive.read("INCOMPLETE.txt").decode().splitlines() == record["left_out"]
    assert jobs.find("heatmap", drawn.pk).pending
    [said] = command("export_patient", pair[0].visit.patient.record_number, tmp_path / "out.zip")
    assert said["left_out"] == record["left_out"][:1]


def test_an_altered_value_leaves_out_only_its_part_of_an_export(pair, as_doctor):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE measuring_landmarks SET points = %s WHERE face_id = %s", [b"x", pair[0].faces.get().pk])
    record = export_of(as_doctor, pair[0])[2]
    assert [bool(visit["photos"][0]["measurements"]) for visit in record["visits"]] == [False, True]
    assert "the measurements" in record["left_out"][0]


def test_a_damaged_preview_is_left_out_of_fhir_and_reports_and_is_made_again(pair, damage, as_doctor):
    damage(pair[0].inspection.preview)
    found = fhir_of(as_doctor, pair[0])
    [document] = found["DocumentReference"]
    assert "data" not in document["content"][0]["attachment"]
    assert "The picture is left out" in document["description"]
    assert len(found["Observation"]) == 1 + len(measures_of(View.FRONTAL))
    assert jobs.find("photo", pair[0].pk).pending

    compare = f"/compare/{pair[0].pk}/{pair[1].pk}/"
    page, morph = as_doctor.get(compare), as_doctor.get(f"{compare}morph/")
    assert all("being made again" in one.text for one in (page, morph))
    assert (page.status_code, "morph/" in page.text, "Menton" in page.text) == (200, False, True)
    for address in (f"/visits/{pair[0].visit_id}/report/", f"{compare}report/"):
        report = as_doctor.get(address)
        assert name_of(report).endswith("-record-incomplete.pdf")
        assert all(words in text_of(report.content) for words in ("A picture is left out", "Menton"))


def test_each_report_has_a_name_of_its_own(pair, as_doctor, monkeypatch):
    monkeypatch.setattr("beautyclinic.web.comparing.as_pdf", lambda document: b"")  # each takes a second to print
    first, second = (photo.pk for photo in pair)
    visit, both = pair[0].visit_id, f"{first}-{second}-2024-01-01-to-2024-06-01"
    assert [
        name_of(as_doctor.get(address + query))
        for address in (f"/visits/{visit}/report/", f"/compare/{second}/{first}/report/")
        for query in ("", "?for=patient", "?for=patient&score=on")
    ] == [
        f"{subject}-{copy}.pdf"
        for subject in (f"visit-{visit}-2024-01-01", f"comparison-{both}")
        for copy in ("record", "patient-copy", "patient-copy-with-score")
    ]
    assert name_of(as_doctor.get(f"/compare/{first}/{second}/morph/")) == f"morph-{both}.gif"


def test_fhir_flips_a_mirrored_photo_with_its_sides(as_doctor, doctor):
    photo = assessed()
    for mirrored, sign in ((False, 1), (True, -1)):
        services.set_flag(actor=doctor, measured=measured_face_of(photo), flag="mirrored", value=mirrored)
        found = fhir_of(as_doctor, photo)
        [document] = found["DocumentReference"]
        attached = Image.open(io.BytesIO(base64.b64decode(document["content"][0]["attachment"]["data"])))
        assert abs(np.array(attached, int)[:, ::sign] - astronaut()).mean() < 3
        assert ("flipped" in document["description"]) == mirrored
        [chin] = [one for one in found["Observation"] if one["code"]["coding"][0]["code"] == "chin-deviation"]
        assert chin["valueQuantity"]["value"] == pytest.approx(5 * sign, abs=0.01)


def test_fhir_names_stand_alone_and_identifiers_last(pair, as_doctor, doctor):
    def identifiers():
        resources = [one for kind in fhir_of(as_doctor, pair[0]).values() for one in kind]
        return [(one["identifier"][-1]["system"], one["identifier"][-1]["value"]) for one in resources]

    names = [one["code"]["text"] for one in fhir_of(as_doctor, pair[0])["Observation"]]
    assert len(set(names)) == len(names)
    assert min(len(name.split()) for name in names) >= 4
    first = identifiers()
    assert len(set(first)) == len(first) == 4 + len(measures_of(View.FRONTAL))
    services.move_point(actor=doctor, measured=measured_face_of(pair[0]), name="menton", x=320, y=440)
    Inspection.objects.filter(photo=pair[0]).update(face=add_face(pair[0], 1, 4.0))
    assert identifiers() == first


def test_record_numbers_have_the_clinics_own_system(as_doctor, monkeypatch):
    def system(photo):
        return fhir_of(as_doctor, photo)["Patient"][0]["identifier"][0]["system"]

    oldest, other = assessed(), assessed()
    own = system(oldest)
    erase_patient(actor=None, patient=oldest.visit.patient)
    assert system(other) == own
    assert own.startswith("urn:uuid:")
    AuditEntry.objects.all().delete()  # as in another clinic
    assert system(other) != own
    monkeypatch.setenv("BEAUTYCLINIC_FHIR_RECORD_SYSTEM", "https://clinic.example/mrn")
    assert system(other) == "https://clinic.example/mrn"
    monkeypatch.setenv("BEAUTYCLINIC_FHIR_RECORD_SYSTEM", "our clinic")
    assert "must be a URI" in as_doctor.get(f"/visits/{other.visit_id}/fhir/").text


@pytest.mark.parametrize(
    ("one", "other", "warned"),
    [
        ({"FocalLength": 50.0}, {"camera": "Phone", "FocalLengthIn35mmFilm": 77}, False),
        ({"FocalLength": 50.0}, {"camera": "Compact", "FocalLength": 14.0}, False),
        ({"FocalLength": 50.0}, {"FocalLength": 24.0}, True),
        (
            {"FocalLength": 50.0, "ExifImageWidth": 6000, "ExifImageHeight": 4000, "FocalPlaneXResolution": 6773.3},
            {"camera": "Phone", "FocalLengthIn35mmFilm": 50},
            True,
        ),
    ],
)
def test_focal_lengths_are_compared_like_with_like(one, other, warned):
    photos = assessed(**one), assessed(**other)
    assert any("focal" in text for text in Pair(*map(measured_face_of, photos)).warnings) == warned


def test_only_published_thresholds_are_shown():
    assert {name: one.noticed_at for name, one in MEASURES.items() if one.noticed_at} == {
        "eyelid_height_difference": 2,
        "mouth_corner_height_difference": 3,
        "brow_height_difference": 3.5,
        "nose_deviation": 4,
        "chin_deviation": 6,
        "lip_cant": 1.7,
    }


@pytest.mark.parametrize(
    ("name", "given"),
    [("a.jpg\n", "a.jpg"), ("a\r\nb: c.jpg", "a__b: c.jpg"), ("a\u202egpj.exe", "a_gpj.exe"), ("a\\b/", "a_b_")],
)
def test_any_file_name_can_be_downloaded(name, given, as_doctor, doctor):
    photo = factories.photo(name=name)
    for client, prefix in ((as_doctor, ""), (factories.api(doctor), "/api/v1")):
        assert name_of(client.get(f"{prefix}/photos/{photo.pk}/original/")) == given


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_cell_is_a_formula_however_a_spreadsheet_splits_the_line(delimiter):
    texts = ["=1", " @A1", "\uff1d1", "a;=1", "a\t+1", "a\n=1", 'a;"=1', lazystr("=1")]
    write_csv([[-1.5, text] for text in texts] + [[text, None] for text in texts], file := io.BytesIO())
    cells = [
        cell
        for row in csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig")), delimiter=delimiter)
        for cell in row
    ]
    assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=@+\uff1d"))]
    assert cells[0].startswith("-1.5")


def test_a_workbook_keeps_text_as_it_is():
    row = ["=1+1", "{=A1}", "<r>a & b</r>", "https://clinic.example/", lazystr("later")]
    write_xlsx([row], file := io.BytesIO())
    file.seek(0)
    assert read_table(file)[0].cells == tuple(map(str, row))
