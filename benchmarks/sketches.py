"""Sketches of held-out faces, measured again by the keypoint networks.

Usage: python -m benchmarks.sketches DIR [DIR ...] [--sheet FILE]
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from scoring.faces.views import View
from scoring.landmarks.measurements import Points, Setup, iris_scale, measure, scale_from_frontal
from scoring.landmarks.sketches import Sketcher
from scoring.pipeline import LANDMARKS, PROFILE_LANDMARKS, Analysis
from training.series import london
from training.steadiness.probes import unchecked

MOVE = 6
ALL = {"chin": 5, "jaw": 6, "lips": 3, "nose": -3}


def tried(pixels: np.ndarray, points: Points, scale: float, in_profile: bool) -> tuple[list[float], float]:
    """The shares of a move that are measured, and how far below the eyes the picture begins to change."""
    stage, name = (PROFILE_LANDMARKS, "chin_projection") if in_profile else (LANDMARKS, "chin_deviation")
    sketcher, shares = Sketcher(points, scale), []
    for size in (-MOVE, MOVE):
        drawn = sketcher.drawn(pixels, {"chin": size})
        before, after = (measure(one, Setup(scale)).values[name] for one in (points, unchecked(drawn, [])[stage]))
        shares.append((after - before) / size)
    changed = np.argwhere(abs(drawn.astype(int) - pixels).max(axis=2) > 8)[:, ::-1]
    eye = points["nasion" if in_profile else "pupil_r"][1]
    return shares, float(changed[:, 1].min() - eye) * scale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sheet", type=Path, help="save ten people's sketches, to look at")
    options = parser.parse_args()
    shots = london.shots_in(*options.folders)
    test = london.held_out(shots)[0]
    at_rest = {(shot.person, shot.view): shot.path for shot in shots if shot.person in test and not shot.smiling}
    found: dict[bool, list[tuple[list[float], float]]] = {False: [], True: []}
    rows: list[np.ndarray] = []
    for person in sorted(person for person, view in at_rest if view == View.PROFILE_RIGHT):
        front, side = (Analysis.of_file(at_rest[person, view]) for view in (View.FRONTAL, View.PROFILE_RIGHT))
        scale, row = iris_scale(front[LANDMARKS]), []
        for in_profile, pixels, points, own_scale in (
            (False, front.pixels, front[LANDMARKS], scale),
            (
                True,
                side.pixels,
                side[PROFILE_LANDMARKS],
                scale_from_frontal(side[PROFILE_LANDMARKS], front[LANDMARKS], scale),
            ),
        ):
            found[in_profile].append(tried(pixels, points, own_scale, in_profile))
            x, y = points["subnasale"]
            box = (x - 95 / own_scale, y - 90 / own_scale, x + 95 / own_scale, y + 100 / own_scale)
            for moves in ({}, {"chin": MOVE}, ALL):
                row.append(
                    Image.fromarray(Sketcher(points, own_scale).drawn(pixels, moves)).crop(box).resize((300, 300))
                )
        rows.append(np.hstack([np.asarray(one) for one in row]))
    for in_profile, results in found.items():
        shares = np.concatenate([one[0] for one in results])
        print(
            f"{'Profile' if in_profile else 'Frontal'}, {len(results)} people, chin {MOVE} mm either way: measured as "
            f"{shares.mean():.0%} ({shares.min():.0%} to {shares.max():.0%}), "
            f"{np.sum(abs(shares - 1) <= 0.15)} of {len(shares)} within 15%; "
            f"nothing changes within {min(one[1] for one in results):.0f} mm below the eyes"
        )
    if options.sheet:
        Image.fromarray(np.vstack(rows[:10])).save(options.sheet)


if __name__ == "__main__":
    main()
