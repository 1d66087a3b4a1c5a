"""A photographer takes a series, with a file played as the camera."""

import re

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from beautyclinic.api.urls import router
from beautyclinic.web.urls import urlpatterns
from tests.http import Visitor
from tests.live import wait_for
from tests.live_site.faces import path_of

SIDE = 720
# By the London Set's numbers. The first is out of focus.
FRAMES = {
    "blurred": 3,
    "wrong side": 2,
    "frontal": 3,
    "smiling": 8,
    "oblique_right": 4,
    "oblique_left": 2,
    "profile_right": 5,
    "profile_left": 1,
}
SHOOT = """async (frame) => {
    const [video, pen] = [document.querySelector("video"), new OffscreenCanvas(1, 1).getContext("2d")];
    const shutter = document.getElementById("shutter");
    const corner = () => (pen.drawImage(video, 4, 4, 1, 1, 0, 0, 1, 1), pen.getImageData(0, 0, 1, 1).data[1]);
    const shown = () => Math.round(corner() / 32);
    while (shutter.disabled || shown() !== frame) await new Promise((done) => setTimeout(done, 15));
    shutter.click();
}"""
KEPT = """async () => {
    const { kept } = await import("/static/js/outbox.js");
    return (await kept()).map(({ sealed }) => [...new Uint8Array(sealed, 0, 3)]);
}"""


@pytest.fixture
def browser_arguments(data, tmp_path):
    """A corner of each frame says which it is."""
    with (film := tmp_path / "camera.y4m").open("wb") as file:
        file.write(f"YUV4MPEG2 W{SIDE} H{SIDE} F3:1 Ip A1:1 C420jpeg\n".encode())
        for number, (name, view) in enumerate(FRAMES.items()):
            pixels = np.array(Image.open(path_of(data, view)).resize((SIDE, SIDE)))
            pixels = cv2.GaussianBlur(pixels, (0, 0), 7) if name == "blurred" else pixels
            pixels[:16, :16] = 32 * number
            file.write(b"FRAME\n" + cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).tobytes())
    return [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]


def shoot(page, frame, step):
    expect(page.locator(f"[data-slot={step}]")).to_have_attribute("aria-current", "step")
    page.evaluate(SHOOT, list(FRAMES).index(frame))


@pytest.mark.one_deployment
def test_a_photographer_captures_a_series_loses_nothing_offline_and_reaches_no_score(
    site, data, open_page, accept, look
):
    doctor = Visitor(site.url).accept(site.first_admin)
    doctor.upload(doctor.new_visit(), path_of(data, 3).read_bytes())
    invited = doctor.post("/people/invite/", {"name": "Lens", "username": "lens", "is_photographer": "on"})
    page = accept(
        open_page(820, 1180, touch=True, base_url=site.url), re.search(r'value="(http[^"]+)"', invited.text)[1]
    )
    wait_for(lambda: site.query("select 1 from measuring_landmarks"))
    page.get_by_role("searchbox").fill("t-1")
    page.keyboard.press("Enter")
    for name in ("Test patient", "New visit"):
        page.get_by_role("link", name=name).tap()
    page.get_by_role("button", name="Take photos").tap()
    expect(page.locator("#ghosts img:visible")).to_have_attribute("src", "/photos/1/image/preview/")

    shoot(page, "blurred", "frontal")
    expect(page.locator("#verdict")).to_contain_text("Retake it. The face is blurred")
    look(page, "capture")
    shoot(page, "frontal", "frontal")
    shoot(page, "smiling", "smiling")
    shoot(page, "wrong side", "oblique_right")
    expect(page.locator("#verdict")).to_contain_text("the other side")
    shoot(page, "oblique_right", "oblique_right")
    expect(page.locator(".steps .good")).to_have_count(3)

    page.context.set_offline(True)
    for slot in ("oblique_left", "profile_right", "profile_left"):
        shoot(page, slot, slot)
    expect(page.locator(".steps .waiting")).to_have_count(3)
    expect(page.locator("#verdict")).to_contain_text("kept on this device")
    starts = page.evaluate(KEPT)
    assert len(starts) == 3 and [0xFF, 0xD8, 0xFF] not in starts
    context = page.context
    page.close()
    context.set_offline(False)
    (page := context.new_page()).goto("/")
    page.get_by_role("link", name="Send them").tap()
    expect(page.locator(".steps .good")).to_have_count(6)
    assert page.evaluate(KEPT) == []
    look(page, "captured")
    page.get_by_role("link", name="Done").tap()
    page.wait_for_url(re.compile("/patients/1/"))
    expect(page.locator("[data-visit]").first.locator(".gap")).to_have_count(0)
    look(page, "photographers-patient")

    assert len(site.query("select 1 from assessments_assessment")) == 3
    assert 'class="score"' in doctor.get("/patients/1/").text
    no_page_or_call_gives_a_figure(site, page)


def no_page_or_call_gives_a_figure(site, page):
    page.goto("/account/tokens/new/")
    page.get_by_role("button", name="Create").tap()
    page.locator("main input[readonly]").wait_for()
    bearer = {"Authorization": f"Bearer {page.locator('main input').input_value()}"}
    calls = [re.sub(r"\(\?P<.*?\)", "1", str(route.pattern)).strip("^$") for route in router.urls]
    assert {page.request.get(f"/api/v1/{call}", headers=bearer).status for call in calls} == {403, 405}
    opened = 0
    for route in urlpatterns:
        reply = page.request.get("/" + re.sub("<.*?>", "1", str(route.pattern)))
        if reply.ok and re.match("text/html|application/json", reply.headers.get("content-type", "")):
            opened += 1
            words = re.sub(r"<svg class=.icon.*?</svg>|<[^>]*>|200\.0", " ", reply.text())
            assert not re.search(r"\d\.\d|\bmm\b|°", words.replace("45°", "")), route.name
            assert not re.search(r"/heatmap/|data-point", reply.text()), route.name
    assert opened > 12
