"""The named landmarks. A suffix gives the patient's side: `_r` is on the left of an unmirrored photo."""

PAIRED = {
    "pupil": "pupil",
    "iris_outer": "outer edge of the iris",
    "iris_inner": "inner edge of the iris",
    "exocanthion": "outer corner of the eye",
    "endocanthion": "inner corner of the eye",
    "upper_lid": "upper eyelid",
    "lower_lid": "lower eyelid",
    "brow": "top of the brow",
    "zygion": "edge of the cheek",
    "alare": "wing of the nose",
    "cheilion": "corner of the mouth",
    "gonion": "angle of the jaw",
    "jaw": "jawline",
    "chin": "side of the chin",
}
SINGLE = {
    "trichion": "hairline",
    "glabella": "between the brows",
    "pronasale": "tip of the nose",
    "subnasale": "base of the nose",
    "labiale_superius": "upper lip",
    "stomion": "where the lips meet",
    "labiale_inferius": "lower lip",
    "menton": "bottom of the chin",
}
NAMES = [*(f"{name}_{side}" for name in PAIRED for side in "rl"), *SINGLE]


def opposite(name: str) -> str:
    return name if name in SINGLE else name[:-1] + {"r": "l", "l": "r"}[name[-1]]


def described(name: str) -> str:
    return SINGLE[name] if name in SINGLE else f"{PAIRED[name[:-2]]}, {'right' if name.endswith('r') else 'left'}"
