"""The points of a profile."""

from itertools import pairwise

from scoring.text import gettext_lazy as _

# Those that a doctor can move, from the top down.
PROFILE_POINTS = {
    "glabella": _("glabella"),
    "nasion": _("nasion"),
    "dorsum": _("nasal dorsum"),
    "pronasale": _("pronasale"),
    "columella": _("columella"),
    "subnasale": _("subnasale"),
    "labiale_superius": _("labiale superius"),
    "stomion": _("stomion"),
    "labiale_inferius": _("labiale inferius"),
    "sublabiale": _("sublabiale"),
    "pogonion": _("pogonion"),
    "menton": _("menton"),
}
_STOPS = ("forehead", *PROFILE_POINTS, "throat")
# How many unnamed points stand, evenly spaced, on the outline between two stops.
OUTLINE_STEPS = dict(zip(pairwise(_STOPS), (2, 2, 2, 3, 1, 2, 2, 1, 1, 2, 2, 3, 1), strict=True))
_BETWEEN = {start: [f"{start}_{step + 1}" for step in range(steps)] for (start, _end), steps in OUTLINE_STEPS.items()}
PROFILE_NAMES = [*_STOPS, *(name for names in _BETWEEN.values() for name in names)]
OUTLINE = [name for stop in _STOPS for name in (stop, *_BETWEEN.get(stop, ()))]
