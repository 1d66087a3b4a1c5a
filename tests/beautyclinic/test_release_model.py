"""A home that an earlier release's model is in."""

from dataclasses import replace

import numpy as np
import pytest

from beautyclinic.assessments import registry
from beautyclinic.assessments.following import follow_release
from beautyclinic.assessments.models import Activation, ModelVersion
from beautyclinic.jobs import runner
from beautyclinic.jobs.models import Job
from beautyclinic.retraining import services, steadying
from beautyclinic.retraining.models import Run
from scoring.models.head import Head
from tests import factories
from tests.beautyclinic.clinic import rated_patients, stored_scores
from training.evaluation import judging

pytestmark = pytest.mark.weights


def unsteady(shipped, parent=None, **card):
    weights = np.random.default_rng(0).normal(0, 0.02, (11, 768)) / shipped.model.typical.sd[0] / 3
    head = Head(3 - float(np.sum(weights * shipped.model.typical.mean[0])), {"standard": weights})
    model, card = (
        replace(shipped.model, head=head, shape=None),
        replace(shipped.card, shape=None, responses=None, **card),
    )
    version = registry.register(replace(shipped, model=model, card=card).pack(), parent)
    Activation.objects.create(version=version)
    return version


@pytest.fixture
def earlier(db, shipped, monkeypatch):
    version = unsteady(shipped)
    monkeypatch.setattr(registry, "_SHIPPED_EARLIER", (version.sha256,))
    return version


@pytest.fixture
def own(earlier, shipped):
    version = unsteady(shipped, earlier, source="clinic", clinic_panel=True)
    follow_release()
    return version


def train():
    runner.drain(Job.objects.filter(kind__in=["training", "card"]))


def test_the_earlier_shipped_model_gives_way_once_and_its_scores_stay(earlier, as_admin, as_doctor):
    photo = factories.photo(factories.saved(factories.astronaut()))
    runner.drain(Job.objects.exclude(kind="heatmap"))
    [old] = stored_scores(photo)
    follow_release()
    runner.drain(Job.objects.exclude(kind="heatmap"))
    assert registry.active() == registry.shipped() != earlier
    assert [score == old for score in stored_scores(photo)] == [True, False]
    assert f"{earlier.plain_name}</a> gave {old:.1f}" in as_doctor.get(f"/photos/{photo.pk}/").text
    assert "ships a steadier model" in as_admin.get("/models/").text

    registry.activate(actor=None, version=earlier)
    follow_release()
    assert registry.active() == earlier
    assert f"{registry.shipped().plain_name}</a> is held steady" in as_admin.get("/models/").text


def test_a_clinics_own_model_stays_is_measured_and_is_refitted_in_one_click(own, as_admin):
    rated_patients(30)
    train()
    assert registry.active() == own
    movement = ModelVersion.objects.get(pk=own.pk).card["responses"]["movement"]
    assert f"score by {movement:.2f} points" in as_admin.get("/models/").text
    assert services.default_base() == registry.shipped()

    first, second = (as_admin.post(f"/models/{own.pk}/refit/") for _ in range(2))
    assert first.url == second.url
    train()
    new = registry.active()
    assert (new, new.parent, bool(new.shape_term)) == (Run.objects.get().version, registry.shipped(), True)
    assert new.card["responses"]["movement"] < movement
    assert "What moves its score" in as_admin.get(first.url).text
    assert 'id="unsteady"' not in as_admin.get("/models/").text
    assert "is not offered this refit" in as_admin.post(f"/models/{own.pk}/refit/").text


@pytest.mark.parametrize("obstacle", ["worse", "another is active"])
def test_a_refit_does_not_always_take_over(own, admin, monkeypatch, obstacle):
    rated_patients(25)
    run = steadying.start(actor=admin, version=own)
    if obstacle == "worse":
        monkeypatch.setattr(judging, "verdict", lambda difference: judging.WORSE)
    else:
        registry.activate(actor=admin, version=registry.shipped())
    staying = registry.active()
    train()
    run.refresh_from_db()
    assert run.version
    assert registry.active() == staying
