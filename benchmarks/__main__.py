"""Times every feature at a usual size and at ten times it. Usage: python -m benchmarks DIR

DIR holds the folders london, london-views and SCUT-FBP5500. Exits 1 if anything grows faster than its input.
"""

import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import django

from benchmarks.timing import forward_passes, median_seconds

LARGE = 10
NOISE = 1.2  # between two timings of the same work


def main(data: Path) -> None:
    from benchmarks.sweep import features
    from benchmarks.sweep.clinic import INTERFACES, opened

    measured = []
    for size in (1, LARGE):
        with tempfile.TemporaryDirectory() as folder, opened(Path(folder), data, size) as clinic:
            for part in features.PARTS:
                part(clinic)
            measured.append(clinic.seconds)
            if size == 1:
                starts = {name: median_seconds(partial(clinic.site.run, name, "--help"), 1, 0) for name in _commands()}
    (usual, large), (both, _) = measured, forward_passes()
    print(f"In passes of VGG16 plus ResNet-50 ({1000 * both:.0f} ms): the usual size → {LARGE} times it.\n")
    print(f"| Feature | Usual size | {' | '.join(INTERFACES)} |\n|{'---|' * (2 + len(INTERFACES))}")
    for row, times in usual.items():
        cells = (f"{times[by] / both:.1f} → {large[row][by] / both:.1f}" if by in times else "" for by in INTERFACES)
        print(f"| {' | '.join([*row, *cells])} |")
    slowest = max(starts, key=lambda name: starts[name])
    middle, most = statistics.median(starts.values()) / both, starts[slowest] / both
    print(f"\nThe start of {len(starts)} commands: {middle:.1f} in the median, and {most:.1f} for {slowest}.")
    growth = {(row[0], by): large[row][by] / seconds for row, times in usual.items() for by, seconds in times.items()}
    for (feature, by), factor in sorted(growth.items(), key=lambda item: -item[1])[:3]:
        print(f"{feature} ({by}) grows {factor:.1f} x.")
    sys.exit(max(growth.values()) > LARGE * NOISE)


def _commands() -> list[str]:
    from django.core.management import get_commands

    return sorted(name for name, app in get_commands().items() if app.startswith("beautyclinic."))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main(Path(sys.argv[1]).resolve())
