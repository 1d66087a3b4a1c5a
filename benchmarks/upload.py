"""From upload to score and heatmap on a live site, its memory, and the command `score`.

Usage: python -m benchmarks.upload [PHOTOS]
"""

import os
import statistics
import sys
import tempfile
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import django
import numpy as np
from PIL import Image

from benchmarks.timing import forward_passes, median_seconds

TIMED = 20


def camera_photo(noise: float = 4) -> bytes:
    """12 megapixels, with sensor noise so that the file is as large as a camera's."""
    from tests.factories import astronaut, saved

    pixels = np.array(astronaut().resize((3000, 3000), Image.Resampling.BICUBIC))
    pixels = np.pad(pixels, ((500, 500), (0, 0), (0, 0)), "edge") + np.random.default_rng(0).normal(
        0, noise, (4000, 3000, 1)
    )
    return saved(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), quality=92)


def main(count: int) -> None:
    from tests.http import Visitor
    from tests.live import Site, wait_for

    content, times = camera_photo(), []
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder) / "home").start() as site:
        doctor = Visitor(site.url).accept(site.first_admin)
        address = doctor.new_visit()

        def finished(photos: int) -> bool:
            return site.query("select count(*) from jobs_job where kind = 'heatmap' and status = 'done'") == [(photos,)]

        # The server's own timestamps, because polling often would take time from it.
        stamps = "select created_at, heartbeat from assessments_assessment a join jobs_job j on j.key = a.id "
        stamps += "where kind = 'heatmap' order by a.id desc limit 1"
        for index in range(1, count + 1):
            start = datetime.now(UTC)
            doctor.upload(address, content + str(index).encode())  # trailing bytes make it another file
            if index <= TIMED:
                wait_for(partial(finished, index), pause=1)
                times.append(
                    [(datetime.fromisoformat(f"{at}Z") - start).total_seconds() for at in site.query(stamps)[0]]
                )
        wait_for(partial(finished, count), 3600, 2)
        peaks = {"scoring worker": [site.child("scoring")], "web process": site.child("gunicorn").children()}
        for name, processes in peaks.items():
            statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in processes]
            peak = max(int(text.split("VmHWM:")[1].split()[0]) for text in statuses) / 1024
            print(f"{name}: peak {peak:.0f} MB over {count} photos")
        (photo := Path(folder) / "photo.jpg").write_bytes(content)
        command = median_seconds(partial(site.run, "score", str(photo)), 5, 1)
    both, _ = forward_passes()
    print(f"VGG16 plus ResNet-50: {both * 1000:.0f} ms. The photo is {len(content) / 2**20:.1f} MB.")
    for name, seconds in zip(("score", "heatmap"), map(statistics.median, zip(*times[3:], strict=True)), strict=True):
        print(f"upload to {name}: {seconds * 1000:.0f} ms, {seconds / both:.2f} x")
    print(f"the command score: {command * 1000:.0f} ms, {command / both:.1f} x")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
