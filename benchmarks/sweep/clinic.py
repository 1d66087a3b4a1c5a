"""A live site with one person at it, and a stopwatch."""

import html
import json
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.timing import median_seconds
from tests.http import Visitor
from tests.live import Site, wait_for

INTERFACES = ("Page", "API", "Command")
PASSPHRASE: dict[str, Any] = {"BEAUTYCLINIC_BACKUP_PASSPHRASE": "a benchmark's passphrase"}
Action = Callable[[], object]
_FETCHED_AT_ONCE = re.compile(r'<img(?![^>]*loading="lazy")[^>]* src="(/[^"]+)"|hx-get="([^"]+)" hx-trigger="load"')


class Clinic:
    def __init__(self, site: Site, data: Path, size: int) -> None:
        self.site, self.data, self.size, self.folder = site, data, size, site.home.parent
        self.person = Visitor(site.url).accept(site.first_admin)
        self.seconds: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self._bearer = {"Authorization": f"Bearer {self.command('create_token', 'first')['token']}"}

    def time(self, feature: str, usual_size: str, repeats: int = 3, **actions: Action) -> None:
        """By `page`, `api` or `command`. Each starts on a site that has nothing else to do."""
        for interface in INTERFACES:
            if action := actions.get(interface.lower()):
                seconds = statistics.median(self._once(action) for _ in range(repeats))
                self.seconds[feature, usual_size][interface] = seconds
                print(f"{self.size} x, {feature}, {interface}: {seconds:.2f} s", file=sys.stderr)

    def _once(self, action: Action) -> float:
        self.settle()
        return median_seconds(action, 1, 0)

    def page(self, path: str) -> None:
        """With the pictures and the parts that it loads at once."""
        response = self.person.get(path)
        assert response.ok and not response.history, (path, response.status_code, response.text)
        if response.headers.get("Content-Type", "").startswith("text/html"):
            for address in set(map("".join, _FETCHED_AT_ONCE.findall(response.text))):
                self.page(html.unescape(address))

    def send(self, path: str, data: Any = None, **options: Any) -> str:
        """A form, and the address that it leads to."""
        response = self.person.post(path, data, **options)
        assert response.ok and response.history, response.text
        return response.url

    def api(self, path: str, **sent: Any) -> Any:
        url, method = f"{self.site.url}/api/v1/{path}", "POST" if sent else "GET"
        response = self.person.session.request(method, url, headers=self._bearer, **sent)
        assert response.ok, (path, response.text)
        return response.json() if response.headers.get("Content-Type") == "application/json" else None

    def command(self, *arguments: object) -> Any:
        return json.loads(self.site.run(*arguments, "--json").stdout.splitlines()[-1])

    def column(self, sql: str) -> list[Any]:
        return [row[0] for row in self.site.query(sql)]

    def settle(self, *kinds: str) -> None:
        """Until no job waits, or none of these kinds."""
        pending = "select distinct kind from jobs_job where status in ('queued', 'running')"
        wait_for(lambda: not any(kind in kinds or not kinds for kind in self.column(pending)), 1800, 0.02)
        assert not self.column("select kind from jobs_job where status = 'failed'")


@contextmanager
def opened(folder: Path, data: Path, size: int) -> Iterator[Clinic]:
    with Site(folder / "home", **PASSPHRASE).start() as site:
        wait_for(lambda: site.query("select count(*) from jobs_worker") == [(3,)], 600, 1)
        yield Clinic(site, data, size)
