"""What earlier releases stored must open whole."""

import hashlib
import html
import json
import re
import tarfile

import pytest

from beautyclinic import files
from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.patients.models import Patient, Photo
from scoring.landmarks.measures import MEASURES
from tests import factories
from tests.homes import PASSPHRASE, STORED
from tests.http import Visitor
from tests.live import Site, wait_for

pytestmark = pytest.mark.one_deployment


def what_was_stored():
    photo = Photo.objects.get()
    assessment, measured = Assessment.objects.get(), measured_face_of(photo)
    registry.load(assessment.version)
    return {
        "found": [patient.name for patient in Patient.objects.search("ULLE")],
        "photo": hashlib.sha256(files.read(photo.original)).hexdigest() == photo.sha256,
        "score": [assessment.score, assessment.low, assessment.distribution, assessment.regions],
        "face": [assessment.face.geometry.mesh.tolist(), assessment.face.fingerprint.hex()],
        "measured": [
            measured.points["menton"],
            measured.points["pupil_r"],
            measured.setup.mm_per_pixel,
            measured.setup.mirrored,
        ],
    }


def home_of_release_0_1():
    """As that release wrote it: its tables, with plain values and plain files."""
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from scoring.landmarks.names import NAMES
    from scoring.models import bundle

    def plain(number, content):
        path = settings.MEDIA_ROOT / (name := f"originals/00/{number:032}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return name

    labels = ("accounts", "jobs", "patients", "assessments", "panel", "measuring", "retraining")
    old = MigrationExecutor(connection).migrate([(label, "0001_initial") for label in labels]).apps

    def make(label, **values):
        return old.get_model(label).objects.create(**values)

    content, packed = factories.blank(), bundle.shipped()
    patient = make(
        "patients.Patient", record_number="1", record_key="1", name="Müller", search_text="1 muller 1980-05-17"
    )
    visit = make("patients.Visit", patient=patient, date="2024-03-01")
    photo = make("patients.Photo", visit=visit, original=plain(0, content), sha256=hashlib.sha256(content).hexdigest())
    stored = {"manifest_file": plain(1, packed.manifest), "weights_file": plain(2, packed.weights)}
    version = make("assessments.ModelVersion", name=packed.name, sha256=packed.sha256, card={}, **stored)
    face = make("assessments.Face", photo=photo, index=0, mesh=bytes(24), fingerprint=b"12")
    make("assessments.Inspection", photo=photo, face=face, preview=plain(3, content))
    scores = {"score": 0.1 + 3.2, "low": 3, "high": 4, "distribution": [0.5, 0.5], "regions": {"eyes": 1}}
    make("assessments.Assessment", face=face, version=version, warnings=[], trained_on=False, **scores)
    landmarks = make("measuring.Landmarks", face=face, points=dict.fromkeys(NAMES, (1, 2)), errors={})
    by = make("accounts.User", username="doctor")
    for subject, value in {"reset": None, "menton": [3, 4], "scale": 0.25, "mirrored": True}.items():
        make("measuring.Correction", landmarks=landmarks, subject=subject, value=value, by=by)


EXPECTED = {
    "found": ["Müller"],
    "photo": True,
    "score": [0.1 + 3.2, 3, [0.5, 0.5], {"eyes": 1}],
    "face": [[[0, 0, 0]], "3132"],
    "measured": [[3, 4], [1, 2], 0.25, True],
}


def test_a_home_of_release_0_1_opens_whole_and_encrypted(tmp_path):
    site = Site(tmp_path / "home", servers=None)
    site.call(home_of_release_0_1)
    assert b'menton": ' in (site.home / "clinic.sqlite3").read_bytes()
    assert "copy the home folder" in site.run("verify", check=False).stderr
    (site.home / "files" / "notes.txt").write_text("somebody else's")
    site.run("migrate")
    assert json.loads(site.run("verify", "--json").stdout)["files"] == 4
    assert (site.home / "files" / "notes.txt").read_text() == "somebody else's"
    assert site.call(what_was_stored) == EXPECTED
    assert b'menton": ' not in (site.home / "clinic.sqlite3").read_bytes()
    assert not any(b"PNG" in path.read_bytes()[:8] for path in (site.home / "files").rglob("*") if path.is_file())


def test_a_backup_of_release_0_2_restores_whole(tmp_path):
    """stored/0.2.backup is that release's backup of the home above."""
    site = Site(tmp_path / "home", servers=None, **PASSPHRASE)
    site.run("restore", STORED / "0.2.backup")
    assert site.call(what_was_stored) == EXPECTED


# A whole home, which stored/fill_0_2.py filled. From here on the tests use only commands, URLs and the jobs' table.
AS_RELEASED = json.loads((STORED / "0.2-home.json").read_text())
SCORED_PHOTO, WAITING_PHOTO, UNSCORED_PHOTO = (f"photos/{pk}/" for pk in (AS_RELEASED["photo"], 33, 1))
# What that release showed, from what it had stored.
PAGES = {
    "doctor": {
        "/patients/?q=brien": ["A-1", "Brien 患者"],
        "/patients/23/": ["Søren O", "17 May 1980", "rating given", "1 Sep 2024, after treatment", "waiting.jpg"],
        "/photos/22/": [
            "90% interval 2.5 to 3.6",
            "The face is small in this photo",
            "this clinic's rating panel",
            "Cheeks 19%",
        ],
        "/photos/22/measurements/": ["Lip cant", "menton (Doctor"],
        "/compare/22/23/": ["From 3.07 to 3.07", "Within noise", "Both by Clinic model 2"],
    },
    "admin": {
        "/audit/": ["started training run 3", "was shown photo 22 in study 2", "corrected photo 22: menton"],
        "/audit/?page=5": ["made an API token for admin", "erased a patient", "consent withdrawn: panel rating"],
        "/status/": ["nowhere is not a folder."],
        "/erase/": ["1 patient has been erased"],
        "/models/": ["Active: Clinic model 2", "London model 1", "This clinic's own; its base: CC BY 4.0"],
        "/models/1/": [
            "the 2,513 members of the public who rated the London Set's studio portraits",
            "5 folds by person, mean of 10 shuffle(s)",
            "0.771",
        ],
        "/models/2/": [
            "clinic-fast-090514c1",
            "This clinic's screened ratings of 21 photos of 21 patients",
            "head: linear; features: all; penalty: 0.2; base weight: 0.225",
            "5 folds by patient",
        ],
        "/training/1/": [
            "Verdict: cannot tell yet",
            "which was active: better",
            "tested as it is",
            "0.74 [0.48, 0.87]",
            "Sex Not recorded 21 21",
            "Age 30 to 44 21 21",
        ],
        "/training/2/": ["11 faces corrected in this clinic", "38.79% of the pupil distance"],
        "/training/3/": ["nowhere is not a folder."],
        "/imports/1/": ["a row for each photo, a column for each rater", 'column "Mean"', "p96.jpg G 3.0"],
        "/studies/": ["Study 1 Attractiveness 3 1", "Imported ratings Attractiveness 21 6"],
        "/studies/2/": ["Rater surgeon", "rater-01 1 of 3"],
        "/studies/1/screening/": ["photo-1 3.50 0.14 6 Kept"],
        "/studies/1/agreement/": ["ICC(A,1) 0.82 [0.70, 0.91]"],
    },
    "rater": {"/rate/": ["1 of 3"]},
}


def site_at(home):
    return Site(home, servers=None, BEAUTYCLINIC_PRECISION="float32", **PASSPHRASE)


def home_of_release_0_2(folder):
    with tarfile.open(STORED / "0.2-home.tar.xz") as archive:
        archive.extractall(folder / "home", filter="data")
    site = site_at(folder / "home")
    site.query("update panel_import set created_at = datetime('now')")  # or it has expired
    return site


def signed_in(site, username):
    person = Visitor(site.url)
    person.get("/login/")
    assert person.post("/login/", {"username": username, "password": factories.PASSWORD}).history
    return person


def doctors_api(site):
    program, token = Visitor(site.url), json.loads(site.run("create_token", "doctor", "--json").stdout)["token"]
    program.session.headers["Authorization"] = f"Bearer {token}"

    def get(path):
        answer = program.get(f"/api/v1/{path}")
        assert answer.status_code == 200, path
        return answer

    return get


@pytest.fixture(scope="module", params=["upgraded", "restored from its backup"])
def opened(request, tmp_path_factory):
    """Without workers, which would write some of the old sentences anew."""
    site = home_of_release_0_2(folder := tmp_path_factory.mktemp("released"))
    site.query("update jobs_job set status = 'done' where kind = 'import'")  # a pending one hides its last preview
    if request.param != "upgraded":
        site.run("backup", "clinic.backup")
        site = site_at(folder / "restored")
        site.run("restore", "clinic.backup")
    with site.start("--no-workers"):
        yield site


def test_a_home_of_release_0_2_verifies(opened):
    verified = json.loads(opened.run("verify", "--json").stdout)
    assert (verified["ok"], verified["files"], verified["orphaned"]) == (True, 140 + 2, [])  # and the new model


def test_its_pages_say_what_they_said(opened):
    missing = []
    for username, pages in PAGES.items():
        person = signed_in(opened, username)
        for path, sentences in pages.items():
            page = person.get(path)
            assert (page.status_code, page.history) == (200, []), path
            text = " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.text)).split())
            missing += [(path, sentence) for sentence in sentences if sentence not in text]
            for picture in re.findall(r'<img[^>]* src="(/[^"]+)"', page.text):
                assert person.get(html.unescape(picture)).headers["Content-Type"].startswith("image/"), picture
    assert not missing


def assert_scored_as_released(result, within):
    assert result["model"] == AS_RELEASED["model"]
    for key in ("score", "interval"):
        assert result[key] == pytest.approx(AS_RELEASED[key], abs=within)


def test_its_score_and_measurements_are_kept(opened):
    get = doctors_api(opened)
    assert_scored_as_released(get(SCORED_PHOTO).json()["assessment"], within=0)
    measured = {one["name"]: one["value"] for one in get(f"{SCORED_PHOTO}measurements/").json()["measurements"]}
    kept = {name: value for name, value in AS_RELEASED["measurements"].items() if not MEASURES[name].per_degree_of_turn}
    assert {name: measured[name] for name in kept} == pytest.approx(kept)  # the rest now allow for head turn


@pytest.mark.weights
def test_its_model_gives_the_same_score_and_its_pending_jobs_of_every_kind_run_to_the_end(tmp_path):
    site, pending = home_of_release_0_2(tmp_path), "select kind from jobs_job where status in ('queued', 'running')"
    kinds = {"photo", "heatmap", "landmarks", "rescore", "screening", "import", "training"}
    assert {kind for (kind,) in site.query(pending)} == kinds
    site.run("migrate")
    site.query("update assessments_inspection set seen_view = 'frontal' where photo_id <= 21")  # made-up faces
    with site.start():
        get = doctors_api(site)
        (tmp_path / "original.jpg").write_bytes(get(f"{SCORED_PHOTO}original/").content)
        assert_scored_as_released(json.loads(site.run("score", "original.jpg", "--json").stdout), within=1e-3)
        wait_for(lambda: not site.query(pending), 300, 0.5)
        assert site.query("select id, status from jobs_job where status != 'done'") == [(60, "failed")]  # as it was
        waited, rescored = (get(photo).json()["assessment"] for photo in (WAITING_PHOTO, UNSCORED_PHOTO))
        assert waited["model"] == rescored["model"] == AS_RELEASED["model"]
        assert get(f"assessments/{waited['id']}/heatmap/").content.startswith(b"\x89PNG")
        assert get(f"{WAITING_PHOTO}measurements/").json()["landmarks"]
        assert "p96.jpg" in signed_in(site, "admin").get("/imports/1/").text
