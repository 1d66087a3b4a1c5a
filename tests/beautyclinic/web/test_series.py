"""A visit's whole series, through the worker, the pages, the API and the exports."""

import io
import json
import zipfile
from datetime import date

import pytest
from django.core.management import CommandError
from PIL import Image, ImageDraw

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments.models import Inspection
from beautyclinic.assessments.series import Slot, series_of
from beautyclinic.jobs import services as jobs
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.measuring.models import Landmarks
from beautyclinic.measuring.pairs import Pair
from beautyclinic.panel.material import showable_photos
from beautyclinic.patients import services
from beautyclinic.patients.models import Photo
from beautyclinic.records.erasure import erase_patient
from benchmarks.profiles import Profile
from scoring.faces.views import View
from scoring.images.decode import decode_path
from scoring.sighting.recognition import Sighting
from tests import factories
from tests.beautyclinic.clinic import inspected_photo
from tests.beautyclinic.web.test_measuring import correct, text_of
from tests.factories import command, saved, work

pytestmark = pytest.mark.django_db
FALSE_FRONT = 5, "012"


@pytest.fixture
def shot(data, weights):
    """A held-out person's photo, by the number of its view."""
    return lambda number, person="010": next((data / "data").glob(f"london*/*/{person}_{number:02}.jpg"))


def slots(visit):
    return series_of(visit.photos.all()).get(visit.pk, {})


def smiling_by(visit, smile, **details):
    photo = inspected_photo(at=visit)
    Inspection.objects.filter(photo=photo).update(smile=smile, **details)
    return photo.pk


@pytest.mark.parametrize(
    ("smiles", "at_rest"), [((-7, 6), [0]), ((9, 1.5), [1]), ((-8, -1), [0]), ((10, 14), []), ((-9, -8), [1, 0])]
)
def test_a_visits_frontal_photos_are_held_against_each_other(smiles, at_rest):
    visit = factories.visit()
    photos = [smiling_by(visit, smile) for smile in smiles]
    assert slots(visit).get(Slot.AT_REST, []) == [photos[index] for index in at_rest]


def test_the_newest_usable_photo_is_chosen_until_a_doctor_chooses_and_retakes_stay_behind_it(as_doctor):
    visit = factories.visit()
    first, second, blurred = smiling_by(visit, -5), smiling_by(visit, -5), smiling_by(visit, -5, refusal="blurred")
    assert slots(visit) == {Slot.AT_REST: [second, first, blurred]}
    as_doctor.post(f"/photos/{first}/choose/")
    later = smiling_by(visit, -5)
    assert slots(visit) == {Slot.AT_REST: [first, later, second, blurred]}
    as_doctor.post(f"/photos/{later}/edit/", {"view": "frontal", "smiling": "True", "visit": visit.pk})
    assert slots(visit)[Slot.SMILING] == [later]
    as_doctor.post(f"/photos/{first}/edit/", {"view": "frontal", "smiling": "False", "visit": visit.pk})
    assert slots(visit)[Slot.AT_REST][0] == first


def test_a_retake_with_more_warnings_stays_behind():
    visit = factories.visit()
    whole, cropped = smiling_by(visit, -5), smiling_by(visit, -5, warnings=["cropped"])
    visit.photos.update(view="profile_left")
    assert slots(visit) == {Slot.PROFILE_LEFT: [whole, cropped]}


@pytest.mark.one_deployment
def test_the_commands_say_the_view_and_never_score_a_profile(shot):
    paths = [shot(number) for number in (1, 4, 8)]
    assert [(line["view"], line["smiling"]) for line in command("views", *paths)] == [
        ("profile_left", False),
        ("oblique_right", False),
        ("frontal", True),
    ]
    with pytest.raises(CommandError, match="2 of 2"):
        command("score", *paths[:2])
    [plain], [scaled] = command("measure", paths[0]), command("measure", paths[0], "--mm-per-pixel", 0.3, "--mirrored")
    assert (plain["view"], scaled["view"], scaled["withheld"]) == ("profile_left", "profile_right", {})
    assert set(plain["withheld"]) == set(scaled["measurements"]) - set(plain["measurements"]) != set()
    assert plain["landmarks"]["pronasale"][0] < plain["landmarks"]["subnasale"][0]


def test_a_series_sorts_itself_and_its_profile_reaches_every_way_out(shot, doctor, as_doctor, as_admin, admin):
    visit, api = factories.visit(factories.patient(sex="female")), factories.api(doctor)
    for number in (1, 3, 4, 8):
        assert (
            api.post("/api/v1/photos/", {"visit": visit.pk, "file": io.BytesIO(shot(number).read_bytes())}).status_code
            == 201
        )
    profile, front, oblique, smile = visit.photos.order_by("pk")
    work()
    assert {slot: own for slot, own in api.get(f"/api/v1/visits/{visit.pk}/series/").json().items() if own} == {
        "frontal": [front.pk],
        "smiling": [smile.pk],
        "oblique_right": [oblique.pk],
        "profile_left": [profile.pk],
    }
    assert [api.get(f"/api/v1/photos/{one.pk}/").json()["state"] for one in (profile, front)] == [
        "not_scored",
        "scored",
    ]
    assert set(showable_photos()) == {front, smile}

    own = {"female_low": 1, "female_high": 2, "male_low": 3, "male_high": 4, "population": "Our <b>patients</b>"}
    assert "must end higher" in as_admin.post("/references/facial_convexity/", own | {"male_high": 3}).text
    as_admin.post("/references/facial_convexity/", own)
    measured = api.get(f"/api/v1/photos/{profile.pk}/measurements/").json()
    assert (measured["withheld"], measured["mm_per_pixel"]) == ({}, pytest.approx(0.3, rel=0.15))
    assert measured["references"]["facial_convexity"] == {"low": 1, "high": 2, "population": own["population"]}
    assert "Our &lt;b&gt;patients" in as_doctor.get(f"/photos/{profile.pk}/measurements/").text
    values = {one["name"]: one["value"] for one in measured["measurements"]}

    entries = [entry["resource"] for entry in as_doctor.get(f"/visits/{visit.pk}/fhir/").json()["entry"]]
    [observed] = [one for one in entries if "facial-convexity" in json.dumps(one.get("code", ""))]
    assert observed["valueQuantity"]["value"] == pytest.approx(values["facial_convexity"], abs=1e-3)
    assert observed["referenceRange"][0]["high"]["value"] == 2
    archive = zipfile.ZipFile(io.BytesIO(as_doctor.get(f"/patients/{visit.patient_id}/export/").getvalue()))
    exported = json.loads(archive.read("record.json"))["visits"][0]["photos"][0]
    assert (exported["slot"], exported["chosen"], exported["measurements"]) == ("profile_left", True, values)
    record, handout = (
        text_of(as_doctor.get(f"/visits/{visit.pk}/report/{query}").content) for query in ("", "?for=patient")
    )
    assert ("Angle between nose and lip" in handout, "Croatian" in record, "Croatian" in handout) == (True, True, False)

    as_doctor.post(f"/photos/{front.pk}/delete/", {"confirmed": visit.patient_id})
    assert "chin_projection" in measured_face_of(profile).readout.withheld
    erase_patient(actor=admin, patient=visit.patient)
    assert not Landmarks.objects.exists()


@pytest.mark.one_deployment
def test_a_stated_view_wins_but_gives_no_frontal_score_and_a_correction_takes_effect(shot, doctor):
    photo, api = factories.photo(shot(5).read_bytes(), view="frontal"), factories.api(doctor)
    address = f"/api/v1/photos/{photo.pk}/"
    work()
    state = api.get(address).json()
    assert (state["view"], state["refusal"], state["assessment"]) == ("frontal", "not_frontal", None)
    assert api.get(f"{address}measurements/").status_code == 404
    api.patch(address, {"view": "profile_right"}, "application/json")
    work()
    assert "pogonion" in api.get(f"{address}measurements/").json()["landmarks"]


def test_a_profile_that_was_scored_as_frontal_loses_its_score_and_corrections_are_kept(shot, as_doctor, monkeypatch):
    """This one's false mesh passes every other check."""
    with monkeypatch.context() as blind:
        blind.setattr("scoring.faces.quality.MOST_YAW", 28)
        blind.setattr("scoring.pipeline.recognise", lambda *_: Sighting(View.FRONTAL))
        false, true = (factories.photo(shot(*which).read_bytes()) for which in (FALSE_FRONT, (3,)))
        work()
    x, y = measured_face_of(true).points["menton"]
    correct(as_doctor, true, point="menton", x=x + 9, y=y)
    assert 'id="score"' in as_doctor.get(f"/photos/{false.pk}/").text
    Inspection.objects.update(seen_view="")
    jobs.enqueue("review", 0)
    work()
    assert ['id="score"' in as_doctor.get(f"/photos/{one.pk}/").text for one in (false, true)] == [False, True]
    assert (measured_face_of(false).in_profile, measured_face_of(true).points["menton"]) == (True, [round(x + 9, 2), y])
    assert AuditEntry.objects.filter(patient_id=false.visit.patient_id).exclude(cause="").count() == 1
    services.refile_photo(actor=None, photo=Photo.objects.get(pk=false.pk), visit=false.visit, view="frontal")
    assert 'id="score"' not in as_doctor.get(f"/photos/{false.pk}/").text
    assert list(showable_photos()) == [true]


@pytest.mark.one_deployment
def test_a_chin_moved_forward_is_a_change_however_the_head_is_held(shot, as_doctor):
    patient, plain = factories.patient(), Profile.of(decode_path(shot(1)).pixels)
    moved = Image.fromarray(plain.with_chin_moved(8).pixels).rotate(7, Image.Resampling.BICUBIC, fillcolor="silver")
    before = factories.photo(shot(1).read_bytes(), factories.visit(patient))
    after = factories.photo(
        saved(moved.resize((1000, 1000))), factories.visit(patient, stage="after", date=date(2025, 1, 1))
    )
    Photo.objects.update(smiling=False)  # this moved chin is on the edge of being read as a smile
    work()
    for end, y in (("ruler_start", 100), ("ruler_end", 429)):
        correct(as_doctor, before, point=end, x=50, y=y)
    correct(as_doctor, before, millimetres=100)
    found = Pair(measured_face_of(before), measured_face_of(after)).changes
    assert found["chin_projection"].difference == pytest.approx(8, abs=1.3)
    assert [found[name].real for name in ("chin_projection", "facial_convexity", "nasofrontal_angle")] == [
        True,
        True,
        False,
    ]
    assert "Compare: Left profile" in as_doctor.get(f"/patients/{patient.pk}/compare/").text
    page = as_doctor.get(f"/compare/{before.pk}/{after.pk}/")
    assert (len(page.context["outlines"]), "A doctor has corrected" in page.text) == (2, True)
    assert "Facial convexity" in text_of(as_doctor.get(f"/compare/{before.pk}/{after.pk}/report/").content)


@pytest.mark.one_deployment
def test_a_hidden_point_is_marked_and_placing_it_brings_its_figures_back(data, weights, as_doctor):
    photo = factories.photo((data / "samples/covered/cap.jpg").read_bytes())
    work()
    assert "Cannot be seen: trichion" in as_doctor.get(f"/photos/{photo.pk}/measurements/").text
    assert "Withheld: Upper third" in text_of(as_doctor.get(f"/visits/{photo.visit_id}/report/").content)
    x, y = measured_face_of(photo).points["trichion"]
    assert 'data-measure="upper_third"' in correct(as_doctor, photo, point="trichion", x=x, y=y - 5).text


@pytest.mark.one_deployment
def test_a_smile_in_one_profile_is_no_change_and_a_nose_cannot_be_dragged_into_the_cheek(shot, as_doctor):
    patient = factories.patient()
    photos = [
        factories.photo(shot(number, "011").read_bytes(), factories.visit(patient), view="profile_left")
        for number in (5, 10)
    ]
    work()
    pair = Pair(*map(measured_face_of, photos))
    assert (set(pair.changes), "smile" in pair.withheld["nasolabial_angle"]) == (
        {"nasofrontal_angle", "nasofacial_angle"},
        True,
    )
    assert "the other side" in as_doctor.get(f"/photos/{photos[0].pk}/").text
    x, y = pair.before.points["pronasale"]
    assert "turn it round" in correct(as_doctor, photos[0], point="pronasale", x=x - 130, y=y).text


@pytest.mark.one_deployment
def test_a_nose_outside_the_photo_or_under_a_splint_is_not_measured(shot, tmp_path):
    image = Image.open(shot(1, "011"))
    points = command("measure", shot(1, "011"))[0]["landmarks"]
    image.crop((points["pronasale"][0] + 25, 0, 1350, 1350)).save(tmp_path / "cut.png")
    (x, y), (tip_x, tip_y) = points["nasion"], points["pronasale"]
    ImageDraw.Draw(image).polygon(
        [(x - 12, y), (tip_x - 8, tip_y - 20), (tip_x + 70, tip_y), (x + 40, y + 15)], "ivory"
    )
    image.save(tmp_path / "splint.png")
    cut, splinted = command("measure", tmp_path / "cut.png", tmp_path / "splint.png")
    assert ("pronasale" in cut["hidden"], "nasofacial_angle" in cut["withheld"]) == (True, True)
    assert set(splinted["measurements"]) == {"mentolabial_angle"}
