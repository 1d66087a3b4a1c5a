"""What is timed. Later parts use what the earlier ones have stored."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.series import series_in
from benchmarks.sweep import inputs
from benchmarks.sweep.clinic import PASSPHRASE, Clinic
from scoring.faces.views import View
from tests.live import Site
from training.series import london

ANALYSIS = ("photo", "landmarks")
CONSENTS = ["rating", "training", "publication"]
_numbers = count()


def uploads(clinic: Clinic) -> None:
    address = clinic.person.new_visit("Uploads")

    def by_page(contents: Iterable[bytes]) -> None:
        for content in map(_as_new, contents):
            clinic.person.upload(address, content)
        clinic.settle(*ANALYSIS)

    def by_api(contents: Iterable[bytes]) -> None:
        for content in map(_as_new, contents):
            clinic.api("photos/", data={"visit": address.split("/")[2]}, files={"file": ("a.jpg", content)})
        clinic.settle(*ANALYSIS)

    def time(feature: str, size: str, command: str, paths: list[Path]) -> None:
        contents = [path.read_bytes() for path in paths]
        page, api = (partial(way, contents) for way in (by_page, by_api))
        clinic.time(
            feature,
            size,
            3 if len(paths) == 1 else 1,
            page=page,
            api=api,
            command=partial(clinic.command, command, *paths),
        )

    (large := clinic.folder / "large.jpg").write_bytes(inputs.large_photo(clinic.size))
    time("Upload to score", "12 megapixels", "score", [large])
    shots = [one for one in london.shots_in(*_london(clinic)) if not one.smiling]
    for name, view, command in (
        ("Frontal", View.FRONTAL, "score"),
        ("Oblique", View.OBLIQUE_LEFT, "views"),
        ("Profile", View.PROFILE_LEFT, "measure"),
    ):
        time(
            f"{name} analysis", "1 photo", command, [next(one.path for one in shots if one.view == view)] * clinic.size
        )


def imports(clinic: Clinic) -> None:
    archives, sheet = inputs.archives_and_ratings(clinic.folder, clinic.data / "SCUT-FBP5500", 20 * clinic.size)

    def by_page(kind: str, data: dict[str, object], **files: Path) -> None:
        sent = {field: (path.name, path.read_bytes()) for field, path in files.items()}
        preview = clinic.send(f"/imports/{kind}/", data, files=sent)
        clinic.settle("import")
        clinic.page(preview)
        clinic.send(preview)
        clinic.settle("import")

    (zipped, manifest), (other, its_manifest) = archives
    clinic.time(
        "Importing photos",
        "40 photos",
        1,
        page=partial(by_page, "photos", {"consent": CONSENTS}, photos=zipped, manifest=manifest),
        command=partial(
            clinic.command, "import_photos", other, "--manifest", its_manifest, "--consent", ",".join(CONSENTS)
        ),
    )
    clinic.time(
        "Importing ratings",
        "80 photos, 15 raters",
        1,
        page=partial(by_page, "ratings", {"scale": "1-5", "study": "By page"}, file=sheet),
        command=partial(clinic.command, "import_ratings", sheet, "--scale", "1-5", "--study", "By command"),
    )
    assert len(clinic.column("select id from panel_rating")) == 2 * 80 * clinic.size * inputs.RATERS


def heatmaps(clinic: Clinic) -> None:
    undrawn = iter(clinic.api("assessments/?limit=200")["results"])  # an import's are drawn when they are opened

    def drawn(ask: Callable[[dict[str, object]], object]) -> None:
        for _ in range(clinic.size):
            ask(next(undrawn))
            assert clinic.column("select 1 from jobs_job where kind = 'heatmap' and status in ('queued', 'running')")
            clinic.settle()

    photos = sorted((clinic.data / "london/neutral_front").glob("*.jpg"))[: clinic.size]
    clinic.time(
        "Heatmap",
        "1 photo",
        1,
        page=partial(drawn, lambda one: clinic.person.get(f"/photos/{one['photo']}/")),
        api=partial(drawn, lambda one: clinic.api(f"assessments/{one['id']}/heatmap/")),
        command=partial(clinic.command, "score", *photos, "--heatmaps", clinic.folder / "heatmaps"),
    )


def studies(clinic: Clinic) -> None:
    def trained(start: Callable[[], object]) -> None:
        start()
        clinic.settle("training")

    size = "80 photos, 15 raters"
    page, command = clinic.page, clinic.command
    clinic.time(
        "Screening and agreement",
        size,
        page=partial(page, "/studies/1/agreement/"),
        command=partial(command, "agreement"),
    )
    clinic.time("A study's export", size, page=partial(page, "/studies/1/export/xlsx/"))
    clinic.time(
        "Retraining",
        "80 photos",
        1,
        page=partial(trained, partial(clinic.send, "/training/retrain/", {"recipe": "fast"})),
        api=partial(trained, partial(clinic.api, "runs/", json={"recipe": "fast"})),
        command=partial(command, "retrain"),
    )


def cohorts(clinic: Clinic) -> None:
    clinic.time("A cohort, with its results", "40 patients", page=partial(clinic.page, "/cohorts/"))
    clinic.time("Its tables, DOCX", "40 patients", 1, page=partial(clinic.page, "/cohorts/export/docx/"))
    clinic.time(
        "Its data, XLSX",
        "40 patients",
        page=partial(clinic.page, "/cohorts/export/xlsx/"),
        command=lambda: clinic.command("export_cohort", _new_file(clinic, "xlsx")),
    )


def one_patient(clinic: Clinic) -> None:
    details = {"record_number": "Seen", "name": "Test patient", "birth_date": "1980-05-17", "consent": CONSENTS}
    patient, visit = clinic.api("patients/", json=details)["id"], 0
    for number, paths in enumerate(series_in(_london(clinic), 2 * clinic.size)):
        seen = {"patient": patient, "date": f"{2000 + number}-03-01", "stage": "after" if number else "before"}
        visit = clinic.api("visits/", json=seen)["id"]
        for path in paths:
            clinic.api("photos/", data={"visit": visit}, files={"file": (path.name, _as_new(path.read_bytes()))})
    clinic.settle()
    [photo] = clinic.column(f"select min(id) from patients_photo where visit_id = {visit} and view = 'frontal'")
    home, size = f"/patients/{patient}", "2 visits of 6 photos"
    for feature, page, api in (
        ("A patient's record", f"{home}/", f"photos/?patient={patient}"),
        ("Consultation", f"{home}/consult/?paired", ""),
        ("Comparison", f"{home}/compare/", ""),
        ("A visit's report", f"/visits/{visit}/report/", ""),
        ("Handout", f"{home}/compare/handout/", ""),
        ("Slides", f"{home}/compare/plate/?kind=pptx&view=frontal&view=profile_left", ""),
        ("FHIR", f"/visits/{visit}/fhir/", f"visits/{visit}/fhir/"),
    ):
        clinic.time(
            feature, size, 3, page=partial(clinic.page, page), **({"api": partial(clinic.api, api)} if api else {})
        )
    clinic.time(
        "Sketch",
        size,
        page=partial(clinic.page, f"/photos/{photo}/sketch/drawn/?chin=4"),
        api=partial(clinic.api, "sketches/", json={"photo": photo, "moves": {"chin": 4}}),
    )
    clinic.time(
        "A patient's export",
        size,
        page=partial(clinic.page, f"{home}/export/"),
        api=partial(clinic.api, f"patients/{patient}/export/"),
        command=lambda: clinic.command("export_patient", "Seen", _new_file(clinic, "zip")),
    )


def backups(clinic: Clinic) -> None:
    file, empty = _new_file(clinic, "backup"), Site(clinic.folder / "restored", **PASSPHRASE)
    clinic.time("Backup", "All of the above", 1, command=partial(clinic.command, "backup", file))
    clinic.time("Verify", "All of the above", 1, command=partial(clinic.command, "verify"))
    clinic.time("Restore", "All of the above", 1, command=partial(empty.run, "restore", file))


def _london(clinic: Clinic) -> list[Path]:
    return [clinic.data / "london", clinic.data / "london-views"]


def _as_new(content: bytes) -> bytes:
    """Trailing bytes make it another file."""
    return content + str(next(_numbers)).encode()


def _new_file(clinic: Clinic, ending: str) -> Path:
    return clinic.folder / f"{next(_numbers)}.{ending}"


PARTS = (uploads, imports, heatmaps, studies, cohorts, one_patient, backups)
