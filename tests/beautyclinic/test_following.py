"""Scores follow the active model, and the site says what it did by itself."""

from dataclasses import replace
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, Inspection
from beautyclinic.assessments.services import pick_face
from beautyclinic.jobs import runner
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.patients import services as patients
from beautyclinic.records.erasure import erase_patient
from beautyclinic.records.removal import delete_photo
from beautyclinic.retraining.kinds import Retraining
from beautyclinic.retraining.models import Run
from tests import factories
from tests.beautyclinic.clinic import import_sheet, inspected_photo, rated_patients
from tests.beautyclinic.crowd import add_patients
from tests.factories import command, work
from tests.training import synthetic


def another_model(shipped, source="other"):
    return registry.register(replace(shipped, card=replace(shipped.card, source=source)).pack())


def scored_by_the_active_model():
    return set(Assessment.objects.filter(version=registry.active()).values_list("face__photo", flat=True))


def consent(photo, *purposes):
    patients.set_consent(actor=None, patient=photo.visit.patient, purposes=purposes)


def words(client, address):
    return " ".join(client.get(address).text.split())


@pytest.fixture
def pairs(db):
    """Their originals hold no face, so only stored features can score them."""
    features, photos = iter(synthetic.examples(6).features["standard"]), []
    for patient in [factories.patient() for _ in range(3)]:
        photos += [
            inspected_photo(next(features), at=factories.visit(patient, stage=stage)) for stage in ("before", "after")
        ]
    return photos


@pytest.fixture
def trained(db, weights):
    photos = rated_patients(22)
    command("retrain", "--activate")
    return photos


def test_an_activation_scores_stored_photos_without_decoding_them_and_cohorts_say_so_meanwhile(
    pairs, shipped, as_admin, as_doctor, monkeypatch
):
    monkeypatch.setattr("beautyclinic.assessments.analyses.decode", None)
    as_admin.post(f"/models/{another_model(shipped).pk}/activate/")
    assert "has yet to score: 6" in as_doctor.get("/cohorts/results/").text
    runner.drain(Job.objects.filter(kind="rescore"))
    assert "6 are left" in as_admin.get("/models/").text
    work()
    assert scored_by_the_active_model() == {photo.pk for photo in pairs}
    assert "Incomplete" not in as_doctor.get("/cohorts/results/").text
    assert "Scoring stored photos" not in as_admin.get("/models/").text


def test_a_second_activation_midway_is_followed_too(pairs, shipped):
    first, second = another_model(shipped), another_model(shipped, "third")
    registry.activate(actor=None, version=first)
    runner.drain(Job.objects.filter(kind="rescore"))
    runner.drain(Job.objects.filter(kind="photo", key__in=[photo.pk for photo in pairs[:2]]))
    registry.activate(actor=None, version=second)
    work()
    assert (first.assessments.count(), second.assessments.count()) == (2, 6)


def test_scoring_all_is_queued_in_a_few_statements_and_behind_a_doctors_photo(shipped, as_admin):
    add_patients(0, 300)
    registry.activate(actor=None, version=another_model(shipped))
    as_admin.post("/models/rescore/")
    with CaptureQueriesContext(connection) as queries:
        runner.drain(Job.objects.filter(kind="rescore"))
    assert len(queries) < 60
    own, queued = factories.photo(), Job.objects.filter(kind="photo", status="queued")
    assert queued.filter(priority=jobs.LATER).count() == 1200
    assert queued.order_by("priority", "id").first().key == own.pk


def born_later(photo, doctor):
    photo.visit.patient.birth_date = date(2010, 1, 1)
    patients.save_patient(actor=doctor, patient=photo.visit.patient)


def moved(photo, doctor):
    patients.refile_photo(actor=doctor, photo=photo, visit=factories.visit(factories.patient([])), view="frontal")


def picked_again(photo, doctor):
    Inspection.objects.filter(photo=photo).update(candidates=[[0, 0, 1, 1], [2, 2, 3, 3]])
    pick_face(actor=doctor, photo=photo, index=1)


LAPSES = {
    "a patient withdrew consent to training": lambda photo, _: consent(photo, "rating"),
    "a patient's age was corrected": born_later,
    "a photo was moved to another patient": moved,
    "another face was picked in a photo": picked_again,
    "a photo was deleted": lambda photo, doctor: delete_photo(actor=doctor, photo=photo),
    "a patient was erased": lambda photo, doctor: erase_patient(actor=doctor, patient=photo.visit.patient),
}


@pytest.mark.parametrize("cause", LAPSES)
def test_what_follows_a_lapse_is_recorded_as_automatic_with_its_cause(trained, doctor, cause):
    old = registry.active()
    LAPSES[cause](trained[0], doctor)
    automatic = AuditEntry.objects.exclude(cause="").order_by("pk")
    assert [(str(entry.action), str(entry.cause), entry.patient_id) for entry in automatic] == [
        (f"withdrew model {old}", cause, None),
        (f"activated model {old.parent}", cause, None),
        (f"started training run {Run.objects.latest('pk').pk}", cause, None),
    ]


def test_the_models_page_follows_a_withdrawal_from_stand_in_to_refit_and_back_to_the_base(trained, as_admin, doctor):
    old = registry.active()
    consent(trained[0], "rating")
    page = words(as_admin, "/models/")
    assert "a patient withdrew consent to training" in page
    assert f"is under way. {old.parent.plain_name} stands in." in page

    runner.drain(Job.objects.filter(kind="rescore"))
    runner.drain(Job.objects.filter(kind="photo"))
    assert len(scored_by_the_active_model()) == 22
    work()
    refit = registry.active()
    assert (refit.card["photos"], len(scored_by_the_active_model())) == (21, 22)
    assert f"made {refit.plain_name} on" in words(as_admin, "/models/")
    causes = {str(entry.action): str(entry.cause) for entry in AuditEntry.objects.all()}
    assert causes[f"activated model {refit}"] == f"it is the refit of {old}"
    assert causes[f"activated model {old}"] == ""  # a person ran that command

    consent(trained[1], "rating")
    consent(trained[2], "rating")
    work()
    page = words(as_admin, "/models/")
    assert "Too few patients are left" in page
    assert f"The clinic is back on its base, {old.parent.plain_name}." in page
    assert "Too few patients are left" in words(as_admin, f"/models/{old.pk}/")
    scores = factories.api(doctor).get(f"/api/v1/assessments/?photo={trained[5].pk}").json()["results"]
    assert {one["model"]: one["model_withdrawn"] for one in scores} == {refit.name: True, old.parent.name: False}


def test_ratings_without_consent_leave_a_refit_and_the_worst_cases_but_withdraw_no_model(trained, admin, as_admin):
    old, run = registry.active(), Run.objects.get()
    worst = next(photo for photo in trained if photo.pk == Retraining.report_of(run).worst[0].photo)
    assert f'alt="photo-{worst.pk}"' in as_admin.get(f"/training/{run.pk}/").text
    consent(worst, "training")
    assert registry.active() == old
    page = as_admin.get(f"/training/{run.pk}/").text
    assert (page.count('alt="photo-'), f'alt="photo-{worst.pk}"' in page) == (7, False)
    assert len(factories.api(admin).get(f"/api/v1/runs/{run.pk}/").json()["report"]["worst"]) == 7

    consent(next(photo for photo in trained if photo != worst), "rating")
    work()
    assert registry.active().card["photos"] == 20
    assert worst.visit.patient.key.hex not in registry.load(registry.active()).seen_patients


def test_a_model_is_not_compared_with_itself_but_is_with_what_it_learned_from_earlier_ratings(trained, as_admin):
    [again] = command("retrain")
    assert (again["active"], again["against"]["active"], again["verdict"]) == (None, None, "cannot tell yet")
    page = as_admin.get(f"/training/{Run.objects.latest('pk').pk}/").text
    assert "against itself" in page
    assert "Active model" not in page

    second_trait = synthetic.examples(22).features["standard"].reshape(22, -1)[:, 0].argsort().argsort()
    rows = [photo.file_name + f",{1 + rank / 6:.1f}" * 6 for photo, rank in zip(trained, second_trait, strict=True)]
    import_sheet("\n".join(["photo,G,H,I,J,K,L", *rows]), study="Another panel")
    [changed] = command("retrain")
    assert abs(changed["candidate"]["rmse"] - changed["active"]["rmse"]) > 0.01
