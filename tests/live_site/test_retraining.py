import pytest
from playwright.sync_api import expect

from tests.beautyclinic import clinic
from tests.live import Site, wait_for


@pytest.mark.weights
@pytest.mark.one_deployment
def test_from_imported_ratings_through_retraining_to_a_changed_score_and_back(data, tmp_path, open_page, accept, look):
    header, *rows = (data / "samples/panel/wide.csv").read_text().splitlines()
    (tmp_path / "ratings.csv").write_text("\n".join([header, *rows[:30]]))
    photos = [data / "data/london/neutral_front" / row.split(",")[0] for row in rows[:30]]
    with Site(tmp_path / "home").start() as site:
        page = accept(open_page(), site.first_admin, "admin")

        def click(role, name):
            page.get_by_role(role, name=name).first.click()

        def confirm(picture):
            click("button", "Preview")
            expect(page.locator("h1")).to_have_text("Preview")
            look(page, picture)
            click("button", "Import")
            click("link", "Done")

        def shown_score():
            page.goto(f"{site.url}/photos/{first}/")
            return page.locator("#result").text_content()

        click("link", "Studies")
        click("link", "Import photos")
        page.get_by_label("A ZIP, or photos").set_input_files(photos)
        for label in ("Panel rating", "Model training", "are adults"):
            page.get_by_label(label).check()
        look(page, "import-form")
        confirm("import-photos")
        [(first,)] = site.query("select min(id) from patients_photo")
        click("link", "Import ratings")
        page.get_by_label("Sheet").set_input_files(tmp_path / "ratings.csv")
        page.get_by_label("Scale").select_option("1-7")
        confirm("import-ratings")
        wait_for(lambda: not site.query("select id from jobs_job where status != 'done'"))
        click("link", "Imported ratings")
        for tab in ("Screening", "Agreement"):
            click("link", tab)
            look(page, tab.lower())
        expect(page.locator("main")).to_contain_text("Not held out")
        assert "London model 1" in shown_score()

        click("link", "Models")
        trainer = site.child("training")
        page.get_by_role("button", name="Retrain").click()
        wait_for(
            lambda: site.query("select id from jobs_job where kind = 'training' and status = 'running'"), pause=0.002
        )
        trainer.kill()
        look(page, "run-progress")
        expect(page.locator("#verdict")).to_be_visible()
        expect(page.locator("main")).to_contain_text("There is no comparison with London model 1")
        look(page, "run")
        click("button", "Activate")
        look(page, "models")
        wait_for(lambda: site.query("select count(*) from assessments_assessment") == [(60,)])
        old, new = site.call(clinic.stored_scores, first)
        assert abs(new - old) > 0.01
        assert "from this clinic's rating panel" in shown_score()
        expect(page.locator("#score")).to_have_text(f"{new:.1f}")
        expect(page.locator("#heatmap")).to_be_attached()
        look(page, "result-panel")

        click("link", "Models")
        click("button", "Roll back")
        click("link", "London model 1")
        look(page, "model-card")
        assert "London model 1" in shown_score()
        expect(page.locator("#score")).to_have_text(f"{old:.1f}")
