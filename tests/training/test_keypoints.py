import struct

import numpy as np
import pytest
from safetensors.numpy import load

from scoring.images.decode import Picture
from scoring.landmarks.locator import Locator, read_layout
from scoring.landmarks.names import NAMES
from scoring.landmarks.networks import NETWORKS
from scoring.landmarks.windows import SIZE, WINDOWS
from scoring.pipeline import LANDMARKS, Analysis
from tests.factories import astronaut, blank
from training.errors import DataError
from training.keypoints import augment, trainer
from training.keypoints.faces import CANVAS, CANVAS_SIZE, ON_CANVAS, Aligned, align
from training.keypoints.pointsets import Marked, read_folder
from training.keypoints.runs import DEFAULT_STEPS

POINTS = [[10.5, 20], [30, 40]]


@pytest.fixture(scope="module")
def face(weights):
    pixels = np.array(astronaut())
    points = Analysis(lambda: Picture(pixels, 1))[LANDMARKS]
    return align(Marked("one", lambda: Picture(pixels, 1), np.array(list(points.values()))))[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tem", b"2\r\n10.5 20\r\n30 40\r\n1\r\n0\r\n2\r\n0 1\r\n"),
        ("a.pts", struct.pack("<i4f", 2, 10.5, 20, 30, 40)),
        ("a.pts", b"version: 1\nn_points: 2\n{\n10.5 20\n30 40\n}\n"),
        ("a.txt", b"a\n10.5 , 20\n3e1 , 40\n"),
        ("a.asf", b"# count\n2\n# points\n0 0 10.5 20 0 0 1\n0 0 30 40 1 0 1\n# host\na.png\n"),
        (
            "all.xml",
            b"<d><image file='a.png'><box><part name='01' x='30' y='40'/>"
            b"<part name='00' x='10.5' y='20'/></box></image></d>",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_point_file_is_read(tmp_path, name, content):
    (tmp_path / "a.png").write_bytes(blank())
    (tmp_path / name).write_bytes(content)
    assert read_folder(tmp_path).faces[0].points.tolist() == POINTS


def test_mixed_point_sets_are_refused(tmp_path):
    for stem, lines in (("a", "1 2\n3 4"), ("b", "1 2")):
        (tmp_path / f"{stem}.png").write_bytes(blank())
        (tmp_path / f"{stem}.txt").write_text(lines)
    with pytest.raises(DataError, match=r"b\.png has 1 points"):
        read_folder(tmp_path)


def test_a_warped_point_stays_on_its_spot_in_the_picture(face, monkeypatch):
    monkeypatch.setattr(augment, "_altered", lambda crop, rng: crop)
    canvas = np.zeros((CANVAS_SIZE, CANVAS_SIZE, 3), np.uint8)
    canvas[298:302, 258:262] = 255
    spot = (np.array([[260, 300]]) / CANVAS_SIZE - 0.5) * CANVAS.side + CANVAS.centre
    for seed in range(25):
        crop, [point] = augment.sample(
            Aligned("", [canvas] * 3, spot),
            WINDOWS[2]._replace(side=1.1),
            np.array([0]),
            np.random.default_rng(seed),
        )
        centre = np.average(np.mgrid[:SIZE, :SIZE][::-1].reshape(2, -1), axis=1, weights=crop[..., 0].ravel()) + 0.5
        assert centre == pytest.approx((point + 0.5) * SIZE, abs=0.4)


@pytest.mark.parametrize("network", NETWORKS)
def test_each_network_trains_and_is_the_same_when_loaded(face, network, workspace, monkeypatch):
    monkeypatch.setattr(trainer, "BATCH", 4)
    monkeypatch.setattr(trainer, "CHECKS", 1)
    found = trainer.train(network, NAMES, [face], [face], 3, workspace.checkpoints).locator
    packed = found.pack()
    loaded = Locator(read_layout(packed), load(packed.weights))
    noise = np.random.default_rng(0).integers(256, size=face.pyramid[0].shape, dtype=np.uint8)
    points, trained, on_noise = (
        one.in_face_units(pixels, ON_CANVAS)
        for one, pixels in ((loaded, face.pyramid[0]), (found, face.pyramid[0]), (loaded, noise))
    )
    assert abs(points - on_noise).max() > 0  # it has begun to look at the picture
    assert points == pytest.approx(trained, abs=1e-3)
    assert loaded.layout.names == (["pronasale"] if network == "nose-tip" else NAMES)
    assert set(NETWORKS) == set(DEFAULT_STEPS)


def test_an_interrupted_run_resumes_and_its_loss_falls(face, workspace, monkeypatch):
    monkeypatch.setattr(trainer, "BATCH", 8)
    monkeypatch.setattr(trainer, "CHECKS", 4)
    shares = []

    def interrupt_once(stage, share):
        shares.append(share)
        if len(shares) == 13:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer.train("heatmap", NAMES, [face], [face], 40, workspace.checkpoints, interrupt_once)
    curve = trainer.train("heatmap", NAMES, [face], [face], 40, workspace.checkpoints, interrupt_once).curve
    assert shares[13] == 10 / 40
    assert [check["step"] for check in curve] == [10, 20, 30, 40]
    assert curve[-1]["loss"] < 0.8 * curve[0]["loss"]
