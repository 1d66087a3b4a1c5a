"""Shows the test client's pages in Chromium, at three widths and to axe-core."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT

from tests import factories

WIDTHS = {1440: 900, 820: 1180, 390: 844}
CUT_OFF = """() => [...document.querySelectorAll("body *:not(svg *, option, .unseen, .skip)")].filter((one) => {
    if (!one.checkVisibility() || one.closest(".table, .slides, .strip, .layers")) return false;
    const { left, right } = one.getBoundingClientRect();
    return left < -1 || right > innerWidth + 1;
}).slice(0, 3).map((one) => one.outerHTML.slice(0, 120))"""
AXE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)}`)"""


class Screen:
    def __init__(self, page, person):
        self.page, self.faults, self._client = page, {}, factories.signed_in(person)
        self._shown, self._kept, self._response = set(), {}, None
        page.route("**/*", self._answer)

    def check(self, response, in_full=True):
        """Once for each address's shape, set of templates and language."""
        path, page = response.request["PATH_INFO"], self.page
        name = f"{re.sub(r'[^a-z]+', '-', path.lower())[:40]}{response.get('Content-Language')}"
        used = frozenset(template.name for template in response.templates)
        kind = response.get("Content-Language") if "refused.html" in used else name, used
        if b"<main" not in getattr(response, "content", b"") or kind in self._shown:
            return
        self._shown.add(kind)
        self._response = response
        page.goto(f"http://localhost{path}")
        for width, height in WIDTHS.items() if in_full or os.environ.get("BEAUTYCLINIC_SCREENSHOTS") else [(390, 844)]:
            page.set_viewport_size({"width": width, "height": height})
            if folder := os.environ.get("BEAUTYCLINIC_SCREENSHOTS"):
                page.screenshot(path=Path(folder) / f"page{name}-{len(self._shown)}-{width}.png", full_page=True)
            self.faults |= dict.fromkeys(page.evaluate(CUT_OFF), (path, width))
        if in_full:
            page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((one) => (one.open = true))")
            self.faults |= dict.fromkeys(page.evaluate(CUT_OFF), (path, "unfolded"))
            page.evaluate(AXE_SCRIPT)
            self.faults |= dict.fromkeys(page.evaluate(AXE), path)

    def _answer(self, route):
        request = route.request
        path = urlsplit(request.url)._replace(scheme="", netloc="").geturl()
        if request.is_navigation_request():
            return route.fulfill(body=self._response.content, content_type="text/html; charset=utf-8")
        if request.resource_type == "xhr":
            return route.fulfill(status=204)
        key = path, (language := self._response.get("Content-Language", "en"))
        if key not in self._kept:
            reply = self._client.get(path, headers={"Accept-Language": language})
            self._kept[key] = {
                "body": reply.getvalue(),
                "status": reply.status_code,
                "content_type": reply["Content-Type"],
            }
        return route.fulfill(**self._kept[key])
