import csv
import html
import io
import random
import re
import zipfile
from datetime import date, timedelta

import docx
import numpy as np
import openpyxl
import pytest
from django.core.management import CommandError
from PIL import Image

from beautyclinic.accounts.models import AuditEntry
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, Inspection
from beautyclinic.cases import services as cases
from beautyclinic.cohorts.criteria import Criteria, procedures_in_use
from beautyclinic.cohorts.paper import Paper
from beautyclinic.cohorts.selection import Reason, select
from beautyclinic.panel.models import Study
from beautyclinic.patients.models import Patient
from tests import factories
from tests.beautyclinic.clinic import import_sheet, inspected_photo, operate, side_photo, study_with, term
from tests.factories import command, work

pytestmark = pytest.mark.django_db
OPERATED = date(2023, 3, 1)


def seen(patient, *day, score=None, trained_on=False, **details):
    photo = inspected_photo(at=factories.visit(patient, date=date(*day), **details))
    if score:
        figures = {"score": score, "low": 1, "high": 5, "distribution": [], "warnings": [], "trained_on": trained_on}
        Assessment.objects.create(face=photo.faces.get(), version=registry.active(), **figures)
    return photo


def treated(*procedures, scores=(None, None), trained_on=False, **details):
    """Their photos before, and a year after."""
    operate(patient := factories.patient(**details), OPERATED, *procedures)
    days = ((2023, 2, 1), (2024, 3, 1))
    return [seen(patient, *day, score=score, trained_on=trained_on) for day, score in zip(days, scores, strict=True)]


def pairs(**criteria):
    return [[visit.pk for visit in one.pair] for one in select(Criteria(**criteria)).paired]


def visits(*photos):
    return [photo.visit_id for photo in photos]


def keys(*names):
    return [one.key for one in procedures_in_use() if any(name in one.name for name in names)]


def changes(**criteria):
    return {
        one.outcome.key: (one.test.count, round(one.test.difference.value, 3))
        for one in Paper(select(Criteria(**criteria)), True).results
    }


def test_each_pair_is_around_its_own_operation_and_a_patient_counts_once():
    before, between = treated("BSSO")
    operate(patient := before.visit.patient, date(2024, 6, 1), "Rhinoplasty")
    soon, last = seen(patient, 2023, 6, 1), seen(patient, 2025, 1, 1)
    assert pairs(procedures=keys("BSSO")) == pairs() == [visits(before, between)]
    assert pairs(procedures=keys("Rhino")) == [visits(between, last)]
    assert pairs(months_from=3, months_to=3) == [visits(before, soon)]
    assert pairs(procedures=keys("BSSO"), months_from=12, months_to=12) == [visits(before, between)]


def test_dated_operations_and_free_text_in_any_order_make_one_cohort():
    expected = [visits(*treated("Le Fort I", "BSSO"))]
    for text in ("Le Fort I + BSSO", "BSSO + Le Fort I"):
        patient = factories.patient()
        expected.append(visits(seen(patient, 2020, 1, 1), seen(patient, 2021, 1, 1, stage="after", procedure=text)))
    more = visits(*treated("Le Fort I", "BSSO", "Genioplasty"))
    assert pairs(procedures=keys("Le Fort", "BSSO")) == [*expected, more]
    assert pairs(procedures=keys("Le Fort", "BSSO"), only=True) == expected


def test_everybody_who_is_left_out_is_listed_with_the_cause(as_doctor):
    def person(name, *procedures, diagnosis="class III", **details):
        photos = treated(*procedures, name=name, **{"sex": "female"} | details)
        cases.set_diagnoses(actor=None, patient=photos[0].visit.patient, diagnoses=[term(diagnosis).pk])
        return photos

    person("In", "BSSO"), person("Man", "BSSO", sex="male"), person("Nose", "Rhinoplasty")
    person("Young", "BSSO", birth_date=date(2004, 1, 1)), person("Hump", "BSSO", diagnosis="hump")
    person("Ageless", "BSSO", birth_date=None, vouched_adult=True)
    Inspection.objects.filter(photo=person("Smiler", "BSSO")[1]).update(smile=6)
    late = person("Late", "BSSO")[1].visit
    type(late).objects.filter(pk=late.pk).update(date=date(2025, 3, 2))
    query = {
        "diagnoses": term("class III").pk,
        "procedures": keys("BSSO"),
        "sex": "female",
        "age_from": 30,
        "months_to": 24,
    }
    page = as_doctor.get("/cohorts/", query).context
    assert {own[0].patient.name: reason for reason, _, own in page["left_out"]} == {
        "Man": Reason.SEX,
        "Nose": Reason.PROCEDURE,
        "Young": Reason.AGE,
        "Hump": Reason.DIAGNOSIS,
        "Ageless": Reason.AGE_UNKNOWN,
        "Smiler": Reason.NOTHING_AFTER,
        "Late": Reason.OUTSIDE_WINDOW,
    }
    assert "Of 4 eligible patients, 1 were analysed" in as_doctor.get("/cohorts/results/", query).text
    assert "less than where the range starts" in as_doctor.get("/cohorts/", {"age_from": 30, "age_to": 20}).text


def rate(photos, values, scale="1-5", **options):
    lines = (f"{photo.file_name},{value},{value},{value}" for photo, value in zip(photos, values, strict=True))
    import_sheet("\n".join(["photo,A,B,C", *lines]), scale, **options)
    work()


def test_studies_and_questions_stay_apart_on_their_own_scales_and_smiles_and_retakes_stay_out():
    retake = seen(None, 2023, 1, 1)
    photos = [*treated(), *treated()]
    smile = inspected_photo(at=photos[1].visit)
    Inspection.objects.filter(photo=smile).update(smile=6)
    rate([*photos, smile, retake], [2, 3, 4, 6, 1, 1], "1-7", study="First")
    before = changes()
    rate(photos, [1, 5, 1, 4], study="Second", question="symmetry")
    first, second = Study.objects.order_by("pk")
    assert before == {f"panel_attractiveness_frontal_study{first.pk}": (2, 1.5)} == changes(study=first)
    assert changes() == before | {f"panel_symmetry_frontal_study{second.pk}": (2, 3.5)}


def test_a_studys_own_page_gives_the_change_of_its_cohort(as_admin):
    lines = ["photo,A,B,C"]
    for gain in (1, 3):
        before, between = treated("BSSO")
        operate(patient := before.visit.patient, date(2024, 6, 1), "Rhinoplasty")
        rated = {before: 2, between: 2 + gain, seen(patient, 2025, 1, 1): 7}
        lines += [f"{photo.file_name},{value},{value},{value}" for photo, value in rated.items()]
    import_sheet("\n".join(lines), "1-7")
    work()
    assert list(changes().values()) == [(2, 2)]
    assert as_admin.get(f"/studies/{Study.objects.get().pk}/agreement/").context["change"].value == pytest.approx(2)


def test_a_questionnaire_counts_from_a_visit_without_photos_within_the_window(tmp_path):
    for total in (30, 50):
        before, _ = treated("BSSO")
        cases.set_totals(actor=None, visit=before.visit, totals={"OQLQ": 60})
        cases.set_totals(
            actor=None, visit=factories.visit(before.visit.patient, date=date(2023, 9, 1)), totals={"OQLQ": total}
        )
    [(key, change)] = changes().items()
    assert (change, changes(months_from=9)) == ((2, -20), {})
    command("export_cohort", tmp_path / "all.csv")
    rows = list(csv.DictReader((tmp_path / "all.csv").open(encoding="utf-8-sig")))[:3]
    assert [(row["pair"], row[f"pair_{key}"]) for row in rows] == [("before", "before"), ("", "after"), ("after", "")]


def test_a_model_is_not_asked_about_patients_that_it_was_fitted_on(as_doctor):
    treated(scores=(2, 2.5)), treated(scores=(3, 3.3)), treated(scores=(1, 5), trained_on=True)
    assert changes() == {"model_attractiveness_frontal": (2, 0.4)}
    assert "have no score from it: 1" in as_doctor.get("/cohorts/results/").text


def test_a_patients_profiles_are_compared_from_one_side():
    for _ in range(2):
        before, after = (photo.visit for photo in treated())
        side_photo(before, "profile_right", chin=30)
        side_photo(before, "profile_left"), side_photo(after, "profile_left")
    assert changes()["facial_convexity"] == (2, 0)


def test_a_doctor_who_has_yet_to_rate_gets_no_rating_score_or_download(admin, doctor, as_doctor):
    photos = [*treated(scores=(2, 3)), *treated(scores=(2, 4))]
    rate(photos, [2, 3, 2, 4])
    assert len(as_doctor.get("/cohorts/results/").context["paper"].results) == 2
    study_with(admin, photos[:1], doctor)
    page = as_doctor.get("/cohorts/results/")
    assert (page.context["paper"].results, "ICC" in page.text) == ([], False)
    assert {as_doctor.get(f"/cohorts/export/{kind}/").status_code for kind in ("docx", "figures", "csv", "xlsx")} == {
        403
    }


def test_downloads_name_nobody_keep_text_as_text_and_are_audited(as_doctor, tmp_path):
    nasty = "=cmd|\x0b$\\frac$ 滿意度"
    for totals in ((40, 70), (50, 65), (45, 80)):
        for photo, total in zip(treated(name="Secret", group="=1+1"), totals, strict=True):
            cases.set_totals(actor=None, visit=photo.visit, totals={nasty: total})
    factories.visit(factories.patient(name="Secret"))
    got = {kind: as_doctor.get(f"/cohorts/export/{kind}/").getvalue() for kind in ("docx", "figures", "csv", "xlsx")}
    assert AuditEntry.objects.filter(action__contains="exported_cohorts").count() == 2 * 3 + 2 * 4
    rows = list(csv.DictReader(io.StringIO(got["csv"].decode("utf-8-sig"))))
    assert [row["pair"] for row in rows] == ["before", "after"] * 3 + [""]
    assert (rows[0]["group"], rows[1]["months_from_operation"]) == ("'=1+1", "12.0246")
    data, codebook = openpyxl.load_workbook(io.BytesIO(got["xlsx"]))
    assert [cell.value for cell in data[1]] == [cell.value for cell in codebook["A"]][1:] == list(rows[0])
    document = docx.Document(io.BytesIO(got["docx"]))
    assert [cell.text for cell in document.tables[1].rows[2].cells][1:4] == ["3", "45.00 (5.00)", "71.67 (7.64)"]
    figures = zipfile.ZipFile(io.BytesIO(got["figures"]))
    [tiff] = [Image.open(figures.open(name)) for name in figures.namelist() if name.endswith(".tiff")]
    assert (tiff.info["dpi"], np.std(tiff) > 0, len(figures.namelist())) == ((300, 300), True, 4)
    assert not any(
        word in text for text in (got["csv"].decode(), document.element.xml) for word in ("Secret", "T-", "2023-")
    )
    [report] = command("export_cohort", tmp_path / "all.csv")
    assert (report["rows"], (tmp_path / "all.csv").read_bytes()) == (7, got["csv"])
    assert (
        command("export_cohort", tmp_path / "some.XLSX", "--procedure", "genioplasty", "--age-from", 18)[0]["rows"] == 6
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.txt"], "ends in .csv or .xlsx"),
        (["a.csv", "--procedure", "Facelift"], "No record has Facelift. There are: Genioplasty"),
        (["a.csv", "--diagnosis", "Gout"], "No record has Gout"),
        (["a.csv", "--age-from", "old"], "--age-from: Enter a whole number"),
        (["a.csv", "--study", "None"], "no such study"),
        (["nowhere/a.csv"], "cannot be written"),
    ],
)
def test_the_command_names_what_is_wrong(tmp_path, arguments, cause):
    treated()
    with pytest.raises(CommandError, match=cause):
        command("export_cohort", tmp_path / arguments[0], *arguments[1:])


def test_the_shortlist_never_loses_anybody_who_is_wanted():
    rng, names = random.Random(0), ["BSSO", "Genioplasty", "Rhinoplasty"]

    def day():
        return date(2020, 2, 28) + timedelta(rng.choice([0, 1, 2, 365, 366, 367, 900]))

    for _ in range(50):
        born = rng.choice([None, date(1990, 2, 28), date(1990, 3, 1), date(1992, 2, 29), date(2000, 1, 1)])
        patient = factories.patient(birth_date=born, sex=rng.choice(["", "female", "male"]))
        for operated in {day() for _ in range(rng.choice([0, 0, 1, 2]))}:
            operate(patient, operated, *rng.sample(names, rng.randint(1, 2)))
        for _ in range(rng.randint(0, 3)):
            text = rng.choice(["", "BSSO + genioplasty", "Ear pinning", *names])
            factories.visit(patient, date=day(), stage=rng.choice(["before", "after"]), procedure=text)
        cases.set_diagnoses(actor=None, patient=patient, diagnoses=[term(rng.choice(["hump", "class III"])).pk])
    everybody, used, spared = list(Patient.objects.values_list("pk", flat=True)), keys(*names, "Ear"), 0
    for _ in range(120):
        choices = {
            "diagnoses": [term("hump").pk],
            "procedures": rng.sample(used, rng.randint(1, 2)),
            "sex": "female",
            "months_from": 6,
            **{f"operated_{end}": day() for end in ("from", "to")},
            **{f"age_{end}": rng.choice([20, 28, 29, 30, 31]) for end in ("from", "to")},
        }
        criteria = Criteria(**dict(rng.sample(list(choices.items()), rng.randint(0, 3))))
        short, whole = select(criteria), select(criteria, everybody)
        assert short.wanted == whole.wanted, criteria
        spared += len(whole.everybody) - len(short.everybody)
    assert spared > 120 * 15


def test_a_large_clinic_pairs_those_who_may_fit_and_too_many_only_when_asked(as_doctor, monkeypatch):
    monkeypatch.setattr("beautyclinic.web.cohorts.MOST_PATIENTS", 2)
    treated("BSSO"), treated("BSSO", "Genioplasty"), treated("Rhinoplasty")
    narrow = as_doctor.get("/cohorts/", {"procedures": keys("BSSO"), "only": True})
    assert (narrow.context["count"], narrow.context["everybody"], narrow.context["left_out"]) == (1, 3, [])
    assert "Outside the filters: 2" in narrow.text
    for query, onward in (("", "href"), ("?age_from=30", "hx-get")):
        wide = as_doctor.get(f"/cohorts/{query}")
        assert "count" not in wide.context
        address = html.unescape(re.search(rf'{onward}="(\?[^"#]*all=1)', wide.text)[1])
        assert as_doctor.get(f"/cohorts/{address}").context["count"] == 3
