import io
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from PIL import Image

from beautyclinic.assessments.models import Inspection
from beautyclinic.cases import follow_ups
from beautyclinic.patients.models import Patient, Visit
from beautyclinic.patients.services import set_consent
from tests import factories
from tests.beautyclinic.clinic import inspected_photo, operate, side_photo
from tests.forms import OpenForm

NEW = {"record_number": "N-1", "name": "New patient", "birth_date": "1990-01-02", "consent": ["record"]}


def ago(days):
    return timezone.localdate() - timedelta(days)


def listed(page, section):
    found = re.search(rf'id="{section}".*?</details>', page.text, re.DOTALL)
    return re.findall(r'">([^<]+)</a><small>', found[0]) if found else []


def whole_visit(name, day, **details):
    visit = factories.visit(factories.patient(name=name, **{"consent": ["record"]} | details), date=day)
    photos = [inspected_photo(at=visit, smiling=smiling) for smiling in (False, True)]
    return photos + [
        side_photo(visit, f"{kind}_{side}") for kind in ("oblique", "profile") for side in ("left", "right")
    ]


def test_today_lists_its_visits_and_each_thing_that_needs_attention_until_it_is_done(as_doctor):
    whole_visit("Complete", ago(0))
    gap = whole_visit("Gap", ago(2))[-1]
    spoilt = whole_visit("Spoilt", ago(1))[2]
    unasked = whole_visit("Unasked", ago(7), consent=[])[0].visit.patient
    inspected_photo(at=factories.visit(factories.patient(name="Long ago"), date=ago(8)))
    due = operate(factories.patient(name="Due", consent=["record"]), ago(35)).patient
    gap.delete()
    Inspection.objects.filter(photo=spoilt).update(warnings=["other_view"])
    page = as_doctor.get("/", follow=True)
    assert [one.visit.patient.name for one in page.context["visits"]] == ["Complete"]
    sections = {"missing": ["Gap"], "retakes": ["Spoilt"], "unconsented": ["Unasked"], "due": ["Due"]}
    assert {section: listed(page, section) for section in sections} == sections
    assert as_doctor.get("/today/", {"seen": page.context["seen"]}).status_code == 204

    side_photo(gap.visit, gap.view)
    side_photo(spoilt.visit, spoilt.view)
    set_consent(actor=None, patient=unasked, purposes=["record"])
    factories.visit(due, date=ago(1))
    assert "Nothing is waiting" in as_doctor.get("/today/", {"seen": page.context["seen"]}).text


@pytest.mark.parametrize(
    ("operated", "visited", "due"),
    [(29, None, []), (30, None, [30]), (60, 40, [30]), (61, None, []), (35, 10, []), (100, 60, [91]), (370, 30, [])],
)
def test_a_follow_up_is_due_for_a_month_unless_a_visit_came_near_it(db, operated, visited, due):
    patient = operate(factories.patient(), ago(operated)).patient
    if visited:
        factories.visit(patient, date=ago(visited))
    assert [one.days for one in follow_ups.due_on(ago(0))] == due
    operate(patient, ago(5))
    assert follow_ups.due_on(ago(0)) == []


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"visit-date": "1980-01-01"}, "before the patient&#x27;s birth"),
        ({"visit-date": "soon"}, "Enter a valid date"),
        ({"visit-date": "", "photos": ""}, "Check the visit"),
    ],
)
def test_a_new_patient_and_their_visit_are_saved_together_or_not_at_all(as_doctor, sent, cause):
    again = OpenForm(as_doctor, "/patients/new/").sent(**NEW, **sent)
    assert cause in again.page.text
    assert not Patient.objects.exists()
    reply = again.send(**{"visit-date": ago(1), "photos": ""})
    visit = Visit.objects.get(date=ago(1), patient__name="New patient")
    assert reply.json()["upload"] == f"/visits/{visit.pk}/upload/"
    assert visit.patient.consents() == {"record"}


def test_a_photographer_neither_reads_nor_loses_a_doctors_notes(db):
    client, patient = (
        factories.signed_in(factories.user("lens", is_photographer=True)),
        factories.patient(notes="Private"),
    )
    operate(patient, ago(3))
    form = OpenForm(client, f"/patients/{patient.pk}/edit/")
    assert not re.search("Private|Genioplasty", form.page.text + client.get(f"/patients/{patient.pk}/").text)
    form.send(name="Renamed", notes="Overwritten")
    assert Patient.objects.values_list("name", "notes").get() == ("Renamed", "Private")


def test_the_clinics_name_and_logo_show_before_signing_in_and_a_wrong_file_changes_nothing(as_admin):
    picture = factories.saved(Image.new("RGBA", (2000, 400), (0, 90, 90, 128)), "PNG") + b"appended"
    OpenForm(as_admin, "/clinic/").send(name="<Harbour>", file=SimpleUploadedFile("logo.png", picture))
    refused = OpenForm(as_admin, "/clinic/").send(name="Other", file=SimpleUploadedFile("logo.svg", b"<svg/>"))
    assert "A logo is a PNG" in refused.text
    assert "<title>&lt;Harbour&gt;</title>" in Client().get("/login/").text
    served = Client().get("/clinic/logo/").content
    assert (Image.open(io.BytesIO(served)).size, b"appended" in served) == ((480, 96), False)
    OpenForm(as_admin, "/clinic/").send(no_logo="on")
    assert Client().get("/clinic/logo/").status_code == 404


@pytest.mark.parametrize(
    ("path", "section"), [("/patients/new/", "Patients"), ("/audit/", "Settings"), ("/today/", "Today")]
)
def test_the_menu_marks_the_current_section(db, path, section):
    page = factories.signed_in(factories.user("both", is_admin=True, is_doctor=True)).get(path)
    assert re.findall(r'aria-current="true">.*?<span>(\w+)', page.text) == [section]
