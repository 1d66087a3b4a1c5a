import base64
import io
import json
import re
import subprocess
import zipfile
from datetime import date

import numpy as np
import pptx
import pytest
from django.core.files.storage import default_storage
from PIL import Image, ImageOps

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments.models import Assessment, Face, Inspection
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.patients.services import set_consent
from beautyclinic.presenting.aligning import aligned_of
from beautyclinic.presenting.models import Sketch
from beautyclinic.presenting.sketching import save_sketch
from beautyclinic.records.erasure import erase_patient
from scoring.sighting.parts import Part
from tests import factories
from tests.factories import astronaut, cameraman, saved

pytestmark = [pytest.mark.weights, pytest.mark.one_deployment]
NAME = "Distinctive Name"
ALL = {"view": ["frontal", "smiling", "profile_right"]}


@pytest.fixture
def photos(db):
    """Frontal and profile before, and then after, tilted and smaller."""
    patient = factories.patient(name=NAME, record_number="R-4711", consent=["publication"])
    visits = factories.visit(patient), factories.visit(patient, date=date(2024, 9, 5), stage="after")
    made = [
        factories.photo(saved(change(image), comment=NAME), visit, smiling=False)
        for visit, change in zip(
            visits, (lambda image: image, lambda image: image.rotate(6).resize((560, 560))), strict=True
        )
        for image in (astronaut(), cameraman())
    ]
    factories.work()
    return made


def picture(response):
    return np.array(Image.open(io.BytesIO(response.content)).convert("L"), float)


def text_of(pdf):
    return subprocess.run(["pdftotext", "-", "-"], input=pdf.content, capture_output=True, check=True).stdout.decode()


def test_what_a_patient_sees_has_no_score_heatmap_or_other_patient_and_visits_line_up(photos, as_doctor):
    before, _, after, _ = photos
    record, other = f"/patients/{before.visit.patient_id}/", factories.photo(at=factories.visit())
    sketch = as_doctor.post(f"/photos/{before.pk}/sketch/", {"chin": 3}).url
    Assessment.objects.update(score=4.87, low=4.61, high=4.99)
    assert "4.9" in as_doctor.get(record).text
    stranger = factories.patient(name="Somebody Else")
    moving = {"record_number": stranger.record_number}
    plan = as_doctor.post(f"/photos/{other.pk}/move/", moving).context["plan"]
    as_doctor.post(f"/photos/{other.pk}/move/", moving | {"confirmed": plan})  # leaves a message that names them
    for address in (f"{record}consult/", f"{record}consult/?paired=on", f"/photos/{before.pk}/sketch/", sketch):
        page = re.sub(r'<svg class="icon".*?</svg>', "", as_doctor.get(address).text)
        assert NAME in page and "Chin" in page
        assert not re.search(r"(?i)score|heatmap|Somebody|\b4\.(9|87)\b|type=.search", page), address
        assert set(re.findall(r"/photos/(\d+)/", page)) <= {str(photo.pk) for photo in photos}
    assert "no photos to show" in as_doctor.get(f"{record}consult/", {"visit": other.visit_id}).text
    assert "Somebody Else" in as_doctor.get(record).text

    slides = (as_doctor.get(f"{record}consult/", query).context["slides"] for query in ({}, {"paired": "on"}))
    alone, paired = ([one.figures[-1] for one in own[0].findings if "mm" not in one.figures[-1]] for own in slides)
    assert alone == paired != []

    first, second = (picture(as_doctor.get(f"/photos/{one.pk}/aligned/"))[350:750, 350:750] for one in (before, after))
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.97
    timeline = as_doctor.get(record, {"plot": "alar_width"}).context["timeline"]
    assert [one.value for one in timeline] == [
        measured_face_of(one).readout.readings["alar_width"].value for one in (before, after)
    ]

    for address in (f"{record}compare/handout/", f"/visits/{before.visit_id}/report/"):
        plain, scored = (text_of(as_doctor.get(address, {"for": "patient"} | more)) for more in ({}, {"score": "on"}))
        assert (plain.count("\f"), scored.count("\f"), "4.9" in plain, "4.9" in scored) == (1, 1, False, True)
        assert "Tip of the nose" in plain


def test_a_bystander_is_greyed_out_and_no_face_shows_until_the_patients_is_picked(db, as_doctor):
    both = Image.new("RGB", (900, 640))
    both.paste(astronaut(), (0, 0))
    both.paste(factories.hopper().crop((130, 0, 400, 600)), (470, 40))
    photo = factories.scored_photo(both)
    assert as_doctor.get(f"/photos/{photo.pk}/aligned/").status_code == 404
    as_doctor.post(f"/photos/{photo.pk}/pick/", {"face": 0})
    factories.work()
    left, top, _, bottom = photo.inspection.candidates[1]
    x, y = (
        aligned_of(photo.visit.photos.all())[photo.pk]
        .place(np.array([left + 25, (top + bottom) / 2]), 1100)
        .astype(int)
    )
    assert picture(as_doctor.get(f"/photos/{photo.pk}/aligned/"))[y - 20 : y + 20, x - 20 : x + 20] == pytest.approx(
        200, abs=3
    )


def test_a_plate_needs_consent_masks_the_eyes_and_names_nobody(photos, as_doctor):
    patient = photos[0].visit.patient
    address = f"/patients/{patient.pk}/compare/plate/"
    made = {kind: as_doctor.get(address, ALL | {"kind": kind}) for kind in ("png", "tiff", "pptx")}
    png, tiff = (Image.open(io.BytesIO(made[kind].content)) for kind in ("png", "tiff"))
    assert (set(png.info), tiff.info["dpi"], tiff.size) == ({"dpi"}, (300, 300), png.size)
    deck = pptx.Presentation(io.BytesIO(made["pptx"].content))
    assert (deck.slide_width * 9, len(deck.slides), len(deck.slides[0].shapes)) == (deck.slide_height * 16, 1, 6)
    with zipfile.ZipFile(io.BytesIO(made["pptx"].content)) as archive:
        unpacked = b"".join(map(archive.read, archive.namelist()))
    for kind, response in made.items():
        assert f'"plate.{kind}"' in response["Content-Disposition"]
        assert not re.search(rb"Distinctive|R-4711|2024-0|Sep 2024", unpacked if kind == "pptx" else response.content)

    masked, shown = picture(made["png"]), picture(as_doctor.get(address, ALL | {"kind": "png", "eyes": "shown"}))
    head = aligned_of(patient.visits.first().photos.all())[photos[0].pk]
    for name in ("pupil_r", "pupil_l", "exocanthion_r", "exocanthion_l"):
        x, y = head.place(np.array(head.measured.points[name]), 896).astype(int) + np.array([20 - 112, 76])
        assert masked[y - 15 : y + 15, x - 15 : x + 15].max() < 30 < shown[y - 15 : y + 15, x - 15 : x + 15].max()
    assert all(
        (masked != shown)[rows, columns].mean() > 0.03 for rows in np.s_[:972, 972:] for columns in np.s_[:700, 700:]
    )
    assert "shows the eyes" in str(AuditEntry.objects.latest("pk").action)
    set_consent(actor=None, patient=patient, purposes=["record"])
    assert "consent to publication" in as_doctor.get(address, ALL | {"kind": "png"}).text


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_sketch_moves_toward_the_patients_own_left(db, as_doctor, mirrored):
    photo = factories.scored_photo(ImageOps.mirror(astronaut()) if mirrored else astronaut())
    as_doctor.post(f"/photos/{photo.pk}/measurements/correct/", {"mirrored": mirrored})
    still, moved = (as_doctor.get(f"/photos/{photo.pk}/sketch/drawn/", {"nose": size}).json() for size in (0, 5))
    now = measured_face_of(photo).readout.readings["nose_deviation"].value
    assert f"{now + 5:.1f}\xa0mm, toward the left" in moved["figures"]
    first, second = (
        np.array(Image.open(io.BytesIO(base64.b64decode(one["picture"]))), float) for one in (still, moved)
    )
    misfits = [abs(np.roll(first, step, 1) - second)[540:580, 460:530].mean() for step in range(-25, 26)]
    assert np.argmin(misfits) - 25 == pytest.approx(5 * 960 / 4.4 / measured_face_of(photo).unit_mm, abs=4)


def test_a_saved_sketch_opens_without_figures_once_its_photo_has_no_scale(db, doctor, as_doctor):
    photo = factories.scored_photo()
    sketch = save_sketch(actor=doctor, photo=photo, moves={"chin": 3})
    assert "data-measure" in as_doctor.get(f"/sketches/{sketch.pk}/").text
    Inspection.objects.update(hidden=[Part.IRIS_R, Part.IRIS_L])
    page = as_doctor.get(f"/sketches/{sketch.pk}/")
    assert page.status_code == 200 and "data-measure" not in page.text


def test_a_sketch_is_sealed_exported_and_erased_and_never_becomes_a_photo(photos, doctor, as_doctor, settings):
    before, api = photos[0], factories.api(doctor)
    patient, counts = before.visit.patient, (Face.objects.count(), Assessment.objects.count())
    for moves in ({}, {"chin": 11}, {"ear": 1}):
        assert (
            api.post("/api/v1/sketches/", {"photo": before.pk, "moves": moves}, "application/json").status_code == 400
        )
    assert as_doctor.get(f"/photos/{before.pk}/sketch/drawn/", {"chin": "nan"}).status_code == 400
    made = api.post("/api/v1/sketches/", {"photo": before.pk, "moves": {"chin": 6}}, "application/json").json()
    assert api.get("/api/v1/sketches/", {"patient": patient.pk}).json()["results"] == [made]
    assert as_doctor.get(f"/sketches/{made['id']}/").context["result"].photo == photos[2]

    content, stored = api.get(f"/api/v1/sketches/{made['id']}/picture/").content, Sketch.objects.get().picture
    assert content[:200] not in (settings.MEDIA_ROOT / stored).read_bytes()
    copy = factories.scored_photo(Image.open(io.BytesIO(content)).resize((700, 700)), at=photos[2].visit)
    assert (copy.inspection.refusal, Face.objects.count(), Assessment.objects.count()) == ("sketch", *counts)
    with zipfile.ZipFile(io.BytesIO(api.get(f"/api/v1/patients/{patient.pk}/export/").getvalue())) as export:
        [listed] = json.loads(export.read("record.json"))["visits"][0]["photos"][0]["sketches"]
        assert (listed["moves"], export.read(listed["file"])) == ({"chin": 6}, content)
    erase_patient(actor=None, patient=patient)
    factories.commit()
    assert not Sketch.objects.exists() and not default_storage.exists(stored)
