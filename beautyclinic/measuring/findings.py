"""Which figures stand beside a face: for a doctor with what they are held against, and for a patient in plain words."""

from dataclasses import dataclass

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from beautyclinic.measuring import references
from beautyclinic.measuring.measured import MeasuredFace
from beautyclinic.measuring.pairs import Pair
from scoring.landmarks.measures import Measure
from scoring.landmarks.readings import Reading, Readout, amount
from scoring.landmarks.references import Range

MOST = 5
# A patient is always shown the same few. Picking out the unusual ones would make a list of faults.
MAIN = ("chin_deviation", "nose_deviation", "lip_cant", "chin_projection", "facial_convexity", "nasolabial_angle")
PLAIN = {
    "chin_deviation": _("Chin"),
    "nose_deviation": _("Tip of the nose"),
    "lip_deviation": _("Middle of the lips"),
    "lip_cant": _("Slant of the lips"),
    "chin_projection": _("Chin, against the base of the nose"),
    "facial_convexity": _("Curve of the profile"),
    "nasolabial_angle": _("Angle between nose and lip"),
    "lower_lip_to_e_line": _("Lower lip, against nose and chin"),
    "nasofacial_angle": _("Nose, against forehead and chin"),
}


@dataclass(frozen=True)
class Finding:
    reading: Reading
    usual: Range | None

    @property
    def flagged(self) -> bool:
        one, usual = self.reading, self.usual
        return not usual.low - one.margin <= one.value <= usual.high + one.margin if usual else one.noticeable

    @property
    def range(self) -> str:
        return self.usual.text(self.reading.measure.unit) if self.usual else ""


@dataclass(frozen=True)
class Plain:
    name: str
    figures: list[str]  # one, or before and after
    remark: str = ""

    @property
    def label(self) -> str:
        return str(PLAIN[self.name])


def findings_of(measured: MeasuredFace) -> list[Finding]:
    ranges = references.for_visit(measured.photo.visit)
    return [Finding(one, ranges.get(one.name)) for one in measured.readings]


def foremost(findings: list[Finding]) -> list[Finding]:
    wanted = [one for one in findings if one.flagged or one.reading.name in MAIN]
    return sorted(wanted, key=lambda one: (not one.flagged, one.reading.name not in MAIN))[:MOST]


def for_patient(readout: Readout) -> list[Plain]:
    found = (readout.readings[name] for name in MAIN if name in readout.readings)
    return [Plain(one.name, [in_plain_words(one.measure, one.value, one.margin)]) for one in found]


def changes_for_patient(pair: Pair) -> list[Plain]:
    """Each end is worded as it is on its own."""
    found = []
    for name in (name for name in MAIN if name in pair.changes):
        change, remark = (
            pair.changes[name],
            gettext("A clear change") if pair.changes[name].real else gettext("No clear change"),
        )
        margins = (one.margin if (one := face.readout.readings.get(name)) else 0 for face in pair.both)
        ends = zip((change.before, change.after), margins, strict=True)
        found.append(Plain(name, [in_plain_words(change.measure, *end) for end in ends], remark))
    return found


def in_plain_words(measure: Measure, value: float, margin: float = 0) -> str:
    if measure.sides and measure.sides.neither and abs(value) <= margin:
        return str(measure.sides.neither)
    if not measure.sides or round(value, 1) == 0:
        return amount(measure, value)
    side = measure.sides.positive if value > 0 else measure.sides.negative
    return gettext("{amount}, {side}").format(amount=amount(measure, abs(value)), side=side)
