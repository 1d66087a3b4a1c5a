"""A visit's six photos, on a tablet."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.http import Visitor
from tests.live import wait_for
from tests.live_site.faces import path_of

SERIES = {"profile_left": 1, "smiling": 8, "oblique_right": 4, "frontal": 3, "profile_right": 5, "oblique_left": 2}
COUNT_TAPS = """addEventListener("pointerup", () => (sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1))"""
DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([Uint8Array.fromBase64(text)], name));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop(visit, data, numbers):
    paths = [path_of(data, number) for number in numbers]
    visit.evaluate(DROP, [[path.name, base64.b64encode(path.read_bytes()).decode()] for path in paths])


def swipe(page, start, dx, dy, end="touchEnd"):
    """With a real finger's events, which the browser may take for a scroll."""
    start.scroll_into_view_if_needed()
    box, finger = start.bounding_box(), page.context.new_cdp_session(page)
    for step in range(9):
        at = {"x": box["x"] + box["width"] / 2 + dx * step / 8, "y": box["y"] + box["height"] / 2 + dy * step / 8}
        finger.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [at]})
    finger.send("Input.dispatchTouchEvent", {"type": end, "touchPoints": []})


def from_today_to_a_consultation(page, data, look):
    page.add_init_script(COUNT_TAPS)
    page.goto("/")
    page.get_by_role("link", name="New patient").tap()
    for label, typed in {"Record number": "T-1", "Name": "Test patient", "Birth date": "1980-05-17"}.items():
        page.get_by_label(label, exact=True).fill(typed)
    page.get_by_label("Medical record").tap()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose photos").tap()
    chooser.value.set_files([path_of(data, number) for number in SERIES.values()])
    page.get_by_label("Date", exact=True).fill("1970-01-01")  # a slip, which must not cost the photos
    page.get_by_role("button", name="Save").tap()
    expect(page.locator(".errorlist")).to_contain_text("before the patient's birth")
    page.get_by_label("Date", exact=True).fill("2024-03-01")
    look(page, "new-patient")
    page.get_by_role("button", name="Save").tap()
    page.get_by_role("link", name="Consult").tap()
    expect(page.locator("[data-slide]")).to_have_count(6)
    expect(page.locator("[data-slide=profile_left]")).to_contain_text("Curve of the profile")
    assert 5 <= int(page.evaluate("sessionStorage.clicks")) <= 8


def consult_and_sketch(page, look):
    expect(page.locator("#consultation")).not_to_have_attribute("hx-get", re.compile(""))
    swipe(page, page.locator("[data-slide=frontal] .heads"), -400, 0)
    expect(page.get_by_role("link", name="Smiling")).to_have_attribute("aria-current", "true")
    expect(page.locator("[data-slide=smiling]")).to_be_in_viewport(ratio=0.999)  # a tap during a fling only stops it
    page.go_back()
    expect(page.get_by_text("Turn the screen away")).to_be_visible()
    page.get_by_role("link", name="Right profile").tap()
    expect(page.locator("[data-slide=profile_right]")).to_be_in_viewport(ratio=0.9)
    look(page, "consultation")
    page.locator("[data-slide=profile_right]").get_by_role("link", name="Sketch").tap()
    for size in ("2", "4", "6"):
        page.get_by_label("Chin").fill(size)
    expect(page.locator("#sketch")).to_have_attribute("data-shows", re.compile("chin=6&"))
    expect(page.locator("[data-measure=chin_projection] span")).to_have_count(2)
    look(page, "sketch")
    page.get_by_role("button", name="Save").tap()
    expect(page.locator(".about")).to_contain_text("Chin · Forward 6.0")
    look(page, "saved-sketch")
    page.get_by_text("Leave").tap()
    page.get_by_role("link", name="Back to the record").tap()
    page.wait_for_url("/patients/1/")


@pytest.mark.one_deployment
def test_a_new_patients_series_is_shown_sketched_on_corrected_and_compared_by_touch(site, data, open_page, look):
    doctor = Visitor(site.url).accept(site.first_admin)
    page = open_page(820, 700, touch=True, base_url=site.url)
    page.context.add_cookies([{"name": "sessionid", "value": doctor.session.cookies["sessionid"], "url": site.url}])
    from_today_to_a_consultation(page, data, look)
    consult_and_sketch(page, look)
    doctor.post("/patients/1/visits/new/", {"date": "2024-09-01", "stage": "after", "procedure": "Genioplasty"})
    page.goto("/patients/1/")
    later, earlier = page.locator("[data-visit]").all()
    for slot, number in SERIES.items():
        expect(earlier.locator(f"[data-slot={slot}] a")).to_have_attribute("title", f"010_{number:02}.jpg")
    drop(later, data, [6])
    expect(page.get_by_role("link", name="Compare")).to_be_visible()  # without a reload
    expect(later.locator(".gap")).to_have_count(5)
    for width in (390, 1280, 820):
        page.set_viewport_size({"width": width, "height": 700})
        look(page, f"series-{width}")

    earlier.locator("[data-slot=oblique_left]").tap()
    page.get_by_role("link", name="Next photo").tap()
    expect(page.locator("h1")).to_have_text("Right profile")
    page.wait_for_load_state()
    swipe(page, page.locator(".stage"), -150, 0)
    expect(page.locator("h1")).to_have_text("Left profile")
    page.get_by_text("All measurements").tap()
    row, point = page.locator("tr[data-measure=chin_projection]"), page.locator("[data-point=pogonion]")

    def chin():
        return float(re.search(r"[+-]?\d+\.\d", row.inner_text().replace("\N{MINUS SIGN}", "-"))[0])

    def corrections():
        return site.query("select subject from measuring_correction")

    start = chin()
    expect(page.locator("#marks")).to_contain_text("Nasolabial angle")
    expect(point).to_be_hidden()
    page.get_by_role("button", name="Move points").tap()
    swipe(page, point, 25, 0, "touchCancel")
    place = float(point.get_attribute("cx"))
    swipe(page, point, -30, 0)
    wait_for(lambda: chin() > start + 12, 20)
    on_screen = page.locator("#editor").bounding_box()["width"] / 1000
    assert ((place - float(point.get_attribute("cx"))) * on_screen, corrections()) == (
        pytest.approx(30, abs=1),
        [("pogonion",)],
    )
    page.get_by_role("button", name="Undo").tap()
    wait_for(lambda: chin() == start, 20)
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        look(page, f"profile-{width}")

    page.get_by_text("Set the scale").tap()
    expect(page.locator("#editor")).not_to_have_attribute("viewBox", "0 0 1000 1000")  # the whole photo
    swipe(page, page.locator("[data-point=ruler_end]"), 0, 20)
    page.get_by_label("Distance between the green points").fill("80")
    page.get_by_role("button", name="Set", exact=True).tap()
    expect(page.locator("#readings")).to_contain_text("a ruler of 80 mm")
    look(page, "ruler")

    page.goto(f"{site.url}/patients/1/")
    page.get_by_role("link", name="Compare").tap()
    page.wait_for_url(re.compile("/compare/"))
    look(page, "visits-compared")
    page.get_by_role("link", name="Compare: Left profile").tap()
    expect(page.locator(".outlines path")).to_have_count(2)
    expect(page.locator("main")).to_contain_text("A smile in one photo")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        look(page, f"profiles-compared-{width}")
