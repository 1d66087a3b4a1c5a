"""Files for a clinic of a given size."""

import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.upload import camera_photo
from tests.factories import saved
from training.data import datasets

RATERS = 15


def large_photo(times: int) -> bytes:
    """With so many times 12 megapixels."""
    image = Image.open(io.BytesIO(camera_photo()))
    return saved(image.resize((round(image.width * times**0.5), round(image.height * times**0.5))), quality=92)


def archives_and_ratings(folder: Path, scut: Path, patients: int) -> tuple[list[tuple[Path, Path]], Path]:
    """Two ZIPs with their manifests, each of so many patients before and after, and a panel's sheet of all photos."""
    rated, rng, archives = datasets.scut(scut), np.random.default_rng(0), []
    chosen = rng.permutation(len(rated.photos))[: 4 * patients]
    for part, own in enumerate(chosen.reshape(2, -1)):
        lines = ["file,record number,name,birth date,visit date,stage,procedure"]
        with zipfile.ZipFile(zipped := folder / f"{part}.zip", "w") as archive:
            for number, index in enumerate(own):
                archive.write(photo := rated.photos[index], photo.name)
                record, visit = f"R{part}-{number // 2}", ("2024-01-02,before", "2024-07-02,after")[number % 2]
                lines.append(f"{photo.name},{record},Patient {record},1980-05-17,{visit},Genioplasty")
        (manifest := folder / f"{part}.csv").write_text("\n".join(lines))
        archives.append((zipped, manifest))
    votes = rng.normal(rated.scores[chosen, None], 0.6, (len(chosen), RATERS)).round().clip(1, 5).astype(int)
    rows = [["photo", *(f"Rater {number}" for number in range(RATERS))]]
    rows += [[rated.photos[index].name, *map(str, own)] for index, own in zip(chosen, votes, strict=True)]
    (sheet := folder / "ratings.csv").write_text("\n".join(map(",".join, rows)))
    return archives, sheet
