"""Moving and deleting a photo."""

import pytest
from django.core.files.storage import default_storage

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, Face, ModelVersion
from beautyclinic.jobs.models import Job
from beautyclinic.panel.models import PanelScore, Rating
from beautyclinic.patients.models import Photo, Visit
from beautyclinic.retraining import services as training
from beautyclinic.retraining.models import Label
from tests import factories
from tests.beautyclinic.clinic import rated_patients
from tests.forms import OpenForm


def logged(start):
    return [(one.user, one.patient_id) for one in AuditEntry.objects.all() if str(one.action).startswith(start)]


def test_a_move_names_both_patients_first_and_takes_nothing_but_the_photo(doctor, as_doctor):
    wrong, right = factories.visit(procedure="Rhinoplasty"), factories.patient(record_number="Right-1")
    photo = factories.photo(at=wrong)
    form = OpenForm(as_doctor, f"/photos/{photo.pk}/move/")
    assert "No patient has" in form.send(record_number="nobody").text
    assert "in that record already" in form.send(record_number=wrong.patient.record_number).text
    question = form.sent(record_number="right-1")
    assert right.name in question.page.text
    assert wrong.patient.name in question.page.text
    assert (Photo.objects.get().visit, right.visits.count()) == (wrong, 0)
    question.send()
    moved = Photo.objects.get().visit
    assert (moved.patient, moved.date, moved.stage, moved.procedure) == (right, wrong.date, wrong.stage, "")
    assert set(logged("moved")) == {(doctor, right.pk), (doctor, wrong.patient_id)}
    assert as_doctor.post(f"/visits/{wrong.pk}/delete/").status_code == 302


def test_a_move_or_a_deletion_asks_again_when_the_photo_has_changed_hands(as_doctor):
    photo, second, third = factories.photo(), factories.patient(), factories.patient()
    path = f"/photos/{photo.pk}/move/"
    late_move = OpenForm(as_doctor, path).sent(record_number=third.record_number)
    late_deletion = OpenForm(as_doctor, f"/photos/{photo.pk}/delete/")
    late_edit = OpenForm(as_doctor, f"/photos/{photo.pk}/edit/")
    OpenForm(as_doctor, path).sent(record_number=second.record_number).send()
    for page in (late_move.send(), late_deletion.send(), late_edit.send(view="other")):
        assert (second.name in page.text, "since you opened the page" in page.text) == (True, True)
    assert (Photo.objects.get().visit.patient, Photo.objects.get().view) == (second, "frontal")


@pytest.mark.weights
def test_deleting_asks_first_and_then_leaves_nothing_of_the_photo(doctor, as_doctor):
    kept = factories.photo()
    factories.work()
    registry.active()
    before = set(default_storage.place.names())
    photo = factories.scored_photo(at=kept.visit)
    question = OpenForm(as_doctor, f"/photos/{photo.pk}/delete/")
    assert (photo.visit.patient.name in question.page.text, Photo.objects.count()) == (True, 2)
    assert [question.send().status_code for _ in range(2)] == [302, 302]
    factories.commit()
    assert (list(Photo.objects.all()), Visit.objects.count()) == ([kept], 1)
    assert not Face.objects.exists()
    assert not Assessment.objects.exists()
    assert list(Job.objects.filter(queue="scoring").values_list("key", flat=True)) == [kept.pk]
    assert set(default_storage.place.names()) == before
    assert logged("deleted photo") == [(doctor, kept.visit.patient_id)]


@pytest.mark.weights
def test_deleting_a_photo_withdraws_and_refits_the_model_that_learned_from_it(doctor, as_doctor):
    photo = rated_patients(22)[0]
    run = training.start_retraining(actor=None, recipe="fast", base=None, options={})
    factories.work()
    run.refresh_from_db()
    registry.activate(actor=None, version=run.version)
    assert run.version.plain_name in as_doctor.get(f"/photos/{photo.pk}/delete/").text
    assert factories.api(doctor).delete(f"/api/v1/photos/{photo.pk}/").status_code == 204
    withdrawn = ModelVersion.objects.get(pk=run.version_id)
    assert (withdrawn.withdrawn, withdrawn.weights_file, registry.active()) == (True, "", withdrawn.parent)
    factories.work()
    assert Label.objects.filter(run__version=registry.active()).count() == PanelScore.objects.count() == 21
    assert Rating.objects.count() == 21 * 6
