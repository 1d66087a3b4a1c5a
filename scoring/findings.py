"""What can be wrong with a photo, in the words that a doctor reads."""

from scoring.errors import UserError
from scoring.text import Message, Phrase, gettext_lazy, gettext_noop


class Defect(Phrase):
    """What rules out a score."""

    UNREADABLE = gettext_noop("The file is damaged or incomplete. Copy it from the camera again.")
    UNSUPPORTED_FORMAT = gettext_noop(
        "This is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or DICOM image. Export it as one of these."
    )
    TOO_LARGE = gettext_noop("The photo is over the limit of 200 MB or 210 megapixels. Export a smaller copy.")
    SKETCH = gettext_noop("This is a sketch, and not a photo. It is never scored, measured or rated.")
    NO_FACE = gettext_noop("No face was found. Use a photo that shows the whole face.")
    SEVERAL_FACES = gettext_noop("The photo shows several faces. Pick the patient's, or crop the photo to it.")
    FACE_TOO_SMALL = gettext_noop("The face has too few pixels. Move closer, or use the full-size original.")
    FACE_CUT_OFF = gettext_noop(
        "The eyes or the mouth are outside the frame. Retake the photo with the whole face in it."
    )
    BLURRED = gettext_noop("The face is blurred. Focus on the eyes, hold the camera still and retake the photo.")
    TOO_DARK = gettext_noop("The face is too dark to read. Add light and retake the photo.")
    TOO_BRIGHT = gettext_noop("The face is washed out. Lower the exposure or the flash and retake the photo.")
    NOT_FRONTAL = gettext_noop(
        "The head is turned or tilted too far. Retake the photo from the front, or change its view."
    )
    NOT_A_PROFILE = gettext_noop("No profile was found. Retake the photo from the side, or change its view.")
    FACE_COVERED = gettext_noop(
        "An eye or the mouth is covered. Retake the photo without sunglasses, a mask or hair over them."
    )


WARNINGS = {
    "greyscale": gettext_lazy("The photo has no colour, and the model learned from colour photos."),
    "cropped": gettext_lazy("Part of the head is outside the frame, so the model saw less than it usually does."),
    "low_resolution": gettext_lazy("The face is small in this photo, so fine detail is missing."),
    "soft_focus": gettext_lazy("The face is not quite sharp."),
    "underexposed": gettext_lazy("The photo is dark."),
    "overexposed": gettext_lazy("Highlights on the face are washed out."),
    "head_turned": gettext_lazy("The head is turned or tilted, which moves the score."),
    "expression": gettext_lazy(
        "The expression is not neutral. A smile or an open mouth moves scores and measurements."
    ),
    "eyes_closed": gettext_lazy("One or both eyes look closed."),
    "other_view": gettext_lazy("This looks like another view, or the other side, than it is filed under."),
    "partly_hidden": gettext_lazy("The nose or the chin is covered, which moves the score."),
    "shape_unmeasured": gettext_lazy("Some asymmetry could not be measured, so the score takes it to be typical."),
    "unfamiliar_face": gettext_lazy(
        "This face or photo is unlike those that the model learned from, so the interval is wider."
    ),
}


class UnusablePhoto(UserError):
    """The photo cannot be scored honestly."""

    def __init__(self, defect: Defect, detail: Message | None = None) -> None:
        self.code = defect.code
        super().__init__(detail or defect())
