"""All of London's ratings, and a tenth of them. Usage: python -m benchmarks.import_ratings LONDON_DIR"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def cost(*arguments: object) -> tuple[float, float]:
    """Processor seconds, and peak megabytes."""
    process = subprocess.Popen([sys.executable, "-m", "beautyclinic", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(london: Path) -> None:
    header, *lines = (london / "london_faces_ratings.csv").read_text().splitlines()
    with tempfile.TemporaryDirectory() as home:
        os.environ["BEAUTYCLINIC_HOME"] = home
        cost("import_photos", london / "neutral_front", "--consent", "rating", "--adults")
        costs = []
        for count in (3, len(lines) // 10, len(lines)):
            (sheet := Path(home) / "sheet.csv").write_text("\n".join([header, *lines[:count]]))
            costs.append(
                {
                    "import": cost("import_ratings", sheet, "--scale", "1-7", "--study", count),
                    "screen": cost("agreement"),
                }
            )
    for step in ("import", "screen"):
        for index, unit in enumerate(("s", "MB")):
            start, tenth, whole = (one[step][index] for one in costs)
            print(f"{step}: {start:.1f} {unit} to start, {tenth:.1f} a tenth, {whole:.1f} all ({whole / tenth:.1f} x)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
