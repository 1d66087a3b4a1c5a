"""Many faces that cannot pass for each other, and a check that a site has kept their results apart."""

import io
import json
from hashlib import sha256

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from beautyclinic import files
from beautyclinic.assessments.models import Assessment
from tests import factories

SIDE = 600
# The most that a stored value may differ from the one worked out again. Previews have been through JPEG.
TOLERANCES = {"scores": 2e-4, "landmarks": 0.05, "preview": 4}


def write_faces(folder, count):
    """The two portraits by turns, each time with another crop, warp and tone."""
    rng, paths = np.random.default_rng(0), [folder / f"face-{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        image = ImageOps.fit(
            factories.hopper() if number % 2 else factories.astronaut(), (SIDE, SIDE), centering=(0, 0)
        )
        image = ImageOps.mirror(image) if rng.random() < 0.5 else image
        corners = abs(SIDE * np.array([0, 0, 0, 1, 1, 1, 1, 0]) - rng.uniform(0, 0.12 * SIDE, 8))
        image = image.transform(image.size, Image.Transform.QUAD, tuple(corners), Image.Resampling.BICUBIC)
        for tone in (ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast):
            image = tone(image).enhance(rng.uniform(0.8, 1.2))
        path.write_bytes(factories.saved(image))
    return paths


def results(scores, landmarks, picture):
    with Image.open(io.BytesIO(picture)) as image:
        preview = np.ravel(image.resize((8, 8), Image.Resampling.BOX)).tolist()
    places = [axis for name in sorted(landmarks) for axis in landmarks[name]]
    return {"scores": scores, "landmarks": places, "preview": preview}


def stored_results():
    return {
        one.face.photo.sha256: results(
            [one.score, one.low, one.high, *one.distribution],
            one.face.landmarks.points,
            files.read(one.face.photo.inspection.preview),
        )
        for one in Assessment.objects.all()
    }


def assert_each_has_its_own_results(site, paths):
    """Against `score` and `measure`, which take the same bytes past no queue and no table."""
    scored, measured = (
        map(json.loads, site.run(command, *paths, "--json").stdout.splitlines()) for command in ("score", "measure")
    )
    expected = [
        results([one["score"], *one["interval"], *one["distribution"]], other["landmarks"], path.read_bytes())
        for path, one, other in zip(paths, scored, measured, strict=True)
    ]
    stored = site.call(stored_results)
    for kind, tolerance in TOLERANCES.items():
        references = np.array([one[kind] for one in expected])
        for number, path in enumerate(paths):
            found = stored[sha256(path.read_bytes()).hexdigest()][kind]
            owners = np.flatnonzero(abs(references - found).max(axis=1) <= tolerance).tolist()
            assert owners == [number], f"the {kind} stored for face {number} would fit faces {owners}"


def path_of(data, view):
    """One London sitter's photo, by the set's number for its view."""
    return next((data / "data").glob(f"london*/*/010_{view:02}.jpg"))
