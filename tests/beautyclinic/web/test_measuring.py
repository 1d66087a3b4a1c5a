import io
import shutil
import subprocess
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from django.core.management import CommandError
from PIL import Image, ImageOps

from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment
from beautyclinic.measuring import comparison
from beautyclinic.measuring.document import Document
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.measuring.pairs import Pair
from beautyclinic.measuring.printing import as_pdf
from beautyclinic.patients import services as patients
from beautyclinic.retraining.models import Run
from scoring.landmarks import morph
from scoring.landmarks.measures import MEASURES
from tests import factories
from tests.beautyclinic.clinic import import_sheet, inspected_photo, study_with
from tests.exif import exif_with
from tests.factories import astronaut, command, saved, work


def taken(patient, image, month, focal_length, **visit):
    exif = exif_with(FocalLengthIn35mmFilm=focal_length)
    return factories.photo(saved(image, exif=exif), factories.visit(patient, date=date(2024, month, 1), **visit))


@pytest.fixture
def pair(db, weights):
    patient = factories.patient(name="测试 병자 Тест")
    photos = (
        taken(patient, astronaut(), 1, 100),
        taken(patient, astronaut().resize((500, 500)), 6, 28, stage="after", procedure="=Genioplasty"),
    )
    work()
    return photos


def correct(client, photo, **data):
    return client.post(f"/photos/{photo.pk}/measurements/correct/", data)


def value(photo, name):
    return measured_face_of(photo).measurement.values[name]


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()


@pytest.mark.weights
@pytest.mark.one_deployment
def test_measure_gives_points_in_the_photos_own_pixels_and_flips_with_a_mirror(db, tmp_path):
    for name, image in {
        "a.png": astronaut(),
        "b.jpg": astronaut().resize((3840, 3840)),
        "c.png": ImageOps.mirror(astronaut()),
    }.items():
        image.save(tmp_path / name)
    plain, large, mirror = command("measure", *sorted(tmp_path.iterdir()))
    assert np.divide(large["landmarks"]["menton"], 6) == pytest.approx(plain["landmarks"]["menton"], abs=3)
    assert 6 * large["mm_per_pixel"] == pytest.approx(plain["mm_per_pixel"], rel=0.04)
    assert plain["landmarks"]["pupil_r"][0] < plain["landmarks"]["pupil_l"][0]
    deviations = [
        [one["measurements"][name] for name in MEASURES if name.endswith("_deviation")] for one in (plain, mirror)
    ]
    assert np.abs(deviations).mean() > 1
    assert abs(np.sum(deviations, axis=0)).mean() <= 0.5


def test_corrections_keep_their_author_survive_rescoring_and_can_be_reset(pair, as_doctor, doctor):
    photo = pair[0]
    start, measured = value(photo, "chin_deviation"), measured_face_of(photo)
    x, y = measured.points["menton"]
    correct(as_doctor, photo, point="menton", x=x + 5 / measured.measurement.mm_per_pixel, y=y)
    as_doctor.post(f"/photos/{photo.pk}/again/")
    work()
    assert value(photo, "chin_deviation") == pytest.approx(start + 5, abs=0.05)
    assert measured_face_of(photo).corrections["menton"].by == doctor
    correct(as_doctor, photo, mirrored="true")
    assert value(photo, "chin_deviation") == pytest.approx(-start - 5, abs=0.05)
    correct(as_doctor, photo, millimetres=60)
    assert measured_face_of(photo).unit_mm == pytest.approx(60)
    correct(as_doctor, photo, reset="true")
    assert (value(photo, "chin_deviation"), measured_face_of(photo).landmarks.corrections.count()) == (start, 4)

    same = dict(zip("xy", measured.points["pupil_r"], strict=True))
    for bad in [
        {"millimetres": 6},
        {"point": "pupil_l", **same},
        {"point": "menton", "x": "nan", "y": 1},
        {"point": "ear", "x": 1, "y": 1},
        {"point": "menton", "x": x, "y": 700},
        {"point": "menton", "x": x + 200, "y": y},
    ]:
        assert correct(as_doctor, photo, **bad).status_code == 400
    assert not measured_face_of(photo).corrections


@pytest.mark.one_deployment
def test_the_rulers_length_outlives_a_moved_end_and_every_step_can_be_undone(pair, as_doctor):
    photo = pair[0]
    for step in [
        {"point": "ruler_start", "x": 10, "y": 10},
        {"point": "ruler_end", "x": 10, "y": 210},
        {"millimetres": 120},
    ]:
        correct(as_doctor, photo, **step)
    assert 'value="120"' in correct(as_doctor, photo, point="ruler_end", x=10, y=250).text
    scales = []
    for step in ("reset", "undo", "undo"):
        scales.append(measured_face_of(photo).setup.mm_per_pixel)
        correct(as_doctor, photo, revision=measured_face_of(photo).revision, **{step: "true"})
    assert [*scales, measured_face_of(photo).setup.mm_per_pixel] == [0.5, None, 0.5, 0.6]
    assert "since you opened it" in correct(as_doctor, photo, revision=1, undo="true").text


def test_the_morph_keeps_small_strong_colours():
    pixels = np.random.default_rng(0).normal((205, 200, 195), 12, (200, 200, 3)).clip(0, 255).astype(np.uint8)
    pixels[90:96, 90:96], pixels[120:126, 90:110] = (60, 120, 190), (190, 40, 70)
    portrait = morph.Portrait(pixels, np.array([[0.3, 0.4], [0.7, 0.4], [0.5, 0.8]]))
    frame = np.array(Image.open(io.BytesIO(morph.animation(portrait, portrait))).convert("RGB"))
    assert abs(frame[[93, 123], [93, 100]] - pixels[[93, 123], [93, 100]].astype(int)).max() < 12


@pytest.mark.one_deployment
def test_a_copy_is_within_noise_a_moved_chin_is_not_and_the_pair_shares_a_scale(pair, as_doctor):
    before, after = pair
    page = as_doctor.get(f"/compare/{after.pk}/{before.pk}/")
    assert (page.context["before"], page.context["score"].verdict) == (before, "within noise")
    assert page.context["score"].margin >= registry.load(registry.active()).model.half_width - 1e-6
    assert ["focal" in warning for warning in page.context["warnings"]] == [True]
    correct(as_doctor, before, millimetres=75)
    x, y = measured_face_of(after).points["menton"]
    correct(as_doctor, after, point="menton", x=x + 12, y=y)
    changes = Pair(measured_face_of(before), measured_face_of(after)).changes
    assert {name for name, change in changes.items() if change.real} - {"symmetry_index"} == {"chin_deviation"}
    assert Image.open(io.BytesIO(as_doctor.get(f"/compare/{before.pk}/{after.pk}/morph/").content)).n_frames == 24


def test_both_photos_are_scored_by_one_model(pair, as_doctor, shipped):
    other = registry.register(replace(shipped, card=replace(shipped.card, source="other")).pack())
    registry.activate(actor=None, version=other)
    address = f"/compare/{pair[0].pk}/{pair[1].pk}/"
    assert as_doctor.get(address).context["score"] is None
    work()
    assert as_doctor.get(address).context["score"].version == other


def test_rated_pairs_calibrate_the_interval_and_cohorts_keep_panel_and_model_apart(as_doctor):
    lines, scored = ["photo,A,B,C"], []
    for index in range(20):
        patient = factories.patient()
        for stage, panel, model in [("before", 2, 3), ("after", 2.5 + index / 200, 3.4)]:
            photo = inspected_photo(
                at=factories.visit(patient, stage=stage, procedure=["Rhinoplasty", "rhinoplasty"][index % 2])
            )
            numbers = {
                "score": model,
                "low": model - 0.6,
                "high": model + 0.6,
                "distribution": [],
                "warnings": [],
                "trained_on": False,
            }
            scored.append(Assessment.objects.create(face=photo.faces.get(), version=registry.active(), **numbers))
            lines.append(f"{photo.file_name},{panel},{panel},{panel}")
    assert comparison.score_change(*scored[:2], taken_alike=False).verdict == "within noise"
    import_sheet("\n".join(lines))
    work()
    change = comparison.score_change(*scored[:2], taken_alike=False)
    assert (change.verdict, change.calibrated_on, change.margin) == ("higher", 20, pytest.approx(0.19))
    results = as_doctor.get("/cohorts/results/").context["paper"].results
    assert [one.test.difference.value for one in results] == pytest.approx([0.5475, 0.4])
    import_sheet("\n".join(lines).replace(",2,2,2", ",5,5,5"), study="Another", question="symmetry")
    work()
    assert comparison.score_change(*scored[:2], taken_alike=False) == change


@pytest.mark.one_deployment
def test_a_patients_report_has_no_score_unless_asked_and_a_blinded_doctor_gets_none(pair, as_doctor, doctor, admin):
    reports = [f"/visits/{pair[1].visit_id}/report/", f"/compare/{pair[0].pk}/{pair[1].pk}/report/"]
    for address in reports:
        record, handout, asked = (
            text_of(as_doctor.get(address + query).content) for query in ("", "?for=patient", "?for=patient&score=on")
        )
        assert ["score" in text.lower() for text in (record, handout, asked)] == [True, False, True]
        assert all(word in handout for word in ("测试", "병자", "Тест", "Chin"))
    assert "focal lengths" in record and "not taken quite alike" in handout
    study_with(admin, [pair[1]], doctor)
    assert not any("Predicted panel score" in text_of(as_doctor.get(address).content) for address in reports)
    assert as_doctor.get(f"/compare/{pair[0].pk}/{pair[1].pk}/").context["score"] is None


@pytest.mark.one_deployment
def test_a_letter_that_no_font_has_is_spelled_out():
    assert "a[U+13000]b" in text_of(as_pdf(Document("a\U00013000b", "", b"")))


@pytest.mark.weights
@pytest.mark.one_deployment
def test_a_network_trained_on_corrected_points_is_deleted_when_a_patient_withdraws(
    as_doctor, as_admin, django_capture_on_commit_callbacks
):
    photos = [factories.photo(saved(astronaut(), quality=70 + index)) for index in range(10)]
    work()
    for photo in photos:
        x, y = measured_face_of(photo).points["menton"]
        correct(as_doctor, photo, point="menton", x=x + 1, y=y)
    [report] = command("train_keypoints", "--network", "nose-tip", "--steps", 2)
    assert report["people"] == {"training": 7, "validation": 1, "test": 2}
    assert "average shape" in as_admin.get(f"/training/{report['run']}/").text
    picture = f"/training/{report['run']}/files/worst/"
    assert as_admin.get(picture).status_code == 200
    weights = f"/training/{report['run']}/files/weights/"
    assert as_admin.get(weights).status_code == 200
    with pytest.raises(CommandError, match="does not find the named landmarks"):
        command("activate", report["model"])
    with django_capture_on_commit_callbacks(execute=True):
        patients.set_consent(actor=None, patient=photos[0].visit.patient, purposes=[])
    assert (as_admin.get(picture).status_code, Run.objects.get().files) == (404, {})
    assert as_admin.get(weights).status_code == 404
