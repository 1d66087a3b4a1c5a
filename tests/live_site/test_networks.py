import json

import pytest
from playwright.sync_api import expect

from tests import factories
from tests.live import Site


@pytest.mark.one_deployment
@pytest.mark.weights
def test_the_papers_system_is_pretrained_transferred_activated_and_scores_in_the_browser(
    data, tmp_path, open_page, accept, look
):
    header, *rows = (data / "samples/panel/wide.csv").read_text().splitlines()
    for name, part in {"source": rows[:14], "clinic": rows[14:38]}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "ratings.csv").write_text("\n".join([header, *part]))
        for photo in (row.split(",")[0] for row in part):
            (tmp_path / name / photo).symlink_to(data / "data/london/neutral_front" / photo)
    site = Site(tmp_path / "home")
    system = ["--recipe=bilinear", "--filter=gaussian", "--frozen=80", "--size=64", "--epochs=1"]
    done = site.run("pretrain", "folder", "source", "--scale=1-7", *system, "--json")
    assert "bilinear" in json.loads(done.stdout)["model"]
    assert "This should take about" in done.stderr
    site.run("import_photos", "clinic", "--consent=rating,training", "--adults")
    site.run("import_ratings", "clinic/ratings.csv", "--scale=1-7")

    with site.start():
        page = accept(open_page(), site.first_admin, "admin")
        page.goto(f"{site.url}/training/retrain/")
        page.get_by_label("Recipe").select_option("bilinear")
        page.get_by_text("Options for the papers' networks").click()
        page.get_by_label("Epochs").fill("3")
        page.get_by_label("Folds").fill("2")
        look(page, "network-options")
        page.get_by_role("button", name="Retrain").click()
        expect(page.locator(".curves svg").first).to_be_visible(timeout=120_000)
        look(page, "network-training")
        expect(page.locator("#verdict")).to_be_visible(timeout=120_000)
        page.get_by_role("link", name="Card of").click()
        for text in ("Base model", "filter: gaussian", "frozen: 80", "2 folds"):
            expect(page.locator("main")).to_contain_text(text)
        look(page, "network-card")
        page.get_by_role("button", name="Activate").click()

        [(patient,)] = site.query("select min(id) from patients_patient")
        page.goto(f"{site.url}/patients/{patient}/")
        (tmp_path / "new.jpg").write_bytes(factories.saved(factories.astronaut()))
        page.get_by_label("Choose photos").set_input_files(tmp_path / "new.jpg")
        page.locator("[title='new.jpg'] .score").click()
        expect(page.locator("#heatmap")).to_be_attached()
        expect(page.locator("main")).to_contain_text("clinic-bilinear")
        assert 1 <= float(page.locator("#score").inner_text()) <= 5
        look(page, "network-result")
    assert not list((site.home / "cache/runs").iterdir())
