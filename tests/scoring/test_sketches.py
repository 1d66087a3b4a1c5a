import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scoring.findings import UnusablePhoto
from scoring.images import sketch_mark
from scoring.images.decode import decode
from scoring.landmarks.measurements import Setup, iris_scale, measure, scale_from_frontal
from scoring.landmarks.sketches import Sketcher, sliders
from scoring.pipeline import LANDMARKS, PROFILE_LANDMARKS, Analysis
from tests import factories
from tests.scoring.shapes import FACE
from training.steadiness.probes import unchecked

POINTS = {name: [2 * x + 240, 2 * y + 160] for name, (x, y) in FACE.items()}  # two pixels a millimetre
NOISE = np.random.default_rng(0).integers(0, 256, (480, 480, 3), np.uint8)
MOVES = st.fixed_dictionaries({name: st.floats(-one.most, one.most) for name, one in sliders(False).items()})


@given(MOVES)
def test_no_sketch_moves_the_eyes_the_ears_or_the_wall(moves):
    changed = (Sketcher(POINTS, 0.5).drawn(NOISE, moves) != NOISE).any(axis=2)
    lids, lobes = (round(POINTS[name][1]) for name in ("lower_lid_r", "subnasale"))
    right, left = (round(POINTS[name][0]) for name in ("zygion_r", "zygion_l"))
    assert not changed[:lids].any()
    assert not changed[: lobes + 10, :right].any() and not changed[: lobes + 10, left:].any()
    assert not changed[:, : right - 50].any() and not changed[:, left + 50 :].any()


@pytest.mark.parametrize(
    ("slider", "name"),
    [("chin", "chin_deviation"), ("nose", "nose_deviation"), ("lips", "mouth_corner_height_difference")],
)
@pytest.mark.parametrize("scale", [0.4, 0.55])
def test_a_slider_is_in_true_millimetres_whatever_the_size_of_the_head(slider, name, scale):
    moved = Sketcher(POINTS, scale).points({slider: 4})
    before, after = (measure(points, Setup(scale)).values[name] for points in (POINTS, moved))
    assert after - before == pytest.approx(4, abs=0.1)


@pytest.mark.weights
def test_a_chin_sketched_6_mm_measures_as_6_mm_from_the_front_and_in_profile(data):
    found = {LANDMARKS: [], PROFILE_LANDMARKS: []}
    for person in sorted(path.name[:3] for path in data.glob("data/london-views/*/*_05.jpg"))[:4]:
        front, side = (
            Analysis.of_file(next((data / "data").glob(f"london*/*/{person}_{view}.jpg"))) for view in ("03", "05")
        )
        scale = iris_scale(front[LANDMARKS])
        for one, stage, name, own_scale in (
            (front, LANDMARKS, "chin_deviation", scale),
            (
                side,
                PROFILE_LANDMARKS,
                "chin_projection",
                scale_from_frontal(side[PROFILE_LANDMARKS], front[LANDMARKS], scale),
            ),
        ):
            drawn = (Sketcher(one[stage], own_scale).drawn(one.pixels, {"chin": size}) for size in (-6, 6))
            low, high = (measure(unchecked(pixels, [])[stage], Setup(own_scale)).values[name] for pixels in drawn)
            found[stage].append((high - low) / 2)
    assert [np.mean(sizes) for sizes in found.values()] == pytest.approx([6, 6], rel=0.15)


@pytest.mark.parametrize(("side", "kind", "quality"), [(640, "PNG", 0), (300, "JPEG", 50), (3000, "JPEG", 80)])
def test_a_sketch_is_known_after_it_has_been_resized_and_saved_again(side, kind, quality):
    pixels = np.array(factories.astronaut())
    assert not sketch_mark.is_marked(pixels)
    stripe = sketch_mark.stripe(640, 640)
    pixels[-len(stripe) :] = stripe
    with pytest.raises(UnusablePhoto, match="This is a sketch"):
        decode(io.BytesIO(factories.saved(Image.fromarray(pixels).resize((side, side)), kind, quality=quality)))
