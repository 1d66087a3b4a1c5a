from playwright.sync_api import expect

from tests import factories
from tests.beautyclinic import clinic


def test_from_the_first_admin_link_to_a_score_and_its_heatmap(site, open_page, accept, look, tmp_path):
    page = accept(open_page(), site.first_admin, "surgeon")
    page.get_by_role("link", name="New patient").click()
    page.get_by_label("Record number").fill("A-17")
    page.get_by_label("Name", exact=True).fill("Test <b>patient</b>")
    page.get_by_label("Birth date", exact=True).fill("1970-02-03")
    page.get_by_label("Medical record").check()
    look(page, "patient-form")
    page.get_by_label("Procedure").fill("Genioplasty")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("h1")).to_have_text("Test <b>patient</b>")

    portrait = factories.saved(factories.astronaut())
    uploads = {
        "one.jpg": portrait,
        "two.jpg": factories.saved(factories.both_portraits()),
        "copy.jpg": portrait,
        "note.jpg": b"text",
    }
    for name, content in uploads.items():
        (tmp_path / name).write_bytes(content)
    page.evaluate("window.neverReloaded = true")
    page.get_by_label("Choose photos").set_input_files([tmp_path / name for name in uploads])
    cards = page.locator(".card")
    expect(cards.locator(".score")).to_be_visible()
    for words in ("several faces", "already stored", "not a JPEG"):
        expect(cards.filter(has_text=words)).to_have_count(1)
    assert page.evaluate("window.neverReloaded")
    look(page, "patient")

    cards.locator(".score").click()
    heatmap = page.locator("#heatmap")
    expect(heatmap).to_be_attached()
    expect(heatmap).to_be_hidden()
    page.get_by_role("checkbox", name="Heatmap").check()
    expect(heatmap).to_be_visible()
    [stored] = site.call(clinic.stored_scores, 1)
    expect(page.locator("#score")).to_have_text(f"{stored:.1f}")
    expect(page.locator("main")).to_contain_text("other raters than this clinic's")
    look(page, "result")
    page.get_by_label("Opacity").press("Home")
    expect(heatmap).to_have_css("opacity", "0")
    page.set_viewport_size({"width": 390, "height": 800})
    look(page, "result-phone")

    page.set_viewport_size({"width": 820, "height": 1100})
    page.goto(f"{site.url}/photos/2/")
    look(page, "pick-face")
    page.get_by_role("button", name="Face 1").click()
    expect(page.locator("#score")).to_be_visible()
    assert abs(float(page.locator("#score").inner_text()) - stored) < 0.2

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("row").filter(has_text="viewed photo 1")).to_contain_text("A-17")
    look(page, "audit")
    assert "patient" not in site.log.read_text().lower()
