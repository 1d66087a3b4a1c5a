"""Keypoint networks as versions: activated, followed by stored photos, and withdrawn."""

import hashlib
import json
from datetime import date

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from safetensors.numpy import load, save

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.jobs import runner
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.measuring import networks, services
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.measuring.models import KeypointNetwork, Landmarks
from beautyclinic.retraining.models import KeypointFace, Run
from scoring.landmarks.locator import SHIPPED, Locator, read_network
from scoring.model_files import ModelFiles
from tests import factories
from tests.beautyclinic.clinic import inspected_photo
from tests.beautyclinic.test_following import LAPSES, consent
from tests.factories import astronaut, command, saved


@pytest.fixture(scope="module")
def packed():
    """The shipped network, with its offsets' bias moved so that it finds other places."""
    shipped = read_network(SHIPPED)
    tensors, manifest = load(shipped.weights), json.loads(shipped.manifest)
    weights = save({name: tensor + 1 if tensor.shape == (72,) else tensor for name, tensor in tensors.items()})
    manifest["weights_sha256"] = hashlib.sha256(weights).hexdigest()
    manifest["about"] |= {"error": 1.25, "point_errors": {"menton": 1.25}}
    return ModelFiles(json.dumps(manifest).encode(), weights)


@pytest.fixture
def network(db, packed):
    return networks.register(packed, networks.store(packed))


@pytest.fixture
def named(packed, tmp_path, monkeypatch):
    packed.write(tmp_path / "network")
    monkeypatch.setenv("BEAUTYCLINIC_KEYPOINTS", str(tmp_path / "network"))
    (tmp_path / "face.jpg").write_bytes(saved(astronaut()))
    return tmp_path


def learned_from(network, photo):
    run = Run.objects.create(kind="keypoints", keypoint_network=network)
    KeypointFace.objects.create(run=run, face=photo.faces.get(), patient=photo.visit.patient)


def measured_photo(**details):
    photo = factories.photo(saved(astronaut(), quality=60 + Landmarks.objects.count()), **details)
    runner.drain(Job.objects.filter(kind__in=["photo", "landmarks"]))
    return photo


@pytest.mark.weights
def test_stored_photos_follow_an_activation_and_a_rollback_and_keep_their_corrections(
    network, doctor, as_doctor, as_admin
):
    patient, shipped = factories.patient(), networks.active()
    before, after = (measured_photo(at=factories.visit(patient, date=date(2024, month, 1))) for month in (1, 6))
    first = measured_face_of(before).points
    x, y = first["menton"]
    services.move_point(actor=doctor, measured=measured_face_of(before), name="menton", x=x + 2, y=y)
    page = as_admin.get("/models/advanced/").text
    assert all(part in page for part in (shipped.name, network.name, "1.25"))

    as_admin.post(f"/models/keypoints/{network.pk}/activate/")
    runner.drain(Job.objects.filter(kind="remeasure"))
    queued = Job.objects.filter(kind="landmarks", status="queued").order_by("key")
    assert [job.priority for job in queued] == [jobs.LATER, jobs.LATER]
    assert "an earlier network" in as_doctor.get(f"/photos/{before.pk}/measurements/").text
    runner.drain(queued.filter(priority=jobs.SOON))
    now = measured_face_of(before).points
    assert now["pronasale"] != pytest.approx(first["pronasale"], abs=1)
    assert now["menton"] == pytest.approx([x + 2, y])

    pair = f"/compare/{before.pk}/{after.pk}/"
    mixed = as_doctor.get(pair)
    assert (mixed.context["groups"], "has measured both photos" in mixed.text) == ([], True)
    assert as_doctor.get(f"{pair}report/").status_code == 200
    runner.drain(queued)
    assert as_doctor.get(pair).context["groups"]

    assert f"Roll back to {shipped.plain_name}" in as_admin.get("/models/advanced/").text
    command("activate", shipped.name)
    runner.drain(Job.objects.exclude(kind="heatmap"))
    assert measured_face_of(before).points["pronasale"] == first["pronasale"]


@pytest.mark.parametrize("cause", LAPSES)
def test_a_lapse_deletes_the_network_and_the_shipped_one_takes_over_at_once(network, doctor, admin, as_admin, cause):
    learned_from(network, photo := inspected_photo())
    api, address = factories.api(admin), f"/api/v1/networks/{network.pk}/activate/"
    assert api.post(address).json()["active"]
    LAPSES[cause](photo, doctor)
    factories.commit()
    assert networks.active() == networks.shipped()
    assert not default_storage.exists(network.weights_file)
    assert "cannot be activated" in api.post(address).json()["error"]["message"]
    assert [str(entry.cause) for entry in AuditEntry.objects.exclude(cause="")] == [cause, cause]
    assert str(as_admin.get("/models/").context["network_switch"].cause) == cause


@pytest.mark.weights
def test_points_from_a_network_that_is_withdrawn_while_it_works_are_not_kept(network, monkeypatch):
    learned_from(network, source := inspected_photo())
    networks.activate(actor=None, network=network)
    locate = Locator.locate
    monkeypatch.setattr(Locator, "locate", lambda *arguments: (consent(source), locate(*arguments))[1])
    assert measured_face_of(measured_photo()).landmarks.network == networks.shipped().sha256


def test_a_damaged_network_is_refused(network, as_admin):
    default_storage.delete(network.weights_file)
    assert "damaged" in as_admin.post(f"/models/keypoints/{network.pk}/activate/").text
    assert networks.active() == networks.shipped()


@pytest.mark.weights
def test_a_named_folder_is_taken_in_once_and_measure_only_reads_it(db, named, packed, monkeypatch):
    [by_folder] = command("measure", named / "face.jpg")
    assert not KeypointNetwork.objects.filter(sha256=packed.sha256).exists()
    assert measured_face_of(measured_photo()).landmarks.network == packed.sha256 == networks.active().sha256
    monkeypatch.delenv("BEAUTYCLINIC_KEYPOINTS")
    assert command("measure", named / "face.jpg") == [by_folder]

    networks.activate(actor=None, network=networks.shipped())
    assert command("measure", named / "face.jpg") != [by_folder]
    packed.write(named / "copy")  # as a restarted worker finds it
    monkeypatch.setenv("BEAUTYCLINIC_KEYPOINTS", str(named / "copy"))
    networks.follow_setting()
    assert networks.active() == networks.shipped()


@pytest.mark.parametrize("edit", [b"", b"\n"])
@pytest.mark.weights
def test_a_named_folder_is_no_way_round_a_withdrawal(network, named, packed, as_admin, edit):
    learned_from(network, source := inspected_photo())
    consent(source)
    (named / "network/manifest.json").write_bytes(packed.manifest + edit)
    with pytest.raises(CommandError, match="may no longer be used"):
        command("measure", named / "face.jpg")
    assert measured_face_of(measured_photo()).landmarks.network == networks.shipped().sha256
    assert "delete that folder" in as_admin.get("/models/").text
