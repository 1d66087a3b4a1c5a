"""A clinic in which every form has something to act on, made without a worker."""

from beautyclinic import files
from beautyclinic.accounts import tokens
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Inspection, ModelVersion
from beautyclinic.jobs import runner
from beautyclinic.jobs.models import Job
from beautyclinic.measuring import networks
from beautyclinic.measuring.models import KeypointNetwork
from beautyclinic.panel.models import Study
from scoring.landmarks.locator import SHIPPED, read_network
from tests import factories
from tests.beautyclinic import clinic


def stock():
    colleague = factories.user("colleague", is_doctor=True)
    tokens.create(actor=None, user=colleague)
    rated = clinic.rated_patients(6)
    do_general_jobs()
    Inspection.objects.filter(photo=rated[0]).update(candidates=[[0, 0, 7, 7], [8, 8, 15, 15]], size=[16, 16])
    Job.objects.filter(kind="photo", key__in=[rated[1].pk, rated[2].pk]).update(status="failed", error="Failed")
    Inspection.objects.filter(photo=rated[1]).update(size=[400, 400])
    retake = clinic.inspected_photo()
    clinic.inspected_photo(at=retake.visit)
    model, network = registry.active(), networks.shipped()
    shipped = read_network(SHIPPED)
    other = KeypointNetwork.objects.create(name="other", sha256="0", card=network.card)
    KeypointNetwork.objects.filter(pk=other.pk).update(
        manifest_file=files.store("keypoints", shipped.manifest), weights_file=files.store("keypoints", shipped.weights)
    )
    ModelVersion.objects.create(name="even", sha256="1", card=model.card, question="symmetry").activations.create()
    earlier = ModelVersion.objects.create(
        name="earlier", sha256="0", card=model.card | {"shape": None, "clinic_panel": True}
    )
    earlier.activations.create()
    return {
        "photos": [photo.pk for photo in rated],
        "files": [photo.file_name for photo in rated],
        "retake": retake.pk,
        "visit": retake.visit_id,
        "record": rated[4].visit.patient.record_number,
        "colleague": colleague.pk,
        "imported": Study.objects.get().pk,
    }


def do_general_jobs():
    runner.drain(Job.objects.filter(queue="general"))
