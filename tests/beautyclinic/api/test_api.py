import base64
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from fhir.resources.R4B.bundle import Bundle
from knox.models import AuthToken

from beautyclinic.accounts import services as accounts
from beautyclinic.accounts.models import AuditEntry
from beautyclinic.api.urls import router
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment
from beautyclinic.patients.models import Patient
from tests import factories
from tests.beautyclinic.clinic import rated_patients, study_with
from tests.factories import api, work

JSON = "application/json"
OPEN_TO = {
    "doctor": r"(patients(?!-erase)|visits|photos|assessments|operations|sketches)-|terms-list get",
    "admin": r"(studies|runs|models|networks)-|patients-erase|ratings-list get|terms-(detail|list post)",
    "rater": r"panels-|ratings-(undo|image|list post)",
}


@pytest.fixture
def client(doctor):
    return api(doctor)


def upload(client, visit, content):
    return client.post("/api/v1/photos/", {"visit": visit, "file": SimpleUploadedFile("face.jpg", content)})


@pytest.mark.parametrize("role", [*OPEN_TO, "nobody"])
def test_every_operation_is_open_to_its_role_alone(db, role):
    client = Client() if role == "nobody" else api(factories.user("caller", **{f"is_{role}": True}))
    for route in router.urls:
        path = "/api/v1/" + re.sub(r"\(.*\)", "999", str(route.pattern).strip("^$"))
        for method in set(route.callback.actions) - {"head"}:
            [owner] = [name for name, pattern in OPEN_TO.items() if re.match(pattern, f"{route.name} {method}")]
            answer = getattr(client, method)(path)
            allowed = {401} if role == "nobody" else {200, 202, 400, 404, 415} if role == owner else {403}
            assert answer.status_code in allowed, (path, method)
            assert answer.status_code < 400 or set(answer.json()["error"]) == {"code", "message", "fields"}
            assert "no-store" in answer["Cache-Control"]


@pytest.mark.weights
def test_from_a_new_patient_to_a_score_its_heatmap_and_a_fhir_bundle(client, as_doctor):
    details = {"record_number": "A-1", "name": "Test 患者", "birth_date": "1980-05-17", "consent": ["record"]}
    patient = client.post("/api/v1/patients/", details, JSON).json()
    assert {name: patient[name] for name in details} == details
    assert "Another patient" in client.post("/api/v1/patients/", details, JSON).json()["error"]["message"]
    visit = client.post("/api/v1/visits/", {"patient": patient["id"], "date": "2024-03-01"}, JSON).json()["id"]
    content = factories.saved(factories.astronaut())
    first = upload(client, visit, content)
    assert (first.status_code, first.json()["state"]) == (201, "pending")
    assert [upload(client, one, content).status_code for one in (visit, factories.visit().pk)] == [200, 409]
    assert upload(client, visit, b"text").json()["error"]["code"] == "unsupported_format"
    refused = upload(client, visit, factories.blank()).json()["id"]
    work()

    path = f"/api/v1/photos/{first.json()['id']}/"
    score = client.get(path).json()["assessment"]
    assert score["score"] == Assessment.objects.get().score
    assert score["interval"][0] < score["score"] < score["interval"][1]
    assert client.get("/api/v1/assessments/", {"patient": patient["id"]}).json()["results"] == [score]
    assert client.get(f"/api/v1/assessments/{score['id']}/heatmap/").getvalue().startswith(b"\x89PNG")
    assert client.get(f"{path}original/").getvalue() == content
    assert [client.get(f"/api/v1/photos/{refused}/").json()[key] for key in ("state", "refusal")] == [
        "refused",
        "no_face",
    ]
    measurements = client.get(f"{path}measurements/").json()["measurements"]
    entries = AuditEntry.objects.filter(user__username="doctor", patient_id=patient["id"])
    actions = {str(entry.action) for entry in entries}
    assert {"created the patient", f"viewed photo {refused}", f"downloaded photo {score['photo']}"} <= actions

    bundle = client.get(f"/api/v1/visits/{visit}/fhir/").json()
    Bundle.model_validate(bundle)
    assert as_doctor.get(f"/visits/{visit}/fhir/").json()["entry"] == bundle["entry"]
    resources = {entry["fullUrl"]: entry["resource"] for entry in bundle["entry"]}
    assert set(re.findall(r"'reference': '(.*?)'", str(bundle))) <= set(resources)
    observations = [one for one in resources.values() if one["resourceType"] == "Observation"]
    values = [score["score"], *(one["value"] for one in measurements)]
    assert [one["valueQuantity"]["value"] for one in observations] == pytest.approx(values, abs=1e-3)
    attachment = resources[observations[0]["derivedFrom"][0]["reference"]]["content"][0]["attachment"]
    assert base64.b64decode(attachment["data"]) == client.get(f"{path}preview/").getvalue()

    client.patch(f"/api/v1/patients/{patient['id']}/", {"birth_date": "2015-01-01"}, JSON)
    assert (client.get(path).json()["state"], client.get("/api/v1/assessments/").json()["results"]) == (
        "not_scored",
        [],
    )
    assert Patient.objects.get(pk=patient["id"]).consents() == {"record"}


@pytest.mark.weights
def test_a_doctor_who_rates_is_blind_until_they_have(client, doctor, admin):
    photo = factories.scored_photo()
    study, _ = study_with(admin, [photo], doctor, repeat_percent=0)
    score = Assessment.objects.get().pk
    assert client.get(f"/api/v1/photos/{photo.pk}/").json()["state"] == "withheld"
    assert client.get("/api/v1/assessments/").json()["results"] == []
    assert [client.get(f"/api/v1/assessments/{score}/{part}").status_code for part in ("", "heatmap/")] == [404, 404]
    assert client.get(f"/api/v1/patients/{photo.visit.patient_id}/export/").status_code == 403
    assert "panel-score" not in client.get(f"/api/v1/visits/{photo.visit_id}/fhir/").text

    [token] = client.get("/api/v1/panels/").json()["results"][0]["next"]
    assert client.get("/api/v1/ratings/image/", {"token": token})["Content-Type"] == "image/jpeg"
    stranger = api(factories.user("stranger", is_rater=True))
    assert stranger.post("/api/v1/ratings/", {"token": token, "value": 1}, JSON).status_code == 404
    answers = [client.post("/api/v1/ratings/", {"token": token, "value": value}, JSON) for value in (9, 4, 4, 2)]
    assert [answer.status_code for answer in answers] == [400, 201, 201, 409]
    assert client.get(f"/api/v1/assessments/{score}/").status_code == 200
    [rating] = api(admin).get("/api/v1/ratings/", {"study": study.pk}).json()["results"]
    assert (rating["value"], rating["rater"], rating["photo"]) == (4, "rater-01", photo.pk)
    assert client.post("/api/v1/ratings/undo/", {"token": token}, JSON).json()["done"] == 0


@pytest.mark.weights
def test_retraining_and_activating(admin):
    rated_patients(22)
    client = api(admin)
    assert "epochs" in client.post("/api/v1/runs/", {"recipe": "dcnn", "options": {"epochs": 0}}, JSON).text
    run = client.post("/api/v1/runs/", {}, JSON).json()
    assert run["status"] == "queued"
    work()
    run = client.get(f"/api/v1/runs/{run['id']}/").json()
    assert (run["status"], run["report"]["verdict"]) == ("done", "better")
    assert client.post(f"/api/v1/models/{run['model']}/activate/").json()["active"]
    assert registry.active().pk == run["model"]


def test_paging_reaches_every_row_once(client):
    made = [factories.patient().pk for _ in range(5)]
    seen, address = [], "/api/v1/patients/?limit=2"
    while address:
        page = client.get(address).json()
        seen, address = seen + [one["id"] for one in page["results"]], page["next"]
    assert seen == made[::-1]
    assert client.get("/api/v1/patients/", {"cursor": base64.b64encode(b"p=x").decode()}).status_code == 404


def test_tokens_are_hashed_and_end_when_revoked_or_reset(as_doctor, doctor):
    def made():
        return re.search(r'value="([0-9a-f]{64})"', as_doctor.post("/account/tokens/new/", {"days": 5}).text)[1]

    def status(token):
        return Client(headers={"Authorization": f"Bearer {token}"}).get("/api/v1/patients/").status_code

    one, other = made(), made()
    assert one not in str(list(AuthToken.objects.values()))
    assert as_doctor.get("/api/v1/patients/").status_code == 401  # a session is no token
    as_doctor.post("/account/tokens/revoke/", {"token": one[:15]})
    assert [status(one), status(other), status("\xff")] == [401, 200, 401]
    accounts.reset_password(actor=None, user=doctor)
    assert status(other) == 401


def test_limits_of_rate_size_and_nesting(client, settings):
    assert client.post("/api/v1/patients/", {"notes": "x" * 3_000_000}, JSON).json()["error"]["code"] == "too_large"
    assert client.post("/api/v1/patients/", "[" * 100_000, JSON).json()["error"]["code"] == "parse_error"
    assert client.get("/api/v1/nothing").json()["error"]["code"] == "not_found"
    settings.API_REQUESTS_A_MINUTE = 3
    answers = [client.get("/api/v1/patients/") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [200, 429]
    assert (answers[1].json()["error"]["code"], "Retry-After" in answers[1]) == ("throttled", True)
