"""What moves the score. Usage: python -m benchmarks.steadiness LONDON_DIR CACHE_DIR [BUNDLE_DIR...]

On held-out people, and with alterations that share no code with those used in fitting or on a model's card.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import alterations, warps
from benchmarks.london import London, fitted, mixed
from scoring.images.decode import Picture
from scoring.landmarks.locator import locator
from scoring.landmarks.measurements import iris_scale
from scoring.models import bundle
from scoring.models.scorer import Model, Scorer
from scoring.models.shape import SHAPE, retake_margin
from scoring.pipeline import LANDMARKS, Analysis
from scoring.trunk.extractors import Features, take
from training.recipes import DEFAULT
from training.steadiness.probes import on_shipped_faces

PLANTED = 0.5
# The warp, and the share of its size that makes 10 mm of chin and 4 mm of mouth corner.
PLANTS = {"chin": ("chin alone", 10 / 6), "mouth corner": ("lifted mouth corner", -4 / 3)}


def photographed(*names: str, analysis: Analysis) -> np.ndarray:
    pixels = analysis.pixels
    for name in names:
        pixels = alterations.PHOTOGRAPHY[name](pixels)
    return pixels


def deformed(name: str, share: float, analysis: Analysis, side: int = 1) -> np.ndarray:
    """On the other `side`, the mirror image is warped, and mirrored back."""
    seen = analysis if side > 0 else Analysis(lambda: Picture(np.ascontiguousarray(analysis.pixels[:, ::-1]), 1))
    return warps.changed(seen.pixels, seen[LANDMARKS], name, iris_scale(seen[LANDMARKS]), share)[:, ::side]


def held_out_photographs(london: London, *names: str) -> Features:
    return london.inputs(" ".join(names), lambda analysis: photographed(*names, analysis=analysis), london.held_out)


def steadiness(london: London, title: str, model: Scorer) -> None:
    plain = london.inputs("as taken", which=london.held_out)

    def moves(*names: str) -> np.ndarray:
        return model.predict(held_out_photographs(london, *names)).score - model.predict(plain).score

    single = {name: moves(name) for name in alterations.PHOTOGRAPHY}
    worst = max(single, key=lambda name: abs(single[name].mean()))
    simulated, errors = on_shipped_faces(model)["retake"], locator().layout.about["measurement_errors"]
    margins = np.array([retake_margin(simulated, model.shape, one, errors) for one in plain[SHAPE]])
    retaken = np.array([moves(*names) for names in alterations.RETAKES])
    print(
        f"{title}: {np.sqrt(np.mean(np.square(list(single.values())))):.3f} RMS; "
        f"largest shift {single[worst].mean():+.3f} ({worst}); "
        f"{np.mean(abs(retaken) > margins):.0%} of {retaken.size} retakes pass a margin of {margins.mean():.2f}"
    )


def retrained(london: London, recipe: str = DEFAULT, base: Model | None = None) -> None:
    for seed in range(3):
        model = fitted(london.inputs("as taken"), london.panel(seed), ~london.held_out, recipe, base)
        steadiness(london, f"  retrained on panel {seed}", model)


def swings(london: London, model: Scorer) -> None:
    plain = model.predict(london.inputs("as taken", which=london.held_out)).score
    for size in (-12, -8, -4, 4, 8, 12):
        swung = london.inputs(f"swung {size}", partial(deformed, "lower face swung", size / 8), london.held_out)
        moves = model.predict(swung).score - plain
        print(f"jaw swung {size:+} mm: {moves.mean():+.3f}, lower for {np.mean(moves < 0):.0%} of {len(moves)}")


def planted(london: London, prior: Scorer) -> None:
    """Half of the faces are deformed. Each panel's model learns from 100, and is tested on the other two."""
    plain, count = london.inputs("as taken"), len(london.photos)
    for title, (name, share) in PLANTS.items():
        one, other = (london.inputs(f"{title} {side}", partial(deformed, name, share, side=side)) for side in (1, -1))
        either = mixed(one, other, np.arange(count) % 2 == 0)
        cases = {  # what is shown, what it is tested on, and what the panel takes off
            "planted, to either side": (either, either, PLANTED),
            "planted, to one side": (one, one, PLANTED),
            "not minded": (either, either, 0),
            "ordinary faces only": (plain, either, 0),
        }
        print(f"{title}: the shipped model takes off {_cost(prior, plain, either):.2f}")
        for case, (shown, tested, cost) in cases.items():
            found = []
            for seed in range(count // 2):
                half, test = np.random.default_rng(seed).permutation(count) % 2 == 0, np.arange(count) // 2 == seed
                model = fitted(mixed(plain, shown, half), london.panel(seed) - cost * half, ~test)
                found.append(_cost(model, take(plain, test), take(tested, test)))
            print(f"  {case}: {np.mean(found):.2f}")


def _cost(model: Scorer, plain: Features, altered: Features) -> float:
    return float(np.mean(model.predict(plain).score - model.predict(altered).score))


def main(folder: Path, cache: Path, *bundles: Path) -> None:
    london, shipped = London(folder, cache), bundle.shipped().open().model
    steadiness(london, "shipped", shipped)
    retrained(london)
    for path in bundles:
        opened = bundle.Packed.read(path).open()
        own = London(folder, cache, tuple(opened.model.extractors))
        steadiness(own, path.name, opened.model)
        if isinstance(opened.model, Model):
            retrained(own, opened.card.recipe, opened.model)
    swings(london, shipped)
    planted(london, shipped)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
