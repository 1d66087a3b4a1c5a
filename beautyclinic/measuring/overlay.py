"""The measurements as marks on a level, square view of the photo. Pages and reports draw the same ones."""

from dataclasses import dataclass

import numpy as np
import scipy

from beautyclinic.measuring.measured import MeasuredFace
from scoring.landmarks import formulas
from scoring.landmarks.profile_names import OUTLINE
from scoring.landmarks.readings import Reading, amount

SIZE = 1000
_LABEL_HEIGHT, _LABEL_EDGE = 88, 14
_FRONTAL_LABELS = (  # on the picture's left, and on its right
    ("canthal_cant", "alar_width", "jaw_width"),
    ("nose_deviation", "lip_cant", "chin_deviation"),
)
Line = list[float]  # x1, y1, x2, y2, and so on


@dataclass(frozen=True)
class Label:
    reading: Reading
    x: float
    y: float
    leader: Line

    @property
    def figure(self) -> str:
        return amount(self.reading.measure, self.reading.value)


@dataclass(frozen=True)
class Marks:
    midline: Line
    lines: dict[str, list[Line]]  # by measurement
    always: set[str]  # the rest show when their row is pointed at
    outline: Line
    labels: list[Label]


def marks(measured: MeasuredFace, matrix: np.ndarray) -> Marks:
    """`matrix` takes the photo's pixels to the view's."""

    def in_view(points: np.ndarray) -> np.ndarray:
        return points @ matrix[:, :2].T + matrix[:, 2]

    origin, down = measured.measurement.origin, measured.measurement.down
    ends = in_view(origin + np.outer([-1, 1], down) * SIZE / np.linalg.norm(matrix[0, :2]))
    placed = {name: in_view(np.array(place)) for name, place in measured.points.items()}
    lines, targets = {}, []
    for reading in measured.readings:
        if own := [placed[point] for point in reading.measure.points_in_photo(measured.setup.mirrored)]:
            strokes, target = _strokes(reading, np.array(own), ends)
            lines[reading.name] = list(map(_flat, strokes))
            targets.append((reading, target))
    if not measured.in_profile:
        always = {one.name for one in measured.readings if one.measure.always_drawn}
        left, right = (
            [(one, _outermost(lines[one.name], side)) for one, _ in targets if one.name in names]
            for side, names in enumerate(_FRONTAL_LABELS)
        )
        return Marks(_flat(ends), lines, always, [], _labels(left, True) + _labels(right, False))
    outline = smooth(np.array([placed[name] for name in OUTLINE]))
    return Marks(
        _flat(ends), lines, set(lines), outline, _labels(targets, placed["pronasale"][0] < placed["nasion"][0])
    )


def smooth(outline: np.ndarray) -> Line:
    steps = np.arange(len(outline))
    return _flat(
        scipy.interpolate.Akima1DInterpolator(steps, outline, method="makima")(
            np.linspace(0, steps[-1], 4 * len(steps))
        )
    )


def _strokes(reading: Reading, own: np.ndarray, midline: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """And the place that its label points to."""
    formula = reading.measure.formula
    if reading.measure.drawn_to_midline:
        return [_dropped(own.mean(axis=0), midline)], own[0]
    if formula is formulas.ahead:
        return [_dropped(own[0], midline)], own[0]
    if formula is formulas.ahead_of_line:
        return [own[1:], _dropped(own[0], own[1:])], own[0]
    if formula is formulas.between_lines:
        return [own[:2], own[2:]], own[2:].mean(axis=0)
    if formula is formulas.hollow:  # its arms are short, so they are drawn a little beyond their points
        return [own[1] + (own - own[1]) * 1.5], own[1]
    return [own if formula is formulas.bend else own[:2]], own[min(1, len(own) - 1)]


def _outermost(strokes: list[Line], on_the_right: int) -> np.ndarray:
    ends = np.reshape(strokes[0], (-1, 2))
    return ends[ends[:, 0].argsort()[-on_the_right]]


def _dropped(point: np.ndarray, line: np.ndarray) -> np.ndarray:
    along = line[1] - line[0]
    return np.array([point, line[0] + along * ((point - line[0]) @ along) / (along @ along)])


def _labels(targets: list[tuple[Reading, np.ndarray]], on_the_left: bool) -> list[Label]:
    """In a column beside the face, each as near its place as the others let it."""
    if not targets:
        return []
    targets = sorted(targets, key=lambda pair: pair[1][1])
    steps = _LABEL_HEIGHT * np.arange(len(targets))
    starts = scipy.optimize.isotonic_regression(np.array([place[1] for _, place in targets]) - steps).x
    rows = starts.clip(_LABEL_HEIGHT / 2, SIZE - _LABEL_HEIGHT / 2 - steps[-1]) + steps
    edge, reach = (_LABEL_EDGE, 190) if on_the_left else (SIZE - _LABEL_EDGE, SIZE - 190)
    return [
        Label(reading, edge, round(float(row), 1), _flat(np.array([[reach, row + 22], place])))
        for (reading, place), row in zip(targets, rows, strict=True)
    ]


def _flat(points: np.ndarray) -> Line:
    return points.round(1).ravel().tolist()
