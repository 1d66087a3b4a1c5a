"""Sketches of what moving part of a face might look like."""

from functools import lru_cache

import numpy as np
from django.db import transaction
from django.utils.translation import gettext
from PIL import Image, ImageDraw

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.measuring import fonts
from beautyclinic.measuring.measured import measured_face_of
from beautyclinic.patients.models import Photo
from beautyclinic.presenting.aligning import Aligned, aligned_of
from beautyclinic.presenting.messages import Did
from beautyclinic.presenting.models import Sketch
from scoring.images import sketch_mark
from scoring.images.decode import encode
from scoring.landmarks.measurements import Setup
from scoring.landmarks.names import opposite
from scoring.landmarks.readings import Readout, Withheld
from scoring.landmarks.sketches import Moves, Sketcher, sliders

SIZE = 960
MOST_SKETCHES = 50  # of one photo
_last_drawn_on: dict[tuple[object, ...], np.ndarray] = {}


class Sheet:
    """A measured photo to sketch on."""

    def __init__(self, photo: Photo) -> None:
        aligned = aligned_of(Photo.objects.filter(pk=photo.pk)).get(photo.pk)
        if not (aligned and aligned.measured and aligned.measured.is_a_face):
            raise Refused(gettext("Only a measured frontal photo or profile can be sketched on."))
        self.aligned, self.measured = aligned, (measured := aligned.measured)
        if not (scale := measured.readout.mm_per_pixel):
            raise Refused((Withheld.PROFILE_UNSCALED if measured.in_profile else Withheld.IRIS_HIDDEN)())
        self.sliders, self._named = sliders(measured.in_profile), opposite if aligned.flipped else str
        places = aligned.place(np.array(list(measured.points.values())), SIZE).tolist()
        points = dict(zip(map(self._named, measured.points), places, strict=True))
        self._sketcher = Sketcher(points, scale * aligned.square.side / SIZE)

    def checked(self, moves: Moves) -> dict[str, float]:
        for name, size in moves.items():
            if name not in self.sliders or not abs(size) <= self.sliders[name].most:
                limits = gettext(", ").join(f"{name} ±{one.most}" for name, one in self.sliders.items())
                raise Refused(gettext("A sketch moves these, in millimetres: {limits}.").format(limits=limits))
        return {name: float(size) for name, size in moves.items() if size}

    def picture(self, moves: Moves) -> bytes:
        """A JPEG that says what it is."""
        drawn, mark = (
            self._sketcher.drawn(_pixels(self.aligned), moves),
            _mark(gettext("Illustration, not a prediction")),
        )
        drawn[-len(mark) :] = mark
        return encode(drawn)

    def readout(self, moves: Moves) -> Readout:
        moved, setup = self._sketcher.points(moves), self.measured.setup
        places = self.aligned.in_photo(np.array(list(moved.values())), SIZE).tolist()
        scaled = Setup(self.measured.readout.mm_per_pixel, setup.midline, setup.mirrored, setup.straight)
        return self.measured.read_with(scaled, dict(zip(map(self._named, moved), places, strict=True)))


def save_sketch(*, actor: User, photo: Photo, moves: Moves) -> Sketch:
    sheet = Sheet(photo)
    if not (moves := sheet.checked(moves)):
        raise Refused(gettext("Nothing has been moved yet."))
    face = sheet.measured.landmarks.face
    with files.storing():
        picture = files.store("sketches", sheet.picture(moves))
        with transaction.atomic():
            if not (now := measured_face_of(photo)) or now.landmarks.pk != face.pk:
                raise Refused(gettext("Only a measured frontal photo or profile can be sketched on."))
            if face.sketches.count() >= MOST_SKETCHES:
                raise Refused(
                    gettext("A photo has at most {count} sketches. Delete one first.").format(count=MOST_SKETCHES)
                )
            sketch = face.sketches.create(moves=moves, picture=picture, by=actor)
            audit.record(actor, Did.SAVED_SKETCH(sketch=sketch.pk, photo=photo.pk), now.photo.visit.patient_id)
    return sketch


@transaction.atomic
def delete_sketch(*, actor: User, sketch: Sketch) -> None:
    if Sketch.objects.filter(pk=sketch.pk).delete()[0]:
        files.discard(sketch.picture)
        audit.record(actor, Did.DELETED_SKETCH(sketch=sketch.pk), sketch.face.photo.visit.patient_id)


def record_view(actor: User, sketch: Sketch) -> None:
    audit.record_view(actor, Did.VIEWED_SKETCH(sketch=sketch.pk), [sketch.face.photo.visit.patient_id])


def _pixels(aligned: Aligned) -> np.ndarray:
    """Kept while a slider moves, since decoding takes longer than drawing."""
    square = aligned.square
    key = (aligned.photo.inspection.preview, *square.centre, square.side, square.angle, aligned.flipped)
    if (pixels := _last_drawn_on.get(key)) is None:
        if len(_last_drawn_on) >= 4:
            _last_drawn_on.clear()
        pixels = _last_drawn_on[key] = aligned.pixels(SIZE)
    return pixels


@lru_cache(maxsize=4)
def _mark(words: str) -> np.ndarray:
    band = Image.new("RGB", (SIZE, SIZE // 18), sketch_mark.AMBER)
    ImageDraw.Draw(band).text(
        (SIZE / 2, band.height / 2), words, sketch_mark.DARK, fonts.for_pictures(SIZE // 28), "mm"
    )
    return np.vstack([np.asarray(band), sketch_mark.stripe(SIZE, SIZE)])
