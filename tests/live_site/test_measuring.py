import re

import pytest
from playwright.sync_api import expect

from tests import factories
from tests.http import Visitor
from tests.live import wait_for


@pytest.mark.one_deployment
def test_a_dragged_point_changes_the_measurement_and_two_visits_compare(site, open_page, look):
    doctor = Visitor(site.url).accept(site.first_admin)
    doctor.upload(doctor.new_visit(), factories.saved(factories.astronaut()))
    doctor.post("/patients/1/visits/new/", {"date": "2024-09-01", "stage": "after", "procedure": "Genioplasty"})
    doctor.upload("/visits/2/upload/", factories.saved(factories.astronaut().rotate(4)))
    page = open_page(1180, 900)
    page.context.add_cookies(
        [{"name": name, "value": value, "url": site.url} for name, value in doctor.session.cookies.items()]
    )
    page.goto(f"{site.url}/photos/2/")
    row, point = page.locator("tr[data-measure=chin_deviation]"), page.locator("[data-point=menton]")

    def chin():
        return float(re.search(r"[+-]?\d+\.\d", row.inner_text().replace("\N{MINUS SIGN}", "-"))[0])

    expect(page.locator("#heatmap")).to_be_attached()
    expect(page.locator("#marks")).to_contain_text("Menton")
    page.get_by_text("All measurements").click()
    page.get_by_role("button", name="Move points").click()
    start, shape, drawn = (
        chin(),
        page.locator("#shape b").text_content(),
        page.locator("#heatmap").get_attribute("href"),
    )
    point.hover()
    box = point.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2 + 20, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
    wait_for(lambda: chin() > start + 6, 20)
    expect(row).to_contain_text("toward the left")
    dragged = chin()
    page.keyboard.press("Shift+ArrowRight")
    wait_for(lambda: chin() > dragged + 0.8, 20)
    expect(page.locator("#shape b")).not_to_have_text(shape)
    expect(page.locator("#heatmap")).not_to_have_attribute("href", drawn)
    look(page, "measurements")
    page.get_by_label("Zoom").press("End")
    expect(page.locator("#editor")).to_have_attribute("viewBox", re.compile(r"166\.6"))
    page.get_by_text("More corrections", exact=True).click()
    for name, sides in (("Mark as mirrored", "LR"), ("Mark as not mirrored", "RL")):
        page.get_by_role("button", name=name).click()
        expect(page.locator("#sides")).to_have_text(sides)
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator("#setup")).to_contain_text("menton (first")
    look(page, "measurements-phone")

    page.set_viewport_size({"width": 820, "height": 1100})
    page.goto(f"{site.url}/patients/1/")
    page.get_by_label("What to plot").select_option(label="Menton")
    expect(page.locator("#timeline p")).to_contain_text("Deviation of the chin")
    look(page, "timeline")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#verdict")).to_contain_text("Within noise")
    page.get_by_role("link", name="Compare: ").click()
    expect(page.locator("#score-change")).to_contain_text("Within noise")
    expect(page.locator("tr.changed").first).to_contain_text("Menton")
    page.get_by_label("Wipe").press("End")
    expect(page.locator("#wipe")).to_have_css("clip-path", re.compile(r"inset\(0px 0(%|px)"))
    page.get_by_text("Play the morph").click()
    expect(page.get_by_alt_text("turning into")).to_have_js_property("naturalWidth", 480)
    look(page, "compare")
    page.get_by_role("link", name="Cohorts").click()
    expect(page.locator("main")).to_contain_text("Genioplasty")
    expect(page.locator(".left-out")).to_contain_text("No photo at rest")  # the astronaut smiles
    look(page, "cohorts")
