"""Six photos on a live site, until all are sorted, measured and scored.

Usage: python -m benchmarks.series DIR [DIR ...]

The folders hold the London Set's views.
"""

import os
import statistics
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import django

from benchmarks.timing import forward_passes
from scoring.faces.views import View
from training.series import london

PEOPLE, WARM_UPS = 8, 2


def series_in(folders: list[Path], people: int = PEOPLE) -> list[list[Path]]:
    by_person = defaultdict(list)
    for shot in london.shots_in(*folders):
        if shot.view == View.FRONTAL or not shot.smiling:
            by_person[shot.person].append(shot.path)
    return [paths for paths in by_person.values() if len(paths) == 6][:people]


def main(folders: list[Path]) -> None:
    from tests.http import Visitor
    from tests.live import Site, wait_for

    times = []
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "home").start() as site:
        doctor = Visitor(site.url).accept(site.first_admin)
        for number, paths in enumerate(series_in(folders)):
            address, start = doctor.new_visit(f"S-{number}"), datetime.now(UTC)
            for path in paths:
                doctor.upload(address, path.read_bytes())
            wait_for(lambda: not site.query("select 1 from jobs_job where status in ('queued', 'running')"), pause=1)
            [(last,)] = site.query("select max(heartbeat) from jobs_job where kind in ('photo', 'landmarks')")
            times.append((datetime.fromisoformat(f"{last}Z") - start).total_seconds())
    seconds, (both, _) = statistics.median(times[WARM_UPS:]), forward_passes()
    print(f"a series: {1000 * seconds:.0f} ms, {seconds / both:.1f} x VGG16 plus ResNet-50 ({1000 * both:.0f} ms)")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main([Path(one) for one in sys.argv[1:]])
