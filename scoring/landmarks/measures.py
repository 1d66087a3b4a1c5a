"""What can be measured. Signed figures are positive toward, or higher on, the patient's left; in profile, forward."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from scoring.faces.views import PROFILES, View
from scoring.landmarks import formulas
from scoring.landmarks.names import opposite
from scoring.text import Label
from scoring.text import gettext_lazy as _

MM, DEGREES, RATIO, PERCENT = "mm", "°", "", "%"


class Sides(NamedTuple):
    """How to word a sign."""

    positive: Label
    negative: Label
    neither: Label | None = None  # for a patient, within the margin


@dataclass(frozen=True)
class Measure:
    views: tuple[View, ...]
    label: Label
    full_name: Label  # for where it stands without its heading
    group: Label  # the heading that it is listed under
    unit: str
    formula: formulas.Formula
    points: tuple[str, ...]
    sides: Sides | None = None
    noticed_at: float | None = None
    per_degree_of_turn: float = 0  # how far a turn of the head moves it, in its own unit
    drawn_to_midline: bool = False
    always_drawn: bool = False  # the rest show when their row is pointed at

    @property
    def needs_midline(self) -> bool:
        return View.FRONTAL in self.views and self.formula not in formulas.WITHOUT_MIDLINE

    def points_in_photo(self, mirrored: bool) -> list[str]:
        return [opposite(name) if mirrored else name for name in self.points]


TOWARD = Sides(_("toward the left"), _("toward the right"), _("in the middle"))
HIGHER = Sides(_("left higher"), _("right higher"), _("level"))
LARGER = Sides(_("left larger"), _("right larger"))
AHEAD = Sides(_("in front"), _("behind"))
_DEVIATION, _CANT, _SIDES = _("Deviation from the midline"), _("Cant"), _("Left against right")
_WIDTHS, _PROPORTIONS, _SYMMETRY = _("Widths"), _("Proportions"), _("Symmetry")
_SYMMETRY_POINTS = (
    *("exocanthion_r", "endocanthion_r", "brow_r", "alare_r", "cheilion_r", "gonion_r", "chin_r"),
    *("subnasale", "stomion", "menton"),
)
_frontal = partial(Measure, (View.FRONTAL,))
_profile = partial(Measure, PROFILES)
_JAWS, _LIPS, _NOSE = _("Jaws and chin"), _("Lips"), _("Nose")

MEASURES = {
    "chin_deviation": _frontal(
        _("Menton"),
        _("Deviation of the chin from the facial midline"),
        _DEVIATION,
        MM,
        formulas.deviation,
        ("menton",),
        sides=TOWARD,
        noticed_at=6,
        per_degree_of_turn=0.1,
        drawn_to_midline=True,
        always_drawn=True,
    ),
    "nose_deviation": _frontal(
        _("Nasal tip"),
        _("Deviation of the nasal tip from the facial midline"),
        _DEVIATION,
        MM,
        formulas.deviation,
        ("pronasale",),
        sides=TOWARD,
        noticed_at=4,
        per_degree_of_turn=0.5,
        drawn_to_midline=True,
        always_drawn=True,
    ),
    "nose_base_deviation": _frontal(
        _("Subnasale"),
        _("Deviation of the nasal base from the facial midline"),
        _DEVIATION,
        MM,
        formulas.deviation,
        ("subnasale",),
        sides=TOWARD,
        per_degree_of_turn=0.5,
        drawn_to_midline=True,
        always_drawn=True,
    ),
    "lip_deviation": _frontal(
        _("Labial midline"),
        _("Deviation of the lips from the facial midline"),
        _DEVIATION,
        MM,
        formulas.deviation,
        ("labiale_superius", "labiale_inferius"),
        sides=TOWARD,
        per_degree_of_turn=0.35,
        drawn_to_midline=True,
        always_drawn=True,
    ),
    "lip_cant": _frontal(
        _("Lip cant"),
        _("Cant of the line between the mouth corners"),
        _CANT,
        DEGREES,
        formulas.slope,
        ("cheilion_r", "cheilion_l"),
        sides=HIGHER,
        noticed_at=1.7,
        always_drawn=True,
    ),
    "canthal_cant": _frontal(
        _("Canthal cant"),
        _("Cant of the line between the outer canthi"),
        _CANT,
        DEGREES,
        formulas.slope,
        ("exocanthion_r", "exocanthion_l"),
        sides=HIGHER,
        always_drawn=True,
    ),
    "canthal_tilt_r": _frontal(
        _("Canthal tilt, right"),
        _("Canthal tilt of the right eye"),
        _CANT,
        DEGREES,
        formulas.slope,
        ("endocanthion_r", "exocanthion_r"),
    ),
    "canthal_tilt_l": _frontal(
        _("Canthal tilt, left"),
        _("Canthal tilt of the left eye"),
        _CANT,
        DEGREES,
        formulas.slope,
        ("endocanthion_l", "exocanthion_l"),
    ),
    "brow_height_difference": _frontal(
        _("Brow height"),
        _("Brow height, left minus right"),
        _SIDES,
        MM,
        formulas.rise,
        ("brow_r", "brow_l"),
        sides=HIGHER,
        noticed_at=3.5,
    ),
    "eyelid_height_difference": _frontal(
        _("Upper eyelid height"),
        _("Upper eyelid height, left minus right"),
        _SIDES,
        MM,
        formulas.rise,
        ("upper_lid_r", "upper_lid_l"),
        sides=HIGHER,
        noticed_at=2,
    ),
    "mouth_corner_height_difference": _frontal(
        _("Commissure height"),
        _("Mouth corner height, left minus right"),
        _SIDES,
        MM,
        formulas.rise,
        ("cheilion_r", "cheilion_l"),
        sides=HIGHER,
        noticed_at=3,
    ),
    "jaw_width_difference": _frontal(
        _("Mandibular half-width"),
        _("Half-width of the jaw, left minus right"),
        _SIDES,
        MM,
        formulas.half_width_difference,
        ("gonion_r", "gonion_l"),
        sides=LARGER,
        per_degree_of_turn=2.9,
    ),
    "intercanthal_width": _frontal(
        _("Intercanthal width"),
        _("Width between the inner canthi"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("endocanthion_r", "endocanthion_l"),
    ),
    "eye_width_r": _frontal(
        _("Palpebral fissure, right"),
        _("Width of the right eye"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("exocanthion_r", "endocanthion_r"),
    ),
    "eye_width_l": _frontal(
        _("Palpebral fissure, left"),
        _("Width of the left eye"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("exocanthion_l", "endocanthion_l"),
    ),
    "alar_width": _frontal(
        _("Alar width"),
        _("Width of the nose at the alae"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("alare_r", "alare_l"),
        always_drawn=True,
    ),
    "mouth_width": _frontal(
        _("Commissure width"), _("Width of the mouth"), _WIDTHS, MM, formulas.distance, ("cheilion_r", "cheilion_l")
    ),
    "face_width": _frontal(
        _("Bizygomatic width"),
        _("Width of the face at the cheekbones"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("zygion_r", "zygion_l"),
    ),
    "jaw_width": _frontal(
        _("Bigonial width"),
        _("Width of the jaw at its angles"),
        _WIDTHS,
        MM,
        formulas.distance,
        ("gonion_r", "gonion_l"),
        always_drawn=True,
    ),
    "upper_third": _frontal(
        _("Upper third"),
        _("Upper third's share of the face's height"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_height,
        ("trichion", "glabella"),
    ),
    "middle_third": _frontal(
        _("Middle third"),
        _("Middle third's share of the face's height"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_height,
        ("glabella", "subnasale"),
    ),
    "lower_third": _frontal(
        _("Lower third"),
        _("Lower third's share of the face's height"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_height,
        ("subnasale", "menton"),
    ),
    "outer_fifth_r": _frontal(
        _("Outer fifth, right"),
        _("Right outer fifth's share of the face's width"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_width,
        ("zygion_r", "exocanthion_r"),
        per_degree_of_turn=0.7,
    ),
    "eye_fifth_r": _frontal(
        _("Eye fifth, right"),
        _("Right eye's share of the face's width"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_width,
        ("exocanthion_r", "endocanthion_r"),
    ),
    "middle_fifth": _frontal(
        _("Middle fifth"),
        _("Middle fifth's share of the face's width"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_width,
        ("endocanthion_r", "endocanthion_l"),
    ),
    "eye_fifth_l": _frontal(
        _("Eye fifth, left"),
        _("Left eye's share of the face's width"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_width,
        ("endocanthion_l", "exocanthion_l"),
    ),
    "outer_fifth_l": _frontal(
        _("Outer fifth, left"),
        _("Left outer fifth's share of the face's width"),
        _PROPORTIONS,
        PERCENT,
        formulas.share_of_width,
        ("exocanthion_l", "zygion_l"),
        per_degree_of_turn=0.7,
    ),
    "height_to_width": _frontal(
        _("Face height to width"),
        _("Ratio of the face's height to its width"),
        _PROPORTIONS,
        RATIO,
        formulas.height_to_width,
        ("trichion", "menton"),
    ),
    "mouth_to_nose_width": _frontal(
        _("Mouth to nose width"),
        _("Ratio of the mouth's width to the nose's"),
        _PROPORTIONS,
        RATIO,
        formulas.ratio_of_distances,
        ("cheilion_r", "cheilion_l", "alare_l", "alare_r"),
    ),
    "symmetry_index": _frontal(
        _("Mean distance from the mirror image"),
        _("Mean distance of facial points from their mirror images"),
        _SYMMETRY,
        MM,
        formulas.mirror_distance(*_SYMMETRY_POINTS),
        (),
        per_degree_of_turn=0.5,
    ),
    "facial_convexity": _profile(
        _("Facial convexity"),
        _("Angle of facial convexity, from a straight profile"),
        _JAWS,
        DEGREES,
        formulas.bend,
        ("glabella", "subnasale", "pogonion"),
        sides=Sides(_("convex"), _("concave")),
    ),
    "chin_projection": _profile(
        _("Chin projection"),
        _("Distance of the chin in front of the vertical through the base of the nose"),
        _JAWS,
        MM,
        formulas.ahead,
        ("pogonion", "subnasale"),
        sides=AHEAD,
    ),
    "mentolabial_angle": _profile(
        _("Mentolabial angle"),
        _("Mentolabial angle"),
        _JAWS,
        DEGREES,
        formulas.hollow,
        ("labiale_inferius", "sublabiale", "pogonion"),
    ),
    "upper_lip_to_e_line": _profile(
        _("Upper lip to E-line"),
        _("Distance of the upper lip in front of the line from nose to chin"),
        _LIPS,
        MM,
        formulas.ahead_of_line,
        ("labiale_superius", "pronasale", "pogonion"),
        sides=AHEAD,
    ),
    "lower_lip_to_e_line": _profile(
        _("Lower lip to E-line"),
        _("Distance of the lower lip in front of the line from nose to chin"),
        _LIPS,
        MM,
        formulas.ahead_of_line,
        ("labiale_inferius", "pronasale", "pogonion"),
        sides=AHEAD,
    ),
    "nasofrontal_angle": _profile(
        _("Nasofrontal angle"),
        _("Nasofrontal angle"),
        _NOSE,
        DEGREES,
        formulas.hollow,
        ("glabella", "nasion", "dorsum"),
    ),
    "nasolabial_angle": _profile(
        _("Nasolabial angle"),
        _("Nasolabial angle"),
        _NOSE,
        DEGREES,
        formulas.hollow,
        ("columella", "subnasale", "labiale_superius"),
    ),
    "nasofacial_angle": _profile(
        _("Nasofacial angle"),
        _("Nasofacial angle"),
        _NOSE,
        DEGREES,
        formulas.between_lines,
        ("glabella", "pogonion", "nasion", "pronasale"),
    ),
}


def measures_of(view: View) -> dict[str, Measure]:
    return {name: measure for name, measure in MEASURES.items() if view in measure.views}
