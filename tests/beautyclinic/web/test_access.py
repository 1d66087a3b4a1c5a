"""Every URL, as each role and as nobody. A new route fails here until it is listed."""

from dataclasses import asdict
from itertools import product

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from beautyclinic import files
from beautyclinic.accounts import services as accounts
from beautyclinic.accounts.models import Clinic, User
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment
from beautyclinic.imports.models import Import
from beautyclinic.measuring import networks
from beautyclinic.patients.models import Photo
from beautyclinic.presenting.sketching import save_sketch
from beautyclinic.retraining.models import Run
from beautyclinic.web.urls import urlpatterns
from tests import factories
from tests.beautyclinic.clinic import inspected_photo, operate, study_with
from training.papers.experiments.budget import BUDGETS
from training.papers.experiments.table import ExperimentReport

STAFF = {"doctor", "photographer"}
ROLES = {"admin", "rater", *STAFF}
PUBLIC = ROLES | {"nobody"}


def expected(rater):
    """For each set of roles, the routes open to it, with arguments that exist."""
    photo = factories.scored_photo()
    visit, patient = photo.visit_id, photo.visit.patient_id
    invited = factories.user("invited", is_rater=True)
    admin = factories.user("organiser", is_admin=True)
    study, [seat] = study_with(admin, [inspected_photo()], rater if rater.is_rater else invited)
    upload = Import.objects.create(kind="ratings", by=rater, options={})
    run, model = Run.objects.create(kind="retrain"), registry.active()
    later = factories.scored_photo(factories.hopper(), at=factories.visit(photo.visit.patient, stage="after"))
    run.files = {"best": files.store("keypoints", factories.blank())}
    run.save()
    experiment = Run.objects.create(
        kind="experiment", report=asdict(ExperimentReport("ldl", BUDGETS["reduced"], [], [], False, 1))
    )
    spare, [spare_seat] = study_with(admin, [spare_photo := inspected_photo()], invited)
    operation = operate(factories.patient(), photo.visit.date)
    variant = study.variants.create(person=0, portrait=files.store("portraits", factories.blank()))
    Photo.objects.update(smiling=False)
    Clinic.objects.create(logo=factories.blank())
    sketch, spare_sketch = (save_sketch(actor=admin, photo=photo, moves={"chin": size}) for size in (1, 2))
    return [
        (STAFF, {"today": [], "patients": [], "new_patient": [], "image": [photo.pk, "preview"]}),
        (STAFF, {name: [patient] for name in ("patient", "edit_patient", "new_visit")}),
        (STAFF, {name: [visit] for name in ("edit_visit", "delete_visit", "upload", "capture", "advice")}),
        (STAFF, {name: [photo.pk] for name in ("photo", "choose_photo", "edit_photo", "pick_face")}),
        ({"doctor"}, {name: [patient] for name in ("consult", "compare_visits", "plate", "handout")}),
        ({"doctor"}, {name: [photo.pk] for name in ("aligned", "sketch", "sketch_drawn")}),
        ({"doctor"}, {"aligned_like": [later.pk, photo.pk], "heatmap": [Assessment.objects.first().pk]}),
        ({"doctor"}, {"saved_sketch": [sketch.pk], "sketch_picture": [sketch.pk], "delete_sketch": [spare_sketch.pk]}),
        ({"admin"}, {"clinic": [], "advanced": []}),
        ({"admin"}, {"study_contents": [spare.pk], "remove_study_photo": [spare.pk, spare_photo.pk]}),
        ({"admin"}, {"remove_rater": [spare.pk, spare_seat.pk], "delete_study": [spare.pk]}),
        ({"admin"}, {"references": [], "edit_reference": ["facial_convexity"]}),
        ({"doctor"}, {"compared_picture": [photo.pk, later.pk, "after"]}),
        ({"admin"}, {"activate_network": [networks.shipped().pk], "steady": [model.pk]}),
        ({"admin"}, {"experiment": [], "experiment_table": [experiment.pk, "csv"], "revoke": [invited.pk]}),
        ({"admin"}, {name: [] for name in ("status", "retry", "erase", "erasures", "policy")}),
        ({"doctor"}, {"export_patient": [patient], "visit_fhir": [visit]}),
        (ROLES, {name: [] for name in ("account", "enter_code", "set_up_second_factor", "second_factor_off")}),
        (ROLES, {name: [] for name in ("recovery_codes", "new_token", "revoke_token", "language")}),
        (PUBLIC, {"healthz": [], "script_catalogue": [], "logo": []}),
        ({"admin"}, {"train_keypoints": [], "keypoint_file": [run.pk, "best"]}),
        (
            {"doctor"},
            {
                "measurements": [photo.pk],
                "correct": [photo.pk],
                "measured_picture": [photo.pk, "left"],
                "visit_report": [visit],
            },
        ),
        ({"doctor"}, {name: [photo.pk, later.pk] for name in ("compare", "morph", "comparison_report")}),
        (
            {"doctor"},
            {"cohorts": [], "average_face": ["after"], "export_cohorts": ["csv"]},
        ),
        ({"doctor"}, {"cohort_results": [], "import_totals": [], "totals": [visit]}),
        ({"doctor"}, {"diagnoses": [patient], "new_operation": [patient]}),
        ({"doctor"}, {"edit_operation": [operation.pk], "delete_operation": [operation.pk]}),
        ({"admin"}, {"terms": [], "new_term": [], "edit_term": [operation.procedure_ids[0]], "switch_off": [model.pk]}),
        ({"admin"}, {name: [study.pk] for name in ("paste_raters", "study_trains", "new_question")}),
        ({"admin"}, {name: [study.questions.get().pk] for name in ("edit_question", "remove_question")}),
        ({"admin"}, {"new_simulation": [], "variant_picture": [variant.pk]}),
        ({"admin"}, {name: [] for name in ("studies", "new_study", "import_photos", "import_ratings")}),
        (
            {"admin"},
            {
                name: [study.pk]
                for name in ("study", "study_photos", "add_rater", "close_study", "agreement", "screening", "overrule")
            },
        ),
        ({"admin"}, {"export_study": [study.pk, "csv"], "study_thumbnail": [photo.pk], "import": [upload.pk]}),
        (
            {"admin"},
            {"models": [], "model": [model.pk], "activate": [model.pk], "rescore": [], "retrain": [], "pretrain": []},
        ),
        ({"admin"}, {"run": [run.pk], "cancel_run": [run.pk]}),
        ({"rater"}, {"rating": [], "rating_image": [seat.presentations.get().token]}),
        ({"rater"}, {name: [seat.pk] for name in ("rate", "rate_answer", "rate_undo")}),
        (
            PUBLIC,
            {
                "login": [],
                "logout": [],
                "welcome": [accounts.reset_password(actor=None, user=factories.user("new"))],
            },
        ),
        (ROLES, {"home": [], "password": [], "session": []}),
        (
            {"admin"},
            {"people": [], "invite": [], "person": [invited.pk], "reset_password": [invited.pk], "audit": []},
        ),
        ({"doctor"}, {name: [photo.pk] for name in ("move_photo", "delete_photo", "score_again", "original")}),
    ]


@pytest.mark.weights
@pytest.mark.one_deployment
def test_every_url_is_open_to_its_roles_alone(db, monkeypatch):
    monkeypatch.setattr("beautyclinic.cohorts.figures.AVERAGED", range(1, 5))
    person = factories.user("visitor", is_rater=True)
    routes = {name: (roles, arguments) for roles, names in expected(person) for name, arguments in names.items()}
    assert set(routes) == {pattern.name for pattern in urlpatterns}
    for role in sorted(PUBLIC):
        with transaction.atomic():
            User.objects.filter(pk=person.pk).update(**{f"is_{one}": one == role for one in ROLES})
            if role != "rater":  # or they would be kept blind
                person.rater_set.update(user=User.objects.get(username="invited"))
            for method, (name, (roles, arguments)) in product(("get", "post"), routes.items()):
                client, where = factories.signed_in(person) if role in ROLES else Client(), (role, name, method)
                response = getattr(client, method)(reverse(name, args=arguments))
                sent_to_login = name != "logout" and response.headers.get("Location", "").startswith("/login/")
                if role in roles:
                    assert response.status_code in (200, 204, 302, 400, 405) or name == "healthz", where
                    assert not sent_to_login, where
                else:
                    assert sent_to_login if role == "nobody" else response.status_code == 403, where
                assert "default-src 'none'" in response["Content-Security-Policy"]
                assert "no-store" in response["Cache-Control"]
            transaction.set_rollback(True)


def test_stored_files_have_no_url(as_doctor):
    name = factories.photo().original
    for prefix in ("/media/", "/files/", "/static/", "/static/../files/", "/"):
        assert as_doctor.get(prefix + name).status_code == 404


def test_a_post_from_another_site_is_refused(doctor):
    client = Client(enforce_csrf_checks=True)
    client.force_login(doctor, "django.contrib.auth.backends.ModelBackend")
    assert client.post("/patients/new/", {"record_number": "1", "name": "x", "vouched_adult": "on"}).status_code == 403
