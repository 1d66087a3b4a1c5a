"""Every outcome's value at each visit. The tables and the export both read these, and so agree."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial

import numpy as np
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from beautyclinic.assessments import registry
from beautyclinic.assessments.models import Assessment, ModelVersion
from beautyclinic.assessments.series import Slot
from beautyclinic.cases.episodes import Seen
from beautyclinic.cases.models import Term, Total
from beautyclinic.cohorts.criteria import Criteria
from beautyclinic.cohorts.selection import Cohort, Member, pair_having, select
from beautyclinic.measuring.measured import measured_faces
from beautyclinic.panel.models import PanelScore, Question, Shows
from beautyclinic.patients.models import Patient, Photo, Purpose
from beautyclinic.steps import in_steps
from scoring.faces.views import View
from scoring.landmarks.measures import MEASURES
from scoring.models.targets import VIEWS

DIGITS = 4
SLOTS: dict[str, tuple[Slot, ...]] = {
    Shows.FRONTAL: (Slot.AT_REST,),
    Shows.OBLIQUE: (Slot.OBLIQUE_RIGHT, Slot.OBLIQUE_LEFT),
    Shows.PROFILE: (Slot.PROFILE_RIGHT, Slot.PROFILE_LEFT),
}
_SEEN_AS = {**VIEWS, Shows.OBLIQUE: gettext_lazy("from the oblique"), Shows.SERIES: gettext_lazy("from three views")}
_VIEW_OF = {slot: view for view, slots in SLOTS.items() for slot in slots}

Figures = dict["Outcome", dict[int, float]]  # and then by photo


class Source(Enum):
    PANEL = gettext_noop("As the panel rated")
    MODEL = gettext_noop("As the model predicts")
    QUESTIONNAIRE = gettext_noop("As patients reported")
    FRONTAL = gettext_noop("Measured from the front")
    PROFILE = gettext_noop("Measured in profile")

    def __str__(self) -> str:
        return gettext(self.value)


@dataclass(frozen=True)
class Outcome:
    key: str
    source: Source = field(compare=False)
    label: str = field(compare=False)
    unit: str = field(compare=False)
    view: str = field(default="", compare=False)
    unsigned: bool = field(default=False, compare=False)  # left and right would cancel, so its size is compared
    question: Question | None = field(default=None, compare=False)
    version: ModelVersion | None = field(default=None, compare=False)

    @property
    def is_score(self) -> bool:
        return self.source in (Source.PANEL, Source.MODEL)

    @property
    def is_measured(self) -> bool:
        return self.source in (Source.FRONTAL, Source.PROFILE)


@dataclass
class Values:
    criteria: Criteria
    by_outcome: dict[Outcome, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))  # then by visit
    fitted_on: dict[ModelVersion, set[int]] = field(default_factory=lambda: defaultdict(set))  # patients
    unscored: int = 0  # photos that an active model has yet to score

    @property
    def outcomes(self) -> list[Outcome]:
        sources, measures = list(Source), {name: place for place, name in enumerate(MEASURES)}
        return sorted(self.by_outcome, key=lambda one: (sources.index(one.source), measures.get(one.key, 0), one.key))

    def pair_of(self, outcome: Outcome, member: Member) -> tuple[Seen, Seen] | None:
        """The two visits that are compared, if both have a value."""
        known = self.by_outcome[outcome]
        if outcome.source == Source.QUESTIONNAIRE:
            return pair_having(self.criteria, member, known)
        return member.pair if all(visit.pk in known for visit in member.pair or ()) else None

    def pairs(self, outcome: Outcome, members: Sequence[Member]) -> np.ndarray:
        """A row of before and after for each who has both."""
        both = filter(None, (self.pair_of(outcome, one) for one in members))
        return np.array([[self.by_outcome[outcome][visit.pk] for visit in pair] for pair in both]).reshape(-1, 2)


def values_of(cohort: Cohort, members: Sequence[Member], every_visit: bool = False, scores: bool = True) -> Values:
    """At their pairs' visits, or at all."""
    values, versions, study = Values(cohort.criteria), registry.all_active(), cohort.criteria.study
    asked = Question.objects.filter(study__deleted=False, study__simulated=False, **({"study": study} if study else {}))
    questions = asked.select_related("study").in_bulk()

    def figures(slots: dict[int, Slot]) -> Figures:
        return _measured(slots) | (_rated(slots, questions) | _predicted(slots, versions, values) if scores else {})

    for page in in_steps(members):
        _add(values, cohort, page, figures, every_visit)
        for outcome, visit, value in _reported([seen.pk for one in page for seen in one.visits]):
            values.by_outcome[outcome][visit] = value
    return values


def rated_changes(question: Question) -> np.ndarray:
    """After minus before, as the cohort of that study has them."""
    rated = Patient.objects.filter(pk__in=question.scores.values("photo__visit__patient")).order_by("pk")
    cohort = select(Criteria(study=question.study), rated.values_list("pk", flat=True))
    values = Values(cohort.criteria)
    for page in in_steps(cohort.paired):
        _add(values, cohort, page, partial(_rated, questions={question.pk: question}))
    return max(
        (np.diff(values.pairs(one, cohort.paired)).ravel() for one in values.outcomes), key=len, default=np.empty(0)
    )


def _add(
    values: Values,
    cohort: Cohort,
    members: Sequence[Member],
    figures: Callable[[dict[int, Slot]], Figures],
    every_visit: bool = False,
) -> None:
    visits = {one.patient.pk: [seen.pk for seen in (one.visits if every_visit else one.pair or ())] for one in members}
    slots = {pk: slot for own in visits.values() for one in own for slot, pk in cohort.photos.get(one, {}).items()}
    for outcome, by_photo in figures(slots).items():
        for member in members:
            found = _from_one_side(cohort, member, visits[member.patient.pk], SLOTS[outcome.view], by_photo)
            values.by_outcome[outcome] |= {visit: round(value, DIGITS) for visit, value in found.items()}


def _from_one_side(
    cohort: Cohort, member: Member, visits: list[int], slots: tuple[Slot, ...], by_photo: dict[int, float]
) -> dict[int, float]:
    """Left and right differ, so a patient's figures all come from the side that their pair has most of."""
    sides = [
        {visit: by_photo[photo] for visit in visits if (photo := cohort.photos.get(visit, {}).get(slot, 0)) in by_photo}
        for slot in slots
    ]
    paired = [one.pk for one in member.pair] if member.pair else visits
    return max(sides, key=lambda side: sum(visit in side for visit in paired))


def _measured(slots: dict[int, Slot]) -> Figures:
    by_name: dict[str, dict[int, float]] = defaultdict(dict)
    faces = measured_faces(Photo.objects.filter(pk__in=list(slots)))
    frontals = {face.photo.visit_id: face for face in faces if not face.in_profile}
    for face in faces:
        face.frontal = frontals.get(face.photo.visit_id)
        for reading in face.readings:
            by_name[reading.name][face.photo.pk] = reading.value
    return {_measure(name): by_photo for name, by_photo in by_name.items()}


def _measure(name: str) -> Outcome:
    measure = MEASURES[name]
    if View.FRONTAL in measure.views:
        return Outcome(name, Source.FRONTAL, str(measure.full_name), measure.unit, Shows.FRONTAL, bool(measure.sides))
    return Outcome(name, Source.PROFILE, str(measure.full_name), measure.unit, Shows.PROFILE)


def _rated(slots: dict[int, Slot], questions: dict[int, Question]) -> Figures:
    """Each question of each study by itself, on its own scale."""
    by_view: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    consented = Photo.objects.usable_for(Purpose.RATING).including("photo")
    scores = PanelScore.objects.filter(consented, kept=True, photo__in=list(slots), question__in=list(questions))
    for pk, photo, mean in scores.values_list("question", "photo", "mean"):
        by_view[pk, _VIEW_OF[slots[photo]]][photo] = questions[pk].scale.from_five(mean)
    return {_question(questions[pk], view): by_photo for (pk, view), by_photo in by_view.items()}


def _question(question: Question, view: str) -> Outcome:
    shown = Shows.SERIES if question.study.shows == Shows.SERIES else view
    label = gettext("{question}, {view} ({study})").format(
        question=question, view=_SEEN_AS[shown], study=question.study
    )
    key = _key("panel", question.name, shown, f"study{question.study_id}")
    return Outcome(key, Source.PANEL, label, _range(question.scale_low, question.scale_high), view, question=question)


def _predicted(slots: dict[int, Slot], versions: list[ModelVersion], values: Values) -> Figures:
    """Not for a patient whom the model was fitted on: it would be repeating the panel."""
    figures: Figures = {}
    for version in versions:
        own = Photo.objects.of_adults().filter(pk__in=[pk for pk, slot in slots.items() if slot in SLOTS[version.view]])
        scored = Assessment.objects.current().filter(version=version, face__photo__in=own)
        rows = list(scored.values_list("face__photo", "face__photo__visit__patient", "trained_on", "score"))
        values.unscored += own.count() - len(rows)
        values.fitted_on[version] |= {patient for _, patient, trained_on, _ in rows if trained_on}
        key, label = _key("model", version.question, version.view), str(version.target)
        figures[Outcome(key, Source.MODEL, label, _range(1, 5), version.view, version=version)] = {
            photo: score for photo, patient, _, score in rows if patient not in values.fitted_on[version]
        }
    return figures


def _reported(visits: list[int]) -> Iterator[tuple[Outcome, int, float]]:
    outcomes = {
        term.pk: Outcome(_key("total", term.name, str(term.pk)), Source.QUESTIONNAIRE, str(term), "")
        for term in Term.objects.filter(kind=Term.Kind.QUESTIONNAIRE)
    }
    for term, visit, value in Total.objects.filter(visit__in=visits).values_list("questionnaire", "visit", "value"):
        yield outcomes[term], visit, value


def _range(low: int, high: int) -> str:
    return gettext("{low} to {high}").format(low=low, high=high)


def _key(*parts: str) -> str:
    return "_".join("".join(letter if letter.isalnum() else " " for letter in " ".join(parts)).casefold().split())
