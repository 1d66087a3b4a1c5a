"""Makes the shipped text directions of every trunk."""

from functools import partial
from pathlib import Path

from safetensors.numpy import save_file

from scoring.download import embed_texts
from scoring.trunk.specs import TRUNKS
from scoring.trunk.tensors import DIRECTIONS


def write_directions(folder: Path) -> None:
    from scoring.trunk.text_directions import attractiveness_directions

    found = {spec.file_stem: attractiveness_directions(partial(embed_texts, spec)) for spec in TRUNKS.values()}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(found, folder / DIRECTIONS.name)
