"""From a study of two questions on whole series to a paper's table, in Chromium."""

import csv
import io
import re
from datetime import date

import docx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import stats

from beautyclinic.cases import services as cases
from beautyclinic.panel import rating
from beautyclinic.panel.models import Rater, Rating
from beautyclinic.patients.models import Photo
from benchmarks import warps
from scoring.landmarks.measurements import iris_scale
from scoring.pipeline import LANDMARKS, Analysis
from tests import factories
from tests.beautyclinic.clinic import operate, term
from tests.beautyclinic.raters import shown
from tests.factories import command, work

pytestmark = [pytest.mark.one_deployment, pytest.mark.slow, pytest.mark.django_db(transaction=True)]
WIDTHS = (390, 820, 1280)


@pytest.fixture
def patients(data, weights):
    """Six volunteers, whose jaws are swung in the first visit's photo. The last had another operation."""
    made = []
    for index, person in enumerate(["010", "012", "005", "006", "007", "008"]):
        made.append(patient := factories.patient(["rating", "publication"], sex="female"))
        for day, swing in ((date(2023, 2, 1), 0.7 + 0.1 * index), (date(2024, 1, 1 + 4 * index), 0)):
            visit = factories.visit(patient, date=day)
            cases.set_totals(actor=None, visit=visit, totals={"OQLQ": round(20 + 30 * swing + index**2)})
            for shot in ("03", "04", "05"):
                seen = Analysis.of_file(next((data / "data").glob(f"london*/*/{person}_{shot}.jpg")))
                pixels = seen.pixels
                if shot == "03" and swing:
                    side = (-1) ** index * swing
                    pixels = warps.changed(
                        pixels, seen[LANDMARKS], "lower face swung", iris_scale(seen[LANDMARKS]), side
                    )
                factories.photo(
                    factories.saved(Image.fromarray(pixels).resize((900, 900)), quality=90 + bool(swing)), visit
                )
    Photo.objects.update(smiling=False)
    work()
    return made


def test_an_admin_runs_the_study_and_a_doctor_downloads_the_tables(
    patients, page_of, open_page, accept, look, tmp_path
):
    def at_each_width(page, name):
        for width in WIDTHS:
            page.set_viewport_size({"width": width, "height": 850})
            look(page, f"{name}-{width}")

    doctor = page_of(factories.user("doctor", is_doctor=True))
    record_a_case(doctor, patients[0], at_each_width)
    for patient in patients[1:]:
        operate(patient, date(2023, 3, 1), "Rhinoplasty" if patient == patients[-1] else "BSSO")
    admin = page_of(factories.user("admin", is_admin=True))
    links = set_up_the_study(admin, at_each_width)
    rate_one_by_touch(accept(open_page(390, 760, touch=True), links[0]), look)
    rng = np.random.default_rng(0)
    for seat in Rater.objects.all():
        while turn := shown(seat):
            own, after = turn.photo.visit.patient_id % 3, turn.photo.visit.stage == "after"
            values = {
                "attractiveness": 1 + own + after * rng.integers(1, 3),
                "symmetry": 2 + 3 * after + rng.integers(3),
            }
            assert rating.answer(rater=seat, token=turn.token, values={name: int(one) for name, one in values.items()})
    work()
    admin.get_by_role("button", name="Close study").click()
    admin.get_by_role("link", name="Agreement").click()
    admin.get_by_role("link", name="Symmetry").click()
    expect(admin.locator("main [aria-current=true]")).to_have_text("Symmetry")
    at_each_width(admin, "agreement-by-question")

    doctor.get_by_role("link", name="Cohorts").click()
    doctor.get_by_text("Procedures", exact=True).first.click()
    doctor.get_by_label("BSSO").check()
    doctor.get_by_label("Follow-up from").fill("6")
    doctor.get_by_role("combobox", name="Study").select_option(label="Jaws")
    doctor.get_by_role("button", name="Show").click()
    expect(doctor.locator("#paired")).to_have_text("5")
    expect(doctor.locator("#plots img").first).to_have_js_property("naturalWidth", 448)
    doctor.get_by_text("Other procedures: 1").click()
    expect(doctor.get_by_role("link", name=patients[-1].name)).to_be_visible()
    at_each_width(doctor, "cohort")
    with doctor.expect_download() as download:
        doctor.get_by_role("link", name="DOCX").click()
    document = docx.Document(io.BytesIO(download.value.path().read_bytes()))
    command("export_cohort", tmp_path / "cohort.csv", "--procedure", "BSSO", "--months-from", 6, "--study", "jaws")
    expected = recomputed(tmp_path)
    printed = [[cell.text for cell in row.cells] for table in document.tables[1:] for row in table.rows[1:]]
    figures = [
        re.findall(r"-?[\d.]+", " ".join(row[1:]).replace("\N{MINUS SIGN}", "-")) for row in printed if row[0] != row[1]
    ]
    assert len(figures) == len(expected) > 35
    assert np.array(figures, float) == pytest.approx(np.array(expected), abs=0.0051)
    assert np.array(figures, float)[:, 8:10] == pytest.approx(np.array(expected)[:, 8:10], abs=0.001)
    methods = " ".join(paragraph.text for paragraph in document.paragraphs)
    icc = command("agreement", "--question", "symmetry")[0]["screened"]["icc_ak"][0]
    told = ("3 raters scored 12 visits", "from 1 (lopsided) to 7", f"ICC(A,k) = {icc:.2f}", f"tested: {len(expected)}.")
    assert [words for words in (*told, "blind to name") if words not in methods] == []
    assert len(document.inline_shapes) >= 7


def record_a_case(page, patient, at_each_width):
    page.goto(f"/patients/{patient.pk}/")
    page.get_by_text("Case and consent").click()
    page.get_by_role("link", name="Add a diagnosis").click()
    page.get_by_label("Facial asymmetry").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Case and consent").click()
    page.get_by_role("link", name="Add an operation").click()
    page.get_by_label("Date").fill("2023-03-01")
    page.get_by_label("BSSO").check()
    at_each_width(page, "operation")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("main")).to_contain_text("after treatment · 10 months after surgery")
    at_each_width(page, "case")
    assert cases.diagnoses_of(patient) == [term("asymmetry")]


def set_up_the_study(page, at_each_width):
    page.goto("/studies/new/")
    page.get_by_label("Name").fill("Jaws")
    page.get_by_label("Raters see").select_option("series")
    page.get_by_label("Symmetry").check()
    at_each_width(page, "new-study")
    page.get_by_role("button", name="Choose photos").click()
    page.get_by_role("button", name="Add all 12").click()
    page.get_by_role("link", name="Symmetry").click()
    page.get_by_label("The lowest answer means").fill("lopsided")
    page.get_by_label("Scale").select_option("1-7")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Paste raters").click()
    page.get_by_label("One rater to a line").fill("Rater A, surgeon\nRater B, surgeon\nRater C, layperson")
    page.get_by_role("button", name="Add").click()
    at_each_width(page, "links")
    links = [field.input_value() for field in page.locator("main input").all()]
    page.get_by_role("link", name="Done").click()
    at_each_width(page, "study")
    return links


def rate_one_by_touch(page, look):
    page.clock.install()
    page.get_by_role("link", name="Start").tap()
    expect(page.locator("#face img")).to_have_count(3)
    looks, symmetry = (page.get_by_role("group", name=word) for word in ("attractive", "symmetrical"))
    page.clock.run_for(1000)
    looks.get_by_role("button", name="3").tap()
    page.get_by_role("button", name="Undo").tap()
    expect(page.locator(".chosen")).to_have_count(0)
    for level in "52":
        page.clock.run_for(1000)
        looks.get_by_role("button", name=level).tap()
    for size in ((390, 760), (820, 1100), (1280, 800)):
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        look(page, f"rating-series-{size[0]}")
    assert not Rating.objects.exists()
    symmetry.get_by_role("button", name="4").tap()
    expect(page.locator("#count")).to_have_text("1 of 13 saved")
    assert list(Rating.objects.order_by("question").values_list("value", flat=True)) == [2, 4]


def recomputed(folder):
    """From the export and its codebook alone."""
    rows, book = (
        list(csv.DictReader((folder / name).open(encoding="utf-8-sig")))
        for name in ("cohort.csv", "cohort.codebook.csv")
    )
    found = []
    for column in (one for one in book if one["note"]):
        before, after = (
            np.array([row[column["column"]] or "nan" for row in rows if row["pair"] == role], float)
            for role in ("before", "after")
        )
        before, after = (abs(one) if "without the sign" in column["note"] else one for one in (before, after))
        both = np.isfinite(before + after)
        if both.sum() > 1:
            before, after = before[both], after[both]
            test = stats.ttest_rel(after, before)
            spreads = [before.mean(), before.std(ddof=1), after.mean(), after.std(ddof=1)]
            change = [np.mean(after - before), *test.confidence_interval()]
            found.append([both.sum(), *spreads, *change, test.pvalue, 0, test.statistic / both.sum() ** 0.5])
    highest = 0
    for rank, row in enumerate(sorted(found, key=lambda row: row[8])):
        row[9] = highest = min(1, max(highest, row[8] * (len(found) - rank)))
    return found
