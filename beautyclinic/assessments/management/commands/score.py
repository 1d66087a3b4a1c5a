from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from beautyclinic.assessments import registry
from beautyclinic.commands import ClinicCommand
from beautyclinic.errors import Refused
from scoring import heatmap, pipeline
from scoring.decode import decode_path, encode
from scoring.findings import Refusal


class Command(ClinicCommand):
    help = "Scores files with the active model and stores nothing. Exits 1 if any was refused."
    needs_weights = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("photos", nargs="+", metavar="PHOTO")
        parser.add_argument("--heatmaps", type=Path, metavar="DIR", help="write each photo's heatmap here")

    def run(self, **options: Any) -> None:
        version = registry.active()
        model = registry.load(version).model
        refused = 0
        for file in options["photos"]:
            try:
                scored = pipeline.score(decode_path(Path(file)), model)
            except Refusal as refusal:
                refused += 1
                error = {"code": refusal.code, "message": refusal.message}
                self.report({"file": file, "error": error}, f"{file}: not scored ({refusal.code}). {refusal.message}")
                continue
            result = scored.result
            line = {"file": file, **result.as_json(), "model": version.name}
            if options["heatmaps"]:
                grid = heatmap.attention(scored.pixels, scored.face, model.head, scored.features)
                image = heatmap.blend(heatmap.portrait(scored.pixels, scored.face), grid)
                line["heatmap"] = str(_write_new(options["heatmaps"], Path(file).stem, encode(image, "PNG")))
                line["regions"] = heatmap.region_shares(grid, scored.face)
            low, high = result.interval
            notes = "".join(f", {code}" for code in result.warnings)
            self.report(
                line,
                f"{file}: {result.score:.2f} (90% interval {low:.2f} to {high:.2f}){notes}, model {version}",
            )
        if refused:
            raise CommandError(f"{refused} of {len(options['photos'])} photos could not be scored.")


def _write_new(folder: Path, stem: str, content: bytes) -> Path:
    """Never over an existing file: it could be a photo, or the heatmap of one with the same name."""
    path, copy = folder / f"{stem}.heatmap.png", 1
    while path.exists():
        copy += 1
        path = folder / f"{stem}-{copy}.heatmap.png"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Refused(f"The heatmap cannot be written to {folder}: {error.strerror}.") from error
    return path
