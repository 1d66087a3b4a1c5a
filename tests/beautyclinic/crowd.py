"""Many made-up patients with four scored photos each: rows alone, without files."""

import random
from datetime import date, timedelta

from django.db import transaction

from beautyclinic.accounts import tokens
from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, Face, Inspection
from beautyclinic.jobs.models import Job
from beautyclinic.patients import search
from beautyclinic.patients.models import Consent, Patient, Photo, SearchTerm, Visit
from tests import factories
from tests.beautyclinic.clinic import study_with

SYLLABLES = [start + end for start in "bdfghklmnprstvz" for end in ("a", "e", "i", "o", "u", "an", "er")]
PAGES = [
    *(
        f"/patients/?{query}"
        for query in ("", "page=3", "q=a", "q=man", "q=ka+mo", "q=R000123", "q=1980-05", "q=nobody")
    ),
    "/patients/7/",
    *(f"/audit/?{query}" for query in ("", "record=R000123", "user=visitor")),
    *(
        f"/studies/1/photos/?{query}"
        for query in ("", "q=R000123", "q=a", "stage=after", "procedure=genio", "procedure=none")
    ),
    *("/studies/", "/studies/1/", "/rate/", "/people/", "/models/", "/status/"),
    *(f"/api/v1/{name}/" for name in ("patients", "visits", "photos", "assessments")),
    *("/api/v1/patients/?q=R000123", "/api/v1/photos/?patient=7", "/api/v1/assessments/?patient=7"),
]


def visitor():
    person = factories.user("visitor", is_admin=True, is_doctor=True, is_rater=True)
    study_with(person, [], person)
    client = factories.signed_in(person)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.create(actor=None, user=person)}"
    return client


def add_patients(start, stop):
    for first in range(start, stop, 500):
        with transaction.atomic():
            _add(range(first + 1, min(first + 500, stop) + 1))


def _add(numbers):
    def create(model, rows):
        model.objects.bulk_create(model(**row) for row in rows)

    def patient(number):
        rng = random.Random(number)
        name = " ".join("".join(rng.choices(SYLLABLES, k=length)) for length in (2, 3))
        born, record = date(1950, 1, 1) + timedelta(rng.randrange(18_000)), f"r{number:06}"
        folded = {"record_key": record, "search_text": f"{record} {name} {born}", "adult_from": date(2020, 1, 1)}
        return {"pk": number, "record_number": record.upper(), "name": name.title(), "birth_date": born, **folded}

    patients, version = list(map(patient, numbers)), registry.active()
    photos = [4 * number + index for number in numbers for index in range(4)]
    create(Patient, patients)
    create(
        SearchTerm,
        ({"patient_id": one["pk"], "term": term} for one in patients for term in search.terms(one["search_text"])),
    )
    create(
        Consent, ({"patient_id": pk, "purpose": use, "given": True} for pk in numbers for use in ("rating", "training"))
    )
    visits = (
        {
            "pk": 2 * pk + after,
            "patient_id": pk,
            "date": date(2024, 1 + after, 1),
            "stage": stage,
            "procedure": "Genioplasty",
        }
        for pk in numbers
        for after, stage in enumerate(("before", "after"))
    )
    create(Visit, visits)
    create(Photo, ({"pk": pk, "visit_id": pk // 2, "sha256": str(pk)} for pk in photos))
    create(
        Face,
        ({"pk": pk, "photo_id": pk, "index": 0, "mesh": b"", "fingerprint": b"", "portrait": "x"} for pk in photos),
    )
    create(Inspection, ({"photo_id": pk, "face_id": pk} for pk in photos))
    scores = {"version": version, "low": 2, "high": 4, "distribution": [0.2] * 5, "warnings": [], "trained_on": False}
    create(Assessment, ({"face_id": pk, "score": 2 + pk % 7 / 4, **scores} for pk in photos))
    create(Job, ({"kind": "photo", "key": pk, "queue": "scoring", "status": "done"} for pk in photos))
    create(AuditEntry, ({"action": f"added photo {pk}", "patient_id": pk // 4} for pk in photos))
