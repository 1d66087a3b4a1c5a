"""A clinic in which every template has something to show, and each of its pages as a reader gets it."""

import re
from dataclasses import asdict
from datetime import date, timedelta
from itertools import product

import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from beautyclinic import files
from beautyclinic.accounts import services as accounts
from beautyclinic.accounts.models import User
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Inspection, ModelVersion
from beautyclinic.cases import services as cases
from beautyclinic.imports.models import Import
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.measuring.models import Landmarks
from beautyclinic.panel.models import Question, Study
from beautyclinic.patients.models import Photo, Visit
from beautyclinic.patients.services import set_consent
from beautyclinic.presenting.sketching import save_sketch
from beautyclinic.retraining.models import Label, Run
from beautyclinic.web.urls import urlpatterns
from tests import factories
from tests.beautyclinic.clinic import inspected_photo, operate, rate_by_sheet, rated_patients, study_with, term
from tests.factories import astronaut, command, saved, work
from tests.training import synthetic
from training.papers.experiments import budget, plans, table

PICTURES = ("morph", "heatmap", "rating_image", "variant_picture", "aligned", "aligned_like", "sketch_picture")
MARKUP = "<王>"  # typed by users


def reader(person=None, language="zh-TW", **options):
    client = Client(headers={"Accept-Language": language}, **options)
    if person:
        client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    return client


def photographed(client):
    """Before, after, one of two people, and two profiles. One point is corrected."""
    patient = factories.patient(name=MARKUP, sex="female", consent=("rating", "training", "publication"))
    before = factories.visit(patient, date=date(2024, 1, 1))
    after = factories.visit(patient, stage="after")
    photos = [
        factories.photo(saved(astronaut()), before),
        factories.photo(saved(astronaut().resize((200, 200))), after),
        factories.photo(saved(factories.both_portraits()), after),
        *(factories.photo(saved(factories.cameraman(), quality=90 + visit.pk % 5), visit) for visit in (before, after)),
    ]
    work()
    x, y = measured_face_of(photos[0]).points["menton"]
    for correction in ({"point": "menton", "x": x + 9, "y": y}, {"millimetres": 62.5}, {"mirrored": "true"}):
        client.post(reverse("correct", args=[photos[0].pk]), correction)
    return photos


def stage_imports(client, photo):
    for score in ("2.5", "9"):  # the second is off the scale, so its job fails
        sheet = SimpleUploadedFile("1.csv", f"照片,甲,乙\n{photo.file_name},{score},3".encode())
        client.post(reverse("import_ratings"), {"file": sheet, "scale": "1-5", "study": MARKUP})
    pictures = [SimpleUploadedFile("1.png", factories.blank()), SimpleUploadedFile("2.png", b"broken")]
    client.post(reverse("import_photos"), {"photos": pictures})


def add_network_runs():
    """With made-up figures: training these takes minutes."""
    figures = (9, 0.5, 0.35, 0.45, 9.5, (0.35, 0.55), (0.1, -0.1, 0.2), None)
    for name, plan in plans.EXPERIMENTS.items():
        arms = [*plan(), plans.Arm(table.MEAN, "")]
        rows = [table.Row(table.SOURCE, arm.network, arm.variant, *figures, arm.paper) for arm in arms]
        report = table.ExperimentReport(name, budget.BUDGETS["reduced"], rows, ["dcnn"], False, 1.5)
        Run.objects.create(kind="experiment", recipe=name, report=asdict(report))
    Run.objects.create(
        kind="keypoints",
        recipe="nose-tip",
        report={"error": 2.5, "curve": [{"step": 1, "loss": 0.5, "training": 3.5, "validation": 4.5}]},
        files={"best": files.store("keypoints", factories.blank())},
        curves=[["1", [[0.5, 0.7], [0.3, 0.6]]]],
    )


def add_outcomes(person, before, after, rated):
    """A cohort with every kind of outcome, a model of another question, and a rated study of deformities."""
    operation = operate(before.visit.patient, date(2024, 2, 1))
    cases.set_diagnoses(actor=None, patient=operation.patient, diagnoses=[term("class III").pk])
    other = rated[2].visit.patient
    operate(other, date(2024, 4, 1))
    later = inspected_photo(
        synthetic.examples(1).features["standard"][0], at=factories.visit(other, date=date(2024, 9, 1))
    )
    Photo.objects.filter(pk__in=[before.pk, after.pk]).update(smiling=False, chosen_at=timezone.now())
    for total, photo in enumerate((before, after, rated[2], later)):
        cases.set_totals(actor=None, visit=photo.visit, totals={MARKUP: total**2})
    shown = [*rated, before, after, later]
    rate_by_sheet(shown, np.linspace(2, 4, len(shown)), np.random.default_rng(0), question="symmetry")
    command("retrain", "--question", "symmetry", "--activate")
    study, seats = study_with(person, [], *(factories.user(f"評{at}") for at in range(3)), repeat_percent=0)
    Study.objects.filter(pk=study.pk).update(simulated=True)
    for number, size in product(range(3), (0, 8)):
        picture = files.store("portraits", factories.blank())
        variant = study.variants.create(person=number, deformity="chin" * bool(size), size=size, portrait=picture)
        for seat in seats:
            seat.ratings.create(question=study.questions.get(), variant=variant, value=4 - size / (4 + number))
    Study.objects.filter(pk=study.pk).update(trains=False)
    jobs.enqueue("screening", study.pk)
    work()
    return operation


def fill_clinic(person):
    """In English, so that whatever is stored as a sentence shows. Gives the arguments for each kind of address."""
    client = factories.signed_in(person)
    before, after, crowded, *profiles = photographed(client)
    factories.user("攝影", is_photographer=True)
    sketch = save_sketch(actor=person, photo=before, moves={"chin": 4, "lips": -1})
    today = factories.visit(date=timezone.localdate())
    Inspection.objects.filter(photo=inspected_photo(synthetic.examples(1).features["standard"][0], at=today)).update(
        refusal="blurred"
    )
    operate(factories.patient(), timezone.localdate() - timedelta(40))
    rated = rated_patients(24)
    work()
    stage_imports(client, before)
    client.post(reverse("retrain"), {"recipe": "fast", "base": ""})
    work()
    operation = add_outcomes(person, before, after, rated)
    client.post(reverse("retrain"), {"recipe": "accurate", "base": ""})  # stays queued
    add_network_runs()
    rater = factories.user("林", is_rater=True)
    _, [seat] = study_with(person, [crowded, after], rater)
    Landmarks.objects.filter(face__photo=rated[0]).delete()
    Job.objects.create(kind="landmarks", key=rated[0].faces.get().pk, status="failed", error="1")
    Job.objects.bulk_create(Job(kind=kind, key=10**6, status="failed") for kind in settings.JOB_KINDS)
    photos = [[photo.pk] for photo in (before, after, crowded, rated[0], profiles[0])]

    def every(model):
        return list(model.objects.values_list("pk"))

    return seat, {
        "welcome": [[accounts.reset_password(actor=person, user=factories.user("陳"))], ["used"]],
        "people": [[rater.pk]],
        "patients": [[before.visit.patient_id]],
        "visits": [[before.visit_id], [after.visit_id]],
        "photos": photos,
        "sketches": [[sketch.pk]],
        "compare": [[before.pk, after.pk], [photo.pk for photo in profiles]],
        "studies": every(Study),
        "remove_study_photo": [[seat.study_id, after.pk]],
        "remove_rater": [[seat.study_id, seat.pk]],
        "operations": [[operation.pk]],
        "lists": [operation.procedure_ids[:1]],
        "questions": every(Question),
        "imports": every(Import),
        "models": every(ModelVersion),
        "training": every(Run),
        "rate": [[seat.pk]],
    }


def addresses(arguments):
    for route in urlpatterns:
        gaps = route.pattern.converters
        if route.name in PICTURES or "<slug:" in str(route.pattern):
            continue  # pictures and files
        for values in (arguments.get(route.name) or arguments[str(route.pattern).split("/")[0]]) if gaps else [[]]:
            yield reverse(route.name, args=values)


def answers_to_posts(person, rater, visit):
    """The pages that no address shows by itself."""
    client = reader(person)
    yield client.post(reverse("upload", args=[visit]), {"photo": SimpleUploadedFile("1.jpg", saved(astronaut()))})
    yield client.post(
        reverse("paste_raters", args=[rater.rater_set.get().study_id]), {"raters": "\n".join(["黃", "王"])}
    )
    yield client.post(reverse("new_token"), {"days": 1})
    yield client.post(reverse("reset_password", args=[rater.pk]))
    client.get(reverse("set_up_second_factor"))
    yield client.post(reverse("set_up_second_factor"), {"code": f"{totp(TOTPDevice.objects.get().bin_key):06}"})
    yield client.get(reverse("account"))
    yield client.post(reverse("new_patient"), {"visit-date": "1", "birth_date": "1"})
    yield client.post(reverse("password"), {"old_password": "1", "new_password1": "123", "new_password2": "123"})
    learned = Label.objects.filter(run__version__isnull=False).first()
    registry.activate(actor=person, version=learned.run.version)
    moving = {"record_number": Visit.objects.get(pk=visit).patient.record_number}
    yield client.post(reverse("move_photo", args=[learned.face.photo_id]), moving)
    set_consent(actor=person, patient=learned.patient, purposes=[])
    yield client.get(reverse("models"))
    yield client.get(reverse("model", args=[learned.run.version_id]))
    unsteady = registry.active()
    ModelVersion.objects.filter(pk=unsteady.pk).update(card=unsteady.card | {"shape": None, "clinic_panel": True})
    yield client.get(reverse("models"))
    yield client.get(reverse("edit_reference", args=["facial_convexity"]))
    yield client.get(reverse("audit"))
    yield client.get(reverse("api:viewer"))
    yield client.get("/nowhere/")
    yield reader(enforce_csrf_checks=True).post(reverse("login"))
    for _ in range(5):
        yield reader().post(reverse("login"), {"username": "nobody", "password": "wrong"})


def pages_in(language, person, seat, arguments, with_reports=True):
    client, rater = reader(person, language), reader(seat.user, language)
    photographer = reader(User.objects.get(is_photographer=True), language)
    for address in addresses(arguments):
        if not with_reports and address.endswith(("/report/", "/handout/")):
            continue
        yield (rater if address.startswith("/rate/") else client).get(address)
        if address.endswith("/report/"):
            yield client.get(address, {"for": "patient", "score": "on"})
        elif address.endswith("/consult/"):
            yield client.get(address, {"paired": "on"})
        elif re.fullmatch(r"/(patients|photos)/\d+/", address):
            yield photographer.get(address)
    yield client.get(reverse("patient", args=arguments["patients"][0]), {"plot": "chin_deviation"})
    yield rater.get(reverse("patients"))
    yield reader(language=language).get(reverse("login"))
