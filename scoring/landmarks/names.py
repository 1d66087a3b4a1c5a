"""The named landmarks. A suffix gives the patient's side: `_r` is on the left of an unmirrored photo."""

from scoring.text import gettext
from scoring.text import gettext_lazy as _

PAIRED = {
    "pupil": _("pupil"),
    "iris_outer": _("lateral limbus"),
    "iris_inner": _("medial limbus"),
    "exocanthion": _("exocanthion"),
    "endocanthion": _("endocanthion"),
    "upper_lid": _("palpebrale superius"),
    "lower_lid": _("palpebrale inferius"),
    "brow": _("superciliare"),
    "zygion": _("zygion"),
    "alare": _("alare"),
    "cheilion": _("cheilion"),
    "gonion": _("gonion"),
    "jaw": _("mandibular border"),
    "chin": _("lateral chin"),
}
SINGLE = {
    "trichion": _("trichion"),
    "glabella": _("glabella"),
    "pronasale": _("pronasale"),
    "subnasale": _("subnasale"),
    "labiale_superius": _("labiale superius"),
    "stomion": _("stomion"),
    "labiale_inferius": _("labiale inferius"),
    "menton": _("menton"),
}
NAMES = [*(f"{name}_{side}" for name in PAIRED for side in "rl"), *SINGLE]


def opposite(name: str) -> str:
    return name if name in SINGLE else name[:-1] + {"r": "l", "l": "r"}[name[-1]]


def described(name: str) -> str:
    if name in SINGLE:
        return str(SINGLE[name])
    return (gettext("{point}, right") if name.endswith("r") else gettext("{point}, left")).format(
        point=PAIRED[name[:-2]]
    )
