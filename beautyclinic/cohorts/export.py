"""A row for each patient and visit, under codes, and the codebook that explains its columns."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.utils.translation import gettext, gettext_lazy

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.cases.episodes import Episode, Seen
from beautyclinic.cases.models import Term
from beautyclinic.cohorts.messages import Did
from beautyclinic.cohorts.selection import Cohort, Member, months_after
from beautyclinic.cohorts.values import DIGITS, Outcome, Source, values_of
from beautyclinic.panel.export import patient_code
from beautyclinic.patients.models import Visit
from beautyclinic.steps import in_steps
from scoring.landmarks.measures import MEASURES


class _At(NamedTuple):
    member: Member
    visit: Seen
    number: int
    diagnoses: str

    @property
    def episode(self) -> Episode | None:
        return self.member.episode

    @property
    def stage(self) -> str:
        (visit := Visit(patient=self.member.patient, date=self.visit.date)).settle_stage(self.visit.stated_stage)
        return visit.stage

    def role_in(self, pair: tuple[Seen, Seen] | None) -> str:
        return dict(zip(pair or (), Visit.Stage.values, strict=False)).get(self.visit, "")

    @property
    def months(self) -> float | None:
        months = months_after(self.episode, self.visit) if self.episode else None
        return months and round(months, DIGITS)


_ABOUT: dict[str, tuple[Any, Callable[[_At], object]]] = {
    "patient": (
        gettext_lazy("The patient's code, as in a study's export"),
        lambda at: patient_code(at.member.patient.pk),
    ),
    "visit": (gettext_lazy("The visit's place among the patient's, from 1"), lambda at: at.number),
    "stage": (gettext_lazy("Before or after the patient's first operation"), lambda at: at.stage),
    "pair": (
        gettext_lazy("Before or after, for the two visits that the tables compare"),
        lambda at: at.role_in(at.member.pair),
    ),
    "left_out": (gettext_lazy("Why the patient has no pair"), lambda at: at.member.reason),
    "sex": (gettext_lazy("Sex"), lambda at: at.member.patient.sex),
    "group": (gettext_lazy("Self-reported group"), lambda at: at.member.patient.group),
    "age": (gettext_lazy("Age at the visit, in whole years"), lambda at: at.member.patient.age_on(at.visit.date)),
    "age_at_surgery": (
        gettext_lazy("Likewise at the operation, or at the visit next to one without a date"),
        lambda at: at.episode and at.member.age_at(at.episode),
    ),
    "diagnoses": (gettext_lazy("Diagnoses"), lambda at: at.diagnoses),
    "operations": (gettext_lazy("How many operations the patient has had"), lambda at: len(at.member.episodes)),
    "procedures": (gettext_lazy("Of the operation that is studied"), lambda at: at.episode and at.episode.described),
    "operation_year": (gettext_lazy("Its year"), lambda at: at.episode and at.episode.date and at.episode.date.year),
    "months_from_operation": (gettext_lazy("Negative before it; a month is 30.44 days"), lambda at: at.months),
    "days_from_first_visit": (
        gettext_lazy("Days since the patient's first visit"),
        lambda at: (at.visit.date - at.member.visits[0].date).days,
    ),
}


class Export:
    def __init__(self, cohort: Cohort, actor: User | None) -> None:
        self._members = cohort.wanted
        self._values = values_of(cohort, self._members, every_visit=True)
        self._outcomes, self.unscored = self._values.outcomes, self._values.unscored
        self._paired_apart = [one for one in self._outcomes if one.source == Source.QUESTIONNAIRE]
        self.count = sum(len(member.visits) for member in self._members)
        record_export(actor, self._members)

    def rows(self) -> Iterator[list[Any]]:
        yield [
            *_ABOUT,
            *(outcome.key for outcome in self._outcomes),
            *(f"pair_{one.key}" for one in self._paired_apart),
        ]
        names, columns = Term.objects.in_bulk(), [self._values.by_outcome[outcome] for outcome in self._outcomes]
        for member in self._members:
            diagnoses = "; ".join(str(names[pk]) for pk in member.diagnoses)
            pairs = [self._values.pair_of(one, member) for one in self._paired_apart]
            for number, visit in enumerate(member.visits, start=1):
                at = _At(member, visit, number, diagnoses)
                yield [
                    *(read(at) for _, read in _ABOUT.values()),
                    *(column.get(visit.pk) for column in columns),
                    *map(at.role_in, pairs),
                ]

    def codebook(self) -> Iterator[list[Any]]:
        yield ["column", "meaning", "unit", "note"]
        yield from ([key, meaning, "", ""] for key, (meaning, _) in _ABOUT.items())
        yield from ([one.key, f"{one.source}: {one.label}", one.unit, _note(one)] for one in self._outcomes)
        apart = gettext("As pair, for {questionnaire}, which may have been filled in at other visits")
        yield from ([f"pair_{one.key}", apart.format(questionnaire=one.label), "", ""] for one in self._paired_apart)


def record_export(actor: User | None, members: list[Member]) -> None:
    for page in in_steps(members):
        audit.record_each(actor, Did.EXPORTED_COHORTS(), (one.patient.pk for one in page))


def _note(outcome: Outcome) -> str:
    if outcome.source == Source.QUESTIONNAIRE:
        return gettext("The total, as it was entered.")
    notes = []
    if outcome.question:
        notes.append(
            gettext("The screened mean of the answers to “{wording}”.").format(wording=outcome.question.words[0])
        )
    elif outcome.version:
        notes.append(gettext("By {model}. Empty for a patient whom it was fitted on.").format(model=outcome.version))
    else:
        sides = MEASURES[outcome.key].sides
        notes += (
            [gettext("Sides are the patient's. Positive means {side}.").format(side=sides.positive)] if sides else []
        )
        notes += [gettext("The tables compare its size, without the sign.")] if outcome.unsigned else []
        notes.append(gettext("Empty where it is withheld."))
    return " ".join([*notes, gettext("From the chosen photo at rest, and always the same side of a patient.")])
